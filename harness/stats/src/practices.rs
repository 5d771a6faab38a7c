//! What a practice catches of a group's real faults, and the human hours that it leaves. docs/metrics.md has the method.

use super::cohort::{Cohort, Group, defective_share, is_defective};
use super::cost::{Cost, NOTHING_CAUGHT, break_even, expected_discards};
use super::counting::chance_all_from;
use super::figures::Figures;
use super::interval::{Estimate, MAX_VARIANCE, kish_version_weight};
use super::{mean, mean_of_means};
use crate::{Constants, Practice, Use};

/// A practice's figures for one function. All of them are for the problems on which the practice can be used.
#[derive(Default)]
pub struct PracticeFigures {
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
    /// What the further versions cost, in the generator's money.
    pub generation_cost: Option<f64>,
    pub notes: Vec<String>,
}

impl PracticeFigures {
    /// `cost` is that of N-version programming.
    pub fn new(practice: Practice, group: &Group, figures: &Figures, cost: &Cost, constants: &Constants) -> Self {
        let sample = PracticeSample::new(practice, group, figures.voting.n);
        let common = Self {
            problems: sample.cohorts.len(),
            defective_share: defective_share(&sample.cohorts),
            fault_coverage: sample.fault_coverage(),
            generation_cost: generation_cost(group, figures, sample.versions_needed),
            ..Self::default()
        };
        if practice == Practice::NVersion {
            return Self {
                caught: figures.voting.caught,
                rulings: cost.rulings,
                discards: cost.discards,
                c_res: cost.c_res,
                break_even_hours: cost.break_even_hours(),
                notes: cost.notes.clone(),
                ..common
            };
        }
        let Some(defective_share) = common.defective_share else {
            return Self { notes: vec![why_unusable(practice, figures)], ..common };
        };
        let caught = sample.share(&sample.exposure_chances).at_most(defective_share.hi);
        let tests = sample.mean_count(|used| used.tests);
        let checks = sample.mean_count(|used| used.checks);
        let survivors = sample.mean_count(|used| used.survivors);
        let rulings = sample.rulings();
        let discards = sample.discards(figures.dead_rate);

        let fixed_minutes =
            tests * constants.test_minutes + checks * constants.check_minutes + survivors * constants.mutant_minutes;
        let with_rulings = rulings.map(|count| fixed_minutes + count * constants.ruling_minutes);
        let discard_minutes = discards.map(|count| count * constants.discard_minutes);
        let c_res = with_rulings.plus(discard_minutes).map(|minutes| minutes / 60.0);
        let break_even = break_even(c_res, caught);

        let mut notes = Vec::new();
        if common.problems < figures.problems {
            notes.push(format!("the figures are for {} of {} problems", common.problems, figures.problems));
        }
        if caught.value == 0.0 {
            notes.push(NOTHING_CAUGHT.to_owned());
        }
        Self {
            caught: Some(caught),
            tests: Some(tests),
            checks: Some(checks),
            survivors: Some(survivors),
            rulings: Some(rulings),
            discards: Some(discards),
            c_res: Some(c_res),
            break_even_hours: break_even.value.is_finite().then_some(break_even),
            notes,
            ..common
        }
    }
}

/// For each live version, the chance that the practice exposes it. Returns `None` where the practice can't be used on
/// this problem.
pub(super) fn exposure_chances(cohort: &Cohort, practice: Practice, n: usize) -> Option<Vec<f64>> {
    let live = cohort.live.len();
    if live < practice.versions(n) || !cohort.has_reference() {
        return None;
    }
    if practice != Practice::NVersion {
        let chance = |used: &Use| 1.0 - chance_all_from(used.pool - used.exposing, used.pool, used.drawn);
        return cohort.live.iter().map(|version| version.uses.get(&practice).map(chance)).collect();
    }
    if !cohort.has_outputs() {
        return None;
    }
    let chance = |member: usize| match cohort.answers.masking_members(member) {
        Some(masking) => 1.0 - chance_all_from(masking.len(), live - 1, n - 1),
        None => 0.0,
    };
    Some((0..live).map(chance).collect())
}

/// The problems of a group on which one practice can be used. Each is a stratum of live versions.
struct PracticeSample<'a> {
    practice: Practice,
    versions_needed: usize,
    cohorts: Vec<&'a Cohort<'a>>,
    /// By cohort and live version, the chance that the practice exposes the version.
    exposure_chances: Vec<Vec<f64>>,
}

impl<'a> PracticeSample<'a> {
    fn new(practice: Practice, group: &'a Group<'a>, n: usize) -> Self {
        let mut sample =
            Self { practice, versions_needed: practice.versions(n), cohorts: Vec::new(), exposure_chances: Vec::new() };
        for cohort in group.cohorts.iter() {
            if let Some(chances) = exposure_chances(cohort, practice, n) {
                sample.cohorts.push(cohort);
                sample.exposure_chances.push(chances);
            }
        }
        sample
    }

    /// A figure of the practice's use, by cohort and live version.
    fn strata(&self, figure: impl Fn(&Use) -> f64) -> Vec<Vec<f64>> {
        let stratum =
            |cohort: &&Cohort| cohort.live.iter().map(|version| figure(&version.uses[&self.practice])).collect();
        self.cohorts.iter().map(stratum).collect()
    }

    fn mean_count(&self, count: fn(&Use) -> usize) -> f64 {
        stratified_mean(&self.strata(|used| count(used) as f64))
    }

    fn share(&self, strata: &[Vec<f64>]) -> Estimate {
        Estimate::of_mean(stratified_mean(strata), strata, self.versions_needed)
    }

    fn rulings(&self) -> Estimate {
        if matches!(self.practice, Practice::SecondSubstrate | Practice::PeerFuzzing) {
            self.share(&self.strata(|used| used.splitting as f64 / used.pool as f64))
        } else {
            // A failed test or check says who is wrong.
            Estimate::exactly(0.0)
        }
    }

    fn discards(&self, dead_rate: Estimate) -> Estimate {
        if self.versions_needed > 1 {
            dead_rate.map(|rate| expected_discards(self.versions_needed, rate))
        } else {
            Estimate::exactly(0.0)
        }
    }

    /// The defective versions are the sample, each with the weight that it has in `caught`.
    fn fault_coverage(&self) -> Option<Estimate> {
        let mut weights = Vec::new();
        let mut weighted_chances = Vec::new();
        for (cohort, chances) in self.cohorts.iter().zip(&self.exposure_chances) {
            let weight = 1.0 / chances.len() as f64;
            for (version, chance) in cohort.live.iter().zip(chances) {
                if is_defective(version) {
                    weights.push(weight);
                    weighted_chances.push(weight * chance);
                }
            }
        }
        if weights.is_empty() {
            return None;
        }
        let value = weighted_chances.iter().sum::<f64>() / weights.iter().sum::<f64>();
        let version_weight = kish_version_weight(weights.into_iter());
        // Versions of one problem share their tests and peers, so their spread is not trusted.
        Some(Estimate::of_share(value, MAX_VARIANCE, version_weight, self.versions_needed))
    }
}

fn stratified_mean(strata: &[Vec<f64>]) -> f64 {
    mean_of_means(strata.iter().map(|values| values.iter().copied())).unwrap_or(0.0)
}

/// The cost of the attempts that it takes to get the versions beyond the first. It needs the cost of every attempt.
fn generation_cost(group: &Group, figures: &Figures, versions_needed: usize) -> Option<f64> {
    if versions_needed < 2 || figures.live == 0 {
        return None;
    }
    let costs = group.attempts().map(|version| version.generation_cost).collect::<Option<Vec<f64>>>()?;
    let further_attempts = (versions_needed - 1) as f64 / (1.0 - figures.dead_rate.value);
    Some(mean(costs)? * further_attempts)
}

fn why_unusable(practice: Practice, figures: &Figures) -> String {
    if figures.live == 0 {
        return format!("infeasible: all {} attempts are dead", figures.attempts);
    }
    let need = match practice {
        Practice::PeerFuzzing => "2 live versions of a problem, and a reference",
        Practice::Invariants => "a target with checks and a reference",
        Practice::SecondSubstrate => "both substrates, and a reference",
        Practice::NVersion | Practice::ExampleTests | Practice::MutationTesting => "a reference",
    };
    format!("measuring it needs {need}")
}
