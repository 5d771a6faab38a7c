//! The advice: one typed result, which the text, the JSON and the plots all read.

use itertools::Itertools;
use serde::Serialize;

use super::model::{Model, Set, members, only, total};
use super::optimum::{Optimum, optimum};
use super::sensitivity::Sensitivity;
use super::{Inputs, Overlap, Source};

/// A few seconds' worth.
const WORK: usize = 1_500_000_000;

#[derive(Serialize)]
pub struct Portfolio {
    #[serde(flatten)]
    pub best: Choice,
    /// The middle 95% of `net_hours` as the parameters vary.
    pub net_hours_range: [f64; 2],
    pub greedy: Choice,
    /// The optimum with c_res charged, which its `net_hours` includes.
    pub after_human_hours: Choice,
    /// The share of the benefit whose exposure and coverage were both measured. `None` without a benefit.
    pub measured_share: Option<f64>,
    pub ranking: Vec<Rank>,
    pub practices: Vec<Verdict>,
    pub failure_modes: Vec<Risk>,
    pub not_measured: Vec<String>,
    #[serde(flatten)]
    pub overlap: Overlap,
    /// Of all that comes from the whole catalogue: the overlap and the sensitivity.
    pub catalogue_source: Source,
    pub approximate_draws: usize,
}

#[derive(Serialize)]
pub struct Choice {
    /// Ranked.
    pub chosen: Vec<String>,
    pub net_hours: f64,
    pub benefit_hours: f64,
    pub c_ai_hours: f64,
    pub setup_hours: f64,
    pub c_res_hours: f64,
    /// Whether it is proved to be the optimum.
    pub exact: bool,
    /// Where a search was cut short.
    pub net_hours_at_most: Option<f64>,
    pub source: Source,
}

#[derive(Serialize)]
pub struct Rank {
    pub id: String,
    /// Over those before it.
    pub added_hours: f64,
    /// In the order of `failure_modes`.
    pub by_failure_mode: Vec<f64>,
    pub source: Source,
}

#[derive(Serialize)]
pub struct Verdict {
    pub id: String,
    pub chosen: bool,
    pub standalone_hours: f64,
    /// Given the other chosen ones.
    pub marginal_hours: f64,
    pub bucket: Bucket,
    /// It would raise the net, beyond what its prerequisites would, and exceed the budget.
    pub kept_out_by_budget: bool,
    /// What adding it would take of the budget, with the prerequisites that it lacks.
    pub further_c_res_hours: f64,
    /// The setups and prerequisites that it would bring with it.
    pub lacks: Vec<String>,
    /// The chosen ones that can't do without it.
    pub needed_by: Vec<String>,
    /// Of the sensitivity's draws.
    pub chosen_share: f64,
    pub source: Source,
}

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Bucket {
    Revived,
    AlwaysWorth,
    StillDead,
    Redundant,
}

#[derive(Serialize)]
pub struct Risk {
    pub id: String,
    /// `None`, like the others, where it is not measured.
    pub weight_hours: Option<f64>,
    /// With the chosen practices.
    pub left_hours: Option<f64>,
    pub source: Option<Source>,
}

impl Portfolio {
    pub fn new(inputs: &Inputs, seed: u64) -> Self {
        let model = inputs.model(|quantity| quantity.value);
        let charged = model.charging_c_res();
        let (best, after_human_hours) = rayon::join(|| optimum(&model, WORK), || optimum(&charged, WORK));
        let sensitivity = Sensitivity::new(inputs, best.chosen, seed);
        let (ranked, left) = (model.ranked(best.chosen), model.left_by(best.chosen));
        let rank = |(place, &at): (usize, &usize)| {
            let before = ranked[..place].iter().copied().map(only).sum();
            let (by_failure_mode, source) = (model.added(at, before), inputs.benefit_source(before | only(at)));
            Rank {
                id: inputs.practices[at].id.clone(),
                added_hours: model.marginal(at, before),
                by_failure_mode,
                source,
            }
        };
        let risk = |(at, mode): (usize, &super::inputs::Mode)| Risk {
            id: mode.id.clone(),
            weight_hours: mode.exposure.map(|_| model.weights[at]),
            left_hours: mode.exposure.map(|_| left[at]),
            source: inputs.weight_source(mode),
        };
        let verdicts = members(model.all()).map(|at| Verdict::new(at, best.chosen, &model, inputs, &sensitivity));
        let (greedy, after) = (model.greedy(), Choice::new(&after_human_hours, &model, inputs));
        let is_best = best.ceiling.is_none() && model.net(greedy) >= model.net(best.chosen) - model.least_gain();
        Self {
            best: Choice::new(&best, &model, inputs),
            net_hours_range: sensitivity.net_hours,
            greedy: Choice {
                exact: is_best,
                ..Choice::new(&Optimum { chosen: greedy, ceiling: None }, &model, inputs)
            },
            after_human_hours: Choice { net_hours: after.net_hours - after.c_res_hours, ..after },
            measured_share: measured_share(best.chosen, &model, inputs),
            ranking: ranked.iter().enumerate().map(rank).collect(),
            practices: verdicts.collect(),
            failure_modes: inputs.failure_modes.iter().enumerate().map(risk).collect(),
            not_measured: inputs
                .failure_modes
                .iter()
                .filter(|it| it.exposure.is_none())
                .map(|it| it.id.clone())
                .collect(),
            overlap: Overlap::new(&model, &inputs.practices.iter().map(|it| it.id.as_str()).collect_vec()),
            catalogue_source: inputs.net_source(model.all()),
            approximate_draws: sensitivity.approximate,
        }
    }
}

/// What the measured coverages would save of the measured exposures by themselves.
fn measured_share(chosen: Set, model: &Model, inputs: &Inputs) -> Option<f64> {
    let saved = inputs.failure_modes.iter().enumerate().map(|(mode, own)| {
        let measured = members(chosen).filter(|&at| inputs.practices[at].measured_on == Some(mode)).map(only).sum();
        (model.weights[mode] - model.left_by(measured)[mode]) * own.measured_part
    });
    Some(model.benefit(chosen)).filter(|&benefit| benefit > 0.0).map(|benefit| total(saved) / benefit)
}

fn ids(practices: impl IntoIterator<Item = usize>, inputs: &Inputs) -> Vec<String> {
    practices.into_iter().map(|at| inputs.practices[at].id.clone()).collect()
}

impl Choice {
    fn new(&Optimum { chosen, ceiling }: &Optimum, model: &Model, inputs: &Inputs) -> Self {
        Self {
            chosen: ids(model.ranked(chosen), inputs),
            net_hours: model.net(chosen),
            benefit_hours: model.benefit(chosen),
            c_ai_hours: model.c_ai(chosen),
            setup_hours: model.setup_hours(chosen),
            c_res_hours: model.c_res(chosen),
            exact: ceiling.is_none(),
            net_hours_at_most: ceiling,
            source: inputs.net_source(if chosen == 0 { model.all() } else { chosen }),
        }
    }
}

impl Verdict {
    fn new(at: usize, chosen: Set, model: &Model, inputs: &Inputs, sensitivity: &Sensitivity) -> Self {
        let (own, rounding) = (&model.practices[at], model.least_gain());
        let (standalone_hours, marginal_hours) = (model.marginal(at, 0), model.marginal(at, chosen));
        let was_dead = standalone_hours < inputs.practices[at].h0.value - rounding;
        let with_it = chosen | own.needs;
        let gains_on = |other: Set| model.net(with_it) > model.net(other) + rounding;
        let setups = inputs.setups.keys().enumerate();
        let setups =
            setups.filter(|&(setup, _)| model.setups_of(with_it) & !model.setups_of(chosen) & only(setup) != 0);
        let dependents = members(chosen & !only(at)).filter(|&other| model.practices[other].needs & only(at) != 0);
        Self {
            id: inputs.practices[at].id.clone(),
            chosen: chosen & only(at) != 0,
            standalone_hours,
            marginal_hours,
            bucket: match (was_dead, marginal_hours > own.c_ai + own.c_res + rounding) {
                (true, true) => Bucket::Revived,
                (false, true) => Bucket::AlwaysWorth,
                (true, false) => Bucket::StillDead,
                (false, false) => Bucket::Redundant,
            },
            kept_out_by_budget: model.room(with_it) < 0.0 && [chosen, with_it & !only(at)].into_iter().all(gains_on),
            further_c_res_hours: model.c_res(with_it & !chosen),
            lacks: [
                ids(members(own.needs & !chosen & !only(at)), inputs),
                setups.map(|(_, id)| format!("the setup {id}")).collect(),
            ]
            .concat(),
            needed_by: ids(dependents, inputs),
            chosen_share: sensitivity.chosen_shares[at],
            source: inputs.benefit_source(chosen | only(at)),
        }
    }
}
