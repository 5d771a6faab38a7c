//! Numbers that know where they came from.

use nxlab_stats::Estimate;
use serde::Serialize;

/// The firmest comes first, so that a result has the greatest of its inputs' sources.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum QuantitySource {
    Measured,
    Given,
    Provisional,
}

#[derive(Clone, Copy, Debug, Serialize)]
pub struct SourcedNumber {
    pub value: f64,
    /// The ends of a 95% interval.
    pub interval: Option<[f64; 2]>,
    pub source: QuantitySource,
}

impl SourcedNumber {
    pub fn new(value: f64, source: QuantitySource) -> Self {
        Self { value, interval: None, source }
    }

    pub fn given(value: f64) -> Self {
        Self::new(value, QuantitySource::Given)
    }

    pub fn measured(Estimate { value, lo, hi }: Estimate) -> Self {
        Self { value, interval: (lo < hi).then_some([lo, hi]), source: QuantitySource::Measured }
    }

    /// The same number where it stands in for another, of which it is no measurement.
    pub fn assumed(self) -> Self {
        Self { source: QuantitySource::Provisional, ..self }
    }

    /// A factor that is given, or is 1, leaves the quantity as firm as it was.
    pub fn times(self, factor: Self) -> Self {
        let stays_as_firm = factor.value == 1.0 || factor.source == QuantitySource::Given;
        Self {
            value: self.value * factor.value,
            interval: self.interval.map(|[lo, hi]| [lo * factor.value, hi * factor.value]),
            source: if stays_as_firm { self.source } else { self.source.max(factor.source) },
        }
    }
}
