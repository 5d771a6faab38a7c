//! A lab in a temporary folder. Its one target doubles a number, and its inputs are 0 to 9 in order.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::{Arc, LazyLock};

use serde_json::{Value, json};
use tempfile::TempDir;

pub const EXPERIMENT: &str = "experiments/e/experiment.toml";
pub const REPLIES: &str = "experiments/e/replies/model.jsonl";
pub const PROBLEM: &str = "targets/twice/problem.toml";
pub const REFERENCE: &str = "targets/twice/reference.rs";
pub const GENERATOR: &str = "generators/model.toml";
pub const RIGHT: &str = "pub fn twice(x: i64) -> i64 {\n    x * 2\n}";

const BINARY: &str = env!("CARGO_BIN_EXE_nxlab");
const TWICE: &str = r#"function = "twice"
returns = "int"
tier = 0
edge_cases = ["[0]", "[1]", "[2]", "[3]", "[4]", "[5]", "[6]", "[7]", "[8]", "[9]"]

[[args]]
name = "x"
type = "int"
range = [0, 1000000]
"#;

/// Shares the user's toolchains, and keeps builds only for this very binary, so that none hides a change to it.
static CACHE: LazyLock<PathBuf> = LazyLock::new(|| {
    let built = fs::metadata(BINARY).unwrap().modified().unwrap().duration_since(std::time::UNIX_EPOCH).unwrap();
    let caches = Path::new(env!("CARGO_TARGET_TMPDIR")).join("caches");
    let cache = caches.join(built.as_nanos().to_string());
    fs::create_dir_all(&cache).unwrap();
    for old in caches.read_dir().unwrap().flatten().filter(|entry| entry.path() != cache) {
        let _ = fs::remove_dir_all(old.path());
    }
    let users = std::env::var_os("NXLAB_CACHE").map_or_else(|| dirs::cache_dir().unwrap().join("nxlab"), PathBuf::from);
    fs::create_dir_all(users.join("toolchains")).unwrap();
    let _ = std::os::unix::fs::symlink(users.join("toolchains").canonicalize().unwrap(), cache.join("toolchains"));
    cache
});

/// The folder, and the language of its replies.
pub struct Lab(Arc<TempDir>, &'static str);

#[derive(Debug)]
pub struct Exit {
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
}

/// A finished run or analysis.
pub struct Run {
    pub folder: PathBuf,
    pub exit: Exit,
    _lab: Arc<TempDir>,
}

pub type Row = BTreeMap<String, String>;

pub fn fenced(code: &str) -> String {
    format!("```rust\n{code}\n```")
}

/// A reply in which `twice` has this body.
pub fn body(code: &str) -> String {
    fenced(&format!("pub fn twice(x: i64) -> i64 {{\n{code}\n}}"))
}

/// A reply that is right, except that it does this on the input 3.
pub fn on_three(code: &str) -> String {
    body(&format!("if x == 3 {{ {code} }}\nx * 2"))
}

impl Lab {
    pub fn new() -> Self {
        Self::speaking("rust")
    }

    pub fn speaking(language: &'static str) -> Self {
        let lab = Self(tempfile::tempdir().unwrap().into(), language);
        lab.write(PROBLEM, TWICE).write(REFERENCE, RIGHT).write("targets/twice/spec.md", "Double `x`.\n");
        lab.write(GENERATOR, "provider = \"recorded\"\nrank = 1\n");
        lab.write(EXPERIMENT, "targets = [\"twice\"]\ngenerators = [\"model\"]\ninputs = 0\nsamples = 1\n");
        if language != "rust" {
            lab.set("languages", json!([language]));
        }
        lab
    }

    pub fn with(replies: &[impl AsRef<str>]) -> Self {
        let lab = Self::new();
        lab.replies(replies);
        lab
    }

    pub fn path(&self, file: &str) -> PathBuf {
        self.0.path().join(file)
    }

    pub fn read(&self, file: &str) -> String {
        fs::read_to_string(self.path(file)).unwrap()
    }

    pub fn write(&self, file: &str, content: impl AsRef<[u8]>) -> &Self {
        fs::create_dir_all(self.path(file).parent().unwrap()).unwrap();
        fs::write(self.path(file), content).unwrap();
        self
    }

    pub fn edit(&self, file: &str, from: &str, to: &str) -> &Self {
        let text = self.read(file);
        assert!(text.contains(from), "{file} has no `{from}`");
        self.write(file, text.replacen(from, to, 1))
    }

    /// Sets a key of the experiment.
    pub fn set(&self, key: &str, value: impl std::fmt::Display) -> &Self {
        let text = self.read(EXPERIMENT);
        let others = text.lines().filter(|line| !line.starts_with(&format!("{key} =")));
        self.write(EXPERIMENT, format!("{}\n{key} = {value}\n", others.collect::<Vec<_>>().join("\n")))
    }

    /// One sample for each reply.
    pub fn replies(&self, replies: &[impl AsRef<str>]) -> &Self {
        self.lines(replies.iter().map(|reply| json!({"reply": reply.as_ref()})).collect())
    }

    /// Like `replies`, for lines with further keys.
    pub fn lines(&self, mut lines: Vec<Value>) -> &Self {
        for (sample, line) in lines.iter_mut().enumerate() {
            (line["problem"], line["language"], line["sample"]) = (json!("twice"), json!(self.1), json!(sample));
        }
        self.write(REPLIES, lines.iter().map(|line| format!("{line}\n")).collect::<Vec<_>>().concat());
        self.set("samples", lines.len())
    }

    pub fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(BINARY);
        command.args(arguments.split_whitespace()).current_dir(self.0.path()).env("NXLAB_CACHE", &*CACHE);
        command
    }

    pub fn nxlab(&self, arguments: &str) -> Exit {
        Exit::of(&mut self.command(arguments))
    }

    pub fn run(&self) -> Run {
        self.run_with("")
    }

    pub fn run_with(&self, flags: &str) -> Run {
        self.finish(&mut self.command(&format!("run experiments/e {flags}")))
    }

    pub fn finish(&self, command: &mut Command) -> Run {
        let exit = Exit::of(command).expect(0, &[]);
        Run { folder: self.path(exit.stdout.rsplit_once(" in ").unwrap().1.trim()), exit, _lab: self.0.clone() }
    }

    /// Expects `run` to refuse the lab's files, in these words.
    #[track_caller]
    pub fn is_refused(&self, words: &[&str]) {
        self.nxlab("run experiments/e").expect(2, words).expect(2, &["help: "]);
    }
}

impl Exit {
    pub fn of(command: &mut Command) -> Self {
        let output = command.output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Self { code: output.status.code().unwrap(), stdout: text(output.stdout), stderr: text(output.stderr) }
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).expect(&self.stderr)
    }

    /// The words may be on either stream.
    #[track_caller]
    pub fn expect(self, code: i32, words: &[&str]) -> Self {
        let said = format!("{}{}", self.stdout, self.stderr);
        assert_eq!(self.code, code, "{said}");
        for word in words {
            assert!(said.contains(word), "no `{word}` in: {said}");
        }
        self
    }
}

impl Run {
    pub fn read(&self, file: &str) -> String {
        fs::read_to_string(self.folder.join(file)).unwrap()
    }

    pub fn manifest(&self) -> Value {
        serde_json::from_str(&self.read("manifest.json")).unwrap()
    }

    /// The names of the tables that a run's manifest lists.
    pub fn tables(&self) -> Vec<String> {
        serde_json::from_value(self.manifest()["tables"].take()).unwrap()
    }

    /// The text of each of those tables.
    pub fn contents(&self) -> Vec<String> {
        self.tables().iter().map(|table| self.read(table)).collect()
    }

    pub fn table(&self, name: &str) -> Vec<Row> {
        csv::Reader::from_path(self.folder.join(name)).unwrap().deserialize().map(Result::unwrap).collect()
    }

    pub fn column(&self, table: &str, column: &str) -> Vec<String> {
        self.table(table).iter().map(|row| row[column].clone()).collect()
    }

    /// For each version: its cause of death, or `right`, or its failures such as `3 crash panic, 4 wrong 9`.
    pub fn verdicts(&self) -> Vec<String> {
        let failures = self.table("failures.csv");
        let verdict = |version: &Row| {
            let own = failures.iter().filter(|row| row["version"] == version["version"]);
            let own = own.map(|row| format!("{} {} {}{}", row["input"], row["kind"], row["output"], row["detail"]));
            match (version["status"].as_str(), own.collect::<Vec<_>>().join(", ")) {
                ("live", own) if own.is_empty() => "right".to_owned(),
                (_, own) => version["cause"].clone() + &own,
            }
        };
        self.table("versions.csv").iter().map(verdict).collect()
    }
}

/// Three versions agree on a wrong answer, one has a crash of its own, and one is dead.
pub fn five_attempts() -> Lab {
    let wrong = ["return 7;", "return 3 + 4;", "return 8 - 1;", "panic!();"].map(on_three);
    Lab::with(&[&wrong[..], &["No.".to_owned()]].concat())
}

/// Runs the replies, and expects this verdict for each.
#[track_caller]
pub fn all_are(verdict: &str, replies: &[impl AsRef<str>]) -> Run {
    let run = Lab::with(replies).run();
    assert_eq!(run.verdicts(), vec![verdict; replies.len()], "{:#?}", run.column("versions.csv", "notes"));
    run
}
