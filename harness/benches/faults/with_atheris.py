"""Searches a pair with Atheris. Usage: with_atheris.py PAIR SECONDS SEED"""

import os
import sys
import types
import typing
from pathlib import Path
from typing import Any

import atheris
from referee import Referee

MAX_LENGTH = 64
WITHOUT_PATTERNS = "--without-patterns"

atheris.enabled_hooks.add("str")
if WITHOUT_PATTERNS not in sys.argv:
    atheris.enabled_hooks.add("RegEx")
try:
    with atheris.instrument_imports():
        referee = Referee(Path(sys.argv[1]))
except TypeError:
    # Atheris's hook fails on some regular expressions, and it should not lose those pairs for that.
    if WITHOUT_PATTERNS in sys.argv:
        raise
    os.execv(sys.executable, [sys.executable, *sys.argv, WITHOUT_PATTERNS])


def draw(of: Any, data: Any) -> Any:
    origin, parts = typing.get_origin(of), typing.get_args(of)
    if origin is types.UnionType:
        return draw(data.PickValueInList(list(parts)), data)
    if of is type(None):
        return None
    if of is bool:
        return data.ConsumeBool()
    if of is int:
        # Short integers keep most calls quick.
        return data.ConsumeInt(data.PickValueInList([1, 1, 2, 4, 8, 16]))
    if of is float:
        return data.ConsumeFloat() if data.ConsumeBool() else data.ConsumeInt(2) / 100
    length = data.ConsumeIntInRange(0, MAX_LENGTH)
    if of is str:
        return data.ConsumeUnicodeNoSurrogates(length)
    if of is bytes:
        return data.ConsumeBytes(length)
    if origin is dict:
        return {draw(parts[0], data): draw(parts[1], data) for _ in range(length) if data.remaining_bytes()}
    return [draw(parts[0], data) for _ in range(length) if data.remaining_bytes()]


def search(fuzzed: bytes) -> None:
    data = atheris.FuzzedDataProvider(fuzzed)
    referee.try_for_a_peer([draw(of, data) for of in referee.types], float(sys.argv[2]))


atheris.Setup([sys.argv[0], f"-seed={sys.argv[3]}", "-use_value_profile=1", "-len_control=0", "-max_len=256"], search)
atheris.Fuzz()
