//! The share of lines that lie in a block which stands somewhere else too.

use std::collections::HashMap;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use itertools::Itertools;

use super::code::lines_of_logic;
use super::files::ScannedFile;

const BLOCK_LINES: usize = 6;

pub struct Duplication {
    /// It is `None` where there is no line of logic.
    pub share: Option<f64>,
    /// The number of duplicated lines in each source file.
    pub lines: Vec<usize>,
}

impl Duplication {
    /// Every copy counts.
    pub fn of(sources: &[ScannedFile]) -> Self {
        let files = sources.iter().map(line_hashes).collect_vec();
        let copies = files.iter().flat_map(|lines| lines.windows(BLOCK_LINES)).counts();
        let lines = files.iter().map(|lines| duplicated_lines(lines, &copies)).collect_vec();
        let all_lines: usize = files.iter().map(Vec::len).sum();
        let share = (all_lines > 0).then(|| lines.iter().sum::<usize>() as f64 / all_lines as f64);
        Self { share, lines }
    }
}

fn line_hashes(file: &ScannedFile) -> Vec<u64> {
    let hasher = BuildHasherDefault::<DefaultHasher>::default();
    lines_of_logic(&file.text).iter().map(|line| hasher.hash_one(line)).collect()
}

/// `copies` says how often each block occurs in all the files.
fn duplicated_lines(lines: &[u64], copies: &HashMap<&[u64], usize>) -> usize {
    let starts = lines.windows(BLOCK_LINES).positions(|block| copies[block] > 1);
    starts.flat_map(|start| start..start + BLOCK_LINES).unique().count()
}
