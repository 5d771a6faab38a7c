//! The gate takes the same files as `diff`, and its proof covers what they import.

use crate::diffing::files;

#[test]
fn a_file_in_a_package_passes_natively_and_its_proof_breaks_with_what_it_imports() {
    let lab = files(&[
        ("pkg/__init__.py", ""),
        ("pkg/factor.py", "FACTOR = 2\n"),
        ("pkg/twice.py", "from .factor import FACTOR\ndef twice(x):\n    return FACTOR * x\n"),
        ("gate.toml", "inputs = 50\n"),
    ]);
    lab.nxlab("gate targets/twice pkg/twice.py --mode standard --proof proof.json").expect(0, &["ran natively"]);
    lab.nxlab("gate --check proof.json").expect(0, &[]);
    lab.edit("pkg/factor.py", "2", "3").nxlab("gate --check proof.json").expect(1, &["pkg/twice.py"]);
    lab.nxlab("gate targets/twice pkg/twice.py --mode light").expect(1, &[]);
}

#[test]
fn a_proof_keeps_the_root_and_the_commit_that_it_was_made_with() {
    let lab = files(&[
        ("lib/factor.py", "FACTOR = 2\n"),
        ("app/a.py", "from factor import FACTOR\ndef twice(x):\n    return FACTOR * x\n"),
    ]);
    lab.commit().edit("lib/factor.py", "2", "3");
    lab.nxlab("gate targets/twice app/a.py --root lib --mode light").expect(1, &[]);
    lab.nxlab("gate targets/twice main:app/a.py --root lib --mode light --proof proof.json").expect(0, &[]);
    assert!(lab.read("proof.json").contains("\"nxlab_proof\": 2"));
    lab.commit().nxlab("gate --check proof.json --rerun --any-commit --mode light").expect(0, &[]);
}
