"""Makes pairs of HumanEval+'s reference and a sample that passes the base inputs and fails a plus input.

Usage: samples.py FOLDER PROBLEMS RUN. RUN is the folder in which `nxlab evaluate` judged the samples.
"""

import ast
import gzip
import json
import sys
import tempfile
import textwrap
from collections import defaultdict
from pathlib import Path
from typing import Any

from pairs import HALVES, Pair, rank
from referee import confirms

SAMPLES_PER_PROBLEM = 3
# So many of a problem's samples are tried for those.
MAX_TRIED = 9
# Any root of its polynomial is right, so a difference from the reference is no fault.
WITH_SEVERAL_ANSWERS = "HumanEval/32"
# No input of the benchmark has an infinity or a NaN, and its contracts were not written with them in mind.
ONLY_FINITE_FLOATS = "assert all(abs(it) < float('inf') for it in {} if isinstance(it, float))"


def type_of(values: list[Any]) -> str:
    """Returns the narrowest type that holds all the values."""
    choices = sorted({type(value).__name__ for value in values} - {"list", "dict", "NoneType"})
    if lists := [value for value in values if isinstance(value, list)]:
        choices.append(f"list[{type_of([item for items in lists for item in items])}]")
    if maps := [value for value in values if isinstance(value, dict)]:
        items = type_of([item for entries in maps for item in entries.values()])
        choices.append(f"dict[str, {items}]")
    return " | ".join((choices or ["int"]) + ["None"] * (None in values))


def failing_samples(run: Path) -> dict[str, dict[str, list[Any]]]:
    """Returns, by problem and by the sample's code, the plus inputs that it fails."""
    found: dict[str, dict[str, list[Any]]] = defaultdict(dict)
    for path in sorted((run / "evalplus").glob("*.json")):
        for problem, samples in json.loads(path.read_text())["eval"].items():
            for sample in samples:
                if sample["base_status"] == "pass" and sample["plus_status"] != "pass":
                    found[problem][sample["solution"]] = sample["plus_fail_tests"]
    return found


def contract_of(problem: dict[str, Any], types: dict[str, str]) -> str:
    lines = [textwrap.dedent(problem["contract"].strip("\n"))]
    for name, of in types.items():
        if "float" in of:
            lines.append(ONLY_FINITE_FLOATS.format(f"({name} if isinstance({name}, list) else [{name}])"))
    return "\n".join([*lines, "pass"])


def write_pairs(problem: dict[str, Any], samples: dict[str, list[Any]], folder: Path) -> None:
    reference, function = problem["prompt"] + problem["canonical_solution"], problem["entry_point"]
    definition = next(it for it in ast.parse(reference).body if isinstance(it, ast.FunctionDef) and it.name == function)
    inputs = problem["base_input"] + problem["plus_input"]
    types = {it.arg: type_of([given[at] for given in inputs]) for at, it in enumerate(definition.args.args)}
    contract, arguments = contract_of(problem, types), ", ".join(types)
    written = 0
    for code in sorted(samples, key=rank)[:MAX_TRIED]:
        pair = Pair(f"{problem['task_id'].replace('/', '-')}-{rank(code)[:8]}", function, types)
        old, new = (pair.with_entry(source, arguments, contract) for source in (reference, code))
        with tempfile.TemporaryDirectory() as scratch:
            pair.write(Path(scratch), old, new)
            # A sample that is only slow, or needs a package, has no fault that the referee would count.
            has_a_fault = any(confirms(Path(scratch), repr(given)) for given in samples[code][:3])
        if has_a_fault:
            pair.write(folder / pair.name, old, new)
            written += 1
        if written == SAMPLES_PER_PROBLEM:
            return


def main(folder: Path, problems_file: Path, run: Path) -> None:
    samples = failing_samples(run)
    problems = [json.loads(line) for line in gzip.decompress(problems_file.read_bytes()).splitlines()]
    problems = [it for it in problems if it["task_id"] in samples and it["task_id"] != WITH_SEVERAL_ANSWERS]
    for position, problem in enumerate(sorted(problems, key=lambda it: rank(it["task_id"]))):
        write_pairs(problem, samples[problem["task_id"]], folder / HALVES[position % 2] / "samples")


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:4]))
