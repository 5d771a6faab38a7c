//! `nxlab portfolio`

use std::path::PathBuf;

use nxlab_core::error::Result;
use nxlab_engine::experiment::DEFAULT_SEED;
use nxlab_engine::record::write_analysis;
use nxlab_portfolio::Advice;
use nxlab_portfolio::{Calibration, Catalogue, Inputs, Project, Scan};
use serde_json::json;

use super::print;
use crate::commands::exit::Exit;

/// Advise which engineering practices pay, for one project and one generator
#[derive(clap::Args)]
pub struct Portfolio {
    /// The project's budget and answers, such as examples/payments.toml
    #[arg(value_name = "PROJECT.toml")]
    project: PathBuf,
    /// Your own failure modes and practices, in place of the built-in ones
    #[arg(long, alias = "catalogue", value_name = "FILE")]
    catalog: Option<PathBuf>,
    /// Measure the signals and the size of the work in this repository
    #[arg(long, value_name = "DIR")]
    scan: Option<PathBuf>,
    /// Take measurements from this run or analysis, such as results/ladder
    #[arg(long, value_name = "RUN", requires = "model")]
    calibration: Option<PathBuf>,
    /// The generator whose measurements to take
    #[arg(long, value_name = "NAME", requires = "calibration")]
    model: Option<String>,
    /// Write the plots and the JSON here too. An earlier portfolio there is replaced
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// For the sensitivity's draws
    #[arg(long, default_value_t = DEFAULT_SEED)]
    seed: u64,
    /// Print the portfolio as JSON
    #[arg(long)]
    json: bool,
}

impl Portfolio {
    pub fn execute(self) -> Result<Exit> {
        let catalogue = Catalogue::load(self.catalog.as_deref())?;
        let project = Project::load(&self.project, &catalogue)?;
        let scan = self.scan.as_deref().map(Scan::of).transpose()?;
        let language = scan.as_ref().map(|scan| scan.language.as_str());
        let calibration = self.calibration.as_ref().zip(self.model.as_ref());
        let calibration =
            calibration.map(|(run, model)| Calibration::load(run, model, &project, language)).transpose()?;
        let inputs = Inputs::new(&project, &catalogue, scan.as_ref(), calibration.as_ref())?;
        let advice = Advice::new(nxlab_portfolio::Portfolio::new(&inputs, self.seed), inputs, scan, calibration);
        if let Some(out) = &self.out {
            let name = self.project.file_stem().unwrap_or_default().to_string_lossy();
            let mut files = advice.plots(&self.model.map_or(name.to_string(), |model| format!("{name}, {model}")))?;
            files.push(("portfolio.json".to_owned(), format!("{:#}\n", json!(advice)).into_bytes()));
            write_analysis(out, &json!({"seed": self.seed}), &files, &[])?;
        }
        match (self.json, &self.out) {
            (true, _) => print(json!(advice)),
            (_, Some(out)) => {
                print(format_args!("{}\nThe plots are in {}", advice.text(), out.join("plots").display()))
            }
            _ => print(format_args!(
                "{}\n--out DIR writes plots of the marginal benefits and the overlap.",
                advice.text()
            )),
        }
        .map(|()| Exit::Done)
    }
}
