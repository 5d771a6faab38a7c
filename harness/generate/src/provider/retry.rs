//! When a failed request is made again.

use std::time::Duration;

use nxlab_core::event::{Event, Listener};
use nxlab_core::text::excerpt;

use crate::Reply;

const ATTEMPTS: u32 = 6;
/// The three further waits add up to 112 seconds, which outlasts a limit on requests in a minute.
const ATTEMPTS_WHEN_BUSY: u32 = 9;
/// Each of these has taken the whole `timeout`, and may have been billed.
const MAX_TIMEOUTS: u32 = 2;
const FIRST_WAIT: Duration = Duration::from_millis(500);
/// A server that asks for a longer wait has a limit on the hour or the day.
pub const MAX_WAIT: Duration = Duration::from_secs(120);
const MAX_MESSAGE_CHARS: usize = 400;

/// What kind of failure a request met.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Fault {
    /// The same request may yet succeed.
    Passing,
    /// The server limits our rate, or is overloaded.
    Busy,
    Timeout,
    /// This request will never succeed, though others may.
    Request,
    /// No request will succeed: the key, the address or the model is wrong, or the money has run out.
    Account,
}

/// A failure of the transport or the server. It never counts against a model.
#[derive(Debug)]
pub struct RequestError {
    pub message: String,
    pub fault: Fault,
    /// The server asked us to wait this long.
    pub retry_after: Option<Duration>,
    /// Whether the request is known to have been turned away before a model saw it.
    pub is_free: bool,
    pub suspected_loop: Option<Box<SuspectedLoop>>,
}

/// A reply that the server may have broken off for repeating itself.
#[derive(Debug)]
pub struct SuspectedLoop {
    pub reply: Reply,
    /// This is all that the model wrote, with its reasoning.
    pub text: String,
}

impl RequestError {
    pub fn new(fault: Fault, message: String) -> Self {
        Self { message, fault, retry_after: None, is_free: false, suspected_loop: None }
    }

    pub fn final_unless_free(self) -> Self {
        if self.is_free { self } else { Self { fault: Fault::Request, ..self } }
    }
}

/// Shortens what a server said, and takes out the credentials, which servers quote when they refuse them.
pub fn redacted(message: &str, credentials: &[String]) -> String {
    let mut message = message.to_owned();
    // They go before the message is cut, so that no part of one is left.
    for credential in credentials {
        message = message.replace(credential, "[the key]");
    }
    excerpt(message.trim(), MAX_MESSAGE_CHARS)
}

/// The failures of one request so far.
pub struct Backoff {
    first_wait: Duration,
    failures: u32,
    timeouts: u32,
}

impl Backoff {
    /// `seed` spreads out the waits of requests that fail together.
    pub fn new(seed: u32) -> Self {
        let jitter = FIRST_WAIT * (seed % 256) / 1024;
        Self { first_wait: FIRST_WAIT + jitter, failures: 0, timeouts: 0 }
    }

    /// Counts a failure, and returns how long to wait before the next attempt, if there is to be one.
    pub fn after(&mut self, error: &RequestError) -> Option<Duration> {
        let doubled_wait = self.first_wait * 2u32.pow(self.failures);
        self.failures += 1;
        self.timeouts += u32::from(error.fault == Fault::Timeout);
        let asked_wait = error.retry_after.unwrap_or(doubled_wait);
        match error.fault {
            Fault::Request | Fault::Account => None,
            Fault::Timeout if self.timeouts >= MAX_TIMEOUTS => None,
            _ if self.failures < ATTEMPTS => Some(asked_wait),
            // By now the waits that the server asks for have proved too short.
            Fault::Busy if self.failures < ATTEMPTS_WHEN_BUSY => Some(asked_wait.max(doubled_wait)),
            _ => None,
        }
    }
}

/// Tries `request` until it succeeds, fails for good or runs out of attempts.
pub async fn with_retries<T>(
    request: impl AsyncFn() -> Result<T, RequestError>,
    listener: Listener<'_>,
) -> Result<T, RequestError> {
    let mut backoff = Backoff::new(0);
    loop {
        let error = match request().await {
            Ok(answer) => return Ok(answer),
            Err(error) => error,
        };
        let Some(wait) = backoff.after(&error) else { return Err(error) };
        listener(Event::Notice(&format!("{}; trying again", error.message)));
        tokio::time::sleep(wait).await;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_waits_outlast_a_minutes_rate_limit_whatever_the_server_asks_for() {
        for retry_after in [None, Some(Duration::ZERO), Some(Duration::from_secs(1))] {
            let error = RequestError { retry_after, ..RequestError::new(Fault::Busy, String::new()) };
            let mut backoff = Backoff::new(0);
            let total: Duration = std::iter::from_fn(|| backoff.after(&error)).sum();
            assert!((100..180).contains(&total.as_secs()), "{total:?}");
        }
    }
}
