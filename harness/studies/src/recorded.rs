//! A finished run's live versions and targets, set out in a temporary lab for the real gate.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use nxlab_core::error::{Doing, Error, Result};
use nxlab_core::files::write_whole;
use nxlab_core::lab::{Lab, check_name};
use nxlab_engine::record::{Dataset, Manifest, Source};
use nxlab_exec::language::Language;
use nxlab_stats::Version;
use tempfile::TempDir;

pub struct Recorded {
    pub dataset: Dataset,
    /// By version.
    code: HashMap<String, String>,
    /// Where the targets are.
    lab: PathBuf,
    scratch: TempDir,
}

impl Recorded {
    /// `study` is the folder of the study that names the `run`.
    pub fn read(study: &Path, run: &Path) -> Result<Self> {
        let run = study.join(run);
        let dataset = Dataset::read(&run)?.with_further_tables(&run)?;
        let sources = Manifest::of_finished_run(&run)?.and(Source::all_in(&run)?).ok_or_else(|| {
            Error::input(run.display(), "there is no run's code.jsonl here", "name a folder that `nxlab run` made")
        })?;
        let code = sources.into_iter().filter_map(|(version, source)| Some((version, source.code?))).collect();
        let scratch = tempfile::Builder::new().prefix("nxlab-study-").tempdir().doing("create a temporary folder")?;
        Ok(Self { dataset, code, lab: Lab::around(study)?.root, scratch })
    }

    pub fn language(&self, version: &Version) -> Result<Language> {
        Language::named(&version.language, &version.name)
    }

    /// In the lab called `lab`, with no corpus and at most so many of its edge cases. Returns its folder.
    pub fn copy_target(&self, lab: &str, name: &str, edge_cases: Option<usize>) -> Result<PathBuf> {
        check_name("the run", name)?;
        let (mut own, from) = (Lab::new(self.lab.clone()), format!("targets/{name}"));
        let source = own.source_of(&from).ok_or_else(|| own.unknown("the run", "targets", name, ""))?;
        let to = self.scratch.path().join(lab).join(&from);
        let code =
            Language::extensions().into_iter().flat_map(|it| [format!("reference.{it}"), format!("checks.{it}")]);
        for file in code.chain(["problem.toml".to_owned()]) {
            let Some(mut text) = own.read(source, &format!("{from}/{file}"))? else { continue };
            if let Some(kept) = edge_cases.filter(|_| file == "problem.toml") {
                let mut table: toml::Table = text.toml("docs/targets.md")?;
                table
                    .get_mut("edge_cases")
                    .and_then(toml::Value::as_array_mut)
                    .into_iter()
                    .for_each(|all| all.truncate(kept));
                text.content = table.to_string();
            }
            write_whole(&to.join(file), text.content)?;
        }
        Ok(to)
    }

    pub fn lab_called(&self, lab: &str) -> PathBuf {
        self.scratch.path().join(lab)
    }

    /// As a user's file. A `remark` is added as a comment, which makes its build a new one.
    pub fn save(&self, version: &Version, remark: Option<&str>) -> Result<PathBuf> {
        let language = self.language(version)?;
        let code = self.code.get(&version.name);
        let code =
            code.ok_or_else(|| Error::input(&version.name, "code.jsonl lacks this version", "restore the file"))?;
        let comment =
            remark.map(|remark| format!("{} {remark}\n", if language == Language::PYTHON { "#" } else { "//" }));
        let name = format!("versions/{}{}.{}", version.row, remark.unwrap_or_default(), language.extension);
        let path = self.scratch.path().join(name);
        write_whole(&path, format!("{code}\n{}", comment.unwrap_or_default())).map(|()| path)
    }
}
