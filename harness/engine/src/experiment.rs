//! Loads `experiment.toml` and everything that it names.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Display;
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};

use nxlab_core::error::{Doing, Error, Result};
use nxlab_core::event::Listener;
use nxlab_core::lab::{Lab, check_name};
use nxlab_core::problem::Problem;
use nxlab_core::text::Text;
use nxlab_exec::language::Language;
use nxlab_exec::substrate::{DEFAULT_FUEL, DEFAULT_SLOW_SECONDS, Limits, Runtime, Setup};
use nxlab_generate::{Generator, Prompt, Template};
use serde::{Deserialize, Serialize};
use toml::Spanned;

use crate::battery::BATCH;

const FILE: &str = "experiment.toml";
const MANUAL: &str = "docs/experiments.md";
pub const DEFAULT_SEED: u64 = 1;
pub const DEFAULT_UNIT_SIZE: usize = 3;
pub const UNIT_SIZES: RangeInclusive<usize> = 2..=64;
pub const FUEL: RangeInclusive<u64> = DEFAULT_FUEL..=1_000_000_000_000;
pub const SLOW_SECONDS: RangeInclusive<u64> = 1..=1_000_000;
const DEFAULT_FRAMINGS: [&str; 3] = ["plain", "careful", "concise"];

pub struct Experiment {
    pub name: String,
    pub folder: PathBuf,
    pub lab_root: PathBuf,
    pub settings: Settings,
    pub problems: Vec<Problem>,
    pub generators: Vec<Generator>,
    pub languages: Vec<Language>,
    /// The same for every generator: by problem, then language, then sample.
    pub prompts: Vec<Prompt>,
    /// Of every file read, by its path in the lab.
    pub hashes: BTreeMap<String, String>,
}

/// The experiment's numbers, with the defaults filled in.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Settings {
    pub seed: u64,
    pub n: usize,
    pub samples: u32,
    pub inputs: usize,
    pub compile_seconds: u64,
    /// The least that one call gets.
    pub fuel: u64,
    /// Inputs for each process or instance.
    #[serde(default = "usual_batch")]
    pub batch: usize,
    /// What one version's slow calls may take together, for each 4,096 inputs.
    #[serde(default = "default_slow_seconds")]
    pub slow_seconds: u64,
}

fn default_slow_seconds() -> u64 {
    DEFAULT_SLOW_SECONDS
}

fn usual_batch() -> usize {
    BATCH
}

impl Settings {
    pub const DEFAULT: Self = Self {
        seed: DEFAULT_SEED,
        n: DEFAULT_UNIT_SIZE,
        samples: 6,
        inputs: 2000,
        compile_seconds: 30,
        fuel: DEFAULT_FUEL,
        batch: BATCH,
        slow_seconds: DEFAULT_SLOW_SECONDS,
    };

    /// The least that a version gets.
    pub fn limits(&self) -> Limits {
        Limits::new(self.fuel, self.slow_seconds)
    }
}

type Names = Spanned<Vec<Spanned<String>>>;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct ExperimentFile {
    seed: Option<u64>,
    n: Option<Spanned<usize>>,
    samples: Option<Spanned<u32>>,
    inputs: Option<Spanned<usize>>,
    compile_seconds: Option<Spanned<u64>>,
    fuel: Option<Spanned<u64>>,
    batch: Option<Spanned<usize>>,
    slow_seconds: Option<Spanned<u64>>,
    languages: Option<Names>,
    targets: Names,
    generators: Names,
    prompt: Option<Spanned<String>>,
    framings: Option<Names>,
}

impl Experiment {
    /// `path` is the experiment's folder, or its `experiment.toml`.
    pub fn load(path: &Path) -> Result<Self> {
        Self::load_as_of(path, None)
    }

    /// With each corpus cut back to what an earlier run's `hashes` pin.
    pub fn load_as_of(path: &Path, hashes: Option<BTreeMap<String, String>>) -> Result<Self> {
        let folder = if path.ends_with(FILE) { path.parent().unwrap_or(path) } else { path };
        let folder = Path::new(if folder.as_os_str().is_empty() { "." } else { "" }).join(folder);
        let text = Text::read(&folder.join(FILE))?.ok_or_else(|| {
            Error::input(
                folder.join(FILE).display(),
                "there is no such file",
                "give an experiment's folder, such as experiments/nx",
            )
        })?;
        let file: ExperimentFile = text.toml(MANUAL)?;
        let usual = Settings::DEFAULT;
        let settings = Settings {
            seed: file.seed.unwrap_or(usual.seed),
            n: number(&text, "n", &file.n, usual.n, UNIT_SIZES)?,
            samples: number(&text, "samples", &file.samples, usual.samples, 1..=10_000)?,
            inputs: number(&text, "inputs", &file.inputs, usual.inputs, 0..=10_000_000)?,
            compile_seconds: number(&text, "compile_seconds", &file.compile_seconds, usual.compile_seconds, 1..=3600)?,
            fuel: number(&text, "fuel", &file.fuel, usual.fuel, FUEL)?,
            batch: batch(&text, &file.batch)?,
            slow_seconds: number(&text, "slow_seconds", &file.slow_seconds, usual.slow_seconds, SLOW_SECONDS)?,
        };
        let absolute = folder.canonicalize().on_file("open", &folder)?;
        let (name, mut lab) =
            (absolute.file_name().unwrap_or_default().to_string_lossy().into_owned(), Lab::around(&folder)?);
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
        let template = template(&mut lab, &folder, &text, &file)?;
        let mut prompts = Vec::new();
        for problem in &problems {
            problem.insist_on_a_spec()?;
            if problem.cases.is_empty() && settings.inputs == 0 {
                return Err(Error::input(
                    &problem.origin,
                    "with no edge cases and `inputs = 0`, there is nothing to run",
                    "add edge cases, or raise `inputs` in the experiment",
                ));
            }
            for &language in &languages {
                language.check_problem(problem)?;
                prompts.extend((0..settings.samples).map(|sample| template.prompt(problem, language, sample)));
            }
        }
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

    /// Of the target in `folder` alone, with the usual settings and nobody to ask.
    pub fn of_target(folder: &Path) -> Result<Self> {
        let problem = Problem::at(folder, &Language::extensions())?;
        problem.insist_on_a_spec()?;
        let (lab_root, generators, languages, prompts, hashes) = Default::default();
        let (name, folder, settings, problems) =
            (problem.name.clone(), folder.to_owned(), Settings::DEFAULT, vec![problem]);
        Ok(Self { name, folder, lab_root, settings, problems, generators, languages, prompts, hashes })
    }

    /// Those of its versions, references and checks.
    pub fn languages_run(&self) -> BTreeSet<Language> {
        let of_targets = self.problems.iter().flat_map(Problem::sources_run).map(Language::of);
        of_targets.chain(self.languages.iter().copied()).collect()
    }

    pub fn runtime<'a>(&self, setup: &Setup<'a>, listener: Listener<'a>) -> Result<Runtime<'a>> {
        Runtime::new(&self.languages_run(), setup, self.settings.compile_seconds, listener)
    }

    pub fn replies_path(&self, generator: &Generator) -> PathBuf {
        self.folder.join(format!("replies/{}.jsonl", generator.name))
    }

    pub fn generator(&self, name: &str) -> Result<&Generator> {
        self.generators.iter().find(|generator| generator.name == name).ok_or_else(|| {
            let names: Vec<&str> = self.generators.iter().map(|generator| generator.name.as_str()).collect();
            Error::input(
                self.folder.join(FILE).display(),
                format!("`generators` doesn't list `{name}`"),
                format!("add it there, or use one of: {}", names.join(", ")),
            )
        })
    }
}

pub fn number<T: Copy + PartialOrd + Display>(
    text: &Text,
    key: &str,
    given: &Option<Spanned<T>>,
    usual: T,
    allowed: RangeInclusive<T>,
) -> Result<T> {
    match given {
        None => Ok(usual),
        Some(given) if allowed.contains(given.get_ref()) => Ok(*given.get_ref()),
        Some(given) => Err(Error::input(
            text.place(given.span()),
            format!("`{key}` can't be {}", given.get_ref()),
            format!("use {} to {}", allowed.start(), allowed.end()),
        )),
    }
}

fn batch(text: &Text, given: &Option<Spanned<usize>>) -> Result<usize> {
    const MOST: usize = 32 * BATCH;
    match given {
        Some(given) if !(BATCH..=MOST).step_by(BATCH).any(|size| size == *given.get_ref()) => Err(Error::input(
            text.place(given.span()),
            format!("`batch` can't be {}", given.get_ref()),
            format!("use a multiple of {BATCH}, up to {MOST}"),
        )),
        _ => Ok(given.as_ref().map_or(BATCH, |given| *given.get_ref())),
    }
}

/// Calls `load` with each name and its place.
fn load_each<T>(
    text: &Text,
    key: &str,
    names: &Names,
    mut load: impl FnMut(&str, &str) -> Result<T>,
) -> Result<Vec<T>> {
    let list = names.get_ref();
    if list.is_empty() {
        return Err(Error::input(text.place(names.span()), format!("`{key}` is empty"), "name at least one"));
    }
    let load_one = |(index, name): (usize, &Spanned<String>)| {
        let place = text.place(name.span());
        check_name(&place, name.get_ref())?;
        if list[..index].contains(name) {
            return Err(Error::input(place, format!("`{key}` lists `{name}` twice"), "remove one"));
        }
        load(name.get_ref(), &place)
    };
    list.iter().enumerate().map(load_one).collect()
}

/// That of an experiment which names no template or framings. `place` is what asks for it.
pub fn usual_template(lab: &mut Lab, place: &str) -> Result<Template> {
    let framings = usual_framings(lab, place)?;
    Template::new(&lab.find("generators/prompts/template.md")?.expect("it is built in"), framings)
}

fn usual_framings(lab: &mut Lab, place: &str) -> Result<Vec<(String, String)>> {
    DEFAULT_FRAMINGS.iter().map(|name| framing(lab, name, place)).collect()
}

fn framing(lab: &mut Lab, name: &str, place: &str) -> Result<(String, String)> {
    let wording = lab.find(&format!("generators/prompts/framings/{name}.md"))?;
    let wording = wording.ok_or_else(|| lab.unknown(place, "generators/prompts/framings", name, ".md"))?;
    Ok((name.to_owned(), wording.content.trim().to_owned()))
}

fn template(lab: &mut Lab, folder: &Path, text: &Text, file: &ExperimentFile) -> Result<Template> {
    let framings = match &file.framings {
        Some(names) => load_each(text, "framings", names, |name, place| framing(lab, name, place))?,
        None => usual_framings(lab, &text.origin)?,
    };
    let name = file.prompt.as_ref().map_or("template.md", |name| name.get_ref());
    let own = file.prompt.as_ref().map(|_| Text::read(&folder.join(name))).transpose()?.flatten();
    let found = match own {
        Some(own) => {
            lab.note(name, &own);
            Some(own)
        }
        None => lab.find(&format!("generators/prompts/{name}"))?,
    };
    let place = text.place(file.prompt.as_ref().map(Spanned::span).unwrap_or_default());
    let found = found.ok_or_else(|| {
        Error::input(
            place,
            format!("there is no template `{name}`"),
            "put it beside experiment.toml, or in the lab's generators/prompts/",
        )
    })?;
    Template::new(&found, framings)
}
