//! The tables of what took how long, which vary from run to run.

use std::collections::BTreeMap;

use nxlab_engine::record::Record;
use nxlab_engine::run::VersionResult;
use nxlab_stats::{Practice, mean};

use crate::table::{Table, TableBuilder};

/// A row of `practice_timings.csv`. The rows are sorted by these fields, in this order.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct TimedPractice<'a> {
    practice: Practice,
    model: &'a str,
    tier: Option<u8>,
    language: &'a str,
}

pub fn versions(results: &[VersionResult]) -> Table {
    TableBuilder::new("timings.csv", results)
        .column("version", |result| &result.version)
        .column("seconds", |result| (result.seconds * 1000.0).round() / 1000.0)
        .finish()
}

/// The mean over problems, for one function. There is no table without `--practices`.
pub fn practices(record: &Record) -> Option<Table> {
    let mut timings: BTreeMap<TimedPractice, Vec<f64>> = BTreeMap::new();
    for results in record.practice_results.as_ref()? {
        let version = record.versions.iter().find(|version| version.problem == results.problem);
        let tier = version.and_then(|version| version.tier);
        for &(practice, seconds) in &results.seconds {
            let key = TimedPractice { practice, model: &results.model, tier, language: &results.language };
            timings.entry(key).or_default().push(seconds);
        }
    }
    let rows = Vec::from_iter(timings);
    let table = TableBuilder::new("practice_timings.csv", &rows)
        .column("practice", |(key, _)| key.practice.name())
        .column("model", |(key, _)| key.model)
        .column("tier", |(key, _)| key.tier)
        .column("language", |(key, _)| key.language)
        .column("seconds", |(_, seconds)| mean(seconds.iter().copied()).map(|mean| (mean * 1e4).round() / 1e4));
    Some(table.finish())
}
