//! Files as people type and save them, and the limits on any file.

use serde_json::json;

use crate::lab::{EXPERIMENT, Exit, GENERATOR, Lab, PROBLEM, REPLIES, RIGHT, on_three};
use crate::matrix::versions;

#[test]
fn counts_as_floats_and_words_in_any_case_give_the_same_tables() {
    let lab = Lab::new();
    let line = |reply: &str| json!({"reply": reply, "finish": "stop", "input_tokens": 306, "seed": null});
    let clean = lab.lines(vec![line(RIGHT), line(&on_three("return 7;"))]).set("inputs", 100).set("n", 2).run();
    lab.set("inputs", "1e2").set("samples", "2.0").set("n", "2.00").set("languages", json!([" Rust"]));
    lab.edit(PROBLEM, "tier = 0", "tier = 0.0").edit(PROBLEM, "type = \"int\"", "type = \"Int \"");
    lab.edit(GENERATOR, "recorded", "RECORDED").edit(REPLIES, "\"sample\":1", "\"sample\":1.0");
    lab.edit(REPLIES, "306", "306.0").edit(REPLIES, "rust", "Rust ").edit(REPLIES, "stop", "STOP");
    lab.edit(REPLIES, "null", "\"NA\"");
    assert_eq!(lab.run().contents(), clean.contents());
}

#[test]
fn a_count_that_is_ambiguous_or_not_whole_is_refused() {
    for count in ["2.000", "2.5"] {
        Lab::with(&[RIGHT]).set("inputs", count).is_refused(&["experiment.toml:", "no thousands separator"]);
    }
    Lab::with(&[RIGHT]).edit(REPLIES, "\"sample\":0", "\"sample\":0.5").is_refused(&["model.jsonl:1", "no decimals"]);
}

#[test]
fn a_slip_that_is_hard_to_see_is_named() {
    let slips =
        [("\u{a0}1", "non-breaking space"), ("“1”", "curly"), (r#""C:\lab""#, "single quotes"), ("'1'", "no quotes")];
    for (typed, cause) in slips {
        Lab::with(&[RIGHT]).set("seed", typed).is_refused(&["experiment.toml:", cause]);
    }
}

#[test]
fn a_space_before_a_quote_is_no_part_of_the_field() {
    let lab = Lab::new();
    lab.write("m/versions.csv", "version, \"problem\",status,inputs\na, \"p\",live,10\nb,p,live,10\n");
    lab.write("m/failures.csv", "version,input,output\n \"a\" ,1, \"7\"\nb,1,7\n");
    let analysis = lab.analyze("");
    assert_eq!([analysis.column("cells.csv", "problem"), analysis.column("cells.csv", "disagreement")], [["p"], ["0"]]);
}

#[test]
fn outputs_that_differ_only_in_spelling_are_warned_of_on_one_input() {
    let lab = Lab::new();
    lab.write("m/versions.csv", "version,problem,status,inputs\na,p,live,10\nb,p,live,10\n");
    for (rows, warns) in [("true\nb,1,TRUE", true), ("-3\nb,1,-3.0", true), ("7\nb,1,7 ", true), ("3\nb,2,3.0", false)]
    {
        let analysis = lab.write("m/failures.csv", format!("version,input,output\na,1,{rows}\n")).analyze("");
        assert_eq!(analysis.exit.stderr.contains("count as different"), warns, "{rows}");
    }
}

#[test]
fn a_file_past_its_limit_is_refused_unread() {
    let grow = |lab: &Lab, file: &str, bytes: u64| {
        std::fs::File::options().write(true).open(lab.path(file)).unwrap().set_len(bytes).unwrap();
    };
    for (file, bytes, limit) in [(EXPERIMENT, 17 << 20, "16.0 MiB"), (REPLIES, 1 << 40, "4.0 GiB")] {
        let lab = Lab::with(&[RIGHT]);
        grow(&lab, file, bytes);
        lab.is_refused(&[file, limit, "NXLAB_FILE_LIMIT"]);
    }
    let lab = Lab::of("problem", &[versions("p", "..")]);
    grow(&lab, "m/failures.csv", 1 << 40);
    lab.nxlab("analyze m").expect(2, &["failures.csv: the file is larger than"]);
}

#[test]
fn the_limit_on_size_can_be_raised() {
    let lab = Lab::with(&[RIGHT]);
    lab.write(GENERATOR, lab.read(GENERATOR) + "#" + &" ".repeat(17 << 20)).is_refused(&["16.0 MiB"]);
    let prompts = |limit| Exit::of(lab.command("prompts experiments/e").env("NXLAB_FILE_LIMIT", limit));
    prompts("20MiB").expect(0, &["Double"]);
    prompts("plenty").expect(2, &["NXLAB_FILE_LIMIT: this is not a size"]);
}

#[test]
fn deep_nesting_and_very_many_columns_are_refused() {
    let deep = format!("{}{}", "[".repeat(100_000), "]".repeat(100_000));
    Lab::with(&[RIGHT]).set("seed", &deep).is_refused(&["experiment.toml:", "nest it less deeply"]);
    let corpus = format!("{{\"input\": {deep}}}\n");
    Lab::with(&[RIGHT])
        .write("targets/twice/corpus.jsonl", corpus)
        .is_refused(&["corpus.jsonl:1", "nest it less deeply"]);
    Lab::with(&[RIGHT]).edit(PROBLEM, "[0]", &deep).is_refused(&["problem.toml:4", "recursion limit"]);

    let columns: String = (0..2000).map(|number| format!(",c{number}")).collect();
    let lab = Lab::of(&format!("problem{columns}"), &[versions(&format!("p{columns}"), "..")]);
    lab.nxlab("analyze m").expect(2, &["versions.csv:1: there are over 2000 columns"]);
}
