//! `report.html`: one file that needs nothing else.
//!
//! Text from models and users reaches it in two ways only: through the template, which escapes it, or as JSON that
//! the script sets as text. Its content security policy then lets only our own script run, and nothing load.

mod embedded;
mod glossary;
mod grid;
mod opening;

use std::io::{self, BufWriter, Write};
use std::path::Path;

use base64::prelude::{BASE64_STANDARD, Engine};
use itertools::Itertools;
use minijinja::value::Serde;
use nxlab_core::error::{Doing, Result};
use nxlab_core::files::write_whole_with;
use nxlab_engine::record::VersionDetails;
use nxlab_stats::analysis::{Analysis, Cell};
use nxlab_stats::{Column, Version};
use serde_json::json;
use sha2::{Digest, Sha256};

use super::details::Account;
use super::prose::label;
use super::{File, Table};
use super::{band_summary, makeup, summary};
use grid::Grid;

pub const PAGE: &str = "report.html";
const STYLE: &str = include_str!("page.css");
const SCRIPT: &str = include_str!("page.js");
/// This is divided among the versions, to give the longest that one text may be.
const CHARS_FOR_ALL: usize = 20_000_000;
const MIN_CHARS_FOR_ONE: usize = 300;
const MAX_CHARS_FOR_ONE: usize = 20_000;
/// The template gets this in place of each list of data. It escapes users' text, which therefore can't hold one.
const GAP: &str = "<gap>";
const BUFFER_BYTES: usize = 256 << 10;

#[derive(Default)]
struct Page<'a> {
    title: String,
    /// The opening paragraphs.
    lead: Vec<String>,
    /// Each list comes with its heading.
    lists: Vec<(&'static str, Vec<String>)>,
    grids: Vec<Grid<'a>>,
    has_versions: bool,
}

/// What the page needs beyond the figures.
pub struct Backing<'a> {
    pub details_of: &'a (dyn Fn(&Version) -> VersionDetails + Sync),
    pub warnings: &'a [String],
}

pub fn save_of_matrix(
    path: &Path,
    analysis: &Analysis,
    tables: &[&Table],
    title: &str,
    backing: &Backing,
    plots: Vec<File>,
) -> Result<()> {
    let versions = &analysis.matrix.versions;
    let tables = tables.iter().filter(|table| table.rows() > 0).sorted_by_key(|table| glossary::place(&table.name));
    let max_chars = (CHARS_FOR_ALL / versions.len()).clamp(MIN_CHARS_FOR_ONE, MAX_CHARS_FOR_ONE);
    let accounts = versions.iter().map(|version| Account::new(version, &(backing.details_of)(version), max_chars));
    let page = Page {
        title: title.to_owned(),
        lead: opening::lead(analysis),
        lists: vec![
            ("Each model", opening::models(analysis)),
            ("What the figures are made of", makeup::sentences(analysis)),
            ("Across the study", [summary::facts(analysis), summary::findings(analysis)].concat()),
            ("Whether voting pays", band_summary::sentences(&analysis.capability)),
            ("Warnings", backing.warnings.to_vec()),
        ],
        grids: tables.map(|table| grid(analysis, table)).collect(),
        has_versions: true,
    };
    let frame = page.frame(&plots)?;
    drop(plots);
    write_whole_with(path, |file| {
        let mut out = BufWriter::with_capacity(BUFFER_BYTES, file);
        page.write(&mut out, &frame, accounts).on_file("write", path)
    })
}

/// A row of the models or the cells leads to its versions.
fn grid<'a>(analysis: &Analysis, table: &'a Table) -> Grid<'a> {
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
    let page = Page { title: title.to_owned(), lead: findings, grids, ..Page::default() };
    let mut bytes = Vec::new();
    page.write(&mut bytes, &page.frame(plots)?, []).doing("write the report page")?;
    Ok((PAGE.to_owned(), bytes))
}

impl Page<'_> {
    /// All of the page but its data, which can be far larger.
    fn frame(&self, plots: &[File]) -> Result<String> {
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
            "has_versions": self.has_versions,
            "terms": glossary::TERMS,
            "tables": GAP,
            "accounts": GAP,
            "style": code(STYLE),
            "script": code(SCRIPT),
        });
        // The name is what turns escaping on.
        let html = minijinja::Environment::new().render_named_str(PAGE, include_str!("page.html"), Serde(context));
        html.doing("write the report page")
    }

    /// There is an account for each row of `versions.csv`.
    fn write(&self, out: &mut impl Write, frame: &str, accounts: impl IntoIterator<Item = Account>) -> io::Result<()> {
        let (head, middle, tail) = frame.split(GAP).collect_tuple().expect("the template has two lists of data");
        write!(out, "{head}")?;
        embedded::write_list(out, &self.grids)?;
        write!(out, "{middle}")?;
        embedded::write_list(out, accounts)?;
        writeln!(out, "{tail}")?;
        out.flush()
    }
}
