"""Calls a function on arguments in `marshal`'s format, which Python reads and writes many times faster than ours.

harness/core/src/value/marshal.rs is the lab's half.
"""

from __future__ import annotations

import sys
from collections.abc import Mapping, Set
from marshal import dumps, loads

from described import Incomparable, TooLong, Writer
from runner import ANSWER_TOO_LONG, VALUE, WRONG_TYPE

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from runner import Frame, Runner

# This version writes no references, so equal values give equal bytes.
VERSION = 2
# As in harness/core/src/problem/answer.rs. No marshalled value starts with it.
DESCRIBED = b"\1"
BUILT_IN_TYPES = (int, str, float, complex, bytes)


class MarshalCaller:
    """The fast path of a target with basic types. The lab runs the typed one if an answer doesn't fit."""

    def __init__(self, runner: Runner) -> None:
        self.runner = runner

    def call(self, given: bytes) -> Frame:
        result = self.runner.function(*loads(given))
        try:
            return VALUE, dumps(result, VERSION)
        except (ValueError, MemoryError):
            return WRONG_TYPE, b""


class FloatSubclass:
    """EvalPlus gives no tolerance to a result such as numpy's float64, so the lab must know of one."""

    def __init__(self, value: float) -> None:
        self.value = value


class BenchmarkCaller:
    """Calls a benchmark's sample, whose result counts as Python's `==` sees it."""

    def __init__(self, runner: Runner, reading: str) -> None:
        self.runner = runner
        self.reading = reading
        # EvalPlus runs the top level once.
        runner.reloads_after_a_failure = False

    def call(self, given: bytes) -> Frame:
        result = self.runner.function(*loads(given))
        if self.reading == "as_a_set":
            result = set(result)
        elif self.reading == "as_presence" and not isinstance(result, bool):
            result = result is not None
        # marshal would take numpy's values for bytes.
        if "numpy" not in sys.modules:
            try:
                data = dumps(result, VERSION)
            except ValueError:
                return describe(result)
            # Only the described encoding takes an object's address out of a text.
            if b" at 0x" not in data:
                return VALUE, data
        return describe(result)


def describe(result: Any) -> Frame:
    writer = Writer(max_items=0)
    try:
        value = built_in(result)
        writer.write(FloatSubclass(value) if type(value) is float and type(result) is not float else value)
    except Incomparable as reason:
        return WRONG_TYPE, str(reason).encode()
    except TooLong:
        return ANSWER_TOO_LONG, b""
    return VALUE, DESCRIBED + writer.out


def built_in(value: Any) -> Any:
    """Returns the value of built-in types that `value` equals. If there is none, returns `value`."""
    if value is None or type(value) is bool or type(value) in BUILT_IN_TYPES:
        return value
    if isinstance(value, list):
        return [built_in(item) for item in value]
    if isinstance(value, tuple):
        return tuple([built_in(item) for item in value])
    if isinstance(value, Mapping):
        return {built_in(key): built_in(item) for key, item in value.items()}
    if isinstance(value, Set):
        return frozenset([built_in(item) for item in value])
    if type(value).__module__ == "numpy":
        return numpy_scalar(value)
    if isinstance(value, str):
        return str.__str__(value)
    return equal_number(value)


def numpy_scalar(value: Any) -> Any:
    if getattr(value, "ndim", None) != 0:
        raise Incomparable("holds a numpy array, which `==` compares item by item")
    return value.item()


def equal_number(value: Any) -> Any:
    """A `Decimal` or a `Fraction` may equal a number exactly. Any other object is returned as it is."""
    if not hasattr(value, "__float__"):
        return value
    for kind in (float,) if isinstance(value, float) else (int, float):
        try:
            if kind(value) == value:
                return kind(value)
        except (ArithmeticError, TypeError, ValueError):
            continue
    return value
