//! How often the intervals hold the truth. `cargo test --package nxlab-stats coverage -- --nocapture` prints the table of
//! docs/metrics.md.

use indexmap::IndexMap;
use itertools::{Itertools, chain};
use rand::RngExt;
use rand::seq::IndexedRandom;
use rayon::prelude::*;

use super::capability::band_estimates;
use super::{estimates, with_group};
use crate::capability::IntervalOver;
use crate::{Constants, Cost, Estimate, Figures, Group, generator, pass_at};

const TRIALS: usize = 500;
const INPUTS: usize = 100;
/// A population is so large that its figures are the truth, to well within an interval's width.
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

/// The first of the [`scenarios`] have the rare, large fault.
const RARE_FAULT_SCENARIOS: usize = 3;

/// Each scenario has a name, and a population for each of its problems.
fn scenarios() -> Vec<(&'static str, Vec<Population>)> {
    let large = "a".repeat(60);
    let crashing = "x".repeat(90);
    let half = "a".repeat(50);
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
    chain!(estimates(&figures), more, band_estimates(group, n, IntervalOver::Versions)).collect()
}

/// How one figure's intervals did over the trials in which the figure is defined.
struct IntervalQuality {
    coverage: f64,
    median_width: f64,
}

/// The quality of the intervals in one scenario, by figure.
type Simulation = IndexMap<&'static str, IntervalQuality>;

fn simulate(problems: &[Population], attempts: usize, n: usize, trials: usize) -> Simulation {
    let measure_versions = |problems: Vec<Vec<&str>>| {
        let problems = problems.iter().map(Vec::as_slice).collect_vec();
        with_group(&problems, |group| measure(group, n))
    };
    let run_trial = |trial: usize| {
        let mut generator = generator(1, &trial);
        let mut samples = Vec::new();
        for population in problems {
            samples.push((0..attempts).map(|_| population.choose(&mut generator).unwrap().as_str()).collect());
        }
        measure_versions(samples)
    };
    let truths = measure_versions(problems.iter().map(|all| all.iter().map(String::as_str).collect()).collect());
    let trials: Vec<_> = (0..trials).into_par_iter().map(run_trial).collect();

    let mut simulation = Simulation::new();
    for (position, (figure, truth)) in truths.into_iter().enumerate() {
        let estimates = trials.iter().filter_map(|trial| trial[position].1).collect_vec();
        if let Some(truth) = truth
            && !estimates.is_empty()
        {
            simulation.insert(figure, quality(&estimates, truth.value));
        }
    }
    simulation
}

fn quality(estimates: &[Estimate], truth: f64) -> IntervalQuality {
    let covers = |estimate: &&Estimate| estimate.lo <= truth + 1e-12 && truth - 1e-12 <= estimate.hi;
    let widths = estimates.iter().map(|estimate| estimate.hi - estimate.lo).sorted_by(f64::total_cmp).collect_vec();
    IntervalQuality {
        coverage: estimates.iter().filter(covers).count() as f64 / estimates.len() as f64,
        median_width: widths[widths.len() / 2],
    }
}

fn lowest_coverage(figure: &str, simulations: &[Simulation]) -> f64 {
    simulations.iter().filter_map(|simulation| Some(simulation.get(figure)?.coverage)).fold(1.0, f64::min)
}

fn median_width(figure: &str, simulations: &[Simulation]) -> f64 {
    let widths = simulations.iter().filter_map(|simulation| Some(simulation.get(figure)?.median_width));
    widths.sorted_by(f64::total_cmp).nth(simulations.len() / 2).unwrap()
}

#[test]
#[expect(clippy::print_stdout, reason = "it prints the table of docs/metrics.md")]
fn intervals_cover_nine_times_in_ten_at_8_versions_and_narrow_with_more() {
    let scenarios = scenarios();
    let simulate_all = |attempts, n, trials| {
        scenarios.iter().map(|(_, problems)| simulate(problems, attempts, n, trials)).collect_vec()
    };
    let small = simulate_all(8, 3, TRIALS);
    let in_fives = simulate_all(8, 5, TRIALS);
    let large = simulate_all(64, 3, 5);
    let mut faults = Vec::new();
    println!("| figure | rare, large fault | any scenario | n = 5 | width at 8 | width at 64 |");
    for &figure in small[0].keys() {
        let rare = 100.0 * lowest_coverage(figure, &small[..RARE_FAULT_SCENARIOS]);
        let any = 100.0 * lowest_coverage(figure, &small);
        let fives = 100.0 * lowest_coverage(figure, &in_fives);
        let wide = median_width(figure, &small);
        let narrow = median_width(figure, &large);
        println!("| `{figure}` | {rare:.1}% | {any:.1}% | {fives:.1}% | {wide:.2} | {narrow:.2} |");
        for ((scenario, _), simulation) in scenarios.iter().cycle().zip(small.iter().chain(&in_fives)) {
            if let Some(&IntervalQuality { coverage, .. }) = simulation.get(figure)
                && coverage < 0.9
            {
                faults.push(format!("{figure} covers {coverage} where {scenario}"));
            }
        }
        if narrow > 0.6 * wide {
            faults.push(format!("{figure} doesn't narrow"));
        }
    }
    assert!(faults.is_empty(), "{faults:#?}");

    // An interval from 0 to 1 would cover too. No count of 8 has a wider exact interval than 4 of 8.
    let widest_count = Estimate::of_count(4, 8);
    for (position, ((scenario, _), simulation)) in scenarios.iter().zip(&small).enumerate() {
        let max_width = if position < RARE_FAULT_SCENARIOS { 0.52 } else { widest_count.hi - widest_count.lo };
        let width = simulation["lambda"].median_width;
        assert!(width < max_width, "{scenario}: {width}");
    }
}
