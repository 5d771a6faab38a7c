"""Turns the Incoherence paper's artifact into the samples files and the table that this study reads.

Usage: python3 convert.py ARTIFACT DATA

ARTIFACT is a checkout of DiffTrust. DATA must hold the two benchmarks in evalplus/, and gets incoherence/.
"""

import argparse
import csv
import gzip
import json
import pickle
import statistics
from dataclasses import dataclass
from pathlib import Path

SAMPLES = 10
TEMPERATURE = "0.6"
OTHER_TEMPERATURES = ["0.2", "1"]
MODELS_AT_OTHER_TEMPERATURES = ["claude_sonnet_4", "deepseek_v3_0324", "gpt_4o", "llama_4_maverick_17b", "ministral_8b"]
PAPERS_LOG = "logs/experiment-pointwise_10_candidate.json"


@dataclass
class Benchmark:
    name: str
    # This is its folder in the artifact.
    folder: str
    problems_file: str
    # A task's number follows this in the name of its pickle.
    pickle_prefix: str
    other_temperatures: list[str]


BENCHMARKS = [
    Benchmark("humaneval", "HumanEval", "HumanEvalPlus.jsonl.gz", "candidates_HumanEval_", OTHER_TEMPERATURES),
    Benchmark("mbpp", "MBPP", "MbppPlus.jsonl.gz", "candidates_", []),
]


class Inert:
    """Stands in for every class and function that a pickle names. It holds fields, and does nothing."""

    code: object

    def __init__(self, *_arguments: object) -> None:
        pass


class InertUnpickler(pickle.Unpickler):
    """A pickle runs code only through the names that it looks up. This imports none of them."""

    def find_class(self, _module: str, _name: str) -> type[Inert]:
        # A pickle can set attributes on a class, so each name gets one of its own.
        return type("Inert", (Inert,), {})


def read_samples(path: Path) -> list[str]:
    """Returns the first samples of one task, or none if there are too few."""
    if not path.is_file():
        return []
    with path.open("rb") as file:
        candidates = InertUnpickler(file).load()
    codes = [candidate.code for candidate in candidates[:SAMPLES] if isinstance(candidate.code, str)]
    return codes if len(codes) == SAMPLES else []


def read_model(folder: Path, benchmark: Benchmark, tasks: list[str]) -> dict[str, list[str]]:
    return {task: read_samples(folder / "cache" / (benchmark.pickle_prefix + task.split("/")[1])) for task in tasks}


def write_samples(path: Path, samples: dict[str, list[str]], tasks: list[str]) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with gzip.open(path, "wt", encoding="utf-8", newline="\n") as file:
        for task in tasks:
            for code in samples[task]:
                print(json.dumps({"task_id": task, "solution": code}), file=file)


def papers_figures(folder: Path) -> list[object]:
    """Returns the number of tasks, the mean error, the mean incoherence and the detection rate."""
    tasks = [task for task in json.loads((folder / PAPERS_LOG).read_text(encoding="utf-8")) if "Err" in task]
    error = statistics.fmean(task["Err"] for task in tasks)
    incoherence = statistics.fmean(task["Dis"] for task in tasks)
    detection = statistics.fmean(task["Dis"] > 0 for task in tasks if task["Err"] > 0)
    return [len(tasks), *(f"{figure:.4f}" for figure in [error, incoherence, detection])]


def convert(benchmark: Benchmark, artifact: Path, data: Path) -> list[list[object]]:
    """Writes one benchmark's samples files, and returns its rows of the paper's figures."""
    with gzip.open(data / "evalplus" / benchmark.problems_file, "rt", encoding="utf-8") as file:
        all_tasks = [json.loads(line)["task_id"] for line in file]
    experiments = artifact / benchmark.folder / ".experiments"
    suffix = f"_temp{TEMPERATURE}"
    folders = {folder.name.removesuffix(suffix): folder for folder in sorted(experiments.glob(f"*{suffix}"))}
    if not folders:
        raise SystemExit(f"{experiments} holds no samples: give a checkout of DiffTrust at commit a93a33e6")
    by_model = {model: read_model(folder, benchmark, all_tasks) for model, folder in folders.items()}
    tasks = [task for task in all_tasks if all(samples[task] for samples in by_model.values())]

    out = data / "incoherence"
    for model, samples in by_model.items():
        write_samples(out / benchmark.name / f"{model}.jsonl.gz", samples, tasks)
    for temperature in benchmark.other_temperatures:
        for model in MODELS_AT_OTHER_TEMPERATURES:
            samples = read_model(experiments / f"{model}_temp{temperature}", benchmark, tasks)
            write_samples(out / f"{benchmark.name}-temperature-{temperature}" / f"{model}.jsonl.gz", samples, tasks)
    print(f"{benchmark.name}: {len(by_model)} models on {len(tasks)} problems")
    return [[benchmark.name, model, *papers_figures(folder)] for model, folder in folders.items()]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("artifact", type=Path)
    parser.add_argument("data", type=Path)
    arguments = parser.parse_args()
    rows = [row for benchmark in BENCHMARKS for row in convert(benchmark, arguments.artifact, arguments.data)]
    with (arguments.data / "incoherence/models.csv").open("w", encoding="utf-8", newline="") as file:
        table = csv.writer(file, lineterminator="\n")
        table.writerow(["benchmark", "model", "tasks", "error", "incoherence", "detection"])
        table.writerows(rows)


if __name__ == "__main__":
    main()
