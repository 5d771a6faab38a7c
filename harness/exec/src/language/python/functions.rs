//! The functions of a Python file, with the types that their hints give.

use tree_sitter::Node;

use super::grammar::unwrap_statement;
use super::hints::{Hint, HintReader};
use crate::language::syntax::{field_text, parse, parts, text_of};
use crate::language::{Adapter, Function, Head};

/// Returns the functions at the top of the file, and the lambdas that are given names there.
pub fn functions(source: &str) -> Vec<Function> {
    let tree = parse(tree_sitter_python::LANGUAGE, source);
    let statements: Vec<Node> = parts(tree.root_node()).into_iter().map(unwrap_statement).collect();
    let hints = HintReader { source, statements: &statements };
    statements.iter().filter_map(|&statement| function(statement, source, &hints)).collect()
}

fn function(statement: Node, source: &str, hints: &HintReader) -> Option<Function> {
    match statement.kind() {
        "function_definition" => {
            let name = field_text(statement, "name", source)?;
            Some(Function::new(name, statement, source, head(name, statement, source, hints)))
        }
        "assignment" => {
            let lambda = statement.child_by_field_name("right").filter(|value| value.kind() == "lambda")?;
            let name = field_text(statement, "left", source)?;
            Some(Function::new(name, lambda, source, Err("a lambda has no type hints".to_owned())))
        }
        _ => None,
    }
}

/// A parameter that the driver passes.
struct PassedParameter<'a> {
    name: &'a str,
    hint: Hint,
    is_passed_by_name: bool,
}

fn head(function: &str, definition: Node, source: &str, hints: &HintReader) -> Result<Head, String> {
    let mut passed = Vec::new();
    let mut left_out = Vec::new();
    let mut is_passed_by_name = false;
    for parameter in definition.child_by_field_name("parameters").map(parts).unwrap_or_default() {
        if parameter.kind() == "positional_separator" {
            continue;
        }
        let name = text_of(parameter.named_child(0).unwrap_or(parameter), source);
        let hint = match field_text(parameter, "type", source) {
            Some(written) => hints.read(written),
            None => Err(format!("`{name}` has no type hint")),
        };
        let is_starred = text_of(parameter, source).starts_with('*');
        let has_default = parameter.kind().ends_with("default_parameter");
        let keeps_its_default = has_default && (is_passed_by_name || hint.is_err());
        if is_starred || keeps_its_default {
            // Whatever comes after a parameter that is left out must be named.
            is_passed_by_name = true;
            if name != "*" {
                left_out.push(name.to_owned());
            }
            continue;
        }
        passed.push(PassedParameter { name, hint: hint?, is_passed_by_name });
    }
    let result_hint = field_text(definition, "return_type", source).ok_or("its result has no type hint")?;
    let returns = hints.read(result_hint)?.domain.type_of();
    let adapter = adapter(function, &passed);
    let arguments = passed.into_iter().map(|parameter| (parameter.name.to_owned(), parameter.hint.domain)).collect();
    Ok(Head { arguments, returns, adapter, left_out, has_narrow_floats: false })
}

/// Returns `None` if the driver can call `function` as it is.
fn adapter(function: &str, parameters: &[PassedParameter]) -> Option<Adapter> {
    if !parameters.iter().any(|parameter| parameter.is_passed_by_name || parameter.hint.needs_conversion()) {
        return None;
    }
    let mut arguments = Vec::new();
    for (index, parameter) in parameters.iter().enumerate() {
        let value = format!("{}(a[{index}])", parameter.hint.conversion);
        if parameter.is_passed_by_name {
            arguments.push(format!("{}={value}", parameter.name));
        } else {
            arguments.push(value);
        }
    }
    let source = format!("\ndef {}(*a):\n    return {function}({})\n", Adapter::FUNCTION, arguments.join(", "));
    Some(Adapter { source })
}
