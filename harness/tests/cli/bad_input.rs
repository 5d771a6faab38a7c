//! A bad file gets exit 2, with its place and what to do. One that is merely saved another way changes nothing.

use crate::lab::{EXPERIMENT, GENERATOR, Lab, PROBLEM, REFERENCE, REPLIES, RIGHT, on_three};

/// Each case is the text to replace, its replacement, and what the message must hold.
#[track_caller]
fn are_refused(file: &str, cases: &[(&str, &str, &[&str])]) {
    for (from, to, words) in cases {
        let lab = Lab::with(&[RIGHT, RIGHT]);
        lab.edit(file, from, to);
        let replies = lab.read(REPLIES);
        lab.is_refused(&[&[file], *words].concat());
        assert_eq!(lab.read(REPLIES), replies);
        assert!(!lab.path("results").exists());
    }
}

#[test]
fn a_bad_target() {
    are_refused(
        PROBLEM,
        &[
            ("returns", "retruns", &[":2:", "did you mean `returns`"]),
            ("returns = \"int\"", "", &["missing field `returns`"]),
            ("\"int\"", "\"list<integer>\"", &[":2:", "`integer` is not a type"]),
            ("\"twice\"", "\"twice(); evil\"", &[":1:", "not an identifier"]),
            ("\"x\"", "\"type\"", &["keyword"]),
            ("tier = 0", "tier = 9", &[":3:", "no tier 9"]),
            ("tier = 0", "tolerance = 0.1", &[":3:", "for floats"]),
            ("tier = 0", "unordered = true", &[":3:", "for lists"]),
            ("\"[0]\"", "\"0\"", &[":4:", "array of the arguments: [x]"]),
            ("\"[0]\"", "\"[-1]\"", &[":4:", "outside `range"]),
            ("\"[0]\"", "\"[0\"", &[":4:", "not JSON"]),
            ("[0, 1000000]", "[9, 0]", &["argument `x`", "minimum is above"]),
            ("range = [0, 1000000]", "len = [0, 9]", &["argument `x`", "doesn't fit the type int"]),
            ("\"int\"\nrange = [0, 1000000]", "\"string\"\npattern = '('", &["regular expression"]),
            ("\"int\"\nrange = [0, 1000000]", "\"list<int>\"\nlen = [0, 999999999]", &["more than 100000 items"]),
        ],
    );
    are_refused(
        REFERENCE,
        &[(RIGHT, "", &["the file is empty"]), ("twice", "double", &["pub fn twice(x: i64) -> i64"])],
    );
}

#[test]
fn a_bad_experiment() {
    are_refused(
        EXPERIMENT,
        &[
            ("\"twice\"", "\"money-spilt\"", &[":1:", "did you mean `money-split`"]),
            ("\"twice\"", "\"twice\", \"twice\"", &[":1:", "twice"]),
            ("\"twice\"", "\"../twice\"", &[":1:", "can't be used as a name"]),
            ("\"model\"", "", &[":2:", "`generators` is empty"]),
            ("inputs = 0", "input = 0", &[":3:", "did you mean `inputs`"]),
            ("inputs = 0", "inputs = -1", &[":3:"]),
            ("inputs = 0", "inputs = 99999999999", &[":3:", "use 0 to"]),
            ("inputs = 0", "n = 1", &[":3:", "`n` can't be 1"]),
            ("inputs = 0", "languages = [\"cobol\"]", &[":3:", "cobol"]),
            ("inputs = 0", "prompt = \"gone.md\"", &[":3:", "gone.md"]),
        ],
    );
    Lab::new().nxlab("run experiments/other").expect(2, &["experiments/other/experiment.toml", "no such file"]);
}

#[test]
fn a_bad_generator() {
    are_refused(
        GENERATOR,
        &[
            ("recorded", "olama", &[":1:", "did you mean `ollama`"]),
            ("recorded", "ollama", &["`model` is missing"]),
            ("rank = 1", "temperature = -1", &["negative"]),
        ],
    );
}

#[test]
fn a_bad_reply_file() {
    are_refused(
        REPLIES,
        &[
            ("\"sample\":0}", "\"sample\":0", &[":1:", "one whole JSON object"]),
            ("\"sample\":1", "\"sample\":0", &[":2:", "a second reply"]),
            ("\"sample\":1", "\"sample\":2", &[":2 answers twice.rust.2", "count from 0"]),
            ("\"reply\"", "\"repyl\"", &[":1:", "did you mean `reply`"]),
            ("\"sample\":1", "\"sample\":1,\"finish\":\"done\"", &[":2:", "`length`"]),
            ("\"sample\":1", "\"sample\":1,\"format\":3", &[":2:", "format 3", "newer nxlab"]),
            ("x * 2", &" ".repeat(3 << 20), &[":1:", "longer than 2 MiB"]),
        ],
    );
    let lab = Lab::with(&[RIGHT]);
    lab.write("targets/twice/spec.md", b"Double it.\nVoil\xe0.").is_refused(&["spec.md:2", "UTF-8"]);
}

#[test]
fn files_saved_on_windows_give_the_same_tables() {
    let lab = Lab::with(&[on_three("return 7;")]);
    let (prompts, clean) = (lab.nxlab("prompts experiments/e").stdout, lab.run());
    for file in [EXPERIMENT, GENERATOR, PROBLEM, REFERENCE, REPLIES, "targets/twice/spec.md"] {
        lab.write(file, format!("\u{feff}{}\n\n", lab.read(file)).replace('\n', "\r\n"));
    }
    let utf16: Vec<u8> = lab.read(REPLIES).encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_eq!(lab.nxlab("prompts experiments/e").stdout, prompts);
    for saved in [lab.run(), lab.write(REPLIES, utf16).run()] {
        assert_eq!(saved.contents(), clean.contents());
    }
}
