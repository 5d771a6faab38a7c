//! The share of lines that lie in a block which stands somewhere else too.

use std::collections::HashMap;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use itertools::Itertools;

use super::code::lines_of_logic;
use super::files::ScannedFile;

const BLOCK_LINES: usize = 6;

/// Every copy counts. Returns `None` where there is no line of logic.
pub fn share(sources: &[ScannedFile]) -> Option<f64> {
    let files = sources.iter().map(line_hashes).collect_vec();
    let all_lines: usize = files.iter().map(Vec::len).sum();
    if all_lines == 0 {
        return None;
    }
    let copies = files.iter().flat_map(|lines| lines.windows(BLOCK_LINES)).counts();
    let duplicated: usize = files.iter().map(|lines| duplicated_lines(lines, &copies)).sum();
    Some(duplicated as f64 / all_lines as f64)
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
