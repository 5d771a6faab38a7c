//! What the HTTP providers share: the address, the key, and which failures pass.

use std::error::Error as _;
use std::time::{Duration, SystemTime};

use nxlab_core::error::{Doing, Error, Result};
use reqwest::header::{HeaderMap, HeaderValue};
use reqwest::{Client, StatusCode, Url, redirect};
use serde_json::Value as Json;

use super::Fault;
use crate::{Generator, Reply};

/// Error codes that mean the money has run out, though they come as rate limits.
const OUT_OF_CREDIT: [&str; 4] = ["insufficient_quota", "credit_balance_exhausted", "spend_limit", "usage_limit"];

pub struct Api {
    pub usual_url: &'static str,
    pub path: &'static str,
    pub usual_key_variable: Option<&'static str>,
    /// The header that carries the key, and what stands before the key in it.
    pub key_header: (&'static str, &'static str),
    pub other_headers: &'static [(&'static str, &'static str)],
    /// What bounds a reply's tokens where `max_tokens` doesn't.
    pub implied_limit: fn(&Generator) -> Option<u32>,
    /// For a prompt and a seed. Null fields are left out.
    pub request: fn(&Generator, &str, u32) -> Json,
    /// `None` for a body that is no whole answer.
    pub reply: fn(&str) -> Option<Reply>,
}

pub struct Server<'a> {
    generator: &'a Generator,
    api: &'static Api,
    client: Client,
    endpoint: Url,
}

pub fn endpoint(generator: &Generator, api: &Api) -> Result<Url> {
    let url = Url::parse(generator.url.as_deref().unwrap_or(api.usual_url)).ok();
    let mut url = url.filter(|url| matches!(url.scheme(), "http" | "https")).ok_or_else(|| {
        Error::input(&generator.origin, "`url` is not an HTTP address", format!("write it like {}", api.usual_url))
    })?;
    url.set_path(&format!("{}{}", url.path().trim_end_matches('/').trim_end_matches(api.path), api.path));
    Ok(url)
}

pub fn is_the_usual_service(generator: &Generator, api: &Api) -> bool {
    endpoint(generator, api)
        .is_ok_and(|url| Url::parse(api.usual_url).is_ok_and(|usual| usual.origin() == url.origin()))
}

pub fn is_loopback(url: &Url) -> bool {
    matches!(url.host_str(), Some("127.0.0.1" | "localhost" | "[::1]"))
}

impl<'a> Server<'a> {
    pub fn new(generator: &'a Generator, api: &'static Api, key: Option<&str>) -> Result<Self> {
        let endpoint = endpoint(generator, api)?;
        let mut headers = HeaderMap::new();
        for &(name, value) in api.other_headers {
            headers.insert(name, HeaderValue::from_static(value));
        }
        if let Some(key) = key {
            let (name, prefix) = api.key_header;
            let value = HeaderValue::from_str(&format!("{prefix}{key}"));
            let refuse = |_| Error::input(&generator.origin, "the key holds a control character", "export it again");
            headers.insert(name, value.map_err(refuse)?);
        }
        // A redirect would take the key to another host.
        let client = Client::builder().default_headers(headers).redirect(redirect::Policy::none());
        let client = if is_loopback(&endpoint) { client.no_proxy() } else { client };
        let client = client.connect_timeout(Duration::from_secs(30)).build().doing("start an HTTP client")?;
        Ok(Self { generator, api, client, endpoint })
    }

    pub async fn ask(&self, prompt: &str, seed: u32) -> Result<Reply, Fault> {
        let request = without_nulls((self.api.request)(self.generator, prompt, seed));
        let response = self.client.post(self.endpoint.clone()).json(&request).send().await.map_err(transport)?;
        let (status, headers) = (response.status(), response.headers().clone());
        let body = response.text().await.map_err(transport)?;
        let header = |name: &str| headers.get(name)?.to_str().ok();
        status.is_success().then(|| (self.api.reply)(&body)).flatten().ok_or_else(|| Fault {
            message: format!("the server answered {status}: {}", body.trim()),
            passing: header("x-should-retry")
                .and_then(|word| word.parse().ok())
                .unwrap_or_else(|| passes(status, &body)),
            wait: asked_wait(header("retry-after-ms"), header("retry-after")),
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

fn transport(error: reqwest::Error) -> Fault {
    let error = error.without_url();
    let root = std::iter::successors(error.source(), |&cause| cause.source()).last();
    let message = format!("no answer from the server: {}", root.unwrap_or(&error));
    Fault { is_free: error.is_connect(), ..Fault::passing(message) }
}

fn passes(status: StatusCode, body: &str) -> bool {
    let error = serde_json::from_str::<Json>(body).unwrap_or_default()["error"].clone();
    let codes = [&error["type"], &error["code"], &error["details"]["error_code"]].into_iter().filter_map(Json::as_str);
    let is_out_of_credit = codes.into_iter().any(|code| OUT_OF_CREDIT.iter().any(|words| code.contains(words)));
    !is_out_of_credit && matches!(status.as_u16(), 200..300 | 408 | 409 | 429 | 500 | 502..)
}

fn asked_wait(milliseconds: Option<&str>, seconds_or_date: Option<&str>) -> Option<Duration> {
    let span =
        |text: Option<&str>, unit: f64| Duration::try_from_secs_f64(text?.trim().parse::<f64>().ok()? * unit).ok();
    let until = |date: SystemTime| date.duration_since(SystemTime::now()).unwrap_or_default();
    span(milliseconds, 1e-3)
        .or(span(seconds_or_date, 1.0))
        .or_else(|| httpdate::parse_http_date(seconds_or_date?).ok().map(until))
}
