//! One of the parts into which a run is divided.

use std::fmt;
use std::ops::Range;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

const MAX_SHARDS: usize = 100_000;

/// A shard is written `I/N`, where `I` counts from 1.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Shard {
    pub number: usize,
    pub of: usize,
}

impl Shard {
    /// Neighbours stay together, so that a shard needs the batteries of few problems.
    pub fn share_of(self, versions: usize) -> Range<usize> {
        versions * (self.number - 1) / self.of..versions * self.number / self.of
    }
}

impl FromStr for Shard {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let advice = || format!("give I/N, such as 1/4, with I from 1 to N and N at most {MAX_SHARDS}");
        let (number, of) = text.split_once('/').ok_or_else(advice)?;
        match (number.trim().parse(), of.trim().parse()) {
            (Ok(number), Ok(of)) if (1..=of).contains(&number) && of <= MAX_SHARDS => Ok(Self { number, of }),
            _ => Err(advice()),
        }
    }
}

impl fmt::Display for Shard {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{}/{}", self.number, self.of)
    }
}

impl TryFrom<String> for Shard {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        text.parse()
    }
}

impl From<Shard> for String {
    fn from(shard: Shard) -> Self {
        shard.to_string()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_version_is_in_one_shard() {
        for (versions, of) in itertools::iproduct!(1..30, 1..40) {
            assert!((1..=of).flat_map(|number| Shard { number, of }.share_of(versions)).eq(0..versions));
        }
    }
}
