//! Loads the study that validates the portfolio's model on held-out problems.

mod plot;
pub mod tables;

use std::path::{Path, PathBuf};

use itertools::Itertools;
use nxlab_core::error::{Error, Result};
use nxlab_core::text::{Text, excerpt};
use nxlab_engine::experiment::{DEFAULT_SEED, DEFAULT_UNIT_SIZE, number};
use nxlab_engine::record::Dataset;
use nxlab_engine::record::Manifest;
use nxlab_report::{Formats, Product};
use nxlab_stats::{Split, Validation};
use serde::Deserialize;
use serde::de::IgnoredAny;
use toml::Spanned;

use super::MANUAL;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct StudyFile {
    #[serde(rename = "study")]
    _study: IgnoredAny,
    run: PathBuf,
    seed: Option<u64>,
    resamples: Option<Spanned<usize>>,
    calibrate_on: Spanned<Vec<String>>,
    test_on: Spanned<Vec<String>>,
}

pub fn run(text: &Text, folder: &Path, formats: &Formats) -> Result<Product> {
    let file: StudyFile = text.toml(MANUAL)?;
    let resamples = number(text, "resamples", &file.resamples, 2000, 100..=100_000)?;
    let run = folder.join(&file.run);
    let manifest = Manifest::is_in(&run).then(|| Manifest::of_finished_run(&run)).transpose()?.flatten();
    let matrix = Dataset::read(&run)?.matrix;
    if !matrix.has_practices {
        return Err(Error::input(
            run.display(),
            "no practices were tried in this run",
            "make it with `nxlab run --practices`",
        ));
    }
    let (calibrate_on, test_on) = (file.calibrate_on.get_ref(), file.test_on.get_ref());
    let twice = calibrate_on.iter().chain(test_on).duplicates().collect_vec();
    for half in [&file.calibrate_on, &file.test_on] {
        let refuse = |fault: String| {
            Err(Error::input(text.place(half.span()), fault, "list some of the run's problems in each half, once"))
        };
        let is_known = |name: &String| matrix.versions.iter().any(|entry| entry.problem == *name);
        match half.get_ref().iter().find(|name| !is_known(name) || twice.contains(name)) {
            Some(name) if is_known(name) => return refuse(format!("`{}` is listed twice", excerpt(name, 100))),
            Some(name) => return refuse(format!("the run has no problem `{}`", excerpt(name, 100))),
            None if half.get_ref().is_empty() => return refuse("this half is empty".to_owned()),
            None => {}
        }
    }
    let split = Split { calibrate_on, test_on, resamples, seed: file.seed.unwrap_or(DEFAULT_SEED) };
    let n = manifest.map_or(DEFAULT_UNIT_SIZE, |manifest| manifest.plan.settings.n);
    tables::product(&Validation::new(&matrix, &matrix.groups(&["problem", "model", "language"])?, n, &split), formats)
}
