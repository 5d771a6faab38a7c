"""Calls a version that has probes, and answers with what they saw for the first time in this process.

harness/exec/src/substrate/tracing.rs has the layout of that answer.
"""

from __future__ import annotations

import builtins
import os
from collections import Counter
from importlib.machinery import SourceFileLoader
from itertools import islice
from math import frexp
from struct import pack

from described import Writer
from runner import VALUE

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from types import CodeType
    from typing import Any

    from runner import Frame, Runner

# A comparison in a loop is looked at only this often in one call.
MAX_LOOKS = 32
MAX_OPERAND_LENGTH = 200
NUMBERS, TEXTS, COLLECTIONS = (int, float), (str, bytes), (list, tuple, set, frozenset, dict)
WHILE_LOADING, OTHER, EQUAL, FIRST_DISTANCE, FIRST_PREFIX = 0, 1, 2, 3, 140


def load_in_their_place(sources: dict[str, str]) -> None:
    """Makes an import of one of these paths run the source that has the probes."""
    get_code = SourceFileLoader.get_code

    def code_with_probes(loader: SourceFileLoader, name: str) -> CodeType | None:
        source = sources.get(os.path.realpath(loader.path))
        return get_code(loader, name) if source is None else compile(source, loader.path, "exec", dont_inherit=True)

    SourceFileLoader.get_code = code_with_probes  # type: ignore[method-assign, assignment]


def closeness(left: Any, right: Any) -> int:
    """Returns a byte that changes as the operands come nearer. It runs none of the version's code."""
    if type(left) is str and type(right) is str and len(left) == len(right) == 1:
        left, right = ord(left), ord(right)
    if type(left) in NUMBERS and type(right) in NUMBERS:
        if left == right:
            return EQUAL
        try:
            exponent = frexp(left - right)[1]
        except OverflowError:
            return OTHER
        return FIRST_DISTANCE + 2 * (min(max(exponent, -20), 40) + 20) + bool(left < right)
    if type(left) in TEXTS and type(right) is type(left):
        if left == right:
            return EQUAL
        return FIRST_PREFIX + (len(os.path.commonprefix([left[:64], right[:64]])) if left[:1] == right[:1] else 0)
    return OTHER


def as_an_operand(value: Any, may_be_a_collection: bool = True) -> Any:
    """Returns `None` for a value that is of no use to the lab."""
    if type(value) in TEXTS:
        return value[:MAX_OPERAND_LENGTH]
    if type(value) is range:
        return [value.start, value.stop]
    if type(value) in COLLECTIONS and may_be_a_collection:
        return [as_an_operand(item, False) for item in islice(value, MAX_OPERAND_LENGTH)]
    return value if type(value) in NUMBERS and abs(value) < 1 << 63 else None


class Tracer:
    def __init__(self, runner: Runner, call: Callable[[bytes], Frame]) -> None:
        self.runner = runner
        self.untraced_call = call
        self.hits: list[int] = []
        self.lefts: dict[int, Any] = {}
        self.looks: dict[int, int] = {}
        self.reported: set[int] = set()
        self.features: list[int] = []
        self.operands: list[Any] = []
        vars(builtins).update(_nxlab_hit=self.hits.append, _nxlab_left=self.left, _nxlab_right=self.right)

    def left(self, probe: int, value: Any) -> Any:
        self.lefts[probe] = value
        return value

    def right(self, probe: int, value: Any) -> Any:
        looks = self.looks[probe] = self.looks.get(probe, 0) + 1
        if looks <= MAX_LOOKS:
            left = self.lefts[probe]
            feature = probe << 8 | closeness(left, value)
            if feature not in self.reported:
                self.report(feature)
                self.operands += as_an_operand(left), as_an_operand(value)
        return value

    def report(self, feature: int) -> None:
        self.reported.add(feature)
        self.features.append(feature)

    def call(self, given: bytes) -> Frame:
        for probe in set(self.hits):
            self.report(probe << 8 | WHILE_LOADING)
        self.hits.clear()
        self.looks.clear()
        try:
            self.untraced_call(given)
        except BaseException:
            # The lines up to a failure have run too.
            pass
        # The runner would otherwise send how the call was stopped, in the place of its trace.
        self.runner.stopped = None
        for probe, count in Counter(self.hits).items():
            if (feature := probe << 8 | count.bit_length()) not in self.reported:
                self.report(feature)
        self.hits.clear()
        return VALUE, self.take_trace() if self.features else b""

    def take_trace(self) -> bytes:
        writer = Writer(max_items=0)
        try:
            writer.write(self.operands)
        except UnicodeError:
            writer.out.clear()
        trace = pack(f"<{1 + len(self.features)}I", len(self.features), *self.features) + writer.out
        self.features, self.operands = [], []
        return trace
