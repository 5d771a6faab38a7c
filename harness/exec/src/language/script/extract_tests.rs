//! Properties of extraction. `harness/tests/cli/scripts.rs` has each kind of reply, loaded and run.

use proptest::prelude::*;

use crate::language::{Cause, Language, ReplyEnding};

const PYTHON: &str = r#"import re

BRACE = "}"

def label(count):
    return f"{count} é"

def tally(words):
    """Counts.

Unindented.
    """
    seen = {}
    for word in words:
        if not re.search(BRACE, word):
            seen[word] = 1

    if not seen:
        return ""
    return label(len(seen))
"#;

const JAVASCRIPT: &str = r#"const BRACE = "}";

function label(count) {
  return `${count} é`;
}

function tally(words) {
const seen = new Map();
for (const word of words) {
  if (!word.includes(BRACE)) seen.set(word, 1);
}
return label(seen.size);
}"#;

fn lines(code: &str) -> Vec<&str> {
    code.lines().map(str::trim).filter(|line| !line.is_empty()).collect()
}

fn language(name: &str) -> Language {
    Language::named(name, "").unwrap()
}

#[test]
fn a_cut_anywhere_is_truncated_until_the_function_is_whole() {
    for (name, code, comment) in [("python", PYTHON, ""), ("javascript", JAVASCRIPT, "/**\n * Usage\n */")] {
        for opening in ["Here it is:\n\n```\n", ""] {
            let reply = format!("{opening}{code}\n\n{comment}\nconsole.log(tally([\"a\"]));\n");
            for (cut, _) in reply.char_indices() {
                let extracted = language(name).extract(&reply[..cut], "tally", ReplyEnding::CutOff);
                let found = extracted.as_ref().map(|code| lines(&code.source)).map_err(|death| death.cause);
                let expected = if cut < opening.len() + code.len() { Err(Cause::Truncated) } else { Ok(lines(code)) };
                assert_eq!(found, expected, "{}", &reply[..cut]);
            }
        }
    }
}

fn junk() -> impl Strategy<Value = String> {
    let pieces = "```|\n|\n|\r\n|    |\t|def tally(x):|function tally(x) |tally|const |class |import |export |return |=|=>|(|)|{|}|[|\"|'''|`|é|//|/*|#|@|;|.";
    prop::collection::vec(prop::sample::select(pieces.split('|').collect::<Vec<_>>()), 0..40)
        .prop_map(|junk| junk.concat())
}

proptest! {
    #![proptest_config(nxlab_testing::seeded(3000))]

    #[test]
    fn junk_gives_the_function_or_a_cause_and_never_a_panic(
        name in prop::sample::select(vec!["python", "javascript"]),
        reply in junk(),
        ending in prop::sample::select(vec![ReplyEnding::Complete, ReplyEnding::CutOff, ReplyEnding::Unknown]),
    ) {
        match language(name).extract(&reply, "tally", ending) {
            Ok(code) => prop_assert!(code.source.contains("tally")),
            Err(death) => prop_assert!(death.cause != Cause::Truncated || ending != ReplyEnding::Complete),
        }
    }
}
