//! Writes tests for pytest.

use std::collections::BTreeSet;
use std::path::PathBuf;

use itertools::Itertools;
use nxlab_core::problem::Passing;
use nxlab_core::value::{Container, Equality, ExceptionMatch, Float, RecordForm, Type, Value};

use super::{Callee, Step, Test, TestWriter, plain_type, quoted, relative, types_of_parts};
use crate::language::callbacks::CALLBACK_TYPE;
use crate::language::project::Layout;
use crate::language::python::standard_classes::module_of;
use crate::language::syntax::mentions;
use crate::language::{MethodKind, Module};

/// This is the source of the helper `plain`, after its imports.
const PLAIN: &str = driver_files!["python": "plain.py"][0].1;
/// A test that uses one of these modules gets its import.
const MODULES: [&str; 6] = ["asyncio", "collections", "copy", "datetime", "decimal", "fractions"];

#[derive(Default)]
pub struct Writer {
    folder: PathBuf,
    search_path: Vec<String>,
    /// These are the modules' names. Each is in the variable for its position.
    modules: Vec<String>,
    tests: Vec<String>,
}

/// Writes the code of one test.
struct Speller<'a> {
    test: &'a Test<'a>,
    /// This variable holds the module.
    module: String,
}

impl Writer {
    pub fn new(folder: PathBuf) -> Self {
        Self { folder, ..Self::default() }
    }

    /// Returns the variable that holds the module.
    fn import(&mut self, module: &Module) -> String {
        let path = module.working_path();
        let (name, mut folders) = match module.project.as_ref().map(|project| &project.layout) {
            Some(Layout::Python { name, search_path, .. }) => (name.clone(), search_path.clone()),
            _ => (None, Vec::new()),
        };
        if name.is_none() {
            folders.insert(0, path.with_file_name(""));
        }
        let folders = folders.iter().map(|folder| relative(&module.location.in_the_working_tree(folder), &self.folder));
        self.search_path.extend(folders.collect_vec());
        let name = name.unwrap_or_else(|| path.file_stem().unwrap_or_default().to_string_lossy().into_owned());
        if !self.modules.contains(&name) {
            self.modules.push(name.clone());
        }
        variable_for(self.modules.iter().position(|other| *other == name).unwrap_or_default())
    }
}

fn variable_for(position: usize) -> String {
    if position == 0 { "module".to_owned() } else { format!("module{}", position + 1) }
}

impl TestWriter for Writer {
    fn add(&mut self, test: &Test) -> Result<(), String> {
        let speller = Speller { test, module: self.import(&test.subject.module) };
        let mut lines = vec![format!("# {}", test.comment)];
        if let ([construction, call], true) = (&test.steps[..], test.raises_at_once()) {
            let object = speller.call(construction, "", &speller.arguments(construction));
            lines.extend(speller.step(call, &object)?);
        } else {
            for step in &test.steps {
                lines.extend(speller.step(step, "it")?);
            }
        }
        self.tests.push(format!("def test_{}():\n    {}\n", test.name, lines.join("\n    ")));
        Ok(())
    }

    fn finish(self: Box<Self>) -> String {
        let tests = self.tests.join("\n\n");
        let (helper_imports, helper) = if tests.contains("plain(") { PLAIN.split_once("\n\n\n") } else { None }.unzip();
        let used = MODULES.into_iter().filter(|module| tests.contains(&format!("{module}.")));
        let imports = used.chain(["importlib", "pathlib", "sys"]).map(|module| format!("import {module}"));
        let imports: BTreeSet<String> =
            imports.chain(helper_imports.unwrap_or_default().lines().map(str::to_owned)).collect();
        let mut text = format!("{}\n\n", imports.iter().sorted_by_key(|line| line.starts_with("from")).join("\n"));
        if tests.contains("pytest.") {
            text += "import pytest\n\n";
        }
        let folders = self.search_path.iter().unique().map(|folder| quoted(folder)).join(", ");
        text += &format!("sys.path[:0] = [str(pathlib.Path(__file__).parent / folder) for folder in [{folders}]]\n");
        for (position, name) in self.modules.iter().enumerate() {
            text += &format!("{} = importlib.import_module({})\n", variable_for(position), quoted(name));
        }
        [text.as_str()].into_iter().chain(helper).chain([tests.as_str()]).join("\n\n")
    }
}

impl Speller<'_> {
    /// `object` is the code of the object whose member is called.
    fn step(&self, step: &Step, object: &str) -> Result<Vec<String>, String> {
        let mut arguments = self.arguments(step);
        let mut lines = Vec::new();
        let mut checks = Vec::new();
        for (index, after) in step.arguments_after() {
            let variable = format!("argument{}", index + 1);
            lines.push(format!("{variable} = {}", std::mem::replace(&mut arguments[index], variable.clone())));
            checks.push(if *after == step.arguments[index] {
                lines.push(format!("before{} = copy.deepcopy({variable})", index + 1));
                format!("assert plain({variable}) == plain(before{})", index + 1)
            } else {
                self.assertion(&variable, after, None, &step.binding.routes[index].of)?
            });
        }
        for (name, after) in step.attributes_after().into_iter().filter(|_| object == "it") {
            checks.push(match after {
                Some(after) => self.assertion(&format!("it.{name}"), after, None, &Type::Any)?,
                None => {
                    lines.push(format!("{name}_before = copy.deepcopy(it.{name})"));
                    format!("assert it.{name} == {name}_before")
                }
            });
        }
        let call = self.call(step, object, &arguments);
        let observed = step.observed.map(Value::result);
        match step.expected.map(Value::result) {
            None => lines.push(format!("it = {call}")),
            Some(Value::Raised(exception)) => {
                // A generator raises only once it is used.
                lines.extend(["with pytest.raises(Exception) as raised:".to_owned(), format!("    plain({call})")]);
                let matching = self.test.subject.equality.exceptions;
                if exception.language == "python" && matching != ExceptionMatch::Any {
                    let class = quoted(&exception.class);
                    lines.push(match self.test.subject.signature.rules.returns_anything {
                        true => format!("assert raised.typename == {class}"),
                        false => format!("assert {class} in [base.__name__ for base in raised.type.__mro__]"),
                    });
                }
                if exception.language == "python" && matching == ExceptionMatch::Message {
                    lines.push(format!("assert str(raised.value) == {}", quoted(&exception.message)));
                }
            }
            Some(Value::Member(name)) if name == "self" => lines.push(format!("assert {call} is it")),
            Some(expected) => lines.push(self.assertion(&call, expected, observed, step.result_type())?),
        }
        Ok([lines, checks].concat())
    }

    fn arguments(&self, step: &Step) -> Vec<String> {
        step.arguments.iter().zip(&step.binding.routes).map(|(value, route)| self.argument(value, &route.of)).collect()
    }

    fn call(&self, step: &Step, object: &str, arguments: &[String]) -> String {
        let subject = self.test.subject;
        let function = &subject.signature.function;
        let callee = match (step.callee, function.split_once('.')) {
            (Callee::Member(member), _) => format!("{object}.{}", member.name),
            (Callee::Constructor, _) => format!("{}.{}", self.module, self.test.binding.name_to_load()),
            (Callee::Function, Some((class, name))) => {
                let method = subject.module.outline.class(class).and_then(|class| class.method(name));
                let is_static = method.is_some_and(|method| method.kind == MethodKind::Static);
                format!("{}.{class}{}.{name}", self.module, if is_static { "" } else { "()" })
            }
            (Callee::Function, None) => format!("{}.{function}", self.module),
        };
        if step.is_read() {
            return callee;
        }
        let mut passed = Vec::new();
        let mut follows_a_gap = false;
        let routes = step.binding.routes.iter().zip(arguments).zip(&step.arguments);
        let goes_by_name = |passing| matches!(passing, Passing::ByName | Passing::SpreadByName);
        for ((route, argument), value) in routes.sorted_by_key(|((it, _), _)| (goes_by_name(it.passing), it.position)) {
            match route.passing {
                _ if *value == Value::Omitted => follows_a_gap |= route.passing == Passing::ByPosition,
                Passing::Spread | Passing::SpreadByName if value.parts().is_empty() => {}
                Passing::Spread => passed.push(format!("*{argument}")),
                Passing::SpreadByName => passed.push(format!("**{argument}")),
                Passing::ByPosition if !follows_a_gap => passed.push(argument.clone()),
                Passing::ByPosition | Passing::ByName => passed.push(format!("{}={argument}", route.name)),
            }
        }
        let name = callee.rsplit('.').next().unwrap_or_default();
        let is_async = subject.module.text.content.contains(&format!("async def {name}("));
        let call = format!("{callee}({})", passed.join(", "));
        if is_async { format!("asyncio.run({call})") } else { call }
    }

    fn assertion(&self, code: &str, expected: &Value, observed: Option<&Value>, of: &Type) -> Result<String, String> {
        let equality = self.test.subject.equality;
        let keeps_tuples = *of == Type::Any && !equality.ignores_kinds;
        let is_a_scalar = expected.parts().is_empty()
            && !matches!(expected, Value::List(_) | Value::Tuple(_) | Value::Member(_) | Value::Record(_));
        let actual = match expected {
            Value::Iterator { items, .. } => format!("plain({code}, {}, {})", items.len(), boolean(keeps_tuples)),
            _ if is_a_scalar => code.to_owned(),
            _ if keeps_tuples => format!("plain({code}, keeps_tuples=True)"),
            _ => format!("plain({code})"),
        };
        let literal = self.result(expected, of, keeps_tuples)?;
        // Python's `==` takes 1, 1.0 and True for the same, and NaN for different from itself.
        let hides_the_fault =
            observed.is_some_and(|seen| !equality.equal(seen, expected) && Equality::PYTHON.equal(seen, expected));
        Ok(match expected {
            Value::Null | Value::Bool(_) => format!("assert {actual} is {literal}"),
            _ if hides_the_fault => format!("assert repr({actual}) == repr({literal})"),
            Value::List(_) if equality.unordered => {
                format!("assert sorted({actual}, key=repr) == sorted({literal}, key=repr)")
            }
            _ => format!("assert {actual} == {literal}"),
        })
    }

    /// Spells a value as `plain` gives it.
    fn result(&self, value: &Value, of: &Type, keeps_tuples: bool) -> Result<String, String> {
        let pairs = value.parts().into_iter().zip(types_of_parts(value, of));
        let parts: Vec<String> = pairs.map(|(part, of)| self.result(part, of, keeps_tuples)).try_collect()?;
        Ok(match (value, plain_type(value, of)) {
            (Value::Float(number), _) if number.0.is_nan() => format!("pytest.approx({}, nan_ok=True)", float(*number)),
            (Value::Float(number), _) => match self.test.subject.equality.tolerance {
                Some(share) => format!("pytest.approx({}, rel={share:e}, abs={share:e})", float(*number)),
                None => float(*number),
            },
            (Value::Tuple(_), _) if keeps_tuples => tuple(&parts),
            (Value::List(_) | Value::Tuple(_) | Value::Iterator { .. }, _) => format!("[{}]", parts.join(", ")),
            (Value::Map(entries), of) => {
                let key_type = of.without_container().parts().first().copied().unwrap_or(&Type::Any);
                let items = parts.iter().skip(1).step_by(2);
                let entries =
                    entries.iter().zip(items).map(|((key, _), item)| format!("{}: {item}", self.key(key, key_type)));
                format!("{{{}}}", entries.format(", "))
            }
            (Value::Member(name), _) => quoted(name),
            (Value::Record(record), Type::Record(declared)) if declared.form == RecordForm::Tuple => {
                let part_of = |name: &String| Some(&parts[record.fields.keys().position(|other| other == name)?]);
                format!("[{}]", declared.fields.iter().filter_map(|(name, _)| part_of(name)).format(", "))
            }
            (Value::Record(record), _)
                if ["arguments", "state", "spans"].iter().any(|it| record.fields.contains_key(*it)) =>
            {
                return Err(format!("a test can't spell the state of a `{}`", record.name));
            }
            (Value::Record(record), _) => {
                format!(
                    "{{{}}}",
                    record
                        .fields
                        .keys()
                        .zip(parts)
                        .map(|(name, part)| format!("{}: {part}", quoted(name)))
                        .format(", ")
                )
            }
            _ => self.argument(value, of),
        })
    }

    fn key(&self, value: &Value, of: &Type) -> String {
        let literal = self.argument(value, of);
        if matches!(value, Value::Set(_)) { format!("frozenset({literal})") } else { literal }
    }

    /// Spells a value as the driver builds it.
    fn argument(&self, value: &Value, of: &Type) -> String {
        let of = plain_type(value, of);
        let types = types_of_parts(value, of);
        let is_a_key = |position: usize| {
            matches!(value, Value::Set(_)) || (matches!(value, Value::Map(_)) && position.is_multiple_of(2))
        };
        let spell = |(position, part)| {
            if is_a_key(position) { self.key(part, types[position]) } else { self.argument(part, types[position]) }
        };
        let parts = value.parts().into_iter().enumerate().map(spell).collect_vec();
        let literal = match (value, of) {
            (Value::Null | Value::Omitted | Value::Raised(_) | Value::WithEffects(_), _) => "None".to_owned(),
            (Value::Bool(flag), _) => boolean(*flag).to_owned(),
            (Value::Int(_) | Value::BigInt(_) | Value::Bytes(_), _) => value.to_string(),
            (Value::Float(number), _) => float(*number),
            (Value::Complex(real, imaginary), _) => format!("complex({}, {})", float(*real), float(*imaginary)),
            (Value::String(text), _) => quoted(text),
            (Value::Tuple(_), _) | (Value::List(_), Type::Tuple(_) | Type::Contained(Container::Tuple, _)) => {
                tuple(&parts)
            }
            (Value::List(_) | Value::Iterator { .. }, _) => format!("[{}]", parts.join(", ")),
            (Value::Set(_), _) if parts.is_empty() => "set()".to_owned(),
            (Value::Set(_), _) => format!("{{{}}}", parts.join(", ")),
            (Value::Map(_), _) => {
                format!("{{{}}}", parts.iter().tuples().map(|(key, item)| format!("{key}: {item}")).format(", "))
            }
            (Value::Member(member), _) => match of.name() {
                Some(CALLBACK_TYPE) => callback(member).to_owned(),
                Some(name) if self.is_known(name) => format!("{}.{name}.{member}", self.module),
                _ => quoted(member),
            },
            (Value::Record(record), _) => {
                let fields = record.fields.keys().zip(parts).map(|(name, part)| format!("{name}={part}")).join(", ");
                match module_of(&record.name) {
                    Some(module) => format!("{module}.{}({fields})", record.name),
                    None if self.is_known(&record.name) => format!("{}.{}({fields})", self.module, record.name),
                    None => format!("dict({fields})"),
                }
            }
        };
        let container = match of {
            Type::Contained(Container::Iterator, _) => "iter",
            Type::Contained(Container::Deque, _) => "collections.deque",
            Type::Contained(Container::FrozenSet, _) => "frozenset",
            Type::Contained(Container::ByteArray, _) => "bytearray",
            Type::Contained(Container::Counter, _) => "collections.Counter",
            Type::Contained(Container::OrderedDict, _) => "collections.OrderedDict",
            _ => return literal,
        };
        format!("{container}({literal})")
    }

    fn is_known(&self, class: &str) -> bool {
        mentions(&self.test.subject.module.text.content, class)
    }
}

fn boolean(flag: bool) -> &'static str {
    if flag { "True" } else { "False" }
}

fn float(number: Float) -> String {
    if number.0.is_finite() { number.to_string() } else { format!("float(\"{number}\")") }
}

fn tuple(parts: &[String]) -> String {
    format!("({}{})", parts.join(", "), if parts.len() == 1 { "," } else { "" })
}

/// As in drivers/python/built_arguments.py.
fn callback(name: &str) -> &'static str {
    match name {
        "is_odd" => "lambda first=None, *_: sum(map(ord, str(first))) % 2 == 1",
        "length" => "lambda first=None, *_: len(str(first))",
        "text" => "lambda first=None, *_: str(first)",
        _ => "lambda first=None, *_: first",
    }
}
