//! Which engineering practices pay for one project and one generator. docs/portfolio.md describes the model.
//!
//! Files, a scan and a calibration are resolved into `Inputs`, in which every number knows where it came from. The
//! solver sees only a `Model` of plain numbers. All amounts are hours.

mod advice;
mod calibration;
mod catalogue;
mod inputs;
mod model;
mod optimum;
mod overlap;
mod plots;
mod portfolio;
mod project;
mod quantity;
mod scan;
mod sensitivity;

pub use advice::Advice;
pub use calibration::Calibration;
pub use catalogue::Catalogue;
pub use inputs::Inputs;
pub use overlap::Overlap;
pub use portfolio::{Bucket, Choice, Portfolio, Verdict};
pub use project::Project;
pub use quantity::{Quantity, Source};
pub use scan::Scan;
pub use sensitivity::DRAWS;

const MANUAL: &str = "docs/portfolio.md";
