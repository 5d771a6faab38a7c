"""`evaluate` and `select`, which take a benchmark and models' samples for it."""

from __future__ import annotations

import json
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from . import _command
from ._command import StrPath
from ._tables import Run, load, read_table

if TYPE_CHECKING:
    import polars as pl


@dataclass(frozen=True)
class Selection:
    """What `select` picked."""

    folder: Path
    solutions: dict[str, str] = field(repr=False)
    """The code that was picked, by `task_id`. A problem on which it abstained has none."""
    table: pl.DataFrame = field(compare=False)
    """`selection.csv`, with a row for each problem."""


def evaluate(
    problems: StrPath,
    *samples: StrPath,
    out: StrPath | None = None,
    python: StrPath | None = None,
    extract: bool = False,
    flags: Sequence[str] = (),
) -> Run:
    """Runs each file of samples on a benchmark: "humaneval+", "mbpp+" or a file. `.pass_at_k` has the scores.

    `flags` takes any other flag of `nxlab evaluate`, such as `["--k", "1,5"]`.
    """
    printed = _command.run("evaluate", [problems, *samples], {"out": out, "python": python, "extract": extract}, flags)
    return load(printed["out"])


def select(
    problems: StrPath,
    *samples: StrPath,
    out: StrPath | None = None,
    python: StrPath | None = None,
    extract: bool = False,
    min_agreement: float | None = None,
    flags: Sequence[str] = (),
) -> Selection:
    """Picks one sample for each problem, by the prompt's examples and by agreement. It uses no reference.

    `flags` takes any other flag of `nxlab select`.
    """
    options = {"out": out, "python": python, "extract": extract, "min_agreement": min_agreement}
    folder = Path(_command.run("select", [problems, *samples], options, flags)["out"]).absolute()
    picks = map(json.loads, (folder / "samples.jsonl").read_bytes().splitlines())
    solutions = {pick["task_id"]: pick["solution"] for pick in picks}
    return Selection(folder, solutions, read_table(folder / "selection.csv"))
