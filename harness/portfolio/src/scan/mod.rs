//! Measures a repository's signals, and the size of the work in it. docs/portfolio.md gives the rules.

mod code;
mod contradictions;
mod duplication;
mod files;
mod history;
mod roles;

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::path::Path;

use itertools::Itertools;
use nxlab_core::error::{Error, Result};
use regex::Regex;
use serde::Serialize;

use super::project::CodeSignal;
use super::{QuantitySource, SourcedNumber};
pub use contradictions::Contradiction;
use contradictions::Definitions;
use duplication::Duplication;
use files::{ScannedFile, ScannedTree};

const BIG_LINES: usize = 400;
/// The share of duplicated lines, or of contradicted names, at which its signal reaches 1.
const SATURATION: f64 = 0.2;
const MAX_EXAMPLES: usize = 20;

#[derive(Serialize)]
pub struct RepositoryScan {
    /// Only the signals that could be measured are here.
    pub signals: BTreeMap<CodeSignal, f64>,
    /// The files that add most to each signal, at most 20. `contradictions` below has that signal's.
    pub files: BTreeMap<CodeSignal, Vec<NamedFile>>,
    /// How many functions changed in 90 days. There is no figure without that history.
    pub functions: Option<f64>,
    /// Whether that figure rests in part on a guess from the length of a file.
    pub functions_are_guessed: bool,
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

/// A file behind a signal.
#[derive(Serialize)]
pub struct NamedFile {
    pub file: String,
    /// The lines that count for this signal: all of them, or those that are duplicated or new.
    pub lines: usize,
}

impl RepositoryScan {
    pub fn of(folder: &Path) -> Result<Self> {
        let ScannedTree { sources, settings, test_files, words_of_tests, skipped_files } = ScannedTree::walk(folder)?;
        let Some(language) = main_language(&sources) else {
            let advice = "give --scan a repository's folder";
            return Err(Error::input(folder.display(), "there is no source file here", advice));
        };
        let duplication = Duplication::of(&sources);
        let big_files = sources.iter().filter(|file| file.lines() > BIG_LINES);
        let mut scan = Self {
            signals: BTreeMap::new(),
            files: BTreeMap::new(),
            functions: None,
            functions_are_guessed: false,
            language: language.to_owned(),
            source_files: sources.len(),
            test_files,
            source_lines: sources.iter().map(ScannedFile::lines).sum(),
            big_files: big_files.clone().count(),
            duplicated_share: duplication.share,
            contradictions: Vec::new(),
            skipped_files,
            notes: Vec::new(),
        };
        scan.set_signal(CodeSignal::TestGap, 1.0 - scan.share_of_sources(test_files));
        let untested = sources.iter().filter(|file| !file.seems_tested(&words_of_tests));
        scan.name_files(CodeSignal::TestGap, untested.map(|file| (file, file.lines())));
        scan.set_signal(CodeSignal::BigFiles, 3.0 * scan.share_of_sources(scan.big_files));
        scan.name_files(CodeSignal::BigFiles, big_files.map(|file| (file, file.lines())));
        if let Some(share) = scan.duplicated_share {
            scan.set_signal(CodeSignal::Duplication, share / SATURATION);
            scan.name_files(CodeSignal::Duplication, sources.iter().zip(duplication.lines));
        }
        scan.measure_contradictions(&sources, &settings);
        scan.measure_changes(folder, &sources);
        Ok(scan)
    }

    /// The functions that the advice is for. It is `None` where the history shows none.
    pub fn size_of_the_work(&self) -> Option<SourcedNumber> {
        let functions = self.functions.filter(|&functions| functions > 0.0)?;
        let source = if self.functions_are_guessed { QuantitySource::Provisional } else { QuantitySource::Measured };
        Some(SourcedNumber::new(functions, source))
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
        let changed = sources.iter().filter_map(|file| Some((file, *lines_added.get(&file.path)?))).collect_vec();
        let mut counted_functions = 0.0;
        let mut guessed_functions = 0.0;
        for &(file, lines) in &changed {
            // A file's functions are taken to have changed in the same proportion as its lines.
            let changed_share = (lines as f64 / file.lines_with_tests as f64).min(1.0);
            match code::functions(&file.text) {
                0 => guessed_functions += code::assumed_functions(&file.text) * changed_share,
                found => counted_functions += found as f64 * changed_share,
            }
        }
        let functions = (counted_functions + guessed_functions).round();
        if functions == 0.0 {
            self.notes
                .push("Next to no code changed in 90 days, so the scan can't tell the size of the work.".to_owned());
        }
        self.functions = Some(functions);
        self.functions_are_guessed = functions != counted_functions.round();
        self.set_signal(CodeSignal::Churn, self.share_of_sources(changed.len()));
        self.name_files(CodeSignal::Churn, changed.into_iter());
    }

    /// Each file comes with the lines that it adds to the signal.
    fn name_files<'a>(&mut self, signal: CodeSignal, files: impl Iterator<Item = (&'a ScannedFile, usize)>) {
        let largest = files.filter(|&(_, lines)| lines > 0).sorted_by_key(|&(_, lines)| Reverse(lines));
        let named =
            largest.take(MAX_EXAMPLES).map(|(file, lines)| NamedFile { file: file.path.display().to_string(), lines });
        self.files.insert(signal, named.collect());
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

fn compiled(pattern: &str) -> Regex {
    Regex::new(pattern).expect("a valid expression")
}
