//! `nxlab portfolio`

use std::path::PathBuf;

use nxlab_core::error::Result;
use nxlab_engine::experiment::DEFAULT_SEED;
use nxlab_portfolio::{CalibrationRequest, PortfolioRequest, advise};

use super::exit::Exit;
use super::print;

/// Advise which engineering practices pay, for one project and one generator
#[derive(clap::Args)]
pub struct Portfolio {
    /// The project's budget and answers, such as examples/payments.toml. --scan works without it
    #[arg(value_name = "PROJECT.toml", required_unless_present = "scan")]
    project: Option<PathBuf>,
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
    /// Also print every practice with its figures, their overlap, and the risks
    #[arg(long)]
    details: bool,
    /// Print the portfolio as JSON
    #[arg(long)]
    json: bool,
}

impl Portfolio {
    pub fn execute(self) -> Result<Exit> {
        let calibration = match (self.calibration, self.model) {
            (Some(folder), Some(model)) => Some(CalibrationRequest { folder, model }),
            _ => None,
        };
        let advice = advise(&PortfolioRequest {
            project: self.project,
            catalogue: self.catalog,
            scan: self.scan,
            calibration,
            seed: self.seed,
        })?;
        if let Some(out) = &self.out {
            advice.write(out)?;
        }
        if self.json {
            print(advice.json())?;
        } else {
            let about_plots = match &self.out {
                Some(out) => format!("The plots are in {}", out.join("plots").display()),
                None if self.details => "--out DIR writes plots.".to_owned(),
                None => "--details has every practice, and --out DIR writes plots.".to_owned(),
            };
            print(format_args!("{}\n{about_plots}", advice.text(self.details)))?;
        }
        Ok(Exit::Done)
    }
}
