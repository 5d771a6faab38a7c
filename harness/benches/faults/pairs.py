"""A pair is a folder with two files, `old.py` and `new.py`. Each has one typed function, which every tool is given."""

import ast
import hashlib
import json
import textwrap
from dataclasses import asdict, dataclass
from pathlib import Path

OUTSIDE_THE_CONTRACT = "outside the contract"
HALVES = ("tuning", "held-out")

# The function that the tools call turns every outcome into plain data, so that all of them judge alike.
ENTRY = """

def _as_plain_data(value):
    if isinstance(value, bool) or (isinstance(value, float) and value.is_integer()):
        return int(value)
    if value is None or isinstance(value, (int, float, str, bytes)):
        return value
    if isinstance(value, dict):
        return sorted([repr(key), repr(_as_plain_data(item))] for key, item in value.items())
    if isinstance(value, (set, frozenset)):
        return sorted(repr(item) for item in value)
    if isinstance(value, (list, tuple)) or hasattr(value, "__next__"):
        return [type(value).__name__, [_as_plain_data(item) for item in value]]
    return type(value).__name__ if type(value).__repr__ is object.__repr__ else repr(value)


def {function}({parameters}):
    try:
{contract}
    except Exception:
        return {outside!r}
    try:
        return _as_plain_data({function}_as_written({arguments}))
    except (RecursionError, MemoryError):
        raise
    except Exception:
        return "raises"
"""


@dataclass(frozen=True)
class Pair:
    name: str
    function: str
    # This has the text of each parameter's type, by the parameter's name.
    types: dict[str, str]

    @staticmethod
    def read(folder: Path) -> "Pair":
        return Pair(**json.loads((folder / "pair.json").read_text()))

    def write(self, folder: Path, old: str, new: str) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        (folder / "old.py").write_text(old)
        (folder / "new.py").write_text(new)
        (folder / "pair.json").write_text(json.dumps(asdict(self)))

    def with_entry(self, source: str, arguments: str, contract: str = "pass") -> str:
        """Renames the function, so that its own calls of itself don't pass through the entry."""
        tree = ast.parse(source)
        for node in ast.walk(tree):
            if isinstance(node, ast.FunctionDef) and node.name == self.function:
                node.name += "_as_written"
            if isinstance(node, ast.Name) and node.id == self.function:
                node.id += "_as_written"
            if isinstance(node, ast.arg) and node.arg == self.function:
                node.arg += "_as_written"
        return ast.unparse(tree) + ENTRY.format(
            function=self.function,
            parameters=", ".join(f"{name}: {of}" for name, of in self.types.items()),
            contract=textwrap.indent(contract, " " * 8),
            outside=OUTSIDE_THE_CONTRACT,
            arguments=arguments,
        )


def rank(text: str) -> str:
    """Every choice goes by this order, so that nobody picks a pair."""
    return hashlib.sha256(text.encode()).hexdigest()
