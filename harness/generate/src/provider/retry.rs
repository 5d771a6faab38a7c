//! When a failed request is made again.

use std::time::Duration;

use nxlab_core::text::excerpt;

const ATTEMPTS: u32 = 6;
const FIRST_WAIT: Duration = Duration::from_millis(500);
const LONGEST_WAIT: Duration = Duration::from_secs(120);

/// A failure of the transport or the server. It is never a model's attempt.
#[derive(Debug)]
pub struct Fault {
    pub message: String,
    /// Whether the same request may yet succeed.
    pub passing: bool,
    /// How long the server asked us to wait.
    pub wait: Option<Duration>,
    /// Whether the request is known to have been turned away before a model saw it.
    pub is_free: bool,
}

impl Fault {
    pub fn passing(message: String) -> Self {
        Self { message, passing: true, wait: None, is_free: false }
    }

    pub fn lasting(message: String) -> Self {
        Self { message, passing: false, wait: None, is_free: false }
    }

    /// Servers quote a key that they refuse. It goes before the message is cut, so that no part of it is left.
    pub fn for_showing(self, key: Option<&str>) -> Self {
        let message = key.map_or_else(|| self.message.clone(), |key| self.message.replace(key, "[the key]"));
        Self { message: excerpt(message.trim(), 400), ..self }
    }
}

/// Tries `request` until it succeeds, fails for good or runs out of attempts. `seed` spreads out the waits of requests
/// that fail together.
pub async fn with_retries<T>(
    request: impl AsyncFn() -> Result<T, Fault>,
    seed: u32,
    retrying: impl Fn(&Fault),
) -> Result<T, Fault> {
    let first_wait = FIRST_WAIT + FIRST_WAIT * (seed % 256) / 1024;
    for attempt in 0..ATTEMPTS - 1 {
        match request().await {
            Err(Fault { message, passing: true, wait: Some(wait), .. }) if wait > LONGEST_WAIT => {
                return Err(Fault::lasting(format!("{message}; it asks us to wait {} seconds", wait.as_secs())));
            }
            Err(fault) if fault.passing => {
                retrying(&fault);
                tokio::time::sleep(fault.wait.unwrap_or(first_wait * 2u32.pow(attempt))).await;
            }
            settled => return settled,
        }
    }
    request().await
}
