//! Turns findings into tests of the files that gave the wrong answer.

use std::cmp::Reverse;
use std::path::{Path, PathBuf};

use itertools::Itertools;
use nxlab_core::error::{Error, Result};
use nxlab_core::files::{create_folder, write_whole};
use nxlab_core::text::excerpt;
use nxlab_exec::language::{Language, TestCase, TestFile, TestSubject};

use crate::judge::Observation;
use crate::search::{BuiltVersion, Comparator, SearchFinding};

#[derive(Default)]
pub struct FindingTests {
    pub subjects: Vec<TestSubject>,
    /// These say which findings can be no test, and why.
    pub left_out: Vec<String>,
}

/// A file that is to be written, and is not there yet.
pub struct TestFileRequest {
    path: PathBuf,
    language: Language,
}

pub struct WrittenTests {
    pub path: PathBuf,
    /// With none, no file was written.
    pub tests: usize,
    pub left_out: Vec<String>,
}

impl FindingTests {
    pub(super) fn new(findings: &[SearchFinding], comparator: &Comparator) -> Self {
        let mut tests = Self::default();
        for finding in findings {
            let subjects = subjects_of(finding, comparator);
            if subjects.is_empty() {
                let call = excerpt(&comparator.problem().signature.call_text(&finding.comparison.input), 200);
                tests
                    .left_out
                    .push(format!("{call} has no test, since no file's answer to it alone shows another's wrong."));
            }
            tests.subjects.extend(subjects);
        }
        tests
    }

    pub fn add(&mut self, other: Self) {
        self.subjects.extend(other.subjects);
        self.left_out.extend(other.left_out);
    }
}

/// The right answer is the reference's, or else that of most files, or else the first file's.
fn subjects_of(finding: &SearchFinding, comparator: &Comparator) -> Vec<TestSubject> {
    let problem = comparator.problem();
    let answers = comparator.versions.iter().zip(&finding.comparison.observations).collect_vec();
    let votes = |own: &Observation| answers.iter().filter(|(_, other)| comparator.judge.agree(own, other)).count();
    let is_the_reference = |name: &str| problem.reference().is_some_and(|reference| reference.text.origin == name);
    let sound = answers.iter().filter(|(_, seen)| seen.measured.is_ok() && seen.breaches.is_empty());
    let right = sound.min_by_key(|(version, seen)| Reverse((is_the_reference(version.name()), votes(seen))));
    let Some((right_version, right @ Observation { measured: Ok(expected), .. })) = right else { return Vec::new() };
    let wrong = answers.iter().filter(|(_, seen)| !finding.depends_on_order && !comparator.judge.agree(right, seen));
    let subject = |(version, seen): &(&&BuiltVersion, &Observation)| {
        let source = &version.source;
        let case = TestCase {
            why: format!("The answer is that of {}.", right_version.name()),
            input: finding.comparison.input.clone(),
            expected: expected.clone(),
            observed: seen.measured.clone().ok(),
        };
        let signature = problem.signature.named(&source.function);
        Some(TestSubject { module: source.module.clone()?, signature, equality: problem.equality, cases: vec![case] })
    };
    wrong.filter_map(subject).unique_by(|subject| subject.module.working_path()).collect()
}

impl TestFileRequest {
    /// Refuses a file that exists, since it may hold the user's own tests.
    pub fn new(path: &Path) -> Result<Self> {
        let Some(language) = Language::of_file(path) else {
            return Err(Error::input(
                path.display(),
                "its language can't be told",
                "end --emit-test in .py, .js, .ts or .rs",
            ));
        };
        if path.symlink_metadata().is_ok() {
            return Err(Error::input(
                path.display(),
                "the file exists",
                "give --emit-test a new name, or remove it first",
            ));
        }
        Ok(Self { path: path.to_owned(), language })
    }

    pub fn write(&self, tests: &FindingTests) -> Result<WrittenTests> {
        if !tests.subjects.is_empty() {
            create_folder(Path::new(".").join(&self.path).parent().unwrap_or(Path::new(".")))?;
        }
        let file = TestFile::new(&self.path, self.language, &tests.subjects);
        if file.tests > 0 {
            write_whole(&self.path, file.text)?;
        }
        Ok(WrittenTests {
            path: self.path.clone(),
            tests: file.tests,
            left_out: [tests.left_out.clone(), file.left_out].concat(),
        })
    }
}
