//! Measures a repository's signals, and the size of the work in it. docs/scan.md gives the rules.

mod code;
mod contradictions;
mod duplication;
mod files;
mod history;
mod roles;

use std::collections::BTreeMap;
use std::path::Path;

use itertools::Itertools;
use nxlab_core::error::{Error, Result};
use regex::Regex;
use serde::Serialize;

use super::project::Signal;
use contradictions::Contradiction;
use files::{File, Tree};

const BIG_LINES: usize = 400;
/// The share of duplicated lines, or of contradicted names, at which its signal reaches 1.
const SATURATION: f64 = 0.2;
const MAX_EXAMPLES: usize = 20;

#[derive(Serialize)]
pub struct Scan {
    /// Those that could be measured.
    pub signals: BTreeMap<Signal, f64>,
    /// Changed in 90 days, and at least 1. `None` without that history.
    pub functions: Option<f64>,
    /// The one with the most source lines.
    pub language: String,
    pub source_files: usize,
    /// With the source files that hold their own tests.
    pub test_files: usize,
    pub source_lines: usize,
    pub big_files: usize,
    pub duplicated_share: Option<f64>,
    /// The first 20.
    pub contradictions: Vec<Contradiction>,
    /// Generated, minified or over 1 MiB.
    pub skipped_files: usize,
    #[serde(skip)]
    pub notes: Vec<String>,
}

impl Scan {
    pub fn of(folder: &Path) -> Result<Self> {
        let Tree { sources, settings, test_files, skipped_files } = Tree::walk(folder)?;
        let lines = sources.iter().map(|file| (file.language.as_str(), file.lines())).into_grouping_map().sum();
        let Some((&language, _)) = lines.iter().max_by_key(|&(language, lines)| (lines, language)) else {
            return Err(Error::input(
                folder.display(),
                "there is no source file here",
                "give --scan a repository's folder",
            ));
        };
        let share = |count: usize| count as f64 / sources.len() as f64;
        let big_files = sources.iter().filter(|file| file.lines() > BIG_LINES).count();
        let duplicated_share = duplication::share(&sources);
        let (names, mut contradictions) = contradictions::find(&sources, &settings);
        let history = history::lines_added(folder);
        let changed = history
            .as_ref()
            .ok()
            .map(|added| sources.iter().filter_map(|file| Some((file, *added.get(&file.path)?))).collect_vec());
        let functions = changed
            .as_ref()
            .map(|changed| changed.iter().map(|&(file, added)| functions_changed(file, added)).sum::<f64>());
        let signals = [
            (Signal::Duplication, duplicated_share.map(|share| share / SATURATION)),
            (Signal::TestGap, Some(1.0 - share(test_files))),
            (Signal::BigFiles, Some(3.0 * share(big_files))),
            (Signal::Contradictions, (names > 0).then(|| contradictions.len() as f64 / names as f64 / SATURATION)),
            (Signal::Churn, changed.map(|changed| share(changed.len()))),
        ];
        let notes = [
            history
                .err()
                .map(|reason| format!("The scan could not measure churn or the size of the work, since {reason}.")),
            functions
                .filter(|&it| it < 0.5)
                .map(|_| "Next to no code changed in 90 days, so the scan counts one function.".to_owned()),
        ];
        contradictions.truncate(MAX_EXAMPLES);
        Ok(Self {
            signals: signals.into_iter().filter_map(|(signal, value)| Some((signal, value?.clamp(0.0, 1.0)))).collect(),
            functions: functions.map(|functions| functions.round().max(1.0)),
            language: language.to_owned(),
            source_files: sources.len(),
            source_lines: lines.values().sum(),
            notes: notes.into_iter().flatten().collect(),
            test_files,
            big_files,
            duplicated_share,
            contradictions,
            skipped_files,
        })
    }
}

fn functions_changed(file: &File, lines_added: usize) -> f64 {
    code::functions(&file.text) * (lines_added as f64 / file.lines_with_tests as f64).min(1.0)
}

fn expression(pattern: &str) -> Regex {
    Regex::new(pattern).expect("a valid expression")
}
