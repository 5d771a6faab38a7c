//! Figures worked out by hand or with SciPy, and what an interval must never do.

use itertools::Itertools;
use rand::RngExt;

use super::{estimates, pooled, with_group};
use crate::{Change, Constants, Cost, Estimate, Figures, Independence, LEVEL, Payoff, Stratum, generator};

fn value(estimate: Option<Estimate>) -> f64 {
    estimate.unwrap().value
}

#[track_caller]
fn assert_near(found: f64, expected: f64) {
    assert!((found - expected).abs() <= 1e-8 * expected.abs(), "{found}, not {expected}");
}

#[test]
fn problems_have_equal_weight_and_the_dead_rate_pools_attempts() {
    let figures = pooled(&[&["a.", "DD"], &["........", "........", "a.......", "a......."], &["D", "D"]], 3);
    assert_eq!((figures.problems, figures.problems_measured), (3, 2));
    assert_eq!(figures.dead_rate.value, 3.0 / 8.0);
    assert_eq!(value(figures.lambda), (0.5 + 0.0625) / 2.0);
    assert_eq!(figures.lambda_all.unwrap().value, (0.75 + 0.0625 + 1.0) / 3.0);
    assert_eq!(
        figures.notes()[..2],
        ["lambda is among live versions, on 2 of 3 problems", "units form on 1 of 3 problems"]
    );
}

#[test]
fn a_ratio_pools_its_top_and_bottom_over_the_problems_that_have_a_unit() {
    let voting = pooled(&[&["a...", "a...", "a..."], &["ab", "bx", ".."], &["a"]], 3).voting;
    assert_eq!([voting.silent, voting.majority_wrong, voting.catch_rate].map(value), [0.125, 0.625, 0.8]);
    assert_near(value(voting.coverage), 1.0 - 0.25 / (0.25 + 4.0 / 6.0));
}

#[test]
fn notes_say_what_holds_by_construction() {
    let figures = pooled(&[&["a.", "a.", ".."]], 3);
    assert_eq!(value(figures.voting.catch_rate), 1.0);
    assert!(figures.notes().concat().contains("catch_rate and coverage are 1 by construction"));
    assert_eq!(pooled(&[&["a.", "b.", "x."]], 3).notes(), Vec::<String>::new());
    assert!(pooled(&[&["a.", "a.", ".."]], 2).notes().concat().contains("false_alarm is 0 by construction"));
}

#[test]
fn billions_of_units_are_counted_and_not_enumerated() {
    let versions = [["a."; 100], [".."; 100]].concat();
    let all_five_wrong = (96..=100).product::<u64>() as f64 / (196..=200).product::<u64>() as f64;
    let voting = pooled(&[&versions], 5).voting;
    assert!((value(voting.silent) - all_five_wrong / 2.0).abs() < 1e-15);
    assert_eq!(value(voting.majority_wrong), 0.25);
}

#[test]
fn a_count_gets_clopper_and_pearsons_interval() {
    for (count, total, lo, hi) in [
        (7, 16, 0.197_534_140_5, 0.701_223_100_9),
        (0, 8, 0.0, 0.369_416_647_6),
        (1, 1, 0.025, 1.0),
        (1, 1000, 2.531_748_749e-5, 0.005_558_924_280),
    ] {
        let estimate = Estimate::of_count(count, total);
        assert_near(estimate.lo, lo);
        assert_near(estimate.hi, hi);
    }
}

#[test]
fn ten_times_the_inputs_leave_every_interval_as_it_was() {
    let few = ["a..x", "a...", "ab..", "....", "....", "a..b", "DDDD"];
    let many = few.map(|answers| answers.repeat(10));
    let [few, many] =
        [few.to_vec(), many.iter().map(String::as_str).collect()].map(|all| estimates(&pooled(&[&all], 3)));
    for ((_, few), (_, many)) in few.into_iter().zip(many) {
        assert_near(many.unwrap().lo, few.unwrap().lo);
        assert_near(many.unwrap().hi, few.unwrap().hi);
    }
}

#[test]
fn flawless_versions_add_no_certainty_to_a_catch_rate() {
    for flawless in [1, 7, 200] {
        let voting = pooled(&[&[vec!["a.", "b."], vec![".."; flawless]].concat()], 3).voting;
        for estimate in [voting.catch_rate, voting.coverage] {
            assert_near(estimate.unwrap().lo, Estimate::of_count(2, 2).lo);
        }
    }
}

#[test]
fn other_problems_get_a_wider_interval_of_their_own() {
    let figures = pooled(&[&["a"; 30], &["."; 30], &["."; 30]], 3);
    let these = figures.lambda.unwrap();
    let others = figures.lambda_other_problems.unwrap();
    assert!(these.lo > 0.3 && these.hi < 0.4 && others.lo < 0.01 && others.hi > 0.9, "{these:?} {others:?}");
    assert!(pooled(&[&["a", "."]], 3).lambda_other_problems.is_none());
}

#[test]
fn the_binomial_tail_is_exact_on_either_side_of_the_mean() {
    let test = |versions: &[String]| {
        with_group(&[&versions.iter().map(String::as_str).collect_vec()], |group| Independence::new(group, 3, 1))
    };
    let failing = |from: usize, count: usize| format!("{:.<4000}", ".".repeat(from) + &"a".repeat(count));
    // All 2,000 coincide, where 1,000 are expected: far past where a float can hold p.
    let together = test(&[failing(0, 2000), failing(0, 2000)]);
    assert_eq!((together.coincident, together.expected), (Some(2000), Some(1000.0)));
    assert_near(together.z.unwrap(), 1000.0 / 750_f64.sqrt());
    assert_near(together.log10_p.unwrap(), -251.6007156);
    assert_near(test(&[failing(0, 2000), failing(1030, 2000)]).log10_p.unwrap(), -0.06175088433);
    assert_eq!(test(&[failing(0, 10), failing(10, 10)]).log10_p, Some(0.0));
    for certain in [[failing(0, 4000), failing(0, 4000)], [failing(0, 5), failing(0, 0)]] {
        assert_eq!((test(&certain).z, test(&certain).log10_p), (None, None));
    }
}

#[test]
fn the_state_changes_where_the_interval_of_net_hours_leaves_zero() {
    let versions = [["a.", ".b", "x.", "DD"].repeat(4), vec![".."; 10]].concat();
    let cost = |fault_hours| {
        let constants = Constants { fault_hours, ..Constants::default() };
        with_group(&[&versions], |group| Cost::new(group, &Figures::new(group, 3), &constants, 1))
    };
    let Estimate { lo, hi, .. } = cost(3.0).break_even_hours().unwrap();
    assert!(cost(lo).net_hours.unwrap().hi.abs() < 1e-9 && cost(hi).net_hours.unwrap().lo.abs() < 1e-9);
    let states = [0.99 * lo, 1.01 * lo, 0.99 * hi, 1.01 * hi].map(|hours| cost(hours).payoff(hours));
    assert_eq!(states, [Payoff::DoesNotPay, Payoff::Undetermined, Payoff::Undetermined, Payoff::Pays]);
}

#[test]
fn the_permutation_test_is_fishers_exact_test_on_counts() {
    let counts = |dead: usize, of: usize| (0..of).map(|at| f64::from(at < dead)).collect();
    let change =
        |baseline, run, of| Change::new(&[Stratum { baseline: counts(baseline, of), run: counts(run, of) }], 0.025);
    let small = change(0, 4, 8).unwrap();
    assert_near(small.p_value, 70.0 / 1820.0);
    assert_eq!((small.is_worse, small.detectable), (false, Some(5.0 / 8.0)));
    assert!((change(5, 12, 30).unwrap().p_value - 0.0420).abs() < 0.005);
    assert_eq!(change(0, 3, 3).unwrap().detectable, None);
}

#[test]
fn runs_of_one_model_are_rarely_called_worse() {
    let mut generator = generator(1, &"same model");
    let mut draw = |count, chance| (0..count).map(|_| if generator.random_bool(chance) { 0.9 } else { 0.01 }).collect();
    let mut stratum = |(baseline, run, chance)| Stratum { baseline: draw(baseline, chance), run: draw(run, chance) };
    // The run has more of the hard problem, which a test without strata would take for a change.
    let changes = (0..400).map(|_| Change::new(&[(6, 3, 0.1), (3, 6, 0.7)].map(&mut stratum), LEVEL).unwrap());
    assert!(changes.filter(|change| change.is_worse).count() <= 20);
}
