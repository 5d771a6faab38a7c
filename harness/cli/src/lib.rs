//! nxlab, an N-version differential-testing lab for model-written code.
//!
//! The library has four functions. Each does what the command of the same name does, and prints nothing.
//!
//! | function | does |
//! |---|---|
//! | [`run`] | replays an experiment's recorded replies, and measures them |
//! | [`analyze`] | computes the figures of a run, or of anyone's matrix of failures |
//! | [`verify`] | runs a published result again, and compares every table |
//! | [`diff`] | finds the smallest inputs on which implementations of one function disagree |
//!
//! Code that fails is a result, and never an [`Error`]. An error means that the lab could not find out:
//!
//! ```
//! let error = nxlab::analyze(&nxlab::AnalyzeOptions::new("no/such/folder")).unwrap_err();
//! assert_eq!(error.kind, nxlab::ErrorKind::Input);
//! assert_eq!(error.place.as_deref(), Some("no/such/folder"));
//! assert_eq!(error.cause, "this is not a folder");
//! assert!(error.advice.is_some());
//! ```
//!
//! This crate's items keep working from one release to the next. The `nxlab-*` crates behind it are internal.

#![warn(missing_docs)]

#[cfg(not(target_os = "linux"))]
compile_error!("nxlab runs on Linux only: its sandbox needs Landlock and seccomp");

mod commands;
mod embedded;
mod scaffold;

pub use nxlab_api::{
    Analysis, AnalyzeOptions, Answer, Diff, DiffOptions, DiffVerdict, Estimate, Finding, ModelFigures, Outcome, Run,
    RunOptions, Substrate, Verification, VerifyOptions, VerifyVerdict, Version,
};
pub use nxlab_core::error::{Error, ErrorKind};

/// Replays an experiment's recorded replies, measures them, and writes a run folder.
///
/// No model is called, so a missing reply is an error. A toolchain that is missing is installed in nxlab's cache.
///
/// ```
/// # let _lab = include!("../../tests/doc_lab.rs");
/// let mut options = nxlab::RunOptions::new("experiments/small");
/// options.substrates = vec![nxlab::Substrate::Native];
/// let run = nxlab::run(&options)?;
///
/// let frontier = &run.models[0];
/// assert_eq!((frontier.attempts, frontier.live), (3, 3));
/// assert_eq!(frontier.lambda.map(|lambda| lambda.value), Some(0.0));
/// // No vote was lost, so the catch rate is undefined.
/// assert_eq!(frontier.catch_rate, None);
/// assert!(run.folder.join("report.html").is_file());
/// # Ok::<(), nxlab::Error>(())
/// ```
pub fn run(options: &RunOptions) -> Result<Run, Error> {
    embedded::register();
    if nxlab_studies::Study::at(&options.experiment)?.is_some() {
        let cause = "this is a study of a finished run, which has no models of its own";
        return Err(Error::input(options.experiment.display(), cause, "run it with `nxlab run`"));
    }
    nxlab_api::run(options)
}

/// Computes the figures of a run's folder, or of any that holds a `versions.csv` and a `failures.csv`.
///
/// It runs no code.
///
/// ```
/// let folder = tempfile::tempdir()?;
/// let versions = "version,problem,model,status,inputs\n\
///                 a,sort,small,live,10\n\
///                 b,sort,small,live,10\n\
///                 c,sort,small,dead,\n";
/// std::fs::write(folder.path().join("versions.csv"), versions)?;
/// std::fs::write(folder.path().join("failures.csv"), "version,input\nb,3\nb,7\n")?;
///
/// let analysis = nxlab::analyze(&nxlab::AnalyzeOptions::new(folder.path()))?;
///
/// // The two live versions fail 2 of their 20 inputs.
/// let lambda = analysis.models[0].lambda.unwrap();
/// assert_eq!(lambda.value, 0.1);
/// assert!(lambda.lo < 0.1 && 0.1 < lambda.hi);
/// assert_eq!(analysis.versions[1].failed_inputs, Some(vec![3, 7]));
/// assert_eq!(analysis.versions[2].failed_inputs, None);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn analyze(options: &AnalyzeOptions) -> Result<Analysis, Error> {
    nxlab_api::analyze(options)
}

/// Runs the experiment or study behind a published result again, and compares every table.
///
/// ```
/// # let _lab = include!("../../tests/doc_lab.rs");
/// use nxlab::{RunOptions, VerifyOptions, VerifyVerdict};
///
/// let run = nxlab::run(&RunOptions::new("experiments/small"))?;
/// let options = VerifyOptions::new(&run.folder);
/// assert_eq!(nxlab::verify(&options)?.verdict, VerifyVerdict::Reproduced);
///
/// let models = run.folder.join("models.csv");
/// std::fs::write(&models, std::fs::read_to_string(&models)?.replace("frontier", "other"))?;
/// let verification = nxlab::verify(&options)?;
/// assert_eq!(verification.verdict, VerifyVerdict::Differs);
/// assert!(verification.differences[0].starts_with("models.csv, line 2"));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn verify(options: &VerifyOptions) -> Result<Verification, Error> {
    embedded::register();
    nxlab_api::verify(options, nxlab_studies::rerun)
}

/// Finds the inputs on which implementations of one function disagree, and shrinks them. It needs no answer key.
///
/// ```
/// use nxlab::{DiffOptions, DiffVerdict, Outcome};
///
/// let folder = tempfile::tempdir()?;
/// let old = folder.path().join("old.rs");
/// let new = folder.path().join("new.py");
/// std::fs::write(&old, "fn half(n: i64) -> i64 { n / 2 }")?;
/// std::fs::write(&new, "def half(n: int) -> int:\n    return n // 2\n")?;
///
/// let diff = nxlab::diff(&DiffOptions::new([old, new]))?;
///
/// // Rust rounds towards zero, and Python rounds down.
/// assert_eq!(diff.verdict, DiffVerdict::Findings);
/// let finding = &diff.findings[0];
/// assert_eq!(finding.input, "[-1]");
/// assert_eq!(finding.answers.first().unwrap().outcome, Outcome::Value("0".to_owned()));
/// assert_eq!(finding.answers.last().unwrap().outcome, Outcome::Value("-1".to_owned()));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn diff(options: &DiffOptions) -> Result<Diff, Error> {
    embedded::register();
    nxlab_api::diff(options)
}

/// Runs the command line on this process's arguments.
pub fn main() -> std::process::ExitCode {
    embedded::register();
    (commands::main() as u8).into()
}
