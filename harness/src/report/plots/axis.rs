//! Maps values to places on the page, and chooses their ticks.

use plotters::coord::ranged1d::Ranged;
use plotters::coord::types::RangedCoordf64;

use super::canvas::Point;
use crate::report::prose::digits;

#[derive(Clone)]
pub struct Axis {
    pub least: f64,
    pub most: f64,
    pub ticks: Vec<f64>,
    warp: fn(f64) -> f64,
}

impl Axis {
    pub fn linear(least: f64, most: f64, most_ticks: usize) -> Self {
        Self { least, most, ticks: RangedCoordf64::from(least..most).key_points(most_ticks), warp: |value| value }
    }

    /// From 0 to 1, unless every value is small.
    pub fn shares(values: impl Iterator<Item = f64>) -> Self {
        let largest = values.fold(0.0, f64::max);
        let most = if largest == 0.0 { 1.0 } else { 10_f64.powf(largest.log10().ceil()) };
        Self { least: 0.0, most, ticks: vec![0.0, most / 2.0, most], warp: |value| value }
    }

    /// Whole powers of ten that span these positive values.
    pub fn logarithmic(values: &[f64]) -> Self {
        let powers = || values.iter().map(|value| value.log10());
        let first = powers().fold(f64::INFINITY, f64::min).ceil() as i32 - 1;
        let last = powers().fold(f64::NEG_INFINITY, f64::max).floor() as i32 + 1;
        let ticks = (first..=last).step_by(1 + (last - first) as usize / 5).map(|power| 10_f64.powi(power)).collect();
        Self { least: 10_f64.powi(first), most: 10_f64.powi(last), ticks, warp: f64::ln }
    }

    /// Logarithmic, but with a place for 0.
    pub fn counts(largest: f64) -> Self {
        let most = 10_f64.powf((1.5 * largest).max(10.0).log10().ceil());
        let powers = (0..).map(|power| 10_f64.powi(power)).take_while(|&tick| tick <= most);
        Self { least: 0.0, most, ticks: [0.0].into_iter().chain(powers).collect(), warp: f64::ln_1p }
    }

    /// Between the places of `least` and `most`. A value beyond the axis is put at its end.
    pub fn place(&self, value: f64, (start, end): Point) -> f64 {
        let [value, least, most] = [value.clamp(self.least, self.most), self.least, self.most].map(self.warp);
        start + (end - start) * (value - least) / (most - least)
    }

    pub fn labelled_ticks(&self) -> impl Iterator<Item = (f64, String)> {
        self.ticks.iter().map(|&tick| {
            let short: f64 = digits(tick, 3).parse().expect("a printed float parses");
            let is_long = short != 0.0 && !(1e-4..1e6).contains(&short.abs());
            (tick, if is_long { format!("{short:e}") } else { short.to_string() })
        })
    }
}
