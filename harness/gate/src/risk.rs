//! How risky a change is, from its target's tier and its generator's λ.

use std::path::{Path, PathBuf};

use itertools::Itertools;
use nxlab_core::error::Result;
use nxlab_engine::record::Sheet;
use nxlab_exec::language::Language;
use serde::Serialize;

use crate::settings::{self, GateSettings, Risk};

const LAMBDA_FILE: &str = "lambda.csv";

#[derive(Clone, Serialize)]
pub struct Assessment {
    pub risk: Risk,
    pub tier: Option<u8>,
    pub lambda: Option<f64>,
    /// The file that gave λ.
    pub lambda_from: Option<String>,
}

/// A generator's λ, and the file that gives it.
pub struct KnownLambda {
    value: f64,
    file: String,
}

impl Assessment {
    pub fn new(tier: Option<u8>, lambda: Option<KnownLambda>, settings: &GateSettings) -> Self {
        let value = lambda.as_ref().map(|lambda| lambda.value);
        Self {
            risk: risk_of(tier, value, settings),
            tier,
            lambda: value,
            lambda_from: lambda.map(|lambda| lambda.file),
        }
    }

    /// Takes the λ that the settings state, or else that of the lab's result with the most live versions.
    pub(crate) fn of_generator(
        generator: &str,
        language: Language,
        tier: Option<u8>,
        lab: &Path,
        settings: &GateSettings,
    ) -> Result<Self> {
        let lambda = match settings.lambda.get(generator) {
            Some(&value) => Some(KnownLambda { value, file: settings::FILE.to_owned() }),
            None => measured_lambda(generator, language, tier, lab)?,
        };
        Ok(Self::new(tier, lambda, settings))
    }
}

/// Returns the higher of the risks that the tier and λ call for.
pub fn risk_of(tier: Option<u8>, lambda: Option<f64>, settings: &GateSettings) -> Risk {
    let by_tier = match tier {
        Some(tier) if tier >= settings.full_from_tier => Risk::High,
        Some(tier) if tier >= settings.standard_from_tier => Risk::Medium,
        Some(_) => Risk::Low,
        // A target with no tier is of medium risk, unless every tier is of high risk.
        None if settings.full_from_tier == 0 => Risk::High,
        None => Risk::Medium,
    };
    let by_lambda = match lambda {
        Some(lambda) if lambda >= settings.full_from_lambda => Risk::High,
        Some(lambda) if lambda >= settings.standard_from_lambda => Risk::Medium,
        _ => Risk::Low,
    };
    by_tier.max(by_lambda)
}

/// Searches the lab's results. Of those with equally many live versions, the last by name counts.
fn measured_lambda(generator: &str, language: Language, tier: Option<u8>, lab: &Path) -> Result<Option<KnownLambda>> {
    let tier = tier.map(|tier| tier.to_string()).unwrap_or_default();
    let mut best = None;
    let mut max_live = 0;
    for folder in folders_in(&lab.join("results")) {
        let Some(sheet) = Sheet::read(&folder, LAMBDA_FILE, "model")? else { continue };
        for row in 0..sheet.rows() {
            let is_wanted = sheet.column("model").get(row) == generator
                && sheet.column("language").get(row) == language.name
                && sheet.column("tier").get(row) == tier;
            if is_wanted
                && let Ok(live) = sheet.column("live").get(row).parse::<usize>()
                && let Ok(value) = sheet.column("lambda").get(row).parse::<f64>()
                && live >= max_live
            {
                max_live = live;
                best = Some(KnownLambda { value, file: folder.join(LAMBDA_FILE).display().to_string() });
            }
        }
    }
    Ok(best)
}

/// Lists the folders in `parent` in order of name. A parent that can't be read has none.
pub fn folders_in(parent: &Path) -> Vec<PathBuf> {
    let Ok(entries) = parent.read_dir() else {
        return Vec::new();
    };
    entries.flatten().map(|entry| entry.path()).filter(|path| path.is_dir()).sorted().collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_higher_of_the_two_risks_decides_from_each_threshold_on() {
        use Risk::*;
        let risk = |tier, lambda| risk_of(tier, lambda, &GateSettings::default());
        assert_eq!(
            [Some(0), Some(1), Some(2), Some(3), None].map(|tier| risk(tier, None)),
            [Low, Medium, Medium, High, Medium]
        );
        assert_eq!([0.0099, 0.01, 0.0999, 0.1].map(|lambda| risk(Some(0), Some(lambda))), [Low, Medium, Medium, High]);
        assert_eq!(risk(Some(3), Some(0.0)), High);
    }
}
