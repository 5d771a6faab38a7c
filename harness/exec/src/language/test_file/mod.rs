//! Writes inputs and their right answers as a test in the user's own language, which needs no nxlab to run.

mod javascript;
mod python;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use nxlab_core::problem::{Passing, Signature};
use nxlab_core::text::{escaped, excerpt};
use nxlab_core::value::{Equality, Type, Value};

use super::binding::{MemberBinding, MemberKind};
use super::{Binding, Language, Module, rust};

/// A function or a class, with the cases that test it.
pub struct TestSubject {
    /// The test imports its file from the working tree.
    pub module: Arc<Module>,
    /// This has the function's name in that file.
    pub signature: Signature,
    pub equality: Equality,
    pub cases: Vec<TestCase>,
}

pub struct TestCase {
    /// This says where the right answer comes from.
    pub why: String,
    pub input: Value,
    pub expected: Value,
    /// This is the wrong answer that was seen, if any, which the test must be able to tell from the right one.
    pub observed: Option<Value>,
}

#[derive(Default)]
pub struct TestFile {
    pub text: String,
    pub tests: usize,
    /// These say which cases could not be written, and why.
    pub left_out: Vec<String>,
}

/// One call of a test, and what it is to give.
pub(super) struct Step<'a> {
    pub callee: Callee<'a>,
    pub binding: &'a Binding,
    /// There is one for each of the binding's routes.
    pub arguments: Vec<Value>,
    /// This is `None` for a constructor that is only to return.
    pub expected: Option<&'a Value>,
    pub observed: Option<&'a Value>,
}

#[derive(Clone, Copy)]
pub(super) enum Callee<'a> {
    Function,
    Constructor,
    Member(&'a MemberBinding),
}

/// One test, which a language is to write.
pub(super) struct Test<'a> {
    pub subject: &'a TestSubject,
    pub binding: &'a Binding,
    /// This is an identifier that no other test of the file has.
    pub name: String,
    /// This fits on one line.
    pub comment: String,
    pub steps: Vec<Step<'a>>,
}

/// Collects the tests of one file. Its error says why a test can't be written.
pub(super) trait TestWriter {
    fn add(&mut self, test: &Test) -> Result<(), String>;
    fn finish(self: Box<Self>) -> String;
}

impl TestFile {
    /// `path` is where the file is to be, in an existing folder. Its extension gives the language.
    pub fn new(path: &Path, language: Language, subjects: &[TestSubject]) -> Self {
        let folder =
            Path::new(".").join(path).parent().and_then(|folder| folder.canonicalize().ok()).unwrap_or_default();
        let mut writer: Box<dyn TestWriter> = match language {
            Language::PYTHON => Box::new(python::Writer::new(folder)),
            Language::JAVASCRIPT => Box::new(javascript::Writer::new(folder, path)),
            _ => Box::new(rust::test_file::Writer::new(folder)),
        };
        let mut file = Self::default();
        for subject in subjects {
            let binding = &Binding::of_module(&subject.module, &subject.signature);
            let stem = subject.signature.function.to_lowercase().replace(|c: char| !c.is_ascii_alphanumeric(), "_");
            for case in &subject.cases {
                let test = Test {
                    subject,
                    binding,
                    name: format!("{}_{}", stem.trim_matches('_'), file.tests + 1),
                    comment: escaped(&case.why),
                    steps: steps(binding, case),
                };
                let written = match subject.module.language {
                    other if other == language => writer.add(&test),
                    other => Err(format!("it is in {}", other.title)),
                };
                match written {
                    Ok(()) => file.tests += 1,
                    Err(reason) => {
                        let call = excerpt(&subject.signature.call_text(&case.input), 200);
                        file.left_out.push(format!("{call} has no test, since {reason}."));
                    }
                }
            }
        }
        file.text = writer.finish();
        file
    }
}

fn steps<'a>(binding: &'a Binding, case: &'a TestCase) -> Vec<Step<'a>> {
    let step = |callee, binding: &'a Binding, values: &[&Value], expected, observed| Step {
        callee,
        binding,
        arguments: binding.translated(values),
        expected,
        observed,
    };
    let (Some(object), Some(calls)) = (&binding.object, &binding.signature.rules.object) else {
        return vec![step(
            Callee::Function,
            binding,
            &case.input.parts(),
            Some(&case.expected),
            case.observed.as_ref(),
        )];
    };
    let (construction, calls) = calls.calls(&case.input);
    let answers = |answer: &'a Value| if object.is_a_sequence { answer.parts() } else { vec![answer] };
    let refusal = case.expected.exception().filter(|_| object.is_a_sequence).map(|_| &case.expected);
    let constructor = &object.constructor.binding;
    let mut steps = vec![step(Callee::Constructor, constructor, &construction.values, refusal, case.observed.as_ref())];
    let observed = case.observed.as_ref().map(answers).unwrap_or_default();
    for (position, (call, expected)) in calls.iter().zip(answers(&case.expected)).enumerate() {
        let member = object.member(call);
        let observed = observed.get(position).copied();
        steps.push(step(Callee::Member(member), &member.binding, &call.values, Some(expected), observed));
    }
    steps
}

impl Test<'_> {
    /// Whether one call is made on a new object, and either that or the constructor is to raise.
    pub fn raises_at_once(&self) -> bool {
        let is_a_lone_call = self.binding.object.as_ref().is_some_and(|object| !object.is_a_sequence);
        is_a_lone_call && self.steps.last().and_then(|step| step.expected?.exception()).is_some()
    }
}

impl Step<'_> {
    pub fn is_read(&self) -> bool {
        matches!(self.callee, Callee::Member(member) if member.kind != MemberKind::Method)
    }

    /// Returns the type that the expected result is a value of.
    pub fn result_type(&self) -> &Type {
        &self.binding.signature.returns
    }

    /// Returns the position of each argument whose changes count, and what it is to be after the call.
    pub fn arguments_after(&self) -> Vec<(usize, &Value)> {
        let after = |(index, name): (usize, &str)| {
            let changed = self.expected?.changed_arguments().find(|(other, _)| *other == name).map(|(_, value)| value);
            let was_changed = self.observed.is_none_or(|seen| seen.changed_arguments().any(|(other, _)| other == name));
            let is_one_value = matches!(self.binding.routes[index].passing, Passing::ByPosition | Passing::ByName);
            let is_worth_a_check =
                is_one_value && self.arguments[index] != Value::Omitted && (changed.is_some() || was_changed);
            is_worth_a_check.then(|| (index, changed.unwrap_or(&self.arguments[index])))
        };
        self.binding.watched_arguments().into_iter().filter_map(after).collect()
    }

    /// Returns the attributes that the right or the wrong answer changed, and what each is to be. With `None`, it is to
    /// stay as it was.
    pub fn attributes_after(&self) -> Vec<(&str, Option<&Value>)> {
        let mut attributes: Vec<(&str, Option<&Value>)> = Vec::new();
        let observed = self.observed.filter(|_| self.expected.is_some());
        for (answer, is_right) in [(self.expected, true), (observed, false)] {
            for (name, value) in answer.iter().flat_map(|answer| answer.changed_arguments()) {
                if let Some(name) = name.strip_prefix("self.")
                    && attributes.iter().all(|(other, _)| *other != name)
                {
                    attributes.push((name, is_right.then_some(value)));
                }
            }
        }
        attributes
    }
}

/// Returns the way from the test's folder to a path, with `/` between its parts.
pub(super) fn relative(path: &Path, folder: &Path) -> String {
    pathdiff::diff_paths(path, folder).unwrap_or(PathBuf::from(path)).to_string_lossy().into_owned()
}

/// Returns a string literal that Python and JavaScript both read.
fn quoted(text: &str) -> String {
    serde_json::Value::from(text).to_string().replace('\u{2028}', "\\u2028").replace('\u{2029}', "\\u2029")
}

/// Returns the type of each part of a value, in the order of [`Value::parts`]. Where `of` doesn't say, that is `any`.
pub(super) fn types_of_parts<'t>(value: &Value, of: &'t Type) -> Vec<&'t Type> {
    let count = value.parts().len();
    let declared: Vec<&Type> = match (plain_type(value, of).without_container(), value) {
        (Type::Record(declared), Value::Record(record)) => {
            let type_of = |name: &String| Some(&declared.fields.iter().find(|(other, _)| other == name)?.1);
            record.fields.keys().map(|name| type_of(name).unwrap_or(&Type::Any)).collect()
        }
        (of, _) => of.parts(),
    };
    declared.into_iter().cycle().chain([&Type::Any].into_iter().cycle()).take(count).collect()
}

/// Returns the type that a value has within an option or a union.
pub(super) fn plain_type<'t>(value: &Value, of: &'t Type) -> &'t Type {
    match of {
        Type::Option(content) | Type::Omissible(content) => plain_type(value, content),
        Type::Union(choices) => {
            Type::choice_of(choices, value).map_or(&Type::Any, |at| plain_type(value, &choices[at]))
        }
        _ => of,
    }
}
