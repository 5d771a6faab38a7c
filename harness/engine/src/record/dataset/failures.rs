//! Reads `failures.csv` or `answers.csv`, and refuses one that contradicts itself or `versions.csv`.

use std::collections::{BTreeSet, HashMap, HashSet};

use itertools::Itertools;
use nxlab_core::error::{Error, Result};
use nxlab_core::text::{is_blank, nearest};
use nxlab_stats::{Miss, Version};

use super::{index_by_name, quoted, slips};
use crate::record::{ANSWERS, AnswerKind, FAILURES, FailureRow, Fields, Rows, Sheet, Spelling, TextColumn};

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

/// The version that each row of a sheet names.
struct Owners<'a> {
    names: &'a TextColumn,
    /// For each of the column's texts, the index of its version if there is one.
    by_text: Vec<Option<usize>>,
}

/// The columns of a tidy sheet that say what each version did.
struct Outcomes<'a> {
    kinds: Fields<'a>,
    outputs: Fields<'a>,
    broken: Fields<'a>,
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
        let owners = Owners::new(&sheet, self.versions);
        let added = self.add_misses(&sheet, &owners, file);
        for version in self.versions.iter_mut() {
            version.misses.sort_unstable_by_key(|miss| miss.input);
        }
        // A repeat stands above any row that stopped the reading, so it is reported first.
        check_for_repeats(&sheet, self.versions)?;
        added?;
        for version in self.versions.iter_mut().filter(|version| file.lists(version)) {
            version.failures = version.misses.len();
            version.has_outputs = sheet.has("output");
            check_count(self.versions_sheet, version)?;
        }
        if sheet.has("output") {
            self.note_missing_outputs(&sheet, &owners);
        }
        let problem_of = |row: usize| self.versions[owners.of_checked(row)].problem.as_str();
        let alike_outputs = slips::alike_outputs(&sheet, problem_of);
        self.warnings.extend(alike_outputs);
        if file == FailuresFile::Answers {
            check_that_all_answer(&sheet, self.versions)?;
        }
        Ok(Rows::packed(sheet.into_packed("input")))
    }

    /// Stops at the first row that contradicts `versions.csv`.
    fn add_misses(&mut self, sheet: &Sheet, owners: &Owners, file: FailuresFile) -> Result<()> {
        for (owner, rows) in (0..sheet.rows()).filter_map(|row| owners.of(row)).counts() {
            self.versions[owner].misses.reserve_exact(rows);
        }
        let inputs = sheet.column("input");
        let outcomes = Outcomes::of(sheet);
        for row in 0..sheet.rows() {
            let Some(owner) = owners.of(row) else {
                return Err(unknown_version(sheet.place(row), owners.names.get(row), self.versions));
            };
            let version = &mut self.versions[owner];
            if !file.lists(version) {
                return Err(wrong_file(sheet.place(row), version));
            }
            let input = parse_input(sheet, row, inputs.get(row), version)?;
            let breaks_a_check = !is_blank(outcomes.broken.get(row));
            version.time_outs += usize::from(outcomes.kind(row) == Some(AnswerKind::Timeout));
            version.misses.push(Miss { input, inputs: 1, answer: outcomes.answer(row), breaks_a_check });
        }
        Ok(())
    }

    /// One value without its output leaves agreement unknown for its whole problem.
    fn note_missing_outputs(&mut self, sheet: &Sheet, owners: &Owners) {
        let outcomes = Outcomes::of(sheet);
        let lacks_output = |&row: &usize| outcomes.is_a_value(row) && is_blank(outcomes.outputs.get(row));
        let unrecorded: Vec<usize> = (0..sheet.rows()).filter(lacks_output).collect();
        let Some(&first) = unrecorded.first() else {
            return;
        };
        let problem_of = |row: usize| &self.versions[owners.of_checked(row)].problem;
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

impl<'a> Owners<'a> {
    fn new(sheet: &'a Sheet, versions: &[Version]) -> Self {
        let names = sheet.column("version").present().expect("the column is required");
        let indices = index_by_name(versions);
        Self { names, by_text: names.texts().iter().map(|name| indices.get(&**name).copied()).collect() }
    }

    fn of(&self, row: usize) -> Option<usize> {
        self.by_text[self.names.index_of(row)]
    }

    fn of_checked(&self, row: usize) -> usize {
        self.of(row).expect("an unknown version was refused")
    }
}

impl<'a> Outcomes<'a> {
    fn of(sheet: &'a Sheet) -> Self {
        Self { kinds: sheet.column("kind"), outputs: sheet.column("output"), broken: sheet.column("broken") }
    }

    fn kind(&self, row: usize) -> Option<AnswerKind> {
        AnswerKind::from_word(self.kinds.get(row))
    }

    /// Whether the call returned.
    fn is_a_value(&self, row: usize) -> bool {
        !matches!(self.kind(row), Some(AnswerKind::Crash | AnswerKind::Timeout))
    }

    /// A number that equal outputs share. Outputs are never respelt, so the index of their text is one.
    fn answer(&self, row: usize) -> Option<u32> {
        let outputs = self.outputs.present()?;
        let is_known = self.is_a_value(row) && !is_blank(outputs.get(row));
        is_known.then(|| outputs.index_of(row) as u32)
    }
}

/// The misses must be in order, so that a file without repeats needs no index of its rows.
fn check_for_repeats(sheet: &Sheet, versions: &[Version]) -> Result<()> {
    let has_a_repeat = |version: &&Version| version.misses.windows(2).any(|pair| pair[0].input == pair[1].input);
    let repeating: HashSet<&str> = versions.iter().filter(has_a_repeat).map(|version| version.name.as_str()).collect();
    if repeating.is_empty() {
        return Ok(());
    }
    let names = sheet.column("version");
    let inputs = sheet.column("input");
    let mut first_rows = HashMap::new();
    for row in (0..sheet.rows()).filter(|&row| repeating.contains(names.get(row))) {
        let name = names.get(row);
        let input = inputs.get(row);
        if let Some(first) = first_rows.insert((name, input), row) {
            let cause = format!("input {input} of {} is repeated from line {}", quoted(name), sheet.line(first));
            return Err(Error::input(sheet.place(row), cause, "keep one row for each version and input"));
        }
    }
    Ok(())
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
