//! The gate's modes, and a lab's `gate.toml`, which says what risk calls for which.

use std::collections::BTreeMap;
use std::path::Path;

use nxlab_core::error::{Error, Result};
use nxlab_core::files::sha256;
use nxlab_core::text::Text;
use nxlab_engine::experiment::{self, SLOW_SECONDS, number};
use serde::{Deserialize, Serialize};
use toml::Spanned;

pub const FILE: &str = "gate.toml";
const MANUAL: &str = "docs/gate.md";
/// A threshold that no tier reaches.
pub const NO_TIER: u8 = 4;

/// Each runs what the one before it does, and one tier of checks more.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Mode {
    /// The edge cases and the corpus
    Light,
    /// Also the battery and the invariants, on both substrates
    Standard,
    /// Also fuzzing
    Full,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Risk {
    Low,
    Medium,
    High,
}

pub struct Settings {
    pub seed: u64,
    pub inputs: usize,
    pub fuzz_seconds: u64,
    pub slow_seconds: u64,
    pub standard_from_tier: u8,
    pub full_from_tier: u8,
    pub standard_from_lambda: f64,
    pub full_from_lambda: f64,
    /// By generator, where the lab's results have none or another.
    pub lambda: BTreeMap<String, f64>,
    /// `None` where there is no file.
    pub sha256: Option<String>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct SettingsFile {
    seed: Option<u64>,
    inputs: Option<Spanned<usize>>,
    fuzz_seconds: Option<Spanned<u64>>,
    slow_seconds: Option<Spanned<u64>>,
    standard_from_tier: Option<Spanned<u8>>,
    full_from_tier: Option<Spanned<u8>>,
    standard_from_lambda: Option<Spanned<f64>>,
    full_from_lambda: Option<Spanned<f64>>,
    #[serde(default)]
    lambda: BTreeMap<String, Spanned<f64>>,
}

impl Mode {
    pub const ALL: [Self; 3] = [Self::Light, Self::Standard, Self::Full];

    pub fn target_seconds(self) -> f64 {
        match self {
            Self::Light => 30.0,
            Self::Standard => 120.0,
            Self::Full => 300.0,
        }
    }
}

impl Risk {
    pub fn mode(self) -> Mode {
        Mode::ALL[self as usize]
    }
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            seed: experiment::Settings::DEFAULT.seed,
            inputs: experiment::Settings::DEFAULT.inputs,
            fuzz_seconds: 60,
            slow_seconds: experiment::Settings::DEFAULT.slow_seconds,
            standard_from_tier: 1,
            full_from_tier: 3,
            standard_from_lambda: 0.01,
            full_from_lambda: 0.1,
            lambda: BTreeMap::new(),
            sha256: None,
        }
    }
}

impl Settings {
    pub fn of_lab(lab: &Path) -> Result<Self> {
        let usual = Self::default();
        let Some(text) = Text::read(&lab.join(FILE))? else {
            return Ok(usual);
        };
        let file: SettingsFile = text.toml(MANUAL)?;
        let tier = |key, given, usual| number(&text, key, given, usual, 0..=NO_TIER);
        let share = |key: &str, given: &Option<Spanned<f64>>, usual| number(&text, key, given, usual, 0.0..=1.0);
        let stated =
            |(name, given): (&String, &Spanned<f64>)| Ok((name.clone(), share(name, &Some(given.clone()), 0.0)?));
        if let Some(name) = file
            .lambda
            .keys()
            .find(|name| name.contains("_from_") || ["fuzz_seconds", "slow_seconds"].contains(&name.as_str()))
        {
            return Err(Error::input(
                &text.origin,
                format!("`{name}` stands under [lambda]"),
                "move it above that line",
            ));
        }
        Ok(Self {
            seed: file.seed.unwrap_or(usual.seed),
            inputs: number(&text, "inputs", &file.inputs, usual.inputs, 1..=10_000_000)?,
            fuzz_seconds: number(&text, "fuzz_seconds", &file.fuzz_seconds, usual.fuzz_seconds, 1..=86_400)?,
            slow_seconds: number(&text, "slow_seconds", &file.slow_seconds, usual.slow_seconds, SLOW_SECONDS)?,
            standard_from_tier: tier("standard_from_tier", &file.standard_from_tier, usual.standard_from_tier)?,
            full_from_tier: tier("full_from_tier", &file.full_from_tier, usual.full_from_tier)?,
            standard_from_lambda: share(
                "standard_from_lambda",
                &file.standard_from_lambda,
                usual.standard_from_lambda,
            )?,
            full_from_lambda: share("full_from_lambda", &file.full_from_lambda, usual.full_from_lambda)?,
            lambda: file.lambda.iter().map(stated).collect::<Result<_>>()?,
            sha256: Some(sha256(&text.content)),
        })
    }
}
