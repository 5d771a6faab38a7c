"""Loads a version and calls it, the same on both substrates. Each result is a tag and some bytes."""

from __future__ import annotations

import builtins
import gc
import os
import sys
from io import BytesIO
from types import CodeType, FunctionType, ModuleType

import pinned
import wire

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any, NoReturn

# As in drivers/rust/channel.rs.
VALUE, PANIC, ABORT, OUT_OF_MEMORY, ANSWER_TOO_LONG, SLEPT_TOO_LONG, EXIT, STACK, WRONG_TYPE, UNSUPPORTED = range(10)
RELOADED, PRINTED_WRONG_TYPE = 10, 12
FILE = "version.py"
# The source, the function's name, the types of its input and answer, the seconds that a call may sleep, and whether
# the settings of a `Caller` follow.
JOB = ["tuple", ["string"], ["string"], ["list", ["string"]], ["list", ["string"]], ["float"], ["bool"]]

Frame = tuple[int, bytes]


class Stopped(BaseException):
    """Ends a call. Its cause is kept apart, since the version may catch this."""


def describe(error: BaseException) -> bytes:
    """The line in the version, where one is known, then a colon and the message."""
    line, trace = getattr(error, "lineno", None), error.__traceback__
    while trace:
        line = trace.tb_lineno if trace.tb_frame.f_code.co_filename == FILE else line
        trace = trace.tb_next
    try:
        message = error.msg if isinstance(error, SyntaxError) else str(error)
    except Exception:
        message = ""
    if isinstance(error, SyntaxError) and (error.filename or FILE).startswith("/"):
        line, message = None, f"{message}, in {os.path.basename(error.filename or '')} at line {error.lineno}"
    return f"{line or ''}:{type(error).__name__}: {message[:1000]}".encode(errors="replace")


def printed(value: object) -> bytes:
    try:
        text = repr(value)[:1000]
    except Exception:
        text = f"a value of type {type(value).__name__}"
    return text.encode(errors="replace")


def can_take(function: Any, count: int | None) -> bool:
    if count is None or not isinstance(function, FunctionType):
        return callable(function)
    code, has_varargs = function.__code__, function.__code__.co_flags & 4
    fewest = code.co_argcount - len(function.__defaults__ or ())
    lacks_a_keyword = code.co_kwonlyargcount > len(function.__kwdefaults__ or ())
    return fewest <= count and bool(count <= code.co_argcount or has_varargs) and not lacks_a_keyword


def method_of(owner: Any, name: str) -> Any:
    """A method that needs an object gets a new one for each call."""
    declared = next((vars(base)[name] for base in getattr(owner, "__mro__", ()) if name in vars(base)), None)
    if declared is None or isinstance(declared, staticmethod | classmethod):
        return getattr(owner, name, None)
    return lambda *by_position, **by_name: getattr(owner(), name)(*by_position, **by_name)


class Runner:
    def __init__(self, is_unsupported: Callable[[BaseException], bool]) -> None:
        self.is_unsupported = is_unsupported
        self.stopped: int | None = None
        self.seconds_of_sleep_left = 0.0
        self.code: CodeType | None = None
        self.function: Any = None
        self.reloads_after_a_failure = True
        self.load_in_its_project: Callable[[str], ModuleType] | None = None
        self.recursion_limit = sys.getrecursionlimit()
        pinned.pin_the_clocks(self.sleep)
        pinned.pin_the_random_sources()
        vars(os).update(abort=lambda: self.stop(ABORT), _exit=lambda _: self.stop(EXIT))
        vars(builtins).update(exit=sys.exit, quit=sys.exit)

    def stop(self, tag: int) -> NoReturn:
        self.stopped = tag
        raise Stopped

    def sleep(self, seconds: float) -> None:
        """Only moves the clock on, so a sleeper times out at once, and the same under any load."""
        self.seconds_of_sleep_left -= seconds
        if self.seconds_of_sleep_left <= 0:
            self.stop(SLEPT_TOO_LONG)
        pinned.Clock.nanos += int(seconds * 1e9)

    def take_job(self, job: bytes) -> None:
        read, unread = wire.reader(JOB), BytesIO(job)
        self.source, self.name, input_words, answer_words, self.most_sleep, needs_a_caller = read(unread)
        input_type = wire.type_of(input_words)
        self.read_arguments = [wire.reader(argument) for argument in input_type[1:]]
        self.write_answer = wire.writer(wire.type_of(answer_words))
        self.argument_count: int | None = len(self.read_arguments)
        self.make_the_call: Callable[[bytes], Frame] = self.call
        if needs_a_caller:
            # Importing it would cost every other batch a few milliseconds.
            from calls import read_caller

            self.make_the_call, self.argument_count = read_caller(self, unread)

    def load(self) -> Frame:
        """Runs the version's top level in a new module. After a failure, that clears what the call left behind."""
        if self.function is not None and not self.reloads_after_a_failure:
            return VALUE, b""
        if self.function is not None and self.load_in_its_project:
            # Only a new process clears a whole project's modules, and the lab starts one.
            return EXIT, b""
        self.function = None
        return self.guard(self.run_top_level, b"")

    def answer(self, arguments: bytes) -> Frame:
        return self.guard(self.make_the_call, arguments)

    def run_top_level(self, _: bytes) -> Frame:
        if self.code:
            self.forget_the_last_module()
        pinned.start_afresh()
        if self.load_in_its_project:
            module = sys.modules["version"] = self.load_in_its_project(self.source)
        else:
            self.code = self.code or compile(self.source, FILE, "exec", dont_inherit=True)
            module = sys.modules["version"] = ModuleType("version")
            module.__file__ = FILE
            exec(self.code, vars(module))
        name, _, method = self.name.partition(".")
        # A module may put a proxy in its own place, whose `vars` hold nothing.
        declared = getattr(module, name, None)
        self.function = method_of(declared, method) if method else declared
        return VALUE if can_take(self.function, self.argument_count) else WRONG_TYPE, b""

    def forget_the_last_module(self) -> None:
        """Frees its memory, and undoes the settings that a call most often changes for a while."""
        sys.modules.pop("version", None)
        sys.setrecursionlimit(self.recursion_limit)
        if decimal := sys.modules.get("decimal"):
            decimal.setcontext(decimal.DefaultContext)
        # A module and its functions refer to each other, so only the collector frees them.
        gc.collect()
        # What is left is the standard library, which the next collection need not go through again.
        gc.freeze()

    def call(self, arguments: bytes) -> Frame:
        # The number of frames below a version decides how deep it can recurse, so a change here can change a verdict.
        source = BytesIO(arguments)
        value = self.function(*[read(source) for read in self.read_arguments])
        try:
            return VALUE, self.write_answer(value)
        except MemoryError:
            raise
        except Exception:
            return PRINTED_WRONG_TYPE, printed(value)

    def guard(self, work: Callable[[bytes], Frame], given: bytes) -> Frame:
        self.stopped, self.seconds_of_sleep_left = None, self.most_sleep
        try:
            frame = work(given)
        except SystemExit:
            frame = EXIT, b""
        except RecursionError:
            frame = STACK, b""
        except MemoryError:
            frame = OUT_OF_MEMORY, b""
        except BaseException as error:
            frame = UNSUPPORTED if self.is_unsupported(error) else PANIC, describe(error)
        return frame if self.stopped is None else (self.stopped, b"")
