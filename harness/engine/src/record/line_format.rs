//! The format number that each line of a run's JSON Lines files carries.

use nxlab_core::error::{Error, Result};

/// Refuses a line from a later release, whose meaning may have changed.
pub(super) fn check_line_format(place: &str, format: u32, newest_known: u32) -> Result<()> {
    if format > newest_known {
        let cause = format!("the line has format {format}, and this nxlab reads up to {newest_known}");
        return Err(Error::input(place, cause, "use a newer nxlab"));
    }
    Ok(())
}
