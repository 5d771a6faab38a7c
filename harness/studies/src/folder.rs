//! The folder that a study writes, and its `study.json`.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use nxlab_core::error::{Doing, Error, Result};
use nxlab_core::files::{create_folder, sha256, write_whole};
use nxlab_core::lab::Lab;
use nxlab_core::text::Text;
use nxlab_engine::record::{Provenance, check_is_empty, numbered_folder};
use nxlab_report::Product;
use serde::{Deserialize, Serialize};

use crate::{Study, StudyKind};

const FILE: &str = "study.json";
const FORMAT: u32 = 1;

/// `study.json`. It is written last, so a folder that has it is whole.
#[derive(Serialize, Deserialize)]
pub struct StudyManifest {
    format: u32,
    study: StudyKind,
    pub experiment: String,
    #[serde(flatten)]
    pub provenance: Provenance,
    hashes: BTreeMap<String, String>,
    tables: Vec<String>,
}

impl StudyManifest {
    /// `None` where the folder holds no study.
    pub fn read(folder: &Path) -> Result<Option<Self>> {
        let Some(text) = Text::read(&folder.join(FILE))? else {
            return Ok(None);
        };
        let damaged =
            |error| Error::input(&text.origin, format!("this is not a study's listing: {error}"), "restore the file");
        let json: serde_json::Value = serde_json::from_str(&text.content).map_err(damaged)?;
        if let Some(format) = json["format"].as_u64()
            && format > FORMAT.into()
        {
            let cause = format!("the study has format {format}, and this nxlab reads up to format {FORMAT}");
            return Err(Error::input(&text.origin, cause, "use a newer nxlab"));
        }
        serde_json::from_value(json).map(Some).map_err(damaged)
    }
}

/// Writes a study's files into `out`, or else a numbered folder in its lab's `results/scratch`. Returns the folder.
pub fn write(study: &Study, product: &Product, out: Option<PathBuf>, sandboxed: bool) -> Result<PathBuf> {
    let lab = Lab::around(&study.folder)?.root;
    let absolute = study.folder.canonicalize().on_file("open", &study.folder)?;
    let experiment = absolute.file_name().unwrap_or_default().to_string_lossy().into_owned();
    let out = match out {
        Some(out) => out,
        None => numbered_folder(&lab.join("results/scratch"), &experiment)?,
    };
    check_is_empty(&out)?;
    create_folder(&out)?;
    for (name, bytes) in &product.files {
        write_whole(&out.join(name), bytes)?;
    }

    let manifest = StudyManifest {
        format: FORMAT,
        study: study.kind,
        experiment,
        provenance: Provenance::new(&study.folder, &lab, &out, sandboxed)?,
        hashes: [("experiment.toml".to_owned(), sha256(&study.text.content))].into(),
        tables: product.tables.iter().map(|table| table.name.clone()).collect(),
    };
    let json = serde_json::to_string_pretty(&manifest).doing("encode study.json")?;
    write_whole(&out.join(FILE), json + "\n")?;
    Ok(out)
}
