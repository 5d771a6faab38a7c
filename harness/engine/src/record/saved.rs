//! The inputs that a finished run's searches found, which `verify` replays.

use std::path::Path;

use nxlab_core::error::{Error, Result};
use nxlab_core::problem::Problem;
use nxlab_core::value::Value;
use nxlab_table::Sheet;

/// The `arguments` of the rows of `file` that are for this problem, and have these further `labels`.
pub fn saved_inputs(folder: &Path, file: &str, problem: &Problem, labels: &[(&str, &str)]) -> Result<Vec<Value>> {
    let Some(sheet) = Sheet::read(folder, file, "arguments")? else {
        return Ok(Vec::new());
    };
    let labels = [labels, &[("problem", &problem.name)]].concat();
    let is_meant = |&row: &usize| labels.iter().all(|&(column, label)| sheet.table.field(column, row) == label);
    let read = |row: usize| {
        let json = serde_json::from_str(sheet.table.field("arguments", row));
        let json = json.map_err(|error| Error::input(sheet.place(row), error, "restore the file"))?;
        problem.read_input(&sheet.place(row), &json)
    };
    (0..sheet.table.rows()).filter(is_meant).map(read).collect()
}
