//! What a practice catches of a group's real faults, and the human hours that it leaves. docs/practices.md has the method.

use itertools::Itertools;

use super::cohort::{Cohort, Group};
use super::cost::{BreakEven, Cost, discards_at};
use super::counting::all_from;
use super::figures::Figures;
use super::interval::{Estimate, MAX_VARIANCE};
use super::{applying, mean};
use crate::{Constants, Practice, Use};

/// For one function. All of it is for the problems on which the practice can be used.
#[derive(Default)]
pub struct Practised {
    pub problems: usize,
    pub defective_share: Option<Estimate>,
    pub caught: Option<Estimate>,
    /// `caught` over `defective_share`.
    pub fault_coverage: Option<Estimate>,
    pub tests: Option<f64>,
    pub checks: Option<f64>,
    pub survivors: Option<f64>,
    pub rulings: Option<Estimate>,
    pub discards: Option<Estimate>,
    pub c_res: Option<Estimate>,
    /// Its `hi` may be infinite.
    pub break_even_hours: Option<Estimate>,
    /// Of the further versions, in the generator's money.
    pub generation_cost: Option<f64>,
    pub notes: Vec<String>,
}

/// For each live version, the chance that the practice exposes it. `None` where it can't be used on this problem.
pub(super) fn exposures(cohort: &Cohort, practice: Practice, n: usize) -> Option<Vec<f64>> {
    let live = cohort.live.len();
    if live < practice.versions(n) || !cohort.has_reference() {
        return None;
    } else if practice == Practice::NVersion {
        let chance = |accomplices: Vec<usize>| 1.0 - all_from(accomplices.len(), live - 1, n - 1);
        let of_member = |member| cohort.answers.accomplices(member).map_or(0.0, chance);
        return cohort.has_outputs().then(|| (0..live).map(of_member).collect());
    }
    let chance = |used: &Use| 1.0 - all_from(used.pool - used.exposing, used.pool, used.drawn);
    cohort.live.iter().map(|entry| entry.uses.get(&practice).map(chance)).collect()
}

impl Practised {
    /// `cost` is that of N-version programming.
    pub fn new(practice: Practice, group: &Group, figures: &Figures, cost: &Cost, constants: &Constants) -> Self {
        let (n, dead_rate) = (figures.voting.n, figures.dead_rate);
        let usable = group.cohorts.iter().filter_map(|cohort| Some((cohort, exposures(cohort, practice, n)?)));
        let (cohorts, chances): (Vec<&Cohort>, Vec<Vec<f64>>) = usable.unzip();
        let versions = practice.versions(n);
        let costs: Option<Vec<f64>> = group.attempts().map(|entry| entry.generation_cost).collect();
        let further_attempts =
            (versions > 1 && figures.live > 0).then(|| (versions - 1) as f64 / (1.0 - dead_rate.value));
        let shared = Self {
            problems: cohorts.len(),
            defective_share: Estimate::of_strata(&cohorts.iter().map(|cohort| cohort.defects()).collect_vec()),
            fault_coverage: fault_coverage(&cohorts, &chances, versions),
            generation_cost: costs.and_then(mean).zip(further_attempts).map(|(each, attempts)| each * attempts),
            ..Self::default()
        };
        if practice == Practice::NVersion {
            let Cost { rulings, discards, c_res, .. } = *cost;
            let (caught, break_even_hours, notes) =
                (figures.voting.caught, cost.break_even_hours(), cost.notes.clone());
            return Self { caught, rulings, discards, c_res, break_even_hours, notes, ..shared };
        }
        let Some(defective) = shared.defective_share else {
            return Self { notes: vec![why_unusable(practice, figures)], ..shared };
        };
        let each = |of: fn(&Use) -> f64| {
            cohorts.iter().map(|cohort| cohort.live.iter().map(|it| of(&it.uses[&practice])).collect()).collect_vec()
        };
        let pooled =
            |strata: &[Vec<f64>]| mean(strata.iter().filter_map(|own| mean(own.iter().copied()))).unwrap_or(0.0);
        let share = |strata: &[Vec<f64>]| Estimate::of_mean(pooled(strata), strata, versions);
        let caught = share(&chances).at_most(defective.hi);
        let [tests, checks, survivors] =
            [each(|it| it.tests as f64), each(|it| it.checks as f64), each(|it| it.survivors as f64)]
                .map(|it| pooled(&it));
        // A failed test or check says who is wrong.
        let needs_rulings = matches!(practice, Practice::SecondSubstrate | Practice::PeerFuzzing);
        let splits = each(|it| it.splitting as f64 / it.pool as f64);
        let rulings = if needs_rulings { share(&splits) } else { Estimate::exactly(0.0) };
        let discards =
            if versions > 1 { dead_rate.map(|rate| discards_at(versions, rate)) } else { Estimate::exactly(0.0) };
        let written =
            tests * constants.test_minutes + checks * constants.check_minutes + survivors * constants.mutant_minutes;
        let minutes = rulings.map(|count| written + count * constants.ruling_minutes);
        let c_res = minutes.plus(discards.map(|count| count * constants.discard_minutes)).map(|minutes| minutes / 60.0);
        let (problems, all) = (cohorts.len(), figures.problems);
        Self {
            caught: Some(caught),
            tests: Some(tests),
            checks: Some(checks),
            survivors: Some(survivors),
            rulings: Some(rulings),
            discards: Some(discards),
            c_res: Some(c_res),
            break_even_hours: Some(BreakEven::new(c_res, caught).0).filter(|hours| hours.value.is_finite()),
            notes: applying([
                (problems < all).then(|| format!("the figures are for {problems} of {all} problems")),
                (caught.value == 0.0).then(|| "nothing is caught, so there is no break_even_hours".to_owned()),
            ]),
            ..shared
        }
    }
}

fn why_unusable(practice: Practice, figures: &Figures) -> String {
    let need = match practice {
        _ if figures.live == 0 => return format!("infeasible: all {} attempts are dead", figures.attempts),
        Practice::PeerFuzzing => "2 live versions of a problem, and a reference",
        Practice::Invariants => "a target with checks and a reference",
        Practice::SecondSubstrate => "both substrates, and a reference",
        _ => "a reference",
    };
    format!("measuring it needs {need}")
}

/// The defective versions are the sample, each with the weight that it has in `caught`.
fn fault_coverage(cohorts: &[&Cohort], chances: &[Vec<f64>], order: usize) -> Option<Estimate> {
    let terms = cohorts.iter().zip(chances).flat_map(|(cohort, chances)| {
        let defective = cohort.live.iter().zip(chances).filter(|(entry, _)| !entry.misses.is_empty());
        defective.map(|(_, &chance)| (1.0 / chances.len() as f64, chance))
    });
    let terms = Some(terms.collect_vec()).filter(|terms| !terms.is_empty())?;
    let sum = |of: &dyn Fn(f64, f64) -> f64| terms.iter().map(|&(weight, chance)| of(weight, chance)).sum::<f64>();
    let whole = sum(&|weight, _| weight);
    let value = sum(&|weight, chance| weight * chance) / whole;
    // One over Kish's effective size. Versions of one problem share their tests and peers, so their spread is not trusted.
    let step = sum(&|weight, _| weight * weight) / (whole * whole);
    Some(Estimate::of_share(value, MAX_VARIANCE, step, order))
}
