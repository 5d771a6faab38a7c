//! Replies and files that are right, and that a parser could lose.

use crate::lab::{Lab, RIGHT, all_are, fenced};

#[track_caller]
fn all_live(language: &'static str, replies: &[impl AsRef<str>]) {
    let run = Lab::speaking(language).replies(replies).run();
    for ((verdict, notes), reply) in run.verdicts().iter().zip(run.column("versions.csv", "notes")).zip(replies) {
        assert_eq!(verdict, "right", "{notes}\n{}", reply.as_ref());
    }
    assert_eq!(run.column("versions.csv", "limits"), vec!["0"; replies.len()]);
}

fn python(code: &str) -> String {
    format!("```python\n{code}\n```")
}

fn javascript(code: &str) -> String {
    format!("```javascript\n{code}\n```")
}

#[test]
fn a_fence_in_a_string_or_a_comment_ends_no_block() {
    let documented =
        |example: &str| format!("def twice(x):\n    \"\"\"Doubles.\n\n{example}\n    \"\"\"\n    return x * 2");
    let indented = documented("    ```python\n    twice(2)\n    ```");
    all_live(
        "python",
        &[
            format!("{}\nThat is all.", python(&indented)),
            format!("Here it is:\n\n{indented}\n"),
            format!("```python\n{indented}"),
            python(&documented("    ```\n    twice(2)\n    ```")),
            python(&documented("    A block starts with\n    ```")),
            python(&documented("```python\ntwice(2)\n```")),
            python("'''Usage:\n```\ntwice(2)\n```\n'''\ndef twice(x):\n    return x * 2"),
            python("# ```\n# twice(2)\n# ```\ndef twice(x):\n    return x * 2"),
            // This docstring is never closed, so its block ends at the fence.
            format!("{}\nFixed:\n{}", python("def twice(x):\n    \"\"\"Doubles."), python(&documented(""))),
        ],
    );
    all_live("javascript", &[javascript("/*\n```js\ntwice(2)\n```\n*/\nconst twice = (x) => x * 2;")]);
    all_are(
        "right",
        &[
            fenced(&format!("/**\n```\ntwice(2);\n```\n*/\n{RIGHT}")),
            fenced("const T: &str = r#\"\n```\n```\n\"#;\npub fn twice(x: i64) -> i64 { x * (T.len() as i64 - 7) }"),
        ],
    );
}

#[test]
fn a_tag_that_the_code_quotes_is_only_text() {
    let using = |text: &str| format!("def twice(x):\n    tag = {text}\n    return x * 2 if '<' in tag else 0");
    let texts =
        ["'</think>'", "'<think>'", "r'<think>.*?</think>'", "'a <|im_end|> b'", "'''\n</think>\n'''", "'<answer>'"];
    let mut replies: Vec<String> = texts.iter().flat_map(|text| [using(text), python(&using(text))]).collect();
    replies.push(python("def twice(x):\n    # Strips </think> first.\n    return x * 2"));
    replies.push(format!(
        "<think>It's {}, isn't it</think>Here's one:\n{}",
        python("def twice(x): 0"),
        using("'<think>'")
    ));
    all_live("python", &replies);
    all_live(
        "javascript",
        &[
            javascript("function twice(x) { return /<think>/.test('') ? 0 : x * 2; }"),
            javascript("function twice(x) { return `a ${x} </think>` ? x * 2 : 0; }"),
        ],
    );
}

#[test]
fn tags_and_stray_spaces_round_the_code_are_no_part_of_it() {
    let code = "import math\n\ndef twice(x):\n    return math.floor(x * 2)";
    all_live(
        "python",
        &[
            format!(" {code}"),
            format!("<think>Easy.</think> {code}"),
            format!("Here it is:\n\n {code}"),
            python(&format!(" {code}")),
            format!("<answer>{code}</answer>"),
            format!("My answer: <solution>{code}</solution> That is all."),
            format!("[PYTHON]{code}[/PYTHON]"),
        ],
    );
    all_live("javascript", &["<answer>const two = 2;\nconst twice = (x) => x * two;</answer>"]);
    all_are("right", &[format!("<answer>const TWO: i64 = 2;\n{}</answer>", RIGHT.replace('2', "TWO"))]);
}

#[test]
fn a_translation_does_not_replace_the_language_that_was_asked_for() {
    let typed = "With types:\n```ts\nconst scale = (x: number) => x * 2;\nfunction twice(x: number): number {\n  return scale(x);\n}\n```";
    all_live(
        "javascript",
        &[
            format!("{}\n{typed}", javascript("function twice(x) {\n  return x * 2;\n}")),
            format!("{}\n{typed}", javascript("module.exports = { twice(x) { return x * 2; } };")),
            format!(
                "{}\n{}\n{typed}",
                javascript("const scale = (x) => x * 2;"),
                javascript("const twice = (x) => scale(x);")
            ),
            "```ts\nfunction twice(x) { return x * 2; }\n```".to_owned(),
        ],
    );
    let cython = "```cython\ndef twice(long x):\n    cdef long y = x * 2\n    return y\n```";
    all_live("python", &[format!("{}\nFaster:\n{cython}", python("def twice(x):\n    return x * 2"))]);
    all_are(
        "right",
        &[format!("{}\nIn Zig:\n```zig\npub fn twice(x: i64) i64 {{ return x * 2; }}\n```", fenced(RIGHT))],
    );
}

const EXPORTS: [&str; 7] = [
    "module.exports = { twice(x) { return x * 2; } };",
    "module.exports = { two: 2, twice(x) { return x * this.two; } };",
    "const add = (x) => x + x;\nmodule.exports = { twice: add };",
    "function add(x) { return x + x; }\nexports.twice = add;",
    "export { add as twice };\nconst add = (x) => x + x;",
    "export default { twice: (x) => x * 2 };",
    "const here = import.meta.url + __filename;\nexport const twice = (x) => (here ? x * 2 : 0);",
];

#[test]
fn javascript_may_name_its_function_in_an_export() {
    let indirect = javascript("const api = { twice(x) { return x * 2; } };\nmodule.exports = api;");
    let replies = EXPORTS.iter().flat_map(|code| [javascript(code), (*code).to_owned()]).chain([indirect]);
    all_live("javascript", &replies.collect::<Vec<_>>());
    let misnamed = javascript("// twice\nfunction double(x) { return x * 2; }\nmodule.exports = double;");
    assert_eq!(Lab::speaking("javascript").replies(&[misnamed]).run().verdicts(), ["wrong_signature"]);
}

const NOT_FOR_TREE_SITTER: [&str; 3] = [
    "/* 这是个求和函数 */\npub fn twice(x: i64) -> i64 { x * 2 }",
    "unsafe extern \"C\" { pub safe static UNUSED: i32; }\npub fn twice(x: i64) -> i64 { let safe = 2; x * safe }",
    "macro_rules! define { ($name:ident) => { pub fn $name(x: i64) -> i64 { x * 2 } } }\ndefine!(twice);",
];

#[test]
fn the_compiler_overrules_the_parser() {
    all_are("right", &NOT_FOR_TREE_SITTER.map(fenced));
    all_live(
        "python",
        &[
            python("def twice[T = int](x: T):\n    return x * 2"),
            python("if True:\n    TWO = (1 +\n1)\ndef twice(x):\n    return x * TWO"),
            python("type Number[T = int] = T\ndef twice(x):\n    return x * 2 if Number else 0"),
            python("from operator import index as _\nglobals()['twice'] = lambda x: _(x) * 2"),
        ],
    );
}

#[test]
fn the_same_code_is_taken_as_a_file() {
    let rust = ["#![no_std]\nuse alloc::vec::Vec;\npub fn twice(x: i64) -> i64 { Vec::from([x, x]).iter().sum() }"];
    let python = ["import os\nHERE = os.path.dirname(__file__)\ndef twice(x):\n    return x * 2"];
    let lab = Lab::new();
    let mut files = Vec::new();
    for (extension, sources) in [("rs", &NOT_FOR_TREE_SITTER[..]), ("rs", &rust), ("py", &python), ("js", &EXPORTS)] {
        for source in sources {
            files.push(format!("{}.{extension}", files.len()));
            lab.write(&files[files.len() - 1], source);
        }
    }
    let verdict = lab.nxlab(&format!("gate targets/twice {} --mode light --json", files.join(" "))).json();
    assert_eq!(verdict["survivors"].as_array().unwrap().len(), files.len(), "{verdict}");
    // With no target, the function has to be found by its definition.
    files.remove(2);
    lab.nxlab(&format!("diff {} --inputs 20 --substrates native", files.join(" ")))
        .expect(0, &["twice: no disagreement"]);
}
