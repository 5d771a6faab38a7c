//! Loads the study that validates the portfolio's model on held-out problems.

use std::path::{Path, PathBuf};

use itertools::Itertools;
use serde::Deserialize;
use serde::de::IgnoredAny;
use toml::Spanned;

use super::MANUAL;
use crate::error::{Error, Result};
use crate::experiment::{USUAL_SEED, USUAL_UNIT_SIZE, number};
use crate::measure::{Split, Validation};
use crate::record::{Manifest, Matrix};
use crate::report::{self, Formats, Product};
use crate::text::{Text, excerpt};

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
    let matrix = Matrix::read(&run)?;
    if matrix.uses.is_none() {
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
        let is_known = |name: &String| matrix.entries.iter().any(|entry| entry.problem == *name);
        match half.get_ref().iter().find(|name| !is_known(name) || twice.contains(name)) {
            Some(name) if is_known(name) => return refuse(format!("`{}` is listed twice", excerpt(name, 100))),
            Some(name) => return refuse(format!("the run has no problem `{}`", excerpt(name, 100))),
            None if half.get_ref().is_empty() => return refuse("this half is empty".to_owned()),
            None => {}
        }
    }
    let split = Split { calibrate_on, test_on, resamples, seed: file.seed.unwrap_or(USUAL_SEED) };
    let n = manifest.map_or(USUAL_UNIT_SIZE, |manifest| manifest.plan.settings.n);
    report::validation::product(
        &Validation::new(&matrix, &matrix.groups(&["problem", "model", "language"])?, n, &split),
        formats,
    )
}
