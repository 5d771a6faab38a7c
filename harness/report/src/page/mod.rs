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
use nxlab_stats::Column;
use nxlab_stats::analysis::{Analysis, Cell};
use serde::Serialize;
use serde_json::json;
use sha2::{Digest, Sha256};

use super::details::Account;
use super::prose::{caveats, label};
use super::{File, Table};
use super::{makeup, summary};
use grid::Grid;

pub const PAGE: &str = "report.html";
const STYLE: &str = include_str!("page.css");
const SCRIPT: &str = include_str!("page.js");
/// This is divided among the versions, to give the longest that one text may be.
const CHARS_FOR_ALL: usize = 20_000_000;
const MIN_CHARS_FOR_ONE: usize = 300;
const MAX_CHARS_FOR_ONE: usize = 20_000;

#[derive(Default)]
struct Page {
    title: String,
    /// The opening paragraphs.
    lead: Vec<String>,
    /// Each list comes with its heading.
    lists: Vec<(&'static str, Vec<String>)>,
    grids: Vec<Grid>,
    /// There is one for each row of `versions.csv`.
    accounts: Vec<Account>,
}

/// What the page needs beyond the figures.
pub struct Backing<'a> {
    /// The details of each version.
    pub all_details: &'a [VersionDetails],
    pub warnings: &'a [String],
}

pub fn of_matrix(
    analysis: &Analysis,
    tables: &[&Table],
    title: &str,
    backing: &Backing,
    plots: &[File],
) -> Result<File> {
    let versions = &analysis.matrix.versions;
    let tables = tables.iter().filter(|table| table.rows() > 0).sorted_by_key(|table| glossary::place(&table.name));
    let max_chars = (CHARS_FOR_ALL / versions.len()).clamp(MIN_CHARS_FOR_ONE, MAX_CHARS_FOR_ONE);
    let accounts = versions.iter().zip(backing.all_details);
    let page = Page {
        title: title.to_owned(),
        lead: opening::lead(analysis),
        lists: vec![
            ("Each model", opening::models(analysis)),
            ("What the figures are made of", makeup::sentences(analysis)),
            ("Across the study", [summary::facts(analysis), summary::findings(analysis)].concat()),
            ("Whether voting pays", [vec![opening::band(analysis)], caveats(analysis)].concat()),
            ("Warnings", backing.warnings.to_vec()),
        ],
        grids: tables.map(|table| grid(analysis, table)).collect(),
        accounts: accounts.map(|(version, details)| Account::new(version, details, max_chars)).collect(),
    };
    page.file(plots)
}

/// A row of the models or the cells leads to its versions.
fn grid(analysis: &Analysis, table: &Table) -> Grid {
    let (by, cells) = match table.name.as_str() {
        "models.csv" => (&[Column::Model][..], &analysis.models),
        "cells.csv" => (&analysis.by[..], &analysis.cells),
        _ => return Grid::of(table),
    };
    let labels = by.iter().map(|&column| analysis.matrix.name_of(column).to_owned()).collect();
    let members = |cell: &Cell| cell.group.attempts().map(|version| version.row).sorted().collect();
    Grid::of(table).leading_to(labels, cells.iter().map(members).collect())
}

/// The page of a study of a finished run, which has no versions of its own.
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
