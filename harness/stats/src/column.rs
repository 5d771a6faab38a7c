//! The columns of `versions.csv`, and what a field of one can hold. docs/files.md describes them.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};

/// A column of `versions.csv`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Column {
    Version,
    Problem,
    Tier,
    Model,
    Rank,
    Language,
    Framing,
    Sample,
    Status,
    Cause,
    Inputs,
    Failures,
    Divergences,
    Limits,
    Backstops,
    Unstable,
    Notes,
    Unit,
    HasReference,
    ChecksBroken,
    Fuzzed,
    GenerationCost,
    Timeouts,
    MissingPackages,
    BaseStatus,
    PlusStatus,
    CutShort,
    /// A column that means nothing to the lab, by its index in [`crate::Matrix::extra_names`].
    Extra(usize),
}

/// How the fields of a column are written.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ColumnType {
    Text,
    /// A number is written with all its digits.
    Number,
    /// A figure is a measurement, and is rounded when it is written.
    Figure,
}

/// What one version holds in one column.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Field<'a> {
    Empty,
    Text(&'a str),
    Count(usize),
    Figure(f64),
}

/// A field in which a run writes a count. It is not checked in a file, so anything else there passes through.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum Count {
    #[default]
    Empty,
    Of(usize),
    Other(String),
}

impl Column {
    /// Every column but the extra ones, in the order in which a run writes them.
    pub const KNOWN: [Self; 27] = [
        Self::Version,
        Self::Problem,
        Self::Tier,
        Self::Model,
        Self::Rank,
        Self::Language,
        Self::Framing,
        Self::Sample,
        Self::Status,
        Self::Cause,
        Self::Inputs,
        Self::Failures,
        Self::Divergences,
        Self::Limits,
        Self::Backstops,
        Self::Unstable,
        Self::Notes,
        Self::Unit,
        Self::HasReference,
        Self::ChecksBroken,
        Self::Fuzzed,
        Self::GenerationCost,
        Self::Timeouts,
        Self::MissingPackages,
        Self::BaseStatus,
        Self::PlusStatus,
        Self::CutShort,
    ];

    /// Only a run on a benchmark writes these.
    pub const OF_A_BENCHMARK: [Self; 3] = [Self::BaseStatus, Self::PlusStatus, Self::CutShort];

    pub fn known_as(name: &str) -> Option<Self> {
        Self::KNOWN.into_iter().find(|column| column.name() == name)
    }

    /// The name of a known column. Only [`crate::Matrix::name_of`] can name an extra one, for which this is empty.
    pub fn name(self) -> &'static str {
        match self {
            Self::Version => "version",
            Self::Problem => "problem",
            Self::Tier => "tier",
            Self::Model => "model",
            Self::Rank => "rank",
            Self::Language => "language",
            Self::Framing => "framing",
            Self::Sample => "sample",
            Self::Status => "status",
            Self::Cause => "cause",
            Self::Inputs => "inputs",
            Self::Failures => "failures",
            Self::Divergences => "divergences",
            Self::Limits => "limits",
            Self::Backstops => "backstops",
            Self::Unstable => "unstable",
            Self::Notes => "notes",
            Self::Unit => "unit",
            Self::HasReference => "has_reference",
            Self::ChecksBroken => "checks_broken",
            Self::Fuzzed => "fuzzed",
            Self::GenerationCost => "generation_cost",
            Self::Timeouts => "timeouts",
            Self::MissingPackages => "missing_packages",
            Self::BaseStatus => "base_status",
            Self::PlusStatus => "plus_status",
            Self::CutShort => "cut_short",
            Self::Extra(_) => "",
        }
    }

    /// It is `None` for a column that may hold numbers or text.
    pub fn fixed_type(self) -> Option<ColumnType> {
        match self {
            Self::Version
            | Self::Problem
            | Self::Model
            | Self::Language
            | Self::Framing
            | Self::Status
            | Self::Cause
            | Self::Notes
            | Self::HasReference => Some(ColumnType::Text),
            Self::Inputs | Self::Failures | Self::ChecksBroken => Some(ColumnType::Number),
            Self::Rank | Self::GenerationCost => Some(ColumnType::Figure),
            Self::Tier
            | Self::Sample
            | Self::Divergences
            | Self::Limits
            | Self::Backstops
            | Self::Unstable
            | Self::Unit
            | Self::Fuzzed
            | Self::Timeouts
            | Self::MissingPackages
            | Self::BaseStatus
            | Self::PlusStatus
            | Self::CutShort
            | Self::Extra(_) => None,
        }
    }
}

impl<'a> Field<'a> {
    pub fn of_text(text: &'a str) -> Self {
        if text.is_empty() { Self::Empty } else { Self::Text(text) }
    }

    pub fn text(self) -> Cow<'a, str> {
        match self {
            Self::Empty => "".into(),
            Self::Text(text) => text.into(),
            Self::Count(count) => count.to_string().into(),
            Self::Figure(figure) => figure.to_string().into(),
        }
    }

    /// Whether it is empty, or a number in its shortest spelling. `3.10` and `007` are names.
    pub fn fits_among_numbers(self) -> bool {
        let text = self.text();
        text.is_empty() || text.parse::<f64>().is_ok_and(|number| number.is_finite() && number.to_string() == text)
    }
}

impl Count {
    /// Keeps the spelling of anything but a plain whole number.
    pub fn from_text(text: &str) -> Self {
        match text.parse::<usize>() {
            Ok(count) if count.to_string() == text => Self::Of(count),
            _ if text.is_empty() => Self::Empty,
            _ => Self::Other(text.to_owned()),
        }
    }

    /// The count, however it is spelt.
    pub fn get(&self) -> Option<usize> {
        match self {
            Self::Empty => None,
            Self::Of(count) => Some(*count),
            Self::Other(text) => text.parse().ok(),
        }
    }

    pub fn field(&self) -> Field<'_> {
        match self {
            Self::Empty => Field::Empty,
            Self::Of(count) => Field::Count(*count),
            Self::Other(text) => Field::Text(text),
        }
    }
}

impl From<Option<usize>> for Count {
    fn from(count: Option<usize>) -> Self {
        count.map_or(Self::Empty, Self::Of)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_count_keeps_its_spelling() {
        for text in ["", "0", "12", "007", "+5", "1.5", "many", "99999999999999999999999"] {
            assert_eq!(Count::from_text(text).field().text(), text);
        }
        assert_eq!(["12", "007", "many", ""].map(|text| Count::from_text(text).get()), [Some(12), Some(7), None, None]);
    }
}
