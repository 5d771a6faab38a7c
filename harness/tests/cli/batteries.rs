//! Inputs are seeded, stay inside the target's promises, and favour boundaries and repeats.

use itertools::Itertools;
use serde_json::Value;

use crate::lab::{Lab, PROBLEM, REFERENCE};

const CHECKS: &str = "targets/twice/checks.rs";

/// A lab whose one version fails every input, so that inputs.csv lists them all.
fn showing(arguments: &str, in_rust: &str) -> Lab {
    let lab = Lab::with(&[format!("pub fn twice({in_rust}) -> bool {{ false }}")]);
    lab.write(REFERENCE, format!("pub fn twice({in_rust}) -> bool {{ true }}"));
    lab.write(PROBLEM, format!("function = 'twice'\nreturns = 'bool'\nargs = [{arguments}]")).set("inputs", 500);
    lab
}

fn inputs(lab: &Lab) -> Vec<Value> {
    lab.run().column("inputs.csv", "arguments").iter().map(|text| serde_json::from_str(text).unwrap()).collect()
}

#[test]
fn the_seed_decides_the_battery_and_more_inputs_extend_it() {
    let lab = showing("{name = 'x', type = 'list<float>'}", "x: Vec<f64>");
    let first = inputs(&lab);
    assert_eq!(first.len(), 500);
    assert_eq!(inputs(lab.set("inputs", 600))[..500], first);
    assert_ne!(inputs(lab.set("seed", 2))[..500], first);
}

#[test]
fn a_released_strategy_draws_the_same_battery_whatever_the_versions_hold() {
    let arguments =
        "{name = 'a', type = 'list<int>'}, {name = 'b', type = 'string'}, {name = 'c', type = 'option<float>'}";
    let lab = showing(arguments, "a: Vec<i64>, b: String, c: Option<f64>");
    let hash = |lab: &Lab| nxlab_core::files::sha256(Value::from(inputs(lab)).to_string())[..12].to_owned();
    assert_eq!(hash(&lab), "441022ded40b");
    assert_eq!(hash(lab.set("strategy", 2)), "bf3ad4983ea8");
    lab.replies(&["pub fn twice(a: Vec<i64>, b: String, c: Option<f64>) -> bool { a == [123456] && b == \"word\" }"]);
    assert_eq!(hash(&lab), "bf3ad4983ea8");
}

#[test]
fn inputs_stay_in_bounds_and_reach_their_edges() {
    let lab = showing(
        r"{name = 'a', type = 'list<int>', len = [2, 5], range = [-70000, 90000]},
          {name = 'b', type = 'list<tuple<string, float>>', len = [1, 1], item = {fields = [{pattern = '\d{2}-[ab]'}, {range = [0.5, 2]}]}},
          {name = 'c', type = 'option<string>', len = [1, 30], pattern = '[x-z]*'}",
        "a: Vec<i64>, b: Vec<(String, f64)>, c: Option<String>",
    );
    let inputs = inputs(&lab);
    let lists: Vec<Vec<i64>> = inputs.iter().map(|input| serde_json::from_value(input[0].clone()).unwrap()).collect();
    assert_eq!(lists.iter().map(Vec::len).minmax().into_option(), Some((2, 5)));
    assert_eq!(lists.iter().flatten().minmax().into_option(), Some((&-70000, &90000)));
    assert!(lists.iter().filter(|list| !list.iter().all_unique()).count() > 75);

    let code = regex::Regex::new("^[0-9]{2}-[ab]$").unwrap();
    assert!(inputs.iter().all(|input| code.is_match(input[1][0][0].as_str().unwrap())));
    let floats = inputs.iter().map(|input| input[1][0][1].as_f64().unwrap());
    assert_eq!(floats.minmax().into_option(), Some((0.5, 2.0)));

    let texts = inputs.iter().filter_map(|input| input[2].as_str()).collect_vec();
    assert!(texts.len() < inputs.len());
    assert_eq!(texts.iter().map(|text| text.len()).minmax().into_option(), Some((1, 30)));
    assert_eq!(texts.concat().chars().unique().sorted().collect::<String>(), "xyz");
}

#[test]
fn normalize_makes_inputs_valid_and_must_itself_stay_in_bounds() {
    let lab = showing("{name = 'x', type = 'int', range = [0, 99]}", "x: i64");
    lab.write(CHECKS, "pub fn normalize(x: i64) -> i64 { x / 2 * 2 }");
    assert!(inputs(&lab).iter().all(|input| input[0].as_i64().unwrap() % 2 == 0));
    lab.edit(PROBLEM, "args", "edge_cases = ['[3]']\nargs")
        .run()
        .exit
        .expect(0, &["problem.toml:3", "would change the input [3]"]);
    lab.edit(CHECKS, "x / 2", "x").is_refused(&[CHECKS, "outside `range = [0, 99]`"]);
}

#[test]
fn bounds_that_nothing_meets_are_refused_by_name() {
    let keys = showing("{name = 'm', type = 'map<int>', pattern = '[ab]', len = [3, 5]}", "m: i64");
    keys.is_refused(&[PROBLEM, "argument `m`", "different keys"]);
    showing(r"{name = 's', type = 'string', pattern = '\d{4}-', len = [1, 3]}", "s: String")
        .is_refused(&["argument `s`"]);
}

/// node answers several batches in one process, as long as every call gives a value.
#[test]
fn each_batch_of_javascript_starts_from_a_fresh_top_level() {
    let counting = |statement: &str| {
        format!("```js\nlet calls = 0;\nfunction twice(x) {{\ncalls++;\n{statement}\nreturn x * 2;\n}}\n```")
    };
    let lab = Lab::speaking("javascript");
    lab.replies(
        &["if (calls === 4000) return -1;", "if (calls === 4000) throw 1;", "if (calls > 4096) return -1;"]
            .map(counting),
    );
    let run = lab.set("inputs", 9000).run_with("--substrates native");
    assert_eq!(run.verdicts(), ["3999 wrong -1, 8095 wrong -1", "3999 crash panic, 8095 crash panic", "right"]);
}
