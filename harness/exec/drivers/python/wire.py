"""The driver's half of the wire encoding. A type comes as its name, followed by the types that it holds."""

from __future__ import annotations

from struct import Struct

# Importing `typing` would cost each batch several milliseconds.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from io import BytesIO
    from typing import Any

    Type = list[Any]
    Reader = Callable[[BytesIO], Any]
    Writer = Callable[[Any], bytes]

NUMBER_CODES = {"int": "q", "float": "d"}
PLAIN_NUMBERS, PLAIN_SEQUENCES = frozenset([int, float]), frozenset([list, tuple])
COUNT, INT, FLOAT = Struct("<I"), Struct("<q"), Struct("<d")
# A lone surrogate has no UTF-8, so it travels as a private-use character and stays an answer that can be voted on.
SURROGATES, STAND_INS = range(0xD800, 0xE000), range(0x10F800, 0x110000)


def read_count(source: BytesIO) -> int:
    return int.from_bytes(source.read(COUNT.size), "little")


def read_string(source: BytesIO) -> str:
    return source.read(read_count(source)).decode()


def type_of(words: list[str]) -> Type:
    """Takes one type off the front. Each comes as its name and the number of types that it holds, and then those."""
    name, held = words.pop(0), int(words.pop(0))
    return [name, *(type_of(words) for _ in range(held))]


def layout(of: Type) -> Struct | None:
    """Of a number, or a tuple of numbers. A list of those crosses without a call for each."""
    fields = of[1:] if of[0] == "tuple" else [of]
    codes = [NUMBER_CODES.get(field[0], "") for field in fields]
    return Struct("<" + "".join(codes)) if all(codes) else None


def reader(of: Type) -> Reader:
    if of[0] == "list" and (item := layout(of[1])):
        unpack, size, count = item.iter_unpack, item.size, COUNT.unpack
        if of[1][0] == "tuple":
            return lambda source: [*unpack(source.read(size * count(source.read(4))[0]))]
        return lambda source: [number for (number,) in unpack(source.read(size * count(source.read(4))[0]))]
    inner = [reader(held) for held in of[1:]]
    readers: dict[str, Reader] = {
        "bool": lambda source: source.read(1) == b"\1",
        "int": lambda source: INT.unpack(source.read(INT.size))[0],
        "float": lambda source: FLOAT.unpack(source.read(FLOAT.size))[0],
        "string": read_string,
        "option": lambda source: inner[0](source) if source.read(1) == b"\1" else None,
        "list": lambda source: [inner[0](source) for _ in range(read_count(source))],
        "tuple": lambda source: tuple([read(source) for read in inner]),
        "map": lambda source: {read_string(source): inner[0](source) for _ in range(read_count(source))},
    }
    return readers[of[0]]


def without_addresses(text: str) -> str:
    """An object's default text holds its address, which differs from machine to machine."""
    import re

    return re.sub(r"(<[^<]+? at 0x|<\w+> at 0x)[0-9a-f]{6,}(?=>)", r"\g<1>0", text)


def write_string(text: str) -> bytes:
    if " at 0x" in text:
        text = without_addresses(text)
    try:
        encoded = str.encode(text)
    except UnicodeEncodeError:
        encoded = str.translate(text, dict(zip(SURROGATES, STAND_INS, strict=True))).encode()
    return COUNT.pack(len(encoded)) + encoded


def writer(of: Type) -> Writer:
    """The writer raises an exception on a value of another type."""
    name, inner = of[0], [writer(held) for held in of[1:]]
    if name == "option":
        return lambda value: b"\0" if value is None else b"\1" + inner[0](value)

    def write_map(entries: dict[Any, Any]) -> bytes:
        pairs = [write_string(key) + inner[0](value) for key, value in entries.items()]
        return COUNT.pack(len(pairs)) + b"".join(pairs)

    writers: dict[str, tuple[tuple[type, ...], Writer]] = {
        "bool": ((bool,), lambda flag: bytes([flag])),
        "int": ((int,), INT.pack),
        "float": ((float, int), FLOAT.pack),
        "string": ((str,), write_string),
        "list": ((list, tuple), lambda items: COUNT.pack(len(items)) + b"".join(map(inner[0], items))),
        "tuple": ((list, tuple), lambda items: b"".join([put(item) for put, item in zip(inner, items, strict=True)])),
        "map": ((dict,), write_map),
    }
    classes, write = writers[name]

    def write_checked(value: Any) -> bytes:
        if not issubclass(type(value), classes) or (type(value) is bool) != (name == "bool"):
            raise TypeError(name)
        return write(value)

    item = layout(of[1]) if name == "list" else None
    return numbers_writer(item, of[1][0] == "tuple", write_checked) if item else write_checked


def numbers_writer(item: Struct, holds_tuples: bool, otherwise: Writer) -> Writer:
    """Packing refuses a float for an int and a tuple of another length, but not a bool."""
    pack, pack_count = item.pack, COUNT.pack

    def write_numbers(items: Any) -> bytes:
        if type(items) is list and PLAIN_NUMBERS.issuperset(map(type, items)):
            return pack_count(len(items)) + b"".join(map(pack, items))
        return otherwise(items)

    def write_tuples(items: Any) -> bytes:
        if type(items) is not list:
            return otherwise(items)
        parts = [pack_count(len(items))]
        for fields in items:
            if type(fields) not in PLAIN_SEQUENCES:
                return otherwise(items)
            for number in fields:
                if type(number) not in PLAIN_NUMBERS:
                    return otherwise(items)
            parts.append(pack(*fields))
        return b"".join(parts)

    return write_tuples if holds_tuples else write_numbers
