//! A finished run's versions and targets, set out in temporary labs for the real gate.

use std::path::{Path, PathBuf};

use nxlab_api::{Analysis, AnalyzeOptions, Version, analyze};
use nxlab_core::error::{Doing, Error, Result};
use nxlab_core::files::write_whole;
use nxlab_core::lab::{Lab, check_name};
use nxlab_core::text::Text;
use nxlab_exec::language::Language;
use nxlab_gate::GateTarget;
use tempfile::TempDir;

pub struct RecordedRun {
    pub analysis: Analysis,
    /// The lab that holds the run's targets.
    lab: PathBuf,
    scratch: TempDir,
}

impl RecordedRun {
    /// `study` is the folder of the study that names the `run`.
    pub fn read(study: &Path, run: &Path) -> Result<Self> {
        let run = study.join(run);
        let analysis = analyze(&AnalyzeOptions::new(&run))?;
        if !run.join("manifest.json").is_file() || !run.join("code.jsonl").is_file() {
            let advice = "name a folder that `nxlab run` made";
            return Err(Error::input(run.display(), "there is no run's code.jsonl here", advice));
        }
        let scratch = tempfile::Builder::new().prefix("nxlab-study-").tempdir().doing("create a temporary folder")?;
        Ok(Self { analysis, lab: Lab::around(study)?.root, scratch })
    }

    /// The temporary lab of this name.
    pub fn scratch_lab(&self, lab: &str) -> PathBuf {
        self.scratch.path().join(lab)
    }

    /// Copies a target into a temporary lab, with no corpus and at most so many edge cases. Returns its folder there.
    pub fn copy_target(&self, lab: &str, name: &str, max_edge_cases: Option<usize>) -> Result<PathBuf> {
        check_name("the run", name)?;
        let mut original = Lab::new(self.lab.clone());
        let target = format!("targets/{name}");
        let source = original.source_of(&target).ok_or_else(|| original.unknown("the run", "targets", name, ""))?;
        let copy = self.scratch_lab(lab).join(&target);

        let mut files = vec!["problem.toml".to_owned()];
        for extension in Language::extensions() {
            files.push(format!("reference.{extension}"));
            files.push(format!("checks.{extension}"));
        }
        for file in files {
            let Some(text) = original.read(source, &format!("{target}/{file}"))? else { continue };
            let content = match max_edge_cases {
                Some(count) if file == "problem.toml" => with_first_edge_cases(&text, count)?,
                _ => text.content,
            };
            write_whole(&copy.join(file), content)?;
        }
        Ok(copy)
    }

    /// Saves a version as a user's file. A `remark` is added as a comment, which makes its build a new one.
    pub fn save(&self, version: &Version, remark: Option<&str>) -> Result<PathBuf> {
        let language = language_of(version)?;
        let Some(code) = &version.code else {
            return Err(Error::input(&version.name, "code.jsonl lacks this version", "restore the file"));
        };
        let mut content = format!("{code}\n");
        if let Some(remark) = remark {
            let marker = if language == Language::PYTHON { "#" } else { "//" };
            content.push_str(&format!("{marker} {remark}\n"));
        }
        // A version's name comes from a file that anyone may have edited, so its position names the file.
        let position = self.analysis.versions.element_offset(version).expect("it is one of this run's versions");
        let name = format!("versions/{position}{}.{}", remark.unwrap_or_default(), language.extension);
        let path = self.scratch.path().join(name);
        write_whole(&path, content)?;
        Ok(path)
    }
}

pub fn language_of(version: &Version) -> Result<Language> {
    Language::named(&version.language, &version.name)
}

/// Whether it was judged, and failed no input of the run.
pub fn is_right(version: &Version) -> bool {
    version.failed_inputs.as_ref().is_some_and(Vec::is_empty)
}

fn with_first_edge_cases(problem: &Text, count: usize) -> Result<String> {
    let mut table: toml::Table = problem.toml("docs/targets.md")?;
    if let Some(toml::Value::Array(edge_cases)) = table.get_mut("edge_cases") {
        edge_cases.truncate(count);
    }
    Ok(table.to_string())
}

/// Opens a target for the gate under its experiment's rules, since those said which of the versions are right.
pub fn open_target(folder: &Path) -> Result<GateTarget> {
    let mut target = GateTarget::open(folder)?;
    target.problem.judge_as_an_experiment();
    Ok(target)
}
