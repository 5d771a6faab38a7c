//! The figures of units, pooled over problems, with their intervals.

use itertools::Itertools;

use super::cohort::{Cohort, Group};
use super::interval::{Estimate, MAX_VARIANCE, jackknife, least_variance, step, unseen_share, variance_of_mean};
use super::left_out::{with_unseen, without_each};
use super::votes::{UnitShares, Votes};
use super::{NO_OUTPUTS, NO_REFERENCE, applying, mean};

/// A ratio need not be at its extreme where the unseen share is, so smaller ones are tried too.
const UNSEEN_HALVINGS: i32 = 12;

#[derive(Clone, Debug, Default)]
pub struct Voting {
    pub n: usize,
    /// Those on which units formed.
    pub problems: usize,
    pub flagged: Option<Estimate>,
    pub no_majority: Option<f64>,
    pub majority_wrong: Option<Estimate>,
    pub silent: Option<Estimate>,
    pub catch_rate: Option<Estimate>,
    pub false_alarm: Option<Estimate>,
    pub coverage: Option<Estimate>,
    pub caught: Option<Estimate>,
    /// No input is failed by `n` versions, so no unit could have been silent.
    pub never_silent_by_construction: bool,
    /// Why figures are undefined, or hold by construction.
    pub notes: Vec<String>,
}

type Share = fn(&UnitShares) -> f64;

/// The units of one or more problems, each with equal weight.
struct Pool<'a> {
    n: usize,
    step: f64,
    problems: Vec<Problem<'a>>,
}

struct Problem<'a> {
    cohort: &'a Cohort<'a>,
    votes: Votes,
    left_out: Option<Vec<UnitShares>>,
    unseen: Vec<UnitShares>,
}

impl Voting {
    pub fn new(group: &Group, n: usize) -> Self {
        Self::among(&group.with_live(n), group, n)
    }

    /// The same on the problems with `least_live` versions, so that units of different sizes can share their problems.
    pub fn where_live(&self, group: &Group, least_live: usize) -> Self {
        let cohorts = group.with_live(least_live.max(self.n));
        if cohorts.len() == self.problems { self.clone() } else { Self::among(&cohorts, group, self.n) }
    }

    fn among(cohorts: &[&Cohort], group: &Group, n: usize) -> Self {
        let Some(pool) = Pool::new(cohorts, n) else {
            return Self { n, notes: vec![format!("a unit needs {n} live versions of a problem")], ..Self::default() };
        };
        let (problems, all) = (cohorts.len(), group.cohorts.len());
        let on_some = (problems < all).then(|| format!("units form on {problems} of {all} problems"));
        let judged = cohorts.iter().copied().filter(|cohort| cohort.has_reference()).collect_vec();
        if judged.len() < problems {
            let has_outputs = cohorts.iter().all(|cohort| cohort.has_outputs());
            let mut voting = Self::among(&judged, group, n);
            voting.flagged = has_outputs.then(|| pool.share(|unit| unit.flagged));
            voting.no_majority = has_outputs.then(|| pool.mean(|problem| problem.votes.no_majority));
            voting.notes = match judged.len() {
                0 => applying([on_some, Some(NO_REFERENCE.to_owned())]),
                _ => {
                    let on_more =
                        format!("flagged and no_majority are for {problems} problems, with or without a reference");
                    [voting.notes, vec![on_more]].concat()
                }
            };
            return Self { problems, ..voting };
        }
        let majority_wrong = Some(pool.share(|unit| unit.majority_wrong));
        if !cohorts.iter().all(|cohort| cohort.has_outputs()) {
            let notes = applying([on_some, Some(NO_OUTPUTS.to_owned())]);
            return Self { n, problems, majority_wrong, notes, ..Self::default() };
        }
        let defective = Estimate::of_strata(&cohorts.iter().map(|cohort| cohort.defects()).collect_vec());
        let mut voting = Self {
            n,
            problems,
            flagged: Some(pool.share(|unit| unit.flagged)),
            no_majority: mean(pool.problems.iter().map(|problem| problem.votes.no_majority)),
            majority_wrong,
            silent: Some(pool.share(|unit| unit.silent)),
            catch_rate: pool.ratio(|unit| unit.flagged_and_lost, |unit| unit.majority_wrong),
            false_alarm: pool.ratio(|unit| unit.flagged_but_right, |unit| unit.flagged),
            coverage: pool.ratio(|unit| unit.exposed, |unit| unit.exposed + unit.silent),
            caught: defective.map(|defective| pool.share(|unit| unit.caught).at_most(defective.hi)),
            never_silent_by_construction: cohorts.iter().all(|cohort| cohort.answers.most_failing_together() < n),
            notes: on_some.into_iter().collect(),
        };
        voting.notes.extend(voting.caveats());
        voting
    }

    /// `flagged` among pairs.
    pub(super) fn disagreement(group: &Group) -> Option<Estimate> {
        let cohorts = Some(group.with_live(2)).filter(|cohorts| cohorts.iter().all(|cohort| cohort.has_outputs()))?;
        Some(Pool::new(&cohorts, 2)?.share(|pair| pair.flagged))
    }

    fn caveats(&self) -> Vec<String> {
        let (n, has_faults) = (self.n, self.coverage.is_some());
        applying([
            (!has_faults).then(|| "no member of a unit fails, so there is nothing to catch".to_owned()),
            (has_faults && self.catch_rate.is_none()).then(|| "no vote is lost, so there is no catch_rate".to_owned()),
            (has_faults && self.false_alarm.is_none())
                .then(|| "nothing is flagged, so there is no false_alarm".to_owned()),
            (has_faults && self.never_silent_by_construction).then(|| {
                let ones = if self.catch_rate.is_some() { "catch_rate and coverage are" } else { "coverage is" };
                format!("no input is failed by {n} or more versions, so silent is 0 and {ones} 1 by construction")
            }),
            (n == 2 && self.false_alarm.is_some())
                .then(|| "with two voters every flag is a lost vote, so false_alarm is 0 by construction".to_owned()),
        ])
    }
}

impl<'a> Pool<'a> {
    fn new(cohorts: &[&'a Cohort<'a>], n: usize) -> Option<Self> {
        cohorts.first()?;
        let step = step(cohorts.iter().map(|cohort| cohort.live.len()));
        let problem = |&cohort: &&'a Cohort<'a>| {
            let votes = Votes::count(&cohort.answers, n);
            let defective_share = cohort.defective() as f64 / cohort.live.len() as f64;
            let shares = (0..UNSEEN_HALVINGS).map(|halvings| unseen_share(step) / 2_f64.powi(halvings));
            let unseen = shares.flat_map(|unseen| with_unseen(&votes, defective_share, unseen)).collect();
            Problem { cohort, left_out: without_each(&cohort.answers, n), votes, unseen }
        };
        Some(Self { n, step, problems: cohorts.iter().map(problem).collect() })
    }

    fn mean(&self, of: impl Fn(&Problem) -> f64) -> f64 {
        mean(self.problems.iter().map(of)).expect("a pool has a problem")
    }

    fn share(&self, share: Share) -> Estimate {
        let value = self.mean(|problem| share(&problem.votes.shares));
        let estimate = Estimate::of_share(value, self.variance(value, share, |_| 1.0), self.step, self.n);
        self.allowing_for_unseen(estimate, share, |_| 1.0)
    }

    /// `None` where `bottom` is 0. Only defective versions add to it, so they are the sample.
    fn ratio(&self, top: Share, bottom: Share) -> Option<Estimate> {
        let whole = Some(self.mean(|problem| bottom(&problem.votes.shares))).filter(|&whole| whole > 0.0)?;
        let value = self.mean(|problem| top(&problem.votes.shares)) / whole;
        let variance = self.variance(value, top, bottom);
        let weights = self.problems.iter().filter(|problem| bottom(&problem.votes.shares) > 0.0).flat_map(|problem| {
            problem.cohort.failure_shares().into_iter().map(|share| share / problem.cohort.live.len() as f64)
        });
        let (sum, squares) =
            weights.fold((0.0, 0.0), |(sum, squares), weight| (sum + weight, squares + weight * weight));
        // One over Kish's effective size: a large fault beside small ones is nearly a sample of one.
        let step = squares / (sum * sum);
        Some(self.allowing_for_unseen(Estimate::of_share(value, variance, step, self.n), top, bottom))
    }

    /// Of the pooled `top` over the pooled `bottom`, which is `value`, by the delta method.
    fn variance(&self, value: f64, top: Share, bottom: Share) -> f64 {
        let of_problem = |Problem { cohort, votes, left_out, .. }: &Problem| {
            let (part, whole) = (top(&votes.shares), bottom(&votes.shares));
            // A single unit shows no spread.
            let Some(left_out) = left_out else { return MAX_VARIANCE * whole * whole };
            let least = if whole > 0.0 { least_variance(part / whole, self.n, cohort.live.len()) } else { 0.0 };
            jackknife(&left_out.iter().map(|unit| top(unit) - value * bottom(unit)).collect_vec())
                .max(least * whole * whole)
        };
        variance_of_mean(self.problems.iter().map(of_problem))
            / self.mean(|problem| bottom(&problem.votes.shares)).powi(2)
    }

    /// One unseen version sits in many units, and can outweigh every fault that was seen.
    fn allowing_for_unseen(&self, estimate: Estimate, top: Share, bottom: Share) -> Estimate {
        let ratio = |case: usize| {
            self.mean(|problem| top(&problem.unseen[case])) / self.mean(|problem| bottom(&problem.unseen[case]))
        };
        let cases = (0..self.problems[0].unseen.len()).map(|case| ratio(case).clamp(0.0, 1.0));
        cases.fold(estimate, Estimate::including)
    }
}
