"""Builds an object and calls its methods. harness/core/src/problem/object.rs describes the input."""

from __future__ import annotations

import marshal
from io import BytesIO

import described
from described import Incomparable, TooLong, Writer
from wire import COUNT, read_count, read_string

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from calls import Caller


def read_call(source: BytesIO) -> tuple[str, dict[str, Any]]:
    """Returns the name of the member, and its arguments by their names."""
    source.read(1)
    name = read_string(source)
    return name, {read_string(source): described.read(source) for _ in range(read_count(source))}


def plain_attribute(instance: Any, name: str) -> Any:
    """An attribute that holds objects shows how the class is built, and not what it does."""
    value = getattr(instance, name)
    for plain in (dict, list, set):
        if isinstance(value, plain):
            value = plain(value)
    try:
        return marshal.loads(marshal.dumps(value))
    except ValueError:
        return "(not plain data)"


class ObjectCaller:
    def __init__(self, caller: Caller, settings: dict[str, Any]) -> None:
        self.caller = caller
        self.constructor: dict[str, Any] = settings["constructor"]
        self.members: dict[str, dict[str, Any]] = settings["members"]
        self.is_a_sequence: bool = settings["is_a_sequence"]
        self.has_effects: bool = settings["has_effects"]
        self.watched_attributes: list[str] = settings["watched_attributes"]

    def answer(self, source: BytesIO) -> bytes:
        """Returns a result in the described encoding, with its effects."""
        construction, *calls = described.read(source)
        try:
            instance = self.invoke(self.caller.runner.function, self.constructor, read_call(BytesIO(construction))[1])
        except (Incomparable, TooLong, MemoryError):
            raise
        except Exception as error:
            return bytes(self.caller.raised(error).out + COUNT.pack(0))
        if not self.is_a_sequence:
            return b"".join(self.answer_one(instance, calls[0]))
        answers = bytearray(described.HEAD.pack(described.LIST, len(calls)))
        for call in calls:
            result, effects = self.answer_one(instance, call)
            answers += result if effects == COUNT.pack(0) else bytes([described.WITH_EFFECTS]) + result + effects
        return bytes(answers + COUNT.pack(0))

    def answer_one(self, instance: Any, call: bytes) -> tuple[bytes, bytes]:
        """The result is written at once, since a later call may change it."""
        writer = Writer(self.caller.max_items)
        arguments: dict[str, Any] = {}
        before: dict[str, bytes] = {}
        try:
            name, arguments = read_call(BytesIO(call))
            before = {key: described.snapshot(value) for key, value in self.watched(instance, arguments, name).items()}
            result = self.result_of(instance, self.members[name], arguments)
            if result is instance:
                writer.write_texts(described.MEMBER, "", "self")
            else:
                writer.write(result)
        except (Incomparable, TooLong, MemoryError):
            raise
        except Exception as error:
            writer = self.caller.raised(error)
        after = self.watched(instance, arguments, name) if before else {}
        effects = Writer(self.caller.max_items)
        effects.write_fields({key: value for key, value in after.items() if described.snapshot(value) != before[key]})
        return bytes(writer.out), bytes(effects.out)

    def watched(self, instance: Any, arguments: dict[str, Any], member: str) -> dict[str, Any]:
        if not self.has_effects:
            return {}
        watched = {name: arguments[name] for name in self.members[member]["watched"] if name in arguments}
        for name in self.watched_attributes:
            watched[f"self.{name}"] = plain_attribute(instance, name) if hasattr(instance, name) else None
        return watched

    def result_of(self, instance: Any, member: dict[str, Any], arguments: dict[str, Any]) -> Any:
        if member["kind"] == "attribute":
            return plain_attribute(instance, member["name"])
        found = getattr(instance, member["name"])
        return found if member["kind"] == "property" else self.caller.awaited(self.invoke(found, member, arguments))

    def invoke(self, function: Any, member: dict[str, Any], arguments: dict[str, Any]) -> Any:
        given = [arguments.get(name, described.Omitted) for name in member["arguments"]]
        by_position, by_name = self.caller.placed(function, member["places"], given)
        return function(*by_position, **by_name)
