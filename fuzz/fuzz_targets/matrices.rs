//! `versions.csv`, `failures.csv` and `answers.csv`, separated by form feeds.
#![no_main]

use std::fs;
use std::sync::LazyLock;

use libfuzzer_sys::fuzz_target;
use nxlab_engine::record::Dataset;
use tempfile::TempDir;

static FOLDER: LazyLock<TempDir> = LazyLock::new(|| tempfile::tempdir().unwrap());

fn read(files: impl Iterator<Item = Vec<u8>>) -> Option<Dataset> {
    let files = files.chain(std::iter::repeat(Vec::new()));
    for (name, bytes) in ["versions.csv", "failures.csv", "answers.csv"].into_iter().zip(files) {
        fs::write(FOLDER.path().join(name), bytes).unwrap();
    }
    Dataset::read(FOLDER.path()).ok()
}

fuzz_target!(|data: &[u8]| {
    let Some(dataset) = read(data.split(|&byte| byte == 0x0c).map(<[u8]>::to_vec)) else { return };
    for entry in &dataset.matrix.versions {
        assert!(entry.misses.is_sorted_by(|earlier, later| earlier.input < later.input));
        assert!(entry.misses.iter().all(|miss| entry.is_live && Some(miss.input) < entry.inputs));
        assert!((0.0..=1.0).contains(&entry.failure_share()));
    }
    // `analyze` writes the tables out again, and they must then give the same figures.
    let tables = [&dataset.matrix.table, &dataset.failures].into_iter().chain(&dataset.answers);
    let again = read(tables.map(|table| table.csv().unwrap())).expect("what was written reads again");
    assert_eq!(format!("{:?}", again.matrix.versions), format!("{:?}", dataset.matrix.versions));
});
