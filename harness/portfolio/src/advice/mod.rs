//! The portfolio as advice that a team lead can act on: as text, as JSON and as a folder with plots.

mod grounds;
mod practices;
mod summary;
pub mod wording;

use std::path::Path;

use itertools::Itertools;
use nxlab_core::error::Result;
use nxlab_engine::record::write_analysis;
use serde::Serialize;
use serde_json::json;

use crate::portfolio::SolvedPortfolio;
use crate::scan::RepositoryScan;
use crate::{Calibration, PortfolioInputs, PortfolioRequest, plots};
use wording::paragraphs;

const LEGEND: &str =
    "Each number is measured (m), given (g) or provisional (p). A result is as firm as its weakest input.";

/// The best portfolio, and all that it rests on. It serialises to the JSON that docs/portfolio.md describes.
#[derive(Serialize)]
pub struct Advice {
    #[serde(flatten)]
    portfolio: SolvedPortfolio,
    inputs: PortfolioInputs,
    scan: Option<RepositoryScan>,
    calibration: Option<Calibration>,
    notes: Vec<String>,
    #[serde(skip)]
    request: PortfolioRequest,
}

impl Advice {
    pub(crate) fn new(
        request: &PortfolioRequest,
        inputs: PortfolioInputs,
        scan: Option<RepositoryScan>,
        calibration: Option<Calibration>,
    ) -> Self {
        let mut notes = Vec::new();
        if let Some(calibration) = &calibration {
            notes.extend(grounds::beyond_model(calibration));
            notes.extend_from_slice(&calibration.notes);
        }
        if let Some(scan) = &scan {
            notes.extend_from_slice(&scan.notes);
        }
        notes.extend_from_slice(&inputs.notes);
        Self {
            portfolio: SolvedPortfolio::new(&inputs, request.seed),
            inputs,
            scan,
            calibration,
            notes: notes.into_iter().unique().collect(),
            request: request.clone(),
        }
    }

    /// The advice for a terminal.
    pub fn text(&self) -> String {
        let mut sections = vec![paragraphs(summary::lines(self), "")];
        sections.extend(practices::ranking(&self.portfolio));
        sections.push(practices::verdicts(self));
        sections.push(practices::overlap(&self.portfolio));
        sections.push(grounds::risks(self));
        sections.extend(self.scan.as_ref().map(grounds::scanned));
        sections.extend(self.calibration.as_ref().and_then(grounds::measured));
        sections.extend(grounds::notes(self));
        sections.push(paragraphs([LEGEND.to_owned()], ""));
        sections.join("\n\n")
    }

    /// Writes `portfolio.json` and `plots/` into `folder`. It replaces an earlier portfolio there, and nothing else.
    pub fn write(&self, folder: &Path) -> Result<()> {
        let mut files = plots::all(&self.portfolio, &self.request.title())?;
        files.push(("portfolio.json".to_owned(), format!("{:#}\n", json!(self)).into_bytes()));
        write_analysis(folder, &json!({"seed": self.request.seed}), &files)
    }

    /// The warning with which the text opens, if some of the work is beyond the calibrated model.
    fn beyond_model(&self) -> Option<String> {
        grounds::beyond_model(self.calibration.as_ref()?)
    }
}
