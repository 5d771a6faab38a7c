//! The figures of a row of `cells.csv`. Each problem has equal weight, except that the dead rate pools attempts.

use itertools::Itertools;

use super::cohort::{Cohort, Group, defective_share};
use super::counting::chance_all_from;
use super::interval::Estimate;
use super::voting::Voting;
use super::{NO_OUTPUTS, NO_REFERENCE, Version, mean, mean_of_means};

#[derive(Clone, Debug)]
pub struct Figures {
    pub problems: usize,
    /// How many problems have a reference.
    problems_judged: usize,
    /// How many problems have a reference and a live version.
    pub problems_measured: usize,
    pub attempts: usize,
    pub live: usize,
    pub dead_rate: Estimate,
    pub lambda: Option<Estimate>,
    pub lambda_all: Option<Estimate>,
    /// This and the next take problems as the sample, rather than versions.
    pub lambda_other_problems: Option<Estimate>,
    pub lambda_all_other_problems: Option<Estimate>,
    pub defective_share: Option<Estimate>,
    pub variance: Option<Estimate>,
    pub disagreement: Option<Estimate>,
    pub voting: Voting,
}

impl Figures {
    pub fn new(group: &Group, n: usize) -> Self {
        let judged = group.judged(0);
        let measured = group.judged(1);
        let attempts = group.attempts().count();
        let live = group.attempts().filter(|version| version.is_live).count();
        Self {
            problems: group.cohorts.len(),
            problems_judged: judged.len(),
            problems_measured: measured.len(),
            attempts,
            live,
            dead_rate: Estimate::of_count(attempts - live, attempts),
            lambda: lambda(&measured),
            lambda_all: lambda_all(&judged),
            lambda_other_problems: with_problems_as_sample(&measured, FailureCounts::lambda),
            lambda_all_other_problems: with_problems_as_sample(&judged, FailureCounts::lambda_all),
            defective_share: defective_share(&measured),
            variance: variance(&group.judged(2)),
            disagreement: Voting::disagreement(group),
            voting: Voting::new(group, n),
        }
    }

    /// Why the figures that need no unit are undefined, or cover only some problems.
    pub fn rate_notes(&self) -> Vec<String> {
        let Self { problems, problems_judged, problems_measured, .. } = *self;
        if self.live == 0 {
            return vec!["no live version".to_owned()];
        }
        if problems_judged == 0 {
            return vec![NO_REFERENCE.to_owned()];
        }
        let mut notes = Vec::new();
        if problems_judged < problems {
            notes.push(format!("{problems_judged} of {problems} problems have a reference"));
        }
        if problems_measured < problems {
            notes.push(format!("lambda is among live versions, on {problems_measured} of {problems} problems"));
        }
        if self.variance.is_none() {
            notes.push("variance and disagreement need 2 live versions of a problem".to_owned());
        }
        notes
    }

    /// Why any figure is undefined, or holds by construction.
    pub fn notes(&self) -> Vec<String> {
        let mut notes = self.rate_notes();
        if self.live > 0 {
            notes.extend_from_slice(&self.voting.notes);
        }
        if self.variance.is_some() && self.disagreement.is_none() {
            notes.push(NO_OUTPUTS.to_owned());
        }
        notes.into_iter().unique().collect()
    }
}

/// One problem's counts. They stay whole numbers until the last step, so that equal versions have a variance of
/// exactly 0.
struct FailureCounts {
    live: u128,
    dead: u128,
    inputs: u128,
    /// The sum of the live versions' failures.
    sum: u128,
    sum_of_squares: u128,
}

impl FailureCounts {
    fn new(cohort: &Cohort) -> Self {
        let failures = cohort.live.iter().map(|version| version.failures as u128);
        Self {
            live: cohort.live.len() as u128,
            dead: (cohort.attempts.len() - cohort.live.len()) as u128,
            // With no live version, a battery of any size is failed whole.
            inputs: cohort.answers.inputs.max(1) as u128,
            sum: failures.clone().sum(),
            sum_of_squares: failures.map(|failures| failures * failures).sum(),
        }
    }

    fn lambda(self) -> f64 {
        self.sum as f64 / (self.live * self.inputs) as f64
    }

    fn lambda_all(self) -> f64 {
        let failures = self.sum + self.dead * self.inputs;
        let attempts = self.live + self.dead;
        failures as f64 / (attempts * self.inputs) as f64
    }

    /// The sample variance of the failure shares.
    fn variance(self) -> f64 {
        let numerator = self.live * self.sum_of_squares - self.sum * self.sum;
        let denominator = self.live * (self.live - 1) * self.inputs * self.inputs;
        numerator as f64 / denominator as f64
    }
}

fn lambda(cohorts: &[&Cohort]) -> Option<Estimate> {
    let value = mean(by_problem(cohorts, FailureCounts::lambda))?;
    let strata = cohorts.iter().map(|cohort| cohort.failure_shares()).collect_vec();
    Some(Estimate::of_mean(value, &strata, 1))
}

fn lambda_all(cohorts: &[&Cohort]) -> Option<Estimate> {
    let value = mean(by_problem(cohorts, FailureCounts::lambda_all))?;
    let failure_shares = |cohort: &&Cohort| cohort.attempts.iter().map(|version| version.failure_share()).collect();
    let strata = cohorts.iter().map(failure_shares).collect_vec();
    Some(Estimate::of_mean(value, &strata, 1))
}

/// The interval treats the variance as a mean of squared deviations, each of which depends on two versions.
fn variance(cohorts: &[&Cohort]) -> Option<Estimate> {
    let value = mean(by_problem(cohorts, FailureCounts::variance))?;
    let strata = cohorts.iter().map(|cohort| squared_deviations(cohort)).collect_vec();
    // Shares with the mean λ can't vary by more than λ(1 − λ), which is largest for the λ nearest to a half.
    let lambda = lambda(cohorts)?;
    let nearest_to_half = 0.5_f64.clamp(lambda.lo, lambda.hi);
    Some(Estimate::of_mean(value, &strata, 2).at_most(nearest_to_half * (1.0 - nearest_to_half)))
}

/// They carry Bessel's correction, so their mean is the sample variance.
fn squared_deviations(cohort: &Cohort) -> Vec<f64> {
    let lambda = FailureCounts::new(cohort).lambda();
    let live = cohort.live.len() as f64;
    cohort.failure_shares().iter().map(|share| (share - lambda).powi(2) * live / (live - 1.0)).collect()
}

/// Takes each problem's figure as one draw, so it needs two problems.
fn with_problems_as_sample(cohorts: &[&Cohort], figure: fn(FailureCounts) -> f64) -> Option<Estimate> {
    if cohorts.len() < 2 {
        return None;
    }
    Estimate::of_strata(&[by_problem(cohorts, figure)])
}

fn by_problem(cohorts: &[&Cohort], figure: fn(FailureCounts) -> f64) -> Vec<f64> {
    cohorts.iter().map(|cohort| figure(FailureCounts::new(cohort))).collect()
}

/// The chance that `k` attempts hold one that is live and fails nothing: the unbiased estimator of Chen and others
/// (2021). Returns `None` where any problem has fewer than `k` attempts.
pub fn pass_at(group: &Group, k: usize) -> Option<Estimate> {
    pass_at_by(group, k, |cohort| cohort.live.len() - cohort.defective())
}

/// The same on a benchmark's base inputs alone.
pub fn base_pass_at(group: &Group, k: usize) -> Option<Estimate> {
    pass_at_by(group, k, |cohort| cohort.attempts.iter().filter(|version| version.base_status == "pass").count())
}

/// The part of λ (all) that comes from inputs that were cut short. With their whole time, λ is at most this much lower.
pub fn lambda_cut_short(group: &Group) -> Option<f64> {
    let share = |version: &&Version| Some(version.cut_short.get()? as f64 / version.inputs? as f64);
    let cohorts = group.judged(0);
    mean_of_means(cohorts.iter().map(|cohort| cohort.attempts.iter().map(|version| share(version).unwrap_or(0.0))))
}

fn pass_at_by(group: &Group, k: usize, count_passes: impl Fn(&Cohort) -> usize) -> Option<Estimate> {
    let cohorts = group.judged(0);
    let mut chances = Vec::new();
    let mut pass_indicators = Vec::new();
    for cohort in &cohorts {
        let attempts = cohort.attempts.len();
        if attempts < k {
            return None;
        }
        let passes = count_passes(cohort);
        chances.push(1.0 - chance_all_from(attempts - passes, attempts, k));
        pass_indicators.push((0..attempts).map(|attempt| f64::from(attempt < passes)).collect());
    }
    let value = mean(chances)?;
    let pass_at_1 = Estimate::of_strata(&pass_indicators)?;
    let if_equally_hard = pass_at_1.map(|chance| 1.0 - (1.0 - chance).powf(k as f64));
    // More attempts help most where problems are equally hard, and perhaps not at all where they aren't.
    let lo = if cohorts.len() == 1 { if_equally_hard.lo } else { pass_at_1.lo };
    Some(Estimate { value, lo, hi: if_equally_hard.hi }.including(value))
}
