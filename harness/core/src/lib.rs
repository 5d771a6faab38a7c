//! What every layer shares: values and their types, problems, errors, events, and the reading and writing of files.
//!
//! Internal to nxlab. The supported interface is the `nxlab` crate.

pub mod error;
pub mod event;
pub mod files;
pub mod git;
pub mod lab;
pub mod problem;
pub mod spill;
pub mod text;
pub mod value;
pub mod workers;
