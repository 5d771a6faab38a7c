//! Finds and shrinks disagreements: at random, or guided by coverage. docs/diff-and-fuzz.md describes the method.

mod arena;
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

pub use arena::{Answer, Arena, Contender, Judging, Pace, Round, Said};
pub use corpus::Corpus;
pub use entrants::{Entrant, MOST_FILES, check_files, entrants};
pub use finding::{Finding, smallest};
pub use search::{Effort, Fuzzing, fuzz, random_batches, search_at_random, seeds};
pub use steering::{Steering, fuzzer};
pub use survivors::{Pool, fuzz_survivors};
pub use sweep::{Sweep, Tally};
pub use way::Way;
