//! `report.html`: one file that needs nothing else.
//!
//! Text from models and users reaches it in two ways only: through the template, which escapes it, or as packed data
//! that the script sets as text. Its content security policy then lets only our own script run, and nothing load.

mod columns;
mod contents;
mod each_model;
mod grid;
mod packed;
mod problems;

use std::path::Path;

use base64::prelude::{BASE64_STANDARD, Engine};
use itertools::Itertools;
use minijinja::value::Serde;
use nxlab_core::error::{Doing, Result};
use nxlab_core::files::write_whole;
use nxlab_engine::record::Details;
use nxlab_stats::Column;
use nxlab_stats::analysis::Analysis;
use rayon::prelude::*;
use serde_json::json;
use sha2::{Digest, Sha256};

use super::counts::Counts;
use super::prose::label;
use super::{File, Table};
use super::{answer, band_summary, makeup, summary};
use grid::Grid;

pub const PAGE: &str = "report.html";
const STYLE: &str = include_str!("page.css");
const SCRIPT: &str =
    concat!(include_str!("data.js"), include_str!("table.js"), include_str!("version.js"), include_str!("page.js"));
/// The page stays under 10 MB. The rest of that is for the names and meanings of the columns.
const MAX_BYTES: usize = 9_500_000;
const CAUTION: &str = "The figures hold for these problems and these inputs. They are not failure rates in production. \
                       A range in brackets is a 95% interval.";

#[derive(Default)]
struct Page {
    title: String,
    /// The sentences with which it opens.
    answer: Vec<String>,
    paragraphs: Vec<String>,
    /// Each list comes with its heading.
    lists: Vec<(&'static str, Vec<String>)>,
    grids: Vec<Grid>,
    /// Each problem's details, packed.
    problems: Vec<String>,
}

/// What the page needs beyond the figures.
pub struct Backing<'a> {
    pub details: &'a dyn Details,
    pub warnings: &'a [String],
}

/// What a study's page says.
pub struct StudyFindings {
    /// The verdict, with which the page opens. It may be empty.
    pub answer: Vec<String>,
    pub findings: Vec<String>,
}

pub fn save_of_matrix(
    path: &Path,
    analysis: &Analysis,
    tables: &[&Table],
    title: &str,
    backing: &Backing,
    plots: &[File],
) -> Result<()> {
    let counts = Counts::of(&analysis.matrix.versions);
    let mut page = Page {
        title: title.to_owned(),
        answer: answer::sentences(analysis).to_vec(),
        paragraphs: vec![format!("{} {}", counts.sentence(), counts.legend()), CAUTION.to_owned()],
        lists: vec![
            ("Each model", each_model::paragraphs(analysis)),
            ("What the figures are made of", makeup::sentences(analysis)),
            ("Across the study", [summary::facts(analysis), summary::findings(analysis)].concat()),
            ("Whether voting pays", band_summary::sentences(&analysis.capability)),
            ("Warnings", backing.warnings.to_vec()),
        ],
        ..Page::default()
    };
    let room = MAX_BYTES.saturating_sub(page.html(plots)?.len());

    let tables = tables.iter().filter(|table| table.rows() > 0).sorted_by_key(|table| contents::place(&table.name));
    let grid = |table: &&Table| Grid::new(table, labels(analysis, table), &analysis.matrix.extra_names);
    page.grids = tables.collect_vec().into_par_iter().map(grid).collect::<Result<_>>()?;
    Grid::fit(&mut page.grids, room / 2);
    let room = room - page.grids.iter().map(Grid::bytes).sum::<usize>();
    page.problems = problems::all(analysis.matrix, backing.details, room)?;
    write_whole(path, page.html(plots)?)
}

/// A row of the models or the cells leads to the versions that share these columns with it.
fn labels(analysis: &Analysis, table: &Table) -> Option<Vec<String>> {
    let by = match table.name.as_str() {
        "models.csv" | "pass_at_k.csv" => &[Column::Model][..],
        "cells.csv" => &analysis.by[..],
        _ => return None,
    };
    Some(by.iter().map(|&column| analysis.matrix.name_of(column).to_owned()).collect())
}

/// The page of a study of a finished run, which has no versions of its own.
pub fn of_study(title: &str, findings: StudyFindings, tables: &[Table], plots: &[File]) -> Result<File> {
    let tables = tables.iter().sorted_by_key(|table| contents::place(&table.name));
    let page = Page {
        title: title.to_owned(),
        answer: findings.answer,
        paragraphs: findings.findings,
        grids: tables.map(|table| Grid::new(table, None, &[])).try_collect()?,
        ..Page::default()
    };
    Ok((PAGE.to_owned(), page.html(plots)?.into_bytes()))
}

impl Page {
    fn html(&self, plots: &[File]) -> Result<String> {
        let plots = plots.iter().filter_map(|(path, svg)| {
            let name = path.strip_prefix("plots/")?.strip_suffix(".svg")?;
            Some(json!({"name": name, "about": contents::about(name), "base64": BASE64_STANDARD.encode(svg)}))
        });
        let code = |text: &str| json!({"text": text, "hash": BASE64_STANDARD.encode(Sha256::digest(text))});
        // JSON has a `<` only within a text, where it could otherwise end the element.
        let tables = json!(self.grids).to_string().replace('<', "\\u003c");
        let context = json!({
            "title": label(&self.title, 200),
            "answer": self.answer,
            "paragraphs": self.paragraphs,
            "lists": self.lists,
            "plots": plots.collect_vec(),
            "words": contents::WORDS,
            "tables": tables,
            "problems": self.problems.join(","),
            "style": code(STYLE),
            "script": code(SCRIPT),
        });
        // The name is what turns escaping on.
        let html = minijinja::Environment::new().render_named_str(PAGE, include_str!("page.html"), Serde(context));
        Ok(html.doing("write the report page")? + "\n")
    }
}
