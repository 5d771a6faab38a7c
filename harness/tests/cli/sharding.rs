//! `run --shard` and `merge`, and what else must not change a table: jobs, and the format of a journal.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use itertools::Itertools;
use serde_json::json;

use crate::lab::{Lab, REFERENCE, REPLIES, RIGHT, body, on_three};

/// Goes wrong once it has been called 4,000 times in a process.
const TIRES: &str = "static CALLS: std::sync::atomic::AtomicI64 = std::sync::atomic::AtomicI64::new(0);
    x * 2 + i64::from(CALLS.fetch_add(1, std::sync::atomic::Ordering::Relaxed) >= 4000)";

/// One is wrong, one diverges, one crashes, one is dead and one is right.
fn of_every_kind() -> Lab {
    let faulty = ["return 7;", "return usize::BITS as i64;", "panic!(\"three\");"].map(on_three);
    let lab = Lab::with(&[&faulty[..], &["No.".to_owned(), RIGHT.to_owned()]].concat());
    lab.write("targets/twice/checks.rs", "pub fn invariant_even(_x: i64, result: i64) -> bool { result % 2 == 0 }");
    lab
}

fn run_shards(lab: &Lab, of: usize) {
    for number in 1..=of {
        lab.nxlab(&format!("run experiments/e --shard {number}/{of} --out s{number}")).expect(0, &["Shard "]);
    }
}

/// All but the timings.
fn files_in(folder: &Path) -> BTreeMap<String, Vec<u8>> {
    let files = ignore::Walk::new(folder).flatten().filter(|entry| entry.path().is_file());
    let name = |path: &Path| path.strip_prefix(folder).unwrap().display().to_string();
    let files = files.map(|entry| (name(entry.path()), fs::read(entry.path()).unwrap()));
    files.filter(|(name, _)| !name.starts_with("timings.") && !name.starts_with("slurm/")).collect()
}

#[track_caller]
pub fn assert_same_files(a: &Path, b: &Path) {
    let (a, b) = (files_in(a), files_in(b));
    assert!(a.len() > 20);
    assert_eq!(a.keys().chain(b.keys()).filter(|name| a.get(*name) != b.get(*name)).collect_vec(), [""; 0]);
}

#[test]
fn merged_shards_are_the_same_bytes_as_one_run_and_as_its_analysis() {
    let lab = Lab::with(&[body(TIRES), body("x * 2 + x % 2"), body("x * 2 + x % 3"), "No.".into(), RIGHT.into()]);
    // A second problem, with no reference.
    for file in ["problem.toml", "spec.md"] {
        lab.write(&format!("targets/again/{file}"), lab.read(&format!("targets/twice/{file}")));
    }
    lab.write(REPLIES, lab.read(REPLIES) + &lab.read(REPLIES).replace("\"twice\"", "\"again\""));
    lab.set("targets", json!(["twice", "again"])).set("inputs", 9000);
    let whole = lab.run_with("--out whole --parquet --jobs 1");
    assert_eq!(whole.column("versions.csv", "failures")[0], (2 * 96).to_string());
    run_shards(&lab, 3);
    lab.nxlab("merge s3 s1 s2 --out merged --parquet").expect(0, &["The run is in merged"]);
    assert_same_files(&whole.folder, &lab.path("merged"));

    lab.nxlab("analyze merged --out again").expect(0, &[]);
    assert_eq!(whole.tables().iter().map(|name| lab.read(&format!("again/{name}"))).collect_vec(), whole.contents());
    lab.edit("merged/failures.csv", "rust/0,8191,", "rust/0,8192,");
    lab.nxlab("verify merged").expect(1, &["failures.csv, line 193 ", "published `8192`, but the run gives `8191`"]);
}

#[test]
fn a_longer_batch_gives_a_process_more_inputs() {
    let lab = Lab::with(&[body(TIRES)]);
    let run = lab.set("inputs", 9000).set("batch", 8192).run();
    assert_eq!(run.column("failures.csv", "input"), (4000..8192).map(|input| input.to_string()).collect_vec());
    assert_eq!(run.manifest()["batteries"]["twice"]["batch"], 8192);
    lab.set("batch", 5000).is_refused(&["`batch` can't be 5000", "a multiple of 4096"]);
}

#[test]
fn time_outs_that_are_run_side_by_side_leave_each_instance_its_own_calls() {
    let counts = TIRES.replace("x * 2 +", "while [1, 2, 3, 6, 7].contains(&x) {}\nx * 2 +").replace("4000", "1");
    let lab = Lab::with(&[body(&counts)]);
    for jobs in [1, 2, 7] {
        let time_outs = |inputs: &[u8]| inputs.iter().map(|input| format!("{input} timeout fuel")).join(", ");
        let expected = format!("{}, 5 wrong 11, {}, 9 wrong 19", time_outs(&[1, 2, 3]), time_outs(&[6, 7]));
        assert_eq!(lab.run_with(&format!("--substrates wasm --jobs {jobs}")).verdicts(), [expected]);
    }
}

#[test]
fn there_may_be_more_shards_than_versions() {
    let lab = Lab::with(&[on_three("return 7;")]);
    run_shards(&lab, 2);
    assert_eq!(lab.finish(&mut lab.command("merge s1 s2")).verdicts(), ["3 wrong 7"]);
}

#[test]
fn merge_refuses_shards_that_are_not_one_whole_run() {
    let lab = of_every_kind();
    run_shards(&lab, 3);
    let refuses = |shards: &str, words: &[&str]| lab.nxlab(&format!("merge {shards} --out merged")).expect(2, words);
    refuses("s1", &["these are missing: 2-3", "--shard 2/3"]);
    refuses("s1 s2 s3 ./s2", &["shard 2/3 is repeated"]);
    refuses("s1 s2 s3 targets", &["no shard's folder"]);
    lab.nxlab("run experiments/e --shard 3/4 --out of-four").expect(0, &[]);
    refuses("s1 s2 of-four", &["doesn't match s1", "the number of shards"]);
    lab.nxlab("run experiments/e --shard 3/3 --substrates native --out native").expect(0, &[]);
    refuses("s1 s2 native", &["the substrates"]);
    for (file, from, to) in [(REPLIES, "return 7", "return 9"), (REFERENCE, "x * 2", "2 * x")] {
        lab.edit(file, from, to);
        let name = file.trim_start_matches("experiments/e/");
        refuses("s1 s2 s3", &["doesn't match the experiment", name]);
        lab.nxlab("run experiments/e --shard 3/3 --out s3").expect(2, &["can't be resumed", name]);
        lab.edit(file, to, from);
    }
    lab.edit("s2/manifest.json", "\"finished\": true", "\"finished\": false");
    refuses("s1 s2 s3", &["shard 2/3 has not finished", "--shard 2/3 --out s2"]);
    assert!(!lab.path("merged").exists());
}

#[test]
fn a_damaged_shard_is_refused_and_mended_by_running_it_again() {
    let lab = of_every_kind();
    run_shards(&lab, 2);
    let mut bytes = fs::read(lab.path("s1/journal.bin")).unwrap();
    bytes[3] ^= 1;
    lab.write("s1/journal.bin", bytes).nxlab("merge s1 s2 --out merged").expect(2, &["shard 1/2 is damaged"]);
    lab.nxlab("run experiments/e --shard 1/2 --out s1").expect(0, &["1 of 2 versions are done"]);
    lab.edit("s2/journal.jsonl", "\"unstable\":0", "\"unstable\":7");
    lab.nxlab("merge s1 s2 --out merged").expect(2, &["shard 2/2 is damaged"]);
    lab.nxlab("run experiments/e --shard 2/2 --out s2").expect(0, &["2 of 3 versions are done"]);
    lab.nxlab("merge s1 s2 --out merged").expect(0, &[]);
    assert_same_files(&lab.path("merged"), &lab.run_with("--out whole").folder);
    lab.nxlab("merge whole").expect(2, &["a whole run"]);
}

#[test]
fn a_shard_is_never_taken_for_a_run() {
    let lab = Lab::with(&[RIGHT]);
    run_shards(&lab, 1);
    for command in ["analyze s1", "verify s1", "compare s1 s1"] {
        lab.nxlab(command).expect(2, &["only shard 1/1", "nxlab merge"]);
    }
    for flags in ["", "--shard 1/2"] {
        lab.nxlab(&format!("run experiments/e --out s1 {flags}")).expect(2, &["holds shard 1/1"]);
    }
    for flags in ["0/2", "3/2", "1", "1/0", "a/b", "1/2 --fuzz 1", "1/2 --generate", "1/2 --parquet", "1/2 --slurm"] {
        lab.nxlab(&format!("run experiments/e --shard {flags}")).expect(2, &["--shard"]);
    }
}

#[test]
fn a_journal_of_every_released_format_resumes() {
    let lab = of_every_kind();
    let fresh = lab.run_with("--out fresh");
    for format in 1..=2 {
        let fixture =
            Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("harness/tests/fixtures/journal-format-{format}"));
        for (name, bytes) in files_in(&fixture) {
            lab.write(&format!("{format}/{name}"), bytes);
        }
        let mut manifest = fresh.manifest();
        manifest["finished"] = json!(false);
        manifest["settings"].as_object_mut().unwrap().remove("batch");
        lab.write(&format!("{format}/manifest.json"), manifest.to_string());
        let resumed = lab.run_with(&format!("--out {format}"));
        assert_same_files(&resumed.folder, &fresh.folder);
        resumed.exit.expect(0, &["5 of 5 versions are done"]);
    }
}
