//! What `run`, `merge` and `analyze` print of a report.

use nxlab_api::workflow::Written;
use nxlab_core::error::Result;
use nxlab_report::Report;
use serde_json::{Map, Value, json};

use super::print;

pub enum View {
    Summary(String),
    /// The rows of each derived table, under its name.
    Json(Map<String, Value>),
}

impl View {
    pub fn of(report: &Report, as_json: bool) -> Self {
        if as_json { Self::Json(report.json()) } else { Self::Summary(report.summary()) }
    }

    /// A summary ends with `lead_in`, followed by the folder.
    pub fn print(written: Written<Self>, lead_in: &str) -> Result<()> {
        match written.view {
            Self::Summary(summary) => print(format_args!("{summary}\n\n{lead_in} {}", written.folder.display())),
            Self::Json(mut fields) => {
                fields.insert("out".into(), json!(written.folder.to_string_lossy()));
                fields.insert("warnings".into(), json!(written.warnings));
                print(Value::Object(fields))
            }
        }
    }
}
