//! The columns of every table. docs/metrics.md describes the derived ones.

mod benchmark;
pub mod calibration;
pub mod capability;
pub mod facts;
mod figures;
mod findings;
pub(crate) mod timings;

use nxlab_stats::Estimate;
use nxlab_stats::analysis::Analysis;

use crate::table::{Table, TableBuilder};

/// The tables of figures.
pub(crate) fn derived(analysis: &Analysis) -> Vec<Table> {
    let mut tables = vec![
        figures::cells(analysis),
        figures::models(analysis),
        findings::independence(analysis),
        findings::units(analysis),
        calibration::lambda(analysis),
        calibration::c_res(analysis),
        calibration::band(analysis),
        calibration::band_ranges(analysis),
        findings::mixed(analysis),
        figures::unit_size(analysis),
        findings::stand_in(analysis),
        findings::deaths(analysis),
        findings::checks(analysis),
    ];
    if !analysis.fuzzed.is_empty() {
        tables.push(findings::fuzz(analysis));
    }
    if analysis.matrix.is_of_a_benchmark() {
        tables.push(benchmark::pass_at_k(analysis));
    }
    let sets = [capability::NamedCapability { name: None, capability: &analysis.capability }];
    tables.extend(capability::of_groups(&sets));
    tables.push(capability::band(&sets));
    tables
}

/// Columns for a figure that has an interval.
pub trait Estimates<'a, T: 'a>: Sized {
    fn value(self, name: &str, estimate: impl Fn(&'a T) -> Option<Estimate>) -> Self;

    /// Adds `name_lo` and `name_hi`. An interval with no upper end has an empty `name_hi`.
    fn interval(self, name: &str, estimate: impl Fn(&'a T) -> Option<Estimate>) -> Self;

    fn estimate(self, name: &str, estimate: impl Fn(&'a T) -> Option<Estimate>) -> Self {
        self.value(name, &estimate).interval(name, estimate)
    }
}

impl<'a, T> Estimates<'a, T> for TableBuilder<'a, T> {
    fn value(self, name: &str, estimate: impl Fn(&'a T) -> Option<Estimate>) -> Self {
        self.column(name, |row| Some(estimate(row)?.value))
    }

    fn interval(self, name: &str, estimate: impl Fn(&'a T) -> Option<Estimate>) -> Self {
        self.column(&format!("{name}_lo"), |row| Some(estimate(row)?.lo))
            .column(&format!("{name}_hi"), |row| Some(estimate(row)?.hi).filter(|hi| hi.is_finite()))
    }
}
