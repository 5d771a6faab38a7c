//! Reads the tables of a run folder that no figure needs. They only pass through, so they are not checked.

use std::path::Path;

use nxlab_core::error::Result;
use nxlab_stats::Count;

use super::FurtherTables;
use crate::record::{DIVERGENCES, FUZZ_FAILURES, INPUTS, WITNESSES};
use crate::record::{DivergenceRow, FuzzFailureRow, InputRow, Rows, Sheet, WitnessRow};

impl FurtherTables {
    pub(super) fn read(folder: &Path) -> Result<Self> {
        Ok(Self {
            divergences: Sheet::read(folder, DIVERGENCES, "input")?.map(divergences),
            inputs: Sheet::read(folder, INPUTS, "input")?.map(inputs),
            fuzz_failures: Sheet::read(folder, FUZZ_FAILURES, "version")?.map(fuzz_failures),
            witnesses: Sheet::read(folder, WITNESSES, "problem")?.map(witnesses),
        })
    }
}

fn divergences(mut sheet: Sheet) -> Rows<DivergenceRow> {
    let version = sheet.take("version");
    let input = sheet.take("input");
    let native = sheet.take("native");
    let wasm = sheet.take("wasm");
    let rows = (0..sheet.rows()).map(|row| DivergenceRow {
        version: version.take(row),
        input: Count::from_text(&input.take(row)),
        native: native.take(row),
        wasm: wasm.take(row),
    });
    Rows::of_file(rows.collect(), sheet.into_layout())
}

fn inputs(mut sheet: Sheet) -> Rows<InputRow> {
    let problem = sheet.take("problem");
    let input = sheet.take("input");
    let arguments = sheet.take("arguments");
    let expected = sheet.take("expected");
    let rows = (0..sheet.rows()).map(|row| InputRow {
        problem: problem.take(row),
        input: Count::from_text(&input.take(row)),
        arguments: arguments.take(row),
        expected: expected.take(row),
    });
    Rows::of_file(rows.collect(), sheet.into_layout())
}

fn fuzz_failures(mut sheet: Sheet) -> Rows<FuzzFailureRow> {
    let version = sheet.take("version");
    let problem = sheet.take("problem");
    let arguments = sheet.take("arguments");
    let expected = sheet.take("expected");
    let kind = sheet.take("kind");
    let output = sheet.take("output");
    let detail = sheet.take("detail");
    let rows = (0..sheet.rows()).map(|row| FuzzFailureRow {
        version: version.take(row),
        problem: problem.take(row),
        arguments: arguments.take(row),
        expected: expected.take(row),
        kind: kind.take(row),
        output: output.take(row),
        detail: detail.take(row),
    });
    Rows::of_file(rows.collect(), sheet.into_layout())
}

fn witnesses(mut sheet: Sheet) -> Rows<WitnessRow> {
    let problem = sheet.take("problem");
    let model = sheet.take("model");
    let language = sheet.take("language");
    let arguments = sheet.take("arguments");
    let rows = (0..sheet.rows()).map(|row| WitnessRow {
        problem: problem.take(row),
        model: model.take(row),
        language: language.take(row),
        arguments: arguments.take(row),
    });
    Rows::of_file(rows.collect(), sheet.into_layout())
}
