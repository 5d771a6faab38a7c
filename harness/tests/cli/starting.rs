//! What a new user meets: `init`, `new target`, the first study of the manual, completions and the terminal.

use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::process::Command;

use serde_json::json;

use crate::lab::{Exit, GENERATOR, Lab, RIGHT};
use crate::mock::Mock;

#[test]
fn a_new_lab_has_every_built_in_file_as_it_is() {
    let lab = Lab::new();
    lab.nxlab("init deep/lab").expect(0, &["cd deep/lab", "nxlab run experiments/nx"]);
    for folder in ["targets", "generators", "experiments/nx/replies", "examples"] {
        Exit::of(Command::new("diff").args(["-r", folder]).arg(lab.path("deep/lab").join(folder))).expect(0, &[]);
    }
    assert_ne!(lab.path("deep/lab/generators/serve-smollm2.sh").metadata().unwrap().permissions().mode() & 0o100, 0);
    assert_eq!(lab.nxlab("init deep/lab --json").json()["written"], json!([]));
}

#[test]
fn no_link_in_a_new_labs_manual_is_dead() {
    let lab = Lab::new();
    lab.nxlab("init lab").expect(0, &[]);
    let link = regex::Regex::new(r"\]\(([^):#]*)(?:#([^)]*))?\)").unwrap();
    let pages = lab.path("lab/docs").read_dir().unwrap().map(|entry| entry.unwrap().path());
    let mut links = 0;
    for page in pages.chain(["lab/README.md", "lab/experiments/nx/README.md"].map(|page| lab.path(page))) {
        for found in link.captures_iter(&std::fs::read_to_string(&page).unwrap()) {
            let file = if found[1].is_empty() { page.clone() } else { page.with_file_name(&found[1]) };
            let has_the_heading = |anchor: regex::Match| anchors(&file).contains(&anchor.as_str().to_owned());
            assert!(file.exists() && found.get(2).is_none_or(has_the_heading), "{}: {}", page.display(), &found[0]);
            links += 1;
        }
    }
    assert!(links > 100);
}

/// The names by which a link reaches the headings of a Markdown file.
fn anchors(file: &Path) -> Vec<String> {
    let is_kept = |c: &char| c.is_alphanumeric() || ['-', '_'].contains(c);
    let anchor = |line: &str| {
        line.trim_start_matches('#').trim().to_lowercase().replace(' ', "-").chars().filter(is_kept).collect()
    };
    std::fs::read_to_string(file).unwrap().lines().filter(|line| line.starts_with('#')).map(anchor).collect()
}

#[test]
fn a_target_that_is_not_quite_the_users_function_says_so() {
    let lab = Lab::new();
    lab.write("a.rs", "pub fn third(x: f32) -> f32 { x / 3.0 }").nxlab("new target a --from a.rs").expect(0, &["f32"]);
    lab.write("wide.rs", "pub fn third(x: f64) -> f64 { x / 3.0 }");
    lab.nxlab("diff wide.rs --target targets/a --reference --substrates native --inputs 200").expect(0, &[]);
    lab.write("b.py", "def clamp(x: int, *, lo=None, hi=None) -> int:\n    return max(lo or 0, min(x, hi or 9))\n");
    lab.nxlab("new target b --from b.py").expect(0, &["never passes `lo`, `hi`."]);
}

#[test]
fn init_replaces_nothing_and_mixes_no_target() {
    let lab = Lab::new();
    lab.write("README.md", "mine").write("targets/money-split/spec.md", "mine");
    assert_eq!(lab.nxlab("init --json").json()["kept"], json!(["targets/money-split", "README.md"]));
    assert_eq!([lab.read("README.md"), lab.read("targets/money-split/spec.md")], ["mine"; 2]);
    assert!(!lab.path("targets/money-split/reference.rs").exists() && lab.path("targets/sum-array/spec.md").exists());
    lab.nxlab("init README.md/lab").expect(2, &["README.md: this is a file"]);
}

#[test]
fn a_new_target_passes_its_check_in_each_language() {
    let lab = Lab::new();
    for language in ["rust", "python", "javascript"] {
        lab.nxlab(&format!("new target my-{language} --language {language}")).expect(0, &["spec.md"]);
        lab.nxlab(&format!("check targets/my-{language} --substrates native")).expect(0, &[]);
    }
    Exit::of(lab.command("new target inner").current_dir(lab.path("experiments/e")))
        .expect(0, &["../../targets/inner"]);
    lab.nxlab("new target twice").expect(2, &["exists already"]);
    assert_eq!(lab.read("targets/twice/reference.rs"), RIGHT);
    for (name, words) in [("../out", "can't be used as a name"), ("2sum", "--function"), ("match", "keyword")] {
        lab.nxlab(&format!("new target {name}")).expect(2, &[words]);
    }
}

#[test]
fn a_target_from_a_users_function_has_its_types_and_its_answers_and_waits_for_a_spec() {
    let lab = Lab::new();
    let rust = "use std::collections::HashSet;\nfn kinds(items: &[(u8, char)], _word: &str) -> usize {\n\
                items.iter().collect::<HashSet<_>>().len()\n}\nfn main() {}\n";
    let python = "def depth(pair: tuple[int, ...]) -> int:\n    return 0 if pair == () else 1 + depth(pair[1:])\n";
    let plain = "def half(x: float) -> float:\n    return x / 2\n";
    for (name, file, code) in [("a", "a.rs", rust), ("b", "b.py", python), ("c", "c.py", plain), ("d", "d.rs", RIGHT)] {
        lab.write(file, code.replace("x * 2", "x / 2"))
            .nxlab(&format!("new target {name} --from {file}"))
            .expect(0, &[]);
        let compare = format!("diff {file} --target targets/{name} --reference --substrates native --inputs 200");
        lab.nxlab(&compare).expect(0, &[]);
    }
    let bounds = "type = \"list<tuple<int, string>>\"\nlen = [0, 32]\nitem = { fields = [{ range = [0, 255] }, { len = [1, 1] }] }";
    assert!(lab.read("targets/a/problem.toml").contains(bounds));
    lab.set("targets", json!(["a"])).is_refused(&["spec.md"]);
    lab.write("e.js", "function f(x) { return x; }").nxlab("new target e --from e.js").expect(2, &["leave out --from"]);
    assert!(!lab.path("targets/e").exists());
}

#[test]
fn the_steps_of_a_first_study_work_as_they_are_written() {
    let lab = Lab::new();
    let right = "def longest_run(values):\n    import itertools\n    \
                 return max((len(list(run)) for _, run in itertools.groupby(values)), default=0)";
    let _mock = Mock::serving(&lab, "ollama", move |count| {
        let code = if count % 2 == 0 { right.replace("default=0", "default=1") } else { right.to_owned() };
        (200, json!({"message": {"content": format!("```python\n{code}\n```")}, "done": true, "done_reason": "stop"}))
    });
    let host = lab.read(GENERATOR).split_once("http://").unwrap().1.trim_end().trim_end_matches('\'').to_owned();
    let page = std::fs::read_to_string("docs/study.md").unwrap();
    let steps = page.split_once("## The experiment's file").unwrap().0;
    let script: String = steps.split("```sh\n").skip(1).map(|block| block.split_once("```").unwrap().0).collect();

    let (nxlab, empty) = (lab.command(""), tempfile::tempdir().unwrap());
    let built = Path::new(nxlab.get_program()).parent().unwrap().display().to_string();
    let path = format!("{built}:{}", std::env::var("PATH").unwrap());
    let mut shell = Command::new("bash");
    shell.args(["-euc", &script]).current_dir(empty.path()).env("PATH", path).env("OLLAMA_HOST", host);
    shell.envs(nxlab.get_envs().map(|(name, value)| (name, value.unwrap())));
    Exit::of(&mut shell).expect(0, &["my-model", "Raw reply"]);
    let read = |file: &str| std::fs::read_to_string(empty.path().join("lab/results/first").join(file)).unwrap();
    assert!(read("models.csv").contains("\nmy-model,,1,1,6,6,0,") && read("inputs.csv").contains("[[]],0"));
    assert!(read("report.html").contains("my-model: 0 of 6 versions died"));
}

#[test]
fn a_shell_completes_commands_and_flags() {
    let lab = Lab::new();
    let script = lab.nxlab("completions bash").expect(0, &[]).stdout;
    let ask = "COMP_WORDS=(nxlab run --gen); COMP_CWORD=2; _nxlab nxlab --gen run; echo ${COMPREPLY[@]}";
    lab.write("complete.sh", format!("{script}\n{ask}"));
    assert_eq!(Exit::of(Command::new("bash").arg(lab.path("complete.sh"))).stdout, "--generate\n");
    lab.nxlab("completions zsh").expect(0, &["#compdef nxlab"]);
    lab.nxlab("show --help").expect(0, &["Examples:\n  nxlab show "]);
}

#[test]
fn off_a_terminal_a_run_is_quiet_unless_asked() {
    let lab = Lab::with(&[RIGHT]);
    // The first may have toolchains to tell of.
    lab.finish(lab.command("run experiments/e").env("NXLAB_PROGRESS", "1")).exit.expect(0, &["comparing the answers"]);
    let Exit { stdout, stderr, .. } = lab.run().exit;
    assert_eq!((&*stderr, stdout.contains('\u{1b}')), ("", false));
}

#[test]
fn on_a_terminal_there_is_colour_unless_no_color_is_set() {
    let lab = Lab::with(&[RIGHT, RIGHT]);
    let colours = regex::Regex::new("\u{1b}\\[[0-9;]*m").unwrap();
    for arguments in ["--help", "run nowhere", "run experiments/e"] {
        let has_colour = |no_color: &str| {
            let nxlab = lab.command("");
            let mut script = Command::new("script");
            script.args(["-qc", &format!("\"$NXLAB\" {arguments}"), "/dev/null"]).current_dir(lab.path(""));
            script.envs(nxlab.get_envs().map(|(name, value)| (name, value.unwrap()))).env("NXLAB", nxlab.get_program());
            colours.is_match(&Exit::of(script.env("TERM", "xterm").env("NO_COLOR", no_color)).stdout)
        };
        assert_eq!((has_colour(""), has_colour("1")), (true, false), "{arguments}");
    }
}
