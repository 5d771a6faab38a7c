//! JavaScript and TypeScript files find their siblings and their `node_modules`.

use super::QUICKLY;
use crate::diffing::files;
use crate::lab::Lab;

const TRIPLE: (&str, &str) = ("node_modules/triple/index.js", "module.exports = (x) => 3 * x;\n");

#[test]
fn both_kinds_of_module_find_their_siblings_and_packages() {
    let typed = "/** @param {integer} x */\n";
    let common = format!(
        "const triple = require('triple');\nconst {{ K }} = require('./k');\n{typed}function f(x) {{ return triple(x) + K; }}\n"
    );
    let modern = format!(
        "import triple from 'triple';\nimport {{ K }} from './k.js';\n{typed}export const f = (x) => triple(x) + K;\n"
    );
    for (manifest, source, sibling) in
        [("{}", common, "exports.K = 1;"), (r#"{"type": "module"}"#, modern, "export const K = 1;")]
    {
        let lab = Lab::two_copies(&[TRIPLE, ("package.json", manifest), ("lib/a.js", &source), ("lib/k.js", sibling)]);
        lab.diff_copies("lib/a.js", "").expect(0, &["no disagreement", "ran natively"]);
        lab.edit("new/lib/k.js", "1", "2").diff_copies("lib/a.js", "").expect(1, &["f(0)"]);
        std::fs::remove_file(lab.path("new/lib/k.js")).unwrap();
        lab.diff_copies("lib/a.js", "").expect(2, &["the project has no file ./k"]);
    }
}

#[test]
fn typescript_gives_its_types_and_its_imports_need_no_endings() {
    let lab = Lab::two_copies(&[
        ("package.json", "{}"),
        (
            "types.ts",
            "export enum Unit { Small = 1, Large = 10 }\ninterface Base { unit: Unit }\n\
             export interface Box extends Base {\n  /** How many. */\n  count: number\n  onDone?: () => void\n}\n",
        ),
        ("index.ts", "export { Box, Unit } from './types';\n"),
        (
            "a.ts",
            "import { Box, Unit } from '.';\n\
             export function size<T extends Box>(box: T, extra?: 'a' | 'b'): number {\n  \
             return box.unit === Unit.Large && extra === 'b' ? 1 : 0;\n}\n",
        ),
    ]);
    lab.diff_copies("a.ts", "").expect(0, &["no disagreement", "only node can run TypeScript"]);
    lab.edit("new/a.ts", "=== 'b'", "=== 'a'").diff_copies("a.ts", "").expect(1, &["unit=10"]);
}

#[test]
fn a_declaration_file_gives_the_types_of_its_javascript() {
    let lab = Lab::two_copies(&[
        ("a.js", "module.exports = function (text, { loud = false } = {}) { return loud ? text + '!' : text; };\n"),
        ("a.d.ts", "declare function shout(text: string, options?: { loud?: boolean }): string;\nexport = shout;\n"),
    ]);
    lab.edit("new/a.js", "'!'", "'?'").diff_copies("a.js", "--substrates native").expect(1, &["(\"\", loud=true)"]);
}

#[test]
fn a_packages_declarations_give_types_by_name_and_a_placeholder_in_its_readme_gives_none() {
    let lab = Lab::two_copies(&[
        ("package.json", r#"{"types": "types/index.d.ts"}"#),
        ("types/index.d.ts", "export declare const shout: (text: string) => string;\n"),
        ("README.md", "Call `whisper(str)`.\n"),
        ("lib/a.js", "exports.shout = (text) => text + '!';\nexports.whisper = (text) => text + '.';\n"),
    ]);
    lab.edit("new/lib/a.js", "'!'", "'?'");
    lab.diff_copies("lib/a.js", "--function shout --substrates native").expect(1, &["shout(\"\")"]);
    lab.diff_copies("lib/a.js", "--function whisper --substrates native").expect(2, &["`text` has no type"]);
}

#[test]
fn a_random_source_that_cannot_be_pinned_is_reported_and_is_no_finding() {
    let source = "/** @param {integer} x */\nfunction f(x) { return require('node:crypto').randomUUID(); }\n";
    let steady = "/** @param {integer} x */\nfunction f(x) { return 'steady'; }\n";
    let lab = files(&[("a.js", source), ("b.js", source), ("c.js", steady)]);
    lab.nxlab(&format!("diff a.js b.js {QUICKLY}")).expect(3, &["varies from run to run"]);
    lab.nxlab(&format!("diff c.js b.js {QUICKLY}")).expect(1, &[]);
}
