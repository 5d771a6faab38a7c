//! Experiments that ask their question of a finished run, rather than of models. Their `experiment.toml` has a `study` key.

mod gate_cost;
mod gate_payoff;
mod gate_plots;
mod recorded;
mod revival;

use std::collections::BTreeMap;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use nxlab_core::error::{Doing, Error, Result};
use nxlab_core::event::Listener;
use nxlab_core::files::{create_folder, folder_of, sha256, write_whole};
use nxlab_core::lab::Lab;
use nxlab_core::text::Text;
use nxlab_engine::record::{Provenance, numbered_folder};
use nxlab_exec::sandbox::Sandbox;
use nxlab_exec::substrate::{Releases, Setup};
use nxlab_gate::{Mode, gate};
use nxlab_report::{Formats, Product};
use serde::{Deserialize, Serialize};

const FILE: &str = "study.json";
const FORMAT: u32 = 1;
const MANUAL: &str = "docs/experiments.md";

#[derive(Clone, Copy, Deserialize, Serialize)]
#[serde(rename_all = "kebab-case")]
enum Kind {
    Revival,
    GateCost,
    GatePayoff,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Extent {
    Whole,
    /// Of a study that runs the gate: enough for the first rows of its first table.
    FirstPart,
}

/// What a study may use.
pub struct Means<'a> {
    pub formats: &'a Formats,
    pub extent: Extent,
    /// Asked for only by a study that runs code.
    pub sandbox: &'a (dyn Fn() -> Result<Sandbox> + Sync),
    pub jobs: Option<NonZeroUsize>,
    pub may_install: bool,
    pub listener: Listener<'a>,
}

impl Means<'_> {
    fn setup<'a>(&self, sandbox: &'a Sandbox, mode: Mode) -> Setup<'a> {
        Setup { sandbox, platforms: gate::platforms(mode), releases: Releases::new(), may_install: self.may_install }
    }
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

    pub fn runs_the_gate(&self) -> bool {
        !matches!(self.kind, Kind::Revival)
    }

    pub fn run(&self, means: &Means) -> Result<Product> {
        match self.kind {
            Kind::Revival => revival::run(&self.text, &self.folder, means.formats),
            Kind::GateCost => gate_cost::run(&self.text, &self.folder, means),
            Kind::GatePayoff => gate_payoff::run(&self.text, &self.folder, means),
        }
    }

    /// To be asked before a study runs, which may take an hour.
    pub fn check_room(out: &Path) -> Result<()> {
        if out.is_file() || out.read_dir().is_ok_and(|mut entries| entries.next().is_some()) {
            let advice = "give --out a new one: nothing is ever overwritten";
            return Err(Error::input(out.display(), "this is no empty folder", advice));
        }
        Ok(())
    }

    /// Into a new folder, which it returns.
    pub fn write(&self, product: &Product, out: Option<PathBuf>, sandboxed: bool) -> Result<PathBuf> {
        let (lab, absolute) =
            (Lab::around(&self.folder)?.root, self.folder.canonicalize().on_file("open", &self.folder)?);
        let experiment = absolute.file_name().unwrap_or_default().to_string_lossy().into_owned();
        let out = out.map_or_else(|| numbered_folder(&lab.join("results/scratch"), &experiment), Ok)?;
        Self::check_room(&out)?;
        create_folder(&out)?;
        product.files.iter().try_for_each(|(name, bytes)| write_whole(&out.join(name), bytes))?;
        let listing = Listing {
            format: FORMAT,
            study: self.kind,
            experiment,
            provenance: Provenance::new(&self.folder, &lab, &out, sandboxed)?,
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
