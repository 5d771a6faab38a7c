//! Under the limits that a cluster or a shell sets, nxlab works or says why not, and loses nothing.

use std::os::unix::process::CommandExt;
use std::process::{Command, Stdio};

use rustix::process::{Resource, Rlimit, setrlimit};

use crate::lab::{Exit, Lab, REPLIES, RIGHT, five_attempts, on_three};

fn limited(mut command: Command, resource: Resource, bytes: u64) -> Command {
    let limit = move || Ok(setrlimit(resource, Rlimit { current: Some(bytes), maximum: Some(bytes) })?);
    // SAFETY: it makes one system call.
    unsafe { command.pre_exec(limit) };
    command
}

#[test]
fn a_limit_on_addresses_changes_no_table() {
    let hoard = "let mut all = vec![]; loop { all.push(std::hint::black_box(Vec::<u8>::with_capacity(1 << 24))); }";
    let recurse = "fn down(n: i64) -> i64 { let pad = std::hint::black_box([n; 64]); down(n + 1) + pad[1] } down(0);";
    let lab = Lab::with(&[RIGHT.to_owned(), on_three("return 7;"), on_three(hoard), on_three(recurse)]);
    let free = lab.run();
    let mut command = limited(lab.command("run experiments/e --jobs 64"), Resource::As, 4 << 30);
    assert_eq!(lab.finish(&mut command).contents(), free.contents());
}

#[test]
fn a_version_is_not_blamed_for_memory_that_the_system_withholds() {
    let lab = Lab::speaking("javascript");
    lab.replies(&["const twice = (x) => x * 2;"]).run();
    let mut command = limited(lab.command("run experiments/e --substrates native"), Resource::Data, 900 << 20);
    Exit::of(&mut command).expect(3, &["a version may use 1024 MiB", "ulimit"]);
}

#[test]
fn an_import_that_is_killed_while_it_writes_adds_nothing() {
    let lab = Lab::new();
    lab.set("samples", 3);
    for sample in 0..3 {
        lab.write(&format!("box/twice.rust.{sample}.reply.md"), format!("{}{RIGHT}", "\n".repeat(2000)));
    }
    let import = || lab.command("import experiments/e box --generator model");
    // There is room for two of the replies, and the kernel ends the process at the third.
    let killed = limited(import(), Resource::Fsize, 10_000).output().unwrap();
    assert_eq!((killed.status.code(), lab.read(REPLIES)), (None, String::new()));
    Exit::of(&mut import()).expect(0, &["3 added"]);
    assert_eq!(lab.path("experiments/e/replies").read_dir().unwrap().count(), 1);
}

#[test]
fn what_a_kill_leaves_among_the_tables_goes_when_the_run_resumes() {
    let lab = five_attempts();
    let run = || lab.command("run experiments/e --out out --substrates wasm");
    let hidden = || {
        let files = ignore::WalkBuilder::new(lab.path("out")).standard_filters(false).build().flatten();
        files.filter(|file| file.file_name().as_encoded_bytes().starts_with(b".")).count()
    };
    lab.finish(&mut run());
    lab.edit("out/manifest.json", "\"finished\": true", "\"finished\": false");
    for name in [".tmpAb12Cd", "plots/.tmpXy34Zw", ".nxlab-partial-0123456789ab", ".gitattributes"] {
        lab.write(&format!("out/{name}"), "half a table");
    }
    assert_eq!(hidden(), 4);
    lab.finish(&mut run());
    assert_eq!((hidden(), lab.path("out/.gitattributes").exists()), (1, true));
}

#[test]
fn a_reader_that_stops_early_stops_no_run() {
    let lab = five_attempts();
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    for (arguments, code) in [("run experiments/e --out out", 0), ("run experiments/none", 2)] {
        let mut command = lab.command(arguments);
        command.env("NXLAB_PROGRESS", "1").stdin(Stdio::null());
        let status = command.stdout(writer.try_clone().unwrap()).stderr(writer.try_clone().unwrap()).status();
        assert_eq!(status.unwrap().code(), Some(code));
    }
    assert!(lab.path("out/report.html").exists());
}
