//! `nxlab portfolio` on random catalogues of several kinds, sensitivity included.

#[allow(dead_code, reason = "the tests use the rest")]
#[path = "../tests/cli/lab.rs"]
mod lab;

use std::ops::Range;
use std::time::Instant;

use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};

use lab::Lab;

/// The name, the failure modes, the share of them that a practice covers, and the range of that coverage.
const KINDS: [(&str, usize, f64, Range<f64>); 5] = [
    ("like the built-in", 7, 0.9, 0.1..0.95),
    ("sparse", 30, 0.1, 0.3..0.95),
    ("thin and wide", 30, 1.0, 0.0..0.15),
    ("nearly alike", 7, 1.0, 0.1..0.12),
    ("covering", 60, 0.15, 0.99..1.0),
];

fn main() {
    println!("{:>18} {:>9} {:>8} {:>6}", "kind", "practices", "slowest", "exact");
    for practices in [30, 64] {
        for (kind, modes, density, coverage) in KINDS {
            let runs = (0..6).map(|seed| solve(seed, practices, modes, density, &coverage));
            let (slowest, exact) =
                runs.fold((0.0, 0), |(slowest, exact), (seconds, is)| (seconds.max(slowest), exact + usize::from(is)));
            println!("{kind:>18} {practices:>9} {slowest:>6.2} s {exact:>4}/6");
        }
    }
}

/// The seconds taken, and whether the optimum was proved.
fn solve(seed: u64, practices: usize, modes: usize, density: f64, coverage: &Range<f64>) -> (f64, bool) {
    let mut generator = ChaCha8Rng::seed_from_u64(seed);
    let budget = practices as f64 * [0.1, 0.25, 0.4][seed as usize % 3];
    let mut project = format!("budget_hours = {budget}\n[exposure]\n");
    let mut catalogue = "[setups]\ns0 = 0.5\ns1 = 0.3\ns2 = 1\n".to_owned();
    for mode in 0..modes {
        project += &format!("m{mode} = {}\n", generator.random_range(0.2..1.0));
        catalogue += &format!("[[failure_modes]]\nid = 'm{mode}'\nbase_hours = {}\n", generator.random_range(5..30));
    }
    for at in 0..practices {
        let (c_ai, c_res) = (generator.random_range(0.0..0.1), generator.random_range(0.4..0.6));
        catalogue += &format!("[[practices]]\nid = 'p{at}'\nc_ai = {c_ai}\nc_res = {c_res}\nh0 = 5\n");
        // Half of the catalogues have neither, which leaves the search less to cut.
        if seed >= 3 && at % 4 == 3 {
            catalogue += &format!("setup = ['s{}']\nprereq = ['p{}']\n", at % 3, generator.random_range(0..at));
        }
        catalogue += "[practices.coverage]\n";
        for mode in 0..modes {
            let share = if generator.random_bool(density) { generator.random_range(coverage.clone()) } else { 0.0 };
            catalogue += &format!("m{mode} = {share}\n");
        }
    }
    let lab = Lab::new();
    lab.write("p.toml", project).write("c.toml", catalogue);
    let start = Instant::now();
    let printed = lab.nxlab("portfolio p.toml --catalog c.toml --json").stdout;
    (start.elapsed().as_secs_f64(), serde_json::from_str::<serde_json::Value>(&printed).unwrap()["exact"] == true)
}
