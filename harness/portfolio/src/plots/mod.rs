//! The portfolio's two plots.

mod benefits;
mod overlap;

use nxlab_core::error::Result;
use nxlab_report::File;
use nxlab_report::plots::{Plot, widest};

use crate::portfolio::SolvedPortfolio;

pub fn all(portfolio: &SolvedPortfolio, project_name: &str) -> Result<Vec<File>> {
    let benefits = benefits::plot(portfolio).files(project_name, None)?;
    let overlap = overlap::plot(portfolio).files(project_name, None)?;
    Ok([benefits, overlap].concat())
}
