//! Evaluates a folder of samples files, unless an earlier run of the study has.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use itertools::Itertools;
use nxlab_api::workflow::run::{Outputs, RunRequest, run};
use nxlab_api::workflow::stored::StoredRun;
use nxlab_core::error::{Doing, Error, Result};
use nxlab_core::event::Event;
use nxlab_core::problem::Problem;
use nxlab_core::workers::on_workers;
use nxlab_engine::benchmark::{Fetching, ModelSamples};
use nxlab_engine::experiment::{EvaluationFiles, Experiment, ExperimentSettings};
use nxlab_engine::record::Manifest;
use nxlab_engine::select::python_runtime;
use nxlab_exec::language::{Platform, UsersPython};
use nxlab_exec::substrate::Runtime;
use nxlab_stats::{Group, Matrix, Version, grouped};

use crate::StudyContext;

pub const ADVICE: &str = "get the data as the study's README says";

pub struct Evaluator<'a> {
    pub data: &'a Path,
    /// The folder that holds a run folder for each folder of samples.
    pub runs: PathBuf,
    pub only_problems: Option<&'a [String]>,
    pub context: &'a StudyContext<'a>,
}

/// A finished evaluation.
pub struct Evaluated {
    /// This is the name of the samples' folder.
    pub name: String,
    pub folder: PathBuf,
    pub experiment: Experiment,
    pub matrix: Matrix,
}

impl Evaluator<'_> {
    pub fn on_both_substrates(&self, problems: &Path, samples: &Path) -> Result<Evaluated> {
        self.evaluate(problems, samples, vec![Platform::Native, Platform::Wasm])
    }

    pub fn natively(&self, problems: &Path, samples: &Path) -> Result<Evaluated> {
        self.evaluate(problems, samples, vec![Platform::Native])
    }

    fn evaluate(&self, problems: &Path, samples: &Path, platforms: Vec<Platform>) -> Result<Evaluated> {
        let StudyContext { machine, listener, python, .. } = *self.context;
        let name = samples.file_name().unwrap_or_default().to_string_lossy().into_owned();
        let folder = self.runs.join(&name);
        let experiment = self.experiment(problems, samples)?;
        match Manifest::read(&folder)? {
            Some(earlier) if earlier.finished => {
                let packages = python.map(UsersPython::examine).transpose()?.map(|python| python.packages);
                let plan = &earlier.plan;
                let is_the_same = plan.hashes == experiment.hashes
                    && plan.settings == experiment.settings
                    && plan.substrates == platforms
                    && plan.python_packages == packages;
                if !is_the_same {
                    let cause = "this evaluation was made from other files, or with other settings or packages";
                    return Err(Error::input(folder.display(), cause, "move it away, and it is made again"));
                }
                listener(Event::Notice(&format!("using the finished evaluation in {}", folder.display())));
            }
            _ => {
                let request = RunRequest {
                    out: Some(folder.clone()),
                    machine,
                    platforms,
                    python: python.map(Path::to_owned),
                    spending: Default::default(),
                    slurm: None,
                };
                run(&experiment, &request, &Outputs::default(), |_| (), listener)?;
            }
        }
        Ok(Evaluated { name, matrix: StoredRun::read(&folder)?.dataset.matrix, folder, experiment })
    }

    fn experiment(&self, problems: &Path, samples: &Path) -> Result<Experiment> {
        let files = EvaluationFiles { problems: problems.to_owned(), samples: samples_files(self.data, samples)? };
        let mut experiment =
            Experiment::of_samples(self.data, files, ExperimentSettings::FOR_A_BENCHMARK, fetching(self.context))?;
        if let (Some(problems), Some(evaluation)) = (self.only_problems, &mut experiment.evaluation) {
            evaluation.warnings.clear();
            for model in &mut evaluation.models {
                model.samples.retain(|sample| problems.contains(&sample.reply.problem));
            }
            if evaluation.models.iter().all(|model| model.samples.is_empty()) {
                let advice = "list a problem of each benchmark in `slice`";
                return Err(Error::input(samples.display(), "none of these samples is in the slice", advice));
            }
        }
        Ok(experiment)
    }
}

impl Evaluated {
    pub fn files(&self) -> &EvaluationFiles {
        &self.experiment.evaluation.as_ref().expect("it was made of samples").files
    }

    pub fn models(&self) -> &[ModelSamples] {
        &self.experiment.evaluation.as_ref().expect("it was made of samples").models
    }

    pub fn problem(&self, name: &str) -> &Problem {
        self.experiment.problems.iter().find(|problem| problem.name == name).expect("samples are for known problems")
    }

    /// The names of the versions whose text no earlier sample of their model and problem has.
    pub fn distinct_versions(&self) -> HashSet<String> {
        let mut names = HashSet::new();
        for model in self.models() {
            let replies = model.samples.iter().map(|sample| &sample.reply);
            let distinct = replies.unique_by(|reply| (&reply.problem, &reply.reply));
            names.extend(distinct.map(|reply| reply.slot().version_by(&model.model)));
        }
        names
    }
}

/// Does the work on the workers, with the study's Python natively.
pub fn with_runtime<T: Send>(context: &StudyContext, work: impl FnOnce(&Runtime) -> Result<T> + Send) -> Result<T> {
    let StudyContext { machine, listener, python, .. } = *context;
    let sandbox = machine.sandbox(listener)?;
    let setup = machine.setup_with_python(&sandbox, vec![Platform::Native], python)?;
    on_workers(machine.jobs, || work(&python_runtime(&setup, listener)?))
}

pub fn fetching<'a>(context: &StudyContext<'a>) -> Fetching<'a> {
    Fetching { is_allowed: context.machine.may_install, listener: context.listener }
}

/// The samples files in a folder, in order of name. Like `folder`, their paths start at `data`.
pub fn samples_files(data: &Path, folder: &Path) -> Result<Vec<PathBuf>> {
    let path = data.join(folder);
    let mut files = Vec::new();
    if path.is_dir() {
        for entry in path.read_dir().on_file("list", &path)? {
            let name = entry.on_file("list", &path)?.file_name();
            if [".jsonl", ".jsonl.gz"].iter().any(|ending| name.to_string_lossy().ends_with(ending)) {
                files.push(folder.join(name));
            }
        }
    }
    if files.is_empty() {
        return Err(Error::input(path.display(), "there is no samples file here", ADVICE));
    }
    Ok(files.into_iter().sorted().collect())
}

pub fn by_model<'a>(versions: impl IntoIterator<Item = &'a Version>) -> Vec<Group<'a>> {
    grouped(versions, |version| &version.model).iter().map(|attempts| Group::new(attempts)).collect()
}

/// Whether it is live, and fails no input.
pub fn passes(version: &Version) -> bool {
    version.is_live && version.misses.is_empty()
}
