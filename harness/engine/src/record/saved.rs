//! The inputs that a finished run's searches found, which `verify` replays.

use std::path::Path;

use nxlab_core::error::{Error, Result};
use nxlab_core::problem::Problem;
use nxlab_core::value::Value;

use super::Sheet;

/// The `arguments` of the rows of `file` that are for this problem, and have these further `labels`.
pub fn saved_inputs(folder: &Path, file: &str, problem: &Problem, labels: &[(&str, &str)]) -> Result<Vec<Value>> {
    let Some(sheet) = Sheet::read(folder, file, "arguments")? else {
        return Ok(Vec::new());
    };
    let mut wanted = vec![(sheet.column("problem"), problem.name.as_str())];
    wanted.extend(labels.iter().map(|&(name, label)| (sheet.column(name), label)));
    let arguments = sheet.column("arguments");
    let mut inputs = Vec::new();
    for row in 0..sheet.rows() {
        if wanted.iter().all(|&(column, label)| column.get(row) == label) {
            let place = sheet.place(row);
            let json = serde_json::from_str(arguments.get(row));
            let json = json.map_err(|error| Error::input(&place, error, "restore the file"))?;
            inputs.push(problem.read_input(&place, &json)?);
        }
    }
    Ok(inputs)
}
