//! The gate's two studies, on a tiny run.

use super::python;
use crate::lab::Lab;

const STUDY: &str = "experiments/s/experiment.toml";

/// Its two defective versions keep the edge cases, and share a fault.
fn with_a_run(study: &str) -> Lab {
    let lab = Lab::speaking("python");
    let replies = ["x * 2 if x < 50 else 0", "x * 2", "x * 2 if x < 50 else 1", "x + x"].map(python);
    lab.replies(&replies).set("inputs", 60).run_with("--substrates native --out results/e");
    lab.write(STUDY, format!("run = '../../results/e'\n{study}"));
    lab
}

#[test]
fn a_growing_corpus_stops_the_second_escape() {
    let arms = "{name = 'none'}, {name = 'fixed', mode = 'light'}, {name = 'grows', mode = 'light', grows = true}, \
                {name = 'first', mode = 'standard', first_only = true}, {name = 'all', mode = 'standard'}";
    let lab = with_a_run(&format!("study = 'gate-payoff'\nseed = 2\nk = 2\ninputs = 10\narms = [{arms}]"));
    let run = lab.finish(&mut lab.command("run experiments/s --out results/s"));
    let counts = ["escaped", "right", "checks_added"].map(|column| run.column("escapes.csv", column).concat());
    assert_eq!(counts, ["22100", "00102", "00100"]);
    assert!(run.read("health/grows.txt").contains("1 of 2, 50%, missed"));
    lab.nxlab("verify results/s --quick").expect(0, &["in part", "10 rows of changes.csv"]);
    lab.edit("results/s/changes.csv", "true", "false")
        .nxlab("verify results/s --quick")
        .expect(1, &["changes.csv, line 2"]);
}

#[test]
fn tiers_spare_the_corpus_for_a_candidate_that_has_failed() {
    let arm =
        |schedule| format!("{{name = '{schedule}', language = 'python', mode = 'light', schedule = '{schedule}'}}");
    let arms = [arm("flat"), arm("tiered")].join(", ");
    let lab =
        with_a_run(&format!("study = 'gate-cost'\nproblem = 'twice'\nk = [2]\ncorpus = [5000, 20]\narms = [{arms}]"));
    let run = lab.finish(&mut lab.command("run experiments/s --out results/s"));
    assert_eq!(run.column("work.csv", "calls"), [60, 60, 2 * 5010, 5010 + 10 + 4096].map(|calls| calls.to_string()));
    assert_eq!(run.column("work.csv", "survivors").concat(), "1111");
    lab.nxlab("verify results/s --quick").expect(0, &["first 2 rows"]);
    lab.nxlab("verify results/s").expect(0, &["work.csv is the same"]);
}
