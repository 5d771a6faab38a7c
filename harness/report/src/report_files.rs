//! The files of a report. Each is written as it is made, since a large study's would not all fit in memory.

use std::path::Path;

use itertools::Itertools;
use nxlab_core::error::Result;
use nxlab_core::files::{write_whole, write_whole_with};
use rayon::prelude::*;

use crate::plots::{self, Drawing};
use crate::{Backing, File, Formats, PAGE, Report, Table, page};

pub struct ReportFiles<'a> {
    report: &'a Report<'a>,
    title: &'a str,
    backing: &'a Backing<'a>,
    formats: &'a Formats,
    drawings: Vec<Drawing>,
}

/// What one file holds.
enum Content<'a> {
    Csv(&'a Table),
    Parquet(&'a Table),
    Png(&'a Drawing),
    Svg(&'a Drawing),
    Page,
}

impl<'a> ReportFiles<'a> {
    pub(crate) fn new(report: &'a Report<'a>, title: &'a str, backing: &'a Backing<'a>, formats: &'a Formats) -> Self {
        let drawings = plots::all(&report.analysis, title, formats.plot_size);
        Self { report, title, backing, formats, drawings }
    }

    /// The path of each file within a folder.
    pub fn names(&self) -> Vec<String> {
        self.contents().iter().map(Content::file_name).collect()
    }

    /// Writes every file but the `kept` ones.
    pub fn save(&self, folder: &Path, kept: &[&str]) -> Result<()> {
        let mut contents = self.contents();
        contents.retain(|content| !kept.contains(&content.file_name().as_str()));
        // The pictures and the page can't be divided among threads, so they start first and the tables fill the gaps.
        let queue = contents.iter().sorted_by_key(|content| !matches!(content, Content::Png(_) | Content::Page));
        queue.par_bridge().try_for_each(|content| self.write(content, folder))
    }

    fn contents(&self) -> Vec<Content<'_>> {
        let mut contents = Vec::new();
        for table in self.report.tables() {
            contents.push(Content::Csv(table));
            if self.formats.parquet {
                contents.push(Content::Parquet(table));
            }
        }
        for drawing in &self.drawings {
            contents.extend([Content::Png(drawing), Content::Svg(drawing)]);
        }
        contents.push(Content::Page);
        contents
    }

    fn write(&self, content: &Content, folder: &Path) -> Result<()> {
        let path = folder.join(content.file_name());
        match content {
            Content::Csv(table) => table.save(folder),
            Content::Parquet(table) => write_whole_with(&path, |file| table.write_parquet(file)),
            Content::Png(drawing) => write_whole(&path, drawing.png()?),
            Content::Svg(drawing) => write_whole(&path, &drawing.svg),
            Content::Page => {
                let Report { analysis, facts, derived } = self.report;
                let shown_tables = [&facts[0]].into_iter().chain(derived).collect_vec();
                let svg_file = |drawing: &Drawing| (drawing.svg_name(), drawing.svg.clone().into_bytes());
                let plots: Vec<File> = self.drawings.iter().map(svg_file).collect();
                page::save_of_matrix(&path, analysis, &shown_tables, self.title, self.backing, &plots)
            }
        }
    }
}

impl Content<'_> {
    fn file_name(&self) -> String {
        match self {
            Self::Csv(table) => table.name.clone(),
            Self::Parquet(table) => table.parquet_name(),
            Self::Png(drawing) => drawing.png_name(),
            Self::Svg(drawing) => drawing.svg_name(),
            Self::Page => PAGE.to_owned(),
        }
    }
}
