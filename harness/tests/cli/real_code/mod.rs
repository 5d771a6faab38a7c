//! Answers as real code gives them: any value, signatures as people write them, exceptions and effects.

mod effects;
mod passes;
mod raising;
mod signatures;
mod targets;
mod values;

use serde_json::Value as Json;

use crate::diffing::files;
use crate::lab::{Exit, Lab};

/// Files to compare, which are named `a`, `b` and so on.
struct Files {
    lab: Lab,
    names: String,
}

fn extension_of(source: &str) -> &'static str {
    if source.contains("fn ") {
        "rs"
    } else if source.contains("def ") && !source.contains("typedef") {
        "py"
    } else {
        "js"
    }
}

fn compare(sources: &[&str]) -> Files {
    let names: Vec<_> =
        sources.iter().zip('a'..).map(|(source, name)| format!("{name}.{}", extension_of(source))).collect();
    let lab = files(&names.iter().map(String::as_str).zip(sources.iter().copied()).collect::<Vec<_>>());
    Files { lab, names: names.join(" ") }
}

/// Compares a source with itself after one replacement.
fn rewritten(source: &str, from: &str, to: &str) -> Files {
    assert!(source.contains(from), "{source} has no `{from}`");
    compare(&[source, &source.replace(from, to)])
}

impl Files {
    fn diff(&self, flags: &[&str]) -> Exit {
        let inputs = if flags.contains(&"--input") { "" } else { "--inputs 150" };
        Exit::of(self.lab.command(&format!("diff {} {inputs}", self.names)).args(flags))
    }

    /// Expects a pass, with every input compared on both substrates.
    #[track_caller]
    fn agree(&self) {
        let said = self.diff(&["--substrates", "native,wasm"]).expect(0, &["no disagreement"]).stdout;
        let mut lines = said.lines().filter(|line| !line.contains("one language overflows"));
        assert!(lines.all(|line| !line.contains("Not compared") && !line.contains("one substrate")), "{said}");
    }

    /// Expects a finding in these words, whose input shows the same again when it is replayed.
    #[track_caller]
    fn differ(&self, words: &[&str]) {
        self.diff(&[]).expect(1, words);
        let finding = self.first_finding(&[]);
        assert_eq!(self.first_finding(&["--input", &finding["input"].to_string()])["answers"], finding["answers"]);
    }

    #[track_caller]
    fn first_finding(&self, flags: &[&str]) -> Json {
        self.diff(&[flags, &["--json"]].concat()).expect(1, &[]).json()["findings"][0].take()
    }
}
