//! `nxlab corpus`

use std::path::{Path, PathBuf};

use itertools::Itertools;
use nxlab_core::error::Result;
use nxlab_core::event::Event;
use nxlab_core::problem::{Case, Problem};
use nxlab_core::workers::on_workers;
use nxlab_engine::search::check_files;
use nxlab_exec::language::Language;
use nxlab_gate::Mode;
use nxlab_gate::gate::{self, Candidate};
use nxlab_gate::growth::{self, Log};
use nxlab_gate::text::corpus as report;
use serde_json::{Value as Json, json};

use super::machine::Machine;
use super::progress::Progress;
use super::{json_flag, print, reason};
use crate::commands::exit::Exit;

/// Add to a target's corpus of checks, list it, or retire a check
#[derive(clap::Args)]
pub struct Corpus {
    #[command(subcommand)]
    action: Action,
    /// Print the result as JSON
    #[arg(long, global = true)]
    json: bool,
}

#[derive(clap::Subcommand)]
enum Action {
    Add(Add),
    /// Show every check and release. Fails if a line was edited or deleted
    List {
        /// The target's folder
        target: PathBuf,
    },
    /// Retire a check, by appending which kind of regression is let back in
    Release {
        /// The target's folder
        target: PathBuf,
        /// The check's ID, or the start of it
        id: String,
        /// Which kind of regression may now come back, and why that is acceptable
        #[arg(long, value_name = "TEXT", value_parser = reason)]
        why: String,
    },
}

/// Append a check. It is refused unless it fails on an implementation
#[derive(clap::Args)]
struct Add {
    /// The target's folder
    target: PathBuf,
    /// A JSON array of the arguments
    #[arg(long, value_name = "JSON", allow_negative_numbers = true)]
    input: String,
    /// The right answer, which the check records [default: the reference's]
    #[arg(long, value_name = "JSON", allow_negative_numbers = true)]
    expect: Option<String>,
    /// What the check guards against
    #[arg(long, value_name = "TEXT", value_parser = reason)]
    why: String,
    /// An implementation that fails it. Of several, one is enough
    #[arg(long, value_name = "FILE", required = true, num_args = 1..)]
    fails_on: Vec<PathBuf>,
    /// What the function is called there [default: as in the target]
    #[arg(long, value_name = "NAME")]
    function: Option<String>,
    #[command(flatten)]
    machine: Machine,
}

impl Corpus {
    pub fn execute(self) -> Result<Exit> {
        let (exit, text, json) = match &self.action {
            Action::Add(add) => add.execute()?,
            Action::List { target } => {
                let log = Log::open(target)?;
                (
                    if log.lapses.is_empty() { Exit::Done } else { Exit::CheckFailed },
                    report::text(&log),
                    report::json(&log),
                )
            }
            Action::Release { target, id, why } => {
                let id = Log::open(target)?.release(id, why)?;
                (Exit::Done, format!("Released {id}: it no longer runs."), json!({"released": id}))
            }
        };
        print(if self.json { json.to_string() } else { text }).map(|()| exit)
    }
}

impl Add {
    fn case(&self, problem: &Problem) -> Result<Case> {
        let input = problem.read_input("--input", &json_flag("--input", &self.input, &problem.input_advice())?)?;
        let advice = "give the right answer, with a string in double quotes";
        let expect =
            self.expect.as_ref().map(|text| problem.read_expected("--expect", &json_flag("--expect", text, advice)?));
        Ok(Case { place: "the new check".to_owned(), input, expect: expect.transpose()? })
    }

    fn execute(&self) -> Result<(Exit, String, Json)> {
        let folder = Log::folder(&self.target)?;
        let mut problem = Problem::at(&folder, &Language::extensions())?;
        check_files(&self.fails_on)?;
        let case = self.case(&problem)?;
        let read = |path: &PathBuf| Candidate::read(path, self.function.as_deref(), &problem);
        let candidates: Vec<Candidate> = self.fails_on.iter().map(read).try_collect()?;
        growth::prepare_to_try(&mut problem, &case);
        // A fault in the reference gets its check before it is mended, and the reference is then no judge.
        let reference = problem.reference().and_then(|source| Path::new(&source.text.origin).canonicalize().ok());
        let tries_the_reference = self.fails_on.iter().all(|file| file.canonicalize().ok() == reference);
        problem.references.retain(|_| !tries_the_reference);
        let progress = Progress::new();
        let listener = &|event: Event| progress.show(event);
        let sandbox = self.machine.sandbox(listener)?;
        let setup = self.machine.setup(&sandbox, gate::platforms(Mode::Standard));
        let showing = on_workers(self.machine.jobs, || {
            let runtime = gate::runtime(&gate::languages(&problem, &candidates), &setup, listener)?;
            growth::first_showing(&problem, &candidates, &runtime, listener)
        })?;
        let Some(showing) = showing else {
            let json = json!({"added": false, "id": null, "failed_on": null, "how": null});
            return Ok((Exit::CheckFailed, report::refusal(&problem, &case, &candidates), json));
        };
        let (id, is_new) = Log::open(&folder)?.add(&case, &self.why, &showing, &problem)?;
        if tries_the_reference {
            listener(Event::Warning("that is the reference. Until it is mended, the gate is inconclusive."));
        }
        let how = showing.counterexample.how(&problem);
        let json = json!({"added": is_new, "id": id, "failed_on": showing.candidate.name, "how": how});
        Ok((Exit::Done, report::addition(&problem, &id, is_new, &showing), json))
    }
}
