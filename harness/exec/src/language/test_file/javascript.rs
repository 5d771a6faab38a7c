//! Writes tests for node's own runner.

use std::path::{Path, PathBuf};

use itertools::Itertools;
use nxlab_core::problem::Passing;
use nxlab_core::value::{Container, ExceptionMatch, Type, Value};

use super::{Callee, Step, Test, TestWriter, plain_type, quoted, relative, types_of_parts};
use crate::language::callbacks::CALLBACK_TYPE;
use crate::language::syntax::{mentions, regex};
use crate::language::{MethodKind, Module, UNNAMED_EXPORTS};

/// This is the source of the helper `plain`, after a line for the linter.
const PLAIN: &str = driver_files!["javascript": "plain.js"][0].1;
const LARGEST_SAFE_INTEGER: u64 = (1 << 53) - 1;
const IMPORTS: &str = "import assert from \"node:assert/strict\";\nimport test from \"node:test\";\n";
const REQUIRES: &str = "const assert = require(\"node:assert/strict\");\nconst test = require(\"node:test\");\n";

pub struct Writer {
    folder: PathBuf,
    /// Whether node will take the test for an ES module.
    is_a_module: bool,
    tests: Vec<String>,
}

impl Writer {
    pub fn new(folder: PathBuf, path: &Path) -> Self {
        let manifest = folder.ancestors().find_map(|folder| std::fs::read(folder.join("package.json")).ok());
        let manifest: serde_json::Value = serde_json::from_slice(&manifest.unwrap_or_default()).unwrap_or_default();
        let is_a_module = match path.extension().and_then(|extension| extension.to_str()) {
            Some("mjs" | "mts") => true,
            Some("cjs" | "cts") => false,
            _ => manifest["type"] == "module",
        };
        Self { folder, is_a_module, tests: Vec::new() }
    }

    /// Returns the lines that put the function or the class of this name in the variable `subject`.
    fn import(&self, module: &Module, name: &str) -> Result<Vec<String>, String> {
        let path = quoted(&format!("./{}", relative(&module.working_path(), &self.folder)).replace("./../", "../"));
        let source = &module.text.content;
        let exports = regex(r"(?m)^\s*export\s*(\{[^}]*\}|[^({=]*)|\bexports\b(\s*=\s*\{[^;]*|.*)");
        if exports.find_iter(source).any(|export| mentions(export.as_str(), name)) || UNNAMED_EXPORTS.contains(&name) {
            let subject = format!("const subject = loaded.{name} ?? loaded.default?.{name} ?? loaded.default;");
            return Ok(vec![format!("const loaded = await import({path});"), subject]);
        }
        if module.project.is_some() || regex(r"(?m)^\s*(import|export)\s").is_match(source) {
            return Err(format!("its file doesn't export `{name}`"));
        }
        let file = if self.is_a_module {
            format!("new URL({path}, import.meta.url)")
        } else {
            format!("require.resolve({path})")
        };
        Ok(vec![
            "// The file doesn't export it, and so is run as a script.".to_owned(),
            format!("const source = (await import(\"node:fs\")).readFileSync({file}, \"utf8\");"),
            format!(
                "const subject = new Function(\"require\", \"module\", `${{source}}\\nreturn {name};`)(process.getBuiltinModule, {{}});"
            ),
        ])
    }
}

impl TestWriter for Writer {
    fn add(&mut self, test: &Test) -> Result<(), String> {
        let name = test.binding.name_to_load().split('.').next().unwrap_or_default();
        let mut lines = vec![format!("// {}", test.comment)];
        lines.extend(self.import(&test.subject.module, name)?);
        if let ([construction, call], true) = (&test.steps[..], test.raises_at_once()) {
            lines.extend(step_lines(test, call, &call_code(test, construction, "", &arguments_of(construction)), 1));
        } else {
            lines.extend(test.steps.iter().zip(0..).flat_map(|(step, number)| step_lines(test, step, "it", number)));
        }
        self.tests.push(format!("test({}, async () => {{\n  {}\n}});\n", quoted(&test.name), lines.join("\n  ")));
        Ok(())
    }

    fn finish(self: Box<Self>) -> String {
        let helper = PLAIN.split_once('\n').map_or(PLAIN, |(_, helper)| helper);
        [if self.is_a_module { IMPORTS } else { REQUIRES }, helper, &self.tests.join("\n")].join("\n")
    }
}

/// `object` is the code of the object whose member is called, and `number` keeps the step's variables apart.
fn step_lines(test: &Test, step: &Step, object: &str, number: usize) -> Vec<String> {
    let mut arguments = arguments_of(step);
    let mut lines = Vec::new();
    let mut checks = Vec::new();
    let attributes = step.attributes_after().into_iter().filter(|_| object == "it");
    let mut watched = attributes.map(|(name, after)| (format!("it.{name}"), after)).collect_vec();
    for (index, after) in step.arguments_after() {
        let variable = format!("argument{number}_{}", index + 1);
        lines.push(format!("const {variable} = {};", std::mem::replace(&mut arguments[index], variable.clone())));
        watched.push((variable, Some(after).filter(|after| **after != step.arguments[index])));
    }
    for (position, (code, after)) in watched.into_iter().enumerate() {
        let expected = after.map_or_else(|| format!("before{number}_{position}"), result);
        if after.is_none() {
            lines.push(format!("const {expected} = plain({code});"));
        }
        checks.push(format!("assert.deepEqual(plain({code}), {expected});"));
    }
    let call = call_code(test, step, object, &arguments);
    let equality = test.subject.equality;
    lines.push(match (step.expected.map(Value::result), equality.tolerance) {
        (None, _) => format!("const it = {call};"),
        (Some(Value::Raised(exception)), _) => {
            let mut conditions = Vec::new();
            if exception.language == "javascript" && equality.exceptions != ExceptionMatch::Any {
                let class = quoted(&exception.class);
                conditions.push(format!(
                    "(error.name && error.name !== \"Error\" ? error.name : error.constructor.name) === {class}"
                ));
            }
            if exception.language == "javascript" && equality.exceptions == ExceptionMatch::Message {
                conditions.push(format!("error.message === {}", quoted(&exception.message)));
            }
            let check =
                if conditions.is_empty() { String::new() } else { format!(", (error) => {}", conditions.join(" && ")) };
            format!("await assert.rejects(async () => plain(await {call}){check});")
        }
        (Some(Value::Member(name)), _) if name == "self" => format!("assert.equal({call}, it);"),
        (Some(Value::Float(number)), Some(share)) if number.0.is_finite() => {
            format!("assert.ok(Math.abs((await {call}) - {number}) <= {:e});", share * number.0.abs().max(1.0))
        }
        (Some(expected @ Value::Iterator { items, .. }), _) => {
            format!("assert.deepEqual(plain(await {call}, {}), {});", items.len(), result(expected))
        }
        (Some(expected @ Value::List(_)), _) if equality.unordered => {
            let sorted = |code: String| format!("{code}.map((item) => JSON.stringify(item)).sort()");
            format!("assert.deepEqual({}, {});", sorted(format!("plain(await {call})")), sorted(result(expected)))
        }
        (Some(expected), _) => format!("assert.deepEqual(plain(await {call}), {});", result(expected)),
    });
    [lines, checks].concat()
}

fn arguments_of(step: &Step) -> Vec<String> {
    step.arguments.iter().zip(&step.binding.routes).map(|(value, route)| argument(value, &route.of)).collect()
}

fn call_code(test: &Test, step: &Step, object: &str, arguments: &[String]) -> String {
    let callee = match (step.callee, test.subject.signature.function.split_once('.')) {
        (Callee::Member(member), _) if member.name.starts_with('[') => format!("{object}{}", member.name),
        (Callee::Member(member), _) => format!("{object}.{}", member.name),
        (Callee::Constructor, _) => "new subject".to_owned(),
        (Callee::Function, Some((class, name))) => {
            let method = test.subject.module.outline.class(class).and_then(|class| class.method(name));
            let is_static = method.is_some_and(|method| method.kind == MethodKind::Static);
            if is_static { format!("subject.{name}") } else { format!("new subject().{name}") }
        }
        (Callee::Function, None) => "subject".to_owned(),
    };
    if step.is_read() {
        return callee;
    }
    let mut passed: Vec<String> = Vec::new();
    let mut place = |position: usize, code: String| {
        passed.resize(passed.len().max(position + 1), "undefined".to_owned());
        passed[position] = code;
    };
    let mut named = Vec::new();
    for ((route, code), value) in step.binding.routes.iter().zip(arguments).zip(&step.arguments) {
        match route.passing {
            _ if *value == Value::Omitted => {}
            Passing::ByPosition => place(route.position, code.clone()),
            Passing::Spread => place(route.position, format!("...{code}")),
            Passing::ByName => named.push(format!("{}: {code}", quoted(&route.name))),
            Passing::SpreadByName => named.push(format!("...{code}")),
        }
    }
    if let Some(position) = step.binding.named_position {
        place(position, format!("{{ {} }}", named.join(", ")));
    }
    format!("{callee}({})", passed.join(", "))
}

/// Spells a value as `plain` gives it.
fn result(value: &Value) -> String {
    let parts = value.parts().into_iter().map(result).collect_vec();
    match value {
        Value::Int(number) if number.unsigned_abs() > LARGEST_SAFE_INTEGER => format!("{number}n"),
        Value::Float(number) if number.0.fract() == 0.0 => format!("plain({number})"),
        Value::Bytes(bytes) => format!("{bytes:?}"),
        Value::Member(name) => quoted(name),
        _ => literal(value, &parts),
    }
}

/// Spells a value as the driver builds it.
fn argument(value: &Value, of: &Type) -> String {
    let of = plain_type(value, of);
    let parts =
        value.parts().into_iter().zip(types_of_parts(value, of)).map(|(part, of)| argument(part, of)).collect_vec();
    let is_a_map =
        matches!(of, Type::Contained(Container::Map, _)) || matches!(of, Type::Map(key, _) if !key.is_text());
    match (value, of) {
        (Value::Int(number), Type::BigInt) => format!("{number}n"),
        (Value::Map(_), _) if is_a_map => {
            format!("new Map([{}])", parts.iter().tuples().map(|(key, item)| format!("[{key}, {item}]")).format(", "))
        }
        (Value::Member(name), _) if of.name() == Some(CALLBACK_TYPE) => callback(name).to_owned(),
        (Value::Record(record), _) if record.name == "Date" && record.fields.contains_key("epoch_ms") => {
            format!("new Date({})", parts[0])
        }
        (_, Type::Contained(Container::Iterator, _)) => format!("{}.values()", literal(value, &parts)),
        _ => literal(value, &parts),
    }
}

/// `parts` are the spellings of the value's parts.
fn literal(value: &Value, parts: &[String]) -> String {
    // A computed key is an own property even if it is `__proto__`.
    let object = |entries: Vec<(String, &String)>| {
        let field = |(key, item): (String, &String)| {
            if key.starts_with('"') && key != "\"__proto__\"" {
                format!("{key}: {item}")
            } else {
                format!("[{key}]: {item}")
            }
        };
        format!("{{{}}}", entries.into_iter().map(field).format(", "))
    };
    match value {
        Value::BigInt(number) => format!("{number}n"),
        Value::String(text) | Value::Member(text) => quoted(text),
        Value::Bytes(bytes) => format!("Uint8Array.from({bytes:?})"),
        Value::List(_) | Value::Tuple(_) | Value::Iterator { .. } => format!("[{}]", parts.join(", ")),
        Value::Set(_) => format!("new Set([{}])", parts.join(", ")),
        Value::Map(_) => object(parts.iter().tuples().map(|(key, item)| (key.clone(), item)).collect()),
        Value::Record(record) => object(record.fields.keys().map(|name| quoted(name)).zip(parts).collect()),
        Value::Omitted => "undefined".to_owned(),
        _ => value.to_string(),
    }
}

/// As in drivers/javascript/described.js.
fn callback(name: &str) -> &'static str {
    match name {
        "is_odd" => "(first) => [...String(first)].reduce((sum, it) => sum + it.codePointAt(0), 0) % 2 === 1",
        "length" => "(first) => [...String(first)].length",
        "text" => "(first) => String(first)",
        _ => "(first) => first",
    }
}
