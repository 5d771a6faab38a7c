//! The one search: a source of inputs, the judge and the shrinker. docs/diff.md describes the method.
//!
//! An [`InputSearch`] feeds a [`Collector`] with inputs that are given, drawn from a seed or suggested by a [`Guide`].
//! The collector has a [`Comparator`] run them and the judge rule on them, and [`smallest`] shrinks what it keeps.

mod collector;
mod comparator;
mod corpus;
mod coverage;
mod examples;
mod finding;
mod guide;
mod inferred_domains;
mod inferred_object;
mod inferred_problem;
mod joint;
mod mutation;
mod sequences;
mod shrink;
mod simpler;
mod size;
mod sources;
mod steering;
mod subject;
mod survivors;
#[cfg(test)]
mod tests;
mod timed;
mod uncompared;
mod version_files;

pub use collector::{FindingCollector, InputTally};
pub use comparator::{BuiltVersion, CallBudget, Comparator, Comparison};
pub use corpus::FuzzCorpus;
pub use coverage::{Coverage, FileCoverage, SpanState, UnreachedLines, coverage_of_a_battery};
pub use finding::SearchFinding;
pub use guide::Guide;
pub use inferred_problem::{Caveat, Inference, TypeSource};
pub use mutation::Mutator;
pub use shrink::{Shrunk, smallest};
pub(crate) use simpler::simpler;
pub use size::size;
pub use sources::{Collector, InputSearch, Steering};
pub use steering::fuzzer;
pub use survivors::Pool;
pub(crate) use survivors::{FuzzedSurvivors, fuzz_survivors};
pub use timed::{Effort, FuzzSummary, InputCounts, fuzz, search_inputs};
pub use uncompared::{Obstacle, UncomparedInputs, Variety};
pub use version_files::{
    MAX_FILES, VersionSource, Versions, check_files, read_modules, read_modules_with_functions, read_versions,
};
