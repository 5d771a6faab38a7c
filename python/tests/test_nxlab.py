"""The Python package. `.ci/use-wheel` runs this on the installed wheel."""

import functools
import json
from pathlib import Path

import polars as pl
import pytest

import nxlab

RESULTS = Path(__file__).parents[2] / "results"
FLOOR = "def half(n: int) -> int:\n    return n // 2\n"
TRUNCATED = "def half(n: int) -> int:\n    return -(-n // 2) if n < 0 else n // 2\n"


@pytest.fixture(autouse=True)
def in_a_new_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)


def write(name, text):
    Path(name).write_text(text)
    return name


def benchmark(*solutions):
    prompt = 'def twice(x):\n    """\n    >>> twice(2)\n    4\n    """\n'
    problem = {"task_id": "T/0", "prompt": prompt, "entry_point": "twice", "canonical_solution": "    return 2 * x\n"}
    problem |= {"base_input": [[2]], "plus_input": [[3], [4]], "atol": 0}
    lines = [json.dumps({"task_id": "T/0", "completion": f"    return {it}\n"}) for it in solutions]
    return write("tasks.jsonl", json.dumps(problem)), write("007.jsonl", "\n".join(lines))


def test_load_gives_typed_frames_in_which_undefined_is_null():
    run = nxlab.load(RESULTS / "nx")
    assert run.models.filter(model="smollm2-135m").select("dead_rate", "lambda").row(0) == (1.0, None)
    assert run.failures.schema["output"] == run.inputs.schema["expected"] == pl.String
    assert run.independence.schema["expected"] == run.band_ranges.schema["shown_from_hours"] == pl.Float64
    assert run.versions.schema["has_reference"] == pl.Boolean
    with pytest.raises(AttributeError, match="no table `modles`.*models"):
        _ = run.modles


@pytest.mark.parametrize("result", ["nx", "ladder", "revival", "gate-payoff", "gate-cost", "public-samples"])
def test_every_published_table_loads(result):
    run = nxlab.load(RESULTS / result)
    assert all(getattr(run, table).width > 1 for table in run.tables)


def test_text_loses_the_apostrophe_that_guards_it_from_a_spreadsheet():
    write("failures.csv", "version,output\na,'=1\nb,''=1\nc,'-1\nd,-1\ne,\n")
    assert nxlab.load(".").failures["output"].to_list() == ["=1", "'=1", "'-1", "-1", None]


def test_load_refuses_what_is_no_finished_run():
    with pytest.raises(nxlab.Error, match="no tables"):
        nxlab.load("nowhere")
    write("manifest.json", '{"finished": false}')
    with pytest.raises(nxlab.Error, match="not finished"):
        nxlab.load(".")


def test_evaluate_gives_the_run():
    run = nxlab.evaluate(*benchmark("x + x", "x * x"), out="run", flags=["--k", "1"])
    assert run.pass_at_k.select("model", "pass_base", "pass_all").rows() == [("007", 1.0, 0.5)]
    with pytest.raises(nxlab.Error, match="finished run"):
        nxlab.evaluate(*benchmark("x"), out="run")


def test_select_gives_the_code_that_it_picked():
    picked = nxlab.select(*benchmark("x + 1", "x + x", "x * 2"))
    assert picked.solutions["T/0"].endswith("return x + x\n")
    assert picked.table.select("status", "examples_passed").row(0) == ("picked", 1)


def test_diff_gives_the_smallest_input_and_each_answer():
    found = nxlab.diff(write("-old.py", FLOOR), Path(write("new.py", TRUNCATED)))
    assert (found.verdict, found.findings[0].input) == ("findings", [-1])
    assert {(it.file, it.value) for it in found.findings[0].answers} == {("./-old.py", -1), ("new.py", 0)}
    with pytest.raises(TypeError, match="verdict"):
        bool(found)


def test_assert_same_takes_functions_of_one_file():
    write("halves.py", FLOOR + TRUNCATED.replace("half", "rounded") + "def shifted(n):\n    return n >> 1\n")
    import halves

    nxlab.assert_same(halves.half, halves.shifted)
    with pytest.raises(AssertionError, match=r"half\(-1\)"):
        nxlab.assert_same(halves.half, halves.rounded)


def test_assert_same_fails_where_nothing_could_be_compared():
    code = "def size(n: int) -> int:\n    return len(open('/etc/hostname').read())\n"
    with pytest.raises(AssertionError, match="inconclusive"):
        nxlab.assert_same(write("old.py", code), write("new.py", code), inputs=20)


def test_an_object_that_is_not_what_its_file_defines_is_refused():
    @functools.wraps(write)
    def disguised(name, text):
        return None

    for function in [lambda n: n, disguised, functools.partial(write, "a"), abs, Path(".").exists]:
        with pytest.raises(TypeError, match="top level"):
            nxlab.diff(function, write)
