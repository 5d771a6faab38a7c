//! Whole runs of Rust versions on both substrates.

use crate::usage::Usage;
use crate::{Runs, header, row, verdict, versions};

const COLUMNS: [&str; 5] = ["run", "seconds", "CPU seconds", "MiB", "target"];
const MILLION: usize = 1_000_000;
const MAX_MIB: f64 = 1024.0;

fn report(name: &str, usage: Usage, target: &str) {
    let Usage { seconds, cpu_seconds, mib } = usage;
    row(&[&name, &format!("{seconds:.1}"), &format!("{cpu_seconds:.1}"), &format!("{mib:.0}"), &target]);
}

/// Against a run with a tenth of the inputs or the versions.
fn tenfold(large: Usage, small: Usage) -> String {
    let times = large.cpu_seconds / small.cpu_seconds;
    verdict(&format!("{times:.1} times the CPU, of at most 10, in 1 GiB"), times <= 10.0 && large.mib <= MAX_MIB)
}

pub fn scale(runs: &Runs) {
    header(&COLUMNS);
    let all = versions::right("rust");
    let right = |versions: usize, inputs: usize, jobs: usize| {
        runs.experiment("rust", &all[..versions], inputs);
        runs.measure_right(&format!("--jobs {jobs}"))
    };
    runs.lab.nxlab("cache clear").expect(0, &[]);
    let cold = right(48, MILLION, 2);
    let target = verdict("3 minutes, 1 GiB", cold.seconds <= 180.0 && cold.mib <= MAX_MIB);
    report("48 × 1,000,000, cold cache", cold, &target);
    let [one_job, usual] = [1, 2].map(|jobs| right(48, MILLION / 10, jobs));
    report("48 × 100,000, one job", one_job, "");
    let gain = one_job.seconds / usual.seconds;
    report("48 × 100,000", usual, &verdict(&format!("{gain:.2} times as fast, of at least 1.8"), gain >= 1.8));
    let more_inputs = right(48, MILLION, 2);
    report("48 × 1,000,000", more_inputs, &tenfold(more_inputs, usual));
    let [fewer, more] = [4, 40].map(|versions| right(versions, MILLION / 10, 2));
    report("4 × 100,000", fewer, "");
    report("40 × 100,000", more, &tenfold(more, fewer));

    let faulty = |versions: &[String], inputs: usize| {
        runs.experiment("rust", versions, 0).run();
        runs.experiment("rust", versions, inputs);
        let (usage, lambda) = runs.measure("--jobs 2");
        assert!((0.45..0.55).contains(&lambda), "{lambda}");
        usage
    };
    let wrong = versions::faulty(|number| format!("out.push(({}, 0));", number % 5));
    let [fewer, more] = [MILLION / 10, MILLION].map(|inputs| faulty(&wrong, inputs));
    report("48 × 100,000, half the answers wrong", fewer, "");
    report("48 × 1,000,000, half the answers wrong", more, &tenfold(more, fewer));
    report("4 × 10,000, half the calls panic", faulty(&versions::faulty(|_| "panic!();".into())[..4], 10_000), "");
}

pub fn again(runs: &Runs) {
    header(&COLUMNS);
    let nx = |out: &str| {
        let experiment = concat!(env!("CARGO_MANIFEST_DIR"), "/experiments/nx");
        Usage::of(runs.lab.command(&format!("run --jobs 2 --out {out}")).arg(experiment))
    };
    report("`experiments/nx`, the first time", nx("first"), "");
    let again = nx("again");
    report("`experiments/nx` again", again, &verdict("5 s", again.seconds <= 5.0));
}
