//! Loads a catalogue of failure modes and practices: the built-in one, or a user's.

use std::collections::BTreeMap;
use std::path::Path;

use itertools::Itertools;
use nxlab_core::error::{Error, Result};
use nxlab_core::text::{Text, excerpt, word};
use serde::Deserialize;
use toml::Spanned;

use crate::project::{CodeSignal, ProjectAnswer};
use crate::reading::{AMOUNT, FACTOR, SHARE, WrittenName, WrittenNumber, number_within, position_among, read_file};
use crate::set::{Set, contains, members, only};
use crate::{MANUAL, QuantitySource};

const BUILT_IN: &str = include_str!("catalogue.toml");
/// A catalogue holds at most this many each of practices, failure modes and setups.
const MAX_ENTRIES: usize = Set::BITS as usize;

pub struct Catalogue {
    /// The built-in catalogue's numbers are provisional, and a user's are given.
    pub source: QuantitySource,
    /// The hours that each setup takes. A [`Set`] of setups follows this order.
    pub setups: BTreeMap<String, f64>,
    pub modes: Vec<ListedMode>,
    pub practices: Vec<ListedPractice>,
}

pub struct ListedMode {
    pub id: String,
    pub what: Option<String>,
    pub base_hours: f64,
    /// The exposure is a sum of these terms, with these weights.
    pub exposure: Vec<(ExposureTerm, f64)>,
    pub exposure_source: QuantitySource,
    /// The impact grows with these answers, by these weights.
    pub impact: Vec<(ProjectAnswer, f64)>,
    pub impact_source: QuantitySource,
    pub is_commercial: bool,
}

#[derive(Clone, Copy)]
pub enum ExposureTerm {
    Constant,
    Signal(CodeSignal),
    Answer(ProjectAnswer),
}

pub struct ListedPractice {
    pub id: String,
    pub what: Option<String>,
    pub first_step: Option<String>,
    /// The share that the practice catches of each failure mode.
    pub coverage: Vec<f64>,
    pub c_ai: f64,
    pub c_res: f64,
    pub h0: f64,
    pub needs_verifiability: f64,
    pub setups: Set,
    /// The practice itself, its prerequisites, and theirs in turn.
    pub needs: Set,
    /// The practice's name in `c_res.csv`.
    pub measured_as: String,
    pub only_calibrated: bool,
}

type NumbersByName = BTreeMap<WrittenName, WrittenNumber>;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct CatalogueFile {
    #[serde(default)]
    setups: NumbersByName,
    failure_modes: Spanned<Vec<ModeEntry>>,
    practices: Spanned<Vec<PracticeEntry>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct ModeEntry {
    id: WrittenName,
    what: Option<String>,
    base_hours: WrittenNumber,
    exposure: Option<NumbersByName>,
    impact: Option<BTreeMap<ProjectAnswer, WrittenNumber>>,
    commercial: Option<bool>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct PracticeEntry {
    id: WrittenName,
    what: Option<String>,
    first_step: Option<String>,
    coverage: NumbersByName,
    c_ai: WrittenNumber,
    c_res: WrittenNumber,
    h0: WrittenNumber,
    needs_verifiability: Option<WrittenNumber>,
    #[serde(default)]
    setup: Vec<WrittenName>,
    #[serde(default)]
    prereq: Vec<WrittenName>,
    measured_as: Option<String>,
    #[serde(default)]
    only_calibrated: bool,
}

/// The ids by which a practice can refer to the rest of its catalogue.
struct CatalogueIds<'a> {
    modes: Vec<&'a str>,
    practices: Vec<&'a str>,
    setups: Vec<&'a str>,
}

impl Catalogue {
    /// Without a path, it loads the built-in catalogue.
    pub fn load(path: Option<&Path>) -> Result<Self> {
        let built_in_text = Text::new("the built-in catalogue".to_owned(), BUILT_IN.as_bytes())?;
        let built_in = Self::read(&built_in_text, QuantitySource::Provisional, &[])?;
        match path {
            Some(path) => {
                Ok(Self::read(&read_file(path)?, QuantitySource::Given, &built_in.modes)?.described(built_in))
            }
            None => Ok(built_in),
        }
    }

    /// A practice that the user doesn't describe gets the words of the built-in one with its id.
    fn described(mut self, built_in: Self) -> Self {
        for known in built_in.practices {
            if let Some(practice) = self.practices.iter_mut().find(|practice| practice.id == known.id) {
                practice.what = practice.what.take().or(known.what);
                practice.first_step = practice.first_step.take().or(known.first_step);
            }
        }
        self
    }

    fn read(text: &Text, source: QuantitySource, built_in_modes: &[ListedMode]) -> Result<Self> {
        let file: CatalogueFile = text.toml(MANUAL)?;
        let mode_entries = non_empty(text, "failure modes", &file.failure_modes)?;
        let practice_entries = non_empty(text, "practices", &file.practices)?;
        let ids = CatalogueIds {
            modes: checked_ids(text, "failure modes", mode_entries.iter().map(|mode| &mode.id))?,
            practices: checked_ids(text, "practices", practice_entries.iter().map(|practice| &practice.id))?,
            setups: checked_ids(text, "setups", file.setups.keys())?,
        };
        let mut practices: Vec<_> = practice_entries.iter().map(|entry| entry.read(text, &ids)).try_collect()?;
        if let Err(cycle) = close_prerequisites(&mut practices) {
            let place = text.place(practice_entries[cycle[0]].id.span());
            let chain = cycle.iter().map(|&practice| format!("`{}`", ids.practices[practice])).join(" needs ");
            let fault = format!("the prerequisites form a cycle: {chain}");
            return Err(Error::input(place, fault, "remove one of those `prereq` entries"));
        }
        let modes = mode_entries.iter().map(|entry| entry.read(text, source, built_in_modes)).try_collect()?;
        let mut setups = BTreeMap::new();
        for (id, hours) in &file.setups {
            let id = id.get_ref();
            setups.insert(id.clone(), number_within(text, &format!("the setup `{id}`"), hours, AMOUNT)?);
        }
        Ok(Self { source, setups, modes, practices })
    }
}

fn non_empty<'a, T>(text: &Text, kind: &str, entries: &'a Spanned<Vec<T>>) -> Result<&'a [T]> {
    if entries.get_ref().is_empty() {
        return Err(Error::input(text.place(entries.span()), format!("there are no {kind}"), "add at least one"));
    }
    Ok(entries.get_ref())
}

/// Refuses ids that are too many, unfit to print, or repeated.
fn checked_ids<'a>(text: &Text, kind: &str, ids: impl Iterator<Item = &'a WrittenName>) -> Result<Vec<&'a str>> {
    let ids = ids.collect_vec();
    let refuse =
        |id: &WrittenName, fault: String, advice: &str| Err(Error::input(text.place(id.span()), fault, advice));
    if let Some(id) = ids.get(MAX_ENTRIES) {
        return refuse(id, format!("there are {} {kind}, and the limit is {MAX_ENTRIES}", ids.len()), "leave some out");
    }
    if let Some(id) = ids.iter().find(|id| !is_valid_id(id.get_ref())) {
        let fault = format!("`{}` is no id", excerpt(id.get_ref(), 100));
        return refuse(id, fault, "give 1 to 64 characters on one line");
    }
    if let Some(id) = ids.iter().duplicates_by(|id| id.get_ref()).next() {
        return refuse(id, format!("two {kind} have the id `{}`", id.get_ref()), "give each its own");
    }
    Ok(ids.into_iter().map(|id| id.get_ref().as_str()).collect())
}

fn is_valid_id(id: &str) -> bool {
    !id.trim().is_empty() && id.chars().count() <= 64 && !id.contains(char::is_control)
}

/// Turns each practice's direct `needs` into their transitive closure. The error is a cycle, with its start at both ends.
fn close_prerequisites(practices: &mut [ListedPractice]) -> Result<(), Vec<usize>> {
    let mut closed: Set = 0;
    while let Some(mut current) = (0..practices.len()).find(|&practice| !contains(closed, practice)) {
        // The path follows prerequisites until it reaches a practice whose prerequisites are all closed.
        let mut path = Vec::new();
        while let Some(next) = members(practices[current].needs & !closed).next() {
            path.push(current);
            if let Some(start) = path.iter().position(|&earlier| earlier == next) {
                return Err([&path[start..], &[next]].concat());
            }
            current = next;
        }
        let mut needs = only(current);
        for prerequisite in members(practices[current].needs) {
            needs |= practices[prerequisite].needs;
        }
        practices[current].needs = needs;
        closed |= only(current);
    }
    Ok(())
}

impl ModeEntry {
    /// What the entry leaves out comes from the built-in failure mode of the same id, if there is one.
    fn read(&self, text: &Text, source: QuantitySource, built_in_modes: &[ListedMode]) -> Result<ListedMode> {
        let id = self.id.get_ref();
        let built_in = built_in_modes.iter().find(|mode| mode.id == *id);
        let (exposure, exposure_source) = match (&self.exposure, built_in) {
            (Some(weights), _) => (self.read_exposure(text, weights)?, source),
            (None, Some(built_in)) => (built_in.exposure.clone(), QuantitySource::Provisional),
            (None, None) => (Vec::new(), QuantitySource::Provisional),
        };
        let (impact, impact_source) = match (&self.impact, built_in) {
            (Some(weights), _) => (self.read_impact(text, weights)?, source),
            (None, Some(built_in)) if !built_in.impact.is_empty() => {
                (built_in.impact.clone(), QuantitySource::Provisional)
            }
            (None, _) => (Vec::new(), source),
        };
        Ok(ListedMode {
            id: id.clone(),
            what: self.what.clone().or_else(|| built_in?.what.clone()),
            base_hours: number_within(text, &format!("`base_hours` of `{id}`"), &self.base_hours, AMOUNT)?,
            exposure,
            exposure_source,
            impact,
            impact_source,
            is_commercial: self.commercial.unwrap_or(built_in.is_some_and(|built_in| built_in.is_commercial)),
        })
    }

    fn read_exposure(&self, text: &Text, weights: &NumbersByName) -> Result<Vec<(ExposureTerm, f64)>> {
        let terms = ExposureTerm::all();
        let names = terms.iter().map(|term| term.name()).collect_vec();
        let names = names.iter().map(String::as_str).collect_vec();
        let mut exposure = Vec::new();
        for (name, weight) in weights {
            let term = terms[position_among(text, "signal or answer", name, &names)?];
            exposure.push((term, self.read_weight(text, weight)?));
        }
        Ok(exposure)
    }

    fn read_impact(
        &self,
        text: &Text,
        weights: &BTreeMap<ProjectAnswer, WrittenNumber>,
    ) -> Result<Vec<(ProjectAnswer, f64)>> {
        let mut impact = Vec::new();
        for (&answer, weight) in weights {
            impact.push((answer, self.read_weight(text, weight)?));
        }
        Ok(impact)
    }

    fn read_weight(&self, text: &Text, weight: &WrittenNumber) -> Result<f64> {
        number_within(text, &format!("a weight of `{}`", self.id.get_ref()), weight, FACTOR)
    }
}

impl ExposureTerm {
    fn all() -> Vec<Self> {
        let mut terms = vec![Self::Constant];
        terms.extend(CodeSignal::ALL.map(Self::Signal));
        terms.extend(ProjectAnswer::ALL.map(Self::Answer));
        terms
    }

    fn name(self) -> String {
        match self {
            Self::Constant => "constant".to_owned(),
            Self::Signal(signal) => word(signal),
            Self::Answer(answer) => word(answer),
        }
    }
}

impl PracticeEntry {
    /// The result's `needs` holds only the direct prerequisites.
    fn read(&self, text: &Text, ids: &CatalogueIds) -> Result<ListedPractice> {
        let id = self.id.get_ref();
        let number = |key: &str, written, range| number_within(text, &format!("{key} of `{id}`"), written, range);
        let mut coverage = vec![0.0; ids.modes.len()];
        for (mode_id, written) in &self.coverage {
            let share = number(&format!("the `{}` coverage", excerpt(mode_id.get_ref(), 100)), written, SHARE)?;
            let mode = position_among(text, "failure mode", mode_id, &ids.modes)?;
            coverage[mode] = share;
        }
        Ok(ListedPractice {
            id: id.clone(),
            what: self.what.clone(),
            first_step: self.first_step.clone(),
            coverage,
            c_ai: number("`c_ai`", &self.c_ai, AMOUNT)?,
            c_res: number("`c_res`", &self.c_res, AMOUNT)?,
            h0: number("`h0`", &self.h0, AMOUNT)?,
            needs_verifiability: match &self.needs_verifiability {
                Some(written) => number("`needs_verifiability`", written, SHARE)?,
                None => 0.0,
            },
            setups: read_set(text, "setup", &self.setup, &ids.setups)?,
            needs: read_set(text, "practice", &self.prereq, &ids.practices)?,
            measured_as: self.measured_as.clone().unwrap_or_else(|| id.clone()),
            only_calibrated: self.only_calibrated,
        })
    }
}

fn read_set(text: &Text, kind: &str, names: &[WrittenName], known: &[&str]) -> Result<Set> {
    let mut set = 0;
    for name in names {
        set |= only(position_among(text, kind, name, known)?);
    }
    Ok(set)
}
