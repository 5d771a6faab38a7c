//! Reads a samples file, which holds one model's attempts at a benchmark.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use nxlab_core::error::{Error, Result};
use nxlab_core::files::sha256;
use nxlab_core::lab::check_name;
use nxlab_core::problem::Problem;
use nxlab_core::text::{excerpt, json_line};
use nxlab_exec::language::Language;
use nxlab_generate::Reply;
use serde::Deserialize;

use super::{Benchmark, MANUAL, name_of, read_lines};

pub struct ModelSamples {
    /// This is the file's name without its extensions.
    pub model: String,
    /// These are in the file's order.
    pub samples: Vec<Sample>,
    /// This is the SHA-256 of the file's text.
    pub hash: String,
}

pub struct Sample {
    /// Its `reply` is the whole code, for a sample that runs as it stands.
    pub reply: Reply,
    pub runs_as_it_stands: bool,
}

/// Other tools add keys of their own, which are ignored.
#[derive(Deserialize)]
struct Line {
    task_id: String,
    solution: Option<String>,
    completion: Option<String>,
    reply: Option<String>,
}

impl ModelSamples {
    /// Each file is one model. With `extracts`, no sample runs as it stands.
    pub fn read_all(paths: impl Iterator<Item = PathBuf>, benchmark: &Benchmark, extracts: bool) -> Result<Vec<Self>> {
        let mut models: Vec<Self> = Vec::new();
        for path in paths {
            let samples = Self::read(&path, benchmark, extracts)?;
            let place = path.display().to_string();
            check_name(&place, &samples.model)?;
            if models.iter().any(|earlier| earlier.model == samples.model) {
                let cause = format!("an earlier file is also called `{}`", samples.model);
                return Err(Error::input(place, cause, "name each file after its model"));
            }
            models.push(samples);
        }
        Ok(models)
    }

    fn read(path: &Path, benchmark: &Benchmark, extracts: bool) -> Result<Self> {
        let text = read_lines(path, "give a samples file, with one line for each sample")?;
        let problems: HashMap<&str, &Problem> = benchmark.problems.iter().map(|found| (&*found.name, found)).collect();
        let mut counts: HashMap<&str, u32> = HashMap::new();
        let mut samples = Vec::new();
        for (place, line) in text.filled_lines() {
            let line: Line = json_line(&place, line, MANUAL)?;
            let Some(problem) = problems.get(line.task_id.as_str()) else {
                return Err(unknown_task(&place, &line.task_id, benchmark));
            };
            let count = counts.entry(&problem.name).or_default();
            let mut sample = line.into_sample(problem, *count, &place)?;
            sample.runs_as_it_stands &= !extracts;
            samples.push(sample);
            *count += 1;
        }
        if samples.is_empty() {
            return Err(Error::input(path.display(), "there are no samples here", "give a line for each sample"));
        }
        Ok(Self { model: name_of(path), samples, hash: sha256(&text.content) })
    }
}

impl Sample {
    /// Code that is no model's, such as a reference.
    pub fn of_code(code: &str) -> Self {
        Self { reply: Reply { reply: code.to_owned(), ..Reply::default() }, runs_as_it_stands: true }
    }
}

impl Line {
    /// As in EvalPlus, a `solution` comes before a `completion`.
    fn into_sample(self, problem: &Problem, number: u32, place: &str) -> Result<Sample> {
        let (text, runs_as_it_stands) = match (self.solution, self.completion, self.reply) {
            (Some(solution), ..) => (solution, true),
            (None, Some(completion), _) => (problem.spec.clone() + &completion, true),
            (None, None, Some(reply)) => (reply, false),
            (None, None, None) => {
                let advice = format!("give it one of them; {MANUAL} says what each means");
                return Err(Error::input(place, "this line has no `solution`, `completion` or `reply`", advice));
            }
        };
        let reply = Reply {
            problem: self.task_id,
            language: Language::PYTHON.name.to_owned(),
            sample: number,
            reply: text,
            ..Reply::default()
        };
        reply.check_size(place)?;
        Ok(Sample { reply, runs_as_it_stands })
    }
}

fn unknown_task(place: &str, task_id: &str, benchmark: &Benchmark) -> Error {
    let cause = format!("{} has no task `{}`", benchmark.name, excerpt(task_id, 100));
    let example = &benchmark.problems[0].name;
    Error::input(
        place,
        cause,
        format!("check that the samples are for this benchmark, whose tasks are like `{example}`"),
    )
}
