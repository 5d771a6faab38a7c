"""Finds the value of built-in types that an object equals, such as the dict of a `Counter`."""

from __future__ import annotations

from collections.abc import Mapping, Set

from described import Incomparable

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

BUILT_IN_TYPES = (int, str, float, complex, bytes)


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
