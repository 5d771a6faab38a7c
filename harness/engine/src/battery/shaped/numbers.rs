//! Numbers that are small, round, beside a constant, or beside another number of the same input.

use std::ops::RangeInclusive;

use num_bigint::BigInt;
use nxlab_core::value::{Float, Value};
use rand::RngExt;
use rand::seq::IndexedRandom;

use super::ShapedDrawer;
use crate::battery::wrapped_into;

impl ShapedDrawer {
    pub(super) fn int(&mut self, range: &RangeInclusive<i64>) -> i64 {
        let (min, max) = (i128::from(*range.start()), i128::from(*range.end()));
        let origin = 0.clamp(min, max);
        let is_wide = self.style.is_wide;
        let special = match self.generator.random_range(0..100) {
            ..12 => self.earlier_number().map(|earlier| earlier as i128),
            12..16 => self.earlier_lengths.choose(&mut self.generator).map(|&length| length as i128),
            16..30 => self.constant_int(),
            30..50 if is_wide => Some(self.round_int()),
            50..55 if is_wide => Some(self.one_of(&[min, max])),
            55..75 if is_wide => Some(i128::from(self.generator.random::<i64>() >> self.generator.random_range(0..63))),
            _ => None,
        };
        let number = match special {
            Some(special) => special.saturating_add(self.one_of(&[0, 0, 1, -1])),
            None => origin + i128::from(self.small_int()),
        };
        let within = [number, number.saturating_neg()].into_iter().find(|number| (min..=max).contains(number));
        within.unwrap_or(min + number.rem_euclid(max - min + 1)) as i64
    }

    pub(super) fn big_int(&mut self, range: Option<&RangeInclusive<BigInt>>) -> Value {
        let mut number = BigInt::from(self.int(&(i64::MIN..=i64::MAX)));
        if self.style.is_wide && self.chance(50) {
            let base = BigInt::from(self.one_of(&[2, 10]));
            number += base.pow(self.generator.random_range(15..=70)) * self.sign();
        }
        Value::integer(match range {
            Some(range) => wrapped_into(range, number),
            None => number,
        })
    }

    pub(super) fn float(&mut self, range: Option<&RangeInclusive<f64>>) -> f64 {
        let is_wide = self.style.is_wide;
        let small = self.small_int() as f64;
        let special = match self.generator.random_range(0..100) {
            ..15 => self.earlier_number(),
            15..25 => self.constants.float(&mut self.generator),
            25..32 => self.constant_int().map(|constant| constant as f64),
            32..50 if is_wide => Some(self.round_int() as f64),
            50..65 if is_wide => Some(format!("{small}e{}", self.exponent()).parse().unwrap_or(small)),
            65..68 if is_wide => {
                Some(self.one_of(&[f64::MAX, f64::MIN_POSITIVE, f64::EPSILON, -0.0]) * self.sign() as f64)
            }
            _ => None,
        };
        let number = match special {
            Some(special) if self.chance(50) => special,
            Some(special) => self.float_beside(special),
            None if self.chance(15) => small * self.generator.random::<f64>(),
            None => small / self.one_of(&[1.0, 1.0, 2.0, 4.0, 10.0, 10.0, 100.0, 1000.0]),
        };
        if range.is_none() && self.space.has_every_float() && (number.is_finite() || self.constants.has_nan()) {
            return number;
        }
        let range = range.unwrap_or(&self.space.floats);
        let share: f64 = self.generator.random();
        let anywhere = (range.start() * (1.0 - share) + range.end() * share).clamp(*range.start(), *range.end());
        [number, -number, small].into_iter().find(|number| range.contains(number)).unwrap_or(anywhere)
    }

    /// Returns the next float, or one that is off by a power of ten or by half of one.
    pub fn float_beside(&mut self, number: f64) -> f64 {
        let digit = self.one_of(&[1, -1, 5, -5]);
        let step: f64 = format!("{digit}e-{}", self.generator.random_range(0..=12)).parse().unwrap_or_default();
        match self.generator.random_range(0..6) {
            0 => number.next_up(),
            1 => number.next_down(),
            2 | 3 => number + step,
            _ => number + number * step,
        }
    }

    pub(super) fn small_int(&mut self) -> i64 {
        self.generator.random_range(0..=self.style.magnitude) * self.sign()
    }

    fn sign(&mut self) -> i64 {
        if self.style.has_negatives { self.one_of(&[1, -1]) } else { 1 }
    }

    fn exponent(&mut self) -> i32 {
        let max = self.one_of(&[20, 20, 40, 300]);
        self.generator.random_range(-max..=max)
    }

    /// Returns a power of two or ten, or a number that only just rounds up to a power of ten, such as 999,500.
    fn round_int(&mut self) -> i128 {
        let digits = self.generator.random_range(1..=18);
        let magnitude = match self.generator.random_range(0..8) {
            0 => 1 << self.generator.random_range(1..=63),
            1 => 1 << self.one_of(&[7, 8, 10, 15, 16, 20, 30, 31, 32, 53]),
            2 | 3 => 10_i128.pow(digits) - 5 * 10_i128.pow(self.generator.random_range(0..digits)),
            _ => 10_i128.pow(digits),
        };
        magnitude * i128::from(self.sign())
    }

    /// Code that divides by a constant has its edges at the constant's multiples and powers.
    fn constant_int(&mut self) -> Option<i128> {
        let constant = i128::from(self.constants.int(&mut self.generator)?);
        let other = i128::from(self.constants.int(&mut self.generator)?);
        let magnitude = match self.generator.random_range(0..10) {
            0 => constant * other,
            1 => constant * i128::from(self.small_int()),
            2 if self.style.is_wide => constant.saturating_pow(self.generator.random_range(2..=6)),
            _ => constant,
        };
        Some(magnitude.saturating_mul(self.sign().into()))
    }

    fn earlier_number(&mut self) -> Option<f64> {
        let number = match self.earlier.choose(&mut self.generator)? {
            Value::Int(number) => *number as f64,
            Value::Float(Float(number)) => *number,
            Value::String(text) => text.chars().count() as f64,
            _ => return None,
        };
        Some(number * self.sign() as f64)
    }
}
