//! The versions of a study, and the inputs that each fails: all that the figures are computed from.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::hash::Hash;

use indexmap::IndexMap;

use crate::{Column, ColumnType, Count, Field, Practice, Use};

/// The rows of `versions.csv`, each with its failures.
pub struct Matrix {
    pub versions: Vec<Version>,
    /// The columns that `versions.csv` has, in its order.
    pub columns: Vec<Column>,
    /// The name of each [`Column::Extra`].
    pub extra_names: Vec<String>,
    /// Whether further practices were tried.
    pub has_practices: bool,
}

/// One attempt at a problem. A field is empty where `versions.csv` lacks its column.
#[derive(Clone, Debug, Default)]
pub struct Version {
    /// Its index in [`Matrix::versions`].
    pub row: usize,
    pub name: String,
    pub problem: String,
    /// A run numbers its tiers, but another program may name them.
    pub tier: String,
    pub model: String,
    pub rank: Option<f64>,
    pub language: String,
    pub framing: String,
    pub sample: Count,
    /// The fixed unit in which it votes.
    pub unit: String,
    pub is_live: bool,
    /// Why it is dead. Another program may use any word.
    pub cause: String,
    /// The size of its problem's battery. It is `None` only where no version of the problem is live.
    pub inputs: Option<usize>,
    /// Whether every wrong answer to its problem was recorded.
    pub has_outputs: bool,
    pub has_reference: bool,
    /// Its failures, in order of input. With no reference, these are its answers wherever any version's are recorded.
    pub misses: Vec<Miss>,
    /// How many inputs the misses stand for.
    pub failures: usize,
    /// How many inputs it failed by a time-out.
    pub time_outs: usize,
    /// How many inputs it failed by importing a package that it can't have.
    pub missing_packages: usize,
    /// What it died of, if the study's own settings could have spared it.
    pub died_of: Option<Limitation>,
    /// On how many inputs native and Wasm answer differently.
    pub divergences: Count,
    /// On how many inputs one substrate answered and the other hit a limit.
    pub limits: Count,
    /// How many of its failures a native backstop decided.
    pub backstops: Count,
    /// How many of its answers changed with the order of the calls.
    pub unstable: Count,
    /// On how many inputs it breaks a check. It is `None` where no check judged it.
    pub checks_broken: Option<usize>,
    /// For a benchmark's sample, EvalPlus's word for how it did on the base inputs.
    pub base_status: String,
    /// The same for the plus inputs.
    pub plus_status: String,
    /// How many of its time-outs are inputs that got less than their time, since it had failed already.
    pub cut_short: Count,
    pub fuzzed: FuzzResult,
    pub generation_cost: Option<f64>,
    pub notes: String,
    pub stated: Stated,
    /// Its field in each [`Column::Extra`].
    pub extra: Vec<String>,
    pub uses: BTreeMap<Practice, Use>,
}

/// What a row of `versions.csv` says in the columns that it may leave empty. [`Version`] has the settled values.
#[derive(Clone, Debug, Default)]
pub struct Stated {
    /// A dead version may have stopped part way through the battery.
    pub inputs: Option<usize>,
    pub failures: Option<usize>,
    pub has_reference: Option<bool>,
    /// A version that died because it rarely returns has these too.
    pub time_outs: Count,
    pub missing_packages: Count,
}

/// What fuzzing did to a version that passed the battery.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum FuzzResult {
    #[default]
    NotFuzzed,
    Held,
    Fell,
    /// Another program's word, which only passes through.
    Other(String),
}

/// A way to fail that measures the study's settings as much as the model.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Limitation {
    TimeOut,
    TooSlow,
    TokenLimit,
    MissingPackage,
}

/// An input that a version fails.
#[derive(Clone, Copy, Debug)]
pub struct Miss {
    pub input: usize,
    /// How many inputs it stands for: in a run, all that split the problem's versions as `input` does. In a file, one.
    pub inputs: u32,
    /// On one input, equal numbers mean agreement. `None` agrees with nothing.
    pub answer: Option<u32>,
    pub breaks_a_check: bool,
}

impl FuzzResult {
    pub fn from_word(word: &str) -> Self {
        match word {
            "" => Self::NotFuzzed,
            "held" => Self::Held,
            "fell" => Self::Fell,
            other => Self::Other(other.to_owned()),
        }
    }

    fn word(&self) -> &str {
        match self {
            Self::NotFuzzed => "",
            Self::Held => "held",
            Self::Fell => "fell",
            Self::Other(word) => word,
        }
    }
}

impl Version {
    /// The share of inputs failed, for a problem with a reference. A dead version fails them all.
    pub fn failure_share(&self) -> f64 {
        match self.inputs {
            Some(inputs) if self.is_live => self.failures as f64 / inputs as f64,
            _ => 1.0,
        }
    }

    /// What its row of `versions.csv` holds in this column.
    pub fn field(&self, column: Column) -> Field<'_> {
        match column {
            Column::Version => Field::of_text(&self.name),
            Column::Problem => Field::of_text(&self.problem),
            Column::Tier => Field::of_text(&self.tier),
            Column::Model => Field::of_text(&self.model),
            Column::Rank => self.rank.map_or(Field::Empty, Field::Figure),
            Column::Language => Field::of_text(&self.language),
            Column::Framing => Field::of_text(&self.framing),
            Column::Sample => self.sample.field(),
            Column::Status => Field::Text(if self.is_live { "live" } else { "dead" }),
            Column::Cause => Field::of_text(&self.cause),
            Column::Inputs => self.stated.inputs.map_or(Field::Empty, Field::Count),
            Column::Failures => self.stated.failures.map_or(Field::Empty, Field::Count),
            Column::Divergences => self.divergences.field(),
            Column::Limits => self.limits.field(),
            Column::Backstops => self.backstops.field(),
            Column::Unstable => self.unstable.field(),
            Column::Notes => Field::of_text(&self.notes),
            Column::Unit => Field::of_text(&self.unit),
            Column::HasReference => match self.stated.has_reference {
                Some(true) => Field::Text("true"),
                Some(false) => Field::Text("false"),
                None => Field::Empty,
            },
            Column::ChecksBroken => self.checks_broken.map_or(Field::Empty, Field::Count),
            Column::Fuzzed => Field::of_text(self.fuzzed.word()),
            Column::GenerationCost => self.generation_cost.map_or(Field::Empty, Field::Figure),
            Column::Timeouts => self.stated.time_outs.field(),
            Column::MissingPackages => self.stated.missing_packages.field(),
            Column::BaseStatus => Field::of_text(&self.base_status),
            Column::PlusStatus => Field::of_text(&self.plus_status),
            Column::CutShort => self.cut_short.field(),
            Column::Extra(index) => Field::of_text(&self.extra[index]),
        }
    }

    /// Its field in this column, as the text that names a group.
    pub fn label(&self, column: Column) -> Cow<'_, str> {
        self.field(column).text()
    }
}

/// The versions that share each key, in order of first appearance.
pub fn grouped<'a, K: Eq + Hash>(
    versions: impl IntoIterator<Item = &'a Version>,
    key: impl Fn(&'a Version) -> K,
) -> Vec<Vec<&'a Version>> {
    let mut groups: IndexMap<K, Vec<&Version>> = IndexMap::new();
    for version in versions {
        groups.entry(key(version)).or_default().push(version);
    }
    groups.into_values().collect()
}

impl Matrix {
    /// The versions that share each value of these columns, in order of first appearance.
    pub fn groups(&self, by: &[Column]) -> Vec<Vec<&Version>> {
        grouped(&self.versions, |version| by.iter().map(|&column| version.label(column)).collect::<Vec<_>>())
    }

    /// Resolves a name that a user gave. A known column is found even where `versions.csv` lacks it.
    pub fn column_named(&self, name: &str) -> Option<Column> {
        let extra = self.extra_names.iter().position(|extra| extra == name);
        Column::known_as(name).or(extra.map(Column::Extra))
    }

    pub fn name_of(&self, column: Column) -> &str {
        match column {
            Column::Extra(index) => &self.extra_names[index],
            known => known.name(),
        }
    }

    /// A column that may hold numbers or text holds numbers if none of its fields is anything else.
    pub fn type_of(&self, column: Column) -> ColumnType {
        if !self.has(column) {
            return ColumnType::Text;
        }
        if let Some(fixed) = column.fixed_type() {
            return fixed;
        }
        let is_numeric = self.versions.iter().all(|version| version.field(column).fits_among_numbers());
        if is_numeric { ColumnType::Number } else { ColumnType::Text }
    }

    /// Whether `versions.csv` has this column.
    pub fn has(&self, column: Column) -> bool {
        self.columns.contains(&column)
    }

    /// Whether its versions are samples of a benchmark, with base and plus inputs.
    pub fn is_of_a_benchmark(&self) -> bool {
        Column::OF_A_BENCHMARK.iter().all(|&column| self.has(column))
    }

    /// Whether `versions.csv` has a column of this name.
    pub fn has_column(&self, name: &str) -> bool {
        self.column_names().any(|present| present == name)
    }

    pub fn column_names(&self) -> impl Iterator<Item = &str> {
        self.columns.iter().map(|&column| self.name_of(column))
    }

    /// Whether `versions.csv` has a column of this name, or might have had it.
    pub fn knows(&self, name: &str) -> bool {
        self.column_named(name).is_some()
    }

    /// The columns of `versions.csv` that mean nothing to the lab.
    pub fn extra_columns(&self) -> impl Iterator<Item = Column> + use<> {
        (0..self.extra_names.len()).map(Column::Extra)
    }
}
