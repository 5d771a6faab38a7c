//! What the run folders of earlier formats hold, so that `verify` compares only that.
//!
//! Each format has added tables after the others, and columns at the end of a table.

use crate::Table;
use crate::tables::capability;

/// The tables ended at `models.csv`, and each at its `notes`.
const FIRST_TABLES: u32 = 1;
/// The tables ended at `deaths.csv`, and no check judged an answer.
const BEFORE_CHECKS: u32 = 2;
/// No further practices were tried, and no reply had a cost.
const BEFORE_PRACTICES: u32 = 3;
/// Time-outs and missing packages were not counted.
const BEFORE_LIMITATIONS: u32 = 4;
/// There were no tables of outcomes and policies.
const BEFORE_OUTCOMES: u32 = 6;

/// Cuts today's tables down to those of a run folder of this format.
pub fn cut_to_format<'a>(tables: impl Iterator<Item = &'a Table>, format: u32) -> Vec<Table> {
    let mut kept = Vec::new();
    for table in tables {
        if format <= BEFORE_OUTCOMES && capability::NAMES.contains(&table.name.as_str()) {
            continue;
        }
        let mut old_table = table.clone();
        if let Some(column) = last_column(&table.name, format) {
            old_table.end_at(column);
        }
        kept.push(old_table);
        if last_table(format) == Some(&table.name) {
            break;
        }
    }
    kept
}

fn last_table(format: u32) -> Option<&'static str> {
    match format {
        FIRST_TABLES => Some("models.csv"),
        BEFORE_CHECKS => Some("deaths.csv"),
        _ => None,
    }
}

fn last_column(table: &str, format: u32) -> Option<&'static str> {
    match (table, format) {
        ("failures.csv", FIRST_TABLES | BEFORE_CHECKS) => Some("detail"),
        (_, FIRST_TABLES) | ("versions.csv", BEFORE_CHECKS) => Some("notes"),
        ("versions.csv", BEFORE_PRACTICES) => Some("fuzzed"),
        ("versions.csv", BEFORE_LIMITATIONS) => Some("generation_cost"),
        ("c_res.csv", BEFORE_CHECKS | BEFORE_PRACTICES) => Some("discard_minutes"),
        _ => None,
    }
}
