//! Finds the versions that must have the same result, so that their code runs once.

use indexmap::IndexMap;
use nxlab_core::error::Result;
use nxlab_exec::language::fingerprint;
use nxlab_exec::substrate::Runtime;
use nxlab_generate::Finish;
use rayon::prelude::*;

use super::attempts::Attempt;
use super::version_result::VersionResult;
use crate::battery::Battery;
use crate::record::SampleVerdict;

type Version<'a> = (&'a Battery<'a>, &'a Attempt<'a>);

/// What versions of one problem and language have in common if they are alike.
#[derive(PartialEq, Eq, Hash)]
enum Content<'a> {
    Reply(&'a str, Option<Finish>),
    Code(&'a str),
    /// Samples that run as they stand may differ in comments, docstrings and layout.
    Fingerprint(String),
}

/// The groups are in the order of their first versions.
///
/// The shards of a run may have timed alike versions apart. So those that have an `earlier_verdict` must share it too.
pub fn group_alike<'a>(
    versions: Vec<Version<'a>>,
    earlier_verdict: impl Fn(&Attempt) -> Option<&'a SampleVerdict>,
) -> Vec<Vec<Version<'a>>> {
    let contents: Vec<Content> = versions.par_iter().map(|(_, attempt)| content_of(attempt)).collect();
    let mut groups: IndexMap<_, Vec<Version>> = IndexMap::new();
    for ((battery, attempt), content) in versions.into_iter().zip(contents) {
        let key = (&battery.problem.name, attempt.language.name, content, earlier_verdict(attempt));
        groups.entry(key).or_default().push((battery, attempt));
    }
    groups.into_values().collect()
}

fn content_of<'a>(attempt: &'a Attempt) -> Content<'a> {
    let text = &attempt.reply.reply;
    if !attempt.runs_as_it_stands {
        return Content::Reply(text, attempt.reply.finish);
    }
    fingerprint(text).map_or(Content::Code(text), Content::Fingerprint)
}

/// Returns the result that `attempt` can take from the `earlier` versions of its group, which gave `results`.
///
/// Only a version with the very same text shares a failure to load on either substrate, since that names a line.
pub fn earlier_to_share<'r>(
    earlier: &[Version],
    results: &'r [VersionResult],
    attempt: &Attempt,
    runtime: &Runtime,
) -> Result<Option<&'r VersionResult>> {
    let text = &attempt.reply.reply;
    if let Some(identical) = earlier.iter().position(|(_, other)| other.reply.reply == *text) {
        return Ok(Some(&results[identical]));
    }
    let has_loaded = |result: &&VersionResult| result.rejection.is_none() && result.facts.obstacle.is_none();
    let (Some(loaded), Some((battery, _))) = (results.iter().find(has_loaded), earlier.first()) else {
        return Ok(None);
    };
    let loads = runtime.prepare_measured(attempt.language, text, &battery.problem.signature)?.is_ok();
    Ok(loads.then_some(loaded))
}
