//! The batch APIs, which answer within a day at half the price.

mod anthropic;
mod openai;

use jiff::Timestamp;
use reqwest::RequestBuilder;
use serde_json::Value as Json;

use super::connection::Response;
use super::failure::{error_in, message_of};
use super::http::{HttpProvider, Request, filled_string};
use super::{Fault, ProviderClient, RequestError};
use crate::{Prompt, Provider, Reply};

/// The server's clock and ours are taken to differ by less than this.
const MAX_CLOCK_ERROR_SECONDS: i64 = 24 * 3600;

/// All that differs between the two batch APIs, apart from how the calls are handed over.
struct BatchApi {
    path: &'static str,
    /// This parameter asks for the page of batches that follows a given one.
    page_parameter: &'static str,
    status: fn(&Json) -> Option<BatchStatus>,
    /// Finds the response in a line of results, and says whether the call succeeded.
    response: fn(&Json) -> (Json, bool),
}

pub struct BatchStatus {
    pub id: String,
    pub has_ended: bool,
    created_at: Option<Timestamp>,
    pub ended_at: Option<Timestamp>,
    /// This is our own name for the batch, where the server keeps that.
    pub tag: Option<String>,
    /// Where it doesn't, this is the number of calls.
    pub untagged_size: Option<usize>,
    /// This says why the whole batch failed.
    pub error: Option<String>,
    /// The results hold at least this many lines.
    succeeded: u64,
    result_paths: Vec<String>,
}

pub struct BatchResult {
    pub call_id: String,
    pub answer: Result<Reply, String>,
}

/// One generator's batch API. Its errors are safe to show.
pub struct BatchService<'a> {
    client: &'a ProviderClient<'a>,
    provider: &'a HttpProvider<'a>,
    api: &'static BatchApi,
}

impl<'a> BatchService<'a> {
    pub(super) fn new(client: &'a ProviderClient<'a>, provider: &'a HttpProvider<'a>) -> Option<Self> {
        let api = match client.generator.provider {
            Provider::Openai => &openai::API,
            Provider::Anthropic => &anthropic::API,
            _ => return None,
        };
        Some(Self { client, provider, api })
    }

    /// Makes the body of one call.
    pub fn request(&self, prompt: &Prompt, seed: Option<u32>) -> Json {
        let request = Request { prompt: &prompt.text, seed, stream: false };
        Json::Object(self.provider.api.body(self.client.generator, &request))
    }

    /// Does all that costs nothing, and returns the request that starts the batch. Each call is an id and a body.
    pub async fn prepare(&self, tag: &str, calls: &[(String, Json)]) -> Result<Json, RequestError> {
        if self.client.generator.provider == Provider::Anthropic {
            return Ok(anthropic::order(calls));
        }
        let upload = self.provider.connection.post("/files").multipart(openai::upload(tag, calls));
        let file_id = self.fetch(upload, |file| filled_string(&file["id"])).await?;
        Ok(openai::order(tag, &file_id))
    }

    /// Returns the id of the new batch.
    pub async fn start(&self, order: &Json) -> Result<String, RequestError> {
        self.fetch(self.provider.connection.post(self.api.path).json(order), |batch| filled_string(&batch["id"])).await
    }

    pub async fn status(&self, id: &str) -> Result<BatchStatus, RequestError> {
        let request = self.provider.connection.get(&format!("{}/{id}", self.api.path));
        let status = self.fetch(request, self.api.status).await?;
        Ok(BatchStatus { error: status.error.as_deref().map(|error| self.client.redacted(error)), ..status })
    }

    /// Lists at least the batches that were made since a moment, in seconds since 1970.
    pub async fn listed_since(&self, moment: i64) -> Result<Vec<BatchStatus>, RequestError> {
        let read_page = |page: &Json| {
            let batches = page["data"].as_array()?.iter().map(self.api.status).collect::<Option<Vec<_>>>()?;
            Some((batches, page["has_more"] == true))
        };
        let mut listed: Vec<BatchStatus> = Vec::new();
        loop {
            let mut query = vec![("limit", "100")];
            query.extend(listed.last().map(|last| (self.api.page_parameter, last.id.as_str())));
            let request = self.provider.connection.get_with_query(self.api.path, &query);
            let (page, has_more) = self.fetch(request, read_page).await?;
            // The newest come first.
            let oldest = page.last().and_then(|batch| batch.created_at);
            let is_far_enough = oldest.is_none_or(|oldest| oldest.as_second() < moment - MAX_CLOCK_ERROR_SECONDS);
            listed.extend(page);
            if !has_more || is_far_enough {
                return Ok(listed);
            }
        }
    }

    pub async fn results(&self, status: &BatchStatus) -> Result<Vec<BatchResult>, RequestError> {
        let mut results = Vec::new();
        for path in &status.result_paths {
            let download = async { Response::to(self.provider.connection.get(path)).await?.values() };
            for line in self.client.within_limits(download).await? {
                // Taking some other answer for the results would lose replies that are paid for.
                let Some(call_id) = filled_string(&line["custom_id"]) else {
                    let message = self.client.redacted(&format!("this is not a batch's result: {line}"));
                    return Err(RequestError::new(Fault::Passing, message));
                };
                results.push(BatchResult { call_id, answer: self.answer_in(&line) });
            }
        }
        if (results.len() as u64) < status.succeeded {
            let message =
                format!("the server sent {} results for {} calls that succeeded", results.len(), status.succeeded);
            return Err(RequestError::new(Fault::Request, message));
        }
        Ok(results)
    }

    fn answer_in(&self, line: &Json) -> Result<Reply, String> {
        let (response, is_success) = (self.api.response)(line);
        match self.provider.api.attempt_in(&response, is_success) {
            Some(reply) => self.client.fit_to_store(reply),
            None => Err(self.client.redacted(&message_of(error_in(&response).unwrap_or(&response)))),
        }
    }

    /// Sends a request, and reads its answer, which is one JSON value.
    async fn fetch<T>(&self, request: RequestBuilder, read: impl Fn(&Json) -> Option<T>) -> Result<T, RequestError> {
        let exchange = async {
            let response = Response::to(request).await?;
            response.values()?.first().and_then(read).ok_or_else(|| response.failure())
        };
        self.client.within_limits(exchange).await
    }
}
