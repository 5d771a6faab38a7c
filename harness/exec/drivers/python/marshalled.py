"""Calls a function on arguments in `marshal`'s format, which Python reads and writes many times faster than ours.

harness/core/src/value/marshal.rs is the lab's half.
"""

from __future__ import annotations

import sys
from marshal import dumps, loads

from described import Incomparable, TooLong, Writer
from digests import Digest
from equal_values import built_in
from runner import ANSWER_TOO_LONG, VALUE, WRONG_TYPE

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from runner import Frame, Runner

# This version writes no references, so equal values give equal bytes.
VERSION = 2
# As in harness/core/src/problem/answer.rs. No marshalled value starts with it.
DESCRIBED = b"\1"
# An answer with more items, characters and bytes than this is sent as its hash.
MAX_WHOLE_SIZE = 1 << 15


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


class LargeAnswer:
    def __init__(self, size: int, sha256: str) -> None:
        self.size = size
        self.sha256 = sha256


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
        # marshal would take numpy's values for bytes, and a long list may be a gigabyte of them.
        if "numpy" not in sys.modules and not (type(result) is list and len(result) > MAX_WHOLE_SIZE):
            try:
                data = dumps(result, VERSION)
            except ValueError:
                return describe(result)
            # Only the described encoding takes an object's address out of a text.
            if len(data) <= MAX_WHOLE_SIZE and b" at 0x" not in data:
                return VALUE, data
        return describe(result)


def describe(result: Any) -> Frame:
    writer = Writer(max_items=0)
    try:
        writer.write(stand_in(result))
    except Incomparable as reason:
        return WRONG_TYPE, str(reason).encode()
    except TooLong:
        return ANSWER_TOO_LONG, b""
    return VALUE, DESCRIBED + writer.out


def stand_in(result: Any) -> Any:
    """Returns what the lab is sent in the result's place."""
    digest = Digest(result)
    if digest.size > MAX_WHOLE_SIZE:
        return LargeAnswer(digest.size, digest.hash.hexdigest())
    value = built_in(result)
    return FloatSubclass(value) if type(value) is float and type(result) is not float else value
