//! Writes a target's corpus as tests of a user's own file.

use std::collections::BTreeSet;
use std::path::PathBuf;

use nxlab_core::error::{Error, Result};
use nxlab_core::event::Listener;
use nxlab_core::problem::Problem;
use nxlab_core::value::{Value, wire};
use nxlab_core::workers::on_workers;
use nxlab_engine::diff::{FindingTests, TestFileRequest, WrittenTests};
use nxlab_engine::search::{BuiltVersion, VersionSource, read_modules};
use nxlab_exec::language::{Language, ProjectOptions, TestCase, TestSubject};
use nxlab_exec::machine::Machine;
use nxlab_exec::substrate::{Limits, read_outcome};

use crate::{GateTarget, Mode, gate};

pub struct ExportRequest {
    /// The target's folder.
    pub target: PathBuf,
    /// The implementation that the tests are to call.
    pub file: PathBuf,
    pub test_file: PathBuf,
    /// What the function is called in the implementation, if not as in the target.
    pub function: Option<String>,
    pub project: ProjectOptions,
    pub machine: Machine,
}

/// Each check that is in force becomes one test. One that records no answer gets the reference's.
pub fn export(request: &ExportRequest, listener: Listener) -> Result<WrittenTests> {
    let test_file = TestFileRequest::new(&request.test_file)?;
    let target = GateTarget::open(&request.target)?;
    gate::insist_on_a_whole_corpus(&target).map_err(Error::lab_without_advice)?;
    let problem = &target.problem;
    let function = request.function.as_deref().unwrap_or(&problem.signature.function);
    let modules = read_modules(std::slice::from_ref(&request.file), &request.project)?;
    let Some(VersionSource { module: Some(module), function, .. }) = VersionSource::of_module(&modules[0], function)
    else {
        let cause = format!("it defines no function `{function}`");
        return Err(Error::input(request.file.display(), cause, "name it with --function"));
    };

    let mut tests = FindingTests::default();
    let mut cases = Vec::new();
    let checks = problem.corpus.iter().filter(|entry| entry.standing_input().is_some());
    for (check, case) in checks.zip(&problem.cases[problem.edge_cases()..]) {
        let expected = match &case.expect {
            Some(recorded) => Some(recorded.clone()),
            None => answer_of_the_reference(problem, &case.input, &request.machine, listener)?,
        };
        let Some(expected) = expected else {
            tests.left_out.push(format!("The check {} has no test, since nothing gives its answer.", check.id));
            continue;
        };
        // A check that says nothing of effects asks only for the result, as if a wrong answer had left all as it was.
        let observed = Some(expected.clone()).filter(|answer| !matches!(answer, Value::WithEffects(_)));
        let why = format!("Check {}: {}", check.id, check.line.why.as_deref().unwrap_or("no reason was given"));
        cases.push(TestCase { why, input: case.input.clone(), expected, observed });
    }
    tests.subjects.push(TestSubject {
        module,
        signature: problem.signature.named(&function),
        equality: problem.equality,
        cases,
    });
    test_file.write(&tests)
}

fn answer_of_the_reference(
    problem: &Problem,
    input: &Value,
    machine: &Machine,
    listener: Listener,
) -> Result<Option<Value>> {
    let Some(reference) = problem.reference() else { return Ok(None) };
    let sandbox = machine.sandbox(listener)?;
    let setup = machine.setup(&sandbox, gate::platforms(Mode::Light));
    on_workers(machine.jobs, || {
        let runtime = gate::runtime(&BTreeSet::from([Language::of(reference)]), &setup, listener)?;
        let built = BuiltVersion::build(VersionSource::reference(reference, problem), problem, &runtime)?;
        let outcomes =
            built.program.outcomes(&[&wire::encode(input, &problem.signature.input_type())], &Limits::DEFAULT)?;
        Ok(read_outcome(&outcomes[0], problem).ok())
    })
}
