//! Works out the arguments of a call in Python or JavaScript, without running anything.
//!
//! An expression has a list of values, since a variable of a loop or a parametrized test has one for each round. What
//! can't be told is [`UNKNOWN`].

use std::collections::BTreeMap;
use std::iter::successors;

use itertools::Itertools;
use nxlab_core::value::{Float, KeyOrder, Value};
use tree_sitter::Node;

use super::{ExampleCall, literals};
use crate::language::callbacks::IDENTITY;
use crate::language::syntax::{field_text, parts, text_of, words};

const UNKNOWN: Value = Value::Omitted;
const MAX_DEPTH: usize = 12;
const MAX_ROUNDS: usize = 60;
const MAX_RANGE: usize = 40;
/// Python's examples pass these where they need a function.
const BUILT_IN_CALLBACKS: [&str; 8] = ["abs", "bool", "int", "len", "max", "min", "str", "sum"];

#[derive(Clone, Copy)]
pub struct Evaluator<'a> {
    pub source: &'a str,
    pub is_python: bool,
}

impl<'a> Evaluator<'a> {
    /// Returns the last name of what a node calls, if it is a call.
    pub fn callee(self, node: Node) -> Option<&'a str> {
        if !matches!(node.kind(), "call" | "call_expression" | "new_expression") {
            return None;
        }
        let path = field_text(node, "function", self.source).or(field_text(node, "constructor", self.source))?;
        path.rsplit('.').next().map(str::trim)
    }

    /// Returns one call for each round.
    pub fn calls(self, call: Node) -> Vec<ExampleCall> {
        self.calls_within(call, MAX_DEPTH)
    }

    fn calls_within(self, call: Node, depth: usize) -> Vec<ExampleCall> {
        let nodes = arguments_of(call);
        let value_of = |node: &Node<'_>| match node.kind() {
            "keyword_argument" | "list_splat" | "dictionary_splat" | "spread_element" => {
                parts(*node).pop().map_or(vec![UNKNOWN], |content| self.values(content, depth))
            }
            _ => self.values(*node, depth),
        };
        let known = |value: Value| (!value.holds(&|part| *part == UNKNOWN)).then(|| value.tidy(KeyOrder::AsGiven));
        let call_of = |values: Vec<Value>| {
            let mut call = ExampleCall { by_position: Vec::new(), by_name: Vec::new() };
            for (node, value) in nodes.iter().zip(values) {
                match (node.kind(), value) {
                    ("keyword_argument", value) => {
                        call.by_name.push((field_text(*node, "name", self.source)?.to_owned(), known(value)));
                    }
                    ("list_splat" | "spread_element", value) => {
                        call.by_position.extend(value.as_sequence()?.iter().cloned().map(known));
                    }
                    ("dictionary_splat", Value::Map(entries)) => {
                        for (key, item) in entries {
                            let Value::String(name) = key else { return None };
                            call.by_name.push((name, known(item)));
                        }
                    }
                    ("dictionary_splat", _) => return None,
                    (_, value) => call.by_position.push(known(value)),
                }
            }
            Some(call)
        };
        rounds(nodes.iter().map(value_of).collect()).into_iter().filter_map(call_of).collect()
    }

    /// There is at least one.
    fn values(self, node: Node, depth: usize) -> Vec<Value> {
        let values = depth.checked_sub(1).and_then(|depth| self.known_values(node, depth));
        values.filter(|values| !values.is_empty()).unwrap_or(vec![UNKNOWN])
    }

    fn known_values(self, node: Node, depth: usize) -> Option<Vec<Value>> {
        let text = text_of(node, self.source);
        let of_parts = |make: &dyn Fn(Vec<Value>) -> Option<Value>| {
            let rounds = rounds(parts(node).into_iter().map(|part| self.values(part, depth)).collect());
            Some(rounds.into_iter().map(|values| make(values).unwrap_or(UNKNOWN)).collect())
        };
        let value = match node.kind() {
            "none" | "null" => Value::Null,
            "true" | "false" => Value::Bool(node.kind() == "true"),
            "integer" | "float" | "number" | "unary_operator" | "unary_expression" => literals::number(text)?,
            "string" | "template_string" => literals::string(text)?,
            "lambda" | "arrow_function" | "function_expression" => Value::Member(IDENTITY.to_owned()),
            "property_identifier" => Value::String(text.to_owned()),
            "identifier" => return self.variable(node, depth),
            "parenthesized_expression" | "as_expression" => return Some(self.values(node.named_child(0)?, depth)),
            "list" | "array" => return of_parts(&|items| Some(Value::List(items))),
            "tuple" | "pair" | "expression_list" => return of_parts(&|items| Some(Value::Tuple(items))),
            "set" => return of_parts(&|items| Some(Value::Set(items))),
            "dictionary" | "object" => return of_parts(&|pairs| map_of(&pairs)),
            "binary_operator" | "binary_expression" => {
                let operator = field_text(node, "operator", self.source)?;
                return of_parts(&|sides| computed(operator, sides.first()?, sides.get(1)?));
            }
            "call" | "call_expression" | "new_expression" => {
                let callee = self.callee(node)?;
                return Some(self.calls_within(node, depth).into_iter().map(|call| result_of(callee, call)).collect());
            }
            _ => return None,
        };
        Some(vec![value])
    }

    fn variable(self, usage: Node, depth: usize) -> Option<Vec<Value>> {
        let name = text_of(usage, self.source);
        for scope in successors(usage.parent(), Node::parent) {
            if let Some(values) = self.bound_in(scope, usage, depth) {
                return Some(values);
            }
        }
        // Rust spells these in lower case.
        let constant = name.parse().ok().map(Value::Bool);
        let is_a_callback = self.is_python && BUILT_IN_CALLBACKS.contains(&name);
        let callback = is_a_callback.then(|| Value::Member(IDENTITY.to_owned()));
        constant.or(callback).map(|value| vec![value])
    }

    /// Returns the values that a loop, a parametrized test or an earlier assignment gives to a variable.
    fn bound_in(self, scope: Node, usage: Node, depth: usize) -> Option<Vec<Value>> {
        let name = text_of(usage, self.source);
        let field = |name: &str| scope.child_by_field_name(name);
        match scope.kind() {
            "for_statement" | "for_in_statement" => {
                self.column(text_of(field("left")?, self.source), name, field("right")?, depth)
            }
            "arrow_function" | "function_expression" => {
                let method = scope.parent()?.parent()?.child_by_field_name("function")?;
                // This is `table.forEach(…)`, or else `test.each(table)(…)`.
                let table = method.child_by_field_name("object").or(arguments_of(method).pop())?;
                let pattern = text_of(field("parameters").or(field("parameter"))?, self.source);
                self.column(pattern, name, table, depth)
            }
            "decorated_definition" => parts(scope).into_iter().find_map(|decorator| {
                let call = decorator.named_child(0).filter(|call| self.callee(*call) == Some("parametrize"))?;
                let [names, table, ..] = arguments_of(call)[..] else { return None };
                self.column(text_of(names, self.source), name, table, depth)
            }),
            "block" | "module" | "statement_block" | "program" | "ERROR" => {
                let earlier = parts(scope).into_iter().filter(|statement| statement.end_byte() <= usage.start_byte());
                let assigned = |node: Node<'_>| {
                    let target = field_text(node, "left", self.source).or(field_text(node, "name", self.source));
                    let value = node.child_by_field_name("right").or(node.child_by_field_name("value"))?;
                    (target == Some(name)).then(|| self.values(value, depth))
                };
                earlier.flat_map(parts).rev().find_map(assigned)
            }
            _ => None,
        }
    }

    /// Returns the values that `name` takes, where each row of `table` is given to the names in `pattern`.
    fn column(self, pattern: &str, name: &str, table: Node, depth: usize) -> Option<Vec<Value>> {
        let names = words(pattern).filter(|word| !word.is_empty()).collect_vec();
        let position = names.iter().position(|other| *other == name)?;
        let cell = |row: &Value| match row {
            _ if names.len() == 1 && !pattern.contains('{') => Some(row.clone()),
            Value::Map(fields) => {
                Some(fields.iter().find(|(key, _)| *key == Value::String(name.to_owned()))?.1.clone())
            }
            _ => row.as_sequence()?.get(position).cloned(),
        };
        let tables = self.values(table, depth);
        let rows = tables.iter().filter_map(Value::as_sequence).flatten();
        Some(rows.take(MAX_ROUNDS).map(|row| cell(row).unwrap_or(UNKNOWN)).collect())
    }
}

fn arguments_of(call: Node<'_>) -> Vec<Node<'_>> {
    match call.child_by_field_name("arguments") {
        Some(generator) if generator.kind() == "generator_expression" => vec![generator],
        arguments => arguments.map(parts).unwrap_or_default(),
    }
}

/// Turns the values of several expressions into a list for each round. A shorter list of values starts again.
fn rounds(columns: Vec<Vec<Value>>) -> Vec<Vec<Value>> {
    let count = columns.iter().map(Vec::len).max().unwrap_or(1).min(MAX_ROUNDS);
    (0..count).map(|round| columns.iter().map(|values| values[round % values.len()].clone()).collect()).collect()
}

fn map_of(pairs: &[Value]) -> Option<Value> {
    let entry = |pair: &Value| pair.as_sequence()?.iter().cloned().collect_tuple();
    pairs.iter().map(entry).collect::<Option<_>>().map(Value::Map)
}

fn computed(operator: &str, left: &Value, right: &Value) -> Option<Value> {
    match (operator, left, right) {
        ("+", Value::Int(a), Value::Int(b)) => a.checked_add(*b).map(Value::Int),
        ("-", Value::Int(a), Value::Int(b)) => a.checked_sub(*b).map(Value::Int),
        ("*", Value::Int(a), Value::Int(b)) => a.checked_mul(*b).map(Value::Int),
        ("**", Value::Int(a), Value::Int(b)) => a.checked_pow((*b).try_into().ok()?).map(Value::Int),
        ("*", Value::Float(Float(a)), Value::Int(b)) => Some(Value::float(a * *b as f64)),
        ("+", Value::String(a), Value::String(b)) => Some(Value::String(format!("{a}{b}"))),
        _ => None,
    }
}

/// Any other call stands for an object of that class, whose positional arguments are the fields `#0`, `#1` and so on.
fn result_of(callee: &str, call: ExampleCall) -> Value {
    let arguments = call.by_position.into_iter().map(|argument| argument.unwrap_or(UNKNOWN)).collect_vec();
    match (callee, &arguments[..]) {
        ("range", _) => range(&arguments).unwrap_or(UNKNOWN),
        ("list" | "iter", [Value::List(items) | Value::Tuple(items)]) => Value::List(items.clone()),
        ("list" | "iter", [Value::String(text)]) => {
            Value::List(text.chars().map(|it| Value::String(it.into())).collect())
        }
        ("tuple", [Value::List(items)]) => Value::Tuple(items.clone()),
        ("set" | "Set", [Value::List(items)]) => Value::Set(items.clone()),
        ("param", [_, _, ..]) => Value::Tuple(arguments),
        ("param", [only]) => only.clone(),
        _ => {
            let numbered = arguments.into_iter().enumerate().map(|(position, value)| (format!("#{position}"), value));
            let named = call.by_name.into_iter().map(|(name, value)| (name, value.unwrap_or(UNKNOWN)));
            Value::record(callee, numbered.chain(named).collect::<BTreeMap<_, _>>())
        }
    }
}

fn range(arguments: &[Value]) -> Option<Value> {
    let (start, end, step) = match *arguments {
        [Value::Int(end)] => (0, end, 1),
        [Value::Int(start), Value::Int(end)] => (start, end, 1),
        [Value::Int(start), Value::Int(end), Value::Int(step @ 1..)] => (start, end, step as usize),
        _ => return None,
    };
    Some(Value::List((start..end).step_by(step).take(MAX_RANGE).map(Value::Int).collect()))
}
