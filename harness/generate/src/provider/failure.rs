//! Reads a server's errors: which are the model's doing, and which of the others are worth a retry.

use std::error::Error;
use std::time::{Duration, SystemTime};

use reqwest::StatusCode;
use reqwest::header::HeaderMap;
use serde_json::Value as Json;

use super::retry::{Fault, MAX_WAIT, RequestError};
use crate::Finish;

/// These error codes mean the money has run out, though they come as rate limits.
const OUT_OF_CREDIT: [&str; 4] = ["insufficient_quota", "credit_balance_exhausted", "spend_limit", "usage_limit"];

/// With these words a server reports what a model wrote. Asking again would pick the replies that please the server.
const MODEL_MESSAGES: [(&str, Finish); 8] = [
    // OpenAI says this when reasoning uses up the limit.
    ("output limit was reached", Finish::Length),
    // Ollama stops a loop so.
    ("token repeat limit", Finish::Length),
    // llama.cpp says these when it can't split a reply into reasoning and answer.
    ("model produced output that does not match", Finish::Length),
    ("failed to parse input at pos", Finish::Length),
    // These are the filters of Anthropic, Azure, OpenAI and OpenRouter.
    ("content filtering policy", Finish::Refusal),
    ("content management policy", Finish::Refusal),
    ("flagged as potentially violating", Finish::Refusal),
    ("input was flagged", Finish::Refusal),
];
const FILTER_CODES: [&str; 2] = ["content_filter", "content_policy_violation"];

/// Finds the error in a response, wherever its server puts that.
pub fn error_in(response: &Json) -> Option<&Json> {
    // Gemini wraps it in a list, and OpenRouter may put it in the choice.
    let places = [&response["error"], &response[0]["error"], &response["choices"][0]["error"]];
    let is_bare_error = response["object"] == "error";
    places.into_iter().find(|error| !error.is_null()).or(is_bare_error.then_some(response))
}

pub fn message_of(error: &Json) -> String {
    match error.as_str().or(error["message"].as_str()) {
        Some(message) => message.to_owned(),
        None => error.to_string(),
    }
}

/// Says how the model's attempt ended, if that is what the error reports.
pub fn finish_reported_by(error: &Json) -> Option<Finish> {
    if FILTER_CODES.iter().any(|code| error["code"] == *code) {
        return Some(Finish::Refusal);
    }
    let message = message_of(error).to_lowercase();
    MODEL_MESSAGES.into_iter().find(|(words, _)| message.contains(words)).map(|(_, finish)| finish)
}

/// Makes the error for a response that holds no reply. `said` is what to quote of it.
pub fn server_error(status: StatusCode, headers: &HeaderMap, error: Option<&Json>, said: &str) -> RequestError {
    let retry_after = retry_after(headers);
    let mut fault = match (header(headers, "x-should-retry"), status.as_u16()) {
        _ if error.is_some_and(is_out_of_credit) => Fault::Account,
        (_, 300..=399 | 401..=405 | 407 | 501) => Fault::Account,
        (Some("false"), _) => Fault::Request,
        (_, 429) => Fault::Busy,
        (_, 200..300) if error.is_some_and(is_busy) => Fault::Busy,
        (_, 503 | 529) if retry_after.is_none() => Fault::Busy,
        (Some("true"), _) => Fault::Passing,
        // A success comes here if its body was no whole answer.
        (_, 200..300 | 408 | 409 | 500..) => Fault::Passing,
        _ => Fault::Request,
    };
    let mut opening = format!("the server answered {status}");
    if let Some(wait) = retry_after
        && wait > MAX_WAIT
    {
        fault = Fault::Account;
        opening += &format!(", and asks us to wait {} seconds", wait.as_secs());
    }
    // After a 500, or a gateway's 502 or 504, the model may well have run.
    let is_free = matches!(status.as_u16(), 300..=407 | 409..=499 | 501 | 503 | 529);
    RequestError { retry_after, is_free, ..RequestError::new(fault, format!("{opening}: {}", said.trim())) }
}

pub fn transport_error(error: reqwest::Error) -> RequestError {
    let is_free = error.is_connect();
    let message = format!("no answer from the server: {}", root_cause(error));
    RequestError { is_free, ..RequestError::new(Fault::Passing, message) }
}

/// reqwest's own words, such as "builder error", don't say what went wrong. The address may hold a credential.
pub fn root_cause(error: reqwest::Error) -> String {
    let error = error.without_url();
    let root_cause = std::iter::successors(error.source(), |&cause| cause.source()).last();
    root_cause.unwrap_or(&error).to_string()
}

fn header<'a>(headers: &'a HeaderMap, name: &str) -> Option<&'a str> {
    headers.get(name)?.to_str().ok()
}

/// A stream has sent its status before it meets a rate limit, so it says that in an error.
fn is_busy(error: &Json) -> bool {
    matches!(error["code"].as_u64(), Some(429 | 503 | 529))
        || matches!(error["type"].as_str(), Some("overloaded_error" | "rate_limit_error"))
        || error["code"] == "rate_limit_exceeded"
}

fn is_out_of_credit(error: &Json) -> bool {
    let codes = [&error["type"], &error["code"], &error["details"]["error_code"]];
    codes.into_iter().filter_map(Json::as_str).any(|code| OUT_OF_CREDIT.iter().any(|known| code.contains(known)))
}

/// Reads how long the server asks us to wait: in milliseconds, in seconds, or until a date.
fn retry_after(headers: &HeaderMap) -> Option<Duration> {
    if let Some(milliseconds) = header(headers, "retry-after-ms")
        && let Some(wait) = parse_duration(milliseconds, 1e-3)
    {
        return Some(wait);
    }
    let seconds_or_date = header(headers, "retry-after")?;
    if let Some(wait) = parse_duration(seconds_or_date, 1.0) {
        return Some(wait);
    }
    let date = httpdate::parse_http_date(seconds_or_date).ok()?;
    Some(date.duration_since(SystemTime::now()).unwrap_or_default())
}

fn parse_duration(number: &str, seconds_per_unit: f64) -> Option<Duration> {
    let units: f64 = number.trim().parse().ok()?;
    Duration::try_from_secs_f64(units * seconds_per_unit).ok()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_rate_limit_gets_the_long_back_off_inside_a_success_too() {
        let fault = |status, error| server_error(status, &HeaderMap::new(), Some(&error), "").fault;
        assert_eq!(fault(StatusCode::TOO_MANY_REQUESTS, json!({})), Fault::Busy);
        assert_eq!(fault(StatusCode::OK, json!({"type": "overloaded_error"})), Fault::Busy);
        assert_eq!(fault(StatusCode::OK, json!({"code": 429})), Fault::Busy);
        assert_eq!(fault(StatusCode::OK, json!({"code": 502})), Fault::Passing);
    }
}
