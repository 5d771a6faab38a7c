//! Says which of a benchmark's problems have no samples.

use std::collections::HashSet;

use itertools::Itertools;

use super::{Benchmark, ModelSamples};

impl Benchmark {
    /// Names the problems that no model has a sample for.
    pub fn warning_of_unsampled(&self, models: &[ModelSamples]) -> Option<String> {
        let sampled = tasks_of(models);
        let unsampled = self.names().filter(|name| !sampled.contains(name)).collect_vec();
        if unsampled.is_empty() {
            return None;
        }
        let total = self.problems.len();
        Some(format!(
            "no samples for {} of the {total} problems, so left out: {}.",
            unsampled.len(),
            listed(&unsampled)
        ))
    }

    /// Names those, and then the problems that only some model lacks.
    pub fn warnings_of_left_out(&self, models: &[ModelSamples]) -> Vec<String> {
        let sampled = tasks_of(models);
        let mut warnings = Vec::from_iter(self.warning_of_unsampled(models));
        for model in models {
            let own = tasks_of([model]);
            let lacking = self.names().filter(|name| sampled.contains(name) && !own.contains(name)).collect_vec();
            if !lacking.is_empty() {
                warnings.push(format!(
                    "{} has no samples for {} of the problems that other models have, so its figures leave out: {}.",
                    model.model,
                    lacking.len(),
                    listed(&lacking)
                ));
            }
        }
        warnings
    }

    fn names(&self) -> impl Iterator<Item = &str> {
        self.problems.iter().map(|problem| problem.name.as_str())
    }
}

fn tasks_of<'a>(models: impl IntoIterator<Item = &'a ModelSamples>) -> HashSet<&'a str> {
    models.into_iter().flat_map(|model| &model.samples).map(|sample| sample.reply.problem.as_str()).collect()
}

fn listed(names: &[&str]) -> String {
    const MAX_NAMES: usize = 20;
    let shown = names.iter().take(MAX_NAMES).join(", ");
    match names.len().saturating_sub(MAX_NAMES) {
        0 => shown,
        more => format!("{shown} and {more} more"),
    }
}
