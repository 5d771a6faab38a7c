//! Reads `experiment.toml`, and checks its numbers and its lists of names.

use std::collections::BTreeMap;
use std::fmt::Display;
use std::ops::RangeInclusive;

use nxlab_core::error::{Error, Result};
use nxlab_core::lab::check_name;
use nxlab_core::text::Text;
use serde::Deserialize;
use toml::Spanned;

use super::{ExperimentSettings, FUEL, SLOW_SECONDS, UNIT_SIZES};
use crate::battery::{BATCH, Strategy};

const MANUAL: &str = "docs/study.md";
const SAMPLES: RangeInclusive<u32> = 1..=10_000;
const INPUTS: RangeInclusive<usize> = 0..=10_000_000;
const COMPILE_SECONDS: RangeInclusive<u64> = 1..=3600;
const MAX_BATCH: usize = 32 * BATCH;

type NameList = Spanned<Vec<Spanned<String>>>;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ExperimentFile {
    seed: Option<u64>,
    strategy: Option<Spanned<Strategy>>,
    n: Option<Spanned<usize>>,
    samples: Option<Spanned<u32>>,
    inputs: Option<Spanned<usize>>,
    compile_seconds: Option<Spanned<u64>>,
    fuel: Option<Spanned<u64>>,
    batch: Option<Spanned<usize>>,
    slow_seconds: Option<Spanned<u64>>,
    pub languages: Option<NameList>,
    /// These generators are asked in only some of the `languages`.
    #[serde(default)]
    pub languages_of: BTreeMap<String, NameList>,
    exhaustive: Option<Spanned<bool>>,
    pub targets: Option<NameList>,
    pub benchmark: Option<Spanned<String>>,
    pub generators: NameList,
    pub prompt: Option<Spanned<String>>,
    pub framings: Option<NameList>,
}

impl ExperimentFile {
    pub fn parse(text: &Text) -> Result<Self> {
        text.toml(MANUAL)
    }

    /// Checks the numbers, and fills in the defaults. `text` is what the file was parsed from.
    pub fn settings(&self, text: &Text) -> Result<ExperimentSettings> {
        self.check_keys(text)?;
        let default =
            if self.benchmark.is_some() { ExperimentSettings::FOR_A_BENCHMARK } else { ExperimentSettings::DEFAULT };
        Ok(ExperimentSettings {
            seed: self.seed.unwrap_or(default.seed),
            strategy: self.strategy.as_ref().map_or(default.strategy, |strategy| *strategy.get_ref()),
            n: bounded_number(text, "n", &self.n, default.n, UNIT_SIZES)?,
            samples: bounded_number(text, "samples", &self.samples, default.samples, SAMPLES)?,
            inputs: bounded_number(text, "inputs", &self.inputs, default.inputs, INPUTS)?,
            compile_seconds: bounded_number(
                text,
                "compile_seconds",
                &self.compile_seconds,
                default.compile_seconds,
                COMPILE_SECONDS,
            )?,
            fuel: bounded_number(text, "fuel", &self.fuel, default.fuel, FUEL)?,
            batch: self.batch(text)?,
            slow_seconds: bounded_number(text, "slow_seconds", &self.slow_seconds, default.slow_seconds, SLOW_SECONDS)?,
            extract: false,
            exhaustive: self.exhaustive.as_ref().is_some_and(|exhaustive| *exhaustive.get_ref()),
        })
    }

    /// Refuses the keys that would have no effect, with a benchmark or without one.
    fn check_keys(&self, text: &Text) -> Result<()> {
        if self.benchmark.is_none() {
            let Some(exhaustive) = &self.exhaustive else { return Ok(()) };
            return Err(Error::input(text.place(exhaustive.span()), "`exhaustive` needs a `benchmark`", "remove it"));
        }
        let for_targets = [
            ("targets", self.targets.as_ref().map(Spanned::span)),
            ("strategy", self.strategy.as_ref().map(Spanned::span)),
            ("inputs", self.inputs.as_ref().map(Spanned::span)),
            ("batch", self.batch.as_ref().map(Spanned::span)),
            ("slow_seconds", self.slow_seconds.as_ref().map(Spanned::span)),
        ];
        for (key, span) in for_targets {
            if let Some(span) = span {
                let advice = "remove it: a benchmark has its own problems, inputs and limits";
                return Err(Error::input(text.place(span), format!("`{key}` can't go with `benchmark`"), advice));
            }
        }
        Ok(())
    }

    fn batch(&self, text: &Text) -> Result<usize> {
        let Some(given) = &self.batch else { return Ok(BATCH) };
        let size = *given.get_ref();
        if !(BATCH..=MAX_BATCH).contains(&size) || !size.is_multiple_of(BATCH) {
            return Err(Error::input(
                text.place(given.span()),
                format!("`batch` can't be {size}"),
                format!("use a multiple of {BATCH}, up to {MAX_BATCH}"),
            ));
        }
        Ok(size)
    }
}

/// Returns the number that a TOML file gives for `key`, or the `default`. One that is not `allowed` is an error.
pub fn bounded_number<T: Copy + PartialOrd + Display>(
    text: &Text,
    key: &str,
    given: &Option<Spanned<T>>,
    default: T,
    allowed: RangeInclusive<T>,
) -> Result<T> {
    let Some(given) = given else { return Ok(default) };
    let value = *given.get_ref();
    if !allowed.contains(&value) {
        return Err(Error::input(
            text.place(given.span()),
            format!("`{key}` can't be {value}"),
            format!("use {} to {}", allowed.start(), allowed.end()),
        ));
    }
    Ok(value)
}

/// Calls `load` with each name and its place. The list must have a name, and none twice.
pub fn load_each<T>(
    text: &Text,
    key: &str,
    list: &NameList,
    mut load: impl FnMut(&str, &str) -> Result<T>,
) -> Result<Vec<T>> {
    let names = list.get_ref();
    if names.is_empty() {
        return Err(Error::input(text.place(list.span()), format!("`{key}` is empty"), "name at least one"));
    }
    let mut loaded = Vec::new();
    for (index, name) in names.iter().enumerate() {
        let place = text.place(name.span());
        check_name(&place, name.get_ref())?;
        if names[..index].contains(name) {
            return Err(Error::input(place, format!("`{key}` lists `{name}` twice"), "remove one"));
        }
        loaded.push(load(name.get_ref(), &place)?);
    }
    Ok(loaded)
}
