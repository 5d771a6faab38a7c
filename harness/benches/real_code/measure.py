"""Counts the functions of published packages that `nxlab diff` runs unedited, against an identical copy.

Usage: measure.py NXLAB FOLDER [SET]. It installs the packages into FOLDER. docs/diff.md has the method.
"""

import hashlib
import json
import re
import shutil
import subprocess
import sys
import tarfile
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import tomllib

HERE = Path(__file__).resolve().parent
FUNCTIONS_PER_PACKAGE = 10
SECONDS_PER_FUNCTION = 3
# The first pattern that matches nxlab's output names what stopped a function.
OBSTACLES = {
    "needs a file or the network": r"\[Errno|EACCES|ENOENT|EPERM|os error",
    "reads a clock or a random source": r"varies from run to run",
    "lacks a package": r"sandbox lacks|cargo can't build",
    "has no types, and no examples": r"has no type|can't be read",
    "has a type that can't be drawn": r"can't draw|can't be told|nested",
    "returns no data": r"no data|private fields|contains itself",
    "raises on every input": r'"raised":(\d+).*"inputs":\1\b|"inputs":(\d+).*"raised":\2\b',
}
# Fewer results than this say little, though a function with few possible inputs has no more to give.
FEW_RESULTS = 100
RUNS = "runs"
RUNS_WITH_FEW_RESULTS = f"runs, but fewer than {FEW_RESULTS} inputs give a result"
FALSE_FINDING = "false finding"
NEEDS_IO = "needs a file or the network"


@dataclass(frozen=True)
class Function:
    """`file` counts from the top of each copy."""

    file: str
    name: str


def run(*command: str | Path, folder: Path | None = None) -> str:
    return subprocess.run(command, cwd=folder, check=True, capture_output=True, text=True).stdout


def install_from_pypi(package: str, copy: Path) -> list[Function]:
    """The copy is the source distribution, with its tests, and a virtual environment that has its dependencies."""
    downloads, name = copy.with_name("downloads"), package.partition("==")[0]
    run(sys.executable, "-m", "pip", "download", "--no-deps", "--no-binary", name, "--dest", downloads, package)
    with tarfile.open(next(downloads.glob("*.tar.gz"))) as archive:
        archive.extractall(downloads / "unpacked", filter="data")
    next((downloads / "unpacked").iterdir()).rename(copy)
    run(sys.executable, "-m", "venv", copy / ".venv")
    run(copy / ".venv/bin/pip", "install", package)
    listed = json.loads(run(copy / ".venv/bin/python", "-P", HERE / "list_functions.py", name))
    return [Function(f"src/{file}" if (copy / "src" / file).exists() else file, name) for file, name in listed]


def install_from_npm(package: str, copy: Path) -> list[Function]:
    copy.mkdir()
    run("npm", "install", "--ignore-scripts", "--prefix", copy, package)
    listed = json.loads(run("node", HERE / "list_functions.js", copy, package.rpartition("@")[0]))
    return [Function(file, name) for file, name in listed]


def install_from_crates(package: str, copy: Path) -> list[Function]:
    """rustdoc says which functions are public, and where each is."""
    user = copy.with_name("user")
    run("cargo", "init", "--lib", "--vcs", "none", "--name", "user", user)
    run("cargo", "add", package.replace("@", "@="), folder=user)
    packages = json.loads(run("cargo", "metadata", "--format-version", "1", folder=user))["packages"]
    manifest = next(it["manifest_path"] for it in packages if it["name"] == package.partition("@")[0])
    shutil.copytree(Path(manifest).parent, copy)
    run("cargo", "fetch", folder=copy)
    run("cargo", "doc", "--no-deps", "--lib", "--target-dir", user / "target", folder=copy)
    functions = []
    for page in (user / "target/doc").rglob("fn.*.html"):
        if source := re.search(r'href="[./]*src/[^/]+/([^"#]+)\.html#', page.read_text()):
            functions.append(Function(f"src/{source[1]}", page.name.split(".")[1]))
    return functions


INSTALLERS: dict[str, Callable[[str, Path], list[Function]]] = {
    "pypi": install_from_pypi,
    "npm": install_from_npm,
    "crates": install_from_crates,
}


def chosen_functions(registry: str, package: str, folder: Path) -> list[Function]:
    """Makes the two copies, unless they are there. The functions whose hashes come first are taken."""
    listing = folder / "functions.json"
    if not listing.exists():
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir(parents=True)
        functions = INSTALLERS[registry](package, folder / "old")
        shutil.copytree(folder / "old", folder / "new", symlinks=True)
        listing.write_text(json.dumps([[function.file, function.name] for function in set(functions)]))
    functions = [Function(file, name) for file, name in json.loads(listing.read_text())]
    functions.sort(key=lambda it: hashlib.sha256(f"{package} {it.file} {it.name}".encode()).digest())
    return functions[:FUNCTIONS_PER_PACKAGE]


def outcome_of(nxlab: Path, function: Function, folder: Path) -> tuple[str, str]:
    """Returns the outcome, and a line that says more."""
    files = [f"{copy}/{function.file}" for copy in ("old", "new")]
    flags = ["--function", function.name, "--seconds", str(SECONDS_PER_FUNCTION), "--json"]
    ended = subprocess.run([nxlab, "diff", *files, *flags], cwd=folder, capture_output=True, text=True)
    report = json.loads(ended.stdout or "{}")
    if ended.returncode == 0:
        results = report["inputs"] - report["raised"]
        outcome = RUNS if results >= FEW_RESULTS else RUNS_WITH_FEW_RESULTS
        return outcome, f"{results} of {report['inputs']} inputs gave a result"
    if ended.returncode == 1:
        return FALSE_FINDING, json.dumps(report["findings"][0])
    said = report.get("why_inconclusive") or ended.stderr.strip() or ended.stdout
    outcome = next((name for name, pattern in OBSTACLES.items() if re.search(pattern, said)), "something else")
    return outcome, " ".join(said.split())


def share_that_runs(count: Counter[str]) -> float:
    return (count[RUNS] + count[RUNS_WITH_FEW_RESULTS]) / (count.total() - count[NEEDS_IO])


def print_table(set_name: str, counts: dict[str, Counter[str]]) -> None:
    counts["all"] = sum(counts.values(), Counter())
    print(f"\n| {set_name} | {' | '.join(counts)} |\n|{'---|' * (len(counts) + 1)}")
    print(f"| functions | {' | '.join(str(count.total()) for count in counts.values())} |")
    for outcome in dict.fromkeys([RUNS, RUNS_WITH_FEW_RESULTS, FALSE_FINDING, *counts["all"]]):
        print(f"| {outcome} | {' | '.join(str(count[outcome]) for count in counts.values())} |")
    shares = (f"{share_that_runs(count):.0%}" for count in counts.values())
    print(f"| share of those without I/O that run | {' | '.join(shares)} |")


def main(nxlab: Path, work: Path, set_names: list[str]) -> None:
    sets = tomllib.loads((HERE / "packages.toml").read_text())
    for set_name in set_names or sets:
        counts: dict[str, Counter[str]] = {}
        for registry, packages in sets[set_name].items():
            for package in packages:
                folder = work / registry / re.sub(r"\W+", "-", package)
                for function in chosen_functions(registry, package, folder):
                    outcome, detail = outcome_of(nxlab, function, folder)
                    counts.setdefault(registry, Counter())[outcome] += 1
                    print(f"{outcome}: {package} {function.file} {function.name}: {detail[:300]}", file=sys.stderr)
        print_table(set_name, counts)


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve(), Path(sys.argv[2]).resolve(), sys.argv[3:])
