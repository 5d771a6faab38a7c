//! `nxlab prompts` and `nxlab import`.

use serde_json::{Value, json};

use crate::lab::{Lab, REPLIES, RIGHT};

const IMPORT: &str = "import experiments/e box --generator model";

fn exported() -> Lab {
    let lab = Lab::new();
    lab.set("samples", 2).nxlab("prompts experiments/e --out box").expect(0, &["Wrote 2 prompts"]);
    lab
}

#[test]
fn reply_files_are_imported_unchanged_with_unknowns_as_null() {
    let lab = exported();
    let prompt = lab.read("box/twice.rust.1.prompt.md");
    assert!(prompt.contains("Double `x`.") && prompt.contains("pub fn twice(x: i64) -> i64"));
    let reply = format!("  Sure!\r\n{RIGHT}\r\n\r\n");
    lab.write("box/twice.rust.0.reply.md", &reply)
        .nxlab(IMPORT)
        .expect(0, &["1 added, 0 there already, 1 still missing"]);
    let line: Value = serde_json::from_str(&lab.read(REPLIES)).unwrap();
    assert_eq!(line["reply"], reply);
    assert_eq!(["settings", "output_tokens", "cost"].map(|key| line.get(key)), [Some(&Value::Null); 3]);
    lab.is_refused(&["twice.rust.1", "nxlab import"]);
    assert_eq!(lab.nxlab("prompts experiments/e --generator model").stdout.lines().count(), 1);

    lab.write("box/twice.rust.1.reply.md", "No.")
        .nxlab(IMPORT)
        .expect(0, &["1 added, 1 there already, 0 still missing"]);
    assert_eq!(lab.run().verdicts(), ["right", "no_code"]);
}

#[test]
fn lines_of_prompts_come_back_with_a_reply_added() {
    let lab = Lab::new();
    let mut line: Value = serde_json::from_str(&lab.nxlab("prompts experiments/e").stdout).unwrap();
    line["reply"] = json!(RIGHT);
    lab.write("back.jsonl", line.to_string()).nxlab("import experiments/e back.jsonl --generator model").expect(0, &[]);
    assert_eq!(lab.run().verdicts(), ["right"]);
}

#[test]
fn an_import_is_all_or_nothing_and_replaces_no_reply() {
    let lab = exported();
    lab.write("box/twice.rust.0.reply.md", RIGHT).nxlab(IMPORT).expect(0, &[]);
    let before = lab.read(REPLIES);
    lab.write("box/twice.rust.1.reply.md", RIGHT).write("box/twice.rust.2.reply.md", RIGHT);
    lab.nxlab(IMPORT).expect(2, &["twice.rust.2.reply.md", "counts from 0"]);
    lab.write("box/twice.rust.0.reply.md", "Better.").nxlab(IMPORT).expect(2, &["never replaced"]);
    assert_eq!(lab.read(REPLIES), before);
}

#[test]
fn a_reply_to_an_older_prompt_is_refused() {
    let lab = exported();
    lab.write("box/twice.rust.0.reply.md", RIGHT).edit("targets/twice/spec.md", "Double", "Triple");
    lab.nxlab(IMPORT).expect(2, &["twice.rust.0.reply.md", "stale"]);
    lab.nxlab("prompts experiments/e --out box").expect(2, &["a different prompt"]);
}

#[test]
fn an_experiment_may_bring_its_own_template_and_framing() {
    let lab = Lab::new();
    lab.write("experiments/e/mine.md", "{language} {function}: {spec} {framing}").set("prompt", "'mine.md'");
    lab.write("generators/prompts/framings/rude.md", "Now.\n").set("framings", "['rude']");
    lab.write("targets/twice/spec.md", "Keep {language}.");
    let line: Value = serde_json::from_str(&lab.nxlab("prompts experiments/e").stdout).unwrap();
    assert_eq!(line["prompt"], "Rust twice: Keep {language}. Now.");
}

#[test]
fn line_ends_and_the_spaces_before_them_make_no_reply_stale() {
    let lab = Lab::new();
    lab.write("targets/twice/spec.md", "Double\n`x`.").nxlab("prompts experiments/e --out box").expect(0, &[]);
    lab.write("box/twice.rust.0.reply.md", RIGHT).nxlab(IMPORT).expect(0, &[]);
    assert_eq!(lab.write("targets/twice/spec.md", "Double  \r`x`. \r").run().verdicts(), ["right"]);
}
