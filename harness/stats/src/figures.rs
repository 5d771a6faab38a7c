//! The figures of a row of `cells.csv`. Each problem has equal weight, except that the dead rate pools attempts.

use itertools::Itertools;

use super::cohort::{Cohort, Group};
use super::counting::all_from;
use super::interval::Estimate;
use super::voting::Voting;
use super::{NO_OUTPUTS, NO_REFERENCE, applying, mean};

#[derive(Clone, Debug)]
pub struct Figures {
    pub problems: usize,
    /// Those with a reference.
    problems_judged: usize,
    /// Those with a reference and a live version.
    pub problems_measured: usize,
    pub attempts: usize,
    pub live: usize,
    pub dead_rate: Estimate,
    pub lambda: Option<Estimate>,
    pub lambda_all: Option<Estimate>,
    /// With problems as the sample, rather than versions.
    pub lambda_other_problems: Option<Estimate>,
    pub lambda_all_other_problems: Option<Estimate>,
    pub defective_share: Option<Estimate>,
    pub variance: Option<Estimate>,
    pub disagreement: Option<Estimate>,
    pub voting: Voting,
}

/// Whole numbers until the last step, so that equal versions have a variance of exactly 0.
struct Sums {
    live: u128,
    dead: u128,
    inputs: u128,
    failures: u128,
    squares: u128,
}

impl Sums {
    fn of(cohort: &Cohort) -> Self {
        let failures = || cohort.live.iter().map(|entry| entry.failures as u128);
        Self {
            live: cohort.live.len() as u128,
            dead: (cohort.attempts.len() - cohort.live.len()) as u128,
            // With no live version, a battery of any size is failed whole.
            inputs: cohort.answers.inputs.max(1) as u128,
            failures: failures().sum(),
            squares: failures().map(|failed| failed * failed).sum(),
        }
    }

    fn lambda(self) -> f64 {
        self.failures as f64 / (self.live * self.inputs) as f64
    }

    fn lambda_all(self) -> f64 {
        (self.failures + self.dead * self.inputs) as f64 / ((self.live + self.dead) * self.inputs) as f64
    }

    fn variance(self) -> f64 {
        (self.live * self.squares - self.failures * self.failures) as f64
            / (self.live * (self.live - 1) * self.inputs * self.inputs) as f64
    }
}

impl Figures {
    pub fn new(group: &Group, n: usize) -> Self {
        let (all, measured) = (group.judged(0), group.judged(1));
        let (attempts, live) = (group.attempts().count(), group.attempts().filter(|entry| entry.is_live).count());
        let all_shares = |cohort: &Cohort| cohort.attempts.iter().map(|entry| entry.failure_share()).collect();
        Self {
            problems: group.cohorts.len(),
            problems_judged: all.len(),
            problems_measured: measured.len(),
            attempts,
            live,
            dead_rate: Estimate::of_count(attempts - live, attempts),
            lambda: lambda(&measured),
            lambda_all: pooled(&all, Sums::lambda_all, all_shares, 1),
            lambda_other_problems: over_problems(&measured, Sums::lambda),
            lambda_all_other_problems: over_problems(&all, Sums::lambda_all),
            defective_share: Estimate::of_strata(&measured.iter().map(|cohort| cohort.defects()).collect_vec()),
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
        } else if problems_judged == 0 {
            return vec![NO_REFERENCE.to_owned()];
        }
        applying([
            (problems_judged < problems).then(|| format!("{problems_judged} of {problems} problems have a reference")),
            (problems_measured < problems)
                .then(|| format!("lambda is among live versions, on {problems_measured} of {problems} problems")),
            self.variance.is_none().then(|| "variance and disagreement need 2 live versions of a problem".to_owned()),
        ])
    }

    /// Why any figure is undefined, or holds by construction.
    pub fn notes(&self) -> Vec<String> {
        let of_units = self.voting.notes.iter().filter(|_| self.live > 0).cloned();
        let of_pairs = (self.variance.is_some() && self.disagreement.is_none()).then(|| NO_OUTPUTS.to_owned());
        self.rate_notes().into_iter().chain(of_units).chain(of_pairs).unique().collect()
    }
}

/// The chance that `k` attempts hold one that is live and fails nothing: the unbiased estimator of Chen and others
/// (2021). `None` where any problem has fewer than `k` attempts.
pub fn pass_at(group: &Group, k: usize) -> Option<Estimate> {
    let passes = |cohort: &Cohort| cohort.live.len() - cohort.defective();
    let of_problem = |cohort: &Cohort| {
        let attempts = Some(cohort.attempts.len()).filter(|&attempts| attempts >= k)?;
        Some(1.0 - all_from(attempts - passes(cohort), attempts, k))
    };
    let cohorts = group.judged(0);
    let value = mean(cohorts.iter().copied().map(of_problem).collect::<Option<Vec<_>>>()?)?;
    let outcomes = |cohort: &Cohort| (0..cohort.attempts.len()).map(|at| f64::from(at < passes(cohort))).collect();
    let once = Estimate::of_strata(&cohorts.iter().copied().map(outcomes).collect_vec())?;
    let repeated = once.map(|chance| 1.0 - (1.0 - chance).powf(k as f64));
    // More attempts help most where problems are equally hard, and perhaps not at all where they aren't.
    let lo = if cohorts.len() == 1 { repeated.lo } else { once.lo };
    Some(Estimate { value, lo, hi: repeated.hi }.including(value))
}

/// `order` is how many versions each of the `terms` depends on.
fn pooled(
    cohorts: &[&Cohort],
    exact: fn(Sums) -> f64,
    terms: fn(&Cohort) -> Vec<f64>,
    order: usize,
) -> Option<Estimate> {
    let value = mean(cohorts.iter().map(|cohort| exact(Sums::of(cohort))))?;
    Some(Estimate::of_mean(value, &cohorts.iter().map(|cohort| terms(cohort)).collect_vec(), order))
}

fn lambda(cohorts: &[&Cohort]) -> Option<Estimate> {
    pooled(cohorts, Sums::lambda, |cohort| cohort.failure_shares(), 1)
}

fn over_problems(cohorts: &[&Cohort], exact: fn(Sums) -> f64) -> Option<Estimate> {
    cohorts.get(1)?;
    Estimate::of_strata(&[cohorts.iter().map(|cohort| exact(Sums::of(cohort))).collect()])
}

/// A mean of squared deviations. Shares with the mean λ can't vary by more than λ(1 − λ).
fn variance(cohorts: &[&Cohort]) -> Option<Estimate> {
    let deviations = |cohort: &Cohort| {
        let (centre, live) = (Sums::of(cohort).lambda(), cohort.live.len() as f64);
        cohort.failure_shares().iter().map(|share| (share - centre).powi(2) * live / (live - 1.0)).collect()
    };
    let widest = lambda(cohorts).map(|lambda| 0.5_f64.clamp(lambda.lo, lambda.hi))?;
    Some(pooled(cohorts, Sums::variance, deviations, 2)?.at_most(widest * (1.0 - widest)))
}
