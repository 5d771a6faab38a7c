//! Loads a project's file.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;
use std::path::Path;

use nxlab_core::error::{Error, Result};
use nxlab_core::text::Text;
use nxlab_core::text::word;
use serde::{Deserialize, Serialize};
use toml::Spanned;

use super::model::total;
use super::quantity::{AMOUNT, SHARE, Written, position, read_file, within};
use super::{Catalogue, MANUAL, Quantity, Source};

const DEFAULT_ANSWER: f64 = 0.5;
/// Shares such as 0.33, 0.33 and 0.33 are a whole.
const ROUNDING: f64 = 0.021;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Answer {
    Stakes,
    Longevity,
    Team,
    Regulation,
    Verifiability,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Signal {
    Duplication,
    TestGap,
    BigFiles,
    Contradictions,
    Layering,
    Churn,
}

impl Answer {
    pub const ALL: [Self; 5] = [Self::Stakes, Self::Longevity, Self::Team, Self::Regulation, Self::Verifiability];
}

impl Signal {
    pub const ALL: [Self; 6] =
        [Self::Duplication, Self::TestGap, Self::BigFiles, Self::Contradictions, Self::Layering, Self::Churn];
}

pub struct Project {
    pub origin: String,
    pub budget_hours: f64,
    pub answers: BTreeMap<Answer, Quantity>,
    pub rate: Option<f64>,
    pub language: Option<String>,
    /// By tier, from 0. They add up to 1.
    pub tiers: Option<Vec<f64>>,
    pub functions: Option<f64>,
    pub commercial_policy: Option<f64>,
    pub signals: BTreeMap<Signal, f64>,
    /// By the failure mode's position in the catalogue.
    pub exposures: BTreeMap<usize, f64>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct ProjectFile {
    budget_hours: Written,
    stakes: Option<Written>,
    longevity: Option<Written>,
    team: Option<Written>,
    regulation: Option<Written>,
    verifiability: Option<Written>,
    rate: Option<Written>,
    language: Option<String>,
    tiers: Option<Spanned<Vec<Written>>>,
    functions: Option<Written>,
    commercial_policy: Option<Written>,
    #[serde(default)]
    signals: BTreeMap<Signal, Written>,
    #[serde(default)]
    exposure: BTreeMap<Spanned<String>, Written>,
}

impl Project {
    pub fn load(path: &Path, catalogue: &Catalogue) -> Result<Self> {
        let text = read_file(path)?;
        let file: ProjectFile = text.toml(MANUAL)?;
        let optional = |key: &str, written: &Option<Written>, range: RangeInclusive<f64>| {
            written.as_ref().map(|written| within(&text, &format!("`{key}`"), written, range)).transpose()
        };
        let answers = [&file.stakes, &file.longevity, &file.team, &file.regulation, &file.verifiability];
        let answers = Answer::ALL.into_iter().zip(answers).map(|(answer, written)| {
            let given = optional(&word(answer), written, SHARE)?.map(|value| Quantity::new(value, Source::Given));
            Ok((answer, given.unwrap_or(Quantity::new(DEFAULT_ANSWER, Source::Provisional))))
        });
        let signals = file.signals.iter().map(|(&signal, written)| {
            Ok((signal, within(&text, &format!("the signal `{}`", word(signal)), written, SHARE)?))
        });
        let exposures = file.exposure.iter().map(|(id, written)| {
            let mode = position(&text, "failure mode", id, catalogue.modes.iter().map(|mode| mode.id.as_str()))?;
            Ok((mode, within(&text, &format!("the exposure of `{}`", id.get_ref()), written, SHARE)?))
        });
        Ok(Self {
            budget_hours: within(&text, "`budget_hours`", &file.budget_hours, AMOUNT)?,
            answers: answers.collect::<Result<_>>()?,
            rate: optional("rate", &file.rate, 0.01..=*AMOUNT.end())?,
            language: file.language.as_ref().map(|language| language.trim().to_lowercase()),
            tiers: file.tiers.as_ref().map(|tiers| mix(&text, tiers)).transpose()?,
            functions: optional("functions", &file.functions, 0.01..=*AMOUNT.end())?,
            commercial_policy: optional("commercial_policy", &file.commercial_policy, 0.0..=1000.0)?,
            signals: signals.collect::<Result<_>>()?,
            exposures: exposures.collect::<Result<_>>()?,
            origin: text.origin.clone(),
        })
    }
}

fn mix(text: &Text, tiers: &Spanned<Vec<Written>>) -> Result<Vec<f64>> {
    let shares = tiers.get_ref().iter().map(|share| within(text, "a share in `tiers`", share, SHARE));
    let shares = shares.collect::<Result<Vec<_>>>()?;
    let whole = total(shares.iter().copied());
    if (whole - 1.0).abs() > ROUNDING {
        let advice = "give each tier's share of the work, from tier 0 up, so that they add up to 1";
        return Err(Error::input(text.place(tiers.span()), format!("`tiers` adds up to {whole:.2}"), advice));
    }
    Ok(shares.iter().map(|share| share / whole).collect())
}
