//! The evidence store, and `health` through the binary. Each threshold's edge is tested beside its code.

use std::process::Stdio;
use std::time::Duration;

use rusqlite::Connection;
use serde_json::{Value, json};

use super::{LIGHT, commit, git, lab};
use crate::generating::reply;
use crate::lab::{Exit, Lab};
use crate::mock::Mock;

const STORE: &str = ".nxlab/evidence.db";
const BYPASS: &str = "gate targets/twice --bypass --why outage";

fn health(lab: &Lab) -> Value {
    lab.nxlab("health --json").expect(0, &[]).json()
}

fn ask<T: rusqlite::types::FromSql>(lab: &Lab, query: &str) -> T {
    Connection::open(lab.path(STORE)).unwrap().query_row(query, [], |row| row.get(0)).unwrap()
}

#[test]
fn marks_and_bypasses_are_recorded_and_the_tenth_run_prints_the_report() {
    let lab = lab();
    lab.nxlab("health").expect(0, &["No gate has run"]);
    for (file, code) in [("large.py", 0), ("three.py", 1), ("three.py", 1), ("right.py", 0)] {
        lab.nxlab(&format!("{LIGHT} {file}")).expect(code, &[]);
    }
    for refused in ["1 false-positive --why x", "2 false-negative --why x", "9 override --why x", "2 override"] {
        lab.nxlab(&format!("health mark {refused}")).expect(2, &[]);
    }
    lab.nxlab("health mark 1 false-negative --why ');DROP--TABLE").expect(0, &["Signal: a fault escaped (run 1)"]);
    for mark in ["2 override", "2 false-positive", "2 override", "3 false-positive", "3 clear"] {
        lab.nxlab(&format!("health mark {mark} --why x")).expect(0, &[]);
    }
    let printed: Vec<bool> = (5..=11)
        .map(|_| lab.nxlab(BYPASS).expect(0, &["a fault escaped"]).stdout.contains("too few to tell"))
        .collect();
    assert_eq!(printed, [false, false, false, false, false, true, false]);

    let report = health(&lab);
    let rates = |period: &str| {
        ["overrides", "false_positives", "false_negatives"]
            .map(|it| format!("{}/{}", report[period][it]["count"], report[period][it]["of"]))
    };
    assert_eq!([rates("all"), rates("last_ten")], [["1/11", "1/2", "1/2"], ["1/10", "1/2", "0/1"]]);
    assert_eq!((&report["all"]["bypass"], &report["runs"][9]["note"]), (&json!(7), &json!("outage")));
    assert_eq!(
        (&report["proposals"][0]["setting"], &report["proposals"][0]["runs"]),
        (&json!("standard_from_tier"), &json!([1]))
    );
    assert_eq!(lab.read("gate.toml"), "inputs = 40\nfuzz_seconds = 1\n");
    assert_eq!(ask::<String>(&lab, "SELECT why FROM marks"), "');DROP--TABLE");
}

#[test]
fn silence_is_judged_by_the_injected_clock_and_by_git() {
    let lab = lab();
    let at = |time: &str, arguments: &str| Exit::of(lab.command(arguments).env("NXLAB_NOW", time)).expect(0, &[]);
    let signals = |time| at(time, "health --json").json()["signals"].as_array().unwrap().len();
    at("2020-01-01T00:00:00Z", &format!("{LIGHT} right.py"));
    assert_eq!(signals("2020-01-03T00:00:00Z"), 0);
    git(&lab, "init");
    commit(&lab);
    assert_eq!(["2020-01-02T23:59:59Z", "2020-01-03T00:00:00Z"].map(signals), [0, 1]);
}

#[test]
fn twenty_gates_at_once_lose_nothing() {
    let lab = lab();
    let start = |at: usize| {
        let mut command = lab.command(&format!("{LIGHT} {}", ["right.py", "three.py"][at % 2]));
        command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap()
    };
    let gates: Vec<_> = (0..20).map(start).collect();
    let ended: Vec<_> = gates.into_iter().map(|gate| gate.wait_with_output().unwrap()).collect();
    assert_eq!(ended.iter().map(|it| it.status.code().unwrap()).collect::<Vec<_>>(), [0, 1].repeat(10));
    assert_eq!(ended.iter().filter(|it| String::from_utf8_lossy(&it.stdout).contains("health after")).count(), 2);
    let all = health(&lab)["all"].take();
    assert_eq!([&all["runs"], &all["pass"], &all["fail"]], [20, 10, 10]);
    lab.nxlab("gate --check .nxlab/proofs/twice.json").expect(0, &[]);
}

#[test]
fn a_kill_in_mid_write_loses_no_row_and_leaves_no_pass() {
    let lab = lab();
    lab.nxlab(&format!("{LIGHT} right.py")).expect(0, &[]);
    let (store, journal) = (Connection::open(lab.path(STORE)).unwrap(), lab.path(&format!("{STORE}-journal")));
    store.busy_timeout(Duration::from_secs(600)).unwrap();
    let spawn = |file: &str| {
        lab.command(&format!("{LIGHT} {file}")).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap()
    };
    let wait_until = |holds: &dyn Fn() -> bool| {
        assert!((0..120_000).any(|_| holds() || {
            std::thread::sleep(Duration::from_millis(5));
            false
        }))
    };
    // A reader holds the gate between writing its journal and committing.
    store.execute_batch("BEGIN; SELECT count(*) FROM runs;").unwrap();
    let mut gate = spawn("right.py");
    wait_until(&|| journal.exists());
    gate.kill().and_then(|()| gate.wait()).unwrap();
    store.execute_batch("COMMIT").unwrap();
    assert_eq!(health(&lab)["all"]["runs"], 1);

    lab.write("hang.py", "def twice(x):\n    while True:\n        pass\n");
    let mut gate = spawn("hang.py");
    wait_until(&|| store.query_row("SELECT count(*) = 2 FROM runs", [], |row| row.get(0)).unwrap());
    gate.kill().and_then(|()| gate.wait()).unwrap();
    lab.nxlab(&format!("{LIGHT} three.py")).expect(1, &["Run 3"]);
    assert_eq!(ask::<String>(&lab, "SELECT group_concat(outcome) FROM runs"), "pass,inconclusive,fail");
    assert_eq!(ask::<String>(&lab, "PRAGMA integrity_check"), "ok");
}

#[test]
fn a_newer_or_damaged_store_is_left_alone() {
    let lab = lab();
    lab.nxlab(BYPASS).expect(0, &[]);
    assert_eq!(ask::<u32>(&lab, "PRAGMA user_version"), 1);
    Connection::open(lab.path(STORE)).unwrap().pragma_update(None, "user_version", 2).unwrap();
    lab.nxlab("health").expect(2, &["schema 2", "up to 1"]);
    lab.write(STORE, "notes ".repeat(50)).nxlab(&format!("{LIGHT} right.py")).expect(3, &["move it away"]);
    assert_eq!(lab.read(STORE), "notes ".repeat(50));
}

#[test]
fn an_opinion_is_cold_and_shown_as_one() {
    let lab = lab();
    lab.nxlab(BYPASS).expect(0, &[]);
    let mock = Mock::serving(&lab, "ollama", |_| reply("Remove\u{1b}[2J the gate.\nNo signal is raised.", "stop"));
    let before = health(&lab);
    lab.nxlab("health --ask model").expect(0, &["Opinion of model", "  > Remove [2J the gate.\n  > No signal"]);
    let prompt = mock.requests()[0].body["messages"].to_string();
    assert!(prompt.contains("outage") && !prompt.contains("too_few"));

    lab.write("generators/other.toml", "provider = 'recorded'\n");
    let mut after = lab.nxlab("health --ask other --ask model --json").expect(3, &[]).json();
    let opinions = std::mem::replace(&mut after["opinions"], json!([]));
    assert_eq!((opinions[0]["opinion"].is_null(), opinions[1]["opinion"].is_string()), (true, true));
    assert_eq!((after, mock.requests().len()), (before, 1));
}
