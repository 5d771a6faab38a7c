//! Loads `experiment.toml` and everything that it names.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use nxlab_core::error::{Doing, Error, Result};
use nxlab_core::lab::Lab;
use nxlab_core::problem::Problem;
use nxlab_core::text::Text;
use nxlab_exec::language::Language;
use nxlab_generate::{Generator, Prompt, Template};

use super::file::{ExperimentFile, load_each};
use super::template::load_template;
use super::{Experiment, ExperimentSettings, FILE};

impl Experiment {
    /// `path` is the experiment's folder, or its `experiment.toml`.
    pub fn load(path: &Path) -> Result<Self> {
        Self::load_as_of(path, None)
    }

    /// Loads the experiment with each corpus cut back to what an earlier run's `hashes` pin.
    pub fn load_as_of(path: &Path, hashes: Option<BTreeMap<String, String>>) -> Result<Self> {
        let folder = experiment_folder(path);
        let file_path = folder.join(FILE);
        let Some(text) = Text::read(&file_path)? else {
            let advice = "give an experiment's folder, such as experiments/nx";
            return Err(Error::input(file_path.display(), "there is no such file", advice));
        };
        let file = ExperimentFile::parse(&text)?;
        let settings = file.settings(&text)?;
        let absolute = folder.canonicalize().on_file("open", &folder)?;
        let name = absolute.file_name().unwrap_or_default().to_string_lossy().into_owned();

        let mut lab = Lab::around(&folder)?;
        lab.pins = hashes;
        lab.note(FILE, &text);
        let problems = load_each(&text, "targets", &file.targets, |name, place| {
            Problem::find(&mut lab, name, place, &Language::extensions())
        })?;
        let generators =
            load_each(&text, "generators", &file.generators, |name, place| Generator::load(&mut lab, name, place))?;
        let languages = match &file.languages {
            Some(names) => load_each(&text, "languages", names, Language::named)?,
            None => vec![Language::RUST],
        };
        let template = load_template(&mut lab, &folder, &text, &file)?;
        let prompts = prompts(&problems, &languages, &template, &settings)?;
        Ok(Self {
            name,
            folder,
            lab_root: lab.root,
            settings,
            problems,
            generators,
            languages,
            prompts,
            hashes: lab.hashes,
        })
    }

    /// Makes an experiment of the target in `folder` alone, with the default settings and no generators.
    pub fn of_target(folder: &Path) -> Result<Self> {
        let problem = Problem::at(folder, &Language::extensions())?;
        problem.check_has_spec()?;
        Ok(Self {
            name: problem.name.clone(),
            folder: folder.to_owned(),
            lab_root: PathBuf::new(),
            settings: ExperimentSettings::DEFAULT,
            problems: vec![problem],
            generators: Vec::new(),
            languages: Vec::new(),
            prompts: Vec::new(),
            hashes: BTreeMap::new(),
        })
    }
}

fn experiment_folder(path: &Path) -> PathBuf {
    let folder = if path.ends_with(FILE) { path.parent().unwrap_or(path) } else { path };
    if folder.as_os_str().is_empty() { PathBuf::from("./") } else { folder.to_owned() }
}

/// Fills the template for each problem, language and sample. A problem that can't be asked for or run is refused.
fn prompts(
    problems: &[Problem],
    languages: &[Language],
    template: &Template,
    settings: &ExperimentSettings,
) -> Result<Vec<Prompt>> {
    let mut prompts = Vec::new();
    for problem in problems {
        problem.check_has_spec()?;
        if problem.cases.is_empty() && settings.inputs == 0 {
            return Err(Error::input(
                &problem.origin,
                "with no edge cases and `inputs = 0`, there is nothing to run",
                "add edge cases, or raise `inputs` in the experiment",
            ));
        }
        for &language in languages {
            language.check_problem(problem)?;
            for sample in 0..settings.samples {
                prompts.push(template.prompt(problem, language, sample));
            }
        }
    }
    Ok(prompts)
}
