//! What does the second substrate find?

use itertools::Itertools;
use nxlab_report::TableBuilder;
use nxlab_report::tables::Estimates;
use nxlab_stats::{Estimate, ProblemTerm, Version, mean_over_problems};

use super::evaluation::passes;
use super::{Answer, Scope};

type Kind = (&'static str, fn(&Version) -> bool);

const KINDS: [Kind; 3] = [("live", |_| true), ("defective", |version| !passes(version)), ("fault-free", passes)];

struct SubstrateRow<'a> {
    scope: &'a str,
    kind: &'static str,
    versions: Vec<&'a Version>,
}

pub fn diverges(version: &Version) -> bool {
    version.divergences.get().is_some_and(|count| count > 0)
}

pub fn answer(scopes: &[Scope]) -> Answer {
    let mut rows = Vec::new();
    for (scope, (kind, is_of_it)) in scopes.iter().cartesian_product(KINDS) {
        let versions = scope.versions().filter(|version| version.is_live && is_of_it(version)).collect();
        rows.push(SubstrateRow { scope: scope.name, kind, versions });
    }
    let table = TableBuilder::new("substrates.csv", &rows)
        .column("benchmark", |row| row.scope)
        .column("kind", |row| row.kind)
        .column("versions", |row| row.versions.len())
        .column("diverging", |row| row.diverging().count())
        .column("on_problems", |row| row.diverging().map(|version| &version.problem).unique().count())
        .estimate("diverging_share", |row| row.mean(|version| Some(f64::from(diverges(version)))))
        .estimate("limited_share", |row| {
            row.mean(|version| Some(version.limits.get()? as f64 / version.inputs? as f64))
        });
    let sentence = |rows: &[SubstrateRow]| {
        let counts =
            rows.iter().map(|row| format!("{} of {} {}", row.diverging().count(), row.versions.len(), row.kind));
        format!("{}: Versions that diverge on Wasm: {}.", rows[0].scope, counts.format(", "))
    };
    Answer { tables: vec![table.finish()], sentences: rows.chunks(KINDS.len()).map(sentence).collect() }
}

impl SubstrateRow<'_> {
    fn diverging(&self) -> impl Iterator<Item = &Version> {
        self.versions.iter().copied().filter(|version| diverges(version))
    }

    fn mean(&self, share: fn(&Version) -> Option<f64>) -> Option<Estimate> {
        let terms =
            self.versions.iter().filter_map(|version| Some(ProblemTerm::new(&version.problem, share(version)?)));
        mean_over_problems(terms, 0.0..=1.0)
    }
}
