//! A crash costs its own input and no other.

use std::collections::HashMap;

use super::{Phrases, assert_verdicts, divergences};
use crate::lab::PROBLEM;

const VALUES: i64 = 7;

pub fn a_batch_gives_what_each_input_gives_alone(phrases: &Phrases) {
    let lab = phrases.lab(&[phrases.every_ending]);
    lab.write(PROBLEM, "function = 'twice'\nreturns = 'int'\nargs = [{name = 'x', type = 'int', range = [0, 6]}]");
    let file = format!("version.{}", phrases.extension);
    // A file that is never right makes every input a finding, which shows each answer.
    lab.write(&file, phrases.every_ending).write("other.rs", "fn twice(_: i64) -> i64 { -1 }");
    let mut alone = HashMap::new();
    for x in 0..VALUES {
        let found = lab.nxlab(&format!("diff {file} other.rs --target targets/twice --input [{x}] --json")).json();
        for answer in found["findings"][0]["answers"].as_array().unwrap().iter().filter(|answer| answer["file"] == file)
        {
            let ending = match (answer["value"].as_i64(), answer["detail"].as_str()) {
                (Some(value), _) if value == 2 * x => "right".to_owned(),
                (Some(value), _) => value.to_string(),
                (_, Some(limit @ ("stack" | "memory"))) => limit.to_owned(),
                _ => "panic".to_owned(),
            };
            alone.insert((answer["substrate"].as_str().unwrap().to_owned(), x), ending);
        }
    }
    for (substrate, seed) in [("native", 1), ("wasm", 2)] {
        let endings: Vec<&str> = (0..VALUES).map(|x| &*alone[&(substrate.to_owned(), x)]).collect();
        assert_eq!(endings, ["right", "right", "7", "panic", "panic", "stack", "memory"]);

        // The reference is never right either, so the tables name every input of the batch.
        phrases.set_reference(&lab, &phrases.right().replace("x * 2", "-1")).set("inputs", 60).set("seed", seed);
        let run = lab.run_with(&format!("--substrates {substrate}"));
        let inputs = run.column("inputs.csv", "arguments");
        let failures = run.table("failures.csv");
        assert_eq!(inputs.len(), 60);
        assert_eq!(failures.len(), 60);
        for (arguments, row) in inputs.iter().zip(failures) {
            let x: i64 = arguments.trim_matches(['[', ']']).parse().unwrap();
            let in_the_batch = format!("{}{}", row["output"], row["detail"]);
            let in_the_batch = if in_the_batch == (2 * x).to_string() { "right" } else { &in_the_batch };
            assert_eq!(in_the_batch, endings[x as usize], "input {} on {substrate}", row["input"]);
        }
    }
}

pub fn memory_that_other_calls_took_fails_no_input(phrases: &Phrases) {
    let lab = phrases.lab(&[phrases.memoize, phrases.fill_a_global]);
    for substrates in ["native", "wasm"] {
        assert_verdicts(&lab.run_with(&format!("--substrates {substrates}")), &["right", "3 crash memory"]);
    }
    let run = lab.run();
    assert_verdicts(&run, &["right", "3 crash memory"]);
    assert_eq!(divergences(&run), [""; 0]);
    assert_eq!(run.column("versions.csv", "limits"), ["0"; 2]);
}
