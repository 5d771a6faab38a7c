//! An experiment: the targets, generators, languages and settings of one study, and the prompts that follow.

mod evaluation;
mod file;
mod load;
mod settings;
mod template;

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use nxlab_core::error::{Error, Result};
use nxlab_core::event::Listener;
use nxlab_core::problem::Problem;
use nxlab_exec::language::Language;
use nxlab_exec::substrate::{Runtime, Setup};
use nxlab_generate::{Generator, Prompt};

pub use evaluation::{Evaluation, EvaluationFiles};
pub use file::bounded_number;
pub use settings::{DEFAULT_SEED, DEFAULT_UNIT_SIZE, ExperimentSettings, FUEL, SLOW_SECONDS, UNIT_SIZES};
pub use template::default_template;

const FILE: &str = "experiment.toml";

pub struct Experiment {
    pub name: String,
    pub folder: PathBuf,
    pub lab_root: PathBuf,
    pub settings: ExperimentSettings,
    pub problems: Vec<Problem>,
    pub generators: Vec<Generator>,
    pub languages: Vec<Language>,
    /// These are ordered by problem, then language, then sample.
    pub prompts: Vec<Prompt>,
    /// These generators, by name, get only the prompts in some of the languages.
    fewer_prompts: BTreeMap<String, Vec<Prompt>>,
    /// This holds the hash of every file that was read, by its path in the lab.
    pub hashes: BTreeMap<String, String>,
    /// This is set where the problems are a benchmark's.
    pub benchmark_md5: Option<String>,
    /// With this, there are no generators and no prompts.
    pub evaluation: Option<Evaluation>,
}

impl Experiment {
    /// Returns the languages of the versions, the references and the checks.
    pub fn languages_run(&self) -> BTreeSet<Language> {
        let of_targets = self.problems.iter().flat_map(Problem::sources_run).map(Language::of);
        of_targets.chain(self.languages.iter().copied()).collect()
    }

    pub fn runtime<'a>(&self, setup: &Setup<'a>, listener: Listener<'a>) -> Result<Runtime<'a>> {
        Runtime::new(&self.languages_run(), setup, self.settings.compile_seconds, listener)
    }

    pub fn prompts_of(&self, generator: &Generator) -> &[Prompt] {
        self.fewer_prompts.get(&generator.name).unwrap_or(&self.prompts)
    }

    pub fn replies_path(&self, generator: &Generator) -> PathBuf {
        self.folder.join(format!("replies/{}.jsonl", generator.name))
    }

    /// Finds one of the experiment's generators by name.
    pub fn generator(&self, name: &str) -> Result<&Generator> {
        if let Some(generator) = self.generators.iter().find(|generator| generator.name == name) {
            return Ok(generator);
        }
        let names: Vec<&str> = self.generators.iter().map(|generator| generator.name.as_str()).collect();
        Err(Error::input(
            self.folder.join(FILE).display(),
            format!("`generators` doesn't list `{name}`"),
            format!("add it there, or use one of: {}", names.join(", ")),
        ))
    }
}
