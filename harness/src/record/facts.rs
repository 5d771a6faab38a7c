//! The tables of facts, from which every figure is derived. docs/run-folder.md describes them.

use itertools::Itertools;

use super::{Record, Version};
use crate::table::{Builder, Table, word};

impl Record {
    pub fn versions_table(&self) -> Table {
        let if_live = |version: &Version, count: usize| version.is_live().then_some(count);
        Builder::new("versions.csv", &self.versions)
            .column("version", |version| &version.name)
            .column("problem", |version| &version.problem)
            .column("tier", |version| version.tier)
            .column("model", |version| &version.model)
            .column("rank", |version| version.rank)
            .column("language", |version| &version.language)
            .column("framing", |version| version.framing.as_ref())
            .column("sample", |version| version.sample)
            .column("status", |version| if version.is_live() { "live" } else { "dead" })
            .column("cause", |version| version.cause.map(word))
            .column("inputs", |version| version.inputs)
            .column("failures", |version| if_live(version, version.failures.len()))
            // Without a second substrate, nobody looked for divergences.
            .column("divergences", |version| version.limits.map(|_| version.divergences.len()))
            .column("limits", |version| version.limits)
            .column("backstops", |version| if_live(version, version.backstops))
            .column("unstable", |version| if_live(version, version.unstable))
            .column("notes", |version| version.notes.join("; "))
            .finish()
    }

    pub fn failures_table(&self) -> Table {
        Builder::new("failures.csv", &self.each(|version| &version.failures))
            .column("version", |(version, _)| &version.name)
            .column("input", |(_, failure)| failure.input)
            .column("kind", |(_, failure)| word(failure.kind))
            .column("output", |(_, failure)| failure.output.as_ref())
            .column("detail", |(_, failure)| failure.detail)
            .finish()
    }

    /// The facts that no figure needs.
    pub fn further_tables(&self) -> Vec<Table> {
        let divergences = Builder::new("divergences.csv", &self.each(|version| &version.divergences))
            .column("version", |(version, _)| &version.name)
            .column("input", |(_, divergence)| divergence.input)
            .column("native", |(_, divergence)| &divergence.native)
            .column("wasm", |(_, divergence)| &divergence.wasm)
            .finish();
        let inputs = Builder::new("inputs.csv", &self.inputs)
            .column("problem", |noted| &noted.problem)
            .column("input", |noted| noted.input)
            .column("arguments", |noted| &noted.arguments)
            .column("expected", |noted| &noted.expected)
            .finish();
        vec![divergences, inputs]
    }

    fn each<T>(&self, items: fn(&Version) -> &Vec<T>) -> Vec<(&Version, &T)> {
        self.versions.iter().flat_map(|version| items(version).iter().map(move |item| (version, item))).collect_vec()
    }
}
