//! Taking code out of a reply.

use serde_json::json;

use crate::lab::{Lab, RIGHT, all_are, body, fenced};

const WRONG: &str = "pub fn twice(x: i64) -> i64 {\n    x * 3\n}";

#[test]
fn reasoning_is_ignored() {
    let (right, wrong) = (fenced(RIGHT), fenced(WRONG));
    all_are(
        "right",
        &[
            format!("<think>\n{wrong}\n</think>\n{right}"),
            format!("<think>\n{wrong}\n</think>\n{RIGHT}"),
            format!("A draft:\n{wrong}\n</think>\n\n{RIGHT}"),
            format!("{right}\n<think>or perhaps\n{wrong}\n</think>"),
            format!("<think>an open fence:\n```rust\npub fn twice(\n</think>{right}"),
            format!("<thinking>\n{wrong}\n</thinking>\n{RIGHT}"),
            format!("[THINK]\n{wrong}\n[/THINK]{RIGHT}"),
            format!(
                "<|channel|>analysis<|message|>{wrong}<|end|><|start|>assistant<|channel|>final<|message|>{right}<|return|>"
            ),
            format!("No <think> block is needed.\n{right}"),
            body(r#"let tag = "</think>"; x * (tag.len() as i64 - 6)"#),
        ],
    );
    all_are("no_code", &[format!("<think>\n{right}\n</think>\nI would rather not.")]);
}

#[test]
fn the_last_block_that_defines_the_function_is_measured() {
    let (right, wrong) = (fenced(RIGHT), fenced(WRONG));
    let usage = fenced("fn main() {\n    assert_eq!(twice(2), 4);\n}");
    let shell = "```sh\ncargo add rand\ncargo run\n```";
    let broken = fenced("use rand::Rng;\npub fn twice(x: i64) -> i64 {\n    x *\n}");
    all_are(
        "right",
        &[
            format!("{wrong}\nOops, fixed:\n{right}\nUsage:\n{usage}\nRun it:\n{shell}"),
            format!("{broken}\nFixed:\n{right}"),
            format!("{right}\nIts signature is\n{}", fenced("pub fn twice(x: i64) -> i64")),
            format!("{right}\nIn short:\n{}", fenced("pub fn twice(x: i64) -> i64 {\n    // as above\n}")),
            format!("{right}\nIn Python:\n```python\ndef twice(x):\n    return x * 3\n```"),
        ],
    );
    let run = Lab::with(&[format!("{right}\nBetter:\n{wrong}"), format!("{right}\nBetter:\n{broken}")]).run();
    assert_eq!(run.column("versions.csv", "failures"), ["9", ""]);
}

#[test]
fn what_the_function_needs_comes_from_the_other_blocks() {
    let blocks = |blocks: &[&str]| blocks.iter().map(|code| fenced(code)).collect::<Vec<_>>().join("\nThen:\n");
    let caller = "pub fn twice(x: i64) -> i64 { scale(x) }";
    all_are(
        "right",
        &[
            blocks(&["const TWO: i64 = 2;", "fn scale(x: i64) -> i64 { x * TWO }", caller]),
            blocks(&[caller, "fn scale(x: i64) -> i64 { x * 2 }"]),
            blocks(&[
                &format!("fn scale(x: i64) -> i64 {{ x * 3 }}\n{WRONG}"),
                "fn scale(x: i64) -> i64 { x * 2 }",
                caller,
            ]),
            blocks(&[
                &format!("use std::collections::{{HashMap, Nothing}};\n{WRONG}"),
                "pub fn twice(x: i64) -> i64 { HashMap::from([(0, x)])[&0] * 2 }",
            ]),
            blocks(&[
                "struct N(i64);",
                "impl N { fn get(&self) -> i64 { self.0 * 2 } }",
                "fn twice(x: i64) -> i64 { N(x).get() }",
            ]),
        ],
    );
}

#[test]
fn helpers_imports_constants_and_types_are_kept() {
    let code = "use std::ops::Mul;\nconst TWO: i64 = 2;\nstatic ZERO: i64 = 0;\ntype Number = i64;\n\
        #[derive(Clone, Copy)]\nstruct Wrapped(Number);\nenum Unused { A }\n\
        trait Double { fn double(self) -> i64; }\nimpl Double for Wrapped { fn double(self) -> i64 { self.0.mul(TWO) } }\n\
        macro_rules! plus { ($a:expr, $b:expr) => { $a + $b }; }\nmod inner { pub fn same(x: i64) -> i64 { x } }\n\
        pub fn twice(x: i64) -> i64 { plus!(Wrapped(inner::same(x)).double(), after()) }\nfn after() -> i64 { ZERO }";
    all_are("right", &[fenced(code), code.to_owned()]);
}

#[test]
fn a_main_tests_and_demo_calls_do_not_count() {
    let with = |extra: &str| fenced(&format!("{RIGHT}\n\n{extra}"));
    all_are(
        "right",
        &[
            with("fn main() { println!(\"{}\", twice(1)); panic!(); }"),
            with("fn main() { let text: String = twice(\"1\"); }"),
            with("#[cfg(test)]\nmod tests { use super::*; #[test] fn t() { assert_eq!(twice(1), missing()); } }"),
            with("#[test]\nfn t() { assert_eq!(twice(1), 3); }"),
            with("let four = twice(2);\nprintln!(\"{four}\");\nassert_eq!(twice(1), 3);"),
            with("fn demo() { twice(1, 2); }\nfn main() { demo(); }"),
            fenced(&format!("fn main() {{\n{RIGHT}\nprintln!(\"{{}}\", twice(1));\n}}")),
        ],
    );
}

#[test]
fn any_fence_or_none_is_read() {
    let right = fenced(RIGHT);
    all_are(
        "right",
        &[
            RIGHT.to_owned(),
            format!("Here's what you'd want:\n\n{RIGHT}\n\nIt doubles `x`, and that's all {{really}}."),
            format!("```\n{RIGHT}\n```"),
            format!("```python\n{RIGHT}\n```"),
            format!("~~~~Rust,ignore\n{RIGHT}\n~~~~"),
            format!("1. Write this:\n\n   {}\n2. Done.", right.replace('\n', "\n   ")),
            format!("Code:\n\n        {}", right.replace('\n', "\n        ")),
            format!("> {}", right.replace('\n', "\n> ")),
            format!("Code:\n{right}\n").replace('\n', "\r\n"),
            format!("{right}<|im_end|>"),
            format!("{RIGHT}<|im_end|>\n<|im_start|>user\n{}", fenced(WRONG)),
            format!("```rust\n{RIGHT}"),
            format!("```rust\n{RIGHT}```"),
            format!("Sure: ```rust\n{RIGHT}\n```"),
            format!("<answer>\n{right}\n</answer>"),
            format!("\u{feff}{right}"),
        ],
    );
}

#[test]
fn visibility_attributes_and_reused_names_do_not_kill_a_version() {
    let after = |items: &str| fenced(&format!("{items}\n{RIGHT}"));
    all_are(
        "right",
        &[
            fenced("fn twice(x: i64) -> i64 { x * 2 }"),
            after("//! Doubles.\n#![allow(dead_code)]\n#![forbid(unsafe_code)]\n#![deny(warnings)]\nfn unused() {}"),
            after("#![no_std]"),
            after("struct Vec; struct String; enum Option { Some } type Result = (); trait Wire {} mod std {}"),
            after("mod wire {} mod entry {} fn answer() {} fn input() {} macro_rules! vec { () => {} }"),
            fenced("#[no_mangle]\npub extern \"C\" fn twice(x: i64) -> i64 { x * 2 }"),
            fenced("pub fn twice<T: std::ops::Add<Output = T> + Copy>(x: T) -> T { x + x }"),
        ],
    );
}

#[test]
fn a_cut_reply_is_live_if_the_function_is_whole_and_otherwise_truncated() {
    let cases = [
        (format!("```rust\n{RIGHT}\n\nfn main() {{\n    println!(\"{{"), "right"),
        (format!("{}\nThis works becau", fenced(RIGHT)), "right"),
        (format!("{}\nOr:\n```rust\npub fn twice(x: i64) -> i64 {{\n    x +", fenced(RIGHT)), "right"),
        ("```rust\npub fn twice(x: i64) -> i64 {\n    let y = x *".to_owned(), "truncated"),
        ("```rust\npub fn twice(x: i64) -> i64 { scale(x) }\nfn scale(x: i64) -> i64 {\n    x".to_owned(), "truncated"),
        ("```rust\npub fn twice(x: i64) -> i64 { scale(x) }\n".to_owned(), "truncated"),
        (format!("<think>\n{}", fenced(RIGHT)), "truncated"),
        ("```rust\npub fn twice(x: i64) -> i64 { Date::new(x).0 }\n\n/// A calendar da".to_owned(), "truncated"),
        ("```rust\npub fn twice(x: i64) -> i64 { Date(x).get() }\nstruct Date(i64);\n\nimpl ".to_owned(), "truncated"),
        ("```rust\npub fn twice(x: i64) -> i64 { HashMap::new().len() }\n// This".to_owned(), "compile_error"),
        (
            format!(
                "{}\nFix:\n```rust\nfn twice(x: i64) -> i64 {{ by(x) }}\nfn by(x: i64) -> i64 {{ x *",
                fenced("fn by(x: i64) -> i64 { x * 3 }")
            ),
            "truncated",
        ),
        ("```rust\npub fn twice(x: i64) -> i64 { by(x) * }\nfn by(x: i64) -> i64 { x".to_owned(), "compile_error"),
        (format!("Sure. <think>\n{}", fenced(WRONG)), "truncated"),
        (format!("<|start|>assistant<|channel|>analysis<|message|>\n{}", fenced(WRONG)), "truncated"),
        ("Let me consider".to_owned(), "truncated"),
        ("```rust\npub fn twice(x: i64) -> i64 { \"two\" }\nfn main() {".to_owned(), "compile_error"),
    ];
    let lab = Lab::new();
    lab.lines(cases.iter().map(|(reply, _)| json!({"reply": reply, "finish": "length"})).collect());
    assert_eq!(lab.run().verdicts(), cases.each_ref().map(|(_, verdict)| *verdict));

    let unfinished = &cases[3].0;
    lab.lines(vec![json!({"reply": unfinished}), json!({"reply": unfinished, "finish": "stop"})]);
    assert_eq!(lab.run().verdicts(), ["truncated", "compile_error"]);
}

#[test]
fn an_absent_package_is_a_missing_dependency_whatever_else_is_wrong() {
    all_are(
        "missing_dependency",
        &[
            fenced("use chrono::NaiveDate;\npub fn twice(x: i64) -> i64 { NaiveDate::from(x).nothing() + \"\" }"),
            fenced(&format!("extern crate regex;\n{RIGHT}")),
            fenced("use num::{One, Zero};\npub fn twice(x: i64) -> i64 { x * }"),
            body("rand::random::<i64>() + x"),
        ],
    );
    all_are(
        "compile_error",
        &[body("cmp::max(x, 0) * 2"), fenced(&format!("use std::nothing::Here;\n{RIGHT}")), body("x::abs() * 2")],
    );
}

#[test]
fn each_other_death_has_its_cause_and_logic_is_never_repaired() {
    let cases = [
        (String::new(), "no_code"),
        ("Multiply it by two.".to_owned(), "no_code"),
        ("```python\ndef twice(x):\n    return x * 2\n```".to_owned(), "no_code"),
        (body("x * 2;"), "compile_error"),
        (body("HashMap::from([(0, x)])[&0] * 2"), "compile_error"),
        (fenced("pub fn twice(x: i32) -> i32 { x * 2 }"), "wrong_signature"),
        (fenced("pub fn twice(x: &i64, y: i64) -> i64 { x * y }"), "wrong_signature"),
        (fenced("pub fn double(x: i64) -> i64 { x * 2 }"), "wrong_signature"),
        (body("todo!()"), "rarely_returns"),
    ];
    let lab = Lab::with(&cases.each_ref().map(|(reply, _)| reply));
    assert_eq!(lab.run().verdicts(), cases.map(|(_, cause)| cause));
    lab.lines(vec![json!({"reply": "I can't help.", "finish": "refusal"})]);
    assert_eq!(lab.run().verdicts(), ["no_code"]);
}

#[test]
fn a_value_on_a_tenth_of_the_battery_is_just_enough() {
    let lab = Lab::with(&[body("assert!(x == 0); 0")]);
    assert_eq!(lab.run().column("versions.csv", "failures"), ["9"]);
    lab.edit(crate::lab::PROBLEM, r#""[9]""#, r#""[9]", "[10]""#);
    assert_eq!(lab.run().verdicts(), ["rarely_returns"]);
}

#[test]
fn a_fix_wins_however_loosely_it_is_fenced() {
    let (right, wrong) = (fenced(RIGHT), fenced(WRONG));
    let example = fenced("twice(2);");
    all_are(
        "right",
        &[
            format!("{wrong}\n<answer>\nThe corrected code:\n{right}\n</answer>"),
            format!("{wrong}\nOops, fixed `twice`: {right}"),
            format!("{wrong}\n```rust {RIGHT}\n```"),
            format!("{wrong}\n```diff\n@@ -1 +1 @@\n pub fn twice(x: i64) -> i64 {{\n-    x * 3\n+    x * 2\n }}\n```"),
            format!("```rust\n{WRONG}\n\nWait, fix:\n\n{right}"),
            format!("```rust\n{RIGHT}\n\nFor example:\n\n{example}"),
            format!("```rust\n{RIGHT}```\n\nExample:\n{example}"),
            format!("{right} This doubles it.\n\nExample:\n{example}"),
            format!("```markdown\nHere:\n{right}\nDone.\n```"),
            format!("````markdown\nHere:\n{right}\nDone.\n````"),
            format!("```rust\n{right}\n```"),
            fenced(&format!("rust\n{RIGHT}")),
            fenced(&format!("# src/lib.rs\n{RIGHT}")),
            fenced(&format!("/// ```\n/// twice(1);\n/// ```\n/**\n * ```rust\n * twice(1);\n * ```\n */\n{RIGHT}")),
        ],
    );
}

#[test]
fn an_excerpt_after_the_answer_does_not_replace_it() {
    let then = |later: String| format!("{}\nTo explain:\n{later}", fenced(RIGHT));
    let quoted =
        "```text\nerror[E0308]: mismatched types\n1 | pub fn twice(x: i64) -> i64 {\n2 |     x * 2;\n3 | }\n```";
    all_are(
        "right",
        &[
            fenced("pub fn twice(x: i64) -> i64 {"),
            body("...\nx * 2"),
            body(".."),
            body("…"),
            body("// as above\nunimplemented!()"),
            fenced(
                "trait Twice { fn twice(self) -> i64; }\nimpl Twice for i64 { fn twice(self) -> i64 { twice(self) } }",
            ),
            quoted.to_owned(),
        ]
        .map(then),
    );
}

#[test]
fn nothing_comes_from_an_abandoned_attempt_into_code_that_builds() {
    let after = |items: &str, code: &str| format!("{}\nBetter:\n{}", fenced(&format!("{items}\n{WRONG}")), body(code));
    all_are(
        "right",
        &[
            after("use itertools::sorted;", "let mut sorted = vec![x, x]; sorted.sort(); sorted.iter().sum()"),
            after("fn digits() -> i64 { \"\" }", "let digits = 2; x * digits"),
            after("use hashbrown::HashMap;", "use std::collections::HashMap; HashMap::from([(0, x)])[&0] * 2"),
        ],
    );
}

#[test]
fn code_is_told_from_the_prose_and_wrappers_round_it() {
    all_are(
        "right",
        &[
            format!("Here is the code: {RIGHT}"),
            format!("fn twice takes an integer and doubles it:\n\n    {RIGHT}"),
            format!("<code>{RIGHT}</code>"),
            "The function is `pub fn twice(x: i64) -> i64 { x * 2 }`.".to_owned(),
            format!("{RIGHT}\n\nuse it like this: twice(2)"),
            format!("{RIGHT}\n\ntype i64 is used so it won't overflow."),
            fenced(&format!("pub mod math {{\nconst UNUSED: i64 = 0;\n{RIGHT}\n}}")),
            fenced(&format!("mod inner {{ {RIGHT} }}\npub fn twice(x: i64) -> i64 {{ inner::twice(x) }}")),
            fenced(&format!("mod inner {{ {RIGHT} }}\npub use inner::twice;")),
            fenced("fn by() -> i64 { 3 }\n// Corrected:\nfn by() -> i64 { 2 }\nfn twice(x: i64) -> i64 { x * by() }"),
            fenced(&format!("{RIGHT}\n// tests/t.rs\nuse my_crate::twice;\nuse super::*;\n#[test] fn t() {{}}")),
            fenced(&format!("{RIGHT}\nstd::println!(\"4\");\ndebug_assert_eq!(twice(2), 4);")),
        ],
    );
}
