//! The schedule, on a sample whose calls take the times that a test gives them.

use std::sync::Mutex;
use std::time::Duration;

use bytes::Bytes;
use itertools::Itertools;
use nxlab_core::error::Result;
use nxlab_exec::substrate::{Batch, Budget, Failure, Limits, LoadedVersion, Outcome};
use proptest::prelude::*;

use super::schedule::{InputSet, Schedule, Timing};
use crate::record::{SampleVerdict, SetVerdict, Status};

const HANG: u64 = 1_000_000;

/// Each call is right unless it is the one at `wrong`.
struct Sample {
    milliseconds: Vec<u64>,
    wrong: Option<usize>,
    spent: Mutex<Duration>,
}

impl LoadedVersion for Sample {
    fn run(&self, inputs: &[&[u8]], budget: &Budget) -> Result<Batch> {
        let mut batch = Batch::for_inputs(inputs);
        while let Some([input, ..]) = batch.rest(inputs, budget) {
            let time = Duration::from_millis(self.milliseconds[usize::from(input[0])]);
            let outcome = if time > budget.time { Err(Failure::CpuBackstop) } else { Ok(Bytes::new()) };
            batch.push(outcome, time.min(budget.time));
        }
        *self.spent.lock().unwrap() += batch.total_cost;
        Ok(batch)
    }
}

impl Sample {
    fn taking(milliseconds: &[u64]) -> Self {
        Self { milliseconds: milliseconds.to_vec(), wrong: None, spent: Mutex::default() }
    }

    fn run_beside(&self, reference_milliseconds: &[u64], timing: Timing) -> (Vec<Outcome>, SetVerdict) {
        let inputs = (0..self.milliseconds.len()).map(|index| [index as u8]).collect_vec();
        let set = InputSet {
            start: 0,
            inputs: inputs.iter().map(|input| input.as_slice()).collect(),
            reference_times: reference_milliseconds.iter().copied().map(Duration::from_millis).collect(),
            accepts: &|index, _| Some(index) != self.wrong,
        };
        Schedule::new(self, &set, Limits::DEFAULT.budget(), timing).run().unwrap()
    }

    /// The reference takes no time.
    fn judged(&self, timing: Timing) -> (Vec<Outcome>, SetVerdict) {
        self.run_beside(&vec![0; self.milliseconds.len()], timing)
    }
}

#[test]
fn a_call_gets_a_second_or_four_times_what_the_reference_took_on_that_input() {
    let first_failure = |times: [u64; 2]| Sample::taking(&times).run_beside(&[0, 500], Timing::Bounded).1.first_failure;
    assert_eq!(first_failure([1000, 2000]), None);
    assert_eq!(first_failure([1001, 2000]), Some(0));
    assert_eq!(first_failure([1000, 2001]), Some(1));
}

#[test]
fn a_set_that_takes_over_a_minute_is_a_timeout() {
    assert_eq!(Sample::taking(&[900; 68]).judged(Timing::Bounded).1.status, Status::Pass);
    let (outcomes, verdict) = Sample::taking(&[900; 80]).judged(Timing::Bounded);
    assert_eq!(verdict.status, Status::Timeout);
    assert_eq!(outcomes[79], Err(Failure::CutShort));
}

#[test]
fn a_sample_that_always_hangs_costs_under_two_seconds() {
    let sample = Sample::taking(&[HANG; 200]);
    let (outcomes, verdict) = sample.judged(Timing::Bounded);
    assert_eq!(verdict.status, Status::Fail);
    assert_eq!(outcomes.iter().filter(|outcome| **outcome == Err(Failure::CutShort)).count(), 199);
    assert!(*sample.spent.lock().unwrap() < Duration::from_secs(2));
}

proptest! {
    #![proptest_config(nxlab_testing::seeded(500))]

    #[test]
    fn the_bound_changes_no_verdict_and_a_replay_on_another_machine_changes_nothing(
        milliseconds in prop::collection::vec(prop::sample::select(vec![0, 0, 0, 10, 30, 900, 1200, HANG]), 0..120),
        wrong in prop::option::of(0..120_usize),
        halves in 1..7_u64,
    ) {
        let sample = Sample { wrong, ..Sample::taking(&milliseconds) };
        let (outcomes, verdict) = sample.judged(Timing::Bounded);
        let (_, exhaustive) = sample.judged(Timing::Exhaustive);
        prop_assert_eq!((verdict.status, verdict.first_failure), (exhaustive.status, exhaustive.first_failure));

        let times = milliseconds.iter().map(|time| time * halves / 2).collect_vec();
        let earlier = SampleVerdict { base: verdict.clone(), plus: SetVerdict::PASS };
        let replayed = Sample { wrong, ..Sample::taking(&times) }.judged(Timing::Replayed(Some(&earlier)));
        prop_assert_eq!(replayed, (outcomes, verdict));
    }
}
