//! Anthropic's Message Batches.

use serde_json::{Value as Json, json};

use super::{BatchApi, BatchStatus};
use crate::provider::http::filled_string;

const PATH: &str = "/v1/messages/batches";

pub static API: BatchApi = BatchApi { path: PATH, page_parameter: "after_id", status, response };

pub fn order(calls: &[(String, Json)]) -> Json {
    let requests: Json = calls.iter().map(|(id, body)| json!({"custom_id": id, "params": body})).collect();
    json!({"requests": requests})
}

fn status(batch: &Json) -> Option<BatchStatus> {
    let id = filled_string(&batch["id"])?;
    let moment = |field: &str| batch[field].as_str()?.parse().ok();
    let size: u64 = batch["request_counts"].as_object()?.values().filter_map(Json::as_u64).fold(0, u64::saturating_add);
    // The results are deleted after 29 days. Their own address is not followed, since the key would go with it.
    let is_archived = !batch["archived_at"].is_null();
    Some(BatchStatus {
        has_ended: batch["processing_status"].as_str()? == "ended",
        created_at: moment("created_at"),
        ended_at: moment("ended_at"),
        tag: None,
        untagged_size: usize::try_from(size).ok(),
        error: is_archived.then(|| "the server has deleted its results".to_owned()),
        succeeded: if is_archived { 0 } else { batch["request_counts"]["succeeded"].as_u64().unwrap_or(0) },
        result_paths: if is_archived { Vec::new() } else { vec![format!("{PATH}/{id}/results")] },
        id,
    })
}

fn response(line: &Json) -> (Json, bool) {
    let result = &line["result"];
    match result["type"].as_str() {
        Some("succeeded") => (result["message"].clone(), true),
        Some("errored") => (result["error"].clone(), false),
        _ => (json!({"error": result["type"]}), false),
    }
}
