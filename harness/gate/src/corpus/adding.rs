//! Tries a new check on some files, and adds it only if one of them fails it.

use std::path::{Path, PathBuf};

use nxlab_core::error::{Error, Result};
use nxlab_core::event::{Event, Listener};
use nxlab_core::problem::{Case, Problem};
use nxlab_core::value::{self, KeyOrder};
use nxlab_core::workers::on_workers;
use nxlab_exec::language::{Language, ProjectOptions};
use nxlab_exec::machine::Machine;
use nxlab_exec::substrate::Runtime;

use super::{CorpusLog, StoredCheck};
use crate::gate::{self, Candidate, CandidateTester, Counterexample, GatePlan, NotBuilt};
use crate::workflow::read_candidates;
use crate::{Mode, text};

pub struct AddCheckRequest {
    /// The target's folder.
    pub target: PathBuf,
    /// The arguments, written as a JSON array.
    pub input: String,
    /// The right answer, written as JSON. Without it the check records the reference's.
    pub expect: Option<String>,
    /// What the check guards against.
    pub why: String,
    /// The files to try it on. One of them must fail it.
    pub fails_on: Vec<PathBuf>,
    /// What the function is called in those files, if not as in the target.
    pub function: Option<String>,
    pub project: ProjectOptions,
    pub machine: Machine,
}

pub struct AddCheckReport {
    /// The problem as the check was tried on it.
    pub problem: Problem,
    pub status: AddCheckStatus,
}

pub enum AddCheckStatus {
    /// The corpus holds the check now, and may have held it before.
    Stored { check: StoredCheck, failure: Box<CheckFailure> },
    /// None of the candidates fails the check.
    Refused { case: Case, candidates: Vec<Candidate> },
}

/// How one candidate fails a check.
pub struct CheckFailure {
    pub candidate: Candidate,
    pub counterexample: Counterexample,
    /// The lightest mode that shows the fault.
    pub mode: Mode,
}

/// Appends a check to a target's corpus, unless none of the given files fails it.
pub fn add_check(request: &AddCheckRequest, listener: Listener) -> Result<AddCheckReport> {
    let folder = CorpusLog::folder(&request.target)?;
    let mut problem = Problem::at(&folder, &Language::extensions())?;
    problem.judge_own_code();
    nxlab_engine::search::check_files(&request.fails_on)?;
    let case = read_case(request, &problem)?;
    let candidates = read_candidates(&request.fails_on, request.function.as_deref(), &request.project, &problem)?;
    isolate_case(&mut problem, &case);
    // A fault in the reference gets its check before it is mended, and the reference is then no judge.
    let tries_the_reference = are_all_the_reference(&request.fails_on, &problem);
    if tries_the_reference {
        problem.references.clear();
    }

    let machine = &request.machine;
    let sandbox = machine.sandbox(listener)?;
    let setup = machine.setup(&sandbox, gate::platforms(Mode::Standard));
    let failure = on_workers(machine.jobs, || {
        let runtime = gate::runtime(&gate::languages(&problem, &candidates), &setup, listener)?;
        first_failure(&problem, &candidates, &runtime, listener)
    })?;
    let Some(failure) = failure else {
        return Ok(AddCheckReport { problem, status: AddCheckStatus::Refused { case, candidates } });
    };

    let check = CorpusLog::open(&folder)?.add_check(&case, &request.why, &failure, &problem)?;
    if tries_the_reference {
        listener(Event::Warning(text::corpus::REFERENCE_FAILS));
    }
    Ok(AddCheckReport { problem, status: AddCheckStatus::Stored { check, failure: Box::new(failure) } })
}

fn read_case(request: &AddCheckRequest, problem: &Problem) -> Result<Case> {
    let input = problem.read_input_text("--input", &request.input)?;
    let mut expect = None;
    if let Some(text) = &request.expect {
        let advice = "give the right answer, with a string in double quotes";
        let json = value::parse_json(text, KeyOrder::Sorted)
            .map_err(|error| Error::input("--expect", format!("this is not JSON: {error}"), advice))?;
        expect = Some(problem.read_expected("--expect", &json)?);
    }
    Ok(Case { place: "the new check".to_owned(), input, expect })
}

fn are_all_the_reference(files: &[PathBuf], problem: &Problem) -> bool {
    let reference = problem.reference().and_then(|source| Path::new(&source.text.origin).canonicalize().ok());
    files.iter().all(|file| file.canonicalize().ok() == reference)
}

/// Leaves `problem` with only its edge cases, which set the limits, and then `case`.
pub fn isolate_case(problem: &mut Problem, case: &Case) {
    problem.cases.truncate(problem.edge_cases());
    problem.corpus.clear();
    problem.cases.push(case.clone());
}

/// Runs the problem's last case alone on each candidate, and returns the first failure. Every candidate is tried in
/// light mode before any is in standard mode.
pub fn first_failure(
    problem: &Problem,
    candidates: &[Candidate],
    runtime: &Runtime,
    listener: Listener,
) -> Result<Option<CheckFailure>> {
    let judge = CandidateTester::new(problem, GatePlan::LIGHT, runtime, listener)?;
    for mode in [Mode::Light, Mode::Standard] {
        for candidate in candidates {
            let built = candidate.build(problem, runtime, mode)?.map_err(|not_built| match not_built {
                NotBuilt::Faulty(reason) => Error::input(
                    &candidate.name,
                    reason,
                    "code that fails every check proves none: give a file that runs",
                ),
                NotBuilt::Hindered(reason) => Error::lab_without_advice(format!("{}: {reason}", candidate.name)),
            })?;
            judge.admit(built.source.language)?;
            if let Some(counterexample) = judge.last_case_alone(&built.program, mode)? {
                return Ok(Some(CheckFailure { candidate: candidate.clone(), counterexample, mode }));
            }
        }
    }
    Ok(None)
}
