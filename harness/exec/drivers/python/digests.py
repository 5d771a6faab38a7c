"""Hashes a large answer, so that the lab need not hold it. Two answers have the same hash if they are `==`."""

from __future__ import annotations

from array import array
from hashlib import sha256
from struct import pack

from described import Incomparable
from equal_values import built_in

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Sequence
    from typing import Any

NEGATIVE_ZERO = pack("d", -0.0)
# A float holds no integer that is longer than this.
MAX_FLOAT_BITS = 1024


class Digest:
    def __init__(self, value: Any) -> None:
        self.hash = sha256()
        # This counts items, characters and the bytes of long integers. No marshalled value is shorter.
        self.size = 0
        self.add(value)

    def add(self, value: Any) -> None:
        self.size += 1
        if isinstance(value, list | tuple):
            self.add_head(b"[" if isinstance(value, list) else b"(", len(value))
            self.add_items(value)
            return
        value = built_in(value)
        if isinstance(value, str):
            self.size += len(value)
            self.add_bytes(b"u", value.encode(errors="surrogatepass"))
        elif isinstance(value, bytes):
            self.size += len(value)
            self.add_bytes(b"s", value)
        elif isinstance(value, int | float | complex):
            self.add_number(value)
        elif isinstance(value, frozenset):
            self.add_in_any_order(b"<", value)
        elif isinstance(value, dict):
            self.add_in_any_order(b"{", ([key, item] for key, item in value.items()))
            self.size -= len(value)
        elif value is None:
            self.add_head(b"N", 0)
        else:
            raise Incomparable(f"holds a {type(value).__name__}, which is no data")

    def add_head(self, code: bytes, length: int) -> None:
        self.hash.update(code + pack("<Q", length))

    def add_bytes(self, code: bytes, content: bytes) -> None:
        self.add_head(code, len(content))
        self.hash.update(content)

    def add_number(self, number: complex) -> None:
        if number.imag == 0:
            number = number.real
        if isinstance(number, float) and number.is_integer():
            number = int(number)
        if not isinstance(number, int):
            self.add_bytes(b"y", pack("<dd", number.real + 0.0, number.imag + 0.0))
            return
        bits = number.bit_length()
        self.size += bits // 8 if bits > MAX_FLOAT_BITS else 0
        self.add_bytes(b"l", number.to_bytes(bits // 8 + 1, "little", signed=True))

    def add_items(self, items: Sequence[Any]) -> None:
        """Most long sequences hold only numbers or only strings, and then need no call for each item."""
        if items and isinstance(items[0], str) and self.add_strings(items):
            return
        if items and not isinstance(items[0], str | list | tuple) and self.add_floats(items):
            return
        for item in items:
            self.add(item)

    def add_strings(self, items: Sequence[Any]) -> bool:
        try:
            joined = "".join(items)
        except TypeError:
            return False
        self.size += len(items) + len(joined)
        self.add_bytes(b"U", array("Q", map(len, items)).tobytes())
        self.hash.update(joined.encode(errors="surrogatepass"))
        return True

    def add_floats(self, items: Sequence[Any]) -> bool:
        try:
            floats = array("d", items)
        except (TypeError, ValueError, OverflowError):
            return False
        if floats.tolist() != list(items):
            return False
        packed = floats.tobytes()
        if NEGATIVE_ZERO in packed:
            packed = array("d", [number + 0.0 for number in floats]).tobytes()
        self.size += len(items)
        self.add_bytes(b"G", packed)
        return True

    def add_in_any_order(self, code: bytes, items: Iterable[Any]) -> None:
        digests = [Digest(item) for item in items]
        self.size += sum(digest.size for digest in digests)
        self.add_bytes(code, b"".join(sorted(digest.hash.digest() for digest in digests)))
