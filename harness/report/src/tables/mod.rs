//! The columns of every derived table. docs/metrics.md and docs/calibration.md describe them.

mod calibration;
mod figures;
mod findings;

pub use calibration::practice_timings;

use nxlab_core::error::Result;
use nxlab_stats::Estimate;
use nxlab_stats::analysis::Analysis;
use nxlab_table::{Builder, Table};

pub fn all(study: &Analysis) -> Result<Vec<Table>> {
    let (lambda, c_res) = (calibration::lambda(study), calibration::c_res(study));
    let band = calibration::band(study, &lambda, &c_res)?;
    let mut tables = vec![
        figures::cells(study),
        figures::models(study),
        findings::independence(study),
        findings::units(study),
        lambda,
        c_res,
        band,
        calibration::band_ranges(study),
        findings::mixed(study),
        figures::unit_size(study),
        findings::stand_in(study),
        findings::deaths(study),
        findings::checks(study),
    ];
    tables.extend((!study.fuzzed.is_empty()).then(|| findings::fuzz(study)));
    Ok(tables)
}

/// Columns for a figure that has an interval.
pub trait Estimates<'a, T: 'a>: Sized {
    fn value(self, name: &str, estimate: impl Fn(&'a T) -> Option<Estimate>) -> Self;

    /// `name_lo` and `name_hi`. An interval with no upper end has an empty `name_hi`.
    fn interval(self, name: &str, estimate: impl Fn(&'a T) -> Option<Estimate>) -> Self;

    fn estimate(self, name: &str, estimate: impl Fn(&'a T) -> Option<Estimate>) -> Self {
        self.value(name, &estimate).interval(name, estimate)
    }
}

impl<'a, T> Estimates<'a, T> for Builder<'a, T> {
    fn value(self, name: &str, estimate: impl Fn(&'a T) -> Option<Estimate>) -> Self {
        self.column(name, |row| Some(estimate(row)?.value))
    }

    fn interval(self, name: &str, estimate: impl Fn(&'a T) -> Option<Estimate>) -> Self {
        self.column(&format!("{name}_lo"), |row| Some(estimate(row)?.lo))
            .column(&format!("{name}_hi"), |row| Some(estimate(row)?.hi).filter(|hi| hi.is_finite()))
    }
}
