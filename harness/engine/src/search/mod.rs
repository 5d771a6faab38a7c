//! Finds and shrinks disagreements: at random, or guided by coverage. docs/diff-and-fuzz.md describes the method.

mod comparator;
mod corpus;
mod entrants;
mod finding;
mod search;
mod shrink;
mod simpler;
mod steering;
mod survivors;
mod sweep;
mod way;

pub use comparator::{Answer, BuiltVersion, Comparator, Comparison, Judging, Observation, Pace};
pub use corpus::Corpus;
pub use entrants::{MAX_FILES, VersionSource, check_files, entrants};
pub use finding::{Finding, smallest};
pub use search::{Effort, Fuzzing, fuzz, random_batches, search_at_random, seeds};
pub use steering::{CoverageFuzzer, fuzzer};
pub use survivors::{Pool, fuzz_survivors};
pub use sweep::{FindingCollector, Tally};
pub use way::FindingSignature;
