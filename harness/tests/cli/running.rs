//! What Rust versions do while they run, beyond what conformance/ asks of every language.

use crate::lab::{Lab, PROBLEM, REFERENCE, RIGHT, Run, all_are, body, fenced, on_three};

fn divergences(run: &Run) -> Vec<String> {
    run.table("divergences.csv")
        .iter()
        .map(|row| format!("{}: {} | {}", row["input"], row["native"], row["wasm"]))
        .collect()
}

#[test]
fn an_overflow_is_a_panic_on_both_substrates() {
    assert_eq!(divergences(&all_are("3 crash panic", &[on_three("return i64::MAX + x;")])), [""; 0]);
}

#[test]
fn a_parked_thread_is_a_time_out() {
    let lab = Lab::with(&[on_three("loop { std::thread::park(); }")]);
    assert_eq!(lab.run().verdicts(), ["3 timeout fuel"]);
    let native = lab.run_with("--substrates native --details");
    assert_eq!(native.verdicts(), ["3 timeout wall_backstop"]);
    assert!(native.exit.stdout.contains("a native backstop decided: 1"));
}

#[test]
fn verdicts_are_the_same_at_any_load() {
    // The calls range from well within the fuel to far past it, and one hangs.
    let slower = "for i in 0..x * 20_000_000 { std::hint::black_box(i); } while x == 4 {} x * 2";
    let lab = Lab::with(&[(); 2].map(|()| body(slower)));
    let run = lab.run_with("--jobs 1");
    assert_eq!(run.verdicts(), ["4 timeout fuel"; 2]);
    assert_eq!(lab.run_with("--jobs 16").contents(), run.contents());
}

#[test]
fn a_version_that_only_hangs_is_pointed_out() {
    let run = Lab::with(&[body("loop {}"), body("todo!()")]).set("inputs", 200).run_with("--details");
    assert_eq!(run.verdicts(), ["rarely_returns"; 2]);
    assert_eq!(run.column("versions.csv", "timeouts"), ["210", "0"]);
    run.exit.expect(0, &["twice/model/rust/0 is dead only through time-outs", "time-outs make up 1 of its 2 deaths"]);
}

#[test]
fn a_version_that_cannot_finish_in_time_is_too_slow_and_not_wrong() {
    let slow = "pub fn twice(x: i64) -> i64 { for i in 0..200_000_000 { std::hint::black_box(i); } x * 2 }";
    let lab = Lab::with(&[slow, RIGHT]);
    let run = lab.set("inputs", 2000).set("slow_seconds", 2).run_with("--substrates native --details");
    assert_eq!(run.verdicts(), ["too_slow", "right"]);
    assert_eq!(run.column("models.csv", "lambda"), ["0"]);
    run.exit.expect(0, &["too slow to finish the battery make up 1 of its 1 death", "`slow_seconds`"]);

    let edge_cases: Vec<String> = (10..2000).map(|x| format!("\"[{x}]\", ")).collect();
    lab.edit(PROBLEM, "edge_cases = [", &format!("edge_cases = [{}", edge_cases.concat()));
    lab.write("slow.rs", slow).write("gate.toml", "slow_seconds = 2");
    lab.nxlab("gate targets/twice slow.rs --mode light").expect(3, &["too slow", "`slow_seconds` in gate.toml"]);
}

#[test]
fn a_costly_reference_raises_the_budget() {
    let costly = "pub fn twice(x: i64) -> i64 { for i in 0..x * 3_000_000 { std::hint::black_box(i); } x * 2 }";
    let lab = Lab::with(&[costly]);
    assert_eq!(lab.write(REFERENCE, costly).run().verdicts(), ["right"]);
}

#[test]
fn a_version_that_hangs_the_compiler_is_dead() {
    let lab = Lab::with(&[fenced(&format!("const NEVER: () = loop {{}};\n{RIGHT}")), fenced(RIGHT)]);
    let run = lab.set("compile_seconds", 3).run();
    assert_eq!(run.verdicts(), ["compile_error", "right"]);
    assert!(run.column("versions.csv", "notes")[0].contains("more than 3 CPU seconds"));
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
    assert!(run.read("report.html").contains("diverge between native and Wasm: 3 of 3"));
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
