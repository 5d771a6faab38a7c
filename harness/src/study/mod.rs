//! Experiments that ask their question of a finished run, rather than of models. Their `experiment.toml` has a `study` key.

mod revival;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::error::{Doing, Error, Result};
use crate::files::{create_folder, folder_of, sha256, write_whole};
use crate::lab::Lab;
use crate::record::{Provenance, numbered_folder};
use crate::report::{Formats, Product};
use crate::text::Text;

const FILE: &str = "study.json";
const FORMAT: u32 = 1;
const MANUAL: &str = "docs/experiments.md";

#[derive(Clone, Copy, Deserialize, Serialize)]
#[serde(rename_all = "kebab-case")]
enum Kind {
    Revival,
}

pub struct Study {
    kind: Kind,
    folder: PathBuf,
    text: Text,
}

/// `study.json`, which is written last.
#[derive(Serialize, Deserialize)]
pub struct Listing {
    format: u32,
    study: Kind,
    pub experiment: String,
    #[serde(flatten)]
    pub provenance: Provenance,
    hashes: BTreeMap<String, String>,
    tables: Vec<String>,
}

impl Study {
    /// `None` for any other kind of experiment. `path` is its folder, or its `experiment.toml`.
    pub fn at(path: &Path) -> Result<Option<Self>> {
        #[derive(Deserialize)]
        struct Stamp {
            study: Option<Kind>,
        }
        let folder = folder_of(path);
        let Some(text) = Text::read(&folder.join("experiment.toml"))? else {
            return Ok(None);
        };
        Ok(text.toml::<Stamp>(MANUAL)?.study.map(|kind| Self { kind, folder, text }))
    }

    pub fn run(&self, formats: &Formats) -> Result<Product> {
        match self.kind {
            Kind::Revival => revival::run(&self.text, &self.folder, formats),
        }
    }

    /// Into a new folder, which it returns.
    pub fn write(&self, product: &Product, out: Option<PathBuf>) -> Result<PathBuf> {
        let (lab, absolute) =
            (Lab::around(&self.folder)?.root, self.folder.canonicalize().on_file("open", &self.folder)?);
        let experiment = absolute.file_name().unwrap_or_default().to_string_lossy().into_owned();
        let out = out.map_or_else(|| numbered_folder(&lab.join("results/scratch"), &experiment), Ok)?;
        if out.is_file() || out.read_dir().is_ok_and(|mut entries| entries.next().is_some()) {
            return Err(Error::input(
                out.display(),
                "this is no empty folder",
                "give --out a new one: nothing is ever overwritten",
            ));
        }
        create_folder(&out)?;
        product.files.iter().try_for_each(|(name, bytes)| write_whole(&out.join(name), bytes))?;
        let listing = Listing {
            format: FORMAT,
            study: self.kind,
            experiment,
            provenance: Provenance::new(&self.folder, &lab, &out, true)?,
            hashes: [("experiment.toml".to_owned(), sha256(&self.text.content))].into(),
            tables: product.tables.iter().map(|table| table.name.clone()).collect(),
        };
        write_whole(&out.join(FILE), serde_json::to_string_pretty(&listing).doing("encode study.json")? + "\n")
            .map(|()| out)
    }
}

impl Listing {
    /// `None` where the folder holds no study.
    pub fn read(folder: &Path) -> Result<Option<Self>> {
        let Some(text) = Text::read(&folder.join(FILE))? else {
            return Ok(None);
        };
        let damaged =
            |error| Error::input(&text.origin, format!("this is not a study's listing: {error}"), "restore the file");
        let json: serde_json::Value = serde_json::from_str(&text.content).map_err(damaged)?;
        if let Some(format) = json["format"].as_u64().filter(|&format| format > FORMAT.into()) {
            let fault = format!("the study has format {format}, and this nxlab reads up to format {FORMAT}");
            return Err(Error::input(&text.origin, fault, "use a newer nxlab"));
        }
        serde_json::from_value(json).map(Some).map_err(damaged)
    }
}
