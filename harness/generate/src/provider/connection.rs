//! Sends HTTP requests to one generator's server, with its key and its headers.

use std::time::Duration;

use nxlab_core::error::{Doing, Error, Result};
use reqwest::header::{CONTENT_TYPE, HeaderMap, HeaderName, HeaderValue};
use reqwest::{Client, ClientBuilder, RequestBuilder, StatusCode, Url, redirect};
use serde_json::Value as Json;

use super::address::{KEY_PLACEHOLDER, base_url, is_loopback, joined};
use super::failure::{error_in, root_cause, server_error, transport_error};
use super::http::HttpApi;
use super::retry::{Fault, RequestError};
use crate::Generator;

const CONNECT_TIMEOUT: Duration = Duration::from_secs(30);
/// A stream takes some 300 bytes for each token, and the results of a batch hold thousands of replies.
const MAX_RESPONSE_BYTES: usize = 1 << 30;
/// OpenAI's streams end in this event, which is not JSON.
pub const END_OF_STREAM: &str = "[DONE]";
/// A stream is over at one of these lines, even if a gateway keeps its connection open.
const LAST_LINES: [&str; 2] = ["\ndata: [DONE]", "\nevent: message_stop\ndata: {\"type\":\"message_stop\"}"];

pub struct Connection {
    client: Client,
    base: Url,
}

/// All that a server answered.
pub struct Response {
    pub status: StatusCode,
    pub headers: HeaderMap,
    pub body: String,
}

/// Starts a client that reaches a server on this machine without a proxy, and without the system's certificates.
pub fn client_builder(url: &Url) -> ClientBuilder {
    let builder = Client::builder();
    match (is_loopback(url), url.scheme()) {
        (true, "http") => builder.no_proxy().tls_certs_only([]),
        (true, _) => builder.no_proxy(),
        (false, _) => builder,
    }
}

impl Connection {
    pub fn new(generator: &Generator, api: &HttpApi, key: Option<&str>) -> Result<Self> {
        let base = base_url(generator, api)?;
        // A redirect would take the key to another host.
        let mut builder = client_builder(&base).redirect(redirect::Policy::none());
        if base.scheme() == "http" {
            // Small containers have no certificates. Without redirects, plain HTTP needs none on any host.
            builder = builder.tls_certs_only([]);
        }
        let builder = builder.default_headers(headers(generator, api, key)?).connect_timeout(CONNECT_TIMEOUT);
        let client = builder.build().map_err(root_cause).doing("start an HTTP client")?;
        Ok(Self { client, base })
    }

    pub fn get(&self, path: &str) -> RequestBuilder {
        self.client.get(joined(&self.base, path))
    }

    /// Adds to whatever query the generator's `url` has.
    pub fn get_with_query(&self, path: &str, query: &[(&str, &str)]) -> RequestBuilder {
        let mut url = joined(&self.base, path);
        url.query_pairs_mut().extend_pairs(query);
        self.client.get(url)
    }

    pub fn post(&self, path: &str) -> RequestBuilder {
        self.client.post(joined(&self.base, path))
    }
}

fn headers(generator: &Generator, api: &HttpApi, key: Option<&str>) -> Result<HeaderMap> {
    let places_the_key = generator.headers.values().any(|value| value.contains(KEY_PLACEHOLDER));
    if places_the_key && key.is_none() {
        let fault = format!("`headers` holds {KEY_PLACEHOLDER}, but there is no key");
        return Err(Error::input(&generator.origin, fault, "name its variable in `api_key_env`"));
    }
    let mut written: Vec<(&str, &str)> = api.other_headers.to_vec();
    if key.is_some() && !places_the_key {
        written.push(api.key_header);
    }
    written.extend(generator.headers.iter().map(|(name, value)| (name.as_str(), value.as_str())));

    let mut headers = HeaderMap::new();
    for (name, value) in written {
        let value = value.replace(KEY_PLACEHOLDER, key.unwrap_or_default());
        let (Ok(header_name), Ok(value)) = (HeaderName::try_from(name), HeaderValue::try_from(value)) else {
            let fault = format!("the header {name:?} can't be sent");
            let advice = "its name may hold no space or colon, and its value or key no control character";
            return Err(Error::input(&generator.origin, fault, advice));
        };
        headers.insert(header_name, value);
    }
    Ok(headers)
}

impl Response {
    pub async fn to(request: RequestBuilder) -> Result<Self, RequestError> {
        let mut response = request.send().await.map_err(transport_error)?;
        let mut bytes = Vec::new();
        while let Some(chunk) = response.chunk().await.map_err(transport_error)? {
            bytes.extend_from_slice(&chunk);
            if bytes.len() > MAX_RESPONSE_BYTES {
                return Err(RequestError::new(Fault::Request, "the server sent more than 1 GiB".to_owned()));
            }
            if LAST_LINES.iter().any(|line| bytes.trim_ascii_end().ends_with(line.as_bytes())) {
                break;
            }
        }
        let body = String::from_utf8_lossy(&bytes).into_owned();
        Ok(Self { status: response.status(), headers: response.headers().clone(), body })
    }

    pub fn is_event_stream(&self) -> bool {
        self.headers.get(CONTENT_TYPE).is_some_and(|kind| kind.as_bytes().starts_with(b"text/event-stream"))
    }

    /// Makes the error for a response that isn't what was asked for.
    pub fn failure(&self) -> RequestError {
        let json = serde_json::from_str(&self.body).unwrap_or_default();
        server_error(self.status, &self.headers, error_in(&json), &self.body)
    }

    /// Reads the body of a success: one JSON value, or one on each line.
    pub fn values(&self) -> Result<Vec<Json>, RequestError> {
        let values = serde_json::Deserializer::from_str(&self.body).into_iter().collect();
        match values {
            Ok(values) if self.status.is_success() => Ok(values),
            _ => Err(self.failure()),
        }
    }
}
