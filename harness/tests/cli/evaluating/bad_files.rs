//! A fault in a file is refused with its place, before anything runs.

use std::io::Write;

use flate2::Compression;
use flate2::write::GzEncoder;
use serde_json::json;

use super::{RIGHT, doubling, json_lines, task};
use crate::lab::Lab;

pub fn gzipped(text: &str) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::none());
    encoder.write_all(text.as_bytes()).unwrap();
    encoder.finish().unwrap()
}

#[track_caller]
fn is_refused(lab: &Lab, files: &str, words: &[&str]) {
    lab.nxlab(&format!("evaluate {files} --out out")).expect(2, words).expect(2, &["help: "]);
    assert!(!lab.path("out").exists());
}

#[test]
fn a_faulty_line_of_samples_is_named() {
    let lab = Lab::of_benchmark(&doubling("T/0"), &[RIGHT]);
    let faults = [
        (r#"{"task_id": "T/0", "solution": "def"#, "EOF"),
        (r#"{"task_id": "T/7", "solution": ""}"#, "bench has no task `T/7`"),
        (r#"{"task_id": 0, "solution": ""}"#, "expected a string"),
        (r#"{"solution": ""}"#, "`task_id`"),
        (r#"{"task_id": "T/0", "code": ""}"#, "no `solution`, `completion` or `reply`"),
        (r#"{"task_id": "T/0", "solution": ["a"]}"#, "expected a string"),
    ];
    for (line, words) in faults {
        lab.write("bad.jsonl", format!("{}\n{line}\n", lab.read("model.jsonl")));
        is_refused(&lab, "bench.jsonl model.jsonl bad.jsonl", &["bad.jsonl:3", words]);
    }
    is_refused(lab.write("bad.jsonl", "\n"), "bench.jsonl bad.jsonl", &["no samples here"]);
    is_refused(&lab, "bench.jsonl absent.jsonl", &["absent.jsonl", "no such file"]);
    lab.write("other/model.jsonl", lab.read("model.jsonl"));
    is_refused(&lab, "bench.jsonl model.jsonl other/model.jsonl", &["other/model.jsonl", "also called `model`"]);
}

#[test]
fn a_faulty_line_of_the_benchmark_is_named() {
    let lab = Lab::of_benchmark(&doubling("T/0"), &[RIGHT]);
    let faults = [
        (doubling("T/1").to_string()[..50].to_owned(), "EOF"),
        (doubling("T/0").to_string(), "repeated from bad.jsonl:1"),
        (doubling("../1").to_string(), "can't be used as a name"),
        (task("T/1", "pass", json!([[1], [1, 2]])).to_string(), "another number of arguments"),
        (task("T/1", "pass", json!([1])).to_string(), "not a list of arguments"),
        (task("Mbpp/2", "pass", json!([[1]])).to_string(), "other types for this task"),
    ];
    for (line, words) in faults {
        lab.write("bad.jsonl", format!("{}{line}\n", lab.read("bench.jsonl")));
        is_refused(&lab, "bad.jsonl model.jsonl", &["bad.jsonl:2", words]);
    }
    is_refused(&lab, "model.jsonl bench.jsonl", &["model.jsonl:1", "give the benchmark's file first"]);
    lab.write("bad.jsonl", json_lines(&[task("T/0", "return 1 / x", json!([[1], [0]]))]));
    is_refused(&lab, "bad.jsonl model.jsonl", &["bad.jsonl:1", "reference of T/0 fails on the input [0]"]);
}

#[test]
fn a_gzipped_file_reads_like_a_plain_one_unless_it_is_torn() {
    let lab = Lab::of_benchmark(&doubling("T/0"), &[RIGHT; 3]);
    let samples = lab.read("model.jsonl");
    let packed = gzipped(&format!("\u{feff}{}", samples.replace('\n', "\r\n")));
    lab.write("bench.jsonl.gz", gzipped(&lab.read("bench.jsonl"))).write("model.jsonl.gz", &packed);
    let from_gzip = lab.finish(&mut lab.command("evaluate bench.jsonl.gz model.jsonl.gz"));
    assert_eq!(from_gzip.contents(), lab.evaluate("").contents());

    lab.write("torn.jsonl.gz", &packed[..packed.len() - 20]);
    is_refused(&lab, "bench.jsonl torn.jsonl.gz", &["torn.jsonl.gz:3", "cut short or damaged"]);
    // Every line is whole here, and only the checksum is missing.
    lab.write("torn.jsonl.gz", &packed[..packed.len() - 4]);
    is_refused(&lab, "bench.jsonl torn.jsonl.gz", &["torn.jsonl.gz:", "cut short or damaged"]);
    is_refused(lab.write("plain.jsonl.gz", samples), "bench.jsonl plain.jsonl.gz", &["take `.gz` off its name"]);
}
