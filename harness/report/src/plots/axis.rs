//! Maps values to places on the page, and chooses their ticks.

use plotters::coord::ranged1d::Ranged;
use plotters::coord::types::RangedCoordf64;

use super::canvas::Point;
use crate::prose::digits;

/// Below this, a share is lost on a linear axis.
const RARE: f64 = 0.01;

pub struct Axis {
    pub min: f64,
    pub max: f64,
    pub ticks: Vec<f64>,
    scale: Scale,
}

#[derive(Clone, Copy)]
enum Scale {
    Linear,
    Logarithmic,
    /// It is linear below this, so that 0 has a place.
    LogarithmicAbove(f64),
}

impl Axis {
    pub fn linear(min: f64, max: f64, max_ticks: usize) -> Self {
        Self { min, max, ticks: RangedCoordf64::from(min..max).key_points(max_ticks), scale: Scale::Linear }
    }

    pub fn zero_to_one() -> Self {
        Self { min: 0.0, max: 1.0, ticks: vec![0.0, 0.5, 1.0], scale: Scale::Linear }
    }

    /// It runs from 0 to a little past this share, or to 1 if that is near or the share is 0.
    pub fn shares_up_to(largest: f64, max_ticks: usize) -> Self {
        let max = if largest == 0.0 || largest > 0.5 { 1.0 } else { 1.15 * largest };
        Self::linear(0.0, max, max_ticks)
    }

    /// It just spans these values and 0. Without any other, it runs to 1.
    pub fn around_zero(values: impl Iterator<Item = f64> + Clone, max_ticks: usize) -> Self {
        let min = values.clone().fold(0.0, f64::min);
        let max = values.fold(0.0, f64::max);
        Self::linear(min, if min < max { max } else { 1.0 }, max_ticks)
    }

    /// It runs from 0 to 1, and is logarithmic where most of the faults are rare.
    pub fn failure_shares(shares: impl Iterator<Item = f64>) -> Self {
        let faults: Vec<f64> = shares.filter(|&share| share > 0.0).collect();
        if 2 * faults.iter().filter(|&&share| share < RARE).count() <= faults.len() {
            return Self::zero_to_one();
        }
        let first = faults.into_iter().fold(1.0, f64::min).log10().floor() as i32;
        let powers = (first + 1..=0).rev().step_by(1 + first.unsigned_abs() as usize / 5);
        let ticks = powers.map(|power| 10_f64.powi(power)).chain([0.0]).collect();
        Self { min: 0.0, max: 1.0, ticks, scale: Scale::LogarithmicAbove(10_f64.powi(first)) }
    }

    /// It runs between the whole powers of ten that span these positive values.
    pub fn logarithmic(values: &[f64]) -> Self {
        let powers = || values.iter().map(|value| value.log10());
        let first = powers().fold(f64::INFINITY, f64::min).ceil() as i32 - 1;
        let last = powers().fold(f64::NEG_INFINITY, f64::max).floor() as i32 + 1;
        let ticks = (first..=last).step_by(1 + (last - first) as usize / 5).map(|power| 10_f64.powi(power)).collect();
        Self { min: 10_f64.powi(first), max: 10_f64.powi(last), ticks, scale: Scale::Logarithmic }
    }

    /// It is just wider than these positive ticks.
    pub fn logarithmic_at(ticks: Vec<f64>) -> Self {
        let min = ticks.iter().copied().fold(f64::INFINITY, f64::min);
        let max = ticks.iter().copied().fold(0.0, f64::max);
        Self { min: min / 1.5, max: max * 1.5, ticks, scale: Scale::Logarithmic }
    }

    pub fn counts(largest: f64) -> Self {
        let max = (1.5 * largest).max(10.0);
        let powers = (0..=max.log10().floor() as i32).map(|power| 10_f64.powi(power));
        Self { min: 0.0, max, ticks: [0.0].into_iter().chain(powers).collect(), scale: Scale::LogarithmicAbove(1.0) }
    }

    /// Where a value lies between the places of the two ends. A value beyond the axis is put at its end.
    pub fn place(&self, value: f64, (start, end): Point) -> f64 {
        let warp = |value: f64| match self.scale {
            Scale::Linear => value,
            Scale::Logarithmic => value.ln(),
            Scale::LogarithmicAbove(knee) => (value / knee).ln_1p(),
        };
        let [value, min, max] = [value.clamp(self.min, self.max), self.min, self.max].map(warp);
        start + (end - start) * (value - min) / (max - min)
    }

    pub fn labelled_ticks(&self) -> impl Iterator<Item = (f64, String)> {
        self.ticks.iter().map(|&tick| {
            let short: f64 = digits(tick, 3).parse().expect("a printed float parses");
            let is_long = short != 0.0 && !(1e-4..1e6).contains(&short.abs());
            (tick, if is_long { format!("{short:e}") } else { short.to_string() })
        })
    }
}
