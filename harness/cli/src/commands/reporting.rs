//! The flags that `run` and `analyze` share.

use std::num::NonZeroUsize;

use itertools::Itertools;
use nxlab_engine::experiment::UNIT_SIZES;
use nxlab_report::{Formats, PlotSize};
use nxlab_stats::Constants;

#[derive(clap::Args)]
#[command(next_help_heading = "Tables and plots")]
pub struct Reporting {
    /// Also print each figure with its interval, and every finding
    #[arg(long)]
    pub details: bool,
    /// Assumed: how long a person takes to rule on one way in which a unit splits [default: 10]
    #[arg(long, value_name = "MINUTES", value_parser = cost, allow_negative_numbers = true)]
    ruling_minutes: Option<f64>,
    /// Assumed: how long a person takes to discard a dead version [default: 2]
    #[arg(long, value_name = "MINUTES", value_parser = cost, allow_negative_numbers = true)]
    discard_minutes: Option<f64>,
    /// Assumed: what one escaped fault costs [default: 3]
    #[arg(long, value_name = "HOURS", value_parser = cost, allow_negative_numbers = true)]
    fault_hours: Option<f64>,
    /// Assumed: how long a person takes to write one function by hand, without a fault [default: 1]
    #[arg(long, value_name = "HOURS", value_parser = cost, allow_negative_numbers = true)]
    writing_hours: Option<f64>,
    /// Assumed: how long a person takes to set up a vote on one function [default: 2]
    #[arg(long, value_name = "MINUTES", value_parser = cost, allow_negative_numbers = true)]
    setup_minutes: Option<f64>,
    /// Assumed: how long a person takes to supply one test's expected value [default: 5]
    #[arg(long, value_name = "MINUTES", value_parser = cost, allow_negative_numbers = true)]
    test_minutes: Option<f64>,
    /// Assumed: how long a person takes to state one invariant or relation [default: 15]
    #[arg(long, value_name = "MINUTES", value_parser = cost, allow_negative_numbers = true)]
    check_minutes: Option<f64>,
    /// Assumed: how long a person takes to judge one mutant that no test kills [default: 3]
    #[arg(long, value_name = "MINUTES", value_parser = cost, allow_negative_numbers = true)]
    mutant_minutes: Option<f64>,
    /// The k of each pass@k [default: 1,5,10]
    #[arg(long, value_delimiter = ',')]
    k: Option<Vec<NonZeroUsize>>,
    /// Write each table as Parquet too
    #[arg(long)]
    parquet: bool,
    /// The size of every plot in pixels, such as 1600x1200 [default: what suits each]
    #[arg(long, value_name = "WIDTHxHEIGHT")]
    plot_size: Option<PlotSize>,
}

pub fn unit_size(text: &str) -> Result<usize, String> {
    let size = text.parse().ok().filter(|size| UNIT_SIZES.contains(size));
    size.ok_or_else(|| format!("give a whole number from {} to {}", UNIT_SIZES.start(), UNIT_SIZES.end()))
}

fn cost(text: &str) -> Result<f64, String> {
    let (min, max) = Constants::RANGE.into_inner();
    let cost = text.parse::<f64>().ok().filter(|cost| Constants::RANGE.contains(cost));
    cost.map(f64::abs).ok_or_else(|| format!("give a number from {min} to {max}, such as 2.5"))
}

impl Reporting {
    pub fn constants(&self, defaults: Constants) -> Constants {
        Constants {
            ruling_minutes: self.ruling_minutes.unwrap_or(defaults.ruling_minutes),
            discard_minutes: self.discard_minutes.unwrap_or(defaults.discard_minutes),
            fault_hours: self.fault_hours.unwrap_or(defaults.fault_hours),
            writing_hours: self.writing_hours.unwrap_or(defaults.writing_hours),
            setup_minutes: self.setup_minutes.unwrap_or(defaults.setup_minutes),
            test_minutes: self.test_minutes.unwrap_or(defaults.test_minutes),
            check_minutes: self.check_minutes.unwrap_or(defaults.check_minutes),
            mutant_minutes: self.mutant_minutes.unwrap_or(defaults.mutant_minutes),
            k: self.k.as_ref().map_or(defaults.k, |k| k.iter().map(|k| k.get()).unique().collect()),
        }
    }

    pub fn formats(&self) -> Formats {
        Formats { parquet: self.parquet, plot_size: self.plot_size }
    }
}
