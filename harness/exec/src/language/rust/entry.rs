//! Writes the driver's entry point: the function that decodes an input, calls the version and encodes its answer.

use itertools::Itertools;
use nxlab_core::problem::answer::{DESCRIBED, PLAIN};
use nxlab_core::problem::{Raises, Signature};
use nxlab_core::value::Type;

use super::conversions::{self, Shape};
use super::functions::call_plan;
use super::signature::spell;
use crate::language::Binding;

/// The version's items stand at the root of the crate.
const ROOT: &str = "crate::";
const MODULES: &str = "#[path = \"tag.rs\"] mod tag;\n\
                       #[path = \"described.rs\"] mod described;\n\
                       #[path = \"results.rs\"] mod results;\n\
                       use {described::*, results::*};\n";

/// How to call a function on values that describe themselves.
#[derive(Default)]
pub struct CallPlan {
    /// These are in the order of the function's parameters.
    pub arguments: Vec<HeldArgument>,
    /// This is the type that a model was asked to return.
    pub asked_result: Option<String>,
    pub is_async: bool,
    pub returns_a_result: bool,
    pub returns_an_iterator: bool,
    /// This is the code that converts the version's own structs and enums.
    pub conversions: Vec<String>,
}

pub struct HeldArgument {
    /// This is the type of the variable that owns the argument.
    pub spelling: String,
    pub borrow: Borrow,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Borrow {
    None,
    Shared,
    Mutable,
}

pub fn entry_point(source: &str, binding: &Binding) -> String {
    let signature = &binding.signature;
    if binding.is_typed {
        return typed_entry_point(signature);
    }
    let declared = if binding.follows_its_head { call_plan(source, &signature.function) } else { None };
    described_entry_point(binding, &declared.unwrap_or_else(|| CallPlan::as_prompted(signature)))
}

fn typed_entry_point(signature: &Signature) -> String {
    let names: String = (0..signature.arguments.len()).map(|index| format!("argument{index}, ")).collect();
    let mark = if signature.has_plain_answers() { String::new() } else { format!("out.push({PLAIN});\n") };
    format!(
        "use super::wire::Wire;\n\
         pub fn answer(mut input: &[u8], out: &mut Vec<u8>) {{\n\
         let ({names}): {} = Wire::take(&mut input);\n\
         let result: {} = crate::{}({names});\n\
         {mark}result.put(out);\n\
         }}\n",
        spell(&signature.input_type(), ROOT),
        spell(&signature.returns, ROOT),
        signature.function,
    )
}

fn described_entry_point(binding: &Binding, plan: &CallPlan) -> String {
    let mut takes = String::new();
    let mut lent = Vec::new();
    for (route, argument) in binding.routes.iter().zip(&binding.signature.arguments) {
        let position = route.position;
        let HeldArgument { spelling, borrow } = &plan.arguments[position];
        takes += &format!("let mut argument{position}: {spelling} = Take::take(&mut input);\n");
        if *borrow == Borrow::Mutable {
            lent.push(format!("({:?}, &argument{position})", argument.name));
        }
    }
    // The result has a block of its own, since it may borrow from an argument.
    format!(
        "{MODULES}{}pub fn answer(mut input: &[u8], out: &mut Vec<u8>) {{\n\
         {takes}out.extend([{DESCRIBED}, tag::WITH_EFFECTS]);\n\
         {{ {} }}\n\
         put_fields(&[{}], out);\n\
         }}\n",
        plan.conversions.concat(),
        plan.call_and_put(binding),
        lent.join(", "),
    )
}

impl CallPlan {
    fn as_prompted(signature: &Signature) -> Self {
        let lends = signature.rules.lends_arguments;
        let hold = |of: &Type| HeldArgument {
            spelling: spell(of, ROOT),
            borrow: if lends && of.is_mutable() { Borrow::Mutable } else { Borrow::None },
        };
        Self {
            arguments: signature.arguments.iter().map(|argument| hold(&argument.of)).collect(),
            asked_result: Some(spell(&signature.returns, ROOT)),
            returns_a_result: matches!(signature.rules.raises, Raises::Listed(_)),
            conversions: signature.named_types().into_iter().map(conversion).collect(),
            ..Self::default()
        }
    }

    fn call_and_put(&self, binding: &Binding) -> String {
        let pass = |(position, argument): (usize, &HeldArgument)| match argument.borrow {
            Borrow::None => format!("argument{position}"),
            Borrow::Shared => format!("&argument{position}"),
            Borrow::Mutable => format!("&mut argument{position}"),
        };
        let mut call =
            format!("{ROOT}{}({})", binding.signature.function, self.arguments.iter().enumerate().map(pass).join(", "));
        if self.is_async {
            call = format!("finish({call})");
        }
        let put_value = match &self.asked_result {
            _ if self.returns_an_iterator => format!("put_iterator(value, {}, out)", binding.max_items()),
            Some(asked) => format!("<{asked} as Put>::put(&value, out)"),
            None => "Put::put(&value, out)".to_owned(),
        };
        if !self.returns_a_result {
            return format!("let value = {call}; {put_value};");
        }
        format!(
            "match {call} {{ Ok(value) => {put_value}, Err(error) => put_error(&error, &(&ErrorText(&error)).text(), out) }};"
        )
    }
}

fn conversion(of: &Type) -> String {
    let implemented = spell(of, ROOT);
    match of {
        Type::Enum(of) => conversions::for_members(&implemented, of),
        Type::Record(record) => {
            let fields = record.fields.iter().map(|(name, _)| name.clone()).collect();
            conversions::for_records(
                &implemented,
                &[Shape { name: record.name.clone(), path: "Self".to_owned(), fields }],
            )
        }
        _ => unreachable!("only records and enums have names"),
    }
}
