"""Gives each tool each pair of one half, and prints how many faults each misses. docs/diff.md has the method.

Usage: measure.py NXLAB HALF [TOOL...], where HALF is a folder that mutants.py and samples.py have filled.
A pair's folder keeps each tool's result, so a second run goes on where the first ended.
"""

import csv
import json
import resource
import subprocess
import sys
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any

from pairs import Pair
from referee import FOUND, TOLERANCE, confirms

HERE = Path(__file__).resolve().parent
TOOLS = ["nxlab", "hypothesis", "crosshair", "atheris"]
SECONDS = 10
SEED = 1
# A peer's imports are not part of its time. It is ended if it overruns by this much.
GRACE_SECONDS = 10


def search_with_a_peer(tool: str, folder: Path) -> str | None:
    limit = SECONDS + GRACE_SECONDS
    ended = subprocess.run(
        [sys.executable, HERE / f"with_{tool}.py", folder, str(SECONDS), str(SEED)],
        cwd=folder,
        capture_output=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_CPU, (limit, limit)),
    )
    (folder / f"{tool}.log").write_bytes(ended.stderr[-2000:])
    _, is_found, arguments = ended.stdout.rpartition(FOUND.encode())
    return arguments.decode().strip() if is_found and confirms(folder, arguments.decode()) else None


def untagged(value: dict[str, Any]) -> Any:
    """Reads nxlab's tagged JSON."""
    readers: dict[str, Any] = {"$bytes": bytes, "$float": float, "$int": int, "$map": dict}
    tag = next(iter(value), None)
    return readers[tag](value[tag]) if tag in readers else value


def arguments_of(finding: dict[str, Any], pair: Pair) -> str:
    """Outside a union, bytes and floats have no tag."""
    readers: dict[str, Any] = {"bytes": bytes, "float": float}
    given = zip(finding["input"], pair.types.values(), strict=True)
    return ascii([readers[of](value) if of in readers else value for value, of in given])


def search_with_nxlab(nxlab: Path, folder: Path) -> str | None:
    """With one job it runs one thing at a time, so its seconds by the clock are at most as many CPU seconds."""
    pair = Pair.read(folder)
    command = [str(nxlab), "fuzz", "old.py", "new.py", "--function", pair.function, "--json"]
    command += ["--seconds", str(SECONDS), "--seed", str(SEED), "--jobs", "1", "--python", sys.executable]
    command += ["--substrates", "native", "--tolerance", str(TOLERANCE), "--ignore-effects", "--corpus", "corpus"]
    # Its first finding may be one that the referee doesn't count. The same search is then run to its end.
    for flags in (["--stop-at-first"], []):
        (folder / "corpus/inputs.jsonl").unlink(missing_ok=True)
        ended = subprocess.run(command + flags, cwd=folder, capture_output=True)
        (folder / "nxlab.log").write_bytes(ended.stdout + ended.stderr)
        findings = json.loads(ended.stdout or "{}", object_hook=untagged).get("findings", [])
        for finding in findings:
            if confirms(folder, arguments_of(finding, pair)):
                return arguments_of(finding, pair)
        if not findings:
            break
    return None


def result_of(nxlab: Path, tool: str, folder: Path) -> bool:
    """Returns whether the tool finds the pair's fault."""
    stored = folder / f"{tool}.json"
    if not stored.exists():
        found = search_with_nxlab(nxlab, folder) if tool == "nxlab" else search_with_a_peer(tool, folder)
        stored.write_text(json.dumps(found))
    return json.loads(stored.read_text()) is not None


def print_table(folders: list[Path], found: dict[str, list[bool]]) -> None:
    """A sample is known to have a fault. A mutant has one only if some tool shows it, since it may change nothing."""
    print(f"| set | pairs | faults | {' | '.join(f'missed by {tool}' for tool in found)} |")
    for kind in ("mutants", "samples"):
        pairs = [at for at, folder in enumerate(folders) if folder.parent.name == kind]
        faults = [at for at in pairs if kind == "samples" or any(finds[at] for finds in found.values())]
        misses = [str(sum(not finds[at] for at in faults)) for finds in found.values()]
        print(f"| {kind} | {len(pairs)} | {len(faults)} | {' | '.join(misses)} |")


def main(nxlab: Path, half: Path, tools: list[str]) -> None:
    folders = sorted(path.parent for path in half.glob("*/*/pair.json"))
    with ProcessPoolExecutor() as workers:
        found = {tool: list(workers.map(partial(result_of, nxlab, tool), folders)) for tool in tools}
    with (half / "found.csv").open("w") as table:
        writer = csv.writer(table, lineterminator="\n")
        writer.writerow(["set", "pair", *tools])
        for at, folder in enumerate(folders):
            writer.writerow([folder.parent.name, folder.name, *(int(finds[at]) for finds in found.values())])
    print_table(folders, found)


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve(), Path(sys.argv[2]).resolve(), sys.argv[3:] or TOOLS)
