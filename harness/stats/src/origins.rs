//! Chooses which versions of a matrix can be mixed across models, languages and framings.

use std::borrow::Cow;

use indexmap::IndexMap;
use itertools::Itertools;
use rayon::prelude::*;

use super::NO_OUTPUTS;
use super::mixed::{Contrast, Loss, Mixing, Sources};
use crate::{Column, Matrix, Version};

/// A kind of source that a unit can be mixed across.
struct Origin {
    across: Column,
    /// The other columns in which the members of a unit are to be alike.
    shared: &'static [Column],
}

const ORIGINS: [Origin; 3] = [
    Origin { across: Column::Model, shared: &[Column::Language] },
    Origin { across: Column::Language, shared: &[Column::Model] },
    Origin { across: Column::Framing, shared: &[Column::Model, Column::Language] },
];

const LOSSES: [Loss; 2] = [Loss::Silent, Loss::AllWrong];

/// A row of `mixed.csv`.
pub struct MixedUnits {
    pub across: Column,
    /// It is `None` in the row that pools the problems.
    pub problem: Option<String>,
    pub n: Option<usize>,
    pub loss: Loss,
    pub contrast: Option<Contrast>,
    /// Says what else differs between the sources.
    pub confound: Option<String>,
    /// Whether any problem is left out because it has no reference.
    lacks_references: bool,
}

impl MixedUnits {
    pub(crate) fn all(matrix: &Matrix, n: usize, seed: u64) -> Vec<Self> {
        ORIGINS.iter().flat_map(|origin| Self::of_origin(matrix, origin, n, seed)).collect()
    }

    fn of_origin(matrix: &Matrix, origin: &Origin, max_size: usize, seed: u64) -> Vec<Self> {
        let across = origin.across;
        let lacks_references = matrix.versions.iter().any(|version| !version.has_reference);
        let mut confound = None;
        let mut sets = source_sets(matrix, across, origin.shared);
        if sets.is_empty() {
            sets = source_sets(matrix, across, &[]);
            let shared = origin.shared.iter().map(|column| column.name()).join(" and ");
            confound = Some(format!("too few versions share a {shared}, so that differs too"));
        }
        let can_fill = |n: &usize| sets.iter().any(|set| set.for_units_of(*n).is_some());
        let Some(largest) = (2..=max_size).rev().find(can_fill) else {
            let loss = Loss::Silent;
            return vec![Self {
                across,
                problem: None,
                n: None,
                loss,
                contrast: None,
                confound: None,
                lacks_references,
            }];
        };
        // Pairs draw on the most problems.
        let kinds = [largest, 2].into_iter().dedup().cartesian_product(LOSSES).collect_vec();
        let by_set: Vec<_> = sets.par_iter().map(|set| mixings(set, &kinds, seed)).collect();
        let mut rows = Vec::new();
        for (kind, &(n, loss)) in kinds.iter().enumerate() {
            let row = |problem: Option<&str>, contrast| Self {
                across,
                problem: problem.map(str::to_owned),
                n: Some(n),
                loss,
                contrast,
                confound: confound.clone(),
                lacks_references,
            };
            let mixings = by_set.iter().filter_map(|of_set| of_set[kind].as_ref()).collect_vec();
            rows.push(row(None, Contrast::new(&mixings)));
            let mut by_problem: IndexMap<&str, Vec<&Mixing>> = IndexMap::new();
            for mixing in mixings {
                by_problem.entry(mixing.problem).or_default().push(mixing);
            }
            for (problem, of_problem) in by_problem {
                rows.push(row(Some(problem), Contrast::new(&of_problem)));
            }
        }
        rows
    }

    pub fn notes(&self) -> Vec<String> {
        if self.n.is_none() {
            let kind = if self.lacks_references { " with a reference" } else { "" };
            return vec![format!("no problem{kind} has 2 {}s with 2 live versions each", self.across.name())];
        }
        let mut notes = Vec::from_iter(self.confound.clone());
        notes.extend(why_untested(self.contrast.as_ref()).map(str::to_owned));
        notes
    }
}

/// The mixing of one set for each size of unit and loss. Sizes that keep the same sources are mixed in one pass.
fn mixings<'a>(set: &Sources<'a>, kinds: &[(usize, Loss)], seed: u64) -> Vec<Option<Mixing<'a>>> {
    let sources_kept = |&(n, _): &(usize, Loss)| set.for_units_of(n).map(|sources| sources.0.len());
    let mut mixings = Vec::new();
    for alike in kinds.chunk_by(|a, b| sources_kept(a) == sources_kept(b)) {
        let (n, _) = alike[0];
        match set.for_units_of(n) {
            Some(sources) => mixings.extend(sources.mix_each(alike, seed)),
            None => mixings.extend(alike.iter().map(|_| None)),
        }
    }
    mixings
}

/// The sets of sources that can at least fill a pair.
fn source_sets<'a>(matrix: &'a Matrix, across: Column, shared: &[Column]) -> Vec<Sources<'a>> {
    let mut sets = Vec::new();
    for versions in matrix.groups(&[&[Column::Problem], shared].concat()) {
        let mut by_source: IndexMap<Cow<str>, Vec<&Version>> = IndexMap::new();
        for version in versions {
            let source = version.label(across);
            if version.is_live && version.has_reference && !source.is_empty() {
                by_source.entry(source).or_default().push(version);
            }
        }
        sets.extend(Sources(by_source.into_values().collect()).for_units_of(2));
    }
    sets
}

fn why_untested(contrast: Option<&Contrast>) -> Option<&'static str> {
    match contrast {
        None => Some(NO_OUTPUTS),
        Some(Contrast { p_value: Some(_), .. }) => None,
        Some(Contrast { single: 0.0, mixed: 0.0, .. }) => Some("it happens in no unit of either kind"),
        Some(_) => Some("every way to deal the versions gives the same difference"),
    }
}
