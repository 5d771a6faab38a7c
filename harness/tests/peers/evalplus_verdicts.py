"""Judges a samples file with EvalPlus's own functions, and prints one line of JSON for each sample.

    python evalplus_verdicts.py PROBLEMS SAMPLES [--every-input]

EvalPlus's command refuses samples that leave out a problem, so this makes the calls that it makes.
"""

import gzip
import json
import multiprocessing
import os
import sys
from collections import Counter
from functools import cache
from unittest.mock import MagicMock

# EvalPlus imports this for another benchmark of its own.
sys.modules["datasets"] = MagicMock()

from evalplus.data.mbpp import mbpp_deserialize_inputs  # noqa: E402
from evalplus.eval import MBPP_OUTPUT_NOT_NONE_TASKS, untrusted_check  # noqa: E402
from evalplus.gen.util import trusted_exec  # noqa: E402


def lines(path):
    with (gzip.open if path.endswith(".gz") else open)(path, "rt") as file:
        return [json.loads(line) for line in file]


def cpu_seconds():
    return sum(os.times()[:4])


@cache
def ground_truth(task_id, part):
    """Returns the inputs of this part, the reference's answers and its times."""
    problem = problems[task_id]
    inputs = problem[f"{part}_input"]
    is_mbpp = task_id.startswith("Mbpp/")
    if is_mbpp:
        inputs = mbpp_deserialize_inputs(task_id, inputs)
    reference = problem["prompt"] + problem["canonical_solution"]
    not_none = is_mbpp and problem["entry_point"] in MBPP_OUTPUT_NOT_NONE_TASKS
    return inputs, *trusted_exec(reference, inputs, problem["entry_point"], record_time=True, output_not_none=not_none)


def judge(sample):
    task_id = sample["task_id"]
    problem = problems[task_id]
    dataset = "mbpp" if task_id.startswith("Mbpp/") else "humaneval"
    code = sample["solution"] if "solution" in sample else problem["prompt"] + sample["completion"]
    result = {"task_id": task_id, "cpu_seconds": 0.0}
    for part in ("base", "plus"):
        inputs, answers, times = ground_truth(task_id, part)
        start = cpu_seconds()
        status, details = untrusted_check(
            dataset, code, inputs, problem["entry_point"], answers, problem["atol"], times, fast_check=not every_input
        )
        result["cpu_seconds"] += cpu_seconds() - start
        result[f"{part}_status"] = status
        result[f"{part}_failures"] = [index for index, has_passed in enumerate(details) if not has_passed]
    return result


# EvalPlus was written for this. From Python 3.14 on the default would pickle the inputs, which is slower.
multiprocessing.set_start_method("fork")
problems = {problem["task_id"]: problem for problem in lines(sys.argv[1])}
every_input = "--every-input" in sys.argv
counts = Counter()
last_task = None
for sample in lines(sys.argv[2]):
    # A smaller process forks faster.
    if sample["task_id"] != last_task:
        ground_truth.cache_clear()
    last_task = sample["task_id"]
    print(json.dumps({"sample": counts[last_task], **judge(sample)}), flush=True)
    counts[last_task] += 1
