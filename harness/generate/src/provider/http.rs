//! What the HTTP providers share: the address, the key, and which failures are worth a retry.

use std::error::Error as _;
use std::time::{Duration, SystemTime};

use nxlab_core::error::{Doing, Error, Result};
use reqwest::header::{HeaderMap, HeaderValue};
use reqwest::{Client, StatusCode, Url, redirect};
use serde_json::Value as Json;

use super::RequestError;
use crate::{Generator, Reply};

/// These error codes mean the money has run out, though they come as rate limits.
const OUT_OF_CREDIT: [&str; 4] = ["insufficient_quota", "credit_balance_exhausted", "spend_limit", "usage_limit"];

const CONNECT_TIMEOUT: Duration = Duration::from_secs(30);

/// All that differs from one HTTP provider to another.
pub struct HttpApi {
    pub default_url: &'static str,
    pub path: &'static str,
    pub default_key_variable: Option<&'static str>,
    /// This header carries the key.
    pub key_header: &'static str,
    /// This stands before the key in its header.
    pub key_prefix: &'static str,
    pub other_headers: &'static [(&'static str, &'static str)],
    /// Says what bounds a reply's tokens where `max_tokens` doesn't.
    pub implied_limit: fn(&Generator) -> Option<u32>,
    /// Makes the body of a request, for a prompt and a seed. Null fields are left out.
    pub request: fn(&Generator, &str, u32) -> Json,
    /// Reads the body of a response, and returns `None` if it is no whole answer.
    pub reply: fn(&str) -> Option<Reply>,
}

pub struct HttpProvider<'a> {
    generator: &'a Generator,
    api: &'static HttpApi,
    client: Client,
    endpoint: Url,
}

/// Returns the address to post to. The generator's `url` may or may not end in the API's path.
pub fn endpoint(generator: &Generator, api: &HttpApi) -> Result<Url> {
    let written = generator.url.as_deref().unwrap_or(api.default_url);
    let mut url = match Url::parse(written) {
        Ok(url) if matches!(url.scheme(), "http" | "https") => url,
        _ => {
            let advice = format!("write it like {}", api.default_url);
            return Err(Error::input(&generator.origin, "`url` is not an HTTP address", advice));
        }
    };
    let base = url.path().trim_end_matches('/').trim_end_matches(api.path);
    let path = format!("{base}{}", api.path);
    url.set_path(&path);
    Ok(url)
}

/// Whether the generator talks to the server at the API's default address.
pub fn is_default_service(generator: &Generator, api: &HttpApi) -> bool {
    match (endpoint(generator, api), Url::parse(api.default_url)) {
        (Ok(url), Ok(default)) => url.origin() == default.origin(),
        _ => false,
    }
}

pub fn is_loopback(url: &Url) -> bool {
    matches!(url.host_str(), Some("127.0.0.1" | "localhost" | "[::1]"))
}

impl<'a> HttpProvider<'a> {
    pub fn new(generator: &'a Generator, api: &'static HttpApi, key: Option<&str>) -> Result<Self> {
        let endpoint = endpoint(generator, api)?;
        let mut headers = HeaderMap::new();
        for &(name, value) in api.other_headers {
            headers.insert(name, HeaderValue::from_static(value));
        }
        if let Some(key) = key {
            let Ok(value) = HeaderValue::from_str(&format!("{}{key}", api.key_prefix)) else {
                return Err(Error::input(&generator.origin, "the key holds a control character", "export it again"));
            };
            headers.insert(api.key_header, value);
        }
        // A redirect would take the key to another host.
        let mut builder = Client::builder().default_headers(headers).redirect(redirect::Policy::none());
        if is_loopback(&endpoint) {
            builder = builder.no_proxy();
        }
        let client = builder.connect_timeout(CONNECT_TIMEOUT).build().doing("start an HTTP client")?;
        Ok(Self { generator, api, client, endpoint })
    }

    pub async fn ask(&self, prompt: &str, seed: u32) -> Result<Reply, RequestError> {
        let request = without_nulls((self.api.request)(self.generator, prompt, seed));
        let response = self.client.post(self.endpoint.clone()).json(&request).send().await.map_err(transport_error)?;
        let status = response.status();
        let headers = response.headers().clone();
        let body = response.text().await.map_err(transport_error)?;
        if status.is_success()
            && let Some(reply) = (self.api.reply)(&body)
        {
            return Ok(reply);
        }
        Err(RequestError {
            message: format!("the server answered {status}: {}", body.trim()),
            is_transient: is_transient(status, &headers, &body),
            retry_after: retry_after(&headers),
            is_free: !status.is_success(),
        })
    }
}

fn without_nulls(json: Json) -> Json {
    match json {
        Json::Object(fields) => fields
            .into_iter()
            .filter(|(_, field)| !field.is_null())
            .map(|(name, field)| (name, without_nulls(field)))
            .collect(),
        other => other,
    }
}

fn transport_error(error: reqwest::Error) -> RequestError {
    let error = error.without_url();
    let root_cause = std::iter::successors(error.source(), |&cause| cause.source()).last();
    let message = format!("no answer from the server: {}", root_cause.unwrap_or(&error));
    RequestError { is_free: error.is_connect(), ..RequestError::transient(message) }
}

fn header<'a>(headers: &'a HeaderMap, name: &str) -> Option<&'a str> {
    headers.get(name)?.to_str().ok()
}

/// A header that says so is believed. A success counts as transient here, since its body was no whole answer.
fn is_transient(status: StatusCode, headers: &HeaderMap, body: &str) -> bool {
    match header(headers, "x-should-retry") {
        Some("true") => true,
        Some("false") => false,
        _ => !is_out_of_credit(body) && matches!(status.as_u16(), 200..300 | 408 | 409 | 429 | 500 | 502..),
    }
}

fn is_out_of_credit(body: &str) -> bool {
    let body: Json = serde_json::from_str(body).unwrap_or_default();
    let error = &body["error"];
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
