//! Draws inputs, judges answers, searches for faults, and keeps the record of a run. It never prints.
//!
//! Internal to nxlab. The supported interface is the `nxlab` crate.

pub mod battery;
pub mod benchmark;
pub mod contest;
pub mod diff;
pub mod experiment;
pub mod judge;
pub mod practice;
pub mod record;
pub mod run;
pub mod search;
pub mod select;
pub mod since;

#[cfg(test)]
mod fake;
