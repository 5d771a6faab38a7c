//! The solved portfolio: one typed result, which the text, the JSON and the plots all read.

use itertools::Itertools;
use serde::Serialize;

use crate::model::{Model, total};
use crate::optimum::{Optimum, optimum};
use crate::overlap::Overlap;
use crate::sensitivity::Sensitivity;
use crate::set::{Set, contains, members, only, set_of};
use crate::{PortfolioInputs, QuantitySource};

/// This much work takes a few seconds.
const MAX_WORK: usize = 1_500_000_000;

/// Which optimum the ranking, the verdicts, the risks and the sensitivity are about.
#[derive(Clone, Copy, PartialEq)]
pub enum HumanHours {
    /// Hours within the budget cost nothing. The keys of the JSON have this meaning.
    Free,
    /// A practice must also repay the hours that people spend on it. This is the advice.
    Charged,
}

#[derive(Serialize)]
pub struct SolvedPortfolio {
    #[serde(flatten)]
    pub with_free_hours: PracticeChoice,
    /// The middle 95% of `net_hours` as the parameters vary.
    pub net_hours_range: [f64; 2],
    pub greedy: PracticeChoice,
    /// The optimum with c_res charged, which its `net_hours` includes.
    pub after_human_hours: PracticeChoice,
    /// The share of the benefit whose exposure and coverage were both measured. There is none without a benefit.
    pub measured_share: Option<f64>,
    pub ranking: Vec<RankedPractice>,
    pub practices: Vec<PracticeVerdict>,
    pub failure_modes: Vec<ModeRisk>,
    pub not_measured: Vec<String>,
    #[serde(flatten)]
    pub overlap: Overlap,
    /// The source of the overlap and the sensitivity, which come from the whole catalogue.
    pub catalogue_source: QuantitySource,
    pub approximate_draws: usize,
}

/// A set of practices, with what it saves and costs.
#[derive(Serialize)]
pub struct PracticeChoice {
    /// The ids are in order of rank.
    pub chosen: Vec<String>,
    pub net_hours: f64,
    pub benefit_hours: f64,
    pub c_ai_hours: f64,
    pub setup_hours: f64,
    pub c_res_hours: f64,
    /// Whether it is proved to be the optimum.
    pub exact: bool,
    /// If the search was cut short, no portfolio nets more than this.
    pub net_hours_at_most: Option<f64>,
    pub source: QuantitySource,
}

#[derive(Serialize)]
pub struct RankedPractice {
    pub id: String,
    /// What it saves beyond the practices before it.
    pub added_hours: f64,
    /// The parts of `added_hours`, in the order of `failure_modes`.
    pub by_failure_mode: Vec<f64>,
    pub source: QuantitySource,
}

#[derive(Serialize)]
pub struct PracticeVerdict {
    pub id: String,
    pub chosen: bool,
    pub standalone_hours: f64,
    /// What it saves beyond the other chosen practices.
    pub marginal_hours: f64,
    pub bucket: Bucket,
    /// It would raise the net, beyond what its prerequisites would, and exceed the budget.
    pub kept_out_by_budget: bool,
    /// What adding it would take of the budget, with the prerequisites that it lacks.
    pub further_c_res_hours: f64,
    /// The setups and prerequisites that it would bring with it.
    pub lacks: Vec<String>,
    /// The chosen practices that can't do without it.
    pub needed_by: Vec<String>,
    /// The share of the sensitivity's draws in which it is chosen.
    pub chosen_share: f64,
    pub source: QuantitySource,
}

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Bucket {
    Revived,
    AlwaysWorth,
    StillDead,
    Redundant,
}

/// A failure mode that is not measured has nothing but its id.
#[derive(Serialize)]
pub struct ModeRisk {
    pub id: String,
    pub weight_hours: Option<f64>,
    /// What stays at risk with the chosen practices.
    pub left_hours: Option<f64>,
    pub source: Option<QuantitySource>,
}

impl SolvedPortfolio {
    pub fn new(inputs: &PortfolioInputs, hours: HumanHours, seed: u64) -> Self {
        let model = inputs.model(|quantity| quantity.value);
        let charged_model = model.charging_c_res();
        let (free, charged) = rayon::join(|| optimum(&model, MAX_WORK), || optimum(&charged_model, MAX_WORK));
        let (best, objective) = match hours {
            HumanHours::Free => (&free, &model),
            HumanHours::Charged => (&charged, &charged_model),
        };
        let sensitivity = Sensitivity::new(inputs, best.chosen, hours, seed);

        let greedy_set = objective.greedy();
        let mut greedy = PracticeChoice::new(&Optimum { chosen: greedy_set, ceiling: None }, &model, inputs, hours);
        greedy.exact =
            best.ceiling.is_none() && objective.net(greedy_set) >= objective.net(best.chosen) - model.tolerance();

        let verdict = |practice| PracticeVerdict::new(practice, best.chosen, &model, objective, inputs, &sensitivity);
        let not_measured = inputs.failure_modes.iter().filter(|mode| mode.exposure.is_none());
        let practice_ids = inputs.practices.iter().map(|practice| practice.id.as_str()).collect_vec();
        Self {
            with_free_hours: PracticeChoice::new(&free, &model, inputs, HumanHours::Free),
            net_hours_range: sensitivity.net_hours,
            greedy,
            after_human_hours: PracticeChoice::new(&charged, &model, inputs, HumanHours::Charged),
            measured_share: measured_share(best.chosen, &model, inputs),
            ranking: ranking(best.chosen, &model, inputs),
            practices: members(model.all()).map(verdict).collect(),
            failure_modes: risks(best.chosen, &model, inputs),
            not_measured: not_measured.map(|mode| mode.id.clone()).collect(),
            overlap: Overlap::new(&model, &practice_ids),
            catalogue_source: inputs.net_source(model.all()),
            approximate_draws: sensitivity.approximate,
        }
    }
}

/// The ids of the practices to adopt, in order of rank.
pub fn to_adopt(inputs: &PortfolioInputs) -> Vec<String> {
    let model = inputs.model(|quantity| quantity.value);
    ids(model.ranked(optimum(&model.charging_c_res(), MAX_WORK).chosen), inputs)
}

fn ranking(chosen: Set, model: &Model, inputs: &PortfolioInputs) -> Vec<RankedPractice> {
    let mut ranking = Vec::new();
    let mut before = 0;
    for practice in model.ranked(chosen) {
        ranking.push(RankedPractice {
            id: inputs.practices[practice].id.clone(),
            added_hours: model.marginal(practice, before),
            by_failure_mode: model.marginal_by_mode(practice, before),
            source: inputs.benefit_source(before | only(practice)),
        });
        before |= only(practice);
    }
    ranking
}

fn risks(chosen: Set, model: &Model, inputs: &PortfolioInputs) -> Vec<ModeRisk> {
    let left = model.left_by(chosen);
    let mut risks = Vec::new();
    for (position, mode) in inputs.failure_modes.iter().enumerate() {
        let is_measured = mode.exposure.is_some();
        risks.push(ModeRisk {
            id: mode.id.clone(),
            weight_hours: is_measured.then_some(model.weights[position]),
            left_hours: is_measured.then_some(left[position]),
            source: inputs.weight_source(mode),
        });
    }
    risks
}

/// The share of the benefit that the measured coverages would save of the measured exposures by themselves.
fn measured_share(chosen: Set, model: &Model, inputs: &PortfolioInputs) -> Option<f64> {
    let mut measured_benefits = Vec::new();
    for (position, mode) in inputs.failure_modes.iter().enumerate() {
        let measured = members(chosen).filter(|&practice| inputs.practices[practice].measured_on == Some(position));
        let saved = model.weights[position] - model.left_by(set_of(measured))[position];
        measured_benefits.push(saved * mode.measured_part);
    }
    let benefit = model.benefit(chosen);
    (benefit > 0.0).then(|| total(measured_benefits) / benefit)
}

fn ids(practices: impl IntoIterator<Item = usize>, inputs: &PortfolioInputs) -> Vec<String> {
    practices.into_iter().map(|practice| inputs.practices[practice].id.clone()).collect()
}

impl PracticeChoice {
    fn new(&Optimum { chosen, ceiling }: &Optimum, model: &Model, inputs: &PortfolioInputs, hours: HumanHours) -> Self {
        let charge = if hours == HumanHours::Charged { model.c_res(chosen) } else { 0.0 };
        Self {
            chosen: ids(model.ranked(chosen), inputs),
            net_hours: model.net(chosen) - charge,
            benefit_hours: model.benefit(chosen),
            c_ai_hours: model.c_ai(chosen),
            setup_hours: model.setup_hours(chosen),
            c_res_hours: model.c_res(chosen),
            exact: ceiling.is_none(),
            net_hours_at_most: ceiling,
            source: inputs.net_source(if chosen == 0 { model.all() } else { chosen }),
        }
    }

    pub fn has_same_practices(&self, other: &Self) -> bool {
        self.chosen.iter().sorted().eq(other.chosen.iter().sorted())
    }
}

impl PracticeVerdict {
    /// `objective` is the model of which `chosen` is the optimum.
    fn new(
        practice: usize,
        chosen: Set,
        model: &Model,
        objective: &Model,
        inputs: &PortfolioInputs,
        sensitivity: &Sensitivity,
    ) -> Self {
        let terms = &model.practices[practice];
        let standalone_hours = model.marginal(practice, 0);
        let marginal_hours = model.marginal(practice, chosen);
        let was_dead = standalone_hours < inputs.practices[practice].h0.value - model.tolerance();
        let pays_now = marginal_hours > terms.c_ai + terms.c_res + model.tolerance();
        let other_chosen = members(chosen & !only(practice));
        let needed_by = other_chosen.filter(|&other| contains(model.practices[other].needs, practice));
        Self {
            id: inputs.practices[practice].id.clone(),
            chosen: contains(chosen, practice),
            standalone_hours,
            marginal_hours,
            bucket: match (was_dead, pays_now) {
                (true, true) => Bucket::Revived,
                (false, true) => Bucket::AlwaysWorth,
                (true, false) => Bucket::StillDead,
                (false, false) => Bucket::Redundant,
            },
            kept_out_by_budget: is_kept_out_by_budget(practice, chosen, objective),
            further_c_res_hours: model.c_res(terms.needs & !chosen),
            lacks: lacking(practice, chosen, model, inputs),
            needed_by: ids(needed_by, inputs),
            chosen_share: sensitivity.chosen_shares[practice],
            source: inputs.benefit_source(chosen | only(practice)),
        }
    }
}

fn is_kept_out_by_budget(practice: usize, chosen: Set, model: &Model) -> bool {
    let with_practice = chosen | model.practices[practice].needs;
    let with_prerequisites = with_practice & !only(practice);
    let gains_on = |other: Set| model.net(with_practice) > model.net(other) + model.tolerance();
    model.budget_left(with_practice) < 0.0 && gains_on(chosen) && gains_on(with_prerequisites)
}

/// Names the prerequisites, and then the setups, that a practice needs beyond those of the `chosen` ones.
fn lacking(practice: usize, chosen: Set, model: &Model, inputs: &PortfolioInputs) -> Vec<String> {
    let needs = model.practices[practice].needs;
    let new_setups = model.setups_of(needs) & !model.setups_of(chosen);
    let mut names = ids(members(needs & !chosen & !only(practice)), inputs);
    for (setup, id) in inputs.setups.keys().enumerate() {
        if contains(new_setups, setup) {
            names.push(format!("the setup {id}"));
        }
    }
    names
}
