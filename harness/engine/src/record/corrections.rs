//! Names the corrected rules behind the differences between a run of an older format and the same run today.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::Path;

use nxlab_core::error::Result;
use nxlab_core::text::excerpt;
use nxlab_table::{Sheet, Table};
use serde::Serialize;

use super::Source;

/// The columns of `versions.csv` that running a version decides.
const VERDICT_COLUMNS: [&str; 6] = ["status", "cause", "failures", "divergences", "limits", "unstable"];

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
enum Rule {
    CrashIsolation,
    SlowIsNotWrong,
    Extraction,
}

/// The versions whose verdicts have changed, by the rule that accounts for each. `None` is for those that no rule does.
#[derive(Default)]
pub struct Corrections(BTreeMap<Option<Rule>, Vec<String>>);

/// What one run found of one version.
#[derive(Default, PartialEq)]
struct Verdict {
    columns: BTreeMap<&'static str, String>,
    /// Each one's input, kind, detail and output.
    failures: BTreeSet<[String; 4]>,
    notes: String,
    /// The outer `None` is for a folder that doesn't say.
    code: Option<Option<String>>,
}

impl Verdict {
    fn inputs_with(&self, kind: &str) -> BTreeSet<&String> {
        self.failures.iter().filter(|[_, own, ..]| own == kind).map(|[input, ..]| input).collect()
    }
}

impl Corrections {
    /// `rerun` holds today's `versions.csv`, `failures.csv` and any `answers.csv`, and `sources` today's code.
    pub fn between(published: &Path, rerun: &Path, sources: &[Source]) -> Result<Self> {
        let sources = sources.iter().map(|source| (source.version.clone(), source.clone())).collect();
        let old_verdicts = verdicts(published, Source::all_in(published)?)?;
        let mut corrections = Self::default();
        for (version, mut new) in verdicts(rerun, Some(sources))? {
            let Some(old) = old_verdicts.get(&version) else { continue };
            if old.code.is_none() {
                new.code = None;
            }
            let has_moved = old.columns != new.columns || old.failures != new.failures || old.notes != new.notes;
            if has_moved {
                corrections.0.entry(Rule::behind(old, &new)).or_default().push(version);
            }
        }
        Ok(corrections)
    }

    pub fn json(&self) -> Vec<serde_json::Value> {
        let named = self.0.iter().filter_map(|(rule, versions)| Some(((*rule)?, versions)));
        named
            .map(|(rule, versions)| serde_json::json!({"rule": rule, "text": rule.text(), "versions": versions}))
            .collect()
    }

    /// Empty unless a rule accounts for something.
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

impl Rule {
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

    fn behind(old: &Verdict, new: &Verdict) -> Option<Self> {
        let has_changed = |column| old.columns[column] != new.columns[column];
        let old_cause = old.columns["cause"].as_str();
        let had_run = matches!(old_cause, "" | "rarely_returns");
        if old.code != new.code || (!had_run && has_changed("cause")) {
            return Some(Self::Extraction);
        }
        let gone = |kind: &str| old.failures.difference(&new.failures).any(|[_, own, ..]| own == kind);
        let died_of_time = ["fuel", "backstop"].iter().any(|limit| old.notes.contains(limit));
        if gone("timeout") || new.columns["cause"] == "too_slow" || (old_cause == "rarely_returns" && died_of_time) {
            return Some(Self::SlowIsNotWrong);
        }
        // A script that hangs loses its extra fuel sooner than it did, so a slow crash may now run out first.
        if !old.inputs_with("crash").is_disjoint(&new.inputs_with("timeout")) {
            return Some(Self::SlowIsNotWrong);
        }
        if gone("crash") || old_cause == "rarely_returns" {
            return Some(Self::CrashIsolation);
        }
        // What is left happened on Wasm alone.
        if old.failures != new.failures || has_changed("failures") {
            None
        } else if old.failures.iter().any(|[_, kind, ..]| kind == "crash") && has_changed("divergences") {
            Some(Self::CrashIsolation)
        } else {
            has_changed("limits").then_some(Self::SlowIsNotWrong)
        }
    }
}

fn verdicts(folder: &Path, sources: Option<HashMap<String, Source>>) -> Result<BTreeMap<String, Verdict>> {
    let table = |name: &str| -> Result<Option<Table>> { Ok(Sheet::read(folder, name, "version")?.map(|it| it.table)) };
    let mut verdicts = BTreeMap::new();
    let Some(versions) = table("versions.csv")? else { return Ok(verdicts) };
    for row in 0..versions.rows() {
        let field = |column| versions.field(column, row).to_owned();
        let name = field("version");
        let verdict = Verdict {
            columns: VERDICT_COLUMNS.into_iter().map(|column| (column, field(column))).collect(),
            failures: BTreeSet::new(),
            notes: field("notes"),
            code: sources.as_ref().and_then(|sources| Some(sources.get(&name)?.code.clone())),
        };
        verdicts.insert(name, verdict);
    }
    for listing in [table("failures.csv")?, table("answers.csv")?].into_iter().flatten() {
        for row in 0..listing.rows() {
            if let Some(verdict) = verdicts.get_mut(listing.field("version", row)) {
                let fields = ["input", "kind", "detail", "output"].map(|column| listing.field(column, row).to_owned());
                verdict.failures.insert(fields);
            }
        }
    }
    Ok(verdicts)
}

#[cfg(test)]
mod tests {
    use super::{Rule, VERDICT_COLUMNS, Verdict};

    /// A live version that fails these inputs, each with its kind.
    fn failing(failures: &[(&str, &str)]) -> Verdict {
        Verdict {
            columns: VERDICT_COLUMNS.into_iter().map(|column| (column, String::new())).collect(),
            failures: failures.iter().map(|&(input, kind)| [input, kind, "", ""].map(str::to_owned)).collect(),
            ..Verdict::default()
        }
    }

    #[test]
    fn a_crash_that_is_now_a_time_out_is_put_down_to_the_rule_on_time() {
        let old = failing(&[("1", "crash")]);
        assert!(Rule::behind(&old, &failing(&[("1", "timeout")])) == Some(Rule::SlowIsNotWrong));
        assert!(Rule::behind(&old, &failing(&[])) == Some(Rule::CrashIsolation));
        assert!(Rule::behind(&old, &failing(&[("1", "crash"), ("2", "timeout")])).is_none());
    }
}
