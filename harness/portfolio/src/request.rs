//! The workflow, from a request to the advice.

use std::path::PathBuf;

use nxlab_core::error::Result;

use crate::scan::RepositoryScan;
use crate::{Advice, Calibration, Catalogue, PortfolioInputs, Project};

/// Everything that the advice depends on.
#[derive(Clone, Debug)]
pub struct PortfolioRequest {
    /// The TOML file with the project's budget and answers. Without it there is no budget, and each answer is 0.5.
    pub project: Option<PathBuf>,
    /// A file of failure modes and practices, which replaces the built-in one.
    pub catalogue: Option<PathBuf>,
    /// A repository in which to measure the signals and the size of the work.
    pub scan: Option<PathBuf>,
    pub calibration: Option<CalibrationRequest>,
    /// The seed of the sensitivity's draws.
    pub seed: u64,
}

/// Whose measurements to take, and from where.
#[derive(Clone, Debug)]
pub struct CalibrationRequest {
    /// The folder of a run or an analysis.
    pub folder: PathBuf,
    pub model: String,
}

/// Reads what the request names, and settles every number. It writes nothing.
pub fn advise(request: &PortfolioRequest) -> Result<Advice> {
    let catalogue = Catalogue::load(request.catalogue.as_deref())?;
    let project = match &request.project {
        Some(path) => Project::load(path, &catalogue)?,
        None => Project::undescribed(),
    };
    let scan = match &request.scan {
        Some(repository) => Some(RepositoryScan::of(repository)?),
        None => None,
    };
    let scanned_language = scan.as_ref().map(|scan| scan.language.as_str());
    let calibration = match &request.calibration {
        Some(run) => Some(Calibration::load(&run.folder, &run.model, &project, scanned_language)?),
        None => None,
    };
    let inputs = PortfolioInputs::new(&project, &catalogue, scan.as_ref(), calibration.as_ref())?;
    let mut without_scan = None;
    if scan.is_some() {
        without_scan = Some(PortfolioInputs::new(&project, &catalogue, None, calibration.as_ref())?);
    }
    Ok(Advice::new(request, inputs, without_scan, scan, calibration))
}

impl PortfolioRequest {
    /// Names the project, and the model if there is one.
    pub(crate) fn title(&self) -> String {
        let name = match &self.project {
            Some(file) => file.file_stem(),
            None => self.scan.as_ref().and_then(|folder| folder.file_name()),
        };
        let project = name.map_or("this repository".into(), |name| name.to_string_lossy());
        match &self.calibration {
            Some(run) => format!("{project}, {}", run.model),
            None => project.into_owned(),
        }
    }
}
