//! Reads `failures.csv` or `answers.csv`, and refuses one that contradicts itself or `versions.csv`.

use std::collections::{BTreeSet, HashMap, HashSet};

use indexmap::IndexSet;
use nxlab_core::error::{Error, Result};
use nxlab_core::text::{is_blank, nearest};
use nxlab_stats::{Miss, Version};

use super::{index_by_name, quoted, slips};
use crate::record::{ANSWERS, AnswerKind, FAILURES, FailureRow, Rows, Sheet, Spelling};

#[derive(Clone, Copy, PartialEq)]
pub enum FailuresFile {
    /// It lists the versions of the problems that have a reference.
    Failures,
    /// It lists the versions of the other problems.
    Answers,
}

/// Gives the versions their failures.
pub struct FailuresReader<'a> {
    pub versions_sheet: &'a Sheet,
    pub versions: &'a mut [Version],
    pub warnings: Vec<String>,
}

/// The rows of a file, which agree with `versions.csv`.
struct CheckedRows {
    rows: Vec<FailureRow>,
    /// The index of each row's version.
    owners: Vec<usize>,
}

impl FailuresFile {
    fn spelling(self, column: &str) -> Spelling {
        match (column, self) {
            ("version", _) => Spelling::Name,
            ("input", _) => Spelling::Count,
            ("kind", Self::Failures) => Spelling::WordOrBlank(&["wrong", "crash", "timeout"]),
            ("kind", Self::Answers) => Spelling::WordOrBlank(&["value", "crash", "timeout"]),
            _ => Spelling::Opaque,
        }
    }

    fn lists(self, version: &Version) -> bool {
        version.has_reference == (self == Self::Failures)
    }
}

impl FailuresReader<'_> {
    pub fn read(&mut self, mut sheet: Sheet, file: FailuresFile) -> Result<Rows<FailureRow>> {
        sheet.tidy(&["version", "input"], |column| file.spelling(column))?;
        let checked = self.parse(&mut sheet, file)?;
        self.add_misses(&checked);
        for version in self.versions.iter_mut().filter(|version| file.lists(version)) {
            version.misses.sort_unstable_by_key(|miss| miss.input);
            version.failures = version.misses.len();
            version.has_outputs = sheet.has("output");
            check_count(self.versions_sheet, version)?;
        }
        if sheet.has("output") {
            self.note_missing_outputs(&sheet, &checked);
        }
        let problem_of = |row: usize| self.versions[checked.owners[row]].problem.as_str();
        let alike_outputs = slips::alike_outputs(&sheet, &checked.rows, problem_of);
        self.warnings.extend(alike_outputs);
        if file == FailuresFile::Answers {
            check_that_all_answer(&sheet, self.versions)?;
        }
        Ok(Rows::of_file(checked.rows, sheet.into_layout()))
    }

    fn parse(&self, sheet: &mut Sheet, file: FailuresFile) -> Result<CheckedRows> {
        let mut names = sheet.take("version");
        let mut inputs = sheet.take("input");
        let mut kinds = sheet.take("kind");
        let mut outputs = sheet.take("output");
        let mut details = sheet.take("detail");
        let mut broken = sheet.take("broken");

        let indices = index_by_name(self.versions);
        let mut first_rows = HashMap::with_capacity(sheet.rows());
        let mut rows = Vec::with_capacity(sheet.rows());
        let mut owners = Vec::with_capacity(sheet.rows());
        for row in 0..sheet.rows() {
            let name = names.take(row);
            let Some(&owner) = indices.get(&name) else {
                return Err(unknown_version(sheet.place(row), &name, self.versions));
            };
            let version = &self.versions[owner];
            if !file.lists(version) {
                return Err(wrong_file(sheet.place(row), version));
            }
            let input = parse_input(sheet, row, &inputs.take(row), version)?;
            if let Some(first) = first_rows.insert((owner, input), row) {
                let cause = format!("input {input} of {} is repeated from line {}", quoted(&name), sheet.line(first));
                return Err(Error::input(sheet.place(row), cause, "keep one row for each version and input"));
            }
            owners.push(owner);
            rows.push(FailureRow {
                version: name,
                input,
                kind: AnswerKind::from_word(&kinds.take(row)),
                output: outputs.take(row),
                detail: details.take(row),
                broken: broken.take(row),
            });
        }
        Ok(CheckedRows { rows, owners })
    }

    fn add_misses(&mut self, checked: &CheckedRows) {
        let mut outputs = IndexSet::new();
        for (row, &owner) in checked.rows.iter().zip(&checked.owners) {
            let mut answer = None;
            if row.is_a_value() && !is_blank(&row.output) {
                let (number, _) = outputs.insert_full(row.output.as_str());
                answer = Some(number as u32);
            }
            let version = &mut self.versions[owner];
            version.time_outs += usize::from(row.kind == Some(AnswerKind::Timeout));
            version.misses.push(Miss { input: row.input, inputs: 1, answer, breaks_a_check: !is_blank(&row.broken) });
        }
    }

    /// One value without its output leaves agreement unknown for its whole problem.
    fn note_missing_outputs(&mut self, sheet: &Sheet, checked: &CheckedRows) {
        let lacks_output = |&row: &usize| checked.rows[row].is_a_value() && is_blank(&checked.rows[row].output);
        let unrecorded: Vec<usize> = (0..checked.rows.len()).filter(lacks_output).collect();
        let Some(&first) = unrecorded.first() else {
            return;
        };
        let problem_of = |row: usize| &self.versions[checked.owners[row]].problem;
        let problems: HashSet<String> = unrecorded.iter().map(|&row| problem_of(row).clone()).collect();
        self.warnings.push(format!(
            "{}: a wrong answer has no output (rows like it: {}), so figures that need outputs are empty for {}{}. \
             pandas drops an output of `null` unless it reads with keep_default_na=False",
            sheet.place(first),
            unrecorded.len(),
            quoted(problem_of(first)),
            if problems.len() > 1 { " and other problems" } else { "" },
        ));
        for version in self.versions.iter_mut().filter(|version| problems.contains(&version.problem)) {
            version.has_outputs = false;
        }
    }
}

/// With no reference, a version that isn't listed at an input gave no known answer there.
fn check_that_all_answer(sheet: &Sheet, versions: &[Version]) -> Result<()> {
    let unjudged = versions.iter().filter(|version| version.is_live && !version.has_reference);
    let mut listed_inputs: HashMap<&String, BTreeSet<usize>> = HashMap::new();
    for version in unjudged.clone() {
        listed_inputs.entry(&version.problem).or_default().extend(version.misses.iter().map(|miss| miss.input));
    }
    for version in unjudged {
        for input in &listed_inputs[&version.problem] {
            if version.misses.binary_search_by_key(input, |miss| miss.input).is_err() {
                let name = quoted(&version.name);
                let cause = format!("{name} has no answer to input {input}, though another version has");
                let advice = "list every live version of a problem at each input";
                return Err(Error::input(sheet.header_place(), cause, advice));
            }
        }
    }
    Ok(())
}

fn unknown_version(place: String, name: &str, versions: &[Version]) -> Error {
    let advice = match nearest(name, versions.iter().map(|version| &version.name)) {
        Some(near) => format!("add it there, or correct the name: the nearest is {}", quoted(near)),
        None => "add it there, or remove this row".to_owned(),
    };
    Error::input(place, format!("the version {} is not in versions.csv", quoted(name)), advice)
}

fn wrong_file(place: String, version: &Version) -> Error {
    let (article, file) = if version.has_reference { ("a", FAILURES) } else { ("no", ANSWERS) };
    let cause = format!("the problem of {} has {article} reference", quoted(&version.name));
    Error::input(place, cause, format!("move the row to {file}, or correct `has_reference`"))
}

fn parse_input(sheet: &Sheet, row: usize, field: &str, version: &Version) -> Result<usize> {
    let refuse = |cause: String, advice| Err(Error::input(sheet.place(row), cause, advice));
    let (true, Some(inputs)) = (version.is_live, version.inputs) else {
        let cause = format!("{} is dead, and so can have no failures", quoted(&version.name));
        return refuse(cause, "remove its rows here, or make it live in versions.csv");
    };
    let Ok(input) = field.parse() else {
        return refuse("input is empty".to_owned(), "give the number of the input, counted from 0");
    };
    if input >= inputs {
        let cause = format!("input {input} is out of range: {} ran on {inputs} inputs", quoted(&version.name));
        return refuse(cause, "count inputs from 0, or correct `inputs` in versions.csv");
    }
    Ok(input)
}

/// A count that doesn't match is how a file that was cut short shows.
fn check_count(versions_sheet: &Sheet, version: &Version) -> Result<()> {
    let Some(stated) = version.stated.failures else {
        return Ok(());
    };
    if stated == version.failures {
        return Ok(());
    }
    let (conflict, advice) = if version.is_live {
        (format!("failures.csv lists {}", version.failures), "restore the missing rows, or correct the count")
    } else {
        ("it is dead".to_owned(), "leave a dead version's `failures` empty")
    };
    let cause = format!("{} has {stated} failures, but {conflict}", quoted(&version.name));
    Err(Error::input(versions_sheet.place(version.row), cause, advice))
}
