"""Builds the arguments that are no plain data, and whose classes the version doesn't define."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

# As in harness/exec/src/language/callbacks.rs.
CALLBACK_TYPE = "Callable"
CALLBACKS: dict[str, Callable[..., Any]] = {
    "identity": lambda first=None, *_, **__: first,
    "is_odd": lambda first=None, *_, **__: sum(map(ord, str(first))) % 2 == 1,
    "length": lambda first=None, *_, **__: len(str(first)),
    "text": lambda first=None, *_, **__: str(first),
}
# As in harness/exec/src/language/python/standard_classes.rs.
MODULE_OF_CLASS = {
    "date": "datetime",
    "datetime": "datetime",
    "time": "datetime",
    "timedelta": "datetime",
    "Decimal": "decimal",
    "Fraction": "fractions",
}


def standard_class(name: str) -> Any:
    return getattr(__import__(MODULE_OF_CLASS[name]), name) if name in MODULE_OF_CLASS else None
