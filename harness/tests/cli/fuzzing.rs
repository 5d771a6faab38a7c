//! `nxlab fuzz`, and `run --fuzz`.

use serde_json::json;

use crate::conformance::unconfined::UnconfinedToolchain;
use crate::diffing::{files, inputs_of, printed};
use crate::lab::{Lab, REFERENCE, RIGHT, body, on_three};

const PLAIN: &str = "fn score(key: i64, name: String) -> i64 { key }";
const PLANTED: &str = r#"fn score(key: i64, name: String) -> i64 { if key == 0x5eed_c0de && name.starts_with("nx!") { 0 } else { key } }"#;
const UNTIL_FOUND: &str = "--stop-at-first --seconds 120 --corpus corpus";

#[test]
fn a_constant_and_a_prefix_are_found_shrunk_replayed_everywhere_and_kept() {
    let lab = files(&[("a.rs", PLANTED), ("b.py", "def score(key, name):\n    return key\n")]);
    let found = printed(&lab, &format!("fuzz a.rs b.py {UNTIL_FOUND}"), 1);
    assert_eq!(inputs_of(&found), json!([[0x5eed_c0de, "nx!"]]));
    assert_eq!(found["findings"][0]["answers"].as_array().unwrap().len(), 4);

    assert!(lab.read("corpus/inputs.jsonl").contains("[1592639710,\"nx!"));

    // Only a checksum of the input is written here, so nothing but the corpus can know of it.
    lab.write("kept/inputs.jsonl", "{\"input\": [1592639710, \"nx!\"]}\n");
    lab.write("b.py", "def score(key: int, name: str) -> int:\n    return key\n");
    lab.write(
        "c.py",
        "import zlib\ndef score(key, name):\n    return key + (zlib.crc32(f'{key}{name}'.encode()) == 2440119023)\n",
    );
    lab.nxlab("fuzz b.py c.py --stop-at-first --corpus kept").expect(1, &["score(1592639710, \"nx!\")"]);
}

#[test]
fn hangs_and_crashes_do_not_stop_the_fuzzer() {
    let obstacles = "match key % 16 {
        1 => loop {},
        2 => std::process::abort(),
        3 => return score(key, name) + 1,
        4 => std::process::exit(0),
        5 => unsafe { std::ptr::write_volatile(8 as *mut u8, 1) },
        _ => {}
    }";
    let planted = PLANTED.replace(r#" && name.starts_with("nx!")"#, "");
    let [plain, planted] = [PLAIN, &planted].map(|code| code.replacen('{', &format!("{{ {obstacles}"), 1));
    let found = printed(&files(&[("a.rs", &plain), ("b.rs", &planted)]), &format!("fuzz a.rs b.rs {UNTIL_FOUND}"), 1);
    assert_eq!(inputs_of(&found), json!([[0x5eed_c0de, ""]]));
}

#[test]
fn a_version_is_confined_while_it_steers() {
    let lab = files(&[("a.rs", PLAIN)]);
    let (secret, escape) = (lab.write("secret", "x").path("secret"), lab.path("escape"));
    let attempts = format!("[std::fs::write({escape:?}, \"x\").is_ok(), std::fs::remove_file({secret:?}).is_ok()]");
    lab.write("b.rs", PLANTED.replacen('{', &format!("{{ assert_eq!({attempts}, [false; 2]);"), 1));
    assert_eq!(inputs_of(&printed(&lab, &format!("fuzz a.rs b.rs {UNTIL_FOUND}"), 1)), json!([[0x5eed_c0de, "nx!"]]));
    assert!(secret.exists() && !escape.exists());

    let control = format!("pub fn twice(_: i64) -> i64 {{ if {attempts} == [true; 2] {{ 7 }} else {{ 0 }} }}");
    assert_eq!(UnconfinedToolchain::rustc().answer_to_three(&control), "7");
    assert!(escape.exists() && !secret.exists());
}

#[test]
fn the_fuzzer_stays_within_a_targets_bounds() {
    let lab = files(&[("a.rs", "fn twice(x: i64) -> i64 { if x == 2_000_001 || x < 0 { 1 } else { 2 * x } }")]);
    let found = printed(&lab, "fuzz a.rs --target twice --reference --seconds 1 --corpus corpus", 0);
    assert!(found["fuzzing"]["executions"].as_u64().unwrap() > 0);
}

#[test]
fn a_damaged_corpus_line_is_kept_and_a_newer_format_refused() {
    let lab = files(&[("a.rs", RIGHT), ("corpus/inputs.jsonl", "{\"input\": [4]}\r\n{\"input\": [\"")]);
    lab.nxlab("fuzz a.rs --seconds 1 --corpus corpus").expect(0, &["inputs.jsonl:2", "kept"]);
    assert!(lab.read("corpus/inputs.jsonl").starts_with("{\"input\": [4]}\n{\"input\": [\"\n"));
    lab.write("corpus/inputs.jsonl", "{\"format\": 3}").nxlab("fuzz a.rs --corpus corpus").expect(2, &["format 3"]);
}

#[test]
fn versions_that_fall_to_the_fuzzer_are_reported_apart_from_lambda() {
    let lab = Lab::with(&[RIGHT.to_owned(), body("if x >= 777_777 { 0 } else { 2 * x }"), on_three("return 7;")]);
    let (plain, fuzzed) = (lab.run(), lab.run_with("--fuzz 1 --out results/e"));
    assert_eq!(fuzzed.column("versions.csv", "fuzzed"), ["held", "fell", ""]);
    assert_eq!(
        fuzzed.read("fuzz_failures.csv").lines().nth(1),
        Some("twice/model/rust/1,twice,[777777],1555554,wrong,0,")
    );
    assert_eq!([fuzzed.column("fuzz.csv", "passed"), fuzzed.column("fuzz.csv", "fell")], [["2"], ["1"]]);
    assert_eq!(plain.read("lambda.csv"), fuzzed.read("lambda.csv"));
    assert_eq!(plain.column("versions.csv", "fuzzed"), ["", "", ""]);

    let analysis = lab.finish(&mut lab.command("analyze results/e"));
    fuzzed.tables().iter().for_each(|table| assert_eq!(analysis.read(table), fuzzed.read(table)));
    lab.nxlab("verify results/e").expect(0, &[]);
    lab.edit("results/e/fuzz_failures.csv", "[777777]", "[777776]")
        .nxlab("verify results/e")
        .expect(1, &["column fuzzed"]);
}

#[test]
fn where_the_reference_fails_no_version_falls() {
    let lab = Lab::with(&[RIGHT]);
    let run = lab.write(REFERENCE, "pub fn twice(x: i64) -> i64 { assert!(x < 100); 2 * x }").run_with("--fuzz 1");
    assert_eq!(run.column("versions.csv", "fuzzed"), ["held"]);
    run.exit.expect(0, &["check the reference of twice"]);
}
