import collections.abc
import dataclasses
import enum
import itertools
from typing import Any


def plain(value: Any, limit: int | None = None, keeps_tuples: bool = False) -> Any:
    """Turns iterators, enums and objects into the plain data that they hold."""
    if isinstance(value, enum.Enum):
        return value.name
    if value is None or isinstance(value, (int, float, complex, str, bytes, bytearray, set, frozenset)):
        return value
    if isinstance(value, collections.abc.Mapping):
        return {key: plain(item, None, keeps_tuples) for key, item in value.items()}
    sequences = (list, tuple, range, collections.deque, collections.abc.Iterator, collections.abc.MappingView)
    if isinstance(value, sequences):
        items = [plain(item, None, keeps_tuples) for item in itertools.islice(value, limit)]  # type: ignore[arg-type]
        return tuple(items) if keeps_tuples and isinstance(value, tuple) else items
    if type(value).__name__ == "function":
        return f"<function {value.__qualname__}>"
    if dataclasses.is_dataclass(value):
        names = [field.name for field in dataclasses.fields(value)]
    elif type(value).__module__.split(".")[0] in "datetime decimal fractions ipaddress pathlib re uuid".split():
        return {"text": repr(value)}
    else:
        slots = [name for base in type(value).__mro__ for name in getattr(base, "__slots__", ())]
        names = [name for name in [*getattr(value, "__dict__", ()), *slots] if hasattr(value, name)]
    return {name: plain(getattr(value, name), None, keeps_tuples) for name in names}
