//! A function's name and types, how it is called, and the signatures of the checks that go with it.

use serde::{Deserialize, Serialize};

use super::{ObjectCalls, Reading};
use crate::text::escaped;
use crate::value::{Type, Value};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Signature {
    pub function: String,
    pub arguments: Vec<Argument>,
    pub returns: Type,
    pub rules: CallRules,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Argument {
    pub name: String,
    pub of: Type,
    pub passing: Passing,
}

/// How an argument reaches the function.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Passing {
    ByPosition,
    ByName,
    /// It is a list, whose items are passed by position.
    Spread,
    /// It is a map, whose items are passed by name.
    SpreadByName,
}

/// What counts as a call's answer. By default that is only a returned value of the declared type.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct CallRules {
    pub raises: Raises,
    /// Whether the arguments that a call changes are part of its answer.
    pub has_effects: bool,
    /// Whether the target asks for such changes, so that a Rust function takes its collections and records as `&mut`.
    pub lends_arguments: bool,
    /// Whether a result of another type is an answer too. Without a target, nobody has promised the type.
    pub returns_anything: bool,
    /// Whether the code is a user's own, and is called as it is declared. A model's is held to its prompt.
    pub is_own_code: bool,
    /// This is the language of the file that gave the signature, if one did. Every file in it gets the very same call.
    pub language: Option<String>,
    /// This is the extension of the target's reference, if there is one. A file of its kind must spell names alike.
    pub reference_extension: Option<String>,
    /// Only a benchmark's problem has this.
    pub benchmark_reading: Option<Reading>,
    /// With this, an input builds an object and calls its methods.
    pub object: Option<Box<ObjectCalls>>,
}

/// The exceptions that are answers. Any other is a failure.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum Raises {
    #[default]
    Nothing,
    Listed(Vec<String>),
    Anything,
}

impl Argument {
    pub fn positional(name: &str, of: Type) -> Self {
        Self { name: name.to_owned(), of, passing: Passing::ByPosition }
    }
}

impl Signature {
    pub fn new(function: &str, arguments: Vec<Argument>, returns: Type) -> Self {
        Self { function: function.to_owned(), arguments, returns, rules: CallRules::default() }
    }

    /// One underscore may come first, as in a private name. Python gives two a meaning of their own.
    pub fn is_an_identifier(name: &str) -> bool {
        let name = name.strip_prefix('_').unwrap_or(name);
        name.starts_with(|c: char| c.is_ascii_alphabetic())
            && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
    }

    /// Returns the type of one input, which is a tuple of the arguments.
    pub fn input_type(&self) -> Type {
        Type::Tuple(self.arguments.iter().map(|argument| argument.of.clone()).collect())
    }

    /// Returns every type in the arguments and the result, each after its parts.
    pub fn all_types(&self) -> Vec<&Type> {
        let arguments = self.arguments.iter().map(|argument| &argument.of);
        arguments.chain([&self.returns]).flat_map(Type::all_parts).collect()
    }

    /// Returns each record and enum once, after those that it holds.
    pub fn named_types(&self) -> Vec<&Type> {
        let mut named = Vec::new();
        for of in self.all_types() {
            if of.name().is_some() && !named.contains(&of) {
                named.push(of);
            }
        }
        named
    }

    /// Shows an input as a call, such as `order([1,2], down=true)`.
    pub fn call_text(&self, input: &Value) -> String {
        escaped(&match &self.rules.object {
            Some(object) => object.text(input),
            None => format!("{}({})", self.function, argument_texts(&self.arguments, &input.parts()).join(", ")),
        })
    }

    /// Returns the calls that an input makes, if it makes a sequence of them.
    pub fn sequence(&self) -> Option<&ObjectCalls> {
        self.rules.object.as_deref().filter(|object| object.is_a_sequence)
    }

    /// Makes the changes to the arguments part of the answer, if a function could make any.
    pub fn watch_effects(&mut self, is_wanted: bool) {
        self.rules.has_effects = is_wanted && self.arguments.iter().any(|argument| argument.of.is_mutable());
    }

    /// Returns the same types under another name.
    pub fn named(&self, function: &str) -> Self {
        Self { function: function.to_owned(), ..self.clone() }
    }

    /// Returns the signature of a function that makes one input from another. That function returns a lone argument,
    /// or else a tuple of them.
    pub fn of_rewriting(&self, function: &str) -> Self {
        let returns = match self.arguments.as_slice() {
            [only] => only.of.clone(),
            _ => self.input_type(),
        };
        Self::new(function, self.arguments.clone(), returns)
    }

    /// Returns the signature of a function that says whether `results`, which follow the arguments, can be right.
    pub fn of_judging(&self, function: &str, results: &[&str]) -> Self {
        let mut arguments = self.arguments.clone();
        for &name in results {
            arguments.push(Argument::positional(name, self.returns.clone()));
        }
        Self::new(function, arguments, Type::Bool)
    }
}

/// Shows each argument that a call passes.
pub(super) fn argument_texts(arguments: &[Argument], values: &[&Value]) -> Vec<String> {
    let mut shown = Vec::new();
    let mut follows_a_gap = false;
    for (argument, &value) in arguments.iter().zip(values) {
        match (argument.passing, value) {
            (_, Value::Omitted) => follows_a_gap = true,
            (Passing::Spread | Passing::SpreadByName, _) if value.parts().is_empty() => {}
            (Passing::Spread, _) => shown.push(format!("*{value}")),
            (Passing::SpreadByName, _) => shown.push(format!("**{value}")),
            (Passing::ByPosition, _) if !follows_a_gap => shown.push(value.to_string()),
            (Passing::ByPosition | Passing::ByName, _) => shown.push(format!("{}={value}", argument.name)),
        }
    }
    shown
}
