//! `nxlab contest`.

use serde_json::{Value, json};

use crate::diffing::printed;
use crate::lab::{GENERATOR, Lab, PROBLEM};
use crate::mock::Mock;

const EXCHANGE: &str = "contest targets/twice --generator model --exchange post";

fn reply(lab: &Lab, role: &str, text: &str) {
    lab.write(&format!("post/model/twice+{role}.json.0.reply.md"), text);
}

#[test]
fn only_the_inputs_on_which_the_sides_differ_are_listed() {
    let lab = Lab::new();
    lab.nxlab(EXCHANGE).expect(2, &["2 of 2 prompts"]);
    reply(&lab, "confirm", "Sure:\n```json\n[{\"input\": [1], \"expect\": 2},\n {\"input\": 2, \"expect\": 4}]\n```");
    let hostile = [
        r#"{"input": [0], "error": true, "why": "nothing"}"#,
        r#"{"input": [9], "expect": 18}"#,
        r#"{"input": [-1], "expect": -2}"#,
    ];
    reply(&lab, "break", &hostile.join("\n"));
    lab.nxlab(EXCHANGE).expect(2, &["2 of 4 prompts"]);
    let blind = lab.read("post/model/twice+confirm+model.json.0.prompt.md");
    assert!(blind.contains("[0]\n[9]") && !blind.contains("18") && !blind.contains("nothing"), "{blind}");

    reply(&lab, "confirm+model", "{\"input\": [0], \"expect\": 0}");
    reply(&lab, "break+model", "{\"input\": {\"x\": 2}, \"expect\": 4}\n{\"input\": [1], \"expect\": 2}");
    lab.nxlab(EXCHANGE).expect(1, &["differ on 1 of 3 inputs", "twice(0)", "an error  (nothing)"]);
    let found = printed(&lab, "contest targets/twice", 1);
    let bout = &found["same_model"][0];
    assert_eq!([&bout["compared"], &bout["unanswered"], &bout["unusable_examples"]], [3, 1, 1]);
    assert_eq!([&bout["disputes"][0]["input"], &found["cross_model"]], [&json!([0]), &json!([])]);
}

#[test]
fn characters_that_cannot_be_seen_reach_the_other_side_escaped() {
    let lab = Lab::new();
    lab.write(PROBLEM, "function = 'twice'\nreturns = 'int'\nargs = [{name = 'text', type = 'string'}]");
    reply(&lab, "confirm", "{\"input\": [\"a\"], \"expect\": 2}");
    reply(&lab, "break", "{\"input\": [\"a\u{a0}\"], \"expect\": 4}");
    lab.nxlab(EXCHANGE).expect(2, &["2 of 4 prompts"]);
    assert!(lab.read("post/model/twice+confirm+model.json.0.prompt.md").contains(r#"["a\u00a0"]"#));
}

fn saying(text: Value) -> (u16, Value) {
    (200, json!({"message": {"role": "assistant", "content": text.to_string()}, "done": true, "done_reason": "stop"}))
}

#[test]
fn same_model_and_cross_model_contests_stand_apart() {
    let lab = Lab::new();
    let _other = Mock::serving(&lab, "ollama", |_| saying(json!({"input": [3], "expect": 33})));
    lab.write("generators/other.toml", lab.read(GENERATOR));
    let model = Mock::serving(&lab, "ollama", |_| saying(json!({"input": [3], "expect": 6})));
    lab.nxlab("contest twice --generator model,other").expect(2, &["--generate"]);
    assert!(model.requests().is_empty());
    let found = printed(&lab, "contest twice --generator model,other --generate", 1);
    let disputes = |kind: &str| {
        found[kind]
            .as_array()
            .unwrap()
            .iter()
            .map(|bout| bout["disputes"].as_array().unwrap().len())
            .collect::<Vec<_>>()
    };
    assert_eq!([disputes("same_model"), disputes("cross_model")], [[0, 0], [1, 1]]);
    lab.nxlab("contest twice --generator model").expect(0, &["differ on 0 of 1 input"]);
}

#[test]
fn replies_with_no_example_are_no_agreement() {
    let lab = Lab::new();
    let _model = Mock::serving(&lab, "ollama", |_| saying(json!("I can't.")));
    lab.nxlab("contest twice --generator model --generate").expect(3, &["inconclusive"]);
}

#[test]
fn the_recorded_contest_replays_as_its_page_says() {
    let lab = Lab::new();
    let mut command = lab.command("contest contests/initials");
    let said = crate::lab::Exit::of(command.current_dir(env!("CARGO_MANIFEST_DIR"))).expect(1, &[]).stdout;
    assert_eq!(said, std::fs::read_to_string("contests/initials/disputes.txt").unwrap());
}
