//! The share of lines that lie in a block which stands somewhere else too.

use std::collections::HashMap;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use itertools::Itertools;

use super::code::lines_of_logic;
use super::files::File;

const BLOCK_LINES: usize = 6;

/// Every copy counts. `None` where there is no line of logic.
pub fn share(sources: &[File]) -> Option<f64> {
    let hasher = BuildHasherDefault::<DefaultHasher>::default();
    let hashed = |file: &File| lines_of_logic(&file.text).iter().map(|line| hasher.hash_one(line)).collect_vec();
    let files = sources.iter().map(hashed).collect_vec();
    let copies: HashMap<&[u64], usize> = files.iter().flat_map(|lines| lines.windows(BLOCK_LINES)).counts();
    let duplicated = |lines: &Vec<u64>| {
        let starts = lines.windows(BLOCK_LINES).positions(|block| copies[block] > 1);
        starts.flat_map(|start| start..start + BLOCK_LINES).unique().count()
    };
    let all = Some(files.iter().map(Vec::len).sum::<usize>()).filter(|&all| all > 0)?;
    Some(files.iter().map(duplicated).sum::<usize>() as f64 / all as f64)
}
