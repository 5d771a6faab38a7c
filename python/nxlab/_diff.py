"""`diff` and `assert_same`, which compare implementations of one function."""

import inspect
import os
import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

from . import _command
from ._command import StrPath

Implementation = StrPath | Callable[..., Any]


@dataclass(frozen=True)
class Answer:
    """What one implementation did on one substrate."""

    file: str
    substrate: str
    kind: Literal["value", "crash", "timeout"]
    value: Any
    """What it returned, as nxlab writes it in JSON."""
    detail: str | None
    """The exception, or what else ended the call."""


@dataclass(frozen=True)
class Finding:
    """An input on which the implementations disagree."""

    input: list[Any]
    """The arguments, as nxlab writes them in JSON."""
    kind: str
    answers: list[Answer]


@dataclass(frozen=True)
class Diff:
    """What `diff` found. Printing it gives the command's own report."""

    verdict: Literal["no_disagreement", "findings", "inconclusive"]
    inputs: int
    """How many inputs were compared."""
    findings: list[Finding]
    text: str = field(repr=False)

    def __str__(self) -> str:
        return self.text

    def __bool__(self) -> bool:
        # `assert nxlab.diff(old, new)` would otherwise pass whatever was found.
        raise TypeError("a Diff is neither true nor false: test its `verdict`, or use `assert_same`")


def diff(
    *implementations: Implementation,
    function: str | None = None,
    signature: str | None = None,
    tolerance: float | None = None,
    inputs: int | None = None,
    seconds: int | None = None,
    flags: Sequence[str] = (),
) -> Diff:
    """Searches for inputs on which the implementations disagree. Each is a file, "REV:path", or a function or class.

    A function is run from its file, in the sandbox, so it must be defined at the top level there. `function` names the
    one to compare in files that define several. `flags` takes any other flag of `nxlab diff`.
    """
    files = [_locate(it) if callable(it) else os.fspath(it) for it in implementations]
    options: dict[str, object] = {
        "function": function,
        "signature": signature,
        "tolerance": tolerance,
        "inputs": inputs,
        "seconds": seconds,
    }
    if not any(flag.startswith("--python") for flag in flags):
        # The code then has the interpreter and the packages that its caller has.
        options["python"] = sys.executable
    printed = _command.run("diff", files, options, flags)
    if "text" not in printed:
        raise _command.Error("`diff` compares files. For --since, use the command line")
    return Diff(printed["verdict"], printed["inputs"], [_finding(it) for it in printed["findings"]], printed["text"])


def assert_same(
    old: Implementation,
    new: Implementation,
    *,
    function: str | None = None,
    signature: str | None = None,
    tolerance: float | None = None,
    inputs: int | None = None,
    seconds: int | None = None,
    flags: Sequence[str] = (),
) -> None:
    """Fails, with the smallest input that tells them apart, unless `diff` finds that the two agree.

    It also fails where they could not be compared, since that is no pass.
    """
    # pytest then shows the test's own line as the place of the failure.
    __tracebackhide__ = True
    found = diff(
        old,
        new,
        function=function,
        signature=signature,
        tolerance=tolerance,
        inputs=inputs,
        seconds=seconds,
        flags=flags,
    )
    if found.verdict != "no_disagreement":
        raise AssertionError(found.text)


def _finding(printed: dict[str, Any]) -> Finding:
    answers = [Answer(it["file"], it["substrate"], it["kind"], it["value"], it["detail"]) for it in printed["answers"]]
    return Finding(printed["input"], printed["kind"], answers)


def _locate(function: Callable[..., Any]) -> str:
    """Gives "FILE::name". It refuses an object that the name wouldn't give, since other code would then be tested."""
    module = inspect.getmodule(function)
    name = getattr(function, "__qualname__", "")
    file = getattr(module, "__file__", None)
    named: object = module
    for part in name.split("."):
        named = getattr(named, part, None)
    if file is None or not file.endswith(".py") or named is not function:
        raise TypeError(f"{function!r} is not defined at the top level of a .py file, so nxlab can't run it from there")
    return f"{os.path.relpath(file)}::{name}"
