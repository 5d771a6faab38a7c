//! Numbers that know where they came from, and reading them from a user's file.

use std::ops::RangeInclusive;
use std::path::Path;

use nxlab_core::error::{Error, Result};
use nxlab_core::text::{Text, excerpt, nearest};
use nxlab_stats::Estimate;
use serde::Serialize;
use toml::Spanned;

use super::MANUAL;

pub const SHARE: RangeInclusive<f64> = 0.0..=1.0;
pub const AMOUNT: RangeInclusive<f64> = 0.0..=1e9;
const MAX_FILE_BYTES: u64 = 1 << 20;

pub type Written = Spanned<f64>;

/// The firmest first, so that a result has the greatest of its inputs' sources.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Source {
    Measured,
    Given,
    Provisional,
}

#[derive(Clone, Copy, Debug, Serialize)]
pub struct Quantity {
    pub value: f64,
    /// 95%.
    pub interval: Option<[f64; 2]>,
    pub source: Source,
}

impl Quantity {
    pub fn new(value: f64, source: Source) -> Self {
        Self { value, interval: None, source }
    }

    pub fn measured(Estimate { value, lo, hi }: Estimate) -> Self {
        Self { value, interval: (lo < hi).then_some([lo, hi]), source: Source::Measured }
    }

    /// A factor that is given, or is 1, leaves it as firm as it was.
    pub fn times(self, factor: Self) -> Self {
        Self {
            value: self.value * factor.value,
            interval: self.interval.map(|ends| ends.map(|end| end * factor.value)),
            source: if factor.value == 1.0 || factor.source == Source::Given {
                self.source
            } else {
                self.source.max(factor.source)
            },
        }
    }
}

pub fn read_file(path: &Path) -> Result<Text> {
    let refuse = |fault: &str| Error::input(path.display(), fault, format!("give a TOML file, as in {MANUAL}"));
    if path.metadata().is_ok_and(|data| data.len() > MAX_FILE_BYTES) {
        return Err(refuse("the file is longer than 1 MiB"));
    }
    Text::read(path)?.ok_or_else(|| refuse("there is no such file"))
}

/// `what` names the number in a refusal.
pub fn within(text: &Text, what: &str, written: &Written, range: RangeInclusive<f64>) -> Result<f64> {
    // Adding zero turns −0 into 0.
    Some(written.get_ref() + 0.0).filter(|number| range.contains(number)).ok_or_else(|| {
        let advice = format!("give a number from {} to {}", range.start(), range.end());
        Error::input(
            text.place(written.span()),
            format!("{what} is {}, which is out of range", written.get_ref()),
            advice,
        )
    })
}

/// Where the name `written` stands among the `known` ones. `kind` says what they are.
pub fn position<'a>(
    text: &Text,
    kind: &str,
    written: &Spanned<String>,
    known: impl Iterator<Item = &'a str> + Clone,
) -> Result<usize> {
    known.clone().position(|name| name == written.get_ref()).ok_or_else(|| {
        let advice = match nearest(written.get_ref(), known.clone()) {
            Some(meant) => format!("did you mean `{meant}`?"),
            None if known.clone().next().is_none() => "define it in the catalogue".to_owned(),
            None => format!("choose among {}", excerpt(&known.collect::<Vec<_>>().join(", "), 1000)),
        };
        Error::input(
            text.place(written.span()),
            format!("there is no {kind} `{}`", excerpt(written.get_ref(), 100)),
            advice,
        )
    })
}
