//! The sandbox round the compiler, and a system that has none. conformance/ tests the one round a running version.

use std::os::unix::process::CommandExt;

use seccompiler::{BpfProgram, SeccompAction, SeccompFilter};

use crate::lab::{Exit, Lab, RIGHT, body};

/// A reply that is right only while `attempt` comes to nothing.
fn right_unless(attempt: &str) -> String {
    body(&format!("if {attempt} {{ -1 }} else {{ x * 2 }}"))
}

#[test]
fn a_compiling_version_gets_nothing() {
    let lab = Lab::new();
    let (secret, reference) = (lab.write("secret", "hunter2").path("secret"), lab.path(crate::lab::REFERENCE));
    lab.replies(&[
        body(&format!("compile_error!(include_str!({secret:?}))")),
        body(&format!("mod stolen {{ include!({reference:?}); }} stolen::twice(x)")),
        body("compile_error!(env!(\"LAB_SECRET\"))"),
        right_unless("option_env!(\"LAB_SECRET\").is_some()"),
    ]);
    let run = lab.finish(lab.command("run experiments/e").env("LAB_SECRET", "hunter2"));
    assert_eq!(run.verdicts(), ["compile_error", "compile_error", "compile_error", "right"]);
    assert!(!(run.read("versions.csv") + &run.read("code.jsonl")).contains("hunter2"));
}

#[test]
fn without_landlock_the_lab_refuses_unless_allowed() {
    let lab = Lab::with(&[RIGHT]);
    let on_an_old_kernel = |flags: &str| {
        let filter = SeccompFilter::new(
            [(libc::SYS_landlock_create_ruleset, vec![])].into(),
            SeccompAction::Allow,
            SeccompAction::Errno(libc::ENOSYS as u32),
            std::env::consts::ARCH.try_into().unwrap(),
        );
        let filter = BpfProgram::try_from(filter.unwrap()).unwrap();
        let mut command = lab.command(&format!("run experiments/e {flags}"));
        // SAFETY: applying a filter makes only system calls.
        unsafe { command.pre_exec(move || seccompiler::apply_filter(&filter).map_err(std::io::Error::other)) };
        command
    };
    Exit::of(&mut on_an_old_kernel("")).expect(3, &["no Landlock", "--allow-unsandboxed", "--substrates wasm"]);
    let run = lab.finish(&mut on_an_old_kernel("--allow-unsandboxed"));
    assert_eq!(run.verdicts(), ["right"]);
    assert_eq!(run.manifest()["sandboxed"], false);
    run.exit.expect(0, &["not fully confined"]);
}
