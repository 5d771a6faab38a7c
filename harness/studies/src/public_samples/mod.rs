//! The study of many models' public samples on HumanEval+ and MBPP+. experiments/public-samples has its questions.
//!
//! It evaluates the samples first, in run folders that it keeps and resumes. No table holds a problem, an input or code.

mod band;
mod calibration;
mod cells;
mod evaluation;
mod flags;
mod hashes;
mod incoherence;
mod mutation;
mod opinions;
mod papers_inputs;
mod picks;
mod ranking;
mod selection;
mod stored;
mod substrates;
mod transfer;

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use itertools::{Itertools, chain};
use nxlab_core::error::{Doing, Error, Result};
use nxlab_core::lab::Lab;
use nxlab_core::text::Text;
use nxlab_engine::experiment::{DEFAULT_SEED, DEFAULT_UNIT_SIZE, bounded_number};
use nxlab_report::{Product, StudyFindings, Table, study_files};
use nxlab_stats::{Choices, Constants, Use, Version};
use serde::Deserialize;
use serde::de::IgnoredAny;
use toml::Spanned;

use crate::{MANUAL, Portion, StudyContext};
use evaluation::{Evaluated, Evaluator};
use flags::ProblemFlags;
use picks::ProblemPicks;

/// Names the folder that holds the outside data. Without it, that is `data` in the study's folder.
const DATA_VARIABLE: &str = "NXLAB_PUBLISHED";
const DEFAULT_RESAMPLES: usize = 500;
/// The name of all the benchmarks together.
const POOLED: &str = "pooled";

/// Its paths start at the data's folder.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct PublicSamplesFile {
    #[serde(rename = "study")]
    _study: IgnoredAny,
    seed: Option<u64>,
    resamples: Option<Spanned<usize>>,
    /// The table of the paper's figures for each benchmark and model.
    paper: PathBuf,
    /// The problems that `verify` runs again.
    slice: Vec<String>,
    benchmarks: Vec<BenchmarkFiles>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct BenchmarkFiles {
    problems: PathBuf,
    /// A folder with a samples file for each model. Its name stands for the benchmark in the tables.
    samples: PathBuf,
    /// Such folders for some of the models, at other temperatures.
    #[serde(default)]
    other_temperatures: Vec<PathBuf>,
}

/// One benchmark, with all that has been run on it.
struct Measured {
    main: Evaluated,
    picks: Vec<ProblemPicks>,
    flags: Vec<ProblemFlags>,
    /// What mutation testing did on each live version. Only the calibration has it, since the method fixed the others.
    mutation_uses: HashMap<String, Use>,
    other_temperatures: Vec<Evaluated>,
}

/// The versions of one benchmark, or of all.
struct Scope<'a> {
    name: &'a str,
    benchmarks: &'a [Measured],
}

/// The tables that answer one question, and the answer in words.
struct Answer {
    tables: Vec<Table>,
    sentences: Vec<String>,
}

pub fn run(text: &Text, folder: &Path, context: &StudyContext) -> Result<Product> {
    let file: PublicSamplesFile = text.toml(MANUAL)?;
    let resamples = bounded_number(text, "resamples", &file.resamples, DEFAULT_RESAMPLES, 100..=100_000)?;
    let seed = file.seed.unwrap_or(DEFAULT_SEED);
    let choices = Choices { by: None, n: DEFAULT_UNIT_SIZE, seed, constants: Constants::default() };
    let data = data_folder(folder)?;
    let hashes = hashes::table(&file, &data)?;
    let paper = ranking::read_paper(&data.join(&file.paper))?;

    let is_a_slice = context.portion == Portion::FirstPart;
    let scratch = tempfile::Builder::new().prefix("nxlab-study-").tempdir().doing("create a temporary folder")?;
    let evaluator = Evaluator {
        data: &data,
        runs: if is_a_slice { scratch.path().to_owned() } else { runs_folder(folder)? },
        only_problems: is_a_slice.then_some(&file.slice[..]),
        context,
    };
    let benchmarks: Vec<Measured> =
        file.benchmarks.iter().map(|files| measure(files, &evaluator, seed)).try_collect()?;
    let mut tables = vec![cells::table(&benchmarks, &file.slice, &choices, &text.origin)?, hashes];
    if is_a_slice {
        return Ok(Product { tables, files: Vec::new(), summary: String::new() });
    }

    let each = benchmarks.chunks(1).map(|one| Scope { name: &one[0].main.name, benchmarks: one });
    let scopes = chain!(each, [Scope { name: POOLED, benchmarks: &benchmarks }]).collect_vec();
    let (band, plots) = band::answer(&scopes, &choices, context.formats)?;
    let answers = [
        band,
        opinions::answer(&scopes, &choices),
        ranking::answer(&benchmarks, &paper, &choices, resamples)?,
        incoherence::answer(&benchmarks, seed, resamples),
        selection::answer(&scopes),
        substrates::answer(&scopes),
        transfer::answer(&benchmarks, &choices, resamples),
    ];
    let mut sentences = Vec::new();
    for answer in answers {
        tables.extend(answer.tables);
        sentences.extend(answer.sentences);
    }
    tables.extend(calibration::tables(&scopes, &choices));
    sentences.push(
        "Intervals are 95%. Unless a line says otherwise, they are for other problems of the same kind.".to_owned(),
    );

    let summary = sentences.join("\n");
    let findings = StudyFindings { answer: Vec::new(), findings: sentences };
    let files = study_files("Public samples", findings, &tables, plots, context.formats)?;
    Ok(Product { tables, files, summary })
}

fn measure(files: &BenchmarkFiles, evaluator: &Evaluator, seed: u64) -> Result<Measured> {
    let mut main = evaluator.on_both_substrates(&files.problems, &files.samples)?;
    let picks = picks::of_each_problem(&main, evaluator.context, seed)?;
    calibration::add_practices(&mut main, &picks);
    let mut flags = Vec::new();
    let mut other_temperatures = Vec::new();
    let mut mutation_uses = HashMap::new();
    if evaluator.only_problems.is_none() {
        flags = flags::of_each_problem(&main, evaluator.context, seed)?;
        mutation_uses = mutation::uses(&main, evaluator.context, seed)?;
        for samples in &files.other_temperatures {
            other_temperatures.push(evaluator.natively(&files.problems, samples)?);
        }
    }
    Ok(Measured { main, picks, flags, mutation_uses, other_temperatures })
}

fn data_folder(study: &Path) -> Result<PathBuf> {
    let data = std::env::var_os(DATA_VARIABLE).map_or_else(|| study.join("data"), PathBuf::from);
    if !data.is_dir() {
        let advice =
            format!("get it as {} says, or name its folder in {DATA_VARIABLE}", study.join("README.md").display());
        return Err(Error::input(data.display(), "the study's outside data is not here", advice));
    }
    Ok(data)
}

fn runs_folder(study: &Path) -> Result<PathBuf> {
    let absolute = study.canonicalize().on_file("open", study)?;
    let name = absolute.file_name().unwrap_or_default().to_string_lossy();
    Ok(Lab::around(study)?.root.join(format!("results/scratch/{name}-runs")))
}

impl<'a> Scope<'a> {
    fn versions(&self) -> impl Iterator<Item = &'a Version> + use<'a> {
        self.benchmarks.iter().flat_map(|benchmark| &benchmark.main.matrix.versions)
    }
}
