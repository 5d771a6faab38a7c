//! The time that the gate records and judges by.

use jiff::Timestamp;
use nxlab_core::error::{Error, Result};

const VARIABLE: &str = "NXLAB_NOW";

/// Returns the time in whole seconds. `NXLAB_NOW` stands in for the clock.
pub fn now() -> Result<Timestamp> {
    let bad_time = |error: jiff::Error| Error::input(VARIABLE, error, "give a time such as 2030-01-31T12:00:00Z");
    let time = match std::env::var(VARIABLE) {
        Ok(text) if !text.is_empty() => text.parse().map_err(bad_time)?,
        _ => Timestamp::now(),
    };
    Timestamp::from_second(time.as_second()).map_err(bad_time)
}
