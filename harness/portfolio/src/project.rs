//! Loads a project's file.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;
use std::path::Path;

use itertools::Itertools;
use nxlab_core::error::{Error, Result};
use nxlab_core::text::{Text, word};
use serde::{Deserialize, Serialize};
use toml::Spanned;

use crate::model::total;
use crate::reading::{
    AMOUNT, FACTOR, POSITIVE_AMOUNT, SHARE, WrittenName, WrittenNumber, number_within, position_among, read_file,
};
use crate::{Catalogue, MANUAL, QuantitySource, SourcedNumber};

const DEFAULT_ANSWER: SourcedNumber = SourcedNumber { value: 0.5, interval: None, source: QuantitySource::Provisional };
/// The tiers' shares may miss 1 by this much, so that 0.33, 0.33 and 0.33 are a whole.
const ROUNDING: f64 = 0.021;

/// Something that the user says of the project, as a number from 0 to 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ProjectAnswer {
    Stakes,
    Longevity,
    Team,
    Regulation,
    Verifiability,
}

/// A property of the project's code, as a number from 0 to 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum CodeSignal {
    Duplication,
    TestGap,
    BigFiles,
    Contradictions,
    Layering,
    Churn,
}

impl ProjectAnswer {
    pub const ALL: [Self; 5] = [Self::Stakes, Self::Longevity, Self::Team, Self::Regulation, Self::Verifiability];
}

impl CodeSignal {
    pub const ALL: [Self; 6] =
        [Self::Duplication, Self::TestGap, Self::BigFiles, Self::Contradictions, Self::Layering, Self::Churn];
}

pub struct Project {
    /// The name of the file, for refusals.
    pub origin: String,
    /// There is no limit without a project's file.
    pub budget_hours: Option<f64>,
    pub answers: BTreeMap<ProjectAnswer, SourcedNumber>,
    pub rate: Option<f64>,
    pub language: Option<String>,
    /// Each tier's share of the work, from tier 0. The shares add up to 1.
    pub tiers: Option<Vec<f64>>,
    pub functions: Option<f64>,
    pub commercial_policy: Option<f64>,
    pub signals: BTreeMap<CodeSignal, f64>,
    /// The key is the failure mode's position in the catalogue.
    pub exposures: BTreeMap<usize, f64>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct ProjectFile {
    budget_hours: WrittenNumber,
    stakes: Option<WrittenNumber>,
    longevity: Option<WrittenNumber>,
    team: Option<WrittenNumber>,
    regulation: Option<WrittenNumber>,
    verifiability: Option<WrittenNumber>,
    rate: Option<WrittenNumber>,
    language: Option<String>,
    tiers: Option<Spanned<Vec<WrittenNumber>>>,
    functions: Option<WrittenNumber>,
    commercial_policy: Option<WrittenNumber>,
    #[serde(default)]
    signals: BTreeMap<CodeSignal, WrittenNumber>,
    #[serde(default)]
    exposure: BTreeMap<WrittenName, WrittenNumber>,
}

impl Project {
    /// The project of a user who gives only a repository.
    pub fn undescribed() -> Self {
        Self {
            origin: "--scan".to_owned(),
            budget_hours: None,
            answers: ProjectAnswer::ALL.map(|answer| (answer, DEFAULT_ANSWER)).into(),
            rate: None,
            language: None,
            tiers: None,
            functions: None,
            commercial_policy: None,
            signals: BTreeMap::new(),
            exposures: BTreeMap::new(),
        }
    }

    pub fn load(path: &Path, catalogue: &Catalogue) -> Result<Self> {
        let text = read_file(path)?;
        let file: ProjectFile = text.toml(MANUAL)?;
        Ok(Self {
            budget_hours: Some(number_within(&text, "`budget_hours`", &file.budget_hours, AMOUNT)?),
            answers: file.read_answers(&text)?,
            rate: optional_number(&text, "rate", &file.rate, POSITIVE_AMOUNT)?,
            language: file.language.as_ref().map(|language| language.trim().to_lowercase()),
            tiers: file.read_tiers(&text)?,
            functions: optional_number(&text, "functions", &file.functions, POSITIVE_AMOUNT)?,
            commercial_policy: optional_number(&text, "commercial_policy", &file.commercial_policy, FACTOR)?,
            signals: file.read_signals(&text)?,
            exposures: file.read_exposures(&text, catalogue)?,
            origin: text.origin.clone(),
        })
    }
}

impl ProjectFile {
    fn read_answers(&self, text: &Text) -> Result<BTreeMap<ProjectAnswer, SourcedNumber>> {
        let mut answers = BTreeMap::new();
        for answer in ProjectAnswer::ALL {
            let written = match answer {
                ProjectAnswer::Stakes => &self.stakes,
                ProjectAnswer::Longevity => &self.longevity,
                ProjectAnswer::Team => &self.team,
                ProjectAnswer::Regulation => &self.regulation,
                ProjectAnswer::Verifiability => &self.verifiability,
            };
            let quantity = match optional_number(text, &word(answer), written, SHARE)? {
                Some(value) => SourcedNumber::given(value),
                None => DEFAULT_ANSWER,
            };
            answers.insert(answer, quantity);
        }
        Ok(answers)
    }

    fn read_tiers(&self, text: &Text) -> Result<Option<Vec<f64>>> {
        let Some(tiers) = &self.tiers else { return Ok(None) };
        let mut shares = Vec::new();
        for written in tiers.get_ref() {
            shares.push(number_within(text, "a share in `tiers`", written, SHARE)?);
        }
        let whole = total(shares.iter().copied());
        if (whole - 1.0).abs() > ROUNDING {
            let advice = "give each tier's share of the work, from tier 0 up, so that they add up to 1";
            return Err(Error::input(text.place(tiers.span()), format!("`tiers` adds up to {whole:.2}"), advice));
        }
        Ok(Some(shares.iter().map(|share| share / whole).collect()))
    }

    fn read_signals(&self, text: &Text) -> Result<BTreeMap<CodeSignal, f64>> {
        let mut signals = BTreeMap::new();
        for (&signal, written) in &self.signals {
            let what = format!("the signal `{}`", word(signal));
            signals.insert(signal, number_within(text, &what, written, SHARE)?);
        }
        Ok(signals)
    }

    fn read_exposures(&self, text: &Text, catalogue: &Catalogue) -> Result<BTreeMap<usize, f64>> {
        let mode_ids = catalogue.modes.iter().map(|mode| mode.id.as_str()).collect_vec();
        let mut exposures = BTreeMap::new();
        for (id, written) in &self.exposure {
            let mode = position_among(text, "failure mode", id, &mode_ids)?;
            let what = format!("the exposure of `{}`", id.get_ref());
            exposures.insert(mode, number_within(text, &what, written, SHARE)?);
        }
        Ok(exposures)
    }
}

fn optional_number(
    text: &Text,
    key: &str,
    written: &Option<WrittenNumber>,
    range: RangeInclusive<f64>,
) -> Result<Option<f64>> {
    let Some(written) = written else { return Ok(None) };
    Ok(Some(number_within(text, &format!("`{key}`"), written, range)?))
}
