//! `nxlab show`

use std::path::PathBuf;

use nxlab_api::workflow::stored::StoredRun;
use nxlab_core::error::{Error, Result};
use nxlab_core::text::{excerpt, nearest};
use nxlab_engine::record::{DEFAULT_EXAMPLES, VersionDetails};
use nxlab_report::Account;
use nxlab_report::tables::facts;
use nxlab_stats::Matrix;
use serde_json::json;

use super::exit::Exit;
use super::print;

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
        let StoredRun { dataset, manifest, .. } = StoredRun::read_whole(&self.run)?;
        let matrix = &dataset.matrix;
        let Some(version) = matrix.versions.iter().find(|version| version.name == self.version.trim()) else {
            return Err(self.unknown_version(matrix));
        };
        let chosen = std::slice::from_ref(version);
        let details = &VersionDetails::read(&self.run, manifest.as_ref(), &dataset, chosen, self.inputs)?[0];
        if self.json {
            let mut printed = json!(details);
            printed["facts"] = json!(facts::versions(matrix, chosen).json()[0]);
            print(printed)?;
        } else {
            print(Account::new(version, details, usize::MAX).text(&version.name))?;
        }
        Ok(Exit::Done)
    }

    fn unknown_version(&self, matrix: &Matrix) -> Error {
        let names = matrix.versions.iter().map(|version| &version.name);
        let containing = names.clone().find(|name| name.contains(&self.version));
        let advice = match containing.or_else(|| nearest(&self.version, names)) {
            Some(near) => format!("did you mean `{}`? versions.csv lists them all", excerpt(near, 500)),
            None => format!("versions.csv lists them, starting with `{}`", excerpt(&matrix.versions[0].name, 500)),
        };
        Error::input(self.run.display(), format!("there is no version `{}`", excerpt(&self.version, 500)), advice)
    }
}
