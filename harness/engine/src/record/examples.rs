//! The smallest inputs on which a version fails, for people to read. No figure depends on them.

use std::collections::{BTreeMap, HashMap};

use itertools::Itertools;
use nxlab_table::Table;
use serde::Serialize;

/// Of each kind, for each version.
pub const DEFAULT_EXAMPLES: usize = 5;
const OUTCOME_COLUMNS: [&str; 6] = ["kind", "output", "detail", "broken", "native", "wasm"];

/// A row of failures or divergences, with the input that it refers to.
#[derive(Clone, Debug, Serialize)]
pub struct FailingExample {
    /// `None` for one from the fuzzer, which is not in the battery.
    pub input: Option<usize>,
    /// `None` in a matrix that only numbers its inputs.
    pub arguments: Option<String>,
    pub expected: Option<String>,
    /// By column.
    #[serde(flatten)]
    pub outcome: BTreeMap<&'static str, Option<String>>,
}

/// The `arguments` and `expected` of each input, by its problem and number.
#[derive(Default)]
pub struct Inputs<'a>(HashMap<(&'a str, &'a str), (&'a str, &'a str)>);

impl<'a> Inputs<'a> {
    pub fn of(table: &'a Table) -> Self {
        let entry = |row| {
            let field = |column| table.field(column, row);
            ((field("problem"), field("input")), (field("arguments"), field("expected")))
        };
        Self((0..table.rows()).map(entry).collect())
    }

    /// Of these `rows`, those with the shortest arguments. An input that the battery repeats counts once.
    pub fn smallest(
        &self,
        problem: &str,
        table: &Table,
        rows: impl IntoIterator<Item = usize>,
        most: usize,
    ) -> Vec<FailingExample> {
        let ranked = rows.into_iter().map(|row| {
            let input = table.field("input", row);
            let own = || (table.field("arguments", row), table.field("expected", row));
            let (arguments, expected) = self.0.get(&(problem, input)).copied().unwrap_or_else(own);
            (arguments.len(), arguments, input.parse::<usize>().ok(), expected, row)
        });
        let distinct = ranked.sorted_unstable().dedup_by(|a, b| a.0 > 0 && a.1 == b.1);
        let filled = |field: &str| (!field.is_empty()).then(|| field.to_owned());
        let columns = OUTCOME_COLUMNS.into_iter().filter(|column| table.column(column).is_some());
        let example = |(_, arguments, input, expected, row)| FailingExample {
            input,
            arguments: filled(arguments),
            expected: filled(expected),
            outcome: columns.clone().map(|column| (column, filled(table.field(column, row)))).collect(),
        };
        distinct.take(most).map(example).collect()
    }
}

impl FailingExample {
    /// Leaves in `kept` what [`Inputs::smallest`] would choose from the rows of both.
    pub fn merge(kept: &mut Vec<Self>, more: Vec<Self>) {
        kept.extend(more);
        kept.sort_by(|a, b| a.rank().cmp(&b.rank()));
        kept.dedup_by(|a, b| a.arguments == b.arguments);
        kept.truncate(DEFAULT_EXAMPLES);
    }

    pub fn field(&self, column: &str) -> Option<&str> {
        self.outcome.get(column)?.as_deref()
    }

    fn rank(&self) -> (Option<usize>, Option<&str>, Option<usize>) {
        (self.arguments.as_ref().map(String::len), self.arguments.as_deref(), self.input)
    }
}
