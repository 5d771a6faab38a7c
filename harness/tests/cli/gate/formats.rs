//! What the ratchet's first release stored still opens whole.

use std::fs;

use super::{CORPUS, LIGHT, SEAL, lab};

#[test]
fn a_stored_corpus_evidence_store_and_proof_open() {
    let (lab, stored) = (lab(), concat!(env!("CARGO_MANIFEST_DIR"), "/harness/tests/fixtures/ratchet-format-1"));
    for path in [CORPUS, SEAL, ".nxlab/evidence.db", ".nxlab/proofs/proof.json"] {
        lab.write(path, fs::read(format!("{stored}/{}", path.rsplit('/').next().unwrap())).unwrap());
    }
    lab.nxlab("corpus list targets/twice").expect(0, &["[50] → 100", "1 check in force, and 1 released"]);
    // The proof is read as unedited, and then found to be of another target.
    lab.nxlab("gate --check .nxlab/proofs/proof.json").expect(1, &["problem.toml has changed"]);
    lab.nxlab(&format!("{LIGHT} large.py")).expect(1, &["fails (corpus)", "Run 4"]);
    let all = lab.nxlab("health --json").json()["all"].take();
    assert_eq!([&all["pass"], &all["fail"], &all["bypass"], &all["false_negatives"]["count"]], [1, 2, 1, 1]);
}
