//! `hashes.csv`: the SHA-256 of each outside file's text, which is the same however the file was compressed.

use std::path::Path;

use itertools::{Itertools, chain};
use nxlab_core::error::Result;
use nxlab_core::files::sha256;
use nxlab_engine::benchmark::read_lines;
use nxlab_report::{Table, TableBuilder};

use super::PublicSamplesFile;
use super::evaluation::{ADVICE, samples_files};

/// This reads every file, so that a missing one shows before anything runs.
pub fn table(file: &PublicSamplesFile, data: &Path) -> Result<Table> {
    let text_of = |path: &Path| read_lines(&data.join(path), ADVICE).map(|text| text.content);
    // The order of the paper's rows means nothing, while that of the samples breaks ties.
    let mut hashes = vec![(file.paper.clone(), sha256(text_of(&file.paper)?.lines().sorted().join("\n")))];
    for benchmark in &file.benchmarks {
        let mut paths = vec![benchmark.problems.clone()];
        for folder in chain!([&benchmark.samples], &benchmark.other_temperatures) {
            paths.extend(samples_files(data, folder)?);
        }
        for path in paths {
            let hash = sha256(text_of(&path)?);
            hashes.push((path, hash));
        }
    }
    let table = TableBuilder::new("hashes.csv", &hashes).column("file", |(path, _)| path.display().to_string());
    Ok(table.column("sha256", |(_, hash)| hash).finish())
}
