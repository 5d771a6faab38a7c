//! When a failed request is made again.

use std::time::Duration;

use nxlab_core::text::excerpt;

const ATTEMPTS: u32 = 6;
const FIRST_WAIT: Duration = Duration::from_millis(500);
const MAX_WAIT: Duration = Duration::from_secs(120);
const MAX_MESSAGE_CHARS: usize = 400;

/// A failure of the transport or the server. It never counts against a model.
#[derive(Debug)]
pub struct RequestError {
    pub message: String,
    /// Whether the same request may yet succeed.
    pub is_transient: bool,
    /// The server asked us to wait this long.
    pub retry_after: Option<Duration>,
    /// Whether the request is known to have been turned away before a model saw it.
    pub is_free: bool,
}

impl RequestError {
    pub fn transient(message: String) -> Self {
        Self { message, is_transient: true, retry_after: None, is_free: false }
    }

    pub fn permanent(message: String) -> Self {
        Self { message, is_transient: false, retry_after: None, is_free: false }
    }

    /// Shortens the message, and takes out the key, which servers quote when they refuse it.
    pub fn redacted(mut self, key: Option<&str>) -> Self {
        // The key goes before the message is cut, so that no part of it is left.
        if let Some(key) = key {
            self.message = self.message.replace(key, "[the key]");
        }
        self.message = excerpt(self.message.trim(), MAX_MESSAGE_CHARS);
        self
    }
}

/// Tries `request` until it succeeds, fails for good or runs out of attempts. `seed` spreads out the waits of requests
/// that fail together.
pub async fn with_retries<T>(
    request: impl AsyncFn() -> Result<T, RequestError>,
    seed: u32,
    on_retry: impl Fn(&RequestError),
) -> Result<T, RequestError> {
    let jitter = FIRST_WAIT * (seed % 256) / 1024;
    let first_wait = FIRST_WAIT + jitter;
    for attempt in 0..ATTEMPTS - 1 {
        let error = match request().await {
            Err(error) if error.is_transient => error,
            settled => return settled,
        };
        if let Some(wait) = error.retry_after
            && wait > MAX_WAIT
        {
            let message = format!("{}; it asks us to wait {} seconds", error.message, wait.as_secs());
            return Err(RequestError::permanent(message));
        }
        on_retry(&error);
        let backoff = first_wait * 2u32.pow(attempt);
        tokio::time::sleep(error.retry_after.unwrap_or(backoff)).await;
    }
    request().await
}
