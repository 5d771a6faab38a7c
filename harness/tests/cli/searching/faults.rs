//! Faults that independent random draws miss.

use serde_json::{Value, json};

use super::LONGEST_RUN;
use crate::diffing::{files, inputs_of, printed};
use crate::lab::Lab;

/// Returns the shrunk inputs on which a file differs from itself with one edit.
#[track_caller]
fn found(command: &str, extension: &str, source: &str, [from, to]: [&str; 2]) -> Value {
    let (old, new) = (format!("old.{extension}"), format!("new.{extension}"));
    let lab = files(&[(&old, source), (&new, source)]);
    lab.edit(&new, from, to);
    inputs_of(&printed(&lab, &format!("{command} {old} {new} --substrates native --stop-at-first"), 1))
}

fn lab_with_the_tutorials_target() -> Lab {
    let lab = files(&[("run.py", LONGEST_RUN), ("capped.py", LONGEST_RUN)]);
    lab.edit("capped.py", "return longest", "return min(longest, 5)");
    lab.nxlab("new target runs --from run.py").expect(0, &[]);
    lab.write("targets/runs/spec.md", "Runs.");
    lab
}

#[test]
fn a_long_run_fails_a_capped_function_in_diff_and_at_the_gate() {
    let lab = lab_with_the_tutorials_target();
    lab.nxlab("diff run.py capped.py --substrates native --stop-at-first").expect(1, &["longest_run([0,0,0,0,0,0])"]);
    lab.nxlab("gate targets/runs capped.py").expect(1, &["fails (battery): longest_run([0,0,0,0,0,0]) gives 5, not 6"]);
}

#[test]
fn check_names_an_answer_that_the_battery_lacks_until_its_strategy_has_long_runs() {
    let lab = lab_with_the_tutorials_target();
    lab.edit("experiments/e/experiment.toml", "twice", "runs").set("inputs", 2000);
    let check = || lab.nxlab("check experiments/e --substrates native");
    check().expect(0, &["runs has a weak battery: none of its inputs has the answer", "strategy = 2"]);
    lab.set("strategy", 2);
    assert!(!check().expect(0, &[]).stdout.contains("weak"));
    lab.set("strategy", 3);
    check().expect(2, &["`strategy` can't be 3"]);
}

#[test]
fn a_word_that_only_one_table_has_is_tried() {
    let plural = "TABLE = {'child': 'children', 'louse': 'lice', 'ox': 'oxen'}\n\
                  def plural(word: str) -> str:\n    return TABLE.get(word, word + 's')\n";
    assert_eq!(found("diff", "py", plural, ["'louse': 'lice', ", ""]), json!([["louse"]]));
}

#[test]
fn a_number_just_under_a_power_of_ten_is_tried() {
    let size =
        "def size(n: int) -> str:\n    text = f'{n / 1e3:.1f} kB'\n    return text.replace('1000.0 k', '1.0 M')\n";
    let inputs = found("diff", "py", size, [".replace('1000.0 k', '1.0 M')", ".replace('1000.0 kb', '')"]);
    let number = inputs[0][0].as_i64().unwrap();
    assert!((999_950..1_000_050).contains(&(number.abs() % 10_000_000)), "{number}");
}

#[test]
fn integers_take_the_whole_range_of_their_type() {
    for of in ["i64", "u64"] {
        let source = format!("fn last(x: {of}) -> {of} {{ x.max(0) % 10 }}");
        let cast = format!("(x.max(0) as u32 as {of})");
        assert_eq!(found("diff", "rs", &source, ["x.max(0)", &cast]), json!([[1_i64 << 32]]));
    }
}

#[test]
fn an_overflow_that_only_one_language_has_is_no_finding_past_32_bits() {
    let lab = files(&[
        ("a.py", "def add(a: int, b: int) -> int:\n    return a + b\n"),
        ("b.rs", "fn add(a: i64, b: i64) -> i64 { a + b }"),
    ]);
    lab.nxlab("diff a.py b.rs --substrates native").expect(0, &["on which one language overflows"]);
    lab.edit("b.rs", "a + b", "(a as i32) as i64 + b").nxlab("diff a.py b.rs --substrates native").expect(1, &[]);
}

#[test]
fn a_unit_that_a_pattern_admits_is_tried_with_every_seed() {
    let parser = r"/** @param {string} text */
function parse(text) {
  const match = /^(\d+)([a-z]+)$/.exec(text);
  return match && Number(match[1]) * ({ s: 1, d: 86400, y: 31557600 }[match[2]] ?? 0);
}";
    for seed in 1..=3 {
        assert_eq!(found(&format!("diff --seed {seed}"), "js", parser, ["31557600", "31536000"]), json!([["1y"]]));
    }
}

/// Neither the number nor the word is written in the source, so only the operands of a comparison can lead to them.
#[test]
fn comparisons_steer_python_javascript_and_typescript() {
    let python = "def f(n: int, s: str) -> int:\n    if n * 3 + 7 == 370371607:\n        \
                  if s == 'drowssap'[::-1]:\n            return 1\n    return 0\n";
    let body = "{ if (n * 3 + 7 === 370371607) if (s === [...'drowssap'].reverse().join('')) return 1; return 0; }";
    let javascript = format!("/** @param {{integer}} n\n @param {{string}} s */\nfunction f(n, s) {body}");
    let typescript = format!("export function f(n: number, s: string): number {body}");
    for (extension, source) in [("py", python), ("js", &javascript), ("ts", &typescript)] {
        let inputs = found("fuzz --seconds 120 --corpus kept", extension, source, ["return 1", "return 0"]);
        assert_eq!((inputs[0][0].as_f64(), &inputs[0][1]), (Some(123_457_200.0), &json!("password")), "{extension}");
    }
}

#[test]
fn sizes_that_hang_both_files_leave_time_for_the_rest() {
    let count = "def f(n: int) -> int:\n    while n > 10 ** 5:\n        pass\n    return n\n";
    let lab = files(&[("a.py", count), ("b.py", count)]);
    let report = printed(&lab, "diff a.py b.py --substrates native --inputs 1000", 0);
    assert!(report["too_slow"].as_u64().unwrap() < 60 && report["inputs"].as_u64().unwrap() > 400, "{report}");
    assert!(report["notes"].to_string().contains("few inputs of those sizes were tried"));
}

#[test]
fn two_arguments_shrink_together() {
    let swapped = "def f(a: str, b: str) -> bool:\n    \
                   differing = [at for at in range(min(len(a), len(b))) if a[at] != b[at]]\n    \
                   return len(differing) == 2 and sorted(a) == sorted(b)\n";
    assert_eq!(found("diff", "py", swapped, ["== 2", "== -2"]), json!([["ab", "ba"]]));
    let last =
        "def f(items: list[int], at: int) -> bool:\n    return at > 0 and at == len(items) - 1 and items[at] == 77\n";
    assert_eq!(found("diff", "py", last, ["== 77", "== 77 and False"]), json!([[[0, 77], 1]]));
}
