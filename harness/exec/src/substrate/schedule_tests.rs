//! The scheduler's rules, on a fake substrate where each input says what its call does. No test waits for a clock.

use std::sync::Mutex;
use std::time::Duration;

use bytes::Bytes;
use itertools::Itertools;
use nxlab_core::error::Result;
use proptest::prelude::*;

use super::{Scheduler, is_a_time_out};
use crate::substrate::{Batch, Budget, Failure, Limits, LoadedVersion, Outcome};
use Behaviour::{Answers, Crashes, FillsMemory, Hangs};
use FirstTry::{Native, OnWasm};

const WHOLE_TIME: Duration = Limits::DEFAULT.call_time;
/// The default fuel is worth this much time.
const FUEL_TIME: Duration = Duration::from_millis(10);
const ANSWER: Outcome = Ok(Bytes::new());

/// What a call does, and after how many milliseconds.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Behaviour {
    Answers(u64),
    Crashes(u64),
    FillsMemory(u64),
    Hangs,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum FirstTry {
    Native,
    /// Each input that needs more than [`FUEL_TIME`] has run out of fuel before the scheduler starts.
    OnWasm,
}

/// One call that the scheduler made.
#[derive(Clone, Copy, Debug, PartialEq)]
struct LoggedCall {
    index: usize,
    allowed: Duration,
    cost: Duration,
}

/// An input is an index into `behaviours`.
struct FakeVersion<'a> {
    behaviours: &'a [Behaviour],
    calls: Mutex<Vec<LoggedCall>>,
}

struct ScheduledRun {
    outcomes: Vec<Outcome>,
    calls: Vec<LoggedCall>,
}

impl Behaviour {
    fn duration(self) -> Duration {
        match self {
            Answers(millis) | Crashes(millis) | FillsMemory(millis) => Duration::from_millis(millis),
            Hangs => Duration::MAX,
        }
    }

    fn outcome_within(self, allowed: Duration) -> Outcome {
        let ends = self.duration() <= allowed;
        match self {
            Answers(_) if ends => ANSWER,
            Crashes(_) if ends => Err(Failure::Abort),
            FillsMemory(_) if ends => Err(Failure::Memory),
            _ => Err(Failure::CpuBackstop),
        }
    }
}

impl LoadedVersion for FakeVersion<'_> {
    fn run(&self, inputs: &[&[u8]], budget: &Budget) -> Result<Batch> {
        let mut batch = Batch::default();
        while let Some(rest) = batch.rest(inputs, budget) {
            let index = usize::from_le_bytes(rest[0].try_into().unwrap());
            let behaviour = self.behaviours[index];
            let cost = behaviour.duration().min(budget.time);
            batch.push(behaviour.outcome_within(budget.time), cost);
            self.calls.lock().unwrap().push(LoggedCall { index, allowed: budget.time, cost });
        }
        Ok(batch)
    }
}

impl ScheduledRun {
    fn seconds(&self) -> f64 {
        self.calls.iter().map(|call| call.cost).sum::<Duration>().as_secs_f64()
    }

    fn called_inputs(&self) -> Vec<usize> {
        self.calls.iter().map(|call| call.index).collect()
    }

    fn allowed_millis(&self) -> Vec<u128> {
        self.calls.iter().map(|call| call.allowed.as_millis()).collect()
    }
}

fn schedule_within(limits: &Limits, behaviours: &[Behaviour], first_try: FirstTry) -> ScheduledRun {
    let encoded = (0..behaviours.len()).map(usize::to_le_bytes).collect_vec();
    let inputs = encoded.iter().map(|bytes| bytes.as_slice()).collect_vec();
    let version = FakeVersion { behaviours, calls: Mutex::default() };
    let scheduler = Scheduler::new(&version, &inputs, limits, limits.slow_time.unwrap());
    let outcomes = scheduler.run(|index| first_try == OnWasm && behaviours[index].duration() > FUEL_TIME).unwrap();
    ScheduledRun { outcomes, calls: version.calls.into_inner().unwrap() }
}

fn schedule(behaviours: &[Behaviour], first_try: FirstTry) -> ScheduledRun {
    schedule_within(&Limits::DEFAULT, behaviours, first_try)
}

#[track_caller]
fn assert_only_the_hangs_fail(behaviours: &[Behaviour]) {
    for first_try in [Native, OnWasm] {
        let outcomes = schedule(behaviours, first_try).outcomes;
        assert_eq!(outcomes.len(), behaviours.len());
        for (outcome, &behaviour) in outcomes.iter().zip(behaviours) {
            let is_as_expected = if behaviour == Hangs { is_a_time_out(outcome) } else { outcome.is_ok() };
            assert!(is_as_expected, "{behaviour:?} gave {outcome:?} after a first try {first_try:?}");
        }
    }
}

mod second_tries {
    use super::*;

    proptest! {
        #![proptest_config(nxlab_testing::seeded(300))]

        #[test]
        fn a_version_that_always_returns_in_time_has_no_time_out(
            behaviours in prop::collection::vec((0..2000_u64).prop_map(Answers), 1..100)
        ) {
            assert_only_the_hangs_fail(&behaviours);
        }
    }

    #[test]
    fn an_input_that_ends_is_called_once() {
        let behaviours = [Answers(0), Answers(1500), Crashes(0), Answers(50)];
        for first_try in [Native, OnWasm] {
            let run = schedule(&behaviours, first_try);
            assert_eq!(run.outcomes, [ANSWER, ANSWER, Err(Failure::Abort), ANSWER]);
            assert_eq!(run.called_inputs().into_iter().sorted().collect_vec(), [0, 1, 2, 3]);
        }
    }

    #[test]
    fn they_go_in_order_with_the_whole_time_until_one_uses_it_up() {
        let behaviours = [vec![Answers(20); 5], vec![Hangs; 100]].concat();
        let run = schedule(&behaviours, OnWasm);
        let with_the_whole_time = run.calls.iter().filter(|call| call.allowed == WHOLE_TIME).map(|call| call.index);
        assert_eq!(with_the_whole_time.collect_vec(), [0, 1, 2, 3, 4, 5]);
    }

    #[test]
    fn without_fuel_the_first_tries_after_a_hang_are_brief() {
        let run = schedule(&[Answers(0), Hangs, Answers(0), Answers(100)], Native);
        assert_eq!(run.called_inputs(), [0, 1, 2, 3, 3]);
        assert_eq!(run.allowed_millis(), [2000, 2000, 15, 15, 2000]);
        assert_eq!(run.outcomes, [ANSWER, Err(Failure::CpuBackstop), ANSWER, ANSWER]);
    }

    #[test]
    fn costs_that_rise_past_the_limit_meet_no_edge_that_load_could_move() {
        for step in [300, 450, 600] {
            assert_only_the_hangs_fail(&(0..10).map(|index| Answers(index * step)).collect_vec());
        }
    }

    #[test]
    fn a_crash_stands_only_in_a_version_that_is_left_with_no_time_out() {
        assert_eq!(schedule(&[Crashes(50), Answers(50)], OnWasm).outcomes, [Err(Failure::Abort), ANSWER]);
        assert_eq!(schedule(&[Crashes(50), Hangs], OnWasm).outcomes, [Err(Failure::Fuel), Err(Failure::Fuel)]);
    }

    #[test]
    fn filling_the_memory_after_running_out_of_fuel_stays_a_time_out() {
        assert_eq!(schedule(&[FillsMemory(300)], OnWasm).outcomes, [Err(Failure::Fuel)]);
    }
}

mod sampling {
    use super::*;

    proptest! {
        #![proptest_config(nxlab_testing::seeded(300))]

        #[test]
        fn among_few_hangs_every_slow_call_is_found(
            behaviours in prop::collection::vec(prop_oneof![Just(Hangs), (0..1000_u64).prop_map(Answers)], 1..9)
        ) {
            assert_only_the_hangs_fail(&behaviours);
        }
    }

    #[test]
    fn no_number_of_hangs_in_front_fails_the_slow_calls_behind_them() {
        for hangs in 0..40 {
            assert_only_the_hangs_fail(&[vec![Hangs; hangs], vec![Answers(100); 12]].concat());
        }
    }

    #[test]
    fn slow_calls_are_found_among_many_hangs() {
        let mut ten = [Answers(0); 10];
        ten[0] = Hangs;
        ten[4] = Answers(50);
        assert_only_the_hangs_fail(&ten.repeat(200));
    }

    #[test]
    fn only_a_sample_of_many_hangs_is_waited_for() {
        let mut ten = [Answers(0); 10];
        ten[3] = Hangs;
        let run = schedule(&ten.repeat(200), OnWasm);
        assert_eq!(run.outcomes.iter().filter(|outcome| **outcome == Err(Failure::Fuel)).count(), 200);
        assert!(run.seconds() < 4.5, "{}", run.seconds());
    }

    #[test]
    fn the_sample_is_twelve_tries_whose_time_falls_to_a_sixteenth() {
        let run = schedule(&[Hangs; 200], OnWasm);
        assert_eq!(run.allowed_millis(), [vec![2000, 666, 222], vec![125; 10]].concat());
        assert!(run.called_inputs().iter().all_unique());
    }

    #[test]
    fn the_sample_is_spread_over_the_inputs() {
        let run = schedule(&[Hangs; 200], OnWasm);
        let quarters = run.calls[1..].iter().map(|call| call.index / 50).sorted().dedup();
        assert_eq!(quarters.collect_vec(), [0, 1, 2, 3]);
    }

    #[test]
    fn each_of_a_few_hangs_gets_the_whole_time() {
        assert_eq!(schedule(&[Hangs; 4], OnWasm).allowed_millis(), [2000; 4]);
    }

    #[test]
    fn an_answer_in_the_sample_earns_twelve_more_tries() {
        let mut behaviours = [Hangs; 200];
        let among_hangs = schedule(&behaviours, OnWasm);
        let first_sampled = among_hangs.calls[1].index;
        behaviours[first_sampled] = Answers(20);
        let run = schedule(&behaviours, OnWasm);
        assert_eq!(run.outcomes[first_sampled], ANSWER);
        // The answer's call comes on top of the twelve.
        assert_eq!(run.calls.len(), among_hangs.calls.len() + 1 + 12);
    }

    #[test]
    fn every_try_gets_four_times_the_slowest_answer() {
        let run = schedule(&[vec![Answers(400)], vec![Hangs; 200]].concat(), OnWasm);
        assert_eq!(run.allowed_millis(), [vec![2000; 2], vec![1600; 12]].concat());
    }

    #[test]
    fn filling_the_memory_is_sampled_and_reported_as_memory() {
        let run = schedule(&[FillsMemory(300); 200], Native);
        assert_eq!(run.outcomes, vec![Err(Failure::Memory); 200]);
        assert!(run.seconds() < 6.0, "{}", run.seconds());
    }

    #[test]
    fn a_crash_that_comes_late_is_a_time_out_and_earns_no_time() {
        let run = schedule(&[Crashes(1200); 200], OnWasm);
        assert_eq!(run.outcomes, vec![Err(Failure::Fuel); 200]);
        assert!(run.seconds() < 4.5, "{}", run.seconds());
        assert_eq!(schedule(&[Crashes(50); 200], OnWasm).outcomes, vec![Err(Failure::Abort); 200]);
    }

    #[test]
    fn among_hangs_slow_crashes_stay_time_outs_on_a_machine_of_any_speed() {
        for slowness in 1..8 {
            let behaviour = |index: u64| if index % 10 == 3 { Hangs } else { Crashes((20 + index % 100) * slowness) };
            let run = schedule(&(0..2000).map(behaviour).collect_vec(), OnWasm);
            assert_eq!(run.outcomes, vec![Err(Failure::Fuel); 2000]);
            assert!(run.seconds() < 10.0, "{}", run.seconds());
        }
    }

    #[test]
    fn late_crashes_are_sampled_without_fuel_too() {
        let run = schedule(&[Crashes(1200); 200], Native);
        assert!(run.outcomes.iter().all(Outcome::is_err));
        assert!(run.seconds() < 8.0, "{}", run.seconds());
    }
}

mod slow_time {
    use super::*;

    const TEN_SECONDS: Limits = Limits { slow_time: Some(Duration::from_secs(10)), ..Limits::DEFAULT };

    fn is_too_slow(behaviours: &[Behaviour], first_try: FirstTry) -> bool {
        schedule_within(&TEN_SECONDS, behaviours, first_try).outcomes.contains(&Err(Failure::TooSlow))
    }

    #[test]
    fn a_version_is_stopped_once_it_has_used_up_its_allowance() {
        for first_try in [Native, OnWasm] {
            assert!(!is_too_slow(&[Answers(500); 20], first_try));
            // Twelve seconds are too close to the allowance for the pace to stop it sooner.
            let run = schedule_within(&TEN_SECONDS, &[Answers(500); 24], first_try);
            assert_eq!(run.outcomes, [vec![ANSWER; 21], vec![Err(Failure::TooSlow); 3]].concat());
            assert_eq!(run.calls.len(), 21);
        }
    }

    #[test]
    fn a_hopeless_pace_ends_the_batch_early_and_fails_no_input() {
        for first_try in [Native, OnWasm] {
            let run = schedule(&[Answers(500); 2000], first_try);
            assert!(run.outcomes.iter().all(|outcome| matches!(outcome, Ok(_) | Err(Failure::TooSlow))));
            assert!(run.outcomes.contains(&Err(Failure::TooSlow)));
            assert!(run.seconds() < 100.0, "{}", run.seconds());
        }
    }

    #[test]
    fn slow_edge_cases_are_not_taken_for_the_pace() {
        assert_only_the_hangs_fail(&[vec![Answers(1000); 50], vec![Answers(0); 2000]].concat());
    }

    #[test]
    fn calls_within_their_fuel_use_none_of_it() {
        assert!(!is_too_slow(&[Answers(10); 4000], Native));
        assert!(is_too_slow(&[Answers(11); 4000], Native));
    }

    #[test]
    fn a_version_that_only_hangs_is_never_too_slow() {
        let limits = Limits { slow_time: Some(Duration::from_secs(1)), ..Limits::DEFAULT };
        for first_try in [Native, OnWasm] {
            let run = schedule_within(&limits, &[Hangs; 200], first_try);
            assert!(run.seconds() > 4.0, "{}", run.seconds());
            assert!(run.outcomes.iter().all(is_a_time_out));
        }
    }

    #[test]
    fn hangs_use_it_up_in_the_time_that_slow_answers_have_earned_them() {
        assert!(is_too_slow(&[vec![Answers(1000)], vec![Hangs; 200]].concat(), OnWasm));
    }

    #[test]
    fn the_allowance_is_for_each_4096_inputs() {
        let with_fifteen_slow_seconds =
            |inputs: usize| [vec![Answers(0); inputs - 30], vec![Answers(500); 30]].concat();
        assert!(is_too_slow(&with_fifteen_slow_seconds(4096), OnWasm));
        assert!(!is_too_slow(&with_fifteen_slow_seconds(4097), OnWasm));
    }
}

mod stop_at_failure {
    use super::*;

    const STOPPING: Limits = Limits { stop_at_failure: true, ..Limits::DEFAULT };

    #[test]
    fn nothing_is_called_after_the_first_failure() {
        let failures =
            [(Crashes(0), Failure::Abort), (FillsMemory(300), Failure::Memory), (Hangs, Failure::CpuBackstop)];
        for (behaviour, failure) in failures {
            let run = schedule_within(&STOPPING, &[Answers(0), behaviour, Answers(0), Hangs], Native);
            assert_eq!(run.outcomes, [ANSWER, Err(failure)]);
            assert_eq!(run.called_inputs(), [0, 1]);
            assert_eq!(run.allowed_millis(), [2000; 2]);
        }
    }

    #[test]
    fn running_out_of_fuel_is_a_failure_only_after_a_second_try() {
        assert_eq!(schedule_within(&STOPPING, &[Answers(0), Answers(1500)], OnWasm).outcomes, [ANSWER, ANSWER]);
        let run = schedule_within(&STOPPING, &[Answers(0), Hangs], OnWasm);
        assert_eq!(run.outcomes, [ANSWER, Err(Failure::Fuel)]);
        assert_eq!(run.allowed_millis(), [2000; 2]);
    }

    #[test]
    fn an_earlier_failure_saves_the_second_try() {
        let run = schedule_within(&STOPPING, &[Crashes(0), Hangs], OnWasm);
        assert_eq!(run.outcomes, [Err(Failure::Abort)]);
        assert_eq!(run.called_inputs(), [0]);
    }

    #[test]
    fn a_pause_to_look_at_the_pace_is_no_failure() {
        assert_eq!(schedule_within(&STOPPING, &[Answers(1000); 100], Native).outcomes, vec![ANSWER; 100]);
    }
}
