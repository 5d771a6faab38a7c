//! The smallest inputs on which a version fails, for people to read. No figure depends on them.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use itertools::Itertools;
use serde::Serialize;

use super::{AnswerKind, DivergenceRow, FailureRow, FileColumn, FuzzFailureRow, InputRow, PackedRows};

/// How many examples of each kind a version has.
pub const DEFAULT_EXAMPLES: usize = 5;

/// A row of failures or divergences, with the input that it refers to.
#[derive(Clone, Debug, Serialize)]
pub struct FailingExample {
    /// It is `None` for an input from the fuzzer, which is not in the battery.
    pub input: Option<usize>,
    /// It is `None` in a matrix that only numbers its inputs.
    pub arguments: Option<String>,
    pub expected: Option<String>,
    /// What the version did, in each column that its table has.
    #[serde(flatten)]
    outcome: BTreeMap<ExampleColumn, Option<String>>,
}

/// A column that an example is made from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum ExampleColumn {
    Arguments,
    Broken,
    Detail,
    Expected,
    Kind,
    Message,
    Native,
    Output,
    Wasm,
}

/// A row that can be shown as an example.
pub(crate) trait ExampleRow: Sync {
    fn version(&self) -> &str;
    fn input(&self) -> Option<usize>;
    /// It is `None` for a column that rows of this type don't have.
    fn field(&self, column: ExampleColumn) -> Option<&str>;
}

/// Rows to choose examples from.
pub(crate) trait ExampleSource: Sync {
    fn rows(&self) -> usize;
    fn version(&self, row: usize) -> &str;
    fn input(&self, row: usize) -> Option<usize>;
    /// It is `None` where the table lacks the column.
    fn field(&self, row: usize, column: ExampleColumn) -> Option<&str>;
}

/// Typed rows to choose examples from.
pub(crate) struct ExampleTable<'a, R> {
    pub rows: &'a [R],
    /// The columns of the rows' file, which may lack some of ours and have others.
    pub layout: Option<&'a [FileColumn]>,
}

/// The rows of `inputs.csv`, by problem and number.
#[derive(Default)]
pub(crate) struct InputIndex<'a>(HashMap<(&'a str, usize), &'a InputRow>);

/// A row that may be chosen. The order of the fields is that of preference.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct RankedRow<'a> {
    length: usize,
    arguments: &'a str,
    input: Option<usize>,
    expected: &'a str,
    row: usize,
}

impl ExampleColumn {
    const OUTCOME: [Self; 7] =
        [Self::Kind, Self::Output, Self::Detail, Self::Message, Self::Broken, Self::Native, Self::Wasm];

    fn name(self) -> &'static str {
        match self {
            Self::Arguments => "arguments",
            Self::Broken => "broken",
            Self::Detail => "detail",
            Self::Expected => "expected",
            Self::Kind => "kind",
            Self::Message => "message",
            Self::Native => "native",
            Self::Output => "output",
            Self::Wasm => "wasm",
        }
    }
}

impl<'a> InputIndex<'a> {
    pub fn new(rows: &'a [InputRow]) -> Self {
        let keyed = |row: &'a InputRow| Some(((row.problem.as_str(), row.input.get()?), row));
        Self(rows.iter().filter_map(keyed).collect())
    }
}

impl<'a, R: ExampleRow> ExampleTable<'a, R> {
    /// Chooses among all of a run's `rows`, which are one version's.
    pub fn smallest_of_run(rows: &'a [R], problem: &str, inputs: &InputIndex) -> Vec<FailingExample> {
        let source: &dyn ExampleSource = &Self { rows, layout: None };
        source.smallest(0..rows.len(), problem, inputs, DEFAULT_EXAMPLES)
    }
}

impl<R: ExampleRow> ExampleSource for ExampleTable<'_, R> {
    fn rows(&self) -> usize {
        self.rows.len()
    }

    fn version(&self, row: usize) -> &str {
        self.rows[row].version()
    }

    fn input(&self, row: usize) -> Option<usize> {
        self.rows[row].input()
    }

    fn field(&self, row: usize, column: ExampleColumn) -> Option<&str> {
        if let Some(layout) = self.layout {
            let in_file = layout.iter().find(|in_file| in_file.name == column.name())?;
            if let Some(fields) = &in_file.extra_fields {
                return Some(fields.get(row));
            }
        }
        self.rows[row].field(column)
    }
}

impl ExampleSource for &PackedRows {
    fn rows(&self) -> usize {
        self.rows
    }

    fn version(&self, row: usize) -> &str {
        PackedRows::field(self, row, "version").unwrap_or_default()
    }

    fn input(&self, row: usize) -> Option<usize> {
        PackedRows::field(self, row, "input")?.parse().ok()
    }

    fn field(&self, row: usize, column: ExampleColumn) -> Option<&str> {
        PackedRows::field(self, row, column.name())
    }
}

impl dyn ExampleSource + '_ {
    /// Chooses, among these rows, those with the shortest arguments. An input that the battery repeats counts once.
    pub fn smallest(
        &self,
        among: impl Iterator<Item = usize>,
        problem: &str,
        inputs: &InputIndex,
        max_examples: usize,
    ) -> Vec<FailingExample> {
        let rank = |row: usize| {
            let input = self.input(row);
            let listed = input.and_then(|input| inputs.0.get(&(problem, input)));
            let (arguments, expected) = match listed {
                Some(listed) => (listed.arguments.as_str(), listed.expected.as_str()),
                None => (self.text(row, ExampleColumn::Arguments), self.text(row, ExampleColumn::Expected)),
            };
            RankedRow { length: arguments.len(), arguments, input, expected, row }
        };
        let ranked = among.map(rank).sorted_unstable();
        let distinct = ranked.dedup_by(|a, b| !a.arguments.is_empty() && a.arguments == b.arguments);
        distinct.take(max_examples).map(|chosen| self.example(&chosen)).collect()
    }

    /// The examples, among these rows, that are for one of the `wanted` inputs. They have no arguments.
    pub fn on_inputs(&self, among: impl Iterator<Item = usize>, wanted: &BTreeSet<usize>) -> Vec<FailingExample> {
        let mut examples = Vec::new();
        for row in among {
            let input = self.input(row);
            if input.is_some_and(|input| wanted.contains(&input)) {
                examples.push(self.example(&RankedRow { length: 0, arguments: "", input, expected: "", row }));
            }
        }
        examples
    }

    fn example(&self, chosen: &RankedRow) -> FailingExample {
        let filled = |field: &str| (!field.is_empty()).then(|| field.to_owned());
        let mut outcome = BTreeMap::new();
        for column in ExampleColumn::OUTCOME {
            if let Some(field) = self.field(chosen.row, column) {
                outcome.insert(column, filled(field));
            }
        }
        let arguments = filled(chosen.arguments);
        FailingExample { input: chosen.input, arguments, expected: filled(chosen.expected), outcome }
    }

    fn text(&self, row: usize, column: ExampleColumn) -> &str {
        self.field(row, column).unwrap_or_default()
    }
}

impl FailingExample {
    /// Leaves in `kept` what [`ExampleTable::smallest_of_run`] would choose from the rows of both.
    pub(crate) fn merge(kept: &mut Vec<Self>, more: Vec<Self>) {
        kept.extend(more);
        kept.sort_by(|a, b| a.rank().cmp(&b.rank()));
        kept.dedup_by(|a, b| a.arguments == b.arguments);
        kept.truncate(DEFAULT_EXAMPLES);
    }

    /// What the version did, by one column. It is `None` where that is empty or missing.
    pub fn outcome(&self, column: ExampleColumn) -> Option<&str> {
        self.outcome.get(&column)?.as_deref()
    }

    /// The tables hold no messages, so an example that was read from one gets its message afterwards.
    pub(crate) fn add_message(&mut self, message: Option<&String>) {
        if let Some(message) = message {
            self.outcome.insert(ExampleColumn::Message, Some(message.clone()));
        }
    }

    fn rank(&self) -> (Option<usize>, Option<&str>, Option<usize>) {
        (self.arguments.as_ref().map(String::len), self.arguments.as_deref(), self.input)
    }
}

impl ExampleRow for FailureRow {
    fn version(&self) -> &str {
        &self.version
    }

    fn input(&self) -> Option<usize> {
        Some(self.input)
    }

    fn field(&self, column: ExampleColumn) -> Option<&str> {
        match column {
            ExampleColumn::Kind => Some(self.kind.map_or("", AnswerKind::word)),
            ExampleColumn::Output => Some(&self.output),
            ExampleColumn::Detail => Some(&self.detail),
            ExampleColumn::Broken => Some(&self.broken),
            ExampleColumn::Message if !self.message.is_empty() => Some(&self.message),
            _ => None,
        }
    }
}

impl ExampleRow for DivergenceRow {
    fn version(&self) -> &str {
        &self.version
    }

    fn input(&self) -> Option<usize> {
        self.input.get()
    }

    fn field(&self, column: ExampleColumn) -> Option<&str> {
        match column {
            ExampleColumn::Native => Some(&self.native),
            ExampleColumn::Wasm => Some(&self.wasm),
            _ => None,
        }
    }
}

impl ExampleRow for FuzzFailureRow {
    fn version(&self) -> &str {
        &self.version
    }

    fn input(&self) -> Option<usize> {
        None
    }

    fn field(&self, column: ExampleColumn) -> Option<&str> {
        match column {
            ExampleColumn::Arguments => Some(&self.arguments),
            ExampleColumn::Expected => Some(&self.expected),
            ExampleColumn::Kind => Some(&self.kind),
            ExampleColumn::Output => Some(&self.output),
            ExampleColumn::Detail => Some(&self.detail),
            _ => None,
        }
    }
}
