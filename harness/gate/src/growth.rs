//! Appends to a corpus: a check that has been seen to fail, or the release of one.

use std::fs::File;
use std::path::{Path, PathBuf};

use itertools::Itertools;
use nxlab_core::error::{Doing, Error, Result};
use nxlab_core::event::Listener;
use nxlab_core::files::write_whole;
use nxlab_core::lab::Lab;
use nxlab_core::problem::corpus::{self, Criterion, Entry, Line};
use nxlab_core::problem::{Case, Problem};
use nxlab_core::text::{Text, excerpt};
use nxlab_exec::substrate::Runtime;

use super::gate::{Candidate, Counterexample, Judge, Plan};
use super::seal::{self, Lapse, Witnesses};
use super::{Mode, Target, now};

/// A target's corpus, read without its `problem.toml`, so that a check which no longer fits can be released.
pub struct Log {
    folder: PathBuf,
    text: String,
    pub entries: Vec<Entry>,
    pub lapses: Vec<Lapse>,
    _lock: File,
}

/// How a check fails on one implementation.
pub struct Showing<'a> {
    pub candidate: &'a Candidate,
    pub counterexample: Counterexample,
    /// The lightest mode that shows it.
    pub mode: Mode,
}

impl Log {
    pub fn folder(target: &Path) -> Result<PathBuf> {
        Target::folder_at(target).filter(|folder| folder.join("problem.toml").exists()).ok_or_else(|| {
            let advice =
                "give a target's folder, such as targets/money-split; a built-in target has no corpus to add to";
            Error::input(target.display(), "there is no problem.toml here", advice)
        })
    }

    /// Waits until no other nxlab has it open.
    pub fn open(target: &Path) -> Result<Self> {
        let folder = Self::folder(target)?;
        let lock = File::open(&folder).on_file("open", &folder)?;
        lock.lock().on_file("lock", &folder)?;
        let witnesses = Witnesses::of(&Lab::of_target(&folder)?.root, &folder)?;
        let text = Text::read(&folder.join(corpus::FILE))?;
        let entries = corpus::entries(text.as_ref())?;
        let lapses = witnesses.lapses(&folder, &entries);
        Ok(Self { folder, text: text.map(|text| text.content).unwrap_or_default(), entries, lapses, _lock: lock })
    }

    /// Returns the new line's ID.
    fn append(mut self, line: Line) -> Result<String> {
        let line =
            serde_json::to_string(&Line { at: Some(now()?.to_string()), ..line }.stamped()).doing("encode a check")?;
        let path = self.folder.join(corpus::FILE);
        let entry = Entry::parse(path.display().to_string(), &line)?;
        let id = entry.id.clone();
        self.text.extend((!self.text.is_empty() && !self.text.ends_with('\n')).then_some('\n'));
        // The log goes first: a kill between the two leaves a line unsealed, and none missing.
        write_whole(&path, format!("{}{line}\n", self.text))?;
        self.entries.push(entry);
        self.seal().map(|()| id)
    }

    /// A command that finds its line there already seals too, since it may be repeating one that was interrupted.
    fn seal(&self) -> Result<()> {
        seal::seal(&self.folder, &self.entries)
    }

    /// Its ID, and whether it is new. It records the right answer, so that a changed reference can't excuse the fault.
    pub fn add(self, case: &Case, why: &str, showing: &Showing, problem: &Problem) -> Result<(String, bool)> {
        let Showing { candidate, counterexample, .. } = showing;
        let expect = case.expect.clone().or_else(|| counterexample.expected.clone());
        let case = &Case { place: case.place.clone(), input: case.input.clone(), expect };
        if let Some(id) = self.same_as(case, problem)? {
            self.seal()?;
            return Ok((id, false));
        }
        let file = Path::new(&candidate.name).file_name().unwrap_or_default().to_string_lossy().into_owned();
        let criterion = Criterion { file, sha256: candidate.sha256.clone(), how: counterexample.how(problem) };
        let line = Line {
            input: Some(case.input.to_json()),
            expect: case.expect.as_ref().map(|expect| expect.to_json()),
            why: Some(why.to_owned()),
            failed_on: Some(criterion.into()),
            ..Line::default()
        };
        Ok((self.append(line)?, true))
    }

    /// The standing check that already asks as much. One that asks the opposite is an error.
    fn same_as(&self, case: &Case, problem: &Problem) -> Result<Option<String>> {
        for (entry, input) in self.entries.iter().filter_map(|entry| Some((entry, entry.standing_input()?))) {
            let other = problem.read_case(entry.place.clone(), input, entry.line.expect.as_ref())?;
            let canonical = |case: &Case| case.expect.clone().map(|expect| problem.equality.canonical(expect));
            match (canonical(case), canonical(&other)) {
                _ if other.input != case.input => {}
                (Some(_), None) => {}
                (Some(new), Some(old)) if !problem.equality.equal(&new, &old) => {
                    let fault =
                        format!("the check {} expects {} of this input", entry.id, excerpt(&old.to_string(), 200));
                    return Err(Error::input(&entry.place, fault, "if that is wrong, release it first"));
                }
                _ => return Ok(Some(entry.id.clone())),
            }
        }
        Ok(None)
    }

    /// `id` may be cut short, or be that of a line which was lost. Returns the whole of it.
    pub fn release(self, id: &str, why: &str) -> Result<String> {
        self.seal()?;
        let whole = self.releasable(id)?;
        self.append(Line { release: Some(whole.clone()), why: Some(why.to_owned()), ..Line::default() })?;
        Ok(whole)
    }

    fn releasable(&self, id: &str) -> Result<String> {
        let start = id.trim().to_lowercase();
        let is_meant = |own: &&String| start.len() >= 4 && own.starts_with(&start);
        let standing = self.entries.iter().filter(|entry| entry.standing_input().is_some()).map(|entry| &entry.id);
        let all = standing.chain(self.lapses.iter().map(|lapse| &lapse.id));
        let mut released = self.entries.iter().filter_map(|entry| entry.line.release.as_ref());
        let fault = match all.filter(is_meant).unique().at_most_one() {
            Ok(Some(found)) => return Ok(found.clone()),
            Ok(None) if released.any(|own| is_meant(&own)) => "is released already",
            Ok(None) => "is no check of this corpus",
            Err(_) => "starts the IDs of several checks",
        };
        let advice = "give an ID from `nxlab corpus list`, or at least its first 4 characters";
        Err(Error::input(self.folder.join(corpus::FILE).display(), format!("`{}` {fault}", excerpt(id, 40)), advice))
    }
}

/// Leaves `problem` with its edge cases, which set the limits, and then `case`.
pub fn prepare_to_try(problem: &mut Problem, case: &Case) {
    problem.cases.truncate(problem.edge_cases());
    problem.corpus.clear();
    problem.cases.push(case.clone());
}

/// The first of the candidates that fails the problem's last case, run alone.
pub fn first_showing<'a>(
    problem: &Problem,
    candidates: &'a [Candidate],
    runtime: &Runtime,
    listener: Listener,
) -> Result<Option<Showing<'a>>> {
    let judge = Judge::new(problem, Plan::LIGHT, runtime, listener)?;
    for (mode, candidate) in [Mode::Light, Mode::Standard].into_iter().cartesian_product(candidates) {
        let contender = candidate.build(problem, runtime, mode)?.map_err(|reason| {
            Error::input(&candidate.name, reason, "code that fails every check proves none: give a file that runs")
        })?;
        judge.admit(contender.entrant.language)?;
        if let Some(counterexample) = judge.last_case_alone(&contender.program, mode)? {
            return Ok(Some(Showing { candidate, counterexample, mode }));
        }
    }
    Ok(None)
}
