//! Properties of extraction. `harness/tests/cli/replies.rs` has each kind of reply, built and run.

use proptest::prelude::*;

use crate::language::{Cause, Language, ReplyEnding};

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
            let extracted = Language::RUST.extract(&reply[..cut], "tally", ReplyEnding::CutOff);
            let found = extracted.as_ref().map(|code| lines(&code.source)).map_err(|death| death.cause);
            let expected = if cut < opening.len() + CODE.len() { Err(Cause::Truncated) } else { Ok(lines(CODE)) };
            assert_eq!(found, expected, "{}", &reply[..cut]);
        }
    }
}

/// Whether `item`, which stands in an earlier block before `neighbour`, is added to the function with this body.
fn is_borrowed(item: &str, neighbour: &str, body: &str) -> bool {
    let reply = format!("```rust\n{item}\n{neighbour}\n```\n```rust\nstruct Pair;\nfn tally() {{ {body} }}\n```");
    Language::RUST.extract(&reply, "tally", ReplyEnding::Complete).unwrap().source.contains(item)
}

#[test]
fn an_item_is_borrowed_only_on_evidence_that_the_code_needs_it() {
    const ATTEMPT: &str = "struct Old;\nfn tally() { todo!() }";
    // Each row gives an item, the function's body, and whether a helper block and an abandoned attempt lend the item.
    for (item, body, from_helpers, from_attempt) in [
        ("fn helper() {}", "helper()", true, true),
        ("fn helper() {}", "other()", false, false),
        ("struct Pair(u8);", "Pair", false, false),
        ("use std::collections::HashMap;", "HashMap::new()", true, true),
        ("use std::collections::HashMap;", "other()", false, false),
        ("use std::io::Result;", "Result::Ok(())", true, false),
        ("use std::fmt::Write;", "other()", true, true),
        ("use std::cmp::*;", "other()", true, false),
        ("use std::cmp::*;", "Old", true, true),
        ("use rand::prelude::*;", "Old", false, false),
        ("impl Pair { fn new() {} }", "other()", true, false),
        ("impl Old { fn new() {} }", "Old", false, true),
    ] {
        assert_eq!(is_borrowed(item, "", body), from_helpers, "`{item}` from a helper block, for `{body}`");
        assert_eq!(is_borrowed(item, ATTEMPT, body), from_attempt, "`{item}` from an attempt, for `{body}`");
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
        ending in prop::sample::select(vec![ReplyEnding::Complete, ReplyEnding::CutOff, ReplyEnding::Unknown]),
    ) {
        match Language::RUST.extract(&reply, "tally", ending) {
            Ok(code) => prop_assert!(code.source.contains("tally")),
            Err(death) => prop_assert!(death.cause != Cause::Truncated || ending != ReplyEnding::Complete),
        }
    }

    #[test]
    fn reasoning_never_changes_the_code(thought in junk()) {
        let thought = thought.replace("</think>", "");
        let reply = format!("<think>\n{thought}\n</think>\n```rust\n{CODE}\n```");
        let code = Language::RUST.extract(&reply, "tally", ReplyEnding::Complete).unwrap();
        prop_assert_eq!(lines(&code.source), lines(CODE));
    }
}
