//! The calls that one input makes on an object: its constructor's, and then those of its methods.
//!
//! A call is a record, which has the name of its method and a field for each argument that it passes. An input is the
//! constructor's call, and then one further call or a list of them.

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::signature::argument_texts;
use super::{Argument, Passing};
use crate::value::Value;

/// A call that is shown to people is made on a variable of this name.
const VARIABLE: &str = "it";

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ObjectCalls {
    /// It has the name of the class.
    pub constructor: Member,
    pub members: Vec<Member>,
    /// Whether an input makes a list of calls, whose answer is the list of theirs.
    pub is_a_sequence: bool,
    /// A lone call's changes to these attributes are among its effects.
    pub watched_attributes: Vec<String>,
}

/// A constructor, a method, or an attribute that is read.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Member {
    pub name: String,
    pub arguments: Vec<Argument>,
    /// Whether it is read without a call.
    pub is_an_attribute: bool,
}

/// One call of an input.
pub struct MemberCall<'a> {
    pub member: &'a Member,
    /// There is one for each of the member's arguments, which may be omitted.
    pub values: Vec<&'a Value>,
}

impl ObjectCalls {
    /// Returns the constructor's call, and those that follow it.
    pub fn calls<'a>(&'a self, input: &'a Value) -> (MemberCall<'a>, Vec<MemberCall<'a>>) {
        let (construction, rest) = input.parts().into_iter().collect_tuple().expect("an input has two parts");
        let records = if self.is_a_sequence { rest.parts() } else { vec![rest] };
        let call_of = |record: &'a Value| {
            let is_its = |member: &&Member| matches!(record, Value::Record(record) if record.name == member.name);
            Some(self.members.iter().find(is_its)?.call(record))
        };
        (self.constructor.call(construction), records.into_iter().filter_map(call_of).collect())
    }

    /// Shows an input as code, such as `it = Cache(2); it[1] = 0; it.get(1)`.
    pub(super) fn text(&self, input: &Value) -> String {
        let (construction, calls) = self.calls(input);
        let object = format!("{}({})", self.constructor.name, construction.argument_texts().join(", "));
        if !self.is_a_sequence {
            return calls.iter().map(|call| call.text(&object, call.argument_texts())).join("");
        }
        let statements = calls.iter().map(|call| call.text(VARIABLE, call.argument_texts()));
        [format!("{VARIABLE} = {object}")].into_iter().chain(statements).join("; ")
    }
}

impl Member {
    pub fn attribute(name: &str) -> Self {
        Self { name: name.to_owned(), arguments: Vec::new(), is_an_attribute: true }
    }

    fn call<'a>(&'a self, record: &'a Value) -> MemberCall<'a> {
        let value_of = |argument: &Argument| {
            let Value::Record(record) = record else { return &Value::Omitted };
            record.fields.get(&argument.name).unwrap_or(&Value::Omitted)
        };
        MemberCall { member: self, values: self.arguments.iter().map(value_of).collect() }
    }
}

impl MemberCall<'_> {
    fn argument_texts(&self) -> Vec<String> {
        argument_texts(&self.member.arguments, &self.values)
    }

    /// Python's special methods are shown as the operations that call them.
    fn text(&self, object: &str, arguments: Vec<String>) -> String {
        let name = self.member.name.as_str();
        let are_positional = self.member.arguments.iter().all(|argument| argument.passing == Passing::ByPosition);
        match (name, &arguments[..]) {
            _ if self.member.is_an_attribute => format!("{object}.{name}"),
            ("__getitem__", [key]) if are_positional => format!("{object}[{key}]"),
            ("__setitem__", [key, item]) if are_positional => format!("{object}[{key}] = {item}"),
            ("__delitem__", [key]) if are_positional => format!("del {object}[{key}]"),
            ("__contains__", [item]) if are_positional => format!("{item} in {object}"),
            ("__len__" | "__iter__" | "__str__" | "__bool__", []) => format!("{}({object})", name.trim_matches('_')),
            _ => format!("{object}.{name}({})", arguments.join(", ")),
        }
    }
}
