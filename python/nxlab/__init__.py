"""nxlab from Python. Each function but `load` runs the `nxlab` command that was installed with this package."""

from ._command import Error
from ._diff import Answer, Diff, Finding, assert_same, diff
from ._samples import Selection, evaluate, select
from ._tables import Run, load

__all__ = [
    "Answer",
    "Diff",
    "Error",
    "Finding",
    "Run",
    "Selection",
    "assert_same",
    "diff",
    "evaluate",
    "load",
    "select",
]
