//! The tables of facts, from which every figure is derived. docs/run-folder.md describes them.

use itertools::Itertools;

use super::uses::witnesses_table;
use super::{Failure, FailureKind, Fall, Record, Version, output_text};
use crate::table::{Builder, Table, word};

pub const FALLS: &str = "fuzz_failures.csv";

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
            .column("failures", |version| if_live(version, version.failures.len()).filter(|_| version.has_reference))
            // Without a second substrate, nobody looked for divergences.
            .column("divergences", |version| version.limits.map(|_| version.divergences.len()))
            .column("limits", |version| version.limits)
            .column("backstops", |version| if_live(version, version.backstops))
            .column("unstable", |version| if_live(version, version.unstable))
            .column("notes", |version| version.notes.join("; "))
            .column("has_reference", |version| version.has_reference.to_string())
            .column("checks_broken", |version| {
                let broken = version.failures.iter().filter(|failure| !failure.broken.is_empty());
                if_live(version, broken.count()).filter(|_| version.is_checked)
            })
            .column("fuzzed", |version| version.fell_to_the_fuzzer.map(|fell| if fell { "fell" } else { "held" }))
            .column("generation_cost", |version| version.generation_cost)
            .finish()
    }

    pub fn failures_table(&self) -> Table {
        self.answers("failures.csv", true)
    }

    /// `None` where every target has a reference.
    pub fn answers_table(&self) -> Option<Table> {
        self.versions.iter().any(|version| !version.has_reference).then(|| self.answers("answers.csv", false))
    }

    fn answers(&self, name: &str, has_reference: bool) -> Table {
        let mut rows = self.each(|version| &version.failures);
        rows.retain(|(version, _)| version.has_reference == has_reference);
        let kind = |failure: &Failure| match failure.kind {
            FailureKind::Wrong if !has_reference => "value".to_owned(),
            kind => word(kind),
        };
        Builder::new(name, &rows)
            .column("version", |(version, _)| &version.name)
            .column("input", |(_, failure)| failure.input)
            .column("kind", |(_, failure)| kind(failure))
            .column("output", |(_, failure)| failure.output.as_ref())
            .column("detail", |(_, failure)| failure.detail)
            .column("broken", |(_, failure)| failure.broken.join(" "))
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
            .column("expected", |noted| noted.expected.as_ref())
            .finish();
        let found = [self.falls.as_deref().map(falls_table), self.workshops.as_deref().map(witnesses_table)];
        [divergences, inputs].into_iter().chain(found.into_iter().flatten()).collect()
    }

    fn each<T>(&self, items: fn(&Version) -> &Vec<T>) -> Vec<(&Version, &T)> {
        self.versions.iter().flat_map(|version| items(version).iter().map(move |item| (version, item))).collect_vec()
    }
}

fn falls_table(falls: &[Fall]) -> Table {
    Builder::new(FALLS, falls)
        .column("version", |fall| &fall.version)
        .column("problem", |fall| &fall.problem)
        .column("arguments", |fall| fall.input.to_string())
        .column("expected", |fall| output_text(&fall.expected))
        .column("kind", |fall| word(fall.answer.as_ref().map_or_else(FailureKind::of, |_| FailureKind::Wrong)))
        .column("output", |fall| fall.answer.as_ref().ok().map(output_text))
        .column("detail", |fall| fall.answer.as_ref().err().map(|failure| failure.name()))
        .finish()
}
