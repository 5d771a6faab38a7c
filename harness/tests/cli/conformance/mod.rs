//! What must hold in every language, on both substrates. A language joins by giving its [`Phrases`].

mod isolation;
mod phrases;
mod sandbox;
mod slowness;
pub mod unconfined;

use serde_json::json;

use crate::lab::{Lab, PROBLEM, REFERENCE, Run};
use isolation::*;
use phrases::{JAVASCRIPT, PYTHON, Phrases, RUST};
use sandbox::*;
use slowness::*;

impl Phrases {
    /// The source of a version that runs this statement on the input 3, and is right otherwise.
    fn on_three(&self, statement: &str) -> String {
        self.on_three.replace("$BODY", statement)
    }

    fn right(&self) -> String {
        self.on_three("x;")
    }

    fn fenced(&self, code: &str) -> String {
        format!("```{}\n{code}\n```", self.language)
    }

    /// A lab with a version for each source. Its reference is in the same language.
    fn lab(&self, sources: &[impl AsRef<str>]) -> Lab {
        let lab = Lab::speaking(self.language);
        lab.replies(&sources.iter().map(|source| self.fenced(source.as_ref())).collect::<Vec<_>>());
        std::fs::remove_file(lab.path(REFERENCE)).unwrap();
        self.set_reference(&lab, &self.right());
        lab
    }

    fn set_reference<'a>(&self, lab: &'a Lab, source: &str) -> &'a Lab {
        lab.write(&format!("targets/twice/reference.{}", self.extension), source)
    }

    /// A lab with a version for each statement, which that version runs on the input 3.
    fn lab_on_three(&self, statements: &[&str]) -> Lab {
        self.lab(&statements.iter().map(|statement| self.on_three(statement)).collect::<Vec<_>>())
    }
}

#[track_caller]
fn assert_verdicts(run: &Run, verdicts: &[&str]) {
    assert_eq!(run.verdicts(), verdicts, "{:#?}", run.column("versions.csv", "notes"));
}

fn divergences(run: &Run) -> Vec<String> {
    let describe = |row: &crate::lab::Row| format!("{}: {} | {}", row["input"], row["native"], row["wasm"]);
    run.table("divergences.csv").iter().map(describe).collect()
}

fn both_substrates_give_the_same_verdicts_alone_and_together(phrases: &Phrases) {
    let lab = phrases.lab_on_three(&[
        phrases.print_much,
        phrases.work,
        phrases.give_seven,
        phrases.throw,
        phrases.recurse,
        phrases.fill_memory,
    ]);
    for (substrates, divergence_count) in [("native", ""), ("wasm", ""), ("wasm,native", "0")] {
        let run = lab.run_with(&format!("--substrates {substrates}"));
        assert_verdicts(&run, &["right", "right", "3 wrong 7", "3 crash panic", "3 crash stack", "3 crash memory"]);
        assert_eq!(run.column("versions.csv", "divergences"), [divergence_count; 6]);
        assert!(!run.exit.stderr.contains("noise"));
    }
}

fn a_failure_costs_its_input_only_and_leaves_nothing_behind(phrases: &Phrases) {
    let lab =
        phrases.lab(&[phrases.on_three(phrases.exit), phrases.on_three(phrases.abort), phrases.poison.to_owned()]);
    let run = lab.run();
    assert_verdicts(&run, &["3 crash exit", "3 crash abort", "3 crash panic"]);
    assert_eq!(divergences(&run), [""; 0]);
    assert_eq!(lab.run_with("--substrates wasm").column("failures.csv", "input"), ["3"; 3]);
}

fn fuel_ends_a_loop_and_a_backstop_a_sleep(phrases: &Phrases) {
    let lab = phrases.lab_on_three(&[phrases.spin, phrases.sleep]);
    let run = lab.run();
    assert_verdicts(&run, &["3 timeout fuel", "3 timeout wall_backstop"]);
    assert_eq!(run.column("versions.csv", "backstops"), ["0", "1"]);
    assert_verdicts(&lab.run_with("--substrates native"), &["3 timeout cpu_backstop", "3 timeout wall_backstop"]);
}

fn an_answer_is_capped(phrases: &Phrases) {
    let lab = phrases.lab(&[phrases.long_text.replace("$BODY", "100000")]);
    phrases.set_reference(&lab, &phrases.long_text.replace("$BODY", "1")).edit(
        PROBLEM,
        "returns = \"int\"",
        "returns = \"string\"",
    );
    for substrates in ["native", "wasm"] {
        assert_verdicts(&lab.run_with(&format!("--substrates {substrates}")), &["3 crash output"]);
    }
}

fn every_type_crosses_unchanged(phrases: &Phrases) {
    const TYPE: &str = "list<tuple<bool, int, float, string, option<int>, map<list<int>>>>";
    let edge = json!([[
        [true, (1i64 << 53) - 1, "NaN", "\0é中😀\u{feff}", null, {"__proto__": [-1], "10": [], "9": [0]}],
        [false, 1 - (1i64 << 53), "-Infinity", "", 0, {}],
        [false, -1, 5e-324, "\"\\\n", -(1i64 << 32), {"": []}],
    ]]);
    let problem = format!(
        "function = 'twice'\nreturns = '{TYPE}'\nedge_cases = ['{edge}']\nargs = [{{name = 'x', type = '{TYPE}'}}]"
    );
    let lab = Lab::speaking(phrases.language);
    lab.write(PROBLEM, problem).write(REFERENCE, RUST.echo).replies(&[phrases.echo]).set("inputs", 200);
    let run = lab.run();
    assert_verdicts(&run, &["right"]);
    assert_eq!(divergences(&run), [""; 0]);
    assert_eq!(run.column("versions.csv", "limits"), ["0"]);
}

fn nobody_else_sees_a_changed_argument(phrases: &Phrases) {
    let lab = phrases.lab(&[phrases.sum_and_clear; 2]);
    lab.write(PROBLEM, "function = 'twice'\nreturns = 'int'\nargs = [{name = 'x', type = 'list<int>'}]");
    let run = phrases.set_reference(&lab, phrases.sum_and_clear).set("inputs", 50).run();
    assert_verdicts(&run, &["right"; 2]);
    assert_eq!(run.column("versions.csv", "unstable"), ["0"; 2]);
}

fn state_is_noted_and_clocks_and_draws_repeat(phrases: &Phrases) {
    let lab = phrases.lab(&[phrases.count_calls.to_owned(), phrases.on_three(phrases.draw)]);
    let run = lab.run();
    assert!(run.column("versions.csv", "notes")[0].contains("keeps state"));
    assert!(run.verdicts()[1].starts_with("3 wrong"), "{:?}", run.verdicts());
    assert_eq!(lab.run_with("--jobs 1").contents(), run.contents());
}

fn a_difference_is_a_divergence_and_a_missing_facility_a_limit(phrases: &Phrases) {
    let run = phrases.lab_on_three(&[phrases.differ, phrases.use_a_native_facility]).run();
    assert_verdicts(&run, &["right"; 2]);
    assert_eq!(divergences(&run), ["3: 6 | 7"]);
    assert_eq!(run.column("versions.csv", "limits"), ["0", "1"]);
}

fn the_function_is_found_in_any_reply(phrases: &Phrases) {
    let code = phrases.right();
    let wrong = phrases.fenced(&phrases.on_three(phrases.give_seven));
    let right = phrases.fenced(&code);
    let replies = [
        code.clone(),
        format!("Here's what you'd want:\n\n{code}\n\nIt doubles `x`, and that's all {{really}}."),
        format!("<think>\n{wrong}\n</think>\n{right}"),
        format!("{wrong}\nFixed:\n{right}\nUsage:\n{}\n```sh\ncd project\n```", phrases.fenced(phrases.failing_demo)),
        phrases.fenced(&format!("{code}\n\n{}", phrases.failing_demo)),
        format!("{}\nWith:\n{}", phrases.fenced(phrases.caller), phrases.fenced(phrases.helper)),
        format!("1. Write this:\n\n   {}\n2. Done.", right.replace('\n', "\n   ")),
        format!("Code:\n\n    {}\n\nThat is all.", code.replace('\n', "\n    ")),
        format!("```text\n{code}\n```<|im_end|>").replace('\n', "\r\n"),
        format!("```{}\n{code}", phrases.language),
    ];
    assert_verdicts(&Lab::speaking(phrases.language).replies(&replies).run(), &["right"; 10]);
}

fn each_death_has_its_cause(phrases: &Phrases) {
    let code = phrases.right();
    let opening = format!("```{}\n", phrases.language);
    let whole = |code: &str| json!({"reply": phrases.fenced(code), "finish": "stop"});
    let cut = |code: &str| json!({"reply": format!("{opening}{code}"), "finish": "length"});
    let lines = [
        ("no_code", json!({"reply": "I would rather not."})),
        ("truncated", cut(&code[..code.rfind('*').unwrap()])),
        ("truncated", cut(&format!("{}\n{}", phrases.caller, &phrases.helper[..phrases.helper.rfind('*').unwrap()]))),
        ("truncated", cut(&format!("{}\n", phrases.caller))),
        ("right", cut(&format!("{code}\n\n{}", &phrases.failing_demo[..20]))),
        ("compile_error", whole(&phrases.on_three(phrases.syntax_error))),
        ("missing_dependency", whole(&format!("{}\n{code}", phrases.import_a_package))),
        ("wrong_signature", whole(&code.replace("twice", "double"))),
        (
            "rarely_returns",
            whole(&phrases.on_three(phrases.throw).replace("x == 3", "x < 99").replace("x === 3", "x < 99")),
        ),
    ];
    let (verdicts, lines): (Vec<_>, Vec<_>) = lines.into_iter().unzip();
    assert_verdicts(&Lab::speaking(phrases.language).lines(lines).run(), &verdicts);
}

fn a_reference_and_checks_can_be_written_in_it(phrases: &Phrases) {
    let lab = phrases.lab_on_three(&[phrases.give_seven]);
    lab.write(&format!("targets/twice/checks.{}", phrases.extension), phrases.normalize).set("inputs", 100);
    let run = lab.run();
    assert!(run.table("failures.csv").len() > 3);
    assert!(run.column("inputs.csv", "arguments").iter().all(|arguments| arguments == "[3]"));
    let tools = run.manifest()["toolchains"].as_object().unwrap().clone();
    assert_eq!(["rust", "python", "node"].iter().filter(|tool| tools.contains_key(**tool)).count(), 1);
    lab.nxlab(&format!("verify {}", run.folder.display())).expect(0, &["reproduces"]);

    let file = format!("reference.{}", phrases.extension);
    phrases.set_reference(&lab, &phrases.on_three(phrases.throw)).is_refused(&[&file, "input [3]", "panic"]);
    phrases.set_reference(&lab, &phrases.on_three(phrases.differ)).is_refused(&[
        &file,
        "input [3]",
        "6, but 7 on Wasm",
    ]);
    phrases.set_reference(&lab, phrases.count_calls).is_refused(&[&file, "in another order"]);
    let line = if phrases.language == "python" { 3 } else { 2 };
    phrases
        .set_reference(&lab, &phrases.on_three(phrases.syntax_error))
        .is_refused(&[&format!("{file}:{line}"), "doesn't compile"]);
}

macro_rules! in_every_language {
    ($($test:ident),*) => {
        mod rust { $(#[test] fn $test() { super::$test(&super::RUST) })* }
        mod python { $(#[test] fn $test() { super::$test(&super::PYTHON) })* }
        mod javascript { $(#[test] fn $test() { super::$test(&super::JAVASCRIPT) })* }
    };
}

in_every_language!(
    both_substrates_give_the_same_verdicts_alone_and_together,
    a_failure_costs_its_input_only_and_leaves_nothing_behind,
    a_batch_gives_what_each_input_gives_alone,
    memory_that_other_calls_took_fails_no_input,
    fuel_ends_a_loop_and_a_backstop_a_sleep,
    slow_code_is_right_in_run_diff_and_gate,
    hangs_in_front_do_not_fail_the_slow_calls_behind_them,
    an_answer_is_capped,
    every_type_crosses_unchanged,
    nobody_else_sees_a_changed_argument,
    state_is_noted_and_clocks_and_draws_repeat,
    a_difference_is_a_divergence_and_a_missing_facility_a_limit,
    a_version_gets_no_file_variable_socket_or_process,
    the_function_is_found_in_any_reply,
    each_death_has_its_cause,
    a_reference_and_checks_can_be_written_in_it
);
