"""Loads a version and calls it, the same on both substrates. Each result is a tag and some bytes."""

import builtins
import json
import os
import sys
from collections.abc import Callable
from io import BytesIO
from types import CodeType, FunctionType, ModuleType
from typing import Any, NoReturn

import pinned
import wire

# As in drivers/rust/channel.rs.
VALUE, PANIC, ABORT, OUT_OF_MEMORY, ANSWER_TOO_LONG, SLEPT_TOO_LONG, EXIT, STACK, WRONG_TYPE, UNSUPPORTED = range(10)
FILE = "version.py"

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
    return f"{line or ''}:{type(error).__name__}: {message[:1000]}".encode(errors="replace")


def can_take(function: Any, count: int) -> bool:
    if not isinstance(function, FunctionType):
        return callable(function)
    code, has_varargs = function.__code__, function.__code__.co_flags & 4
    fewest = code.co_argcount - len(function.__defaults__ or ())
    lacks_a_keyword = code.co_kwonlyargcount > len(function.__kwdefaults__ or ())
    return fewest <= count and bool(count <= code.co_argcount or has_varargs) and not lacks_a_keyword


class Runner:
    def __init__(self, is_unsupported: Callable[[BaseException], bool]) -> None:
        self.is_unsupported = is_unsupported
        self.stopped: int | None = None
        self.seconds_of_sleep_left = 0.0
        self.code: CodeType | None = None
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
        self.job = json.loads(job)
        self.read_input, self.write_answer = wire.reader(self.job["input"]), wire.writer(self.job["returns"])

    def load(self) -> Frame:
        """Runs the version's top level in a new module. After a failure, that clears what the call left behind."""
        self.function: Any = None
        return self.guard(self.run_top_level, b"")

    def answer(self, arguments: bytes) -> Frame:
        return self.guard(self.call, arguments)

    def run_top_level(self, _: bytes) -> Frame:
        pinned.start_afresh()
        self.code = self.code or compile(self.job["source"], FILE, "exec", dont_inherit=True)
        module = sys.modules["version"] = ModuleType("version")
        exec(self.code, vars(module))
        self.function = vars(module).get(self.job["function"])
        return VALUE if can_take(self.function, len(self.job["input"]) - 1) else WRONG_TYPE, b""

    def call(self, arguments: bytes) -> Frame:
        value = self.function(*self.read_input(BytesIO(arguments)))
        try:
            return VALUE, self.write_answer(value)
        except MemoryError:
            raise
        except Exception:
            return WRONG_TYPE, b""

    def guard(self, work: Callable[[bytes], Frame], given: bytes) -> Frame:
        self.stopped, self.seconds_of_sleep_left = None, self.job["sleep_seconds"]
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
