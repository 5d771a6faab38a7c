//! Validates the portfolio's model on held-out problems.

mod plot;
pub mod tables;

use std::path::{Path, PathBuf};

use nxlab_api::{AnalyzeOptions, Version, analyze, matrix_of};
use nxlab_core::error::{Error, Result};
use nxlab_core::text::{Text, excerpt};
use nxlab_engine::experiment::{DEFAULT_SEED, bounded_number};
use nxlab_report::{Formats, Product};
use nxlab_stats::{Column, Split, Validation};
use serde::Deserialize;
use serde::de::IgnoredAny;
use toml::Spanned;

use crate::MANUAL;

const DEFAULT_RESAMPLES: usize = 2000;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct RevivalStudyFile {
    #[serde(rename = "study")]
    _study: IgnoredAny,
    run: PathBuf,
    seed: Option<u64>,
    resamples: Option<Spanned<usize>>,
    calibrate_on: Spanned<Vec<String>>,
    test_on: Spanned<Vec<String>>,
}

pub fn run(text: &Text, folder: &Path, formats: &Formats) -> Result<Product> {
    let file: RevivalStudyFile = text.toml(MANUAL)?;
    let resamples = bounded_number(text, "resamples", &file.resamples, DEFAULT_RESAMPLES, 100..=100_000)?;
    let run = folder.join(&file.run);
    let analysis = analyze(&AnalyzeOptions::new(&run))?;
    let matrix = matrix_of(&analysis);
    if !matrix.has_practices {
        let advice = "make it with `nxlab run --practices`";
        return Err(Error::input(run.display(), "no practices were tried in this run", advice));
    }
    for half in [&file.calibrate_on, &file.test_on] {
        if let Some(cause) = fault_in_half(half.get_ref(), &file, &analysis.versions) {
            let advice = "list some of the run's problems in each half, once";
            return Err(Error::input(text.place(half.span()), cause, advice));
        }
    }

    let split = Split {
        calibrate_on: file.calibrate_on.get_ref(),
        test_on: file.test_on.get_ref(),
        resamples,
        seed: file.seed.unwrap_or(DEFAULT_SEED),
    };
    let cells = matrix.groups(&[Column::Problem, Column::Model, Column::Language]);
    tables::product(&Validation::new(&cells, analysis.n, &split), formats)
}

/// Each half must list some of the run's problems, and no problem may be listed twice in the two together.
fn fault_in_half(half: &[String], file: &RevivalStudyFile, versions: &[Version]) -> Option<String> {
    if half.is_empty() {
        return Some("this half is empty".to_owned());
    }
    for name in half {
        if !versions.iter().any(|version| version.problem == *name) {
            return Some(format!("the run has no problem `{}`", excerpt(name, 100)));
        }
        let listed = file.calibrate_on.get_ref().iter().chain(file.test_on.get_ref());
        if listed.filter(|other| *other == name).count() > 1 {
            return Some(format!("`{}` is listed twice", excerpt(name, 100)));
        }
    }
    None
}
