//! Names the corrected rules behind the differences between a run of an older format and the same run today.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::Path;

use nxlab_core::error::Result;
use nxlab_core::text::excerpt;
use nxlab_stats::Column;
use serde::Serialize;

use super::{ANSWERS, AnswerKind, FAILURES, Sheet, VERSIONS, VersionCode};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
enum CorrectedRule {
    CrashIsolation,
    SlowIsNotWrong,
    Extraction,
}

/// The versions whose verdicts have changed, by the rule that accounts for each. `None` is for those that no rule does.
#[derive(Default)]
pub struct Corrections(BTreeMap<Option<CorrectedRule>, Vec<String>>);

/// What one run found of one version. It keeps the files' text, since an older format need not pass today's checks.
#[derive(Default)]
struct Observed {
    summary: ObservedSummary,
    failures: BTreeSet<ObservedFailure>,
    notes: String,
    /// The outer `None` is for a folder that doesn't say.
    code: Option<Option<String>>,
}

/// The columns of `versions.csv` that running a version decides.
#[derive(Default, PartialEq)]
struct ObservedSummary {
    status: String,
    cause: String,
    failures: String,
    divergences: String,
    limits: String,
    unstable: String,
}

#[derive(Default, PartialEq, Eq, PartialOrd, Ord)]
struct ObservedFailure {
    input: String,
    kind: String,
    detail: String,
    output: String,
}

impl Observed {
    fn inputs_with(&self, kind: AnswerKind) -> BTreeSet<&String> {
        self.failures.iter().filter(|failure| failure.kind == kind.word()).map(|failure| &failure.input).collect()
    }

    /// Whether it has a failure of this kind that `later` lacks.
    fn has_lost(&self, kind: AnswerKind, later: &Self) -> bool {
        self.failures.difference(&later.failures).any(|failure| failure.kind == kind.word())
    }
}

impl Corrections {
    /// `rerun` holds today's `versions.csv`, `failures.csv` and any `answers.csv`, and `sources` today's code.
    pub fn between(published: &Path, rerun: &Path, sources: &[VersionCode]) -> Result<Self> {
        let sources = sources.iter().map(|source| (source.version.clone(), source.clone())).collect();
        let old_observations = observations(published, VersionCode::all_in(published)?)?;
        let mut corrections = Self::default();
        for (version, mut new) in observations(rerun, Some(sources))? {
            let Some(old) = old_observations.get(&version) else { continue };
            if old.code.is_none() {
                new.code = None;
            }
            let has_moved = old.summary != new.summary || old.failures != new.failures || old.notes != new.notes;
            if has_moved {
                corrections.0.entry(CorrectedRule::behind(old, &new)).or_default().push(version);
            }
        }
        Ok(corrections)
    }

    pub fn json(&self) -> Vec<serde_json::Value> {
        let mut rules = Vec::new();
        for (rule, versions) in &self.0 {
            if let Some(rule) = rule {
                rules.push(serde_json::json!({"rule": rule, "text": rule.text(), "versions": versions}));
            }
        }
        rules
    }

    /// There are no lines unless a rule accounts for something.
    pub fn lines(&self) -> Vec<String> {
        let who = |versions: &[String]| match versions {
            [only] => excerpt(only, 200),
            _ => format!("{} and {} more", excerpt(&versions[0], 200), versions.len() - 1),
        };
        let mut lines = Vec::new();
        for (rule, versions) in &self.0 {
            if let Some(rule) = rule {
                lines.push(format!("  {} That changes {}.", rule.text(), who(versions)));
            }
        }
        if lines.is_empty() {
            return lines;
        }
        lines.insert(0, "An earlier nxlab made this run, and these rules have been corrected since:".to_owned());
        if let Some(others) = self.0.get(&None) {
            lines.push(format!("No corrected rule accounts for the change in {}.", who(others)));
        }
        lines.push("For the corrected figures, run the experiment again into a new folder.".to_owned());
        lines
    }
}

impl CorrectedRule {
    fn text(self) -> &'static str {
        match self {
            Self::CrashIsolation => {
                "A crash costs its own input and no other: later inputs no longer fail for what it left behind."
            }
            Self::SlowIsNotWrong => {
                "Slow is not wrong: fuel follows time more closely, and a call that runs out gets a second try."
            }
            Self::Extraction => "Right replies live: code is found in more kinds of reply, and its compiler judges it.",
        }
    }

    fn behind(old: &Observed, new: &Observed) -> Option<Self> {
        let rarely_returned = old.summary.cause == "rarely_returns";
        let had_run = old.summary.cause.is_empty() || rarely_returned;
        if old.code != new.code || (!had_run && old.summary.cause != new.summary.cause) {
            return Some(Self::Extraction);
        }
        let died_of_time = rarely_returned && (old.notes.contains("fuel") || old.notes.contains("backstop"));
        if old.has_lost(AnswerKind::Timeout, new) || new.summary.cause == "too_slow" || died_of_time {
            return Some(Self::SlowIsNotWrong);
        }
        // A script that hangs loses its extra fuel sooner than it did, so a slow crash may now run out first.
        let old_crashes = old.inputs_with(AnswerKind::Crash);
        if !old_crashes.is_disjoint(&new.inputs_with(AnswerKind::Timeout)) {
            return Some(Self::SlowIsNotWrong);
        }
        if old.has_lost(AnswerKind::Crash, new) || rarely_returned {
            return Some(Self::CrashIsolation);
        }
        if old.failures != new.failures || old.summary.failures != new.summary.failures {
            return None;
        }
        // What is left happened on Wasm alone.
        if !old_crashes.is_empty() && old.summary.divergences != new.summary.divergences {
            return Some(Self::CrashIsolation);
        }
        (old.summary.limits != new.summary.limits).then_some(Self::SlowIsNotWrong)
    }
}

/// What the run in `folder` found of each version, by its name.
fn observations(folder: &Path, sources: Option<HashMap<String, VersionCode>>) -> Result<BTreeMap<String, Observed>> {
    let Some(versions) = Sheet::read(folder, VERSIONS, "version")? else {
        return Ok(BTreeMap::new());
    };
    let mut observed = BTreeMap::new();
    for row in 0..versions.rows() {
        let field = |column: Column| versions.column(column.name()).get(row).to_owned();
        let name = field(Column::Version);
        let summary = ObservedSummary {
            status: field(Column::Status),
            cause: field(Column::Cause),
            failures: field(Column::Failures),
            divergences: field(Column::Divergences),
            limits: field(Column::Limits),
            unstable: field(Column::Unstable),
        };
        let source = sources.as_ref().and_then(|sources| sources.get(&name));
        let code = source.map(|source| source.code.clone());
        observed.insert(name, Observed { summary, failures: BTreeSet::new(), notes: field(Column::Notes), code });
    }
    for file in [FAILURES, ANSWERS] {
        let Some(sheet) = Sheet::read(folder, file, "version")? else { continue };
        let names = sheet.column("version");
        let inputs = sheet.column("input");
        let kinds = sheet.column("kind");
        let details = sheet.column("detail");
        let outputs = sheet.column("output");
        for row in 0..sheet.rows() {
            let Some(version) = observed.get_mut(names.get(row)) else { continue };
            version.failures.insert(ObservedFailure {
                input: inputs.get(row).to_owned(),
                kind: kinds.get(row).to_owned(),
                detail: details.get(row).to_owned(),
                output: outputs.get(row).to_owned(),
            });
        }
    }
    Ok(observed)
}

#[cfg(test)]
mod tests {
    use super::{CorrectedRule, Observed, ObservedFailure};

    /// A live version that fails these inputs, each with its kind.
    fn failing(failures: &[(&str, &str)]) -> Observed {
        let failure = |&(input, kind): &(&str, &str)| ObservedFailure {
            input: input.to_owned(),
            kind: kind.to_owned(),
            ..ObservedFailure::default()
        };
        Observed { failures: failures.iter().map(failure).collect(), ..Observed::default() }
    }

    #[test]
    fn a_crash_that_is_now_a_time_out_is_put_down_to_the_rule_on_time() {
        let old = failing(&[("1", "crash")]);
        assert!(CorrectedRule::behind(&old, &failing(&[("1", "timeout")])) == Some(CorrectedRule::SlowIsNotWrong));
        assert!(CorrectedRule::behind(&old, &failing(&[])) == Some(CorrectedRule::CrashIsolation));
        assert!(CorrectedRule::behind(&old, &failing(&[("1", "crash"), ("2", "timeout")])).is_none());
    }
}
