//! `nxlab analyze` with all its tables and plots: on one problem with 200 versions and 2,000 inputs at n = 5, and on
//! a code benchmark's samples.

#[allow(dead_code, reason = "the tests use the rest")]
#[path = "../tests/cli/lab.rs"]
mod lab;
#[allow(dead_code, reason = "the tests use the rest")]
#[path = "../tests/cli/matrix.rs"]
mod matrix;
#[path = "analyzing/samples.rs"]
mod samples;
#[path = "speed/usage.rs"]
mod usage;

use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};

use lab::Lab;
use usage::Usage;

fn main() {
    let mut generator = ChaCha8Rng::seed_from_u64(1);
    println!("{:<26} {:>8} {:>12} {:>9}", "matrix", "seconds", "CPU seconds", "peak MiB");
    for (models, failing) in [(1, 0.02), (1, 0.5), (8, 0.02), (8, 0.5)] {
        let mut answer =
            || if generator.random_bool(failing) { ['a', 'b', 'c', 'x'][generator.random_range(0..4)] } else { '.' };
        let version =
            |number| (format!("p,m{},f{}", number % models, number % 3), (0..2000).map(|_| answer()).collect());
        let lab = Lab::of("problem,model,framing", &[(0..200).map(version).collect()]);
        measure(&format!("models: {models}, failing: {failing}"), &lab, "--n 5");
    }
    let lab = Lab::new();
    samples::write(&lab.path("m"));
    measure("benchmark samples", &lab, "--n 3");
}

/// Analyses the lab's matrix `m`, and prints what that took.
fn measure(name: &str, lab: &Lab, flags: &str) {
    let Usage { seconds, cpu_seconds, mib } = Usage::of(&mut lab.command(&format!("analyze m --out out {flags}")));
    println!("{name:<26} {seconds:>8.1} {cpu_seconds:>12.1} {mib:>9.0}");
}
