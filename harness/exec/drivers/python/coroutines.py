"""Runs coroutines to their end, on the driver's own clock."""

from __future__ import annotations

import os
import sys
import time

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import AsyncIterator, Coroutine
    from typing import Any


def finish(coroutine: Coroutine[Any, Any, Any]) -> Any:
    if asyncio := sys.modules.get("asyncio"):
        return asyncio.run(coroutine)
    try:
        while True:
            coroutine.send(None)
    except StopIteration as end:
        return end.value


async def first_items(items: AsyncIterator[Any], count: int) -> list[Any]:
    taken = []
    async for item in items:
        taken.append(item)
        if len(taken) == count:
            break
    return taken


def replace_the_event_loop() -> None:
    """asyncio's own loop wakes itself through a socket, which the sandbox forbids."""
    try:
        import asyncio
    except ModuleNotFoundError:
        # Wasm has no asyncio, and the version's own import will say so.
        return
    import threading

    class LoopWithoutSockets(asyncio.BaseEventLoop):
        def __init__(self) -> None:
            super().__init__()
            self._selector = self
            self.is_woken = threading.Event()

        def run_in_executor(self, _: Any, work: Any, *given: Any) -> Any:  # type: ignore[override]
            """Does the work on the loop itself. A thread for each call would soon use up the sandbox's memory."""

            async def do_the_work() -> Any:
                return work(*given)

            return self.create_task(do_the_work())

        def select(self, timeout: float | None) -> list[Any]:
            # Only another thread takes real time.
            if timeout is None:
                self.is_woken.wait()
            elif timeout > 0 and not self.is_woken.is_set():
                time.sleep(timeout)
            self.is_woken.clear()
            return []

        def _write_to_self(self) -> None:
            self.is_woken.set()

        def _process_events(self, _: Any) -> None:
            pass

    # A pool of threads asks for this, through a system call that the sandbox forbids too.
    vars(os).update(process_cpu_count=lambda: 1)
    for module in (asyncio, asyncio.events):
        vars(module).update(new_event_loop=LoopWithoutSockets)
