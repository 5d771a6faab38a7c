//! Each threshold, just under it and at it.

use jiff::SignedDuration;

use super::*;
use crate::evidence::{Agreement, GateOutcome, Mark, MarkKind};
use crate::{Assessment, Mode};

fn at(seconds: i64) -> Timestamp {
    Timestamp::UNIX_EPOCH + SignedDuration::from_secs(seconds)
}

/// One run a second for each letter: pass, fail, inconclusive, bypass, override, false Positive, false Negative.
fn runs(letters: &str) -> Vec<GateRun> {
    let run = |(letter, id): (char, usize)| {
        let (outcome, mark) = match letter {
            'p' => (GateOutcome::Pass, None),
            'f' => (GateOutcome::Fail, None),
            'i' => (GateOutcome::Inconclusive, None),
            'b' => (GateOutcome::Bypass, None),
            'o' => (GateOutcome::Fail, Some(MarkKind::Override)),
            'P' => (GateOutcome::Fail, Some(MarkKind::FalsePositive)),
            _ => (GateOutcome::Pass, Some(MarkKind::FalseNegative)),
        };
        let at = at(id as i64);
        let assessment = Assessment::new(Some(1), None, &GateSettings::default());
        let marks = Vec::from_iter(mark.map(|mark| Mark { mark, at, why: String::new() }));
        let run = GateRun::starting("t", Mode::Standard, &assessment, None).unwrap();
        GateRun { id, at, outcome, marks, seconds: Some(1.0), agreement: Some(Agreement::Yes), ..run }
    };
    letters.chars().zip(1..).map(run).collect()
}

fn changed(letters: &str, change: impl Fn(&mut GateRun)) -> Vec<GateRun> {
    let mut runs = runs(letters);
    runs.iter_mut().for_each(change);
    runs
}

fn health(runs: &[GateRun]) -> Health {
    Health::new(runs, &GateSettings::default(), at(100), &[])
}

fn signals(runs: &[GateRun]) -> Vec<SignalKind> {
    health(runs).signals.iter().map(|signal| signal.signal).collect()
}

fn proposals(runs: &[GateRun]) -> Vec<(&'static str, u64)> {
    health(runs).proposals.iter().map(|proposal| (proposal.setting, proposal.to)).collect()
}

#[test]
fn a_rate_at_its_target_misses_it() {
    let all = |marked: &str, plain: &str, count| health(&runs(&(marked.to_owned() + &plain.repeat(count)))).all;
    assert_eq!([17, 18].map(|count| all("ooo", "p", count).overrides.met), [Some(false), Some(true)]);
    assert_eq!([4, 5].map(|count| all("Pppi", "f", count).false_positives.met), [Some(false), Some(true)]);
    assert_eq!([19, 20].map(|count| all("Nffb", "p", count).false_negatives.met), [Some(false), Some(true)]);
}

#[test]
fn a_rate_of_no_runs_is_undefined_and_ten_runs_are_too_few() {
    let ten = health(&runs(&"p".repeat(10))).all;
    assert_eq!((ten.false_positives.rate, ten.false_positives.met, ten.modes[0].mean_seconds), (None, None, None));
    // 0.95^72 is the first power below 0.025.
    let too_few = |count| health(&runs(&"p".repeat(count))).all.false_negatives.too_few;
    assert_eq!([10, 71, 72].map(too_few), [true, true, false]);
    assert!(!health(&runs("NNNNpppppp")).all.false_negatives.too_few);
    assert!(health(&[]).signals.is_empty());
}

#[test]
fn overrides_raise_a_signal_at_three_in_a_row_or_above_three_in_ten() {
    assert_eq!(signals(&runs("oopopppppp")), []);
    assert_eq!(signals(&runs("oooppppppp")), [SignalKind::OverridesInARow]);
    assert_eq!(signals(&runs("oopooppppp")), [SignalKind::OverrideRate]);
    assert_eq!(signals(&runs("ooopppppppppp")), []);
}

#[test]
fn a_late_mark_on_an_old_run_is_news() {
    let mut runs = runs("Npppppppppp");
    assert_eq!(signals(&runs[..10]), [SignalKind::EscapedFault]);
    assert_eq!(signals(&runs), []);
    runs[0].marks[0].at = at(50);
    assert_eq!(signals(&runs), [SignalKind::EscapedFault]);
}

#[test]
fn a_run_is_slow_past_twice_its_target() {
    for (mode, limit) in Mode::ALL.into_iter().zip([60.0, 240.0, 600.0]) {
        let taking = |seconds| signals(&changed("p", |run| (run.mode, run.seconds) = (mode, Some(seconds))));
        assert_eq!([limit, limit + 0.001].map(taking), [vec![], vec![SignalKind::SlowRun]]);
    }
}

#[test]
fn checks_disagree_in_three_of_the_last_five() {
    let disagreeing = |ids: &[usize]| {
        let kinds = [Agreement::No, Agreement::Partial];
        signals(&changed("pppppp", |run| run.agreement = ids.contains(&run.id).then_some(kinds[run.id % 2])))
    };
    assert_eq!(disagreeing(&[1, 2, 3]), []);
    assert_eq!(disagreeing(&[2, 3, 6]), [SignalKind::ChecksDisagree]);
}

#[test]
fn silence_counts_from_48_hours_and_only_while_commits_go_on() {
    let is_raised = |letters, now: i64, commits: &[i64]| {
        let commits: Vec<_> = commits.iter().map(|&commit| at(1 + commit)).collect();
        !Health::new(&runs(letters), &GateSettings::default(), at(1 + now), &commits).signals.is_empty()
    };
    let limit = 48 * 3600;
    assert_eq!([limit - 1, limit].map(|now| is_raised("p", now, &[7200])), [false, true]);
    assert_eq!(
        [&[][..], &[-1, 3600], &[3601], &[5, 6]].map(|commits| is_raised("p", limit, commits)),
        [false, false, true, true]
    );
    assert!(is_raised("pb", limit, &[7200]));
}

#[test]
fn targets_and_modes_are_judged_by_their_own_runs() {
    let blocked =
        |letters| (health(&runs(letters)).all.over_blocked.len(), health(&runs(letters)).all.under_blocked.len());
    assert_eq!(["PPNN", "PPop", "PPPf", "NNNf", "NNNp"].map(blocked), [(0, 0), (1, 0), (0, 0), (0, 1), (0, 0)]);
    let all =
        health(&changed("pppb", |run| (run.mode, run.cost) = (Mode::ALL[run.id % 3], (run.id == 2).then_some(0.5))))
            .all;
    assert_eq!((all.fitted, all.too_heavy, all.too_light), (1, vec![2], vec![3]));
    assert_eq!(
        all.modes.iter().map(|mode| (mode.runs, mode.cost)).collect::<Vec<_>>(),
        [(1, None), (1, None), (1, Some(0.5))]
    );
}

#[test]
fn thresholds_move_only_for_runs_that_they_decided() {
    assert_eq!(proposals(&runs("pN")), [("full_from_tier", 1)]);
    assert_eq!(proposals(&changed("pN", |run| run.mode = Mode::Light)), []);
    assert_eq!(
        proposals(&changed("pN", |run| (run.mode, run.tier) = (Mode::Light, Some(0)))),
        [("standard_from_tier", 0)]
    );
    let alarms = |letters, tier| proposals(&changed(letters, |run| run.caught_by = vec![tier]));
    assert_eq!(alarms("PPf", Mode::Standard), [("standard_from_tier", 2)]);
    assert_eq!((alarms("Pf", Mode::Standard), alarms("PPf", Mode::Light)), (vec![], vec![]));
    let taking = |seconds| proposals(&changed("pp", |run| run.seconds = Some(seconds)));
    assert_eq!([120.0, 121.0].map(taking), [vec![], vec![("inputs", 1000)]]);
}

#[test]
fn a_step_is_removed_only_when_three_retrospectives_agree() {
    let idle = |count| runs(&"p".repeat(count));
    assert_eq!([10, 29, 30].map(|count| proposals(&idle(count))), [vec![], vec![], vec![("standard_from_tier", 4)]]);
    let mut useful = idle(35);
    useful[33].caught_by = vec![Mode::Standard];
    assert_eq!(proposals(&useful), []);
    assert_eq!(proposals(&runs(&("p".repeat(24) + "iiiiii"))), []);
}
