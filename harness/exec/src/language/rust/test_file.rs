//! Writes `#[test]` functions. Each subject has a module of its own, which imports it from its crate or includes its file.

use std::path::PathBuf;

use nxlab_core::value::{Exception, Value};

use super::cargo::imports_for;
use super::entry::{Borrow, CallPlan, ResultForm, callee, constructor_callee};
use super::functions::RustFile;
use super::methods::TRAIT_IMPORTS;
use super::test_literals::LiteralWriter;
use crate::language::Module;
use crate::language::syntax::regex;
use crate::language::test_file::{Callee, Step, Test, TestWriter, relative};

pub struct Writer {
    folder: PathBuf,
    modules: Vec<String>,
}

impl Writer {
    pub fn new(folder: PathBuf) -> Self {
        Self { folder, modules: Vec::new() }
    }

    /// Returns the module that holds a test's `code`, in which the subject's items are `crate::NAME`.
    fn module(&self, name: &str, module: &Module, code: &str) -> String {
        let path = relative(&module.working_path(), &self.folder);
        let has_inner_attributes =
            module.text.content.lines().any(|line| line.starts_with("//!") || line.starts_with("#!["));
        let import = match module.rust_crate() {
            Some(its_crate) => imports_for(code, module, &its_crate.library),
            // Only `include!` reaches what is private, and it refuses a file that describes itself.
            None if !has_inner_attributes => format!("include!({path:?});\n"),
            None => format!("use super::{name}_subject::*;\n"),
        };
        let mut text = String::new();
        if import.starts_with("use super") {
            text += &format!("#[allow(unused)]\n#[path = {path:?}]\nmod {name}_subject;\n\n");
        }
        let traits = if code.contains(".index(") || code.contains("from_str(") { TRAIT_IMPORTS } else { "" };
        let body = format!("{import}{traits}\n{}", without_the_root(code));
        text + &format!("#[allow(unused)]\nmod {name} {{\n{}}}\n", textwrap::indent(&body, "    "))
    }
}

impl TestWriter for Writer {
    fn add(&mut self, test: &Test) -> Result<(), String> {
        let file = RustFile::new(test.subject.module.source_text());
        let mut lines = vec![format!("// {}", test.comment)];
        for step in &test.steps {
            lines.extend(step_lines(test, step, &file)?);
        }
        let code = format!("#[test]\nfn gives_the_right_answer() {{\n    {}\n}}\n", lines.join("\n    "));
        self.modules.push(self.module(&test.name, &test.subject.module, &code));
        Ok(())
    }

    fn finish(self: Box<Self>) -> String {
        self.modules.join("\n")
    }
}

/// Drops each `crate::`, but not from a string.
fn without_the_root(code: &str) -> String {
    regex(r#"("(?:[^"\\]|\\.)*"|'\\?"')|crate::"#).replace_all(code, "$1").into_owned()
}

fn step_lines(test: &Test, step: &Step, file: &RustFile) -> Result<Vec<String>, String> {
    let function = &test.subject.signature.function;
    let (path, callee) = match (step.callee, &test.binding.object) {
        (Callee::Constructor, Some(object)) => (object.path_of(&object.constructor), constructor_callee(file, object)),
        (Callee::Member(member), Some(object)) => (object.path_of(member), format!("it.{}", member.name)),
        _ => (function.clone(), callee(file, function)),
    };
    let plan = CallPlan::new(file, step.binding, &path);
    if plan.is_async {
        return Err("a plain `#[test]` can't wait for a future".to_owned());
    }
    let literals = LiteralWriter { file, function: file.definition(&path).ok_or("its definition can't be read")? };
    let mut lines = Vec::new();
    for (value, route) in step.arguments.iter().zip(&step.binding.routes) {
        let spelling = &plan.arguments[route.position].spelling;
        lines.push(format!("let mut argument{}: {spelling} = {};", route.position, literals.literal(value, spelling)?));
    }
    let call = plan.call(&callee);
    let unwrapped = if plan.returns_a_result { format!("{call}.ok().expect(\"an `Ok`\")") } else { call.clone() };
    match step.expected.map(Value::result) {
        None if test.raises_at_once() && plan.returns_a_result => {
            lines.push(format!("let Ok(mut it) = {call} else {{ return }};"))
        }
        None => lines.push(format!("let mut it = {unwrapped};")),
        Some(Value::Raised(exception)) => lines.push(raising(&call, &plan, exception, step.observed)),
        Some(expected) => lines.push(assertion(test, &unwrapped, expected, &plan, &literals)?),
    }
    for (index, after) in step.arguments_after() {
        let position = step.binding.routes[index].position;
        if plan.arguments[position].borrow == Borrow::Mutable {
            lines.push(literals.assertion(
                &format!("argument{position}"),
                after,
                &plan.arguments[position].spelling,
            )?);
        }
    }
    Ok(lines)
}

/// Two errors are told apart by their `Debug` text only where the wrong answer was an error too.
fn raising(call: &str, plan: &CallPlan, exception: &Exception, observed: Option<&Value>) -> String {
    if !plan.returns_a_result {
        return format!("assert!(std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| drop({call}))).is_err());");
    }
    if exception.language != "rust" || observed.and_then(Value::exception).is_none() {
        return format!("assert!({call}.is_err());");
    }
    let variant = exception.class.rsplit("::").next().unwrap_or_default();
    let text = if exception.message.is_empty() { variant } else { &exception.message };
    format!("assert_eq!(format!(\"{{:?}}\", {call}.err().expect(\"an `Err`\")), {text:?});")
}

fn assertion(
    test: &Test,
    call: &str,
    expected: &Value,
    plan: &CallPlan,
    literals: &LiteralWriter,
) -> Result<String, String> {
    let items = expected.parts();
    let limit = if matches!(expected, Value::Iterator { .. }) { items.len() } else { items.len() + 1 };
    let equality = test.subject.equality;
    match (plan.result_form, expected, equality.tolerance) {
        (ResultForm::Itself, ..) => Ok(format!("{call};")),
        (ResultForm::Text, Value::String(text), _) => Ok(format!("assert_eq!(format!(\"{{:?}}\", {call}), {text:?});")),
        (ResultForm::Text, ..) => {
            let texts = format!("{call}.take({limit}).map(|item| format!(\"{{item:?}}\")).collect::<Vec<_>>()");
            literals.assertion(&texts, expected, "Vec<String>")
        }
        (ResultForm::Iterator, ..) => {
            let collected = format!("{call}.into_iter().take({limit}).collect::<Vec<_>>()");
            literals.assertion(&collected, expected, &format!("Vec<{}>", plan.result_spelling))
        }
        (_, Value::Float(number), Some(share)) if number.0.is_finite() => {
            Ok(format!("assert!((f64::from({call}) - {number}).abs() <= {:e});", share * number.0.abs().max(1.0)))
        }
        (_, Value::List(_), _) if equality.unordered => {
            let sorted = |code: &str| format!("{{ let mut items = Vec::from({code}); items.sort(); items }}");
            Ok(format!(
                "assert_eq!({}, {});",
                sorted(call),
                sorted(&literals.literal(expected, &plan.result_spelling)?)
            ))
        }
        _ => literals.assertion(call, expected, &plan.result_spelling),
    }
}
