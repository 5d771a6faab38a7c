//! The build cache stays within its limit, and nothing that happens to it changes a verdict.

use std::fs;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use crate::lab::{Exit, Lab, RIGHT, body, on_three};

const VERDICTS: [&str; 3] = ["3 wrong 7", "compile_error", "right"];

/// With a cache of its own, apart from the toolchains.
fn lab() -> Lab {
    let lab = Lab::with(&[on_three("return 7;"), body("x * y"), RIGHT.to_owned()]);
    fs::create_dir_all(lab.path("cache/builds")).unwrap();
    let usual = lab.nxlab("cache --json").json();
    symlink(Path::new(usual["folder"].as_str().unwrap()).with_file_name("toolchains"), lab.path("cache/toolchains"))
        .unwrap();
    lab
}

fn command(lab: &Lab, arguments: &str, limit: &str) -> Command {
    let mut command = lab.command(arguments);
    command.env("NXLAB_CACHE", lab.path("cache")).env("NXLAB_CACHE_LIMIT", limit);
    command
}

/// Returns what it said on the way.
#[track_caller]
fn run(lab: &Lab, limit: &str) -> String {
    let run = lab.finish(&mut command(lab, "run experiments/e", limit));
    assert_eq!(run.verdicts(), VERDICTS);
    run.exit.stderr
}

fn builds(lab: &Lab) -> Vec<PathBuf> {
    let entries = lab.path("cache/builds").read_dir().unwrap();
    entries.map(|entry| entry.unwrap().path()).filter(|path| path.is_file()).collect()
}

fn size(lab: &Lab) -> u64 {
    builds(lab).iter().map(|path| path.metadata().unwrap().len()).sum()
}

#[test]
fn an_entry_that_is_cut_short_is_built_again_and_clearing_removes_all() {
    let lab = lab();
    run(&lab, "");
    for of_products in [true, false] {
        for path in builds(&lab).iter().filter(|path| path.extension().is_none() == of_products) {
            let bytes = fs::read(path).unwrap();
            fs::File::options().write(true).open(path).unwrap().set_len(bytes.len() as u64 / 2).unwrap();
        }
        assert!(run(&lab, "").contains("is damaged, so it is built again"));
    }
    for path in builds(&lab).iter().filter(|path| path.extension().is_some()) {
        fs::write(path, fs::read_to_string(path).unwrap().replace("cannot find", "can't find")).unwrap();
    }
    assert_eq!(run(&lab, "").matches("is damaged").count(), 1);
    assert!(!run(&lab, "").contains("damaged"));

    let held = size(&lab);
    assert_eq!(Exit::of(&mut command(&lab, "cache --json", "2 MB")).json()["limit_bytes"], 2_000_000);
    assert_eq!(Exit::of(&mut command(&lab, "cache clear --json", "")).json()["removed_bytes"], held);
    assert!(held > 0 && size(&lab) == 0 && lab.path("cache/toolchains").exists());
    Exit::of(&mut command(&lab, "run experiments/e", "lots")).expect(2, &["NXLAB_CACHE_LIMIT", "`lots` is not a size"]);
}

#[test]
fn what_was_used_longest_ago_goes_first() {
    let lab = lab();
    run(&lab, "");
    let (needed, limit) = (builds(&lab), size(&lab));
    lab.write("cache/builds/newer-but-unused", [0; 1000]);
    run(&lab, &limit.to_string());
    assert_eq!((size(&lab), builds(&lab).len()), (limit, needed.len()));
}

#[test]
fn runs_that_share_a_cache_survive_each_others_trimming_and_clearing() {
    let lab = lab();
    std::thread::scope(|scope| {
        let runs = ["0", "1MB", ""].map(|limit| scope.spawn(|| run(&lab, limit)));
        while !runs.iter().all(|run| run.is_finished()) {
            assert!(command(&lab, "cache clear", "").stdout(Stdio::null()).status().unwrap().success());
            std::thread::sleep(std::time::Duration::from_millis(100));
        }
    });
    assert_eq!(lab.path("cache/builds/work").read_dir().unwrap().count(), 0);
}

#[test]
#[ignore = "mounts a small disk, which needs root or user namespaces; .ci/run runs it"]
fn a_full_disk_stops_the_run_and_blames_no_version() {
    let lab = lab();
    let inner = command(&lab, "run experiments/e --out out --jobs 1", "");
    let mut stopped = 0;
    for kib in [4, 40, 200, 1000, 2000, 3000, 4500, 100_000] {
        let script = format!("mount -t tmpfs -o size={kib}k small cache/builds && exec \"$@\"");
        let mut unshare = Command::new("unshare");
        unshare.args(["--map-root-user", "--mount", "sh", "-c", &script, "sh"]).current_dir(lab.path("."));
        unshare.arg(inner.get_program()).args(inner.get_args()).env("NXLAB_CACHE", lab.path("cache"));
        let exit = Exit::of(&mut unshare);
        if exit.code == 0 {
            break;
        }
        exit.expect(3, &["No space left on device", "nxlab cache clear"]);
        stopped += 1;
    }
    assert!(stopped >= 4);
    assert_eq!(lab.read("out/versions.csv"), lab.run().read("versions.csv"));
}
