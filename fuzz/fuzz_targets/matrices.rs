//! `versions.csv`, `failures.csv` and `answers.csv`, separated by form feeds.
#![no_main]

use std::fs;
use std::sync::LazyLock;

use libfuzzer_sys::fuzz_target;
use nxlab_engine::record::Dataset;
use nxlab_report::tables::facts;
use nxlab_stats::Version;
use tempfile::TempDir;

static FOLDER: LazyLock<TempDir> = LazyLock::new(|| tempfile::tempdir().unwrap());

fn read(files: impl Iterator<Item = Vec<u8>>) -> Option<Dataset> {
    let files = files.chain(std::iter::repeat(Vec::new()));
    for (name, bytes) in ["versions.csv", "failures.csv", "answers.csv"].into_iter().zip(files) {
        fs::write(FOLDER.path().join(name), bytes).unwrap();
    }
    Dataset::read(FOLDER.path()).ok()
}

/// All that is known of the versions, but for the rank, which is written rounded, and the notes, which no figure reads.
fn described(dataset: &Dataset) -> String {
    let versions = dataset.matrix.versions.iter().cloned();
    format!("{:?}", Vec::from_iter(versions.map(|version| Version { rank: None, notes: String::new(), ..version })))
}

fuzz_target!(|data: &[u8]| {
    let Some(dataset) = read(data.split(|&byte| byte == 0x0c).map(<[u8]>::to_vec)) else { return };
    for version in &dataset.matrix.versions {
        assert!(version.misses.is_sorted_by(|earlier, later| earlier.input < later.input));
        assert!(version.misses.iter().all(|miss| version.is_live && Some(miss.input) < version.inputs));
        assert!((0.0..=1.0).contains(&version.failure_share()));
    }
    // `analyze` writes the tables out again, and they must then give the same figures.
    let written = facts::all(&dataset).into_iter().map(|table| table.csv().unwrap());
    let again = read(written).expect("what was written reads again");
    assert_eq!(described(&again), described(&dataset));
});
