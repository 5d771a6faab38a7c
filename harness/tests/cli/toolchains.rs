//! A missing or broken toolchain is the lab's fault, and never a model's.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use crate::lab::{Exit, Lab, REFERENCE, RIGHT};

fn add_program(lab: &Lab, name: &str, script: &str) {
    let file = format!("machine/bin/{name}");
    lab.write(&file, format!("#!/bin/sh\n{script}\n"));
    fs::set_permissions(lab.path(&file), fs::Permissions::from_mode(0o755)).unwrap();
}

/// Runs with an empty cache, and only the programs that the test added.
fn on_a_bare_machine(lab: &Lab, flags: &str) -> Exit {
    bare(lab, &format!("run experiments/e {flags}"))
}

fn bare(lab: &Lab, arguments: &str) -> Exit {
    let mut command = lab.command(arguments);
    command.env_clear().env("HOME", lab.path("machine")).env("PATH", lab.path("machine/bin"));
    Exit::of(&mut command)
}

#[test]
fn installers_are_tried_in_order_unless_that_is_forbidden() {
    let lab = Lab::with(&[RIGHT]);
    for installer in ["micromamba", "rustup"] {
        add_program(&lab, installer, &format!("echo {installer} \"$@\" >> asked; exit 1"));
    }
    on_a_bare_machine(&lab, "--no-install").expect(3, &["--no-install forbids", "rustup toolchain install"]);
    assert!(!lab.path("asked").exists());

    on_a_bare_machine(&lab, "").expect(3, &["installing Rust", "install.log"]);
    let asked = lab.read("asked");
    assert_eq!(asked.lines().map(|line| line.split(' ').next().unwrap()).collect::<Vec<_>>(), ["rustup", "micromamba"]);
    assert_eq!(asked.matches("wasm32-unknown-unknown").count(), 2);
    assert!(!lab.path("results").exists());
}

#[test]
fn a_compiler_that_builds_nothing_kills_no_version() {
    let lab = Lab::with(&[RIGHT]);
    let sysroot = lab.path("machine").display().to_string();
    add_program(
        &lab,
        "rustc",
        &format!("case $1 in -vV) echo 'release: 1.0.0';; --print*) echo {sysroot};; *) exit 1;; esac"),
    );
    on_a_bare_machine(&lab, "--substrates native --no-install").expect(3, &["through no fault of the code"]);
    assert!(!lab.path("results").exists());
}

fn all_in_javascript() -> Lab {
    let (lab, right) = (Lab::speaking("javascript"), "const twice = (x) => x * 2;");
    fs::remove_file(lab.path(REFERENCE)).unwrap();
    lab.replies(&[right]).write("targets/twice/reference.js", right);
    lab
}

#[test]
fn only_what_the_experiment_needs_is_installed_and_doctor_installs_nothing() {
    let lab = all_in_javascript();
    for installer in ["micromamba", "rustup"] {
        add_program(&lab, installer, "echo \"$@\" >> asked; exit 1");
    }
    let table =
        bare(&lab, "doctor").expect(0, &["Landlock and seccomp both work", "quickjs-wasi", "first needs it"]).stdout;
    assert_eq!(table.matches(" none").count(), 6, "{table}");
    assert!(!lab.path("asked").exists());
    on_a_bare_machine(&lab, "").expect(3, &["installing node", "on PATH"]);
    assert!(lab.read("asked").lines().count() == 1 && lab.read("asked").contains("nodejs="));
}

#[test]
fn an_engine_is_fetched_only_for_wasm_and_must_have_its_hash() {
    let lab = all_in_javascript();
    add_program(&lab, "node", &format!("printf '20.0.0\\n/bin/false\\n{}\\n'", lab.path("machine").display()));
    let fetch = "echo >> asked; to=$6/node_modules/quickjs-wasi; /bin/mkdir -p $to; echo other > $to/quickjs.wasm";
    add_program(&lab, "npm", fetch);
    on_a_bare_machine(&lab, "--substrates native")
        .expect(3, &["Using node 20.0.0", "/bin/false doesn't start in the sandbox"]);
    on_a_bare_machine(&lab, "--no-install").expect(3, &["quickjs-wasi", "--no-install forbids fetching"]);
    assert!(!lab.path("asked").exists());
    on_a_bare_machine(&lab, "").expect(3, &["fetching quickjs-wasi", "SHA-256 differs"]);
    assert!(!lab.path("results").exists());
}

#[test]
fn a_toolchain_that_does_not_start_is_never_removed() {
    let lab = all_in_javascript();
    add_program(&lab, "micromamba", "echo \"$@\" >> asked; exit 1");
    let installed = "machine/.cache/nxlab/toolchains/node-24.16.0-micromamba";
    lab.write(&format!("{installed}/nxlab-finished"), "").write(&format!("{installed}/bin/node"), "");
    on_a_bare_machine(&lab, "").expect(3, &["node 24.16.0 is installed", "doesn't start", "ulimit"]);
    assert!(lab.path(&format!("{installed}/bin/node")).exists() && !lab.path("asked").exists());
}
