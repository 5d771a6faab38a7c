//! `nxlab analyze` on 200 versions and 2,000 inputs at n = 5, plots included.

#[allow(dead_code, reason = "the tests use the rest")]
#[path = "../tests/cli/lab.rs"]
mod lab;
#[allow(dead_code, reason = "the tests use the rest")]
#[path = "../tests/cli/matrix.rs"]
mod matrix;

use std::time::Instant;

use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};

use lab::Lab;

fn main() {
    let mut generator = ChaCha8Rng::seed_from_u64(1);
    println!("{:>6} {:>8} {:>8}", "models", "failing", "time");
    for (models, failing) in [(1, 0.02), (1, 0.5), (8, 0.02), (8, 0.5)] {
        let mut answer =
            || if generator.random_bool(failing) { ['a', 'b', 'c', 'x'][generator.random_range(0..4)] } else { '.' };
        let version =
            |number| (format!("p,m{},f{}", number % models, number % 3), (0..2000).map(|_| answer()).collect());
        let lab = Lab::of("problem,model,framing", &[(0..200).map(version).collect()]);
        let start = Instant::now();
        lab.analyze("--n 5");
        println!("{models:>6} {failing:>8} {:>6.1} s", start.elapsed().as_secs_f64());
    }
}
