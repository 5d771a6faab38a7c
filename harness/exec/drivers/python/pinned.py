"""Replaces the clocks, the random sources and the standard streams, so that runs repeat on both substrates."""

from __future__ import annotations

import datetime
import gc
import io
import os
import random
import sys
import time

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

START_NANOS = 1_577_836_800 * 10**9


class Clock:
    """Stands at 2020-01-01, and moves on a microsecond at each look."""

    nanos = START_NANOS

    @classmethod
    def look(cls) -> int:
        cls.nanos += 1000
        return cls.nanos


class Moment:
    """The state of the clock and the random source."""

    def __init__(self) -> None:
        self.nanos, self.random_state = Clock.nanos, random.getstate()

    def restore(self) -> None:
        Clock.nanos = self.nanos
        random.setstate(self.random_state)


class Discard(io.RawIOBase):
    def writable(self) -> bool:
        return True

    def write(self, data: Any) -> int:
        return len(data)


def pin_the_clocks(sleep: Callable[[float], None]) -> None:
    for name in ("time", "monotonic", "perf_counter", "process_time"):
        setattr(time, name, lambda: Clock.look() / 1e9)
        setattr(time, f"{name}_ns", Clock.look)
    gmtime, strftime = time.gmtime, time.strftime

    def calendar_time(seconds: float | None = None) -> time.struct_time:
        return gmtime(time.time() if seconds is None else seconds)

    vars(time).update(sleep=sleep, gmtime=calendar_time, localtime=calendar_time)
    vars(time).update(strftime=lambda form, when=None: strftime(form, when or calendar_time()))

    def now(cls: type[datetime.datetime], tz: datetime.tzinfo | None = None) -> datetime.datetime:
        return cls.fromtimestamp(time.time(), tz)

    # These classes ask the system directly and refuse new attributes, and a subclass would show in a version's answers.
    gc.get_referents(vars(datetime.datetime))[0].update(now=classmethod(now), utcnow=classmethod(now))
    gc.get_referents(vars(datetime.date))[0].update(today=classmethod(lambda cls: cls.fromtimestamp(time.time())))
    sys._clear_type_cache()


def pin_the_random_sources() -> None:
    seed = random.Random.seed

    def seed_repeatably(self: random.Random, a: Any = None, version: int = 2) -> None:
        seed(self, random.getrandbits(64) if a is None else a, version)

    random.Random.seed = seed_repeatably  # type: ignore[method-assign]
    vars(random).update(
        _urandom=random.randbytes, seed=lambda a=0, version=2: seed(vars(random)["_inst"], a or 0, version)
    )
    vars(os).update(urandom=random.randbytes)


def start_afresh() -> None:
    Clock.nanos = START_NANOS
    random.seed(0)
    sys.stdin = io.TextIOWrapper(io.BytesIO(), "utf-8")
    sys.stdout, sys.stderr = (io.TextIOWrapper(io.BufferedWriter(Discard()), "utf-8", "replace") for _ in range(2))
