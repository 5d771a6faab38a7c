//! Writes each model's results as EvalPlus does, for the scripts that read its `_eval_results.json`.

use std::collections::HashMap;
use std::io::{self, BufWriter, Write};
use std::path::Path;

use itertools::Itertools;
use nxlab_core::error::{Doing, Result};
use nxlab_core::files::write_whole_with;
use nxlab_core::problem::BenchmarkTask;
use nxlab_engine::experiment::Experiment;
use nxlab_engine::record::{Record, SampleVerdict, SetVerdict, VersionCode};
use serde_json::json;

const FOLDER: &str = "evalplus";

struct JudgedSample<'a> {
    task_id: &'a str,
    task: &'a BenchmarkTask,
    code: &'a str,
    verdict: &'a SampleVerdict,
}

/// Writes nothing unless the experiment is on a benchmark. `sources` has one for each version.
pub fn save_evalplus_results(
    folder: &Path,
    experiment: &Experiment,
    record: &Record,
    sources: &[VersionCode],
) -> Result<()> {
    let Some(md5) = &experiment.benchmark_md5 else { return Ok(()) };
    let problems: HashMap<&str, _> = experiment.problems.iter().map(|problem| (&*problem.name, problem)).collect();
    let mut by_model: HashMap<&str, Vec<JudgedSample>> = HashMap::new();
    for (version, source) in record.versions.iter().zip(sources) {
        let (Some(task), Some(verdict)) = (&problems[&*version.problem].benchmark, &version.verdict) else { continue };
        let code = source.code.as_deref().unwrap_or_default();
        by_model.entry(&version.model).or_default().push(JudgedSample {
            task_id: &version.problem,
            task,
            code,
            verdict,
        });
    }
    for (model, samples) in by_model {
        let path = folder.join(FOLDER).join(format!("{model}_eval_results.json"));
        write_whole_with(&path, |file| write_results(BufWriter::new(file), md5, &samples).on_file("write", &path))?;
    }
    Ok(())
}

/// An input may hold `Infinity`, which Python reads and serde can't write. So the text is joined here.
fn write_results(mut out: impl Write, md5: &str, samples: &[JudgedSample]) -> io::Result<()> {
    let date = jiff::Timestamp::now().strftime("%Y-%m-%d %H:%M");
    let tasks = samples.chunk_by(|a, b| a.task_id == b.task_id).map(|of_one_task| {
        format!("{}: [{}]", json!(of_one_task[0].task_id), of_one_task.iter().map(JudgedSample::json).join(", "))
    });
    writeln!(out, r#"{{"date": "{date}", "hash": "{md5}", "eval": {{{}}}}}"#, tasks.format(",\n"))?;
    out.flush()
}

impl JudgedSample<'_> {
    fn json(&self) -> String {
        let SampleVerdict { base, plus } = self.verdict;
        let fields = [
            ("task_id", json!(self.task_id).to_string()),
            ("solution", json!(self.code).to_string()),
            ("base_status", json!(base.status).to_string()),
            ("plus_status", json!(plus.status).to_string()),
            ("base_fail_tests", self.first_failed_input(base)),
            ("plus_fail_tests", self.first_failed_input(plus)),
        ];
        format!("{{{}}}", fields.iter().map(|(key, value)| format!(r#""{key}": {value}"#)).join(", "))
    }

    /// Returns a list of at most one input, as EvalPlus does by default.
    fn first_failed_input(&self, verdict: &SetVerdict) -> String {
        format!("[{}]", verdict.first_failure.map_or("", |input| &self.task.input_texts[input]))
    }
}
