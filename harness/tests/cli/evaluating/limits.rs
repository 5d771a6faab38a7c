//! What a sample that hangs or fills the memory costs, and what a replay makes of it.

use serde_json::json;

use super::{RIGHT, doubling, doubling_after, task};
use crate::lab::Lab;

#[test]
fn after_its_first_time_out_a_sample_is_cut_short_and_the_output_says_so() {
    let lab = Lab::of_benchmark(&doubling("T/0"), &[doubling_after("while x in (2, 5): pass"), RIGHT.to_owned()]);
    let run = lab.evaluate("--out out --details");
    assert_eq!(run.verdicts(), ["2 timeout cpu_backstop, 5 timeout cut_short", "right"]);
    assert_eq!(run.statuses(), ["pass fail", "pass pass"]);
    assert_eq!(run.column("versions.csv", "cut_short"), ["1", "0"]);
    assert_eq!(run.column("pass_at_k.csv", "lambda_cut_short")[0], "0.05");
    run.exit.expect(0, &["cut short: 1, on 1 input.", "at most 0.050"]);
    lab.nxlab("verify out").expect(0, &["reproduces"]);

    let exhaustive = lab.evaluate("--details --exhaustive");
    assert_eq!(exhaustive.verdicts()[0], "2 timeout cpu_backstop, 5 timeout cpu_backstop");
    assert!(!exhaustive.exit.stdout.contains("cut short"));
}

#[test]
fn verify_does_not_believe_a_time_out_that_decided_a_verdict() {
    let lab = Lab::of_benchmark(&doubling("T/0"), &[doubling_after("while x == 2: pass")]);
    lab.evaluate("--out out");
    lab.edit("model.jsonl", "while x == 2", "while x == -2");
    lab.nxlab("verify out").expect(1, &["pass_at_k.csv", "pass_all"]);
}

#[test]
fn a_sample_has_the_memory_that_evalplus_gives_until_it_has_failed() {
    let solutions = ["if x in (2, 5): bytes(1 << 33)", "bytes(1 << 31)"].map(doubling_after);
    let run = Lab::of_benchmark(&doubling("T/0"), &solutions).evaluate("");
    assert_eq!(run.verdicts(), ["2 crash memory, 5 timeout cut_short", "right"]);
}

#[test]
fn a_top_level_has_that_memory_too() {
    let with_a_table = |code: &str| format!("table = bytes(1 << 30)\n{code}");
    let too_large = format!("table = bytes(1 << 33)\n{RIGHT}");
    let solutions = [with_a_table(RIGHT), with_a_table(&doubling_after("while x == 7: pass")), too_large];
    let run = Lab::of_benchmark(&doubling("T/0"), &solutions).evaluate("");
    assert_eq!(run.statuses(), ["pass pass", "pass fail", "fail fail"]);
    assert_eq!(run.verdicts()[1], "7 timeout cpu_backstop, 8 timeout cut_short, 9 timeout cut_short");
}

#[test]
fn a_sample_that_rarely_returns_is_dead_and_keeps_its_base_verdict() {
    let problem = task("T/0", "return 2 * x", (0..20).map(|x| json!([x])).collect());
    let run = Lab::of_benchmark(&problem, &[doubling_after("assert x == 0")]).evaluate("");
    assert_eq!((run.verdicts(), run.statuses()), (vec!["rarely_returns".to_owned()], vec!["pass fail".to_owned()]));
    assert_eq!(run.column("pass_at_k.csv", "pass_base")[0], "1");
}

#[test]
fn state_lasts_for_one_set_of_inputs_even_through_an_exception() {
    let counting =
        "calls = []\ndef f(x):\n    calls.append(x)\n    assert x != 3\n    return 2 * len(calls) * (x > 0)\n";
    assert_eq!(Lab::of_benchmark(&doubling("T/0"), &[counting]).evaluate("").verdicts(), ["3 crash panic"]);
}

#[test]
fn no_sample_sees_what_another_did_to_its_process() {
    let vandal = "import builtins, fcntl, math, os, sys\n\
                  builtins.mark = math.mark = sys.modules['mark'] = 1\n\
                  fcntl.fcntl(3, fcntl.F_SETFL, os.O_APPEND)\n";
    let witness = doubling_after(
        "import builtins, math, sys; x += hasattr(builtins, 'mark') + hasattr(math, 'mark') + ('mark' in sys.modules)",
    );
    let lab = Lab::of_benchmark(
        &doubling("T/0"),
        &[format!("{vandal}{RIGHT}"), witness.clone(), vandal.to_owned() + &witness],
    );
    assert_eq!(lab.evaluate("--jobs 1").statuses(), ["pass pass", "pass pass", "fail fail"]);
}

#[test]
fn every_sample_starts_from_the_same_memory() {
    let solution = |number: u8| format!("# {number}\ndef f(x):\n    return [id(object()), id([1, 2]), id(x * 1.5)]\n");
    let run = Lab::of_benchmark(&doubling("T/0"), &[1, 2, 3, 4, 5, 6].map(solution)).evaluate("--jobs 1");
    let verdicts = run.verdicts();
    assert_eq!(verdicts, vec![verdicts[0].clone(); 6]);
}
