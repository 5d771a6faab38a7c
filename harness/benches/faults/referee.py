"""Says whether a pair differs on an input. The peers ask it as they search, and every find is put to it afresh.

Usage: referee.py PAIR, with the list of arguments on standard input. It exits with 0 if they differ.
"""

import importlib
import math
import os
import resource
import signal
import subprocess
import sys
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NoReturn

from pairs import OUTSIDE_THE_CONTRACT, Pair

# This is about what nxlab's search gives a call at first. An input that needs more shows no fault.
CALL_SECONDS = 0.06
MEMORY_BYTES = 2 << 30
TOLERANCE = 1e-6
FOUND = "found: "


class TooSlow(BaseException):
    """The code under test must not be able to catch this."""


def stop_the_call(*_: object) -> NoReturn:
    raise TooSlow


def copied(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: copied(item) for key, item in value.items()}
    return [copied(item) for item in value] if isinstance(value, list) else value


def are_equal(old: Any, new: Any) -> bool:
    if old == new:
        return True
    if isinstance(old, list) and isinstance(new, list):
        return len(old) == len(new) and all(map(are_equal, old, new))
    if isinstance(old, int | float) and isinstance(new, int | float) and float in (type(old), type(new)):
        return (old != old and new != new) or math.isclose(old, new, rel_tol=TOLERANCE, abs_tol=TOLERANCE)
    return False


class Referee:
    def __init__(self, folder: Path) -> None:
        self.pair = Pair.read(folder)
        sys.path.insert(0, str(folder))
        self.old, self.new = (getattr(importlib.import_module(it), self.pair.function) for it in ("old", "new"))
        self.types = [eval(text) for text in self.pair.types.values()]
        self.started = time.process_time()
        resource.setrlimit(resource.RLIMIT_DATA, (MEMORY_BYTES, MEMORY_BYTES))
        signal.signal(signal.SIGVTALRM, stop_the_call)

    def differ(self, arguments: Sequence[Any]) -> bool:
        """An input that is outside the contract, or runs into a limit, shows nothing."""
        try:
            old = self.call(self.old, arguments)
            return old != OUTSIDE_THE_CONTRACT and not are_equal(old, self.call(self.new, arguments))
        except (TooSlow, RecursionError, MemoryError, OverflowError):
            return False

    def call(self, function: Any, arguments: Sequence[Any]) -> Any:
        signal.setitimer(signal.ITIMER_VIRTUAL, CALL_SECONDS, CALL_SECONDS)
        try:
            return function(*map(copied, arguments))
        finally:
            signal.setitimer(signal.ITIMER_VIRTUAL, 0)

    def try_for_a_peer(self, arguments: Sequence[Any], seconds: float) -> None:
        """Ends the process at a find, or when the time is up."""
        if time.process_time() - self.started > seconds:
            os._exit(0)
        if self.differ(arguments):
            os.write(1, f"\n{FOUND}{list(arguments)!a}\n".encode())
            os._exit(0)


def confirms(folder: Path, arguments: str) -> bool:
    """Asks in a fresh process, so that nothing which a tool has patched or left behind counts."""
    command = [sys.executable, __file__, str(folder)]
    return subprocess.run(command, input=arguments.encode(), capture_output=True).returncode == 0


if __name__ == "__main__":
    given = eval(sys.stdin.read(), {"inf": math.inf, "nan": math.nan})
    referee = Referee(Path(sys.argv[1]))
    differ = referee.differ(given)
    # An answer that holds an address differs even from that of a second copy of the same code.
    del sys.modules["old"]
    referee.new = getattr(importlib.import_module("old"), referee.pair.function)
    sys.exit(0 if differ and not referee.differ(given) else 1)
