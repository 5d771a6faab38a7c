//! Chooses which versions of a matrix can be mixed across models, languages and framings.

use indexmap::IndexMap;
use itertools::Itertools;
use nxlab_core::error::Result;

use super::mixed::{Contrast, Loss, Sources};
use super::{NO_OUTPUTS, applying};
use crate::{Matrix, Version};

/// Each kind of source, and what else the members of its units share.
const ORIGINS: [(&str, &[&str]); 3] =
    [("model", &["language"]), ("language", &["model"]), ("framing", &["model", "language"])];

/// A row of `mixed.csv`.
pub struct MixedUnits {
    pub across: &'static str,
    /// `None` pools the problems.
    pub problem: Option<String>,
    pub n: Option<usize>,
    pub loss: Loss,
    pub contrast: Option<Contrast>,
    /// Says what else differs between the sources.
    pub confound: Option<String>,
    /// Whether any problem is left out for that.
    lacks_references: bool,
}

impl MixedUnits {
    pub fn all(matrix: &Matrix, n: usize, seed: u64) -> Result<Vec<Self>> {
        let mut rows = Vec::new();
        let lacks_references = matrix.versions.iter().any(|entry| !entry.has_reference);
        for (across, shared) in ORIGINS {
            let mut confound = None;
            let mut sets = sources(matrix, across, shared)?;
            if sets.is_empty() {
                sets = sources(matrix, across, &[])?;
                confound = Some(format!("too few versions share a {}, so that differs too", shared.join(" and ")));
            }
            let largest = (2..=n).rev().find(|&n| sets.iter().any(|set| set.for_units_of(n).is_some()));
            let Some(largest) = largest else {
                rows.push(Self {
                    across,
                    problem: None,
                    n: None,
                    loss: Loss::Silent,
                    contrast: None,
                    confound: None,
                    lacks_references,
                });
                continue;
            };
            // Pairs draw on the most problems.
            for (n, loss) in [largest, 2].into_iter().dedup().cartesian_product([Loss::Silent, Loss::AllWrong]) {
                let mixings = sets.iter().filter_map(|set| set.for_units_of(n)?.mix(n, loss, seed)).collect_vec();
                let problems = mixings.iter().map(|mixing| Some(mixing.problem)).unique();
                rows.extend([None].into_iter().chain(problems).map(|problem| {
                    let own = mixings.iter().filter(|mixing| problem.is_none_or(|problem| problem == mixing.problem));
                    let contrast = Contrast::new(&own.collect_vec());
                    let (problem, confound) = (problem.map(str::to_owned), confound.clone());
                    Self { across, problem, n: Some(n), loss, contrast, confound, lacks_references }
                }));
            }
        }
        Ok(rows)
    }

    pub fn notes(&self) -> Vec<String> {
        if self.n.is_none() {
            let kind = if self.lacks_references { " with a reference" } else { "" };
            return vec![format!("no problem{kind} has 2 {}s with 2 live versions each", self.across)];
        }
        applying([self.confound.clone(), why_untested(self.contrast.as_ref()).map(str::to_owned)])
    }
}

/// The sets of sources that can at least fill a pair.
fn sources<'a>(matrix: &'a Matrix, across: &str, shared: &[&str]) -> Result<Vec<Sources<'a>>> {
    let by_source = |attempts: Vec<&'a Version>| {
        let mut sources: IndexMap<&str, Vec<&Version>> = IndexMap::new();
        let judged = attempts.into_iter().filter(|entry| entry.is_live && entry.has_reference);
        for entry in judged.filter(|entry| !matrix.label(across, entry).is_empty()) {
            sources.entry(matrix.label(across, entry)).or_default().push(entry);
        }
        Sources(sources.into_values().collect()).for_units_of(2)
    };
    Ok(matrix.groups(&[&["problem"], shared].concat())?.into_iter().filter_map(by_source).collect())
}

fn why_untested(contrast: Option<&Contrast>) -> Option<&'static str> {
    match contrast {
        None => Some(NO_OUTPUTS),
        Some(Contrast { p_value: Some(_), .. }) => None,
        Some(Contrast { single: 0.0, mixed: 0.0, .. }) => Some("it happens in no unit of either kind"),
        Some(_) => Some("every way to deal the versions gives the same difference"),
    }
}
