//! `report.html`: one file that needs nothing else.
//!
//! Text from models and users reaches it in two ways only: through the template, which escapes it, or as JSON that
//! the script sets as text. Its content security policy then lets only our own script run, and nothing load.

mod glossary;
mod grid;
mod opening;

use base64::prelude::{BASE64_STANDARD, Engine};
use itertools::Itertools;
use minijinja::value::Serde;
use nxlab_core::error::{Doing, Result};
use nxlab_engine::record::VersionDetails;
use nxlab_stats::analysis::{Analysis, Cell};
use nxlab_table::Table;
use serde::Serialize;
use serde_json::json;
use sha2::{Digest, Sha256};

use super::File;
use super::details::Account;
use super::prose::{caveats, label};
use super::{makeup, summary};
use grid::Grid;

pub const PAGE: &str = "report.html";
const STYLE: &str = include_str!("page.css");
const SCRIPT: &str = include_str!("page.js");
/// Divided among the versions, to give the longest that one text may be.
const CHARS_FOR_ALL: usize = 20_000_000;
const CHARS_FOR_ONE: (usize, usize) = (300, 20_000);

#[derive(Default)]
struct Page {
    title: String,
    /// Paragraphs.
    lead: Vec<String>,
    /// Each with its heading.
    lists: Vec<(&'static str, Vec<String>)>,
    grids: Vec<Grid>,
    /// For each row of `versions.csv`.
    accounts: Vec<Account>,
}

/// What the page needs beyond the figures.
pub struct Backing<'a> {
    /// For each version.
    pub all_details: &'a [VersionDetails],
    pub warnings: &'a [String],
}

pub fn of_matrix(study: &Analysis, derived: &[Table], title: &str, backing: &Backing, plots: &[File]) -> Result<File> {
    let matrix = study.matrix;
    let members = |cells: &[Cell]| {
        cells.iter().map(|cell| cell.group.attempts().map(|entry| entry.row).sorted().collect()).collect()
    };
    let grid = |table: &Table| match table.name.as_str() {
        "models.csv" => Grid::of(table).leading_to(&["model"], members(&study.models)),
        "cells.csv" => Grid::of(table).leading_to(&study.by, members(&study.cells)),
        _ => Grid::of(table),
    };
    let tables = [&matrix.table].into_iter().chain(derived).filter(|table| table.rows() > 0);
    let most_chars = (CHARS_FOR_ALL / matrix.versions.len()).clamp(CHARS_FOR_ONE.0, CHARS_FOR_ONE.1);
    let accounts = matrix.versions.iter().zip(backing.all_details);
    let page = Page {
        title: title.to_owned(),
        lead: opening::lead(study),
        lists: vec![
            ("Each model", opening::models(study)),
            ("What the figures are made of", makeup::sentences(study)),
            ("Across the study", [summary::facts(study), summary::findings(study)].concat()),
            ("Whether voting pays", [vec![opening::band(study)], caveats(study)].concat()),
            ("Warnings", backing.warnings.to_vec()),
        ],
        grids: tables.sorted_by_key(|table| glossary::place(&table.name)).map(grid).collect(),
        accounts: accounts.map(|(entry, details)| Account::new(matrix, entry, details, most_chars)).collect(),
    };
    page.file(plots)
}

/// For a study of a finished run, which has no versions of its own.
pub fn of_study(title: &str, findings: Vec<String>, tables: &[Table], plots: &[File]) -> Result<File> {
    let grids = tables.iter().sorted_by_key(|table| glossary::place(&table.name)).map(Grid::of).collect();
    Page { title: title.to_owned(), lead: findings, grids, ..Page::default() }.file(plots)
}

impl Page {
    fn file(self, plots: &[File]) -> Result<File> {
        let plots = plots.iter().filter_map(|(path, svg)| {
            let name = path.strip_prefix("plots/")?.strip_suffix(".svg")?;
            Some(json!({"about": glossary::about(name), "base64": BASE64_STANDARD.encode(svg)}))
        });
        let code = |text: &str| json!({"text": text, "hash": BASE64_STANDARD.encode(Sha256::digest(text))});
        let context = json!({
            "title": label(&self.title, 200),
            "lead": self.lead,
            "lists": self.lists,
            "plots": plots.collect_vec(),
            "has_versions": !self.accounts.is_empty(),
            "terms": glossary::TERMS,
            "tables": embedded(&self.grids)?,
            "accounts": embedded(&self.accounts)?,
            "style": code(STYLE),
            "script": code(SCRIPT),
        });
        // The name is what turns escaping on.
        let html = minijinja::Environment::new().render_named_str(PAGE, include_str!("page.html"), Serde(context));
        Ok((PAGE.to_owned(), (html.doing("write the report page")? + "\n").into_bytes()))
    }
}

/// JSON with no `<`, so that nothing in it can end its element or open a comment.
fn embedded(data: &impl Serialize) -> Result<String> {
    Ok(serde_json::to_string(data).doing("encode the report page")?.replace('<', "\\u003c"))
}
