"""The driver's half of the encoding in which a value describes itself. harness/core/src/value/tag.rs has the tags."""

from __future__ import annotations

import marshal
import sys
from collections import Counter, OrderedDict, deque
from collections.abc import ItemsView, Iterator, KeysView, Mapping, ValuesView
from enum import Enum
from functools import partial
from itertools import islice
from struct import Struct
from struct import error as DoesNotFit

from built_arguments import CALLBACK_TYPE, CALLBACKS, standard_class
from wire import COUNT, FLOAT, INT, read_count, read_string, write_string

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Collection
    from io import BytesIO
    from types import ModuleType
    from typing import Any

NULL, FALSE, TRUE, SMALL_INT, BIG_INT, REAL, COMPLEX, STRING, BYTES, LIST = range(10)
TUPLE, SET, MAP, RECORD, MEMBER, ITERATOR, OMITTED, RAISED, WITH_EFFECTS, CONTAINED = range(10, 20)
MAX_DEPTH = 100
MAX_BYTES = 16 << 20
HEAD = Struct("<BI")
pack_int, pack_float = partial(Struct("<Bq").pack, SMALL_INT), partial(Struct("<Bd").pack, REAL)
CONTAINERS: dict[str, Callable[[Any], Any]] = {
    "tuple": tuple,
    "iterator": iter,
    "deque": deque,
    "frozen_set": frozenset,
    "byte_array": bytearray,
    "counter": Counter,
    "ordered_dict": OrderedDict,
}
# The objects of these modules are values, and their text says all that there is to them.
VALUE_MODULES = frozenset("datetime decimal fractions ipaddress pathlib re uuid".split())
# These hold the modules of the user's own project, if the version has one.
PROJECT_FOLDERS: list[str] = []


class Omitted:
    """Stands for an argument that the call leaves out."""


class Incomparable(Exception):
    """The value can't be sent. The message goes on from the words "its answer"."""


class TooLong(Exception):
    pass


class Fields(dict[str, object]):
    """Stands for a record whose class the version doesn't define. It serves as a dict, and as an object."""

    __slots__ = ("_name",)

    def __getattr__(self, name: str) -> Any:
        try:
            return self[name]
        except KeyError:
            raise AttributeError(name) from None

    def __setattr__(self, name: str, value: Any) -> None:
        self[name] = value

    def __hash__(self) -> int:  # type: ignore[override]
        return hash(tuple(self.values()))


def caseless(name: str) -> str:
    return name.replace("_", "").lower()


def project_modules() -> list[ModuleType]:
    folders = tuple(f"{folder}/" for folder in PROJECT_FOLDERS)
    modules = [module for module in [*sys.modules.values()] if folders and hasattr(module, "__dict__")]
    return [module for module in modules if str(vars(module).get("__file__")).startswith(folders)]


def find_class(name: str) -> Any:
    if isinstance(found := getattr(sys.modules["version"], name, None), type):
        return found
    in_the_project = (vars(module).get(name) for module in project_modules())
    return standard_class(name) or next((found for found in in_the_project if isinstance(found, type)), None)


def make_record(name: str, fields: dict[str, Any]) -> Any:
    if record_class := find_class(name):
        return record_class(**fields)
    record = Fields(fields)
    object.__setattr__(record, "_name", name)
    return record


def make_member(enum_name: str, name: str) -> Any:
    """Without the enum, a member is its name."""
    if enum_name == CALLBACK_TYPE:
        return CALLBACKS[name]
    members = getattr(find_class(enum_name), "__members__", {})
    if name in members:
        return members[name]
    return next((member for other, member in members.items() if caseless(other) == caseless(name)), name)


def read(source: BytesIO, is_a_key: bool = False) -> Any:
    """A set inside a key, or inside another set, must be frozen."""
    tag = source.read(1)[0]
    if tag == SMALL_INT:
        return INT.unpack(source.read(INT.size))[0]
    if tag == STRING:
        return read_string(source)
    if tag == REAL:
        return FLOAT.unpack(source.read(FLOAT.size))[0]
    if tag <= TRUE:
        return (None, False, True)[tag]
    if tag == LIST:
        return [read(source) for _ in range(read_count(source))]
    if tag == TUPLE:
        return tuple([read(source, is_a_key) for _ in range(read_count(source))])
    if tag == SET:
        return (frozenset if is_a_key else set)([read(source, True) for _ in range(read_count(source))])
    if tag == MAP:
        return {read(source, True): read(source) for _ in range(read_count(source))}
    if tag == BIG_INT:
        return int(read_string(source), 16)
    if tag == COMPLEX:
        return complex(*[FLOAT.unpack(source.read(FLOAT.size))[0] for _ in range(2)])
    if tag == BYTES:
        return source.read(read_count(source))
    if tag == RECORD:
        name = read_string(source)
        return make_record(name, {read_string(source): read(source, is_a_key) for _ in range(read_count(source))})
    if tag == MEMBER:
        return make_member(read_string(source), read_string(source))
    if tag == CONTAINED:
        container = CONTAINERS.get(read_string(source))
        content = read(source, is_a_key)
        return container(content) if container else content
    return Omitted


def fields_of(value: Any) -> dict[str, Any]:
    """Returns the whole state of an object, which is what pickle would save."""
    kind = type(value)
    if hasattr(kind, "__dataclass_fields__"):
        import dataclasses

        return {field.name: getattr(value, field.name, None) for field in dataclasses.fields(value)}
    if (kind.__module__, kind.__name__) == ("re", "Match"):
        return {"groups": (value[0], *value.groups()), "spans": value.regs}
    if kind.__module__.partition(".")[0] in VALUE_MODULES:
        return {"text": repr(value)}
    try:
        reduced: list[Any] = [*value.__reduce_ex__(2), None]
    except Exception:
        raise Incomparable(f"holds a {kind.__name__}, which is no data") from None
    arguments, state = reduced[1:3]
    fields: dict[str, Any] = {}
    if arguments := [name_if_a_function(argument) for argument in arguments if argument is not kind]:
        fields["arguments"] = arguments
    # An object with slots gives them beside its dict.
    for part in state if isinstance(state, tuple) else [state]:
        if isinstance(part, dict):
            fields |= {str(name): field for name, field in part.items()}
        elif part is not None:
            fields["state"] = state
    return fields


def name_if_a_function(field: Any) -> Any:
    """An object may refer to a function, as an error does to its source. A closure has state that its name hides."""
    is_named = type(field).__name__ == "function" and "<" not in field.__qualname__
    return f"<function {field.__qualname__}>" if is_named else field


class Writer:
    """Takes `max_items` from an iterator. With none allowed, it refuses iterators."""

    def __init__(self, max_items: int) -> None:
        self.max_items = max_items
        self.out = bytearray()
        self.path: list[int] = []

    def write(self, value: Any) -> None:
        out = self.out
        if value is None:
            out.append(NULL)
        elif value is True or value is False:
            out.append(TRUE if value else FALSE)
        elif isinstance(value, Enum):
            self.write_texts(MEMBER, type(value).__name__, value.name or str(value.value))
        elif isinstance(value, int):
            try:
                out += pack_int(value)
            except DoesNotFit:
                self.write_texts(BIG_INT, format(int(value), "x"))
        elif isinstance(value, str):
            self.write_texts(STRING, value)
        elif isinstance(value, float):
            out += pack_float(value)
        elif isinstance(value, complex):
            out += bytes([COMPLEX]) + FLOAT.pack(value.real) + FLOAT.pack(value.imag)
        elif isinstance(value, bytes | bytearray | memoryview):
            content = bytes(value)
            out += HEAD.pack(BYTES, len(content)) + content
        else:
            self.enter(value)
            self.write_container(value)
            self.path.pop()

    def write_texts(self, tag: int, *texts: str) -> None:
        self.out.append(tag)
        for text in texts:
            self.out += write_string(text)
        if len(self.out) > MAX_BYTES:
            raise TooLong

    def write_fields(self, fields: Mapping[str, Any]) -> None:
        self.out += COUNT.pack(len(fields))
        for name, field in fields.items():
            self.out += write_string(name)
            self.write(field)

    def enter(self, container: Any) -> None:
        self.path.append(id(container))
        if len(self.out) > MAX_BYTES:
            raise TooLong
        if len(self.path) > MAX_DEPTH:
            holds_itself = len(set(self.path)) < len(self.path)
            raise Incomparable("contains itself" if holds_itself else f"is nested more than {MAX_DEPTH} deep")

    def write_container(self, value: Any) -> None:
        if isinstance(value, list):
            self.write_items(LIST, value)
        elif isinstance(value, tuple):
            self.write_items(TUPLE, value)
        elif isinstance(value, set | frozenset):
            self.write_items(SET, value)
        elif isinstance(value, Fields):
            self.write_texts(RECORD, value._name)
            self.write_fields(value)
        elif isinstance(value, Mapping):
            self.out += HEAD.pack(MAP, len(value))
            for key, item in value.items():
                self.write(key)
                self.write(item)
        elif isinstance(value, deque | KeysView | ValuesView | ItemsView):
            self.write_items(ITERATOR, value)
            self.out.append(False)
        elif isinstance(value, Iterator | range) and self.max_items:
            items = list(islice(value, self.max_items + 1))
            self.write_items(ITERATOR, items[: self.max_items])
            self.out.append(len(items) > self.max_items)
        elif callable(value) or isinstance(value, Iterator | range):
            raise Incomparable(f"holds a {type(value).__name__}, which is no data")
        else:
            fields = {name: name_if_a_function(field) for name, field in fields_of(value).items()}
            self.write_texts(RECORD, type(value).__name__)
            self.write_fields(fields)

    def write_items(self, tag: int, items: Collection[Any]) -> None:
        if len(items) > MAX_BYTES:
            raise TooLong
        self.out += HEAD.pack(tag, len(items))
        # Long lists are mostly of integers, which then need no call of `write` each.
        if set(map(type, items)) == {int} and -(1 << 63) <= min(items) and max(items) < 1 << 63:
            self.out += b"".join(map(pack_int, items))
            return
        for item in items:
            self.write(item)


def snapshot(argument: Any) -> bytes:
    """Bytes that change when the argument does. marshal is many times faster, where it can serve."""
    try:
        return marshal.dumps(argument, 2)
    except ValueError:
        writer = Writer(max_items=0)
        writer.write(argument)
        return bytes(writer.out)
