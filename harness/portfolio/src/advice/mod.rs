//! The portfolio as advice that a team lead can act on: as text, as JSON and as a folder with plots.

mod brief;
mod grounds;
mod practices;
mod scanned;
mod summary;
pub mod wording;

use std::path::Path;

use itertools::Itertools;
use nxlab_core::error::Result;
use nxlab_engine::record::write_analysis;
use serde::Serialize;
use serde_json::{Value, json};

use crate::portfolio::{HumanHours, SolvedPortfolio, to_adopt};
use crate::scan::RepositoryScan;
use crate::{Calibration, PortfolioInputs, PortfolioRequest, plots};
use wording::paragraphs;

const LEGEND: &str = "(m) is measured, (g) is given by you, and (p) is provisional: a default or a guess. A result is \
                      as firm as its weakest input.";

/// All that the advice rests on.
#[derive(Serialize)]
pub struct Advice {
    inputs: PortfolioInputs,
    scan: Option<RepositoryScan>,
    /// What the advice would be without the scan's signals and size, if there is a scan.
    adopt_without_scan: Option<Vec<String>>,
    calibration: Option<Calibration>,
    notes: Vec<String>,
    #[serde(skip)]
    request: PortfolioRequest,
}

/// The JSON that docs/portfolio.md describes.
#[derive(Serialize)]
struct AdviceJson<'a> {
    adopt: &'a [String],
    #[serde(flatten)]
    portfolio: &'a SolvedPortfolio,
    #[serde(flatten)]
    grounds: &'a Advice,
}

impl Advice {
    pub(crate) fn new(
        request: &PortfolioRequest,
        inputs: PortfolioInputs,
        inputs_without_scan: Option<PortfolioInputs>,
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
        if request.project.is_none() {
            notes.push("With no project file, there is no budget, and the stakes and the like are average.".to_owned());
        }
        notes.extend_from_slice(&inputs.notes);
        Self {
            inputs,
            scan,
            adopt_without_scan: inputs_without_scan.as_ref().map(to_adopt),
            calibration,
            notes: notes.into_iter().unique().collect(),
            request: request.clone(),
        }
    }

    /// The advice for a terminal.
    pub fn text(&self, with_details: bool) -> String {
        let portfolio = self.solve(HumanHours::Charged);
        let mut sections = brief::sections(self, &portfolio);
        sections.extend(self.scan.as_ref().map(|scan| scanned::section(self, scan, &portfolio)));
        if with_details {
            sections.extend(summary::section(&portfolio));
            sections.extend(practices::ranking(&portfolio));
            sections.push(practices::verdicts(self, &portfolio));
            sections.push(practices::overlap(&portfolio));
            sections.push(grounds::risks(self, &portfolio));
            sections.extend(self.calibration.as_ref().and_then(grounds::measured));
        }
        sections.extend(grounds::notes(self));
        sections.push(paragraphs([LEGEND.to_owned()], ""));
        sections.join("\n\n")
    }

    pub fn json(&self) -> Value {
        let portfolio = &self.solve(HumanHours::Free);
        json!(AdviceJson { adopt: &portfolio.after_human_hours.chosen, portfolio, grounds: self })
    }

    /// Writes `portfolio.json` and `plots/` into `folder`. It replaces an earlier portfolio there, and nothing else.
    pub fn write(&self, folder: &Path) -> Result<()> {
        let mut files = plots::all(&self.solve(HumanHours::Charged), &self.request.title())?;
        files.push(("portfolio.json".to_owned(), format!("{:#}\n", self.json()).into_bytes()));
        write_analysis(folder, &json!({"seed": self.request.seed}), &files)
    }

    fn solve(&self, hours: HumanHours) -> SolvedPortfolio {
        SolvedPortfolio::new(&self.inputs, hours, self.request.seed)
    }

    /// The warning with which the text opens, if some of the work is beyond the calibrated model.
    fn beyond_model(&self) -> Option<String> {
        grounds::beyond_model(self.calibration.as_ref()?)
    }
}
