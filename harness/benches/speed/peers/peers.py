"""Runs versions.json through a bare loop or EvalPlus. Prints the CPU seconds, without reading the cases."""

import json
import multiprocessing
import os
import sys
from pathlib import Path
from typing import Any

FUNCTION = "merge_intervals"


def bare(code: str, inputs: list[Any], answers: list[Any]) -> bool:
    scope: dict[str, Any] = {}
    exec(code, scope)
    function = scope[FUNCTION]
    return all(function(list(intervals)) == answer for (intervals,), answer in zip(inputs, answers, strict=True))


def evalplus(code: str, inputs: list[Any], answers: list[Any]) -> bool:
    status, _ = untrusted_check("humaneval", code, inputs, FUNCTION, answers, atol=0, ref_time=[0.0] * len(inputs))
    return bool(status == "pass")


def cpu_seconds() -> float:
    return sum(os.times()[:4])


def lines(name: str) -> list[Any]:
    return [json.loads(line) for line in Path(name).read_text().splitlines()]


if sys.argv[1] == "evalplus":
    from evalplus.eval import untrusted_check

    # What it was written for. From Python 3.14 on the default would pickle the cases, which is slower.
    multiprocessing.set_start_method("fork")

passes = {"bare": bare, "evalplus": evalplus}[sys.argv[1]]
all_inputs = [[list(map(tuple, intervals))] for (intervals,) in lines("inputs.jsonl")]
all_answers = [list(map(tuple, answer)) for answer in lines("answers.jsonl")]
versions = json.loads(Path("versions.json").read_text())
start = cpu_seconds()
if not all(passes(code, all_inputs, all_answers) for code in versions):
    sys.exit("a version failed")
print(cpu_seconds() - start)
