//! What becomes of one function, counted exactly over all the units and members of one model and problem.

use itertools::Itertools;

use crate::cohort::{Cohort, Group};
use crate::counting::chance_all_from;
use crate::joint::Units;
use crate::rulings::ProblemRulings;

/// What becomes of the member of a unit that would have been shipped alone.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum MemberOutcome {
    Right,
    /// It is defective, and the unit holds a fault-free member.
    Rescued,
    /// All members are defective, and the unit flags an input that this one fails.
    Warned,
    Missed,
}

/// A number for each [`MemberOutcome`], and one for the rulings. They are means over units and members, or the weights
/// that a figure gives to those means.
#[derive(Clone, Copy, Debug, Default)]
pub struct PerFunction {
    pub right: f64,
    pub rescued: f64,
    pub warned: f64,
    pub missed: f64,
    pub rulings: f64,
}

/// One model's attempts at one problem that has a reference.
pub struct CellOutcomes<'a> {
    pub problem: &'a str,
    pub model: &'a str,
    pub attempts: usize,
    pub live: usize,
    /// How many attempts are live and fault-free.
    pub passes: usize,
    /// Without outputs, `warned` can't be told from `missed`, and the rulings are unknown.
    pub has_outputs: bool,
    /// It is `None` where too few versions are live to fill a unit.
    pub means: Option<PerFunction>,
    /// The means without each version in turn. A cell with a single unit has none.
    pub(super) jackknife_replicates: Vec<PerFunction>,
}

impl MemberOutcome {
    pub const ALL: [Self; 4] = [Self::Right, Self::Rescued, Self::Warned, Self::Missed];

    /// Its column in the tables.
    pub fn name(self) -> &'static str {
        match self {
            Self::Right => "right",
            Self::Rescued => "rescued",
            Self::Warned => "warned",
            Self::Missed => "missed",
        }
    }
}

impl PerFunction {
    /// It is 1 for this outcome, and 0 for all else.
    pub fn only(outcome: MemberOutcome) -> Self {
        let [right, rescued, warned, missed] = MemberOutcome::ALL.map(|other| f64::from(other == outcome));
        Self { right, rescued, warned, missed, rulings: 0.0 }
    }

    /// The numbers of the outcomes, in the order of [`MemberOutcome::ALL`].
    pub fn by_outcome(self) -> [f64; 4] {
        [self.right, self.rescued, self.warned, self.missed]
    }

    pub fn weighted_by(self, weights: Self) -> f64 {
        self.right * weights.right
            + self.rescued * weights.rescued
            + self.warned * weights.warned
            + self.missed * weights.missed
            + self.rulings * weights.rulings
    }

    pub(super) fn minus(self, other: Self) -> Self {
        Self {
            right: self.right - other.right,
            rescued: self.rescued - other.rescued,
            warned: self.warned - other.warned,
            missed: self.missed - other.missed,
            rulings: self.rulings - other.rulings,
        }
    }
}

impl<'a> CellOutcomes<'a> {
    /// The cells of one model's attempts, with units of `n`.
    pub fn all(model: &Group<'a>, n: usize, seed: u64) -> Vec<Self> {
        model.judged(0).into_iter().map(|cohort| Self::new(cohort, n, seed)).collect()
    }

    fn new(cohort: &Cohort<'a>, n: usize, seed: u64) -> Self {
        let first = cohort.attempts[0];
        let live = cohort.live.len();
        let mut cell = Self {
            problem: &first.problem,
            model: &first.model,
            attempts: cohort.attempts.len(),
            live,
            passes: live - cohort.defective(),
            has_outputs: cohort.has_outputs(),
            means: None,
            jackknife_replicates: Vec::new(),
        };
        if live < n {
            return cell;
        }
        let masking = (0..live).map(|member| cohort.answers.masking_members(member)).collect_vec();
        let rulings = if cell.has_outputs {
            ProblemRulings::new(&Units::new(&cohort.answers, n, seed), live)
        } else {
            ProblemRulings { live, mean: 0.0, jackknife_replicates: vec![0.0; live] }
        };
        cell.means = Some(PerFunction { rulings: rulings.mean, ..outcome_shares(&masking, None, n) });
        if live > n {
            let replicate =
                |(left_out, rulings)| PerFunction { rulings, ..outcome_shares(&masking, Some(left_out), n) };
            cell.jackknife_replicates = rulings.jackknife_replicates.into_iter().enumerate().map(replicate).collect();
        }
        cell
    }
}

/// `masking` lists, for each defective member, the others that repeat all its wrong answers.
fn outcome_shares(masking: &[Option<Vec<usize>>], left_out: Option<usize>, n: usize) -> PerFunction {
    let members = (0..masking.len()).filter(|&member| Some(member) != left_out).collect_vec();
    let live = members.len();
    let of_defective = members.iter().filter_map(|&member| masking[member].as_ref()).collect_vec();
    let defective = of_defective.len();
    let all_peers_from = |group_size: usize| chance_all_from(group_size, live - 1, n - 1);
    let all_peers_defective = all_peers_from(defective.saturating_sub(1));

    let mut warned = 0.0;
    let mut missed = 0.0;
    for masking in of_defective {
        let loses_one = left_out.is_some_and(|left_out| masking.binary_search(&left_out).is_ok());
        let all_peers_mask = all_peers_from(masking.len() - usize::from(loses_one));
        warned += all_peers_defective - all_peers_mask;
        missed += all_peers_mask;
    }
    PerFunction {
        right: (live - defective) as f64 / live as f64,
        rescued: defective as f64 * (1.0 - all_peers_defective) / live as f64,
        warned: warned / live as f64,
        missed: missed / live as f64,
        rulings: 0.0,
    }
}
