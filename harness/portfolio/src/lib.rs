//! Which engineering practices pay for one project and one generator. docs/portfolio.md describes the model.
//!
//! [`advise`] resolves files, a scan and a calibration into `PortfolioInputs`, in which every number knows where it
//! came from. The solver sees only a `Model` of plain numbers. All amounts are hours.

mod advice;
mod calibration;
mod catalogue;
mod inputs;
mod knapsack;
mod model;
mod optimum;
mod overlap;
mod plots;
mod portfolio;
mod project;
mod quantity;
mod reading;
mod request;
mod scan;
mod sensitivity;
mod set;

pub use advice::Advice;
pub use request::{CalibrationRequest, PortfolioRequest, advise};

use calibration::Calibration;
use catalogue::Catalogue;
use inputs::PortfolioInputs;
use project::Project;
use quantity::{QuantitySource, SourcedNumber};

const MANUAL: &str = "docs/portfolio.md";
