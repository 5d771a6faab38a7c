//! When a failed request is made again.

use std::time::Duration;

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
}

impl Fault {
    pub fn passing(message: String) -> Self {
        Self { message, passing: true, wait: None }
    }
}

/// Tries `request` until it succeeds, fails for good or runs out of attempts.
pub async fn with_retries<T>(
    request: impl AsyncFn() -> Result<T, Fault>,
    retrying: impl Fn(&Fault),
) -> Result<T, Fault> {
    for attempt in 0..ATTEMPTS - 1 {
        match request().await {
            Err(fault) if fault.passing => {
                retrying(&fault);
                let wait = fault.wait.unwrap_or(FIRST_WAIT * 2u32.pow(attempt));
                tokio::time::sleep(wait.min(LONGEST_WAIT)).await;
            }
            settled => return settled,
        }
    }
    request().await
}
