//! All that is on record of one version beyond its figures, for `show` and the report page.

mod of_run;
mod stored;

use std::collections::{BTreeSet, HashSet};

use nxlab_core::error::Result;
use nxlab_stats::Version;
use serde::Serialize;

use super::{DEFAULT_EXAMPLES, FailingExample, VersionCode};
pub use of_run::RunDetails;
pub use stored::StoredDetails;

/// The most inputs of one problem on which the page sets its versions' answers side by side.
pub const MAX_SHARED_INPUTS: usize = 100;

#[derive(Clone, Serialize)]
pub struct VersionDetails {
    #[serde(flatten)]
    pub source: VersionCode,
    /// With no reference, these are its answers where the versions split or one breaks a check.
    pub failures: Vec<FailingExample>,
    pub divergences: Vec<FailingExample>,
    pub fuzz_failures: Vec<FailingExample>,
}

/// Gives the details of a dataset's versions one at a time, so that they need not all be held.
pub trait Details: Sync {
    /// It has at most [`DEFAULT_EXAMPLES`] of each kind.
    fn of(&self, version: &Version) -> VersionDetails;

    /// What the version did on those of the `inputs` that it fails, or with no reference on those that are listed.
    fn failures_on(&self, version: &Version, inputs: &BTreeSet<usize>) -> Result<Vec<FailingExample>>;

    /// It is `None` where the problem's spec is not on record.
    fn spec(&self, problem: &str) -> Option<&str>;
}

/// Chooses the inputs on which one problem's versions are set side by side, each as some version's example.
///
/// Every version's smallest failing input comes before any version's second, so that a cut costs each the least.
pub fn shared_inputs<'a>(versions: &[&'a VersionDetails]) -> Vec<&'a FailingExample> {
    let mut chosen = Vec::new();
    let mut seen = HashSet::new();
    for place in 0..DEFAULT_EXAMPLES {
        for example in versions.iter().filter_map(|version| version.failures.get(place)) {
            if chosen.len() < MAX_SHARED_INPUTS && seen.insert(example.input) {
                chosen.push(example);
            }
        }
    }
    chosen
}

impl VersionDetails {
    /// Gives each example the message that `source` holds for it.
    fn with_messages(mut self) -> Self {
        add_messages(&mut self.failures, &self.source);
        for example in &mut self.fuzz_failures {
            example.add_message(self.source.fuzz_message.as_ref());
        }
        self
    }
}

fn add_messages(examples: &mut [FailingExample], source: &VersionCode) {
    for example in examples {
        example.add_message(example.input.and_then(|input| source.messages.get(&input)));
    }
}
