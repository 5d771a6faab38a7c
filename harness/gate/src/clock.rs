//! The time that the ratchet records and judges by.

use jiff::Timestamp;
use nxlab_core::error::{Error, Result};

const VARIABLE: &str = "NXLAB_NOW";

/// In whole seconds. `NXLAB_NOW` stands in for the clock.
pub fn now() -> Result<Timestamp> {
    let given = std::env::var(VARIABLE).ok().filter(|text| !text.is_empty());
    let time = given.map_or_else(|| Ok(Timestamp::now()), |text| text.parse());
    let time = time.and_then(|time| Timestamp::from_second(time.as_second()));
    time.map_err(|error| Error::input(VARIABLE, error, "give a time such as 2030-01-31T12:00:00Z"))
}
