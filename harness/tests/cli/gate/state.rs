//! The gate where it can't write, or is told to write elsewhere.

use std::process::Command;

use super::{LIGHT, lab};
use crate::lab::{Exit, Lab};

#[test]
fn the_state_goes_where_the_variable_says_and_the_labs_own_still_counts() {
    let (lab, elsewhere) = (lab(), Lab::new());
    let nxlab = |arguments: &str| Exit::of(lab.command(arguments).env("NXLAB_STATE", elsewhere.path("state")));
    nxlab(&format!("{LIGHT} large.py --proof proof.json")).expect(0, &[]);
    assert!(elsewhere.path("state/evidence.db").exists() && !lab.path(".nxlab").exists());
    nxlab("health mark 1 override --why testing").expect(0, &["Run 1 is marked"]);

    lab.nxlab(&format!("{LIGHT} large.py --proof proof.json")).expect(0, &[]);
    lab.nxlab("health mark 1 false-negative --why testing").expect(0, &[]);
    nxlab("gate --check proof.json").expect(1, &["marked false-negative"]);
}

#[test]
#[ignore = "mounts the lab read-only, which needs root or user namespaces; .ci/run runs it"]
fn the_gate_runs_in_a_read_only_checkout() {
    let (lab, elsewhere) = (lab(), Lab::new());
    let read_only = |arguments: &str| {
        let inner = lab.command(arguments);
        let script = "mount --bind . . && cd \"$PWD\" && mount -o remount,bind,ro . && exec \"$@\"";
        let mut unshare = Command::new("unshare");
        unshare.args(["--map-root-user", "--mount", "sh", "-c", script, "sh"]).current_dir(lab.path(""));
        unshare.arg(inner.get_program()).args(inner.get_args());
        Exit::of(unshare.envs(inner.get_envs().map(|(name, value)| (name, value.unwrap()))))
    };
    let proof = elsewhere.path("proof.json").display().to_string();
    for has_its_own_state in [false, true] {
        read_only(&format!("{LIGHT} right.py --proof {proof}")).expect(0, &["read-only", "NXLAB_STATE"]);
        read_only(&format!("gate --check {proof} --rerun")).expect(0, &["holds"]);
        read_only(&format!("gate --check {proof}")).expect(0, &["holds"]);
        read_only(&format!("{LIGHT} three.py")).expect(1, &[]);
        assert_eq!(lab.path(".nxlab").exists(), has_its_own_state);
        lab.nxlab(&format!("{LIGHT} right.py")).expect(0, &[]);
    }
}
