//! How often the intervals hold the truth. `cargo test --release --lib coverage -- --nocapture` prints the table of
//! docs/intervals.md.

use indexmap::IndexMap;
use itertools::Itertools;
use rand::RngExt;
use rand::seq::IndexedRandom;
use rayon::prelude::*;

use super::{estimates, with_group};
use crate::Constants;
use crate::{Cost, Estimate, Figures, Group, generator, pass_at};

const TRIALS: usize = 500;
const INPUTS: usize = 100;
/// So many that their figures are the truth, to well within an interval's width.
const POPULATION: usize = 1000;

/// Every version that a model might write for one problem.
type Population = Vec<String>;

/// Each kind is a percentage of the versions, and how it answers the first inputs. The other versions are right.
fn population(kinds: &[(usize, &str)]) -> Population {
    let faulty = kinds.iter().flat_map(|&(percent, answers)| vec![answers; percent * POPULATION / 100]);
    faulty.pad_using(POPULATION, |_| "").map(|answers| format!("{answers:.<INPUTS$}")).collect()
}

/// Every version fails up to 40% of the inputs, each in one of three ways.
fn scattered() -> Population {
    let mut generator = generator(1, &"scattered");
    let mut version = || {
        let share = generator.random_range(0.0..0.4);
        let mut answer =
            || if generator.random_bool(share) { *['a', 'b', 'x'].choose(&mut generator).unwrap() } else { '.' };
        (0..INPUTS).map(|_| answer()).collect()
    };
    (0..POPULATION).map(|_| version()).collect()
}

/// The first three have the rare, large fault.
fn scenarios() -> Vec<(&'static str, Vec<Population>)> {
    let (large, crashing, half) = ("a".repeat(60), "x".repeat(90), "a".repeat(50));
    let rare = population(&[(10, &large)]);
    let shared = |percent| population(&[(percent, &half)]);
    let dying = population(&[(40, "D"), (20, &half), (10, "..x")]);
    vec![
        ("1 in 10 fails 60%", vec![rare.clone()]),
        ("1 in 10 crashes on 90%, and most fail 1%", vec![population(&[(10, &crashing), (50, "a"), (20, ".b")])]),
        ("1 in 10 fails 60%, and 9 share a small fault", vec![population(&[(10, &large), (90, "b")])]),
        ("3 in 10 share a fault", vec![shared(30)]),
        ("6 in 10 share a fault", vec![shared(60)]),
        ("9 in 10 share a fault", vec![shared(90)]),
        ("scattered faults", vec![scattered()]),
        ("4 in 10 are dead", vec![dying.clone()]),
        ("2 problems, one flawless", vec![shared(30), population(&[])]),
        ("4 unlike problems", vec![rare, shared(60), shared(90), scattered()]),
    ]
}

fn measure(group: &Group, n: usize) -> Vec<(&'static str, Option<Estimate>)> {
    let figures = Figures::new(group, n);
    let cost = Cost::new(group, &figures, &Constants::default(), 1);
    let more = [
        ("pass_at_5", pass_at(group, 5)),
        ("c_res", cost.c_res),
        ("net_hours", cost.net_hours),
        ("break_even_hours", cost.break_even_hours()),
    ];
    estimates(&figures).into_iter().chain(more).collect()
}

struct Outcome {
    /// Among the trials in which the figure is defined.
    coverage: f64,
    median_width: f64,
}

fn simulate(problems: &[Population], attempts: usize, n: usize, trials: usize) -> IndexMap<&'static str, Outcome> {
    let of =
        |problems: Vec<Vec<&str>>| with_group(&problems.iter().map(Vec::as_slice).collect_vec(), |it| measure(it, n));
    let truths = of(problems.iter().map(|all| all.iter().map(String::as_str).collect()).collect());
    let trial = |trial: usize| {
        let mut generator = generator(1, &trial);
        let draw = |all| (0..attempts).map(|_| <[String]>::choose(all, &mut generator).unwrap().as_str()).collect();
        of(problems.iter().map(Vec::as_slice).map(draw).collect())
    };
    let trials: Vec<_> = (0..trials).into_par_iter().map(trial).collect();
    let outcome = |(figure, (name, truth)): (usize, (&'static str, Option<Estimate>))| {
        let (truth, defined) = (truth?.value, trials.iter().filter_map(|trial| trial[figure].1).collect_vec());
        let covering = defined.iter().filter(|it| it.lo <= truth + 1e-12 && truth - 1e-12 <= it.hi).count();
        let mut widths = defined.iter().map(|it| it.hi - it.lo).sorted_by(f64::total_cmp);
        let median_width = widths.nth(defined.len() / 2)?;
        Some((name, Outcome { coverage: covering as f64 / defined.len() as f64, median_width }))
    };
    truths.into_iter().enumerate().filter_map(outcome).collect()
}

#[test]
fn intervals_cover_nine_times_in_ten_at_8_versions_and_narrow_with_more() {
    let scenarios = scenarios();
    let at = |attempts, n, trials| scenarios.iter().map(|(_, all)| simulate(all, attempts, n, trials)).collect_vec();
    let (small, in_fives, large) = (at(8, 3, TRIALS), at(8, 5, TRIALS), at(64, 3, 5));
    let mut faults = Vec::new();
    println!("| figure | rare, large fault | any scenario | n = 5 | width at 8 | width at 64 |");
    for &figure in small[0].keys() {
        let least = |outcomes: &[IndexMap<&str, Outcome>]| {
            outcomes.iter().filter_map(|it| Some(it.get(figure)?.coverage)).fold(1.0, f64::min)
        };
        let width = |outcomes: &[IndexMap<&str, Outcome>]| {
            let widths = outcomes.iter().filter_map(|it| Some(it.get(figure)?.median_width));
            widths.sorted_by(f64::total_cmp).nth(outcomes.len() / 2).unwrap()
        };
        let [rare, any, fives] = [&small[..3], &small, &in_fives].map(|outcomes| 100.0 * least(outcomes));
        let [narrow, wide] = [&large, &small].map(|outcomes| width(outcomes));
        println!("| `{figure}` | {rare:.1}% | {any:.1}% | {fives:.1}% | {wide:.2} | {narrow:.2} |");
        for ((scenario, _), outcomes) in scenarios.iter().cycle().zip(small.iter().chain(&in_fives)) {
            let coverage = outcomes.get(figure).map(|it| it.coverage).filter(|&coverage| coverage < 0.9);
            faults.extend(coverage.map(|coverage| format!("{figure} covers {coverage} where {scenario}")));
        }
        faults.extend((narrow > 0.6 * wide).then(|| format!("{figure} doesn't narrow")));
    }
    assert!(faults.is_empty(), "{faults:#?}");

    // An interval from 0 to 1 would cover too. No count of 8 has a wider exact interval than 4 of 8.
    let widest_count = Estimate::of_count(4, 8);
    for (at, outcomes) in small.iter().enumerate() {
        let most = if at < 3 { 0.52 } else { widest_count.hi - widest_count.lo };
        assert!(outcomes["lambda"].median_width < most, "{}: {}", scenarios[at].0, outcomes["lambda"].median_width);
    }
}
