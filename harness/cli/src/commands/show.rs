//! `nxlab show`

use std::path::PathBuf;

use nxlab_api::workflow::stored::StoredRun;
use nxlab_core::error::{Error, Result};
use nxlab_core::text::{excerpt, nearest};
use nxlab_engine::record::{DEFAULT_EXAMPLES, StoredDetails};
use nxlab_report::tables::facts;
use nxlab_report::{Account, Extent, listing};
use nxlab_stats::Matrix;
use serde_json::json;

use super::exit::Exit;
use super::print;

/// List the versions of a run, or show one: its smallest failing inputs, the compiler's message, its code and its reply
#[derive(clap::Args)]
pub struct Show {
    /// The run's folder, or any that `analyze` reads
    run: PathBuf,
    /// Its name in the list: PROBLEM/MODEL/LANGUAGE/SAMPLE
    version: Option<String>,
    /// How many inputs to show
    #[arg(long, value_name = "N", default_value_t = DEFAULT_EXAMPLES)]
    inputs: usize,
    /// Print it as JSON
    #[arg(long)]
    json: bool,
}

impl Show {
    pub fn execute(self) -> Result<Exit> {
        match &self.version {
            Some(name) => self.show(name)?,
            None => self.list()?,
        }
        Ok(Exit::Done)
    }

    fn list(&self) -> Result<()> {
        let matrix = StoredRun::read(&self.run)?.dataset.matrix;
        if self.json {
            print(json!({"versions": facts::versions(&matrix, &matrix.versions).json()}))
        } else {
            print(listing(&matrix.versions))
        }
    }

    fn show(&self, name: &str) -> Result<()> {
        let StoredRun { dataset, manifest, .. } = StoredRun::read_whole(&self.run)?;
        let matrix = &dataset.matrix;
        let Some(version) = matrix.versions.iter().find(|version| version.name == name.trim()) else {
            return Err(self.unknown_version(name, matrix));
        };
        let details = StoredDetails::read(&self.run, manifest.as_ref(), &dataset)?.with_examples(version, self.inputs);
        if self.json {
            let mut printed = json!(details);
            printed["facts"] = json!(facts::versions(matrix, std::slice::from_ref(version)).json()[0]);
            print(printed)
        } else {
            print(Account::new(version, &details, Extent::WHOLE).text(&version.name))
        }
    }

    fn unknown_version(&self, name: &str, matrix: &Matrix) -> Error {
        let names = matrix.versions.iter().map(|version| &version.name);
        let containing = names.clone().find(|known| known.contains(name));
        let advice = match containing.or_else(|| nearest(name, names)) {
            Some(near) => format!("did you mean `{}`? Leave the name out to list them all", excerpt(near, 500)),
            None => "leave the name out to list them all".to_owned(),
        };
        Error::input(self.run.display(), format!("there is no version `{}`", excerpt(name, 500)), advice)
    }
}
