//! What `run`, `evaluate`, `merge` and `analyze` print of a report.

use nxlab_api::workflow::Written;
use nxlab_core::error::Result;
use nxlab_report::{PAGE, Report};
use serde_json::{Map, Value, json};

use super::print;

pub enum View {
    Brief(String),
    Detailed(String),
    /// The rows of each derived table, under its name.
    Json(Map<String, Value>),
}

impl View {
    pub fn of(report: &Report, as_json: bool, with_details: bool) -> Self {
        if as_json {
            Self::Json(report.json())
        } else if with_details {
            Self::Detailed(format!("{}\n\n{}", report.brief(), report.summary()))
        } else {
            Self::Brief(report.brief())
        }
    }

    /// A text ends with `lead_in`, followed by the folder.
    pub fn print(written: Written<Self>, lead_in: &str) -> Result<()> {
        let folder = format!("{lead_in} {}", written.folder.display());
        match written.view {
            Self::Brief(text) => {
                print(format_args!("{text}\n\n--details prints more. {PAGE} has the plots and each version.\n{folder}"))
            }
            Self::Detailed(text) => print(format_args!("{text}\n\n{PAGE} has the plots and each version.\n{folder}")),
            Self::Json(mut fields) => {
                fields.insert("out".into(), json!(written.folder.to_string_lossy()));
                fields.insert("warnings".into(), json!(written.warnings));
                print(Value::Object(fields))
            }
        }
    }
}
