//! Asks a model over HTTP, in whichever API its provider speaks.

use std::cell::RefCell;
use std::collections::BTreeSet;

use nxlab_core::error::Result;
use reqwest::StatusCode;
use serde_json::{Map, Value as Json, json};

use super::connection::{Connection, END_OF_STREAM, Response};
use super::failure::{error_in, finish_reported_by, message_of, server_error};
use super::retry::SuspectedLoop;
use super::{RequestError, max_output_tokens};
use crate::{Generator, Reply};

/// A reply that may be longer than this streams, since gateways close a connection that is silent for minutes.
const MAX_UNSTREAMED_TOKENS: u32 = 8192;

/// All that differs from one HTTP provider to another.
pub struct HttpApi {
    pub default_url: &'static str,
    pub path: &'static str,
    pub default_key_variable: Option<&'static str>,
    /// This is the name and the value of the header that carries the key.
    pub key_header: (&'static str, &'static str),
    pub other_headers: &'static [(&'static str, &'static str)],
    /// Says what bounds a reply's tokens where `max_tokens` doesn't.
    pub implied_limit: fn(&Generator) -> Option<u32>,
    /// Makes the body of a request. Null fields are left out.
    pub request: fn(&Generator, &Request) -> Json,
    /// Joins the events of a stream into the response that would have come without streaming.
    pub join: fn(&[Json]) -> Json,
    pub read: fn(&Json) -> (Reply, Completeness),
}

pub struct Request<'a> {
    pub prompt: &'a str,
    pub seed: Option<u32>,
    pub stream: bool,
}

#[derive(PartialEq)]
pub enum Completeness {
    Whole,
    Broken,
    /// The server broke off as it does when a model repeats itself, but this text of the model's doesn't show that.
    SuspectedLoop(String),
}

pub struct HttpProvider<'a> {
    generator: &'a Generator,
    pub api: &'static HttpApi,
    pub connection: Connection,
    /// The server has refused these fields, which a request can do without.
    refused_fields: RefCell<BTreeSet<&'static str>>,
}

impl HttpApi {
    pub fn body(&self, generator: &Generator, request: &Request) -> Map<String, Json> {
        let Json::Object(mut body) = without_nulls((self.request)(generator, request)) else {
            unreachable!("every request is an object");
        };
        merge(&mut body, &generator.extra);
        body
    }

    /// Returns the model's attempt, if the response holds one. An error may report it.
    pub fn attempt_in(&self, response: &Json, is_success: bool) -> Option<Reply> {
        let (reply, completeness) = (self.read)(response);
        match error_in(response) {
            Some(error) => {
                let finish = finish_reported_by(error)?;
                Some(Reply { finish: Some(finish), error: Some(message_of(error)), ..reply })
            }
            None => (is_success && completeness == Completeness::Whole).then_some(reply),
        }
    }
}

impl<'a> HttpProvider<'a> {
    pub fn new(generator: &'a Generator, api: &'static HttpApi, key: Option<&str>) -> Result<Self> {
        let connection = Connection::new(generator, api, key)?;
        Ok(Self { generator, api, connection, refused_fields: RefCell::default() })
    }

    /// Makes one attempt. If the server refuses a field that isn't needed, the request is sent again without it.
    pub async fn ask(&self, prompt: &str, seed: Option<u32>) -> Result<Reply, RequestError> {
        let is_long = max_output_tokens(self.generator).is_none_or(|limit| limit > MAX_UNSTREAMED_TOKENS);
        let stream = self.generator.stream.unwrap_or(is_long);
        let mut body = self.api.body(self.generator, &Request { prompt, seed, stream });
        let mut left_out = self.refused_fields.borrow().clone();
        loop {
            body.retain(|field, _| !left_out.contains(field.as_str()));
            let response = Response::to(self.connection.post(self.api.path).json(&body)).await?;
            let refused = self.fields_refused_by(&response, &body);
            if !refused.is_empty() {
                left_out.extend(refused);
                continue;
            }
            // An error may merely quote the request. Only a success shows that the fields were at fault.
            if response.status.is_success() {
                self.refused_fields.borrow_mut().extend(&left_out);
            }
            return self.read(&response, if left_out.contains("seed") { None } else { seed });
        }
    }

    /// Gemini and Mistral refuse `seed`, and strict servers refuse to be asked for a stream's usage.
    fn fields_refused_by(&self, response: &Response, body: &Map<String, Json>) -> Vec<&'static str> {
        if !matches!(response.status, StatusCode::BAD_REQUEST | StatusCode::UNPROCESSABLE_ENTITY) {
            return Vec::new();
        }
        let mut optional = vec!["stream_options"];
        if self.generator.send_seed.is_none() {
            optional.push("seed");
        }
        optional.retain(|field| body.contains_key(*field) && response.body.contains(field));
        optional
    }

    fn read(&self, response: &Response, seed: Option<u32>) -> Result<Reply, RequestError> {
        let Some(events) = events_in(response) else { return Err(response.failure()) };
        let is_stream = response.is_event_stream() || events.len() != 1;
        let mut whole = if is_stream { (self.api.join)(&events) } else { events[0].clone() };
        if is_stream && let Some(error) = events.iter().find_map(error_in) {
            whole["error"] = error.clone();
        }
        if let Some(reply) = self.api.attempt_in(&whole, response.status.is_success()) {
            return Ok(Reply { seed, ..reply });
        }

        let error = error_in(&whole);
        let said = match error {
            _ if !is_stream || events.is_empty() => response.body.clone(),
            Some(error) => error.to_string(),
            None => "the stream broke off".to_owned(),
        };
        let mut failure = server_error(response.status, &response.headers, error, &said);
        if let (reply, Completeness::SuspectedLoop(text)) = (self.api.read)(&whole)
            && error.is_none()
            && reply.size_fault().is_none()
        {
            failure.suspected_loop = Some(Box::new(SuspectedLoop { reply: Reply { seed, ..reply }, text }));
        }
        Err(failure)
    }
}

/// Splits a body into its JSON values. Returns `None` if one is damaged, since part of the reply is then missing.
fn events_in(response: &Response) -> Option<Vec<Json>> {
    if !response.is_event_stream() {
        return serde_json::Deserializer::from_str(&response.body).into_iter().collect::<Result<_, _>>().ok();
    }
    let mut events = Vec::new();
    let mut event_name = "";
    for line in response.body.lines() {
        let (field, value) = line.split_once(':').unwrap_or((line, ""));
        let value = value.trim();
        match field {
            "" if line.is_empty() => event_name = "",
            "event" => event_name = value,
            "error" => events.push(as_error(value)),
            "data" if event_name == "error" => events.push(as_error(value)),
            "data" if !value.is_empty() && value != END_OF_STREAM => events.push(serde_json::from_str(value).ok()?),
            _ => {}
        }
    }
    Some(events)
}

/// Some servers mark an error only by the name of its event.
fn as_error(data: &str) -> Json {
    let event = serde_json::from_str(data).unwrap_or_else(|_| json!(data));
    json!({"error": error_in(&event).unwrap_or(&event)})
}

/// Returns the messages for an API that takes the system prompt as the first of them.
pub fn messages(generator: &Generator, prompt: &str) -> Json {
    let system = generator.system.iter().map(|system| json!({"role": "system", "content": system}));
    system.chain([json!({"role": "user", "content": prompt})]).collect()
}

/// Reads a message's content, which is a string or a list of parts. Parts of reasoning are left out.
pub fn text_of(content: &Json) -> String {
    let Some(parts) = content.as_array() else { return content.as_str().unwrap_or_default().to_owned() };
    parts.iter().filter(|part| part["type"] == "text").filter_map(|part| part["text"].as_str()).collect()
}

pub fn filled_string(json: &Json) -> Option<String> {
    json.as_str().filter(|text| !text.is_empty()).map(str::to_owned)
}

/// A table is merged into a table of the same name, and anything else replaces what is there.
fn merge(body: &mut Map<String, Json>, extra: &Map<String, Json>) {
    for (name, value) in extra {
        match (body.get_mut(name), value) {
            (Some(Json::Object(inner)), Json::Object(inner_extra)) => merge(inner, inner_extra),
            _ => drop(body.insert(name.clone(), value.clone())),
        }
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
