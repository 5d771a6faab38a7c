//! What differs from one machine to the next: kernels, processors, where libraries are, and who owns a checkout.

use std::os::unix::process::CommandExt;
use std::process::Command;

use seccompiler::{BpfProgram, SeccompAction, SeccompFilter};

use crate::lab::{Exit, Lab, RIGHT, body, on_three};

/// Makes the command run as on a kernel that lacks these system calls.
pub fn without_system_calls(mut command: Command, missing: &[i64]) -> Command {
    let rules = missing.iter().map(|call| (*call, vec![])).collect();
    let processor = std::env::consts::ARCH.try_into().unwrap();
    let filter = SeccompFilter::new(rules, SeccompAction::Allow, SeccompAction::Errno(libc::ENOSYS as u32), processor);
    let filter = BpfProgram::try_from(filter.unwrap()).unwrap();
    // SAFETY: applying a filter makes only system calls.
    unsafe { command.pre_exec(move || seccompiler::apply_filter(&filter).map_err(std::io::Error::other)) };
    command
}

#[test]
fn a_kernel_without_pidfds_gives_the_same_verdicts() {
    let lab = Lab::with(&[RIGHT.to_owned(), on_three("loop {}")]);
    let missing = [libc::SYS_pidfd_open, libc::SYS_close_range, libc::SYS_landlock_create_ruleset];
    let mut command = without_system_calls(lab.command("run experiments/e --allow-unsandboxed"), &missing);
    assert_eq!(lab.finish(&mut command).verdicts(), lab.run().verdicts());
}

#[test]
fn a_computed_nan_is_positive_on_wasm_whatever_the_processor() {
    let code = "let zero = std::hint::black_box(0.0_f64);\nif (zero / zero).is_sign_positive() { x * 2 } else { -1 }";
    assert_eq!(Lab::with(&[body(code)]).run_with("--substrates wasm").verdicts(), ["right"]);
}

#[test]
fn tables_that_differ_on_another_kind_of_processor_are_inconclusive() {
    let lab = Lab::with(&[on_three("return 7;")]);
    let processor = lab.run_with("--out run").manifest()["processor"].as_str().unwrap().to_owned();
    assert!(processor.starts_with(std::env::consts::ARCH));
    lab.edit("run/failures.csv", ",7", ",8").nxlab("verify run").expect(1, &[]);
    lab.edit("run/manifest.json", &processor, "riscv64").nxlab("verify run").expect(3, &["the processor"]);
}

/// Returns a `diff` whose Python needs a library from a folder of its own, as under environment modules.
/// That library runs `on_load`.
fn diff_with_a_library_elsewhere(lab: &Lab, on_load: &str) -> Command {
    let constructor = format!("__attribute__((constructor)) void load() {{ {on_load} }}");
    lab.write("module/stub.c", format!("#include <stdio.h>\n#include <stdlib.h>\n{constructor}"));
    // The interpreter asks for this library, and it has been empty since glibc 2.34.
    let mut compiler = Command::new("cc");
    compiler.args(["-shared", "-fPIC", "-o", "libutil.so.1", "stub.c"]).current_dir(lab.path("module"));
    Exit::of(&mut compiler).expect(0, &[]);
    let source = "import os\ndef f(x: int) -> bool:\n    return ";
    lab.write("a.py", format!("{source}'HAS_LOADED' in os.environ\n")).write("b.py", format!("{source}True\n"));
    let mut command = lab.command("diff a.py b.py --substrates native --inputs 10");
    command.env("LD_LIBRARY_PATH", lab.path("module"));
    command
}

#[test]
fn an_interpreter_gets_its_libraries_wherever_they_are() {
    let lab = Lab::new();
    let mut diff = diff_with_a_library_elsewhere(&lab, r#"setenv("HAS_LOADED", "1", 1);"#);
    Exit::of(&mut diff).expect(0, &[]);
    Exit::of(diff.env_remove("LD_LIBRARY_PATH")).expect(1, &[]);
}

#[test]
fn an_interpreter_that_misses_a_file_in_the_sandbox_is_quoted() {
    let lab = Lab::new();
    let needed = lab.path("module/stub.c");
    let on_load = format!(r#"if (!fopen({needed:?}, "r")) {{ fputs("cannot load a built-in", stderr); abort(); }}"#);
    let mut diff = diff_with_a_library_elsewhere(&lab, &on_load);
    Exit::of(&mut diff).expect(3, &["doesn't start in the sandbox", "cannot load a built-in"]);
}

#[test]
fn a_repository_that_git_refuses_is_not_taken_for_a_folder_without_history() {
    let lab = Lab::with(&[RIGHT]);
    assert!(Command::new("git").args(["init", "--quiet"]).current_dir(lab.path("")).status().unwrap().success());
    lab.write("right.rs", RIGHT).write("gitconfig", "");
    for (line, code) in [("gate targets/twice right.rs", 0), ("corpus list targets/twice", 0), ("diff --since HEAD", 2)]
    {
        let mut command = lab.command(line);
        command.env("GIT_TEST_ASSUME_DIFFERENT_OWNER", "1").env("GIT_CONFIG_NOSYSTEM", "1");
        Exit::of(command.env("GIT_CONFIG_GLOBAL", lab.path("gitconfig")))
            .expect(code, &["dubious ownership", "safe.directory"]);
    }
    assert!(!lab.nxlab("corpus list targets/twice").stderr.contains("git"));
}
