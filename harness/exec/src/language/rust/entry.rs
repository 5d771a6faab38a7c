//! Writes the driver's entry point: the function that decodes an input, calls the version and encodes its answer.

use std::collections::BTreeMap;

use itertools::Itertools;
use nxlab_core::problem::answer::{DESCRIBED, PLAIN};
use nxlab_core::problem::{Raises, Signature};
use nxlab_core::value::Type;

use super::conversions::{self, Shape};
use super::functions::RustFile;
use super::methods::{TRAIT_IMPORTS, WHOLE_VALUE};
use super::signature::spell;
use crate::language::binding::ObjectBinding;
use crate::language::{Binding, SourceText};

/// The version's items stand at the root of the crate.
const ROOT: &str = "crate::";
const MODULES: &str = "#[path = \"tag.rs\"] mod tag;\n\
                       #[path = \"described.rs\"] mod described;\n\
                       #[path = \"results.rs\"] mod results;\n\
                       use {described::*, results::*};\n";

const PUT_ERROR: &str = "put_error(&error, &(&ErrorText(&error)).text(), out)";

/// How to call a function on values that describe themselves.
#[derive(Default)]
pub struct CallPlan {
    /// These are in the order of the function's parameters.
    pub arguments: Vec<HeldArgument>,
    /// This is the type that a model was asked to return.
    pub asked_result: Option<String>,
    pub is_async: bool,
    pub returns_a_result: bool,
    pub result_form: ResultForm,
    /// This is the type of the value that is returned, where it is one that can be read.
    pub result_spelling: String,
    /// This is the code that converts each of the version's own structs and enums.
    pub conversions: BTreeMap<String, String>,
}

/// How the value that a function returns becomes its answer.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum ResultForm {
    #[default]
    Value,
    Iterator,
    /// A method returns its own object.
    Itself,
    /// Its type can't be read, so it counts by its `Debug` or `Display` text.
    Text,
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
    let file = RustFile::new(binding.module.as_ref().map_or(SourceText::alone(source), |module| module.source_text()));
    let mut conversions = BTreeMap::new();
    let body = match &binding.object {
        Some(object) => calls_on_an_object(&file, object, &mut conversions),
        None => {
            let call = DriverCall::new(&file, binding, &signature.function, &mut conversions);
            let callee = callee(&file, &signature.function);
            format!(
                "{}out.extend([{DESCRIBED}, tag::WITH_EFFECTS]);\n{}",
                call.takes("Take::take"),
                call.answer(&callee)
            )
        }
    };
    let conversions = conversions.into_values().join("");
    format!("{MODULES}{TRAIT_IMPORTS}{conversions}pub fn answer(mut input: &[u8], out: &mut Vec<u8>) {{\n{body}}}\n")
}

/// Returns what to call. A method that needs an object gets a new one.
pub(super) fn callee(file: &RustFile, function: &str) -> String {
    let found = function.split_once('.').and_then(|(owner, _)| Some((owner, file.definition(function)?)));
    let Some((owner, method)) = found else { return format!("{ROOT}{}", function.replace('.', "::")) };
    let (spelling, name) = (file.owner_spelling(method).unwrap_or_default(), file.name_of(method));
    match (file.receiver(method), file.constructor(owner).map(|constructor| file.name_of(constructor))) {
        (None, _) => format!("{spelling}::{name}"),
        (Some(_), None | Some(WHOLE_VALUE)) => format!("({spelling} {{}}).{name}"),
        (Some(_), Some(constructor)) => format!("{spelling}::{constructor}().{name}"),
    }
}

/// Returns what makes an object of the class. Where that is the value itself, the call is only a pair of parentheses.
pub(super) fn constructor_callee(file: &RustFile, object: &ObjectBinding) -> String {
    if object.constructor.name == WHOLE_VALUE {
        String::new()
    } else {
        callee(file, &object.path_of(&object.constructor))
    }
}

/// An input is a list of calls, each a record inside bytes. The first is the constructor's.
fn calls_on_an_object(file: &RustFile, object: &ObjectBinding, conversions: &mut BTreeMap<String, String>) -> String {
    const NEXT_CALL: &str = "{ take_tag(&mut input); take_count(&mut input); take_name(&mut input) }";
    let constructor = &object.constructor;
    let construction = DriverCall::new(file, &constructor.binding, &object.path_of(constructor), conversions);
    let mut making = construction.plan.call(&constructor_callee(file, object));
    if construction.plan.returns_a_result {
        making =
            format!("match {making} {{ Ok(it) => it, Err(error) => {{ {PUT_ERROR}; return put_fields(&[], out) }} }}");
    }
    let mut arms = String::new();
    for member in &object.members {
        let call = DriverCall::new(file, &member.binding, &object.path_of(member), conversions);
        let answer = call.answer(&format!("object.{}", member.name));
        arms += &format!("{:?} => {{ {}{answer} }}\n", member.binding.signature.function, call.takes("take_field"));
    }
    let mut calls = format!("match {NEXT_CALL} {{\n{arms}_ => unreachable!() }}\n");
    if object.is_a_sequence {
        calls = format!(
            "out.push(tag::LIST); put_count(calls, out);\n\
             for _ in 0..calls {{ out.push(tag::WITH_EFFECTS); {calls} }}\n\
             put_fields(&[], out);\n"
        );
    }
    format!(
        "take_tag(&mut input); let calls = take_count(&mut input) - 1; {NEXT_CALL};\n\
         {}out.extend([{DESCRIBED}, tag::WITH_EFFECTS]);\n\
         let mut object = {making};\n{calls}",
        construction.takes("take_field"),
    )
}

/// The code for one call of a function or a method.
struct DriverCall<'a> {
    binding: &'a Binding,
    plan: CallPlan,
}

impl<'a> DriverCall<'a> {
    /// Adds to `conversions` those that the call needs.
    fn new(file: &RustFile, binding: &'a Binding, function: &str, conversions: &mut BTreeMap<String, String>) -> Self {
        let mut plan = CallPlan::new(file, binding, function);
        conversions.append(&mut plan.conversions);
        Self { binding, plan }
    }

    /// Reads each argument with the function `take`.
    fn takes(&self, take: &str) -> String {
        let take_one = |position: usize| {
            format!("let mut argument{position}: {} = {take}(&mut input);\n", self.plan.arguments[position].spelling)
        };
        self.binding.routes.iter().map(|route| take_one(route.position)).collect()
    }

    /// Makes the call, and puts its result and the arguments that it borrowed mutably.
    fn answer(&self, callee: &str) -> String {
        let pairs = self.binding.routes.iter().zip(&self.binding.signature.arguments);
        let lent = pairs.filter(|(route, _)| self.plan.arguments[route.position].borrow == Borrow::Mutable);
        let lent =
            lent.map(|(route, argument)| format!("({:?}, &argument{})", argument.name, route.position)).join(", ");
        // The result has a block of its own, since it may borrow from an argument.
        format!("{{ {} }}\nput_fields(&[{lent}], out);\n", self.plan.call_and_put(callee, self.binding.max_items()))
    }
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
        signature.function.replace('.', "::"),
    )
}

impl CallPlan {
    pub(super) fn new(file: &RustFile, binding: &Binding, function: &str) -> Self {
        let declared = if binding.follows_its_head { file.call_plan(function) } else { None };
        declared.unwrap_or_else(|| Self::as_prompted(&binding.signature))
    }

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
            result_spelling: spell(&signature.returns, ROOT),
            conversions: signature.named_types().into_iter().map(|of| (spell(of, ""), conversion(of))).collect(),
            ..Self::default()
        }
    }

    /// Its arguments are the variables `argument0` and so on.
    pub(super) fn call(&self, callee: &str) -> String {
        let pass = |(position, argument): (usize, &HeldArgument)| match argument.borrow {
            Borrow::None => format!("argument{position}"),
            Borrow::Shared => format!("&argument{position}"),
            Borrow::Mutable => format!("&mut argument{position}"),
        };
        format!("{callee}({})", self.arguments.iter().enumerate().map(pass).join(", "))
    }

    fn call_and_put(&self, callee: &str, max_items: usize) -> String {
        let call = if self.is_async { format!("finish({})", self.call(callee)) } else { self.call(callee) };
        let put_value = match (self.result_form, &self.asked_result) {
            (ResultForm::Iterator, _) => format!("put_iterator(value, {max_items}, out)"),
            (ResultForm::Itself, _) => "put_texts(tag::MEMBER, &[\"\", \"self\"], out)".to_owned(),
            (ResultForm::Text, _) => {
                format!("(&&&Opaque(std::cell::Cell::new(Some(value)))).put_opaque({max_items}, out)")
            }
            (ResultForm::Value, Some(asked)) => format!("<{asked} as Put>::put(&value, out)"),
            (ResultForm::Value, None) => "Put::put(&value, out)".to_owned(),
        };
        if !self.returns_a_result {
            return format!("let value = {call}; {put_value};");
        }
        format!("match {call} {{ Ok(value) => {put_value}, Err(error) => {PUT_ERROR} }};")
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
