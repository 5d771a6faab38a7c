//! What versions do while they run, on both substrates.

use crate::lab::{Lab, PROBLEM, REFERENCE, RIGHT, Run, all_are, body, fenced, on_three};

const RECURSE: &str =
    "fn down(n: i64) -> i64 { let pad = std::hint::black_box([n; 64]); down(n + 1) + pad[1] } return down(0);";

fn divergences(run: &Run) -> Vec<String> {
    run.table("divergences.csv")
        .iter()
        .map(|row| format!("{}: {} | {}", row["input"], row["native"], row["wasm"]))
        .collect()
}

#[test]
fn both_substrates_give_the_same_verdicts_alone_and_together() {
    let lab =
        Lab::with(&[fenced(RIGHT), on_three("return 7;"), on_three("panic!();"), on_three("return i64::MAX + x;")]);
    for (substrates, looked) in [("native", ""), ("wasm", ""), ("wasm,native", "0")] {
        let run = lab.run_with(&format!("--substrates {substrates}"));
        assert_eq!(run.verdicts(), ["right", "3 wrong 7", "3 crash panic", "3 crash panic"]);
        assert_eq!(run.column("versions.csv", "divergences"), [looked; 4]);
    }
}

#[test]
fn printing_does_not_touch_the_result() {
    let run = all_are(
        "right",
        &[
            body(r#"println!("{}", x * 3); eprint!("noise"); x * 2"#),
            body(r#"let line = "9".repeat(1 << 20); for _ in 0..4 { println!("{line}"); eprintln!("{line}"); } x * 2"#),
        ],
    );
    assert!(!run.exit.stderr.contains("noise"));
    assert_eq!(divergences(&run), [""; 0]);
}

#[test]
fn an_exit_an_abort_or_a_stack_overflow_costs_that_input_only() {
    let lab = Lab::with(&["std::process::exit(0);", "std::process::abort();", RECURSE].map(on_three));
    let run = lab.run();
    assert_eq!(run.verdicts(), ["3 crash exit", "3 crash abort", "3 crash stack"]);
    assert_eq!(divergences(&run), [""; 0]);
    assert_eq!(lab.run_with("--substrates wasm").column("failures.csv", "input"), ["3"; 3]);
}

#[test]
fn a_panic_leaves_nothing_behind_for_later_inputs() {
    let poisons = "static LOCK: std::sync::Mutex<()> = std::sync::Mutex::new(());\n\
        let _held = LOCK.lock().unwrap(); assert!(x != 3); x * 2";
    assert_eq!(divergences(&all_are("3 crash panic", &[body(poisons)])), [""; 0]);
}

#[test]
fn fuel_ends_a_loop_and_a_backstop_a_sleep() {
    let sleep = "std::thread::sleep(std::time::Duration::from_secs(3600));";
    let lab = Lab::with(&["loop {}", sleep, "loop { std::thread::park(); }"].map(on_three));
    let run = lab.run();
    assert_eq!(run.verdicts(), ["3 timeout fuel", "3 timeout wall_backstop", "3 timeout fuel"]);
    assert_eq!(run.column("versions.csv", "backstops"), ["0", "1", "0"]);
    let native = lab.run_with("--substrates native");
    assert_eq!(native.verdicts(), ["3 timeout cpu_backstop", "3 timeout wall_backstop", "3 timeout wall_backstop"]);
    assert!(native.exit.stdout.contains("a native backstop decided: 3"));
}

#[test]
fn fuel_is_the_same_at_any_load() {
    // Near enough to the budget that a clock would waver.
    let lab = Lab::with(&[(); 4].map(|()| body("for i in 0..x * 1_000_000 { std::hint::black_box(i); } x * 2")));
    let verdicts = lab.run_with("--jobs 1").verdicts();
    assert!(verdicts[0].ends_with("9 timeout fuel") && !verdicts[0].starts_with('1'), "{verdicts:?}");
    assert_eq!(lab.run_with("--jobs 16").verdicts(), verdicts);
}

#[test]
fn slow_code_is_pointed_out_and_more_fuel_revives_it() {
    let lab = Lab::with(&[body("for i in 0..20_000_000 { std::hint::black_box(i); } x * 2"), body("todo!()")]);
    let run = lab.run();
    assert_eq!(run.verdicts(), ["rarely_returns"; 2]);
    run.exit.expect(0, &["twice/model/rust/0 is dead only through time-outs"]);
    assert_eq!(lab.set("fuel", 1_000_000_000).run().verdicts(), ["right", "rarely_returns"]);
}

#[test]
fn a_costly_reference_raises_the_budget() {
    let costly = "pub fn twice(x: i64) -> i64 { for i in 0..x * 3_000_000 { std::hint::black_box(i); } x * 2 }";
    let lab = Lab::with(&[costly]);
    assert_eq!(lab.write(REFERENCE, costly).run().verdicts(), ["right"]);
}

#[test]
fn memory_and_answers_are_capped() {
    let hoard = "let mut all = vec![]; loop { all.push(std::hint::black_box(Vec::<u8>::with_capacity(1 << 24))); }";
    let lab = Lab::with(&[hoard, "std::hint::black_box(vec![1u8; 1 << 30]);"].map(on_three));
    for substrates in ["native", "wasm"] {
        assert_eq!(lab.run_with(&format!("--substrates {substrates}")).verdicts(), ["3 crash memory"; 2]);
    }

    let text = |length: &str| format!("pub fn twice(x: i64) -> String {{ \"a\".repeat({length}) }}");
    lab.edit(PROBLEM, "returns = \"int\"", "returns = \"string\"").write(REFERENCE, text("1"));
    lab.replies(&[text("if x == 3 { 1 << 20 } else { 1 }")]);
    assert_eq!(lab.run().verdicts(), ["3 crash output"]);
}

#[test]
fn a_version_that_hangs_the_compiler_is_dead() {
    let lab = Lab::with(&[fenced(&format!("const NEVER: () = loop {{}};\n{RIGHT}")), fenced(RIGHT)]);
    let run = lab.set("compile_seconds", 3).run();
    assert_eq!(run.verdicts(), ["compile_error", "right"]);
    assert!(run.column("versions.csv", "notes")[0].contains("more than 3 CPU seconds"));
}

#[test]
fn nobody_else_sees_a_changed_argument() {
    let function = |code: &str| format!("pub fn twice(mut xs: Vec<i64>) -> i64 {{ {code} }}");
    let sum = function("xs.iter().sum()");
    let lab =
        Lab::with(&[function("let sum = xs.iter().sum(); xs.fill(7); std::hint::black_box(xs); sum"), sum.clone()]);
    lab.write(PROBLEM, "function = 'twice'\nreturns = 'int'\nargs = [{name = 'xs', type = 'list<int>'}]");
    let run = lab.write(REFERENCE, sum).set("inputs", 50).run();
    assert_eq!(run.verdicts(), ["right"; 2]);
    assert_eq!(run.column("versions.csv", "unstable"), ["0"; 2]);
}

#[test]
fn state_between_calls_is_noted_and_the_tables_still_repeat() {
    let counts = "static mut CALLS: i64 = 0; unsafe { CALLS += 1; CALLS * 2 - 2 }";
    let hashes = "(0..100).collect::<std::collections::HashSet<i64>>().into_iter().next().unwrap() + x";
    let caches = "static mut SEEN: [i64; 10] = [0; 10]; unsafe { SEEN[x as usize] = x * 2; SEEN[x as usize] }";
    let lab = Lab::with(&[counts, hashes, caches].map(body));
    let run = lab.run();
    let noted = run.column("versions.csv", "notes").into_iter().map(|notes| notes.contains("keeps state"));
    assert_eq!(noted.collect::<Vec<_>>(), [true, true, false]);
    let again = lab.run();
    assert_eq!((again.verdicts(), divergences(&again)), (run.verdicts(), divergences(&run)));
}

#[test]
fn each_batch_starts_afresh() {
    let lab =
        Lab::with(&[body("static mut CALLS: i64 = 0; unsafe { CALLS += 1; if CALLS == 1 { -1 } else { x * 2 } }")]);
    assert_eq!(lab.set("inputs", 9000).run().column("failures.csv", "input"), ["0", "4096", "8192"]);
}

#[test]
fn a_divergence_is_two_values_or_a_value_against_a_panic() {
    let run = Lab::with(&[
        on_three("return usize::BITS.into();"),
        on_three("std::hint::black_box(u32::MAX as usize + x as usize);"),
        on_three("assert!(usize::BITS == 32);"),
    ])
    .run();
    assert_eq!(run.verdicts(), ["3 wrong 64", "right", "3 crash panic"]);
    assert_eq!(
        divergences(&run),
        [
            "3: 64 | 32",
            "3: 6 | panic: attempt to add with overflow",
            "3: panic: assertion failed: usize::BITS == 32 | 6"
        ]
    );
    assert!(run.exit.stdout.contains("diverge between native and Wasm: 3 of 3"));
}

#[test]
fn a_facility_that_wasm_lacks_is_a_limit_and_no_divergence() {
    let run = all_are(
        "right",
        &[
            on_three("std::time::Instant::now();"),
            on_three("std::thread::spawn(|| ()).join().unwrap();"),
            on_three("std::thread::sleep(std::time::Duration::from_millis(1));"),
            fenced(&format!("use std::os::unix::ffi::OsStrExt;\n{RIGHT}")),
        ],
    );
    assert_eq!(run.column("versions.csv", "limits"), ["1", "1", "1", "10"]);
    assert_eq!(divergences(&run), [""; 0]);
}
