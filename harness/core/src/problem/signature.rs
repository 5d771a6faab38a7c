//! A function's name and types, and those of the checks that go with it.

use crate::value::Type;

#[derive(Clone, Debug)]
pub struct Signature {
    pub function: String,
    pub arguments: Vec<(String, Type)>,
    pub returns: Type,
}

impl Signature {
    pub fn is_an_identifier(name: &str) -> bool {
        name.starts_with(|c: char| c.is_ascii_alphabetic())
            && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
    }

    /// Returns the type of one input, which is a tuple of the arguments.
    pub fn input_type(&self) -> Type {
        Type::Tuple(self.arguments.iter().map(|(_, of)| of.clone()).collect())
    }

    /// Returns the same types under another name.
    pub fn named(&self, function: &str) -> Self {
        Self { function: function.to_owned(), ..self.clone() }
    }

    /// Returns the signature of a function that makes one input from another. That function returns a lone argument,
    /// or else a tuple of them.
    pub fn of_rewriting(&self, function: &str) -> Self {
        let returns = match self.arguments.as_slice() {
            [(_, only)] => only.clone(),
            _ => self.input_type(),
        };
        Self { returns, ..self.named(function) }
    }

    /// Returns the signature of a function that says whether `results`, which follow the arguments, can be right.
    pub fn of_judging(&self, function: &str, results: &[&str]) -> Self {
        let mut arguments = self.arguments.clone();
        for &name in results {
            arguments.push((name.to_owned(), self.returns.clone()));
        }
        Self { function: function.to_owned(), arguments, returns: Type::Bool }
    }
}
