"""Calls a function as its binding says, for the calls that the typed encoding alone can't carry.

harness/exec/src/language/binding has the lab's half, and gives the settings that are read here.
"""

from __future__ import annotations

from io import BytesIO
from types import AsyncGeneratorType, CoroutineType

import coroutines
import described
import pinned
from described import Incomparable, Omitted, TooLong, Writer, snapshot
from marshalled import BenchmarkCaller, MarshalCaller
from objects import ObjectCaller
from project import Project, blame_the_project
from runner import ANSWER_TOO_LONG, VALUE, WRONG_TYPE

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    from runner import Frame, Runner

# As in harness/core/src/problem/answer.rs.
PLAIN, DESCRIBED = b"\0", b"\1"
MAX_MESSAGE = 1000


def sandbox_error_behind(error: BaseException | None) -> BaseException | None:
    """Code may turn a failed import or system call into an exception of its own."""
    seen = set()
    while error and id(error) not in seen:
        if isinstance(blame_the_project(error), ModuleNotFoundError) or (isinstance(error, OSError) and error.errno):
            return error
        seen.add(id(error))
        error = error.__cause__ or error.__context__
    return None


def message_of(error: BaseException) -> str:
    try:
        return str(error)[:MAX_MESSAGE]
    except Exception:
        return ""


def read_caller(runner: Runner, source: BytesIO) -> tuple[Callable[[bytes], Frame], int | None]:
    """Returns what makes a call, and how many arguments every call passes if that is fixed."""
    settings = described.read(source)
    if settings["project"]:
        runner.load_in_its_project = Project(settings["project"]).load
    if settings["benchmark_reading"]:
        call = BenchmarkCaller(runner, settings["benchmark_reading"]).call
    elif settings["is_marshalled"]:
        call = MarshalCaller(runner).call
    else:
        call = Caller(runner, settings).call
    if settings["traced_files"] is not None:
        import tracing

        tracing.load_in_their_place(settings["traced_files"])
        call = tracing.Tracer(runner, call).call
    return call, settings["argument_count"]


class Caller:
    def __init__(self, runner: Runner, settings: dict[str, Any]) -> None:
        self.runner = runner
        self.places: list[tuple[str, Any]] = settings["places"]
        self.watched: list[tuple[int, str]] = settings["watched"]
        self.is_in_order: bool = settings["is_in_order"]
        self.reads_typed: bool = settings["reads_typed"]
        self.writes_typed: bool = settings["writes_typed"]
        self.is_own_code: bool = settings["is_own_code"]
        self.max_items: int = settings["max_items"]
        self.listed: list[str] = settings["listed"]
        self.accepts_unlisted: bool = settings["accepts_unlisted"]
        self.slips = frozenset(settings["slips"])
        self.objects = ObjectCaller(self, settings["object"]) if settings["object"] else None
        self.after_loading: pinned.Moment | None = None
        if self.is_own_code and "asyncio" in runner.source:
            coroutines.replace_the_event_loop()

    def call(self, given: bytes) -> Frame:
        if self.is_own_code:
            # An answer then doesn't depend on the calls before it, which may differ between two files.
            self.after_loading = self.after_loading or pinned.Moment()
            self.after_loading.restore()
        try:
            if self.objects:
                return VALUE, DESCRIBED + bytes([described.WITH_EFFECTS]) + self.objects.answer(BytesIO(given))
            return VALUE, self.answer(BytesIO(given))
        except Incomparable as reason:
            return WRONG_TYPE, str(reason).encode()
        except TooLong:
            return ANSWER_TOO_LONG, b""

    def answer(self, source: BytesIO) -> bytes:
        arguments: list[Any] = []
        before: list[bytes] = []
        writer = Writer(self.max_items)
        try:
            if self.reads_typed:
                arguments = [read(source) for read in self.runner.read_arguments]
            else:
                arguments = [described.read(source) for _ in self.places]
            before = [b"" if arguments[index] is Omitted else snapshot(arguments[index]) for index, _ in self.watched]
            result = self.result_of(arguments)
            if self.writes_typed and (typed := self.typed(result)) and not self.changed(arguments, before):
                return typed
            # A generator runs only now, and so may still raise, or change an argument.
            writer.write(result)
        except (Incomparable, TooLong, MemoryError):
            raise
        except Exception as error:
            writer = self.raised(error)
        writer.write_fields(self.changed(arguments, before))
        return DESCRIBED + bytes([described.WITH_EFFECTS]) + writer.out

    def raised(self, error: Exception) -> Writer:
        writer = Writer(self.max_items)
        writer.write_texts(described.RAISED, "python", self.class_of(error), message_of(error))
        return writer

    def result_of(self, arguments: list[Any]) -> Any:
        if self.is_in_order and self.reads_typed:
            result = self.runner.function(*arguments)
        else:
            by_position, by_name = self.placed(self.runner.function, self.places, arguments)
            result = self.runner.function(*by_position, **by_name)
        return self.awaited(result)

    def awaited(self, result: Any) -> Any:
        if self.is_own_code and isinstance(result, CoroutineType):
            return coroutines.finish(result)
        if self.is_own_code and isinstance(result, AsyncGeneratorType):
            return iter(coroutines.finish(coroutines.first_items(result, self.max_items + 1)))
        return result

    def placed(
        self, function: Any, places: list[tuple[str, Any]], arguments: list[Any]
    ) -> tuple[list[Any], dict[str, Any]]:
        at_position: dict[int, Any] = {}
        by_name: dict[str, Any] = {}
        spread: list[Any] = []
        spread_start = 0
        for (passing, place), argument in zip(places, arguments, strict=True):
            if argument is Omitted:
                continue
            if passing == "by_position":
                at_position[place] = argument
            elif passing == "by_name":
                by_name[place] = argument
            elif passing == "spread":
                spread, spread_start = list(argument), place
            else:
                by_name |= argument
        count = max(max(at_position, default=-1) + 1, spread_start if spread else 0)
        by_position = [at_position[at] if at in at_position else self.default_at(function, at) for at in range(count)]
        return by_position + spread, by_name

    def default_at(self, function: Any, position: int) -> Any:
        """An argument can be left out before a later one only by passing its default."""
        import inspect

        parameter = list(inspect.signature(function).parameters.values())[position]
        if parameter.default is parameter.empty:
            raise TypeError(f"missing a required argument: {parameter.name!r}")
        return parameter.default

    def typed(self, result: Any) -> bytes | None:
        try:
            return PLAIN + self.runner.write_answer(result)
        except MemoryError:
            raise
        except Exception:
            return None

    def changed(self, arguments: list[Any], before: list[bytes]) -> dict[str, Any]:
        """`before` is empty if the arguments could not be built."""
        pairs = zip(self.watched, before, strict=False)
        return {name: arguments[index] for (index, name), old in pairs if old and snapshot(arguments[index]) != old}

    def class_of(self, error: BaseException) -> str:
        """Returns the name under which the exception is an answer. If it is none, raises it again as a failure."""
        if self.is_own_code and (cause := sandbox_error_behind(error)):
            raise cause
        error = blame_the_project(error)
        classes = [kind.__name__ for kind in type(error).__mro__]
        for name in classes:
            if name in self.listed:
                return name
        is_a_limit = isinstance(error, RecursionError) or self.runner.is_unsupported(error)
        if is_a_limit or not self.accepts_unlisted or not self.slips.isdisjoint(classes):
            raise error
        return classes[0]
