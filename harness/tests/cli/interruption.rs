//! Ctrl-C or a kill leaves no process behind, and the run resumes.

use std::fs;
use std::os::unix::process::CommandExt;
use std::process::{Child, Stdio};
use std::time::{Duration, Instant};

use rustix::process::{Pid, Signal, kill_process};

use crate::lab::{Lab, REPLIES, RIGHT, fenced, on_three};

const RUN: &str = "run experiments/e --substrates native --jobs 1";

fn descendants(process: u32) -> Vec<u32> {
    let threads = fs::read_dir(format!("/proc/{process}/task")).into_iter().flatten().flatten();
    let children: String =
        threads.filter_map(|thread| fs::read_to_string(thread.path().join("children")).ok()).collect();
    children
        .split_whitespace()
        .map(|id| id.parse().unwrap())
        .flat_map(|id| [vec![id], descendants(id)].concat())
        .collect()
}

/// The command line, which is empty once a process has ended.
fn command_of(process: u32) -> String {
    fs::read_to_string(format!("/proc/{process}/cmdline")).unwrap_or_default()
}

pub fn wait_until(what: &str, mut holds: impl FnMut() -> bool) {
    let start = Instant::now();
    while !holds() {
        assert!(start.elapsed() < Duration::from_secs(600), "never happened: {what}");
        std::thread::sleep(Duration::from_millis(5));
    }
}

/// Starts a run, and returns once its first version is done and `program` is at work on the second.
fn busy_with(lab: &Lab, program: &str) -> (Child, Vec<u32>) {
    let mut command = lab.command(RUN);
    // Under nohup or in a shell's background these are ignored, and children inherit that.
    let restore = || {
        for signal in [libc::SIGINT, libc::SIGHUP] {
            // SAFETY: installs no handler.
            unsafe { libc::signal(signal, libc::SIG_DFL) };
        }
        Ok(())
    };
    // SAFETY: `signal` may be called between fork and exec.
    let mut run = unsafe { command.pre_exec(restore) }.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
    let mut family = Vec::new();
    wait_until(program, || {
        assert_eq!(run.try_wait().unwrap(), None);
        let journal = fs::read_to_string(lab.path("results/scratch/e-1/journal.jsonl")).unwrap_or_default();
        family = descendants(run.id());
        !journal.is_empty() && family.iter().any(|&id| command_of(id).split('\0').next().unwrap().ends_with(program))
    });
    (run, family)
}

fn interrupt((mut run, family): (Child, Vec<u32>), signal: Signal) -> Option<i32> {
    kill_process(Pid::from_child(&run), signal).unwrap();
    let status = run.wait().unwrap();
    wait_until("every child ends", || family.iter().all(|&id| command_of(id).is_empty()));
    status.code()
}

#[test]
fn nothing_outlives_the_lab() {
    // With these limits, neither would end by itself while the test waits.
    let hangs =
        [(on_three("loop {}"), "version"), (fenced(&format!("const NEVER: () = loop {{}};\n{RIGHT}")), "rustc")];
    for (reply, program) in hangs {
        for (signal, code) in [(Signal::INT, Some(130)), (Signal::KILL, None)] {
            let lab = Lab::with(&[RIGHT, &reply]);
            lab.set("fuel", 1_000_000_000_000u64).set("compile_seconds", 3600);
            assert_eq!(interrupt(busy_with(&lab, program), signal), code);
        }
    }
}

#[test]
fn a_killed_run_resumes_to_the_same_tables() {
    let lab = Lab::with(&[on_three("return 7;"), on_three("loop {}"), RIGHT.to_owned()]);
    interrupt(busy_with(&lab, "version"), Signal::KILL);
    let journal = "results/scratch/e-1/journal.jsonl";
    lab.write(journal, lab.read(journal) + "\n{\"version\":\"twice/mod");

    lab.edit(REPLIES, "return 7", "return 8");
    lab.nxlab(&format!("{RUN} --out results/scratch/e-1")).expect(2, &["can't be resumed", "replies/model.jsonl"]);
    lab.edit(REPLIES, "return 8", "return 7");

    let (resumed, whole) = (lab.finish(&mut lab.command(RUN)), lab.finish(&mut lab.command(RUN)));
    assert_eq!(resumed.folder, lab.path("results/scratch/e-1"));
    assert_eq!(resumed.contents(), whole.contents());
    resumed.exit.expect(0, &["1 of 3 versions are done"]);
}

#[test]
fn two_runs_never_share_a_folder() {
    let lab = Lab::with(&[RIGHT.to_owned(), on_three("loop {}")]);
    let first = busy_with(lab.set("fuel", 1_000_000_000_000u64), "version");
    let second = lab.nxlab(&format!("{RUN} --out results/scratch/e-1"));
    interrupt(first, Signal::KILL);
    second.expect(2, &["another nxlab is writing here"]);
}
