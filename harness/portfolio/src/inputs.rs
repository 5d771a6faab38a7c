//! Settles each of the model's numbers from the project, the scan, the calibration and the catalogue, in that order.

use std::collections::BTreeMap;

use itertools::Itertools;
use nxlab_core::error::{Error, Result};
use serde::Serialize;

use crate::catalogue::{ExposureTerm, ListedMode, ListedPractice};
use crate::model::{Model, PracticeTerms};
use crate::project::{CodeSignal, ProjectAnswer};
use crate::scan::RepositoryScan;
use crate::set::{Set, contains, members, only, set_of};
use crate::{Calibration, Catalogue, Project, QuantitySource, SourcedNumber};

/// The one failure mode that the lab measures.
const LOGIC_ERROR: &str = "logic-error";

#[derive(Serialize)]
pub struct PortfolioInputs {
    pub budget_hours: Option<SourcedNumber>,
    pub rate: Option<SourcedNumber>,
    pub functions: SourcedNumber,
    pub answers: BTreeMap<ProjectAnswer, SourcedNumber>,
    /// Only the signals that are known are here.
    pub signals: BTreeMap<CodeSignal, SourcedNumber>,
    pub setups: BTreeMap<String, SourcedNumber>,
    pub failure_modes: Vec<ModeInputs>,
    pub practices: Vec<PracticeInputs>,
    #[serde(skip)]
    pub notes: Vec<String>,
}

#[derive(Serialize)]
pub struct ModeInputs {
    pub id: String,
    pub what: Option<String>,
    /// The exposure of one function. There is none where the failure mode is not measured.
    pub exposure: Option<SourcedNumber>,
    pub impact_hours: SourcedNumber,
    /// The share of the exposure that the lab measured.
    #[serde(skip)]
    pub measured_part: f64,
}

/// The hours are for all the functions.
#[derive(Serialize)]
pub struct PracticeInputs {
    pub id: String,
    pub what: Option<String>,
    pub first_step: Option<String>,
    /// The coverage of each failure mode, scaled down where the project is less verifiable than the practice needs.
    pub coverage: Vec<SourcedNumber>,
    pub c_ai: SourcedNumber,
    pub c_res: SourcedNumber,
    pub h0: SourcedNumber,
    /// The failure mode whose coverage comes from the lab.
    #[serde(skip)]
    pub measured_on: Option<usize>,
    #[serde(skip)]
    pub setups: Set,
    #[serde(skip)]
    pub needs: Set,
}

impl PortfolioInputs {
    pub fn new(
        project: &Project,
        catalogue: &Catalogue,
        scan: Option<&RepositoryScan>,
        calibration: Option<&Calibration>,
    ) -> Result<Self> {
        let setups =
            catalogue.setups.iter().map(|(id, &hours)| (id.clone(), SourcedNumber::new(hours, catalogue.source)));
        let mut inputs = Self {
            budget_hours: project.budget_hours.map(SourcedNumber::given),
            rate: project.rate.map(SourcedNumber::given),
            functions: functions(project, scan),
            answers: project.answers.clone(),
            signals: signals(project, scan),
            setups: setups.collect(),
            failure_modes: Vec::new(),
            practices: Vec::new(),
            notes: Vec::new(),
        };
        inputs.add_failure_modes(project, catalogue, calibration);
        inputs.add_practices(catalogue, calibration);
        if inputs.practices.is_empty() {
            let fault = "every practice is `only_calibrated`, and none was measured";
            return Err(Error::input("--catalog", fault, "pass a --calibration that has some of them"));
        }
        if let Some(calibration) = calibration {
            inputs.notes.extend(calibration_notes(project, catalogue, calibration));
        } else if project.language.is_some() || project.tiers.is_some() {
            inputs.notes.push("`language` and `tiers` count only with --calibration.".to_owned());
        }
        Ok(inputs)
    }

    fn add_failure_modes(&mut self, project: &Project, catalogue: &Catalogue, calibration: Option<&Calibration>) {
        for (position, listed) in catalogue.modes.iter().enumerate() {
            let impact_hours = self.impact(listed, catalogue.source, project.commercial_policy);
            let what = listed.what.clone();
            let mut mode = ModeInputs { id: listed.id.clone(), what, exposure: None, impact_hours, measured_part: 0.0 };
            if let Some(&exposure) = project.exposures.get(&position) {
                mode.exposure = Some(SourcedNumber::given(exposure));
            } else if let Some(calibration) = calibration
                && listed.id == LOGIC_ERROR
            {
                mode.exposure = calibration.exposure;
                mode.measured_part = measured_part(calibration);
            } else {
                mode.exposure = self.exposure_from_terms(listed);
            }
            self.failure_modes.push(mode);
        }
    }

    /// A signal that is unknown adds nothing. Returns `None` where no term is known.
    fn exposure_from_terms(&self, mode: &ListedMode) -> Option<SourcedNumber> {
        let mut weighted = Vec::new();
        let mut source = mode.exposure_source;
        for &(term, weight) in &mode.exposure {
            if let Some(term) = self.term(term, mode) {
                weighted.push(weight * term.value);
                source = source.max(term.source);
            }
        }
        if weighted.is_empty() {
            return None;
        }
        let churn = self.signal(CodeSignal::Churn).map_or(0.0, |churn| churn.value);
        let exposure = weighted.iter().sum::<f64>() * (0.7 + 0.6 * churn);
        Some(SourcedNumber::new(exposure.min(1.0), source))
    }

    fn term(&self, term: ExposureTerm, mode: &ListedMode) -> Option<SourcedNumber> {
        match term {
            ExposureTerm::Constant => Some(SourcedNumber::new(1.0, mode.exposure_source)),
            ExposureTerm::Answer(answer) => Some(self.answers[&answer]),
            ExposureTerm::Signal(CodeSignal::Contradictions) => {
                let stand_in = self.signal(CodeSignal::Duplication).map(SourcedNumber::assumed);
                self.signal(CodeSignal::Contradictions).or(stand_in)
            }
            ExposureTerm::Signal(signal) => self.signal(signal),
        }
    }

    fn signal(&self, signal: CodeSignal) -> Option<SourcedNumber> {
        self.signals.get(&signal).copied()
    }

    fn impact(
        &self,
        mode: &ListedMode,
        catalogue_source: QuantitySource,
        commercial_policy: Option<f64>,
    ) -> SourcedNumber {
        let stakes = self.answers[&ProjectAnswer::Stakes];
        let mut source = catalogue_source.max(mode.impact_source).max(stakes.source);
        let mut weighted_answers = 0.0;
        for (answer, weight) in &mode.impact {
            let answer = self.answers[answer];
            weighted_answers += answer.value * weight;
            source = source.max(answer.source);
        }
        let policy = if mode.is_commercial { commercial_policy.unwrap_or(1.0) } else { 1.0 };
        let hours = mode.base_hours * (0.5 + 0.5 * stakes.value) * (1.0 + weighted_answers) * policy;
        SourcedNumber::new(hours, source)
    }

    /// Leaves out a practice that is `only_calibrated`, unless it was measured or another one needs it.
    fn add_practices(&mut self, catalogue: &Catalogue, calibration: Option<&Calibration>) {
        let is_measured = |listed: &ListedPractice| calibration.is_some_and(|run| was_measured(listed, run));
        let mut kept: Set = 0;
        for listed in &catalogue.practices {
            if !listed.only_calibrated || is_measured(listed) {
                kept |= listed.needs;
            }
        }
        for (new_position, position) in members(kept).enumerate() {
            let listed = &catalogue.practices[position];
            let needs = if catalogue.source == QuantitySource::Provisional && is_measured(listed) {
                // Its measured cost is for using it alone, which outweighs our guess at its prerequisites.
                only(new_position)
            } else {
                set_of(members(kept).positions(|other| contains(listed.needs, other)))
            };
            self.add_practice(listed, needs, catalogue.source, calibration);
        }
    }

    fn add_practice(
        &mut self,
        listed: &ListedPractice,
        needs: Set,
        source: QuantitySource,
        calibration: Option<&Calibration>,
    ) {
        let from_catalogue = |value: f64| SourcedNumber::new(value, source);
        let measured = calibration.and_then(|run| run.practices.get(&listed.measured_as)).copied().unwrap_or_default();

        let mut coverage = listed.coverage.iter().copied().map(from_catalogue).collect_vec();
        let mut measured_on = None;
        if let Some(mode) = self.failure_modes.iter().position(|mode| mode.id == LOGIC_ERROR)
            && let Some(share) = measured.coverage
        {
            coverage[mode] = share;
            measured_on = Some(mode);
        }
        let verifiability = self.answers[&ProjectAnswer::Verifiability];
        // `min` also settles 0 / 0.
        let usable =
            SourcedNumber { value: (verifiability.value / listed.needs_verifiability).min(1.0), ..verifiability };

        let mut c_ai = from_catalogue(listed.c_ai);
        if let Some(money) = measured.generation_cost {
            match self.money_as_hours(money) {
                Some(hours) => c_ai = SourcedNumber::new(hours, QuantitySource::Measured),
                None => self.notes.push("Give `rate` to turn the recorded cost of generation into c_ai.".to_owned()),
            }
        }
        self.practices.push(PracticeInputs {
            id: listed.id.clone(),
            what: listed.what.clone(),
            first_step: listed.first_step.clone(),
            coverage: coverage.iter().map(|share| share.times(usable)).collect(),
            c_ai: c_ai.times(self.functions),
            c_res: measured.c_res.unwrap_or(from_catalogue(listed.c_res)).times(self.functions),
            h0: from_catalogue(listed.h0).times(self.functions),
            measured_on,
            setups: listed.setups,
            needs,
        });
    }

    fn money_as_hours(&self, money: f64) -> Option<f64> {
        match self.rate {
            Some(rate) => Some(money / rate.value),
            None if money == 0.0 => Some(0.0),
            None => None,
        }
    }

    /// Builds the model with the value that `value_of` gives each parameter. Shares are then kept within 1.
    ///
    /// The sensitivity draws at random in `value_of`, so the order of its calls decides the figures.
    pub fn model(&self, mut value_of: impl FnMut(&SourcedNumber) -> f64) -> Model {
        let mut weights = Vec::new();
        for mode in &self.failure_modes {
            let exposure = mode.exposure.as_ref().map_or(0.0, &mut value_of).min(1.0);
            weights.push(exposure * value_of(&mode.impact_hours) * self.functions.value);
        }
        let mut practices = Vec::new();
        for practice in &self.practices {
            practices.push(PracticeTerms {
                coverage: practice.coverage.iter().map(|share| value_of(share).min(1.0)).collect(),
                c_ai: value_of(&practice.c_ai),
                c_res: value_of(&practice.c_res),
                setups: practice.setups,
                needs: practice.needs,
            });
        }
        let setups = self.setups.values().map(value_of).collect();
        // The solver needs a finite budget, and one that pays for every practice is no limit.
        let enough_for_all = || practices.iter().map(|practice| practice.c_res).sum::<f64>() + 1.0;
        let budget = self.budget_hours.map_or_else(enough_for_all, |budget| budget.value);
        Model { weights, setups, practices, budget }
    }

    /// The source of a failure mode's weight. Returns `None` where the failure mode is not measured.
    pub fn weight_source(&self, mode: &ModeInputs) -> Option<QuantitySource> {
        let impact = mode.impact_hours.times(self.functions);
        Some(mode.exposure?.source.max(impact.source))
    }

    /// The least firm source among the numbers behind these practices' benefit.
    pub fn benefit_source(&self, practices: Set) -> QuantitySource {
        let mut source = QuantitySource::Given;
        for practice in members(practices) {
            for (coverage, mode) in self.practices[practice].coverage.iter().zip(&self.failure_modes) {
                if let Some(weight_source) = self.weight_source(mode) {
                    source = source.max(weight_source).max(coverage.source);
                }
            }
        }
        source
    }

    /// The least firm source among the numbers behind these practices' benefit and costs.
    pub fn net_source(&self, practices: Set) -> QuantitySource {
        let cost_sources = members(practices).map(|practice| self.practices[practice].cost().source);
        cost_sources.fold(self.benefit_source(practices), QuantitySource::max)
    }
}

impl PracticeInputs {
    /// The sum of `c_ai` and `c_res`, without an interval.
    pub fn cost(&self) -> SourcedNumber {
        SourcedNumber::new(self.c_ai.value + self.c_res.value, self.c_ai.source.max(self.c_res.source))
    }
}

fn functions(project: &Project, scan: Option<&RepositoryScan>) -> SourcedNumber {
    if let Some(given) = project.functions {
        return SourcedNumber::given(given);
    }
    let one = SourcedNumber::new(1.0, QuantitySource::Provisional);
    scan.and_then(RepositoryScan::size_of_the_work).unwrap_or(one)
}

fn signals(project: &Project, scan: Option<&RepositoryScan>) -> BTreeMap<CodeSignal, SourcedNumber> {
    let mut signals = BTreeMap::new();
    if let Some(scan) = scan {
        for (&signal, &value) in &scan.signals {
            signals.insert(signal, SourcedNumber::new(value, QuantitySource::Measured));
        }
    }
    for (&signal, &value) in &project.signals {
        signals.insert(signal, SourcedNumber::given(value));
    }
    signals
}

/// The share of a calibration's exposure that was measured, rather than assumed.
fn measured_part(calibration: &Calibration) -> f64 {
    match calibration.exposure {
        Some(exposure) if calibration.measured_exposure > 0.0 => calibration.measured_exposure / exposure.value,
        _ => 0.0,
    }
}

fn was_measured(practice: &ListedPractice, calibration: &Calibration) -> bool {
    calibration.practices.contains_key(&practice.measured_as)
}

/// Says which measurements stand for another practice, and which go unused.
fn calibration_notes(project: &Project, catalogue: &Catalogue, calibration: &Calibration) -> Vec<String> {
    let mut notes = Vec::new();
    for practice in &catalogue.practices {
        if practice.id != practice.measured_as && was_measured(practice, calibration) {
            notes.push(format!("Assumed: the measurements of {} stand for {}.", practice.measured_as, practice.id));
        }
    }
    let is_listed = |name: &String| catalogue.practices.iter().any(|practice| practice.measured_as == *name);
    let unlisted = calibration.practices.keys().filter(|name| !is_listed(name)).join(", ");
    if !unlisted.is_empty() {
        notes.push(format!("The catalogue lacks these measured practices: {unlisted}."));
    }
    match catalogue.modes.iter().position(|mode| mode.id == LOGIC_ERROR) {
        None => notes.push(format!("The catalogue has no `{LOGIC_ERROR}`, so only costs were calibrated.")),
        Some(mode) if project.exposures.contains_key(&mode) => {
            notes.push(format!("Your exposure of {LOGIC_ERROR} stands in place of the measured one."));
        }
        Some(_) => {}
    }
    notes
}
