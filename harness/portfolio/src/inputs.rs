//! Settles each of the model's numbers from the project, the scan, the calibration and the catalogue, in that order.

use std::collections::BTreeMap;

use itertools::Itertools;
use nxlab_core::error::{Error, Result};
use serde::Serialize;

use super::catalogue::{self, Term};
use super::model::{self, Model, Set, members, only};
use super::project::{Answer, Signal};
use super::{Calibration, Catalogue, Project, Quantity, Scan, Source};

/// The one failure mode that the lab measures.
const LOGIC_ERROR: &str = "logic-error";

#[derive(Serialize)]
pub struct Inputs {
    pub budget_hours: Quantity,
    pub rate: Option<Quantity>,
    pub functions: Quantity,
    pub answers: BTreeMap<Answer, Quantity>,
    /// Those that are known.
    pub signals: BTreeMap<Signal, Quantity>,
    pub setups: BTreeMap<String, Quantity>,
    pub failure_modes: Vec<Mode>,
    pub practices: Vec<Practice>,
    #[serde(skip)]
    pub notes: Vec<String>,
}

#[derive(Serialize)]
pub struct Mode {
    pub id: String,
    /// For one function. `None` where it is not measured.
    pub exposure: Option<Quantity>,
    pub impact_hours: Quantity,
    /// The share of the exposure that the lab measured.
    #[serde(skip)]
    pub measured_part: f64,
}

/// Its hours are for all the functions.
#[derive(Serialize)]
pub struct Practice {
    pub id: String,
    /// By failure mode, after verifiability.
    pub coverage: Vec<Quantity>,
    pub c_ai: Quantity,
    pub c_res: Quantity,
    pub h0: Quantity,
    /// The failure mode whose coverage comes from the lab.
    #[serde(skip)]
    pub measured_on: Option<usize>,
    #[serde(skip)]
    pub setups: Set,
    #[serde(skip)]
    pub needs: Set,
}

impl Inputs {
    pub fn new(
        project: &Project,
        catalogue: &Catalogue,
        scan: Option<&Scan>,
        calibration: Option<&Calibration>,
    ) -> Result<Self> {
        let [given, measured] =
            [Source::Given, Source::Measured].map(|source| move |value| Quantity::new(value, source));
        let scanned = scan.iter().flat_map(|scan| &scan.signals).map(|(&signal, &value)| (signal, measured(value)));
        let functions = project.functions.map(given).or(scan.and_then(|scan| scan.functions).map(measured));
        let mut inputs = Self {
            budget_hours: given(project.budget_hours),
            rate: project.rate.map(given),
            functions: functions.unwrap_or(Quantity::new(1.0, Source::Provisional)),
            answers: project.answers.clone(),
            signals: scanned.chain(project.signals.iter().map(|(&signal, &value)| (signal, given(value)))).collect(),
            setups: catalogue
                .setups
                .iter()
                .map(|(id, hours)| (id.clone(), Quantity::new(*hours, catalogue.source)))
                .collect(),
            failure_modes: Vec::new(),
            practices: Vec::new(),
            notes: Vec::new(),
        };
        for (at, mode) in catalogue.modes.iter().enumerate() {
            let (exposure, measured) =
                match (project.exposures.get(&at), calibration.filter(|_| mode.id == LOGIC_ERROR)) {
                    (Some(&exposure), _) => (Some(given(exposure)), 0.0),
                    (_, Some(calibration)) => (calibration.exposure, calibration.measured_exposure),
                    _ => (inputs.exposure(mode), 0.0),
                };
            let measured_part = exposure.filter(|_| measured > 0.0).map_or(0.0, |whole| measured / whole.value);
            let impact_hours = inputs.impact(mode, catalogue.source, project.commercial_policy);
            inputs.failure_modes.push(Mode { id: mode.id.clone(), exposure, impact_hours, measured_part });
        }
        let is_measured =
            |it: &catalogue::Practice| calibration.is_some_and(|run| run.practices.contains_key(&it.measured_as));
        let wanted = catalogue.practices.iter().filter(|it| !it.only_calibrated || is_measured(it));
        let kept = members(wanted.fold(0, |all, practice| all | practice.needs)).collect_vec();
        for (place, practice) in kept.iter().map(|&at| &catalogue.practices[at]).enumerate() {
            // Its measured cost is for using it alone, which outweighs our guess at its prerequisites.
            let needs = match catalogue.source == Source::Provisional && is_measured(practice) {
                true => only(place),
                false => kept.iter().positions(|&at| practice.needs & only(at) != 0).map(only).sum(),
            };
            let practice = Practice { needs, ..inputs.practice(practice, catalogue.source, calibration) };
            inputs.practices.push(practice);
        }
        if inputs.practices.is_empty() {
            let fault = "every practice is `only_calibrated`, and none was measured";
            return Err(Error::input("--catalog", fault, "pass a --calibration that has some of them"));
        }
        inputs.note_what_is_unused(project, catalogue, calibration);
        Ok(inputs)
    }

    /// A signal that is unknown adds nothing. `None` where no term is known.
    fn exposure(&self, mode: &catalogue::Mode) -> Option<Quantity> {
        let signal = |signal: Signal| self.signals.get(&signal).copied();
        let known = mode.exposure.iter().filter_map(|&(term, weight)| {
            let term = match term {
                Term::Constant => Quantity::new(1.0, mode.sources[0]),
                Term::Answer(answer) => self.answers[&answer],
                Term::Signal(Signal::Contradictions) => {
                    signal(Signal::Contradictions).or(signal(Signal::Duplication))?
                }
                Term::Signal(other) => signal(other)?,
            };
            Some((weight * term.value, term.source.max(mode.sources[0])))
        });
        let (sum, source) = known.reduce(|(a, first), (b, second)| (a + b, first.max(second)))?;
        let churn = signal(Signal::Churn).map_or(0.0, |churn| churn.value);
        Some(Quantity::new((sum * (0.7 + 0.6 * churn)).min(1.0), source))
    }

    fn impact(&self, mode: &catalogue::Mode, source: Source, commercial_policy: Option<f64>) -> Quantity {
        let answers = mode.impact.iter().map(|(answer, weight)| (self.answers[answer], weight));
        let further = 1.0 + answers.clone().map(|(answer, weight)| answer.value * weight).sum::<f64>();
        let (stakes, policy) = (self.answers[&Answer::Stakes], commercial_policy.filter(|_| mode.is_commercial));
        let sources = answers.map(|(answer, _)| answer.source).chain([stakes.source, mode.sources[1]]);
        let hours = mode.base_hours * (0.5 + 0.5 * stakes.value) * further * policy.unwrap_or(1.0);
        Quantity::new(hours, sources.fold(source, Source::max))
    }

    fn practice(&mut self, entry: &catalogue::Practice, source: Source, calibration: Option<&Calibration>) -> Practice {
        let listed = |value: f64| Quantity::new(value, source);
        let measured = calibration.and_then(|run| run.practices.get(&entry.measured_as)).copied().unwrap_or_default();
        let mut coverage = entry.coverage.iter().copied().map(listed).collect_vec();
        let covered = self.failure_modes.iter().position(|mode| mode.id == LOGIC_ERROR).zip(measured.coverage);
        let verifiability = self.answers[&Answer::Verifiability];
        covered.into_iter().for_each(|(mode, share)| coverage[mode] = share);
        // `min` also settles 0 / 0.
        let usable = Quantity { value: (verifiability.value / entry.needs_verifiability).min(1.0), ..verifiability };
        let c_ai = measured.generation_cost.and_then(|money| {
            let hours = self.rate.map(|rate| money / rate.value).or((money == 0.0).then_some(0.0));
            self.notes.extend(
                hours.is_none().then(|| "Give `rate` to turn the recorded cost of generation into c_ai.".to_owned()),
            );
            Some(Quantity::new(hours?, Source::Measured))
        });
        Practice {
            id: entry.id.clone(),
            coverage: coverage.iter().map(|share| share.times(usable)).collect(),
            c_ai: c_ai.unwrap_or(listed(entry.c_ai)).times(self.functions),
            c_res: measured.c_res.unwrap_or(listed(entry.c_res)).times(self.functions),
            h0: listed(entry.h0).times(self.functions),
            measured_on: covered.map(|(mode, _)| mode),
            setups: entry.setups,
            needs: entry.needs,
        }
    }

    fn note_what_is_unused(&mut self, project: &Project, catalogue: &Catalogue, calibration: Option<&Calibration>) {
        let Some(calibration) = calibration else {
            let has_a_mix = project.language.is_some() || project.tiers.is_some();
            return self
                .notes
                .extend(has_a_mix.then(|| "`language` and `tiers` count only with --calibration.".to_owned()));
        };
        let is_listed = |name: &String| catalogue.practices.iter().any(|practice| practice.measured_as == *name);
        let unlisted = calibration.practices.keys().filter(|name| !is_listed(name)).join(", ");
        let stand_ins = catalogue
            .practices
            .iter()
            .filter(|it| it.id != it.measured_as && calibration.practices.contains_key(&it.measured_as));
        self.notes.extend(
            stand_ins.map(|it| format!("Assumed: the measurements of {} stand for {}.", it.measured_as, it.id)),
        );
        self.notes.extend(
            (!unlisted.is_empty()).then(|| format!("The catalogue lacks these measured practices: {unlisted}.")),
        );
        self.notes.extend(match catalogue.modes.iter().position(|mode| mode.id == LOGIC_ERROR) {
            None => Some(format!("The catalogue has no `{LOGIC_ERROR}`, so only costs were calibrated.")),
            Some(at) if project.exposures.contains_key(&at) => {
                Some(format!("Your exposure of {LOGIC_ERROR} stands in place of the measured one."))
            }
            Some(_) => None,
        });
    }

    /// `number` gives each parameter's value. Shares are then kept within 1.
    pub fn model(&self, mut number: impl FnMut(&Quantity) -> f64) -> Model {
        let weight = |mode: &Mode| {
            let exposure = mode.exposure.as_ref().map_or(0.0, &mut number).min(1.0);
            exposure * number(&mode.impact_hours) * self.functions.value
        };
        let weights = self.failure_modes.iter().map(weight).collect();
        let practice = |own: &Practice| model::Practice {
            coverage: own.coverage.iter().map(|share| number(share).min(1.0)).collect(),
            c_ai: number(&own.c_ai),
            c_res: number(&own.c_res),
            setups: own.setups,
            needs: own.needs,
        };
        let practices = self.practices.iter().map(practice).collect();
        Model {
            weights,
            practices,
            setups: self.setups.values().map(number).collect(),
            budget: self.budget_hours.value,
        }
    }

    pub fn weight_source(&self, mode: &Mode) -> Option<Source> {
        Some(mode.exposure?.source.max(mode.impact_hours.times(self.functions).source))
    }

    /// The least firm of the numbers behind these practices' benefit.
    pub fn benefit_source(&self, practices: Set) -> Source {
        let shares = members(practices).flat_map(|at| self.practices[at].coverage.iter().zip(&self.failure_modes));
        shares
            .filter_map(|(share, mode)| Some(self.weight_source(mode)?.max(share.source)))
            .fold(Source::Given, Source::max)
    }

    /// The same, with their costs.
    pub fn net_source(&self, practices: Set) -> Source {
        let costs = members(practices).flat_map(|at| [self.practices[at].c_ai.source, self.practices[at].c_res.source]);
        costs.fold(self.benefit_source(practices), Source::max)
    }
}
