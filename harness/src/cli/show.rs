//! `nxlab show`

use std::path::PathBuf;

use serde_json::json;

use super::{print, read_whole_matrix};
use crate::error::{Error, Exit, Result};
use crate::record::{Dossier, Entry, Matrix, USUAL_EXHIBITS};
use crate::report::Account;
use crate::text::{excerpt, nearest};

/// Show one version of a run: its smallest failing inputs, the compiler's message, its code and its raw reply
#[derive(clap::Args)]
pub struct Show {
    /// The run's folder, or any that `analyze` reads
    run: PathBuf,
    /// Its name in versions.csv: PROBLEM/MODEL/LANGUAGE/SAMPLE
    version: String,
    /// How many inputs to show
    #[arg(long, value_name = "N", default_value_t = USUAL_EXHIBITS)]
    inputs: usize,
    /// Print it as JSON
    #[arg(long)]
    json: bool,
}

impl Show {
    pub fn execute(self) -> Result<Exit> {
        let (matrix, manifest) = read_whole_matrix(&self.run)?;
        let entry = matrix.entries.iter().find(|entry| entry.name == self.version.trim());
        let entry = entry.ok_or_else(|| self.unknown(&matrix))?;
        let dossiers = Dossier::read(&self.run, manifest.as_ref(), &matrix, std::slice::from_ref(entry), self.inputs)?;
        if self.json {
            let mut printed = json!(dossiers[0]);
            printed["facts"] = json!(matrix.versions.json()[entry.row]);
            print(printed)?;
        } else {
            print(Account::new(&matrix, entry, &dossiers[0], usize::MAX).text(&entry.name))?;
        }
        Ok(Exit::Done)
    }

    fn unknown(&self, matrix: &Matrix) -> Error {
        let names = || matrix.entries.iter().map(|Entry { name, .. }| name);
        let advice = match names().find(|name| name.contains(&self.version)).or_else(|| nearest(&self.version, names()))
        {
            Some(near) => format!("did you mean `{}`? versions.csv lists them all", excerpt(near, 500)),
            None => format!("versions.csv lists them, starting with `{}`", excerpt(&matrix.entries[0].name, 500)),
        };
        Error::input(self.run.display(), format!("there is no version `{}`", excerpt(&self.version, 500)), advice)
    }
}
