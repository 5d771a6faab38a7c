//! The judge on calls that are written out, with no substrate behind them.

use std::sync::LazyLock;

use itertools::iproduct;
use nxlab_core::problem::{Domain, SourceFile};
use nxlab_core::text::Text;
use nxlab_core::value::{Type, wire};

use super::*;
use crate::fake;

const POLICIES: [Policy; 8] = [
    Policy::RUN,
    Policy::RUN_FUZZ,
    Policy::PRACTICES,
    Policy::DIFF,
    Policy::DIFF_WITH_TARGET,
    Policy::DIFF_EXACT,
    Policy::GATE,
    Policy::GATE_LIGHT,
];
const SIX: Oracle = Oracle::Recorded(&Value::Int(6));

static INTS: LazyLock<Problem> = LazyLock::new(|| fake::problem(Domain::Int(None), Type::Int));

fn judge(policy: Policy) -> Judge<'static> {
    Judge::new(&INTS, policy)
}

fn int(number: i64) -> Outcome {
    Ok(wire::encode(&Value::Int(number), &Type::Int).into())
}

fn float(number: f64) -> Outcome {
    Ok(wire::encode(&Value::float(number), &Type::Float).into())
}

fn panic(message: &str) -> Outcome {
    Err(Failure::Panic(message.to_owned()))
}

fn mistyped() -> Outcome {
    Ok(vec![1].into())
}

fn native(measured: Outcome) -> Observation {
    judge(Policy::GATE).observe(&Call { measured, on_wasm: None })
}

fn on_both(measured: Outcome, on_wasm: Outcome) -> Observation {
    judge(Policy::GATE).observe(&Call { measured, on_wasm: Some(on_wasm) })
}

fn breaking(check: &str, observation: Observation) -> Observation {
    Observation { breaches: vec![Breach { check: check.to_owned(), varied: None }], ..observation }
}

fn compare(policy: Policy, peers: impl IntoIterator<Item = Outcome>) -> PeerVerdict {
    let peers: Vec<Observation> = peers.into_iter().map(native).collect();
    judge(policy).compare(&peers, false)
}

fn split(measured: &[AnswerClass]) -> PeerVerdict {
    let classes = measured.iter().map(|&measured| VersionClass { measured, on_wasm: None }).collect();
    PeerVerdict::Finding(FindingSignature::Split { classes, only_by_rounding: false })
}

#[test]
fn every_policy_names_a_wrong_value_a_crash_and_a_time_out_alike() {
    let cases = [
        (int(6), None),
        (int(7), Some(Fault::Wrong)),
        (panic("no"), Some(Fault::Crash)),
        (mistyped(), Some(Fault::Crash)),
        (Err(Failure::Memory), Some(Fault::Crash)),
        (Err(Failure::Fuel), Some(Fault::Timeout)),
        (Err(Failure::WallBackstop), Some(Fault::Timeout)),
        (Err(Failure::TooSlow), None),
    ];
    for (policy, (outcome, fault)) in iproduct!(POLICIES, cases) {
        assert_eq!(judge(policy).fault(&native(outcome.clone()), SIX), fault, "{outcome:?} under {policy:?}");
    }
}

#[test]
fn without_a_known_answer_only_a_failure_or_a_check_shows_a_fault() {
    let fault = |observation| judge(Policy::GATE).fault(&observation, Oracle::ChecksAlone);
    assert_eq!(fault(native(int(7))), None);
    assert_eq!(fault(native(panic("no"))), Some(Fault::Crash));
    assert_eq!(fault(breaking("invariant_even", native(int(7)))), Some(Fault::BrokenCheck));
    assert_eq!(fault(breaking(CORPUS, native(int(7)))), Some(Fault::Wrong));
}

#[test]
fn a_wrong_value_goes_before_a_broken_check_and_that_before_a_divergence() {
    let fault = |observation| judge(Policy::GATE).fault(&observation, SIX);
    assert_eq!(fault(breaking("invariant", on_both(int(7), int(8)))), Some(Fault::Wrong));
    assert_eq!(fault(breaking("invariant", on_both(int(6), int(8)))), Some(Fault::BrokenCheck));
    assert_eq!(fault(on_both(int(6), int(8))), Some(Fault::Divergence));
}

#[test]
fn a_limit_of_one_substrate_is_no_divergence() {
    assert_eq!(judge(Policy::GATE).fault(&on_both(int(6), Err(Failure::Stack)), SIX), None);
    assert_eq!(judge(Policy::GATE).fault(&on_both(int(6), panic("no")), SIX), Some(Fault::Divergence));
}

#[test]
fn wire_bytes_get_the_verdict_of_their_decoded_answer() {
    let outcomes = [int(6), int(7), mistyped(), panic("no"), Err(Failure::Fuel), Err(Failure::TooSlow)];
    let on_wasm = outcomes.iter().cloned().map(Some).chain([None]);
    let six = int(6).unwrap();
    for (policy, measured, on_wasm) in iproduct!(POLICIES, outcomes.clone(), on_wasm) {
        let judge = judge(policy);
        let call = Call { measured, on_wasm };
        let observation = judge.observe(&call);
        assert_eq!(judge.screen(&call, Some(&six)).fault, judge.fault(&observation, SIX), "{observation:?}");
        assert_eq!(judge.screen(&call, None).fault, judge.fault(&observation, Oracle::ChecksAlone), "{observation:?}");
    }
}

#[test]
fn screening_turns_bytes_of_another_type_into_a_failure() {
    let call = Call { measured: mistyped(), on_wasm: None };
    let screening = judge(Policy::RUN).screen(&call, None);
    assert_eq!(screening.answer, Err(&Failure::WrongType));
    assert!(!screening.needs_checks);
}

#[test]
fn a_tolerance_holds_on_the_wire_and_when_decoded() {
    let mut problem = fake::problem(Domain::Int(None), Type::Float);
    problem.equality.tolerance = Some(0.01);
    let judge = Judge::new(&problem, Policy::RUN);
    for (number, fault) in [(1.001, None), (1.1, Some(Fault::Wrong))] {
        let call = Call { measured: float(number), on_wasm: None };
        assert_eq!(judge.screen(&call, Some(&float(1.0).unwrap())).fault, fault);
        assert_eq!(judge.fault(&judge.observe(&call), Oracle::Recorded(&Value::float(1.0))), fault);
    }
}

#[test]
fn only_the_gates_dearer_tiers_hold_a_right_answer_to_the_checks() {
    let call = Call { measured: int(6), on_wasm: None };
    let observation = breaking("vary_next", native(int(6)));
    for (policy, is_checked) in [(Policy::RUN, false), (Policy::GATE_LIGHT, false), (Policy::GATE, true)] {
        let judge = judge(policy);
        assert_eq!(judge.screen(&call, Some(&int(6).unwrap())).needs_checks, is_checked);
        assert_eq!(judge.fault(&observation, SIX).is_some(), is_checked);
        assert!(judge.screen(&call, Some(&int(7).unwrap())).needs_checks);
        assert!(judge.screen(&call, None).needs_checks);
    }
}

#[test]
fn the_light_tier_checks_a_right_version_only_for_want_of_a_reference() {
    let mut problem = fake::problem(Domain::Int(None), Type::Int);
    assert!(Judge::new(&problem, Policy::GATE_LIGHT).checks_a_right_version());
    let text = Text { origin: "reference.rs".to_owned(), content: String::new() };
    problem.references.push(SourceFile { extension: "rs", text });
    assert!(!Judge::new(&problem, Policy::GATE_LIGHT).checks_a_right_version());
    assert!(Judge::new(&problem, Policy::GATE).checks_a_right_version());
}

#[test]
fn a_divergence_fails_the_gate_but_is_only_counted_by_a_run() {
    let call = Call { measured: int(6), on_wasm: Some(int(7)) };
    let six = int(6).unwrap();
    let in_a_run = judge(Policy::RUN).screen(&call, Some(&six));
    assert_eq!(in_a_run.fault, None);
    assert_eq!(in_a_run.substrate_agreement, SubstrateAgreement::Divergent);
    assert_eq!(judge(Policy::GATE).screen(&call, Some(&six)).fault, Some(Fault::Divergence));
}

#[test]
fn a_reference_that_diverges_stops_the_gate_is_skipped_by_fuzzing_and_still_judges_the_practices() {
    let reference = on_both(int(6), int(8));
    for (policy, fatal_fault, fault_of_seven) in [
        (Policy::GATE, Some(Fault::Divergence), None),
        (Policy::RUN_FUZZ, None, None),
        (Policy::PRACTICES, None, Some(Fault::Wrong)),
    ] {
        assert_eq!(judge(policy).fatal_fault_of_reference(&reference), fatal_fault);
        assert_eq!(judge(policy).fault(&native(int(7)), Oracle::Reference(&reference)), fault_of_seven);
    }
}

#[test]
fn a_sound_reference_judges_everywhere_but_in_diff() {
    let reference = on_both(int(6), int(6));
    let fault = |policy| judge(policy).fault(&native(int(7)), Oracle::Reference(&reference));
    assert_eq!(fault(Policy::GATE), Some(Fault::Wrong));
    assert_eq!(fault(Policy::RUN_FUZZ), Some(Fault::Wrong));
    assert_eq!(fault(Policy::DIFF_WITH_TARGET), None);
}

#[test]
fn a_reference_without_a_value_blames_nobody_and_is_fatal_unless_it_hit_a_limit() {
    for (outcome, fatal_fault) in [(panic("no"), Some(Fault::Crash)), (Err(Failure::Fuel), None)] {
        let reference = native(outcome);
        assert_eq!(judge(Policy::GATE).fault(&native(panic("no")), Oracle::Reference(&reference)), None);
        assert_eq!(judge(Policy::GATE).fatal_fault_of_reference(&reference), fatal_fault);
        assert_eq!(judge(Policy::RUN_FUZZ).fatal_fault_of_reference(&reference), None);
    }
}

#[test]
fn peers_are_grouped_by_their_answers_in_order_of_appearance() {
    use AnswerClass::{Crash, Timeout, Unreadable, Value};
    assert_eq!(compare(Policy::DIFF, [int(6), int(6)]), PeerVerdict::Agreed);
    assert_eq!(compare(Policy::DIFF, [int(9), int(6), int(9)]), split(&[Value(0), Value(1), Value(0)]));
    assert_eq!(compare(Policy::DIFF, [panic("no"), int(6), Err(Failure::Fuel)]), split(&[Crash, Value(0), Timeout]));
    assert_eq!(compare(Policy::DIFF, [Err(Failure::WrongType), panic("no")]), split(&[Unreadable, Crash]));
    assert_eq!(compare(Policy::DIFF, [int(6), int(7), Err(Failure::TooSlow)]), PeerVerdict::TooSlow);
}

#[test]
fn a_lone_answer_agrees_only_with_a_second_substrate_or_a_check() {
    let judge = judge(Policy::DIFF);
    assert_eq!(judge.compare(&[native(int(6))], false), PeerVerdict::Unopposed);
    assert_eq!(judge.compare(&[native(int(6))], true), PeerVerdict::Agreed);
    assert_eq!(judge.compare(&[on_both(int(6), int(6))], false), PeerVerdict::Agreed);
}

#[test]
fn floats_that_differ_in_their_last_digits_are_marked_as_rounding() {
    let problem = fake::problem(Domain::Int(None), Type::Float);
    let judge = Judge::new(&problem, Policy::DIFF);
    for (other, is_rounding) in [(0.1 + 0.2, true), (0.31, false)] {
        let peers = [0.3, other].map(|number| judge.observe(&Call { measured: float(number), on_wasm: None }));
        let PeerVerdict::Finding(FindingSignature::Split { only_by_rounding, .. }) = judge.compare(&peers, false)
        else {
            panic!("0.3 and {other} do not split");
        };
        assert_eq!(only_by_rounding, is_rounding);
    }
}

#[test]
fn failing_together_is_a_finding_only_where_an_answer_is_promised() {
    let failures = [panic("no"), Err(Failure::Fuel)];
    assert_eq!(compare(Policy::DIFF, failures.clone()), PeerVerdict::NobodyAnswers);
    let finding = PeerVerdict::Finding(FindingSignature::NobodyAnswers { by_time_out: true });
    assert_eq!(compare(Policy::DIFF_WITH_TARGET, failures), finding);

    let crash = native(panic("no"));
    assert!(judge(Policy::DIFF).agree(&crash, &crash));
    assert!(!judge(Policy::PRACTICES).agree(&crash, &crash));
    assert!(!judge(Policy::DIFF).agree(&crash, &native(int(6))));
    assert!(judge(Policy::PRACTICES).agree(&native(int(6)), &on_both(int(6), int(7))));
}

#[test]
fn an_exact_search_ignores_checks_and_divergences() {
    let broken = [breaking("invariant", native(int(6))), native(int(6))];
    let breach = PeerVerdict::Finding(FindingSignature::Breach("invariant".to_owned()));
    assert_eq!(judge(Policy::DIFF).compare(&broken, true), breach);
    assert_eq!(judge(Policy::DIFF_EXACT).compare(&broken, true), PeerVerdict::Agreed);

    let diverging = [on_both(int(6), int(7)), native(int(6))];
    assert!(matches!(judge(Policy::DIFF).compare(&diverging, false), PeerVerdict::Finding(_)));
    assert_eq!(judge(Policy::DIFF_EXACT).compare(&diverging, false), PeerVerdict::Agreed);
}

#[test]
fn an_exact_twin_that_cannot_stay_exact_is_inconclusive() {
    for failure in [panic("LeftTheRationals: sqrt"), Err(Failure::Memory)] {
        let peers = [int(6), failure];
        assert!(matches!(compare(Policy::DIFF_EXACT, peers.clone()), PeerVerdict::Inconclusive(_)));
        assert!(matches!(compare(Policy::DIFF, peers), PeerVerdict::Finding(_)));
    }
    assert!(matches!(compare(Policy::DIFF_EXACT, [int(6), panic("no")]), PeerVerdict::Finding(_)));
}

#[test]
fn an_answer_is_unstable_if_its_value_changes_or_comes_and_goes() {
    let judge = judge(Policy::RUN);
    assert!(judge.is_unstable(&int(6), &int(7)));
    assert!(judge.is_unstable(&int(6), &panic("no")));
    assert!(!judge.is_unstable(&int(6), &int(6)));
    assert!(!judge.is_unstable(&panic("one message"), &panic("another")));
    assert!(!judge.is_unstable(&int(6), &Err(Failure::TooSlow)));
}
