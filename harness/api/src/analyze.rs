//! The library's `analyze`.

use std::path::PathBuf;

use nxlab_core::error::{Error, Result};
use nxlab_engine::experiment::UNIT_SIZES;
use nxlab_engine::record::VersionCode;
use nxlab_report::Formats;

use crate::figures::{self, ModelFigures};
use crate::workflow::analyze::{self as workflow, AnalyzeRequest};
use crate::workflow::stored::StoredRun;

/// Which folder to analyse, and how. Start from [`AnalyzeOptions::new`], and set the fields that should differ.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct AnalyzeOptions {
    /// A run's folder, or any that holds a `versions.csv` and a `failures.csv`.
    pub folder: PathBuf,
    /// How many versions vote together, from 2 to 64. By default it is the run's own number, or else 3.
    pub n: Option<usize>,
    /// Where to write the tables, the plots and the page. By default nothing is written.
    pub out: Option<PathBuf>,
}

impl AnalyzeOptions {
    /// The defaults of `nxlab analyze DIR`, except that nothing is written.
    pub fn new(folder: impl Into<PathBuf>) -> Self {
        Self { folder: folder.into(), n: None, out: None }
    }
}

/// The figures of a folder, and the versions behind them.
#[non_exhaustive]
pub struct Analysis {
    /// In order of rank.
    pub models: Vec<ModelFigures>,
    /// In the order of `versions.csv`.
    pub versions: Vec<Version>,
    /// How many versions voted together.
    pub n: usize,
    /// What was valid in the files, but looks like a slip.
    pub warnings: Vec<String>,
    stored: StoredRun,
}

/// One implementation of one problem.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Version {
    /// In a run it is `PROBLEM/MODEL/LANGUAGE/SAMPLE`.
    pub name: String,
    pub problem: String,
    /// Empty for a matrix that names no models.
    pub model: String,
    /// Empty for a matrix that names no languages.
    pub language: String,
    /// Whether it builds, and returns a value often enough to be measured.
    pub is_live: bool,
    /// Whether its problem has a reference, without which nobody knows who is wrong.
    pub has_reference: bool,
    /// The numbers of the inputs that it fails, in order. `None` if it is dead, or has no reference.
    pub failed_inputs: Option<Vec<usize>>,
    /// `None` where its reply held none, or the folder doesn't keep code.
    pub code: Option<String>,
}

impl Analysis {
    /// Each input of `problem` that some version failed or diverged on: its number, and its arguments as a JSON array.
    ///
    /// `None` for a folder that only numbers its inputs.
    pub fn inputs(&self, problem: &str) -> Option<Vec<(usize, String)>> {
        self.stored.dataset.listed_inputs(problem)
    }
}

impl std::fmt::Debug for Analysis {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        out.debug_struct("Analysis").field("models", &self.models).field("n", &self.n).finish_non_exhaustive()
    }
}

/// The typed matrix behind an analysis, for a study with statistics of its own. The `nxlab` crate doesn't export this.
pub fn matrix_of(analysis: &Analysis) -> &nxlab_stats::Matrix {
    &analysis.stored.dataset.matrix
}

pub fn analyze(options: &AnalyzeOptions) -> Result<Analysis> {
    if let Some(n) = options.n.filter(|n| !UNIT_SIZES.contains(n)) {
        let advice = format!("give a whole number from {} to {}", UNIT_SIZES.start(), UNIT_SIZES.end());
        return Err(Error::input("n", format!("{n} versions can't form a unit"), advice));
    }
    let stored = StoredRun::read_whole(&options.folder)?;
    let mut choices = stored.choices();
    choices.n = options.n.unwrap_or(choices.n);
    let n = choices.n;

    let (models, warnings) = match &options.out {
        Some(out) => {
            let request = AnalyzeRequest { choices, formats: Formats::default(), out: Some(out.clone()) };
            let written = workflow::analyze(&stored, &request, figures::models)?;
            (written.view, written.warnings)
        }
        None => {
            let report = nxlab_report::Report::new(&stored.dataset, &choices)?;
            (figures::models(&report), stored.dataset.warnings.clone())
        }
    };
    Ok(Analysis { models, versions: versions(&stored)?, n, warnings, stored })
}

fn versions(stored: &StoredRun) -> Result<Vec<Version>> {
    // Only in a run's folder is a file called code.jsonl known to be ours.
    let mut sources = match stored.manifest {
        Some(_) => VersionCode::all_in(&stored.folder)?.unwrap_or_default(),
        None => Default::default(),
    };
    let mut versions = Vec::new();
    for version in &stored.dataset.matrix.versions {
        let is_judged = version.is_live && version.has_reference;
        let failed_inputs = version.misses.iter().map(|miss| miss.input);
        versions.push(Version {
            name: version.name.clone(),
            problem: version.problem.clone(),
            model: version.model.clone(),
            language: version.language.clone(),
            is_live: version.is_live,
            has_reference: version.has_reference,
            failed_inputs: is_judged.then(|| failed_inputs.collect()),
            code: sources.remove(&version.name).and_then(|source| source.code),
        });
    }
    Ok(versions)
}
