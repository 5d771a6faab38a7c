//! The outcomes and the policies: against enumeration, the coverage of their intervals over problems, and the verdicts
//! that simulated studies reach.

use itertools::Itertools;
use proptest::prelude::*;
use rand::RngExt;
use rand::rngs::ChaCha8Rng;
use rayon::prelude::*;

use super::enumeration::{agree, matrices};
use super::{is_dead, versions_of, with_group};
use crate::capability::ShippingPolicy::{ByHand, NVersion, ShipOne};
use crate::capability::{
    Capability, CapabilityVerdict, CellOutcomes, CellPool, Grouping, IntervalOver, MemberOutcome, PerFunction,
    PolicyHours,
};
use crate::{Choices, Constants, Estimate, Figures, Group, PeerSource, SecondOpinions, Version, generator, mean};

/// The figures of `outcomes.csv` and `policies.csv`, at the default costs.
pub fn band_estimates(group: &Group, n: usize, over: IntervalOver) -> Vec<(&'static str, Option<Estimate>)> {
    let cells = CellOutcomes::all(group, n, 1);
    let pool = CellPool::new(cells.iter().collect(), n, over);
    let policies = PolicyHours::new(&pool, &Constants::default());
    let outcomes = MemberOutcome::ALL.map(|outcome| (outcome.name(), pool.weighted_sum(PerFunction::only(outcome))));
    let hours = [
        ("ship-one", policies.hours(ShipOne)),
        ("n-version", policies.hours(NVersion)),
        ("over_n_version", policies.difference(ShipOne, NVersion)),
    ];
    outcomes.into_iter().chain(hours).collect()
}

fn is_defective(answers: &str) -> bool {
    answers.bytes().any(|answer| answer != b'.')
}

/// Whether a peer contradicts the member on an input that the member fails.
fn is_exposed(member: &str, peers: &[&str]) -> bool {
    let is_flagged = |input: usize, answer: u8| peers.iter().any(|peer| !agree(answer, peer.as_bytes()[input]));
    member.bytes().enumerate().any(|(input, answer)| answer != b'.' && is_flagged(input, answer))
}

fn outcome(member: &str, peers: &[&str]) -> MemberOutcome {
    if !is_defective(member) {
        MemberOutcome::Right
    } else if peers.iter().any(|peer| !is_defective(peer)) {
        MemberOutcome::Rescued
    } else if is_exposed(member, peers) {
        MemberOutcome::Warned
    } else {
        MemberOutcome::Missed
    }
}

/// The distinct ways in which the unit splits.
fn rulings(unit: &[&str]) -> usize {
    let partition = |input: usize| {
        let answer = |member: usize| unit[member].as_bytes()[input];
        let leader = |member: usize| (0..member).find(|&other| agree(answer(other), answer(member))).unwrap_or(member);
        (0..unit.len()).map(leader).collect_vec()
    };
    (0..unit[0].len()).map(partition).filter(|leaders| !leaders.iter().all_equal()).unique().count()
}

/// The mean of a figure of the outcome and the rulings, over one problem's units and members.
fn enumerated(attempts: &[String], n: usize, figure: impl Fn(MemberOutcome, usize) -> f64) -> Option<f64> {
    let live = attempts.iter().map(String::as_str).filter(|answers| !is_dead(answers));
    let mut terms = Vec::new();
    for unit in live.combinations(n) {
        for member in 0..n {
            let peers = [&unit[..member], &unit[member + 1..]].concat();
            terms.push(figure(outcome(unit[member], &peers), rulings(&unit)));
        }
    }
    mean(terms)
}

fn choices(n: usize, constants: Constants) -> Choices {
    Choices { by: None, n, seed: 1, constants }
}

fn of_model(model: &str, problem: &str, written: &[impl AsRef<str>]) -> Vec<Version> {
    let with_model = |version| Version { model: model.to_owned(), ..version };
    versions_of(problem, written).into_iter().map(with_model).collect()
}

fn with_capability<T>(models: &[Vec<Version>], over: IntervalOver, measure: impl Fn(&Capability) -> T) -> T {
    let groups = models.iter().map(|versions| Group::new(&versions.iter().collect_vec())).collect_vec();
    measure(&Capability::new(&groups.iter().collect_vec(), &choices(3, Constants::default()), over))
}

#[track_caller]
fn assert_near(found: Option<Estimate>, expected: Option<f64>) {
    assert_eq!(found.is_some(), expected.is_some());
    if let (Some(found), Some(expected)) = (found, expected) {
        assert!((found.value - expected).abs() < 1e-9, "{found:?} is not {expected}");
        assert!([found.lo, found.value, found.hi].is_sorted() && found.hi.is_finite(), "{found:?}");
    }
}

proptest! {
    #![proptest_config(nxlab_testing::seeded(256))]

    #[test]
    fn outcomes_and_hours_are_those_of_every_unit_and_member(
        problems in prop::collection::vec(matrices(), 1..=3),
        n in 2..=4usize,
        costs in prop::array::uniform5(prop_oneof![Just(0.0), 0.0..20.0]),
        over in prop::sample::select(vec![IntervalOver::Versions, IntervalOver::Problems]),
    ) {
        let [fault_hours, writing_hours, setup_minutes, ruling_minutes, discard_minutes] = costs;
        let constants =
            Constants { fault_hours, writing_hours, setup_minutes, ruling_minutes, discard_minutes, ..Constants::default() };
        let versions = problems.iter().enumerate().flat_map(|(name, all)| versions_of(&name.to_string(), all)).collect_vec();
        let group = Group::new(&versions.iter().collect_vec());
        let capability = Capability::new(&[&group], &choices(n, constants), over);
        let model = &capability.by_model[0];
        let pooled = |figure: &dyn Fn(MemberOutcome, usize) -> f64| {
            mean(problems.iter().filter_map(|attempts| enumerated(attempts, n, figure)))
        };

        for wanted in MemberOutcome::ALL {
            assert_near(model.share(wanted), pooled(&|outcome, _| f64::from(outcome == wanted)));
        }
        let caught = pooled(&|outcome, _| f64::from(matches!(outcome, MemberOutcome::Rescued | MemberOutcome::Warned)));
        assert_near(Figures::new(&group, n).voting.caught, caught);
        let passes = |attempts: &Vec<String>| mean(attempts.iter().map(|answers| f64::from(!is_defective(answers))));
        assert_near(model.pass_at_1, mean(problems.iter().filter_map(passes)));
        let is_unfilled = |attempts: &Vec<String>| f64::from(enumerated(attempts, n, |_, _| 0.0).is_none());
        assert_near(model.unfilled_share, mean(problems.iter().map(is_unfilled)));

        let live = versions.iter().filter(|version| version.is_live).count();
        let discard_hours = (versions.len() - live) as f64 / live as f64 * discard_minutes / 60.0;
        let ship_one = pooled(&|outcome, _| discard_hours + f64::from(outcome != MemberOutcome::Right) * fault_hours);
        let n_version = pooled(&|outcome, rulings| {
            let rest = match outcome {
                MemberOutcome::Warned => writing_hours,
                MemberOutcome::Missed => fault_hours,
                _ => 0.0,
            };
            (setup_minutes + rulings as f64 * ruling_minutes) / 60.0 + n as f64 * discard_hours + rest
        });
        assert_near(model.policies.hours(NVersion), n_version);
        assert_near(model.policies.hours(ByHand), Some(writing_hours));
        assert_near(model.policies.difference(ByHand, NVersion), n_version.map(|hours| writing_hours - hours));
        assert_near(model.policies.difference(ShipOne, NVersion), ship_one.zip(n_version).map(|(a, b)| a - b));
        if ship_one.is_some() {
            assert_near(model.policies.hours(ShipOne), ship_one);
        }
    }

    #[test]
    fn second_opinions_are_those_of_every_set_of_peers(attempts in matrices(), own in 1..=4usize, peers in 1..=3usize) {
        let (ours, theirs) = attempts.split_at(own.min(attempts.len()));
        let versions = [of_model("ours", "p", ours), of_model("theirs", "p", theirs)].concat();
        let opinions = SecondOpinions::new(&versions.iter().collect_vec());
        let [ours, theirs] = [ours, theirs].map(|all| all.iter().map(String::as_str).filter(|it| !is_dead(it)).collect_vec());
        for source in [PeerSource::SameModel, PeerSource::OtherModels] {
            let mut draws = Vec::new();
            for (position, &member) in ours.iter().enumerate() {
                let others = [&ours[..position], &ours[position + 1..]].concat();
                let pool = if source == PeerSource::SameModel { others } else { theirs.clone() };
                draws.extend(pool.into_iter().combinations(peers).map(|drawn| (member, drawn)));
            }
            let chances = opinions.chances("ours", source, peers);
            prop_assert_eq!(chances.is_none(), draws.is_empty());
            let Some(chances) = chances else { continue };
            let share = |of_defective: bool, holds: fn(&str, &[&str]) -> bool| {
                let draws = draws.iter().filter(|(member, _)| is_defective(member) == of_defective);
                mean(draws.map(|(member, drawn)| f64::from(holds(member, drawn))))
            };
            let exactly = |chance: Option<f64>| chance.map(Estimate::exactly);
            assert_near(exactly(chances.exposed), share(true, is_exposed));
            assert_near(exactly(chances.rescued), share(true, |_, drawn| drawn.iter().any(|peer| !is_defective(peer))));
            assert_near(exactly(chances.needlessly_flagged), share(false, |_, drawn| drawn.iter().any(|peer| is_defective(peer))));
        }
    }
}

/// A simulated model. Its defective versions all have the same fault, or each one of three.
#[derive(Clone, Copy)]
struct Simulated {
    pass_rate: f64,
    shares_its_fault: bool,
}

impl Simulated {
    fn attempts(self, count: usize, generator: &mut ChaCha8Rng) -> Vec<&'static str> {
        let faults: &[&str] = if self.shares_its_fault { &["a.."] } else { &["a..", ".a.", "..a"] };
        let mut attempt = || {
            if generator.random_bool(self.pass_rate) { "..." } else { faults[generator.random_range(..faults.len())] }
        };
        (0..count).map(|_| attempt()).collect()
    }
}

/// How many of 100 simulated studies end in yes, in no, and in too few to tell.
fn verdicts(problems: usize, model_on_problem: fn(usize, usize) -> Simulated) -> [usize; 3] {
    let study = |trial: usize| {
        let mut generator = generator(1, &trial);
        let mut models = vec![Vec::new(); 3];
        for (model, problem) in (0..3).cartesian_product(0..problems) {
            let attempts = model_on_problem(model, problem).attempts(10, &mut generator);
            models[model].extend(of_model(&model.to_string(), &problem.to_string(), &attempts));
        }
        with_capability(&models, IntervalOver::Versions, |capability| capability.band(Grouping::Model).verdict)
    };
    let verdicts: Vec<_> = (0..100).into_par_iter().map(study).collect();
    let all = [CapabilityVerdict::Yes, CapabilityVerdict::No, CapabilityVerdict::TooFew];
    all.map(|wanted| verdicts.iter().filter(|&&verdict| verdict == wanted).count())
}

#[test]
#[expect(clippy::print_stdout, reason = "it prints the table of docs/metrics.md")]
fn the_verdict_can_be_yes_no_or_too_few_to_tell() {
    let with_a_band = |model: usize, _| Simulated { pass_rate: [0.05, 0.7, 1.0][model], shares_its_fault: false };
    // Each model gets a problem always right, or always wrong in the same way, so a vote catches nothing.
    let without_one = |model: usize, problem: usize| Simulated {
        pass_rate: f64::from(problem % 10 < [1, 9, 10][model]),
        shares_its_fault: true,
    };
    let with_no_upper_edge =
        |model: usize, _| Simulated { pass_rate: [0.05, 0.7, 0.97][model], shares_its_fault: false };
    let [band, few, none, open] = [
        verdicts(60, with_a_band),
        verdicts(2, with_a_band),
        verdicts(60, without_one),
        verdicts(60, with_no_upper_edge),
    ];
    println!("yes, no, too few: a band {band:?}, on 2 problems {few:?}, none {none:?}, no upper edge {open:?}");
    assert!(band[0] >= 90 && band[1] == 0, "{band:?}");
    assert_eq!(few, [0, 0, 100]);
    assert!(none[1] >= 90 && none[0] == 0, "{none:?}");
    assert_eq!(open, [0, 0, 100]);
}

#[test]
#[expect(clippy::print_stdout, reason = "it prints figures of docs/metrics.md")]
fn coverage_over_problems_is_at_least_nine_in_ten() {
    // Each kind of problem has its share of all problems, and the attempts that it gets.
    let mostly_easy: &[(usize, &str)] = &[(17, "... ... ... ..."), (2, "a.. ... ... ..."), (1, "a.. a.. a.. a..")];
    let rarely_hard: &[(usize, &str)] = &[(19, "... ... ... ..."), (1, "a.. .a. ..a x..")];
    let mixed: &[(usize, &str)] = &[
        (6, "... ... ... D"),
        (5, "a.. .a. ... ..."),
        (4, "a.. a.. .a. a.."),
        (4, "a.. a.. a.. a.."),
        (1, "D D D a.."),
    ];
    let measure = |problems: &[&str]| {
        let problems = problems.iter().map(|attempts| attempts.split(' ').collect_vec()).collect_vec();
        let problems = problems.iter().map(Vec::as_slice).collect_vec();
        with_group(&problems, |group| band_estimates(group, 3, IntervalOver::Problems))
    };
    let mut lowest = 1.0_f64;
    for (kinds, problems) in [mostly_easy, rarely_hard, mixed].into_iter().cartesian_product([10, 50, 150]) {
        let population = kinds.iter().flat_map(|&(count, attempts)| vec![attempts; count]).collect_vec();
        let trial = |trial: usize| {
            let mut generator = generator(1, &trial);
            measure(&(0..problems).map(|_| population[generator.random_range(..population.len())]).collect_vec())
        };
        let trials: Vec<_> = (0..400).into_par_iter().map(trial).collect();
        for (position, (figure, truth)) in measure(&population).into_iter().enumerate() {
            let truth = truth.unwrap().value;
            let estimates = trials.iter().map(|trial| trial[position].1.unwrap());
            let covers = |estimate: Estimate| estimate.lo - 1e-12 <= truth && truth <= estimate.hi + 1e-12;
            let coverage = mean(estimates.clone().map(|estimate| f64::from(covers(estimate)))).unwrap();
            assert!(coverage >= 0.9, "{figure} covers {coverage} on {problems} of {kinds:?}");
            lowest = lowest.min(coverage);
            if figure == "right" && problems == 150 {
                assert!(mean(estimates.map(|estimate| estimate.hi - estimate.lo)).unwrap() < 0.17);
            }
        }
    }
    println!("the lowest coverage over problems is {lowest}");
}
