//! `nxlab show`

use std::path::PathBuf;

use nxlab_core::error::{Error, Result};
use nxlab_core::text::{excerpt, nearest};
use nxlab_engine::record::{DEFAULT_EXAMPLES, VersionDetails};
use nxlab_report::Account;
use nxlab_stats::{Matrix, Version};
use serde_json::json;

use super::{print, read_whole_matrix};
use crate::commands::exit::Exit;

/// Show one version of a run: its smallest failing inputs, the compiler's message, its code and its raw reply
#[derive(clap::Args)]
pub struct Show {
    /// The run's folder, or any that `analyze` reads
    run: PathBuf,
    /// Its name in versions.csv: PROBLEM/MODEL/LANGUAGE/SAMPLE
    version: String,
    /// How many inputs to show
    #[arg(long, value_name = "N", default_value_t = DEFAULT_EXAMPLES)]
    inputs: usize,
    /// Print it as JSON
    #[arg(long)]
    json: bool,
}

impl Show {
    pub fn execute(self) -> Result<Exit> {
        let (dataset, manifest) = read_whole_matrix(&self.run)?;
        let matrix = &dataset.matrix;
        let entry = matrix.versions.iter().find(|entry| entry.name == self.version.trim());
        let entry = entry.ok_or_else(|| self.unknown(matrix))?;
        let all_details =
            VersionDetails::read(&self.run, manifest.as_ref(), &dataset, std::slice::from_ref(entry), self.inputs)?;
        if self.json {
            let mut printed = json!(all_details[0]);
            printed["facts"] = json!(matrix.table.json()[entry.row]);
            print(printed)?;
        } else {
            print(Account::new(matrix, entry, &all_details[0], usize::MAX).text(&entry.name))?;
        }
        Ok(Exit::Done)
    }

    fn unknown(&self, matrix: &Matrix) -> Error {
        let names = || matrix.versions.iter().map(|Version { name, .. }| name);
        let advice = match names().find(|name| name.contains(&self.version)).or_else(|| nearest(&self.version, names()))
        {
            Some(near) => format!("did you mean `{}`? versions.csv lists them all", excerpt(near, 500)),
            None => format!("versions.csv lists them, starting with `{}`", excerpt(&matrix.versions[0].name, 500)),
        };
        Error::input(self.run.display(), format!("there is no version `{}`", excerpt(&self.version, 500)), advice)
    }
}
