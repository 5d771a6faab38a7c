//! Properties of extraction. `harness/tests/cli/replies.rs` has each kind of reply, built and run.

use proptest::prelude::*;

use crate::language::{Cause, Ending, Language};

const CODE: &str = r#"use std::collections::BTreeMap;

const BRACE: char = '}';

fn label(count: usize) -> String {
    format!("{count} é }}")
}

pub fn tally(words: Vec<String>) -> String {
    let mut seen = BTreeMap::new();
    for word in words {
        if !word.contains(BRACE) {
            *seen.entry(word).or_insert(0) += 1;
        }
    }
    label(seen.len())
}"#;

fn lines(code: &str) -> Vec<&str> {
    code.lines().map(str::trim).filter(|line| !line.is_empty()).collect()
}

#[test]
fn a_cut_anywhere_is_truncated_until_the_function_is_whole() {
    for opening in ["Here it is:\n\n```rust\n", ""] {
        let reply = format!("{opening}{CODE}\n\nfn main() {{\n    println!(\"{{}}\", tally(vec![]));\n}}\n");
        for (cut, _) in reply.char_indices() {
            let extracted = Language::RUST.extract(&reply[..cut], "tally", Ending::CutOff);
            let found = extracted.as_ref().map(|code| lines(&code.source)).map_err(|death| death.cause);
            let expected = if cut < opening.len() + CODE.len() { Err(Cause::Truncated) } else { Ok(lines(CODE)) };
            assert_eq!(found, expected, "{}", &reply[..cut]);
        }
    }
}

fn junk() -> impl Strategy<Value = String> {
    let pieces = "```|```rust|\n|\n|\r\n|    |fn |pub fn tally|fn main()|use |impl |(|)|{|}|\"|'|é|<think>|</think>|//|/*|#[|#![|::|;|> |- ";
    prop::collection::vec(prop::sample::select(pieces.split('|').collect::<Vec<_>>()), 0..40)
        .prop_map(|junk| junk.concat())
}

proptest! {
    #![proptest_config(nxlab_testing::seeded(2000))]

    #[test]
    fn junk_gives_the_function_or_a_cause_and_never_a_panic(
        reply in junk(),
        ending in prop::sample::select(vec![Ending::Complete, Ending::CutOff, Ending::Unknown]),
    ) {
        match Language::RUST.extract(&reply, "tally", ending) {
            Ok(code) => prop_assert!(code.source.contains("tally")),
            Err(death) => prop_assert!(death.cause != Cause::Truncated || ending != Ending::Complete),
        }
    }

    #[test]
    fn reasoning_never_changes_the_code(thought in junk()) {
        let thought = thought.replace("</think>", "");
        let reply = format!("<think>\n{thought}\n</think>\n```rust\n{CODE}\n```");
        let code = Language::RUST.extract(&reply, "tally", Ending::Complete).unwrap();
        prop_assert_eq!(lines(&code.source), lines(CODE));
    }
}
