//! Loads `experiment.toml` and everything that it names.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use nxlab_core::error::{Doing, Error, Result};
use nxlab_core::lab::Lab;
use nxlab_core::problem::Problem;
use nxlab_core::text::Text;
use nxlab_exec::language::Language;
use nxlab_generate::{Generator, Prompt, Template};

use super::evaluation::hash_key;
use super::file::{ExperimentFile, load_each};
use super::template::load_template;
use super::{Experiment, ExperimentSettings, FILE};
use crate::benchmark::{Benchmark, Fetching};

impl Experiment {
    /// `path` is the experiment's folder, or its `experiment.toml`.
    pub fn load(path: &Path, fetching: Fetching) -> Result<Self> {
        Self::load_as_of(path, None, fetching)
    }

    /// Loads the experiment with each corpus cut back to what an earlier run's `hashes` pin.
    pub fn load_as_of(path: &Path, hashes: Option<BTreeMap<String, String>>, fetching: Fetching) -> Result<Self> {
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
        let (problems, benchmark_md5) = match &file.benchmark {
            Some(given) => {
                let benchmark = Benchmark::load(&folder, Path::new(given.get_ref()), fetching)?;
                lab.note(&hash_key(&benchmark), &benchmark.text);
                let md5 = benchmark.md5();
                (benchmark.problems, Some(md5))
            }
            None => (load_targets(&mut lab, &text, &file)?, None),
        };
        let generators =
            load_each(&text, "generators", &file.generators, |name, place| Generator::load(&mut lab, name, place))?;
        let languages = load_languages(&text, &file)?;
        let template = load_template(&mut lab, &folder, &text, &file)?;
        let prompts = prompts(&problems, &languages, &template, &settings)?;
        let fewer_prompts = fewer_prompts(&text, &file, &generators, &languages, &prompts)?;
        Ok(Self {
            name,
            folder,
            lab_root: lab.root,
            settings,
            problems,
            generators,
            languages,
            prompts,
            fewer_prompts,
            hashes: lab.hashes,
            benchmark_md5,
            evaluation: None,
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
            fewer_prompts: BTreeMap::new(),
            hashes: BTreeMap::new(),
            benchmark_md5: None,
            evaluation: None,
        })
    }
}

fn load_targets(lab: &mut Lab, text: &Text, file: &ExperimentFile) -> Result<Vec<Problem>> {
    let Some(names) = &file.targets else {
        let advice = "list the targets, or name a `benchmark`; see docs/study.md";
        return Err(Error::input(text.place(0..0), "missing field `targets`", advice));
    };
    load_each(text, "targets", names, |name, place| Problem::find(lab, name, place, &Language::extensions()))
}

fn load_languages(text: &Text, file: &ExperimentFile) -> Result<Vec<Language>> {
    let Some(names) = &file.languages else {
        return Ok(vec![if file.benchmark.is_some() { Language::PYTHON } else { Language::RUST }]);
    };
    let languages = load_each(text, "languages", names, Language::named)?;
    if file.benchmark.is_some() && languages != [Language::PYTHON] {
        return Err(Error::input(text.place(names.span()), "a benchmark is in Python alone", "remove `languages`"));
    }
    Ok(languages)
}

/// Picks the prompts of each generator that `languages_of` names.
fn fewer_prompts(
    text: &Text,
    file: &ExperimentFile,
    generators: &[Generator],
    languages: &[Language],
    prompts: &[Prompt],
) -> Result<BTreeMap<String, Vec<Prompt>>> {
    let mut by_generator = BTreeMap::new();
    for (generator, names) in &file.languages_of {
        let refuse =
            |fault: String| Err(Error::input(text.place(names.span()), fault, "add it there, or remove it here"));
        if !generators.iter().any(|listed| listed.name == *generator) {
            return refuse(format!("`languages_of` names `{generator}`, which `generators` doesn't list"));
        }
        let chosen = load_each(text, "languages_of", names, Language::named)?;
        if let Some(other) = chosen.iter().find(|language| !languages.contains(language)) {
            return refuse(format!("`languages_of` names `{}`, which `languages` doesn't list", other.name));
        }
        let is_chosen = |prompt: &&Prompt| chosen.iter().any(|language| language.name == prompt.slot.language);
        by_generator.insert(generator.clone(), prompts.iter().filter(is_chosen).cloned().collect());
    }
    Ok(by_generator)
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
            if problem.benchmark.is_none() {
                language.check_problem(problem)?;
            }
            for sample in 0..settings.samples {
                prompts.push(template.prompt(problem, language, sample));
            }
        }
    }
    Ok(prompts)
}
