//! Appends to `corpus.jsonl`: a check that has been seen to fail, or the release of one.

use std::fs::File;
use std::path::{Path, PathBuf};

use itertools::Itertools;
use nxlab_core::error::{Doing, Error, Result};
use nxlab_core::files::write_whole;
use nxlab_core::lab::Lab;
use nxlab_core::problem::corpus::{self, Criterion, Entry, Line};
use nxlab_core::problem::{Case, Problem};
use nxlab_core::text::{Text, excerpt};
use nxlab_core::value::Value;

use super::{AlteredLine, CheckFailure, KnownIds, seal};
use crate::GateTarget;
use crate::clock::now;

/// An ID may be cut short to this many characters.
const MIN_ID_CHARS: usize = 4;

/// A target's corpus, read without its `problem.toml`, so that a check which no longer fits can be released.
pub struct CorpusLog {
    folder: PathBuf,
    text: String,
    pub(crate) entries: Vec<Entry>,
    pub(crate) altered_lines: Vec<AlteredLine>,
    _lock: File,
}

/// A check that the corpus holds.
pub struct StoredCheck {
    pub id: String,
    /// This is false if the corpus already had a check that asks as much.
    pub is_new: bool,
}

impl CorpusLog {
    /// Finds the folder of a target that can have a corpus.
    pub(super) fn folder(target: &Path) -> Result<PathBuf> {
        if let Some(folder) = GateTarget::folder_at(target)
            && folder.join("problem.toml").exists()
        {
            return Ok(folder);
        }
        let advice = "give a target's folder, such as targets/money-split; a built-in target has no corpus to add to";
        Err(Error::input(target.display(), "there is no problem.toml here", advice))
    }

    /// Waits until no other nxlab has the corpus open.
    pub fn open(target: &Path) -> Result<Self> {
        let folder = Self::folder(target)?;
        let lock = File::open(&folder).on_file("open", &folder)?;
        lock.lock().on_file("lock", &folder)?;
        let known_ids = KnownIds::read(&Lab::of_target(&folder)?.root, &folder)?;
        let text = Text::read(&folder.join(corpus::FILE))?;
        let entries = corpus::entries(text.as_ref())?;
        let altered_lines = known_ids.altered_lines(&folder, &entries);
        let text = text.map(|text| text.content).unwrap_or_default();
        Ok(Self { folder, text, entries, altered_lines, _lock: lock })
    }

    /// Tells whether every line that was edited or deleted has been released.
    pub fn is_intact(&self) -> bool {
        self.altered_lines.is_empty()
    }

    /// Appends the check, unless one in force already asks as much. It records the right answer, so that a changed
    /// reference can't excuse the fault.
    pub fn add_check(self, case: &Case, why: &str, failure: &CheckFailure, problem: &Problem) -> Result<StoredCheck> {
        let CheckFailure { candidate, counterexample, .. } = failure;
        let mut expect = case.expect.clone().or(counterexample.expected.clone());
        if case.expect.is_none() && counterexample.changes_an_argument() {
            expect = expect.map(Value::with_stated_effects);
        }
        let expect = expect.as_ref();
        if let Some(id) = self.find_covering_check(&case.input, expect, problem)? {
            self.seal()?;
            return Ok(StoredCheck { id, is_new: false });
        }
        let file = Path::new(&candidate.name).file_name().unwrap_or_default().to_string_lossy().into_owned();
        let criterion = Criterion { file, sha256: candidate.sha256.clone(), how: counterexample.how(problem) };
        let line = Line {
            input: Some(problem.signature.input_json(&case.input)),
            expect: expect.map(|answer| problem.signature.answer_json(answer)),
            why: Some(why.to_owned()),
            failed_on: Some(criterion.into()),
            ..Line::default()
        };
        let id = self.append(line)?;
        Ok(StoredCheck { id, is_new: true })
    }

    /// Retires a check, and returns its whole ID. `id` may be cut short, or be that of a line which was deleted.
    pub fn release(self, id: &str, why: &str) -> Result<String> {
        self.seal()?;
        let whole_id = self.find_releasable(id)?;
        self.append(Line { release: Some(whole_id.clone()), why: Some(why.to_owned()), ..Line::default() })?;
        Ok(whole_id)
    }

    /// Returns the new line's ID.
    fn append(mut self, mut line: Line) -> Result<String> {
        line.at = Some(now()?.to_string());
        let encoded = serde_json::to_string(&line.stamped()).doing("encode a check")?;
        let path = self.folder.join(corpus::FILE);
        let entry = Entry::parse(path.display().to_string(), &encoded)?;
        let id = entry.id.clone();
        if !self.text.is_empty() && !self.text.ends_with('\n') {
            self.text.push('\n');
        }
        // The log goes first: a kill between the two writes leaves a line unsealed, and none missing.
        write_whole(&path, format!("{}{encoded}\n", self.text))?;
        self.entries.push(entry);
        self.seal()?;
        Ok(id)
    }

    /// A command that finds its line there already seals too, since it may be repeating one that was interrupted.
    fn seal(&self) -> Result<()> {
        seal(&self.folder, &self.entries)
    }

    /// Returns the ID of the check in force that already asks as much. One that asks the opposite is an error.
    fn find_covering_check(&self, input: &Value, expect: Option<&Value>, problem: &Problem) -> Result<Option<String>> {
        for entry in &self.entries {
            let Some(stored_input) = entry.standing_input() else { continue };
            let stored = problem.read_case(entry.place.clone(), stored_input, entry.line.expect.as_ref())?;
            if stored.input != *input {
                continue;
            }
            if let Some(new_answer) = expect {
                // A check that records no answer asks less than one that does.
                let Some(stored_answer) = stored.expect else { continue };
                if !problem.meets(&stored_answer, new_answer) {
                    let shown = excerpt(&stored_answer.to_string(), 200);
                    let cause = format!("the check {} expects {shown} of this input", entry.id);
                    return Err(Error::input(&entry.place, cause, "if that is wrong, release it first"));
                }
                // So does one that says nothing of effects.
                if matches!(new_answer, Value::WithEffects(_)) && !matches!(stored_answer, Value::WithEffects(_)) {
                    continue;
                }
            }
            return Ok(Some(entry.id.clone()));
        }
        Ok(None)
    }

    /// Returns the whole ID of the one check in force, or altered line, whose ID starts with `given`.
    fn find_releasable(&self, given: &str) -> Result<String> {
        let prefix = given.trim().to_lowercase();
        let is_meant = |id: &str| prefix.len() >= MIN_ID_CHARS && id.starts_with(&prefix);
        let in_force = self.entries.iter().filter(|entry| entry.standing_input().is_some()).map(|entry| &entry.id);
        let altered = self.altered_lines.iter().map(|line| &line.id);
        let matching = in_force.chain(altered).filter(|id| is_meant(id)).unique().collect_vec();
        let mut released = self.entries.iter().filter_map(|entry| entry.line.release.as_deref());
        let fault = match matching[..] {
            [id] => return Ok(id.clone()),
            [] if released.any(is_meant) => "is released already",
            [] => "is no check of this corpus",
            _ => "starts the IDs of several checks",
        };
        let cause = format!("`{}` {fault}", excerpt(given, 40));
        let advice = format!("give an ID from `nxlab corpus list`, or at least its first {MIN_ID_CHARS} characters");
        Err(Error::input(self.folder.join(corpus::FILE).display(), cause, advice))
    }
}
