//! The study of public samples, on two tiny benchmarks.

use std::process::Command;

use itertools::Itertools;
use serde_json::json;

use crate::evaluating::{RIGHT, doubling, doubling_after, json_lines, pinned_python};
use crate::lab::{Exit, Lab};

const STUDY: &str = "study = 'public-samples'\npaper = 'paper.csv'\nresamples = 100\nslice = ['a/1', 'b/0']\n\
    benchmarks = [{problems = 'a.jsonl', samples = 'a', other_temperatures = ['a-hot']}, {problems = 'b.jsonl', samples = 'b'}]\n";
/// Each model, with how many of its seven samples of a problem are defective.
const MODELS: [(&str, usize); 3] = [("weak", 7), ("fair", 2), ("good", 0)];

fn lab_with_data() -> Lab {
    let lab = Lab::new();
    let mut paper = "benchmark,model,error,incoherence\n".to_owned();
    for (benchmark, folder) in [("a", "a"), ("b", "b"), ("a", "a-hot")] {
        let tasks = [0, 1].map(|number| format!("{benchmark}/{number}"));
        let mut problems = tasks.each_ref().map(|task| doubling(task));
        for problem in &mut problems {
            problem["prompt"] = json!("def f(x):\n    'f(1) == 2'\n");
            problem["contract"] = json!("\n  assert x != 5\n".repeat(usize::from(benchmark == "b")));
        }
        lab.write(&format!("experiments/s/data/{benchmark}.jsonl"), json_lines(&problems));
        for (model, defective) in MODELS {
            let faulty = doubling_after(&format!("if x == 5: return '{model}'"));
            let solutions = (0..7).map(|sample| if sample < defective { &faulty } else { RIGHT });
            let lines = tasks
                .iter()
                .cartesian_product(solutions)
                .map(|(task, code)| json!({"task_id": task, "solution": code}));
            lab.write(&format!("experiments/s/data/{folder}/{model}.jsonl"), json_lines(&lines.collect_vec()));
            paper += &format!("{folder},{model},{defective},{defective}\n");
        }
    }
    lab.write("experiments/s/data/paper.csv", paper).write("experiments/s/experiment.toml", STUDY);
    lab
}

fn nxlab(lab: &Lab, arguments: &str) -> Command {
    let mut command = lab.command(arguments);
    command.env_remove("NXLAB_PUBLISHED");
    command
}

#[test]
fn the_study_answers_its_questions_and_its_slice_is_verified() {
    let lab = lab_with_data();
    let run = lab.finish(&mut nxlab(&lab, "run experiments/s --out results/s"));
    let has = |table: &str, columns: &str, row: &str| {
        let rows = run.rows(table, columns);
        assert!(rows.contains(&row.to_owned()), "{table} has no `{row}`: {rows:#?}");
    };
    has("outcomes.csv", "samples model rescued missed interval_over", "pooled fair 0.2857142857 0 problems");
    has("outcomes.csv", "samples model unfilled_share", "a-without-repeats fair 1");
    has("outcomes.csv", "samples model missed", "a-hot weak 1");
    // Of the nine defective versions, the fair model's two are each masked by one of six peers.
    has("second_opinions.csv", "benchmark n exposed_by_same exposed_by_others", "a 2 0.1851851852 1");
    has("ranking.csv", "benchmark ours against rho", "b lambda_all the paper's error 1");
    has("selection.csv", "benchmark among grounds min_agreement gain", "a fair default - 0.2857142857");
    has("selection.csv", "benchmark among grounds min_agreement gain", "a fair only-examples - -0.7142857143");
    has("selection.csv", "benchmark among grounds min_agreement pick_is_right", "a each model default 1 0.5");
    // The weak model's samples are wrong alike, and the fair one's differ only on the input that b's contract forbids.
    let columns = "benchmark inputs errors_on with_an_error flagged flagged_only_outside_the_contract detection";
    has("incoherence.csv", columns, "a ours the-same-inputs 4 2 0 0.5");
    has("incoherence.csv", columns, "b papers the-same-inputs 4 2 2 0.5");
    has("incoherence.csv", columns, "b ours those-within-the-contract 0 0 0 -");
    has("substrates.csv", "benchmark kind versions diverging", "pooled defective 36 0");
    has("c_res.csv", "practice model fault_coverage", "peer-fuzzing fair 0.8333333333");
    // The mutant with 6 for 5 differs first on the input 5, which is the fault.
    has("c_res.csv", "practice model fault_coverage", "mutation-testing weak 1");
    has("a/c_res.csv", "practice model fault_coverage", "example-tests weak 0");
    has("transfer.csv", "calibrated_on practice statistic value", "a all measured_over_predicted 1");
    assert!(!run.read("report.html").contains("return x * 2"));

    lab.write("p.toml", "tiers = [0.5, 0.5, 0, 0]\nbudget_hours = 1.5\n");
    lab.nxlab("portfolio p.toml --calibration results/s --model fair").expect(0, &["They have no tiers"]);

    let verify = || Exit::of(&mut nxlab(&lab, "verify results/s"));
    let paper = lab.read("experiments/s/data/paper.csv");
    lab.write("experiments/s/data/paper.csv", paper.lines().take(1).chain(paper.lines().skip(1).sorted()).join("\n"));
    verify().expect(0, &["the first 6 rows of cells.csv are the same, and so is hashes.csv"]);
    lab.edit("experiments/s/data/a-hot/good.jsonl", "x * 2", "x + x");
    verify().expect(1, &["hashes.csv, line"]);
    Exit::of(&mut nxlab(&lab, "run experiments/s"))
        .expect(2, &["using the finished evaluation", "made from other files"]);
    lab.edit("results/s/cells.csv", "a/1,fair,7,7,5", "a/1,fair,7,7,6");
    verify().expect(1, &["cells.csv, line 2", "column passes"]);
}

#[test]
fn without_the_data_it_says_where_to_get_it() {
    let lab = Lab::new();
    lab.write("experiments/s/experiment.toml", STUDY);
    Exit::of(&mut nxlab(&lab, "run experiments/s")).expect(2, &["outside data is not here", "README.md"]);
}

#[test]
fn reading_a_pickle_runs_none_of_its_code() {
    let lab = Lab::new();
    let check = "
import os, pathlib, pickle, sys
sys.path.insert(0, sys.argv[1])
import convert

class Sample:
    def __reduce__(self):
        return os.mkdir, ('made',)

class Candidate:
    pass

candidate = Candidate()
candidate.code, candidate.spec = 'pass', Sample()
path = pathlib.Path('candidates')
path.write_bytes(pickle.dumps([candidate] * 10))
print(convert.read_samples(path) == ['pass'] * 10, os.path.exists('made'), end=' ')
pickle.loads(pickle.dumps(Sample()))
print(os.path.exists('made'))
";
    let study = concat!(env!("CARGO_MANIFEST_DIR"), "/experiments/public-samples");
    let mut python = Command::new(pinned_python());
    Exit::of(python.args(["-B", "-c", check, study]).current_dir(lab.path(""))).expect(0, &["True False True"]);
}
