//! The schedule on a substrate whose every input states what it costs.

use std::sync::Mutex;
use std::time::Duration;

use bytes::Bytes;
use nxlab_core::error::Result;
use proptest::prelude::*;

use super::Scheduler;
use crate::substrate::{Batch, Budget, Failure, Limits, Loaded, Outcome};

const HANG: u32 = u32::MAX;

/// Takes each input for a number of milliseconds, and adds up the time that it is made to spend.
#[derive(Default)]
struct Fake {
    spent: Mutex<Duration>,
    crashes: bool,
}

impl Loaded for Fake {
    fn run(&self, inputs: &[&[u8]], budget: &Budget) -> Result<Batch> {
        let mut batch = Batch::default();
        while let Some(rest) = batch.rest(inputs, budget) {
            let needed = Duration::from_millis(u32::from_le_bytes(rest[0].try_into().unwrap()).into());
            let outcome = match (needed > budget.time, self.crashes) {
                (true, _) => Err(Failure::CpuBackstop),
                (false, true) => Err(Failure::Abort),
                (false, false) => Ok(Bytes::new()),
            };
            batch.push(outcome, needed.min(budget.time));
        }
        *self.spent.lock().unwrap() += batch.total_cost;
        Ok(batch)
    }
}

impl Fake {
    /// With `is_screened`, each input that needs over 10 ms has run out of fuel first.
    fn judge(&self, milliseconds: &[u32], is_screened: bool) -> Vec<Outcome> {
        let encoded: Vec<_> = milliseconds.iter().map(|cost| cost.to_le_bytes()).collect();
        let inputs: Vec<&[u8]> = encoded.iter().map(|bytes| &bytes[..]).collect();
        let schedule = Scheduler::new(self, &inputs, &Limits::DEFAULT, Limits::DEFAULT.slow_time.unwrap());
        schedule.run(|at| is_screened && milliseconds[at] > 10).unwrap()
    }

    fn seconds(&self) -> f64 {
        self.spent.lock().unwrap().as_secs_f64()
    }
}

#[track_caller]
fn only_the_hangs_fail(milliseconds: &[u32]) {
    for is_screened in [false, true] {
        let outcomes = Fake::default().judge(milliseconds, is_screened);
        for (outcome, &cost) in outcomes.iter().zip(milliseconds) {
            let is_as_expected = outcome.as_ref().map_or_else(|it| it.is_timeout() && cost == HANG, |_| cost != HANG);
            assert!(is_as_expected, "{cost} ms gave {outcome:?}");
        }
    }
}

proptest! {
    #![proptest_config(nxlab_testing::seeded(300))]

    #[test]
    fn a_version_that_always_returns_in_time_has_no_time_out(costs in prop::collection::vec(0..2000_u32, 1..100)) {
        only_the_hangs_fail(&costs);
    }

    #[test]
    fn among_few_hangs_every_slow_call_is_found(costs in prop::collection::vec(prop_oneof![Just(HANG), 0..1000_u32], 1..9)) {
        only_the_hangs_fail(&costs);
    }
}

#[test]
fn no_number_of_hangs_in_front_fails_the_slow_calls_behind_them() {
    for hangs in 0..40 {
        only_the_hangs_fail(&[vec![HANG; hangs], vec![100; 12]].concat());
    }
}

#[test]
fn slow_calls_are_found_among_many_hangs() {
    let cost = |at: usize| [HANG, 0, 0, 0, 50, 0, 0, 0, 0, 0][at % 10];
    only_the_hangs_fail(&(0..2000).map(cost).collect::<Vec<_>>());
}

#[test]
fn costs_that_rise_past_the_limit_meet_no_edge_that_load_could_move() {
    for step in [300, 450, 600] {
        only_the_hangs_fail(&(0..10).map(|at| at * step).collect::<Vec<_>>());
    }
}

#[test]
fn only_a_sample_of_many_hangs_is_waited_for() {
    let costs: Vec<u32> = (0..2000).map(|at| if at % 10 == 3 { HANG } else { 0 }).collect();
    let fake = Fake::default();
    assert_eq!(fake.judge(&costs, true).iter().filter(|it| **it == Err(Failure::Fuel)).count(), 200);
    assert!(fake.seconds() < 4.5, "{}", fake.seconds());
}

#[test]
fn a_crash_that_comes_late_is_a_time_out_and_earns_no_time() {
    let fake = Fake { crashes: true, ..Fake::default() };
    assert_eq!(fake.judge(&[1200; 200], true), vec![Err(Failure::Fuel); 200]);
    assert!(fake.seconds() < 4.5, "{}", fake.seconds());
    assert_eq!(fake.judge(&[50; 200], true), vec![Err(Failure::Abort); 200]);
}

#[test]
fn among_hangs_slow_crashes_stay_time_outs_on_a_machine_of_any_speed() {
    for slowness in 1..8 {
        let cost = |at: u32| if at % 10 == 3 { HANG } else { (20 + at % 100) * slowness };
        let costs: Vec<u32> = (0..2000).map(cost).collect();
        let fake = Fake { crashes: true, ..Fake::default() };
        assert_eq!(fake.judge(&costs, true), vec![Err(Failure::Fuel); 2000]);
        assert!(fake.seconds() < 10.0, "{}", fake.seconds());
    }
}

#[test]
fn late_crashes_are_sampled_without_fuel_too() {
    let fake = Fake { crashes: true, ..Fake::default() };
    assert!(fake.judge(&[1200; 200], false).iter().all(Outcome::is_err));
    assert!(fake.seconds() < 8.0, "{}", fake.seconds());
}

#[test]
fn a_hopeless_pace_ends_the_batch_early_and_fails_no_input() {
    for is_screened in [false, true] {
        let fake = Fake::default();
        let outcomes = fake.judge(&[500; 2000], is_screened);
        assert!(outcomes.iter().all(|outcome| matches!(outcome, Ok(_) | Err(Failure::TooSlow))));
        assert!(outcomes.contains(&Err(Failure::TooSlow)));
        assert!(fake.seconds() < 100.0, "{}", fake.seconds());
    }
}

#[test]
fn slow_edge_cases_are_not_taken_for_the_pace() {
    only_the_hangs_fail(&[vec![1000; 50], vec![0; 2000]].concat());
}
