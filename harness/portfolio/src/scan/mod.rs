//! Measures a repository's signals, and the size of the work in it. docs/scan.md gives the rules.

mod code;
mod contradictions;
mod duplication;
mod files;
mod history;
mod roles;

use std::collections::BTreeMap;
use std::path::Path;

use nxlab_core::error::{Error, Result};
use regex::Regex;
use serde::Serialize;

use super::project::CodeSignal;
pub use contradictions::Contradiction;
use contradictions::Definitions;
use files::{ScannedFile, ScannedTree};

const BIG_LINES: usize = 400;
/// The share of duplicated lines, or of contradicted names, at which its signal reaches 1.
const SATURATION: f64 = 0.2;
const MAX_EXAMPLES: usize = 20;

#[derive(Serialize)]
pub struct RepositoryScan {
    /// Only the signals that could be measured are here.
    pub signals: BTreeMap<CodeSignal, f64>,
    /// How many functions changed in 90 days, and at least 1. There is no figure without that history.
    pub functions: Option<f64>,
    /// The language with the most source lines.
    pub language: String,
    pub source_files: usize,
    /// This counts the source files that hold tests too.
    pub test_files: usize,
    pub source_lines: usize,
    pub big_files: usize,
    pub duplicated_share: Option<f64>,
    /// Only the first 20 are kept.
    pub contradictions: Vec<Contradiction>,
    /// How many files are generated, minified or over 1 MiB.
    pub skipped_files: usize,
    #[serde(skip)]
    pub notes: Vec<String>,
}

impl RepositoryScan {
    pub fn of(folder: &Path) -> Result<Self> {
        let ScannedTree { sources, settings, test_files, skipped_files } = ScannedTree::walk(folder)?;
        let Some(language) = main_language(&sources) else {
            let advice = "give --scan a repository's folder";
            return Err(Error::input(folder.display(), "there is no source file here", advice));
        };
        let mut scan = Self {
            signals: BTreeMap::new(),
            functions: None,
            language: language.to_owned(),
            source_files: sources.len(),
            test_files,
            source_lines: sources.iter().map(ScannedFile::lines).sum(),
            big_files: sources.iter().filter(|file| file.lines() > BIG_LINES).count(),
            duplicated_share: duplication::share(&sources),
            contradictions: Vec::new(),
            skipped_files,
            notes: Vec::new(),
        };
        scan.set_signal(CodeSignal::TestGap, 1.0 - scan.share_of_sources(test_files));
        scan.set_signal(CodeSignal::BigFiles, 3.0 * scan.share_of_sources(scan.big_files));
        if let Some(share) = scan.duplicated_share {
            scan.set_signal(CodeSignal::Duplication, share / SATURATION);
        }
        scan.measure_contradictions(&sources, &settings);
        scan.measure_changes(folder, &sources);
        Ok(scan)
    }

    fn measure_contradictions(&mut self, sources: &[ScannedFile], settings: &[ScannedFile]) {
        let definitions = Definitions::find(sources, settings);
        self.contradictions = definitions.contradictions();
        if definitions.names() > 0 {
            let contradicted_share = self.contradictions.len() as f64 / definitions.names() as f64;
            self.set_signal(CodeSignal::Contradictions, contradicted_share / SATURATION);
        }
        self.contradictions.truncate(MAX_EXAMPLES);
    }

    /// Measures churn and the size of the work from git's history, or notes why it can't.
    fn measure_changes(&mut self, folder: &Path, sources: &[ScannedFile]) {
        let lines_added = match history::lines_added(folder) {
            Ok(lines_added) => lines_added,
            Err(reason) => {
                self.notes.push(format!("The scan could not measure churn or the size of the work, since {reason}."));
                return;
            }
        };
        let mut changed_files = 0;
        let mut functions = 0.0;
        for file in sources {
            if let Some(&lines) = lines_added.get(&file.path) {
                changed_files += 1;
                functions += functions_changed(file, lines);
            }
        }
        if functions < 0.5 {
            self.notes.push("Next to no code changed in 90 days, so the scan counts one function.".to_owned());
        }
        self.functions = Some(functions.round().max(1.0));
        self.set_signal(CodeSignal::Churn, self.share_of_sources(changed_files));
    }

    fn set_signal(&mut self, signal: CodeSignal, value: f64) {
        self.signals.insert(signal, value.clamp(0.0, 1.0));
    }

    fn share_of_sources(&self, files: usize) -> f64 {
        files as f64 / self.source_files as f64
    }
}

/// The language with the most lines. A tie goes to the last by name.
fn main_language(sources: &[ScannedFile]) -> Option<&str> {
    let mut lines_by_language: BTreeMap<&str, usize> = BTreeMap::new();
    for file in sources {
        *lines_by_language.entry(&file.language).or_default() += file.lines();
    }
    let (language, _) = lines_by_language.into_iter().max_by_key(|&(_, lines)| lines)?;
    Some(language)
}

/// Assumes that a file's functions changed in the same proportion as its lines.
fn functions_changed(file: &ScannedFile, lines_added: usize) -> f64 {
    code::functions(&file.text) * (lines_added as f64 / file.lines_with_tests as f64).min(1.0)
}

fn compiled(pattern: &str) -> Regex {
    Regex::new(pattern).expect("a valid expression")
}
