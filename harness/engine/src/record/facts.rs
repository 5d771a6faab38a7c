//! The tables of facts, from which every figure is derived. docs/run-folder.md describes them.

use nxlab_core::text::word;
use nxlab_table::{Builder, Table};

use super::uses::witnesses_table;
use super::{Divergence, Failure, FailureKind, FuzzFailure, NotedInput, Record, VersionRecord, output_text};

pub const FUZZ_FAILURES: &str = "fuzz_failures.csv";

impl Record {
    pub fn versions_table(&self) -> Table {
        let if_live = |version: &VersionRecord, count: usize| version.is_live().then_some(count);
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
            .column("failures", |version| if_live(version, version.failures.count).filter(|_| version.has_reference))
            // Without a second substrate, nobody looked for divergences.
            .column("divergences", |version| version.limits.map(|_| version.divergences))
            .column("limits", |version| version.limits)
            .column("backstops", |version| if_live(version, version.failures.backstops))
            .column("unstable", |version| if_live(version, version.unstable))
            .column("notes", |version| version.notes.join("; "))
            .column("has_reference", |version| version.has_reference.to_string())
            .column("checks_broken", |version| {
                if_live(version, version.failures.breaking_a_check).filter(|_| version.is_checked)
            })
            .column("fuzzed", |version| version.failed_under_fuzzing.map(|fell| if fell { "fell" } else { "held" }))
            .column("generation_cost", |version| version.generation_cost)
            .column("timeouts", |version| {
                if_live(version, version.failures.time_outs).or(version.time_outs_before_death)
            })
            .column("missing_packages", |version| if_live(version, version.failures.missing_packages))
            .finish()
    }

    pub fn failures_table(&self) -> Table {
        self.answers(true)
    }

    /// `None` where every target has a reference.
    pub fn answers_table(&self) -> Option<Table> {
        self.versions.iter().any(|version| !version.has_reference).then(|| self.answers(false))
    }

    fn answers(&self, has_reference: bool) -> Table {
        let versions = self.versions.iter().filter(|version| version.has_reference == has_reference);
        let rows = versions.flat_map(|version| &version.failure_rows).copied().collect();
        failure_rows("", &[], has_reference).continued(&self.rows, rows)
    }

    /// The facts that no figure needs.
    pub fn further_tables(&self) -> Vec<Table> {
        let rows = self.versions.iter().flat_map(|version| &version.divergence_rows).copied().collect();
        let divergences = divergence_rows("", &[]).continued(&self.rows, rows);
        let inputs = input_rows("", &[]).continued(&self.rows, self.input_rows.clone());
        let found = [
            self.fuzz_failures.as_deref().map(fuzz_failures_table),
            self.practice_results.as_deref().map(witnesses_table),
        ];
        [divergences, inputs].into_iter().chain(found.into_iter().flatten()).collect()
    }
}

pub fn failure_rows(version: &str, failures: &[Failure], has_reference: bool) -> Table {
    let (name, wrong) = if has_reference { ("failures.csv", "wrong") } else { ("answers.csv", "value") };
    Builder::new(name, failures)
        .column("version", |_| version)
        .column("input", |failure| failure.input)
        .column("kind", |failure| failure.cause.map_or(wrong.to_owned(), |_| word(failure.kind())))
        .column("output", |failure| failure.output.as_deref())
        .column("detail", |failure| failure.cause.map(|cause| cause.name()))
        .column("broken", |failure| failure.broken.join(" "))
        .finish()
}

pub fn divergence_rows(version: &str, divergences: &[Divergence]) -> Table {
    Builder::new("divergences.csv", divergences)
        .column("version", |_| version)
        .column("input", |divergence| divergence.input)
        .column("native", |divergence| &divergence.native)
        .column("wasm", |divergence| &divergence.wasm)
        .finish()
}

pub fn input_rows(problem: &str, inputs: &[NotedInput]) -> Table {
    Builder::new("inputs.csv", inputs)
        .column("problem", |_| problem)
        .column("input", |noted| noted.input)
        .column("arguments", |noted| &noted.arguments)
        .column("expected", |noted| noted.expected.as_ref())
        .finish()
}

fn fuzz_failures_table(fuzz_failures: &[FuzzFailure]) -> Table {
    Builder::new(FUZZ_FAILURES, fuzz_failures)
        .column("version", |fall| &fall.version)
        .column("problem", |fall| &fall.problem)
        .column("arguments", |fall| fall.input.to_string())
        .column("expected", |fall| output_text(&fall.expected))
        .column("kind", |fall| word(fall.answer.as_ref().map_or_else(FailureKind::of, |_| FailureKind::Wrong)))
        .column("output", |fall| fall.answer.as_ref().ok().map(output_text))
        .column("detail", |fall| fall.answer.as_ref().err().map(|failure| failure.name()))
        .finish()
}
