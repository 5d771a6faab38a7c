//! The gate's modes, and a lab's `gate.toml`, which says what risk calls for which.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;
use std::path::Path;

use nxlab_core::error::{Error, Result};
use nxlab_core::files::sha256;
use nxlab_core::text::Text;
use nxlab_engine::experiment::{self, SLOW_SECONDS, bounded_number};
use serde::{Deserialize, Serialize};
use toml::Spanned;

pub const FILE: &str = "gate.toml";
const MANUAL: &str = "docs/gate.md";
/// A threshold that no tier reaches.
pub const NO_TIER: u8 = 4;
const LAMBDA_RANGE: RangeInclusive<f64> = 0.0..=1.0;

/// Each mode runs what the one before it does, and one tier of checks more.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Mode {
    /// Runs the edge cases and the corpus.
    Light,
    /// Adds the battery and the invariants, on both substrates.
    Standard,
    /// Adds fuzzing.
    Full,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Risk {
    Low,
    Medium,
    High,
}

pub struct GateSettings {
    pub seed: u64,
    pub inputs: usize,
    pub fuzz_seconds: u64,
    pub slow_seconds: u64,
    pub standard_from_tier: u8,
    pub full_from_tier: u8,
    pub standard_from_lambda: f64,
    pub full_from_lambda: f64,
    /// The λ that is stated for each generator. It overrides the lab's results.
    pub lambda: BTreeMap<String, f64>,
    /// The hash of the file, if there is one.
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

    /// Returns the time that a run in this mode should stay under.
    pub fn target_seconds(self) -> f64 {
        match self {
            Self::Light => 30.0,
            Self::Standard => 120.0,
            Self::Full => 300.0,
        }
    }
}

impl Risk {
    /// Returns the mode that this risk calls for.
    pub fn mode(self) -> Mode {
        match self {
            Self::Low => Mode::Light,
            Self::Medium => Mode::Standard,
            Self::High => Mode::Full,
        }
    }
}

impl Default for GateSettings {
    fn default() -> Self {
        Self {
            seed: experiment::ExperimentSettings::DEFAULT.seed,
            inputs: experiment::ExperimentSettings::DEFAULT.inputs,
            fuzz_seconds: 60,
            slow_seconds: experiment::ExperimentSettings::DEFAULT.slow_seconds,
            standard_from_tier: 1,
            full_from_tier: 3,
            standard_from_lambda: 0.01,
            full_from_lambda: 0.1,
            lambda: BTreeMap::new(),
            sha256: None,
        }
    }
}

impl GateSettings {
    /// A lab without a `gate.toml` has the defaults.
    pub fn of_lab(lab: &Path) -> Result<Self> {
        let default = Self::default();
        let Some(text) = Text::read(&lab.join(FILE))? else {
            return Ok(default);
        };
        let file: SettingsFile = text.toml(MANUAL)?;
        if let Some(key) = file.lambda.keys().find(|key| looks_like_a_setting(key)) {
            let cause = format!("`{key}` stands under [lambda]");
            return Err(Error::input(&text.origin, cause, "move it above that line"));
        }
        let tier = |key, given, default| bounded_number(&text, key, given, default, 0..=NO_TIER);
        let lambda = |key, given, default| bounded_number(&text, key, given, default, LAMBDA_RANGE);
        Ok(Self {
            seed: file.seed.unwrap_or(default.seed),
            inputs: bounded_number(&text, "inputs", &file.inputs, default.inputs, 1..=10_000_000)?,
            fuzz_seconds: bounded_number(&text, "fuzz_seconds", &file.fuzz_seconds, default.fuzz_seconds, 1..=86_400)?,
            slow_seconds: bounded_number(
                &text,
                "slow_seconds",
                &file.slow_seconds,
                default.slow_seconds,
                SLOW_SECONDS,
            )?,
            standard_from_tier: tier("standard_from_tier", &file.standard_from_tier, default.standard_from_tier)?,
            full_from_tier: tier("full_from_tier", &file.full_from_tier, default.full_from_tier)?,
            standard_from_lambda: lambda(
                "standard_from_lambda",
                &file.standard_from_lambda,
                default.standard_from_lambda,
            )?,
            full_from_lambda: lambda("full_from_lambda", &file.full_from_lambda, default.full_from_lambda)?,
            lambda: stated_lambdas(&text, &file)?,
            sha256: Some(sha256(&text.content)),
        })
    }
}

/// TOML puts a setting that is written below `[lambda]` into that table, where it would pass for a generator's name.
fn looks_like_a_setting(key: &str) -> bool {
    key.contains("_from_") || key == "fuzz_seconds" || key == "slow_seconds"
}

fn stated_lambdas(text: &Text, file: &SettingsFile) -> Result<BTreeMap<String, f64>> {
    let mut lambdas = BTreeMap::new();
    for (generator, given) in &file.lambda {
        let lambda = bounded_number(text, generator, &Some(given.clone()), 0.0, LAMBDA_RANGE)?;
        lambdas.insert(generator.clone(), lambda);
    }
    Ok(lambdas)
}
