"""The tables of a folder that nxlab wrote, as polars frames."""

from __future__ import annotations

import json
from pathlib import Path
from typing import TYPE_CHECKING

from ._command import Error, StrPath

if TYPE_CHECKING:
    import polars as pl

# These hold text even where it looks like a number, as an answer of 6 or a model called 007 does.
TEXT_COLUMNS = frozenset(
    "version problem model language framing unit cause notes fuzzed kind output detail broken arguments native wasm "
    "runner_up split answer runner_up_answer sha256".split()
)
# Text that a spreadsheet would take for a formula has an apostrophe before it, unless it is a number.
GUARDED = r"^'+[=+\-@\t\r]"


class Run:
    """The folder of a run, an analysis or a study. Each table is an attribute, such as `.models` for `models.csv`.

    A table is read when it is first used. An undefined figure is null, and never zero.
    """

    def __init__(self, folder: StrPath) -> None:
        self.folder: Path = Path(folder).absolute()
        self.tables: list[str] = sorted(file.stem for file in self.folder.glob("*.csv"))

    def __getattr__(self, name: str) -> pl.DataFrame:
        tables = vars(self).get("tables", [])
        if name not in tables:
            raise AttributeError(f"there is no table `{name}` here, only {', '.join(tables)}")
        table = read_table(self.folder / f"{name}.csv")
        setattr(self, name, table)
        return table

    def __getitem__(self, name: str) -> pl.DataFrame:
        """The same by name, for `run["lambda"]`, since that is a keyword of Python."""
        if name not in self.tables:
            raise KeyError(name)
        table: pl.DataFrame = getattr(self, name)
        return table

    def __dir__(self) -> list[str]:
        return sorted({*super().__dir__(), *self.tables})

    def __repr__(self) -> str:
        return f"nxlab.load({str(self.folder)!r})"


def load(run: StrPath) -> Run:
    """Opens a folder that `nxlab run`, `evaluate` or `analyze` wrote."""
    loaded = Run(run)
    manifest = loaded.folder / "manifest.json"
    if manifest.is_file() and json.loads(manifest.read_bytes()).get("finished") is False:
        raise Error(f"{run}: this run is not finished. The command that started it resumes it")
    if not loaded.tables:
        raise Error(f"{run}: there are no tables here. Give a folder that nxlab wrote")
    return loaded


def read_table(file: Path) -> pl.DataFrame:
    # A test file that imports nxlab is loaded again in the sandbox, where polars would only cost time.
    import polars as pl

    names = pl.read_csv(file, n_rows=0, infer_schema=False, glob=False).columns
    types: dict[str, type[pl.DataType]] = {}
    for name in names:
        # `expected` is an answer beside `arguments`, and a figure elsewhere.
        if name in TEXT_COLUMNS or (name == "expected" and "arguments" in names):
            types[name] = pl.String
        elif f"{name.removesuffix('_lo').removesuffix('_hi')}_lo" in names:
            types[name] = pl.Float64
    table = pl.read_csv(file, schema_overrides=types, infer_schema_length=None, glob=False)

    columns = []
    for column in table.select(pl.col(pl.String)):
        if column.name not in types and column.null_count() == len(column):
            columns.append(column.cast(pl.Float64))
        else:
            is_a_number = column.str.strip_chars_start("'").cast(pl.Float64, strict=False).is_finite().fill_null(False)
            is_guarded = column.str.contains(GUARDED).fill_null(False) & ~is_a_number
            columns.append(column.str.slice(1).zip_with(is_guarded, column))
    return table.with_columns(columns)
