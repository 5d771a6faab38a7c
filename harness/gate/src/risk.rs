//! How risky a change is, from its target's tier and its generator's λ.

use std::path::Path;

use itertools::Itertools;
use nxlab_core::error::Result;
use nxlab_exec::language::Language;
use nxlab_table::Sheet;
use serde::Serialize;

use super::settings::{self, Risk, Settings};

#[derive(Clone, Serialize)]
pub struct Assessment {
    pub risk: Risk,
    pub tier: Option<u8>,
    pub lambda: Option<f64>,
    /// The file that gave it.
    pub lambda_from: Option<String>,
}

impl Assessment {
    /// The higher of the two risks. A target with no tier is of medium risk.
    pub fn new(tier: Option<u8>, lambda: Option<(f64, String)>, settings: &Settings) -> Self {
        let level = |is_medium, is_high| match (is_medium, is_high) {
            (_, true) => Risk::High,
            (true, _) => Risk::Medium,
            _ => Risk::Low,
        };
        let (lambda, lambda_from) = lambda.unzip();
        let by_tier = match tier {
            Some(tier) => level(tier >= settings.standard_from_tier, tier >= settings.full_from_tier),
            None => level(true, settings.full_from_tier == 0),
        };
        let by_lambda = lambda.map(|it| level(it >= settings.standard_from_lambda, it >= settings.full_from_lambda));
        Self { risk: by_tier.max(by_lambda.unwrap_or(Risk::Low)), tier, lambda, lambda_from }
    }

    /// λ is the one that the settings state, or else that of the lab's result with the most live versions.
    pub fn of_generator(
        name: &str,
        language: Language,
        tier: Option<u8>,
        lab: &Path,
        settings: &Settings,
    ) -> Result<Self> {
        if let Some(&stated) = settings.lambda.get(name) {
            return Ok(Self::new(tier, Some((stated, settings::FILE.to_owned())), settings));
        }
        let wanted = [("model", name), ("language", language.name), ("tier", &tier.iter().join(""))];
        let mut measured = Vec::new();
        for folder in folders_in(&lab.join("results")) {
            let Some(Sheet { table, .. }) = Sheet::read(&folder, "lambda.csv", "model")? else { continue };
            let rows =
                (0..table.rows()).filter(|&row| wanted.iter().all(|(key, value)| table.field(key, row) == *value));
            measured.extend(rows.filter_map(|row| {
                let (live, lambda): (usize, f64) =
                    (table.field("live", row).parse().ok()?, table.field("lambda", row).parse().ok()?);
                Some((live, (lambda, folder.join("lambda.csv").display().to_string())))
            }));
        }
        Ok(Self::new(tier, measured.into_iter().max_by_key(|(live, _)| *live).map(|(_, found)| found), settings))
    }
}

/// In order of name.
pub fn folders_in(parent: &Path) -> impl Iterator<Item = std::path::PathBuf> + use<> {
    parent.read_dir().into_iter().flatten().flatten().map(|entry| entry.path()).filter(|path| path.is_dir()).sorted()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_higher_of_the_two_risks_decides_from_each_threshold_on() {
        let risk = |tier, lambda: Option<f64>| {
            Assessment::new(tier, lambda.map(|lambda| (lambda, String::new())), &Settings::default()).risk
        };
        use Risk::*;
        assert_eq!(
            [Some(0), Some(1), Some(2), Some(3), None].map(|tier| risk(tier, None)),
            [Low, Medium, Medium, High, Medium]
        );
        assert_eq!([0.0099, 0.01, 0.0999, 0.1].map(|lambda| risk(Some(0), Some(lambda))), [Low, Medium, Medium, High]);
        assert_eq!(risk(Some(3), Some(0.0)), High);
    }
}
