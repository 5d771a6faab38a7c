//! OpenAI's Batch API: the calls go up as a file, and the results come back as one or two.

use jiff::Timestamp;
use reqwest::multipart::{Form, Part};
use serde_json::{Value as Json, json};

use super::{BatchApi, BatchStatus};
use crate::provider::http::filled_string;

const ENDPOINT: &str = "/v1/chat/completions";

pub static API: BatchApi = BatchApi { path: "/batches", page_parameter: "after", status, response };

pub fn upload(tag: &str, calls: &[(String, Json)]) -> Form {
    let mut lines = String::new();
    for (id, body) in calls {
        lines += &format!("{}\n", json!({"custom_id": id, "method": "POST", "url": ENDPOINT, "body": body}));
    }
    Form::new().text("purpose", "batch").part("file", Part::text(lines).file_name(format!("{tag}.jsonl")))
}

pub fn order(tag: &str, file_id: &str) -> Json {
    json!({"input_file_id": file_id, "endpoint": ENDPOINT, "completion_window": "24h", "metadata": {"nxlab": tag}})
}

fn status(batch: &Json) -> Option<BatchStatus> {
    let state = batch["status"].as_str()?;
    let moment = |field: &str| Timestamp::from_second(batch[field].as_i64()?).ok();
    // A batch that expired or was cancelled still holds the replies that were paid for.
    let files = ["output_file_id", "error_file_id"].into_iter().filter_map(|field| filled_string(&batch[field]));
    Some(BatchStatus {
        id: filled_string(&batch["id"])?,
        has_ended: matches!(state, "completed" | "failed" | "expired" | "cancelled"),
        created_at: moment("created_at"),
        ended_at: moment(&format!("{state}_at")),
        tag: filled_string(&batch["metadata"]["nxlab"]),
        untagged_size: None,
        error: filled_string(&batch["errors"]["data"][0]["message"]),
        succeeded: batch["request_counts"]["completed"].as_u64().unwrap_or(0),
        result_paths: files.map(|file| format!("/files/{file}/content")).collect(),
    })
}

fn response(line: &Json) -> (Json, bool) {
    let response = &line["response"];
    if response["body"].is_null() {
        return (json!({"error": line["error"]}), false);
    }
    (response["body"].clone(), response["status_code"] == 200)
}
