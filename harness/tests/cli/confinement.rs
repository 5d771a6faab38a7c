//! The sandbox round the compiler, and a system that has none. conformance/ tests the one round a running version.

use crate::conformance::unconfined::{SECRET, SECRET_VARIABLE, UnconfinedToolchain};
use crate::lab::{Exit, Lab, REFERENCE, RIGHT, Run, fenced};
use crate::systems::without_system_calls;

/// The source of a version that is right, unless this statement returns on the input 3.
fn probe(statement: &str) -> String {
    format!("pub fn twice(x: i64) -> i64 {{\nif x == 3 {{ {statement} }}\nx * 2\n}}")
}

/// Runs the sources as versions, with the secret in nxlab's environment.
fn run_confined(lab: &Lab, sources: &[String]) -> Run {
    lab.replies(&sources.iter().map(|source| fenced(source)).collect::<Vec<_>>());
    lab.finish(lab.command("run experiments/e").env(SECRET_VARIABLE, SECRET))
}

#[test]
fn a_compiling_version_gets_no_file_or_variable() {
    let lab = Lab::new();
    let secret_file = lab.write("secret", SECRET).path("secret");
    let reference = lab.path(REFERENCE);
    // Each gives 7 if it gets through.
    let sources = [
        probe(&format!("if !include_str!({secret_file:?}).is_empty() {{ return 7; }}")),
        probe(&format!("mod reference {{ include!({reference:?}); }} return reference::twice(x) + 1;")),
        probe(&format!("if !env!({SECRET_VARIABLE:?}).is_empty() {{ return 7; }}")),
        probe(&format!("if option_env!({SECRET_VARIABLE:?}).is_some() {{ return 7; }}")),
    ];

    let run = run_confined(&lab, &sources);
    assert_eq!(run.verdicts(), ["compile_error", "compile_error", "compile_error", "right"]);
    let reasons = ["Permission denied", "Permission denied", "not defined at compile time"];
    for (notes, reason) in run.column("versions.csv", "notes").iter().zip(reasons) {
        assert!(notes.contains(reason), "no `{reason}` in: {notes}");
    }

    let rustc = UnconfinedToolchain::rustc();
    for source in &sources {
        assert_eq!(rustc.answer_to_three(source), "7", "this probe fails even when unconfined:\n{source}");
    }
}

#[test]
fn a_compile_error_quotes_no_file_or_variable() {
    let lab = Lab::new();
    let secret_file = lab.write("secret", SECRET).path("secret");
    let sources = [
        probe(&format!("compile_error!(include_str!({secret_file:?}));")),
        probe(&format!("compile_error!(env!({SECRET_VARIABLE:?}));")),
    ];

    let run = run_confined(&lab, &sources);
    assert_eq!(run.verdicts(), ["compile_error"; 2]);
    for file in ["versions.csv", "code.jsonl"] {
        assert!(!run.read(file).contains(SECRET), "{file} holds the secret");
    }

    let rustc = UnconfinedToolchain::rustc();
    for source in &sources {
        rustc.invoke(source).expect(1, &[&format!("error: {SECRET}")]);
    }
}

#[test]
fn without_landlock_the_lab_refuses_unless_allowed() {
    let lab = Lab::with(&[RIGHT]);
    let on_an_old_kernel = |flags: &str| {
        let command = lab.command(&format!("run experiments/e {flags}"));
        without_system_calls(command, &[libc::SYS_landlock_create_ruleset])
    };
    Exit::of(&mut on_an_old_kernel("")).expect(3, &["no Landlock", "--allow-unsandboxed", "--substrates wasm"]);
    let run = lab.finish(&mut on_an_old_kernel("--allow-unsandboxed"));
    assert_eq!(run.verdicts(), ["right"]);
    assert_eq!(run.manifest()["sandboxed"], false);
    run.exit.expect(0, &["not fully confined"]);
}
