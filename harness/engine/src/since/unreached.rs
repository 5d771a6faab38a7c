//! The changed lines that no comparison ran.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use nxlab_core::text::Text;
use nxlab_exec::language::Snapshot;
use similar::{ChangeTag, TextDiff};

use super::{FunctionResult, Outcome};
use crate::search::{Coverage, FileCoverage, SpanState, UnreachedLines};

/// A line that starts so holds no code.
const COMMENT_STARTS: [&str; 4] = ["#", "//", "/*", "* "];

/// Where the user has chosen among the functions, only those that were called count.
pub fn unreached_changes(functions: &[FunctionResult], snapshot: &Snapshot, is_a_choice: bool) -> Vec<UnreachedLines> {
    let mut by_path: BTreeMap<&Path, FileCoverage> = BTreeMap::new();
    for file in functions.iter().filter_map(FunctionResult::coverage).flat_map(|coverage| &coverage.files) {
        let Some(path) = file.path.as_deref().and_then(|path| path.strip_prefix(&snapshot.working_tree).ok()) else {
            continue;
        };
        let joined = by_path.entry(path).or_insert(FileCoverage { name: path.display().to_string(), ..file.clone() });
        file.spans.iter().for_each(|(&span, &state)| joined.add(span, state));
    }
    let from = if is_a_choice { SpanState::NeverRan } else { SpanState::NeverCalled };
    let of_a_file = |(path, coverage): (&Path, FileCoverage)| {
        let changed = changed_lines(path, snapshot);
        coverage.unreached(from, |line| changed.contains(&line))
    };
    by_path.into_iter().filter_map(of_a_file).collect()
}

/// Returns the lines of code that the working tree has and the revision doesn't, counting from 1.
fn changed_lines(path: &Path, snapshot: &Snapshot) -> BTreeSet<usize> {
    let read = |top: &Path| Text::read(&top.join(path)).ok().flatten().map(|text| text.content).unwrap_or_default();
    let (old, new) = (read(&snapshot.root), read(&snapshot.working_tree));
    let [old, new] = [&old, &new].map(|text| text.lines().collect::<Vec<_>>());
    let has_code = |line: &str| !line.is_empty() && !COMMENT_STARTS.iter().any(|start| line.starts_with(start));
    let diff = TextDiff::from_slices(&old, &new);
    let added = diff.iter_all_changes().filter(|it| it.tag() == ChangeTag::Insert && has_code(it.value().trim()));
    added.filter_map(|change| Some(change.new_index()? + 1)).collect()
}

impl FunctionResult {
    /// Returns what ran of the function as it is now, if it was compared.
    pub fn coverage(&self) -> Option<&Coverage> {
        let Outcome::Compared { results, files: [_, new_file] } = &self.outcome else { return None };
        results.coverage.iter().find(|coverage| coverage.version == *new_file)
    }
}
