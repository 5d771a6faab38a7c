//! The experiment that `nxlab evaluate` makes of a benchmark and some samples files. It needs no lab.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use itertools::Itertools;
use nxlab_core::error::{Doing, Result};
use nxlab_core::files::sha256;
use nxlab_exec::language::Language;
use serde::{Deserialize, Serialize};

use super::{Experiment, ExperimentSettings};
use crate::benchmark::{Benchmark, Fetching, ModelSamples, is_published};

/// The files of an evaluation. A relative path starts at the experiment's folder.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct EvaluationFiles {
    /// This is a path, or the name of a published benchmark.
    pub problems: PathBuf,
    pub samples: Vec<PathBuf>,
}

/// The samples that an experiment is given, in place of generators.
pub struct Evaluation {
    pub files: EvaluationFiles,
    pub models: Vec<ModelSamples>,
    /// These say which problems are left out.
    pub warnings: Vec<String>,
}

impl Experiment {
    /// Reads every file whole, so that a fault in one shows before anything runs.
    pub fn of_samples(
        folder: &Path,
        files: EvaluationFiles,
        mut settings: ExperimentSettings,
        fetching: Fetching,
    ) -> Result<Self> {
        let benchmark = Benchmark::load(folder, &files.problems, fetching)?;
        let mut hashes = BTreeMap::from([(hash_key(&benchmark), sha256(&benchmark.text.content))]);
        let paths = files.samples.iter().map(|path| folder.join(path));
        let models = ModelSamples::read_all(paths, &benchmark, settings.extract)?;
        hashes.extend(models.iter().map(|model| (format!("samples/{}.jsonl", model.model), model.hash.clone())));
        let numbers = models.iter().flat_map(|model| &model.samples).map(|sample| sample.reply.sample);
        settings.samples = numbers.max().map_or(0, |last| last + 1);
        Ok(Self {
            evaluation: Some(Evaluation { warnings: benchmark.warnings_of_left_out(&models), files, models }),
            benchmark_md5: Some(benchmark.md5()),
            name: benchmark.name,
            folder: if folder.as_os_str().is_empty() { PathBuf::from(".") } else { folder.to_owned() },
            lab_root: folder.to_owned(),
            settings,
            problems: benchmark.problems,
            generators: Vec::new(),
            languages: vec![Language::PYTHON],
            prompts: Vec::new(),
            fewer_prompts: BTreeMap::new(),
            hashes,
        })
    }
}

impl EvaluationFiles {
    /// Changes every path, and leaves a published benchmark's name.
    pub fn with_paths(&self, change: impl Fn(&Path) -> Result<PathBuf>) -> Result<Self> {
        let problems = if is_published(&self.problems) { self.problems.clone() } else { change(&self.problems)? };
        Ok(Self { problems, samples: self.samples.iter().map(|path| change(path)).try_collect()? })
    }

    /// A manifest holds paths that are relative, so that it says nothing of the machine.
    pub fn relative_to(&self, folder: &Path) -> Result<Self> {
        let folder = folder.canonicalize().on_file("open", folder)?;
        self.with_paths(|path| Ok(pathdiff::diff_paths(folder.join(path), &folder).unwrap_or_else(|| path.to_owned())))
    }
}

/// The benchmark's key among a manifest's hashes.
pub(super) fn hash_key(benchmark: &Benchmark) -> String {
    format!("benchmarks/{}.jsonl", benchmark.name)
}
