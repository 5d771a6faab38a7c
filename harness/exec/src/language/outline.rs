//! The functions and classes of a whole source file.

use nxlab_core::problem::{Domain, Passing};
use nxlab_core::text::caseless;

use super::reading::union;
use super::{Function, Head, Parameter};

/// A JavaScript function that a module exports without a name has one of these.
pub const UNNAMED_EXPORTS: [&str; 2] = ["default", "exports"];

/// A file's text, with what is needed in order to read its types.
#[derive(Clone, Copy, Default)]
pub struct SourceText<'a> {
    pub text: &'a str,
    /// This is the source of the types that it takes from the rest of its project.
    pub declarations: &'a str,
    pub is_typescript: bool,
    /// Whether it is called from outside its crate, where only what is public can be used.
    pub is_in_a_crate: bool,
}

#[derive(Clone, Default)]
pub struct Outline {
    pub functions: Vec<Function>,
    pub classes: Vec<Class>,
}

/// A class, or a Rust type that has methods.
#[derive(Clone)]
pub struct Class {
    pub name: String,
    pub constructor: Function,
    pub methods: Vec<Method>,
    /// These are the public attributes that the constructor sets.
    pub attributes: Vec<Attribute>,
}

#[derive(Clone)]
pub struct Method {
    /// Its head leaves out the object.
    pub function: Function,
    pub kind: MethodKind,
    /// Whether a sequence of calls may hold it. A private method may break what the others rely on.
    pub is_for_sequences: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub enum MethodKind {
    Instance,
    /// It needs no object.
    Static,
    /// It is read like an attribute.
    Property,
}

#[derive(Clone)]
pub struct Attribute {
    pub name: String,
    /// This is the source of its first value.
    pub initial: String,
}

impl<'a> SourceText<'a> {
    pub fn alone(text: &'a str) -> Self {
        Self { text, ..Self::default() }
    }
}

impl Outline {
    /// Finds the last function of this name, or a method by `Class.method`.
    pub fn function(&self, name: &str) -> Option<&Function> {
        match name.split_once('.') {
            Some((class, method)) => Some(&self.class(class)?.method(method)?.function),
            None => self.functions.iter().rfind(|function| function.name == name),
        }
    }

    pub fn class(&self, name: &str) -> Option<&Class> {
        self.classes.iter().rfind(|class| class.name == name)
    }

    /// Takes the types that a `.pyi` or `.d.ts` file gives.
    pub(super) fn add_types_from(&mut self, stub: &Self) {
        for function in &mut self.functions {
            let name = function.name.clone();
            let is_its = |other: &&Function| other.name == name || UNNAMED_EXPORTS.contains(&name.as_str());
            add_types(function, &stub.functions.iter().filter(is_its).collect::<Vec<_>>());
        }
        for class in &mut self.classes {
            let Some(declared) = stub.class(&class.name) else { continue };
            add_types(&mut class.constructor, &[&declared.constructor]);
            for method in &mut class.methods {
                let declared = declared.method(&method.function.name).map(|other| &other.function);
                add_types(&mut method.function, declared.as_slice());
            }
        }
    }
}

impl Class {
    /// Finds a method by its name, or else one that is spelt like it in another case.
    pub fn method(&self, name: &str) -> Option<&Method> {
        let is_alike = |method: &&Method| {
            let own = &method.function.name;
            caseless(own) == caseless(name) && own.starts_with('_') == name.starts_with('_')
        };
        self.methods.iter().find(|method| method.function.name == name).or_else(|| self.methods.iter().find(is_alike))
    }
}

/// `overloads` are the stub's declarations of the function. A parameter may have any type that one of them gives it.
fn add_types(function: &mut Function, overloads: &[&Function]) {
    let Ok(head) = &mut function.head else { return };
    let heads: Vec<&Head> = overloads.iter().filter_map(|overload| overload.head.as_ref().ok()).collect();
    for (position, parameter) in head.parameters.iter_mut().enumerate() {
        let declared: Vec<Parameter> = heads.iter().filter_map(|head| declared_in(head, parameter, position)).collect();
        let Some(first) = declared.first() else { continue };
        let is_variadic = matches!(parameter.passing, Passing::Spread | Passing::SpreadByName);
        let whole = declared.iter().filter_map(|other| other.domain.clone().ok());
        match union(whole.take(if is_variadic { 1 } else { usize::MAX }).map(Ok)) {
            Ok(domain) => parameter.domain = Ok(domain),
            Err(_) if parameter.domain.is_err() => parameter.domain = first.domain.clone(),
            Err(_) => {}
        }
        parameter.partial_domain = declared.iter().find_map(|other| other.partial_domain.clone());
        parameter.has_a_written_type |= first.has_a_written_type;
        parameter.has_default |= declared.len() < heads.len() || declared.iter().any(|other| other.has_default);
    }
}

fn declared_in(head: &Head, parameter: &Parameter, position: usize) -> Option<Parameter> {
    // The names for `**options` come from the function's own strings.
    if parameter.passing == Passing::SpreadByName {
        return None;
    }
    let is_passed_alike = |other: &&Parameter| other.passing == parameter.passing;
    let by_name = head.parameters.iter().filter(is_passed_alike).find(|other| other.name == parameter.name);
    if let Some(found) = by_name.or(head.parameters.get(position).filter(|_| parameter.passing != Passing::ByName)) {
        return Some(found).filter(is_passed_alike).cloned();
    }
    // A JavaScript function may take apart the object of options that the stub declares whole.
    let options = head.parameters.last().filter(|_| parameter.passing == Passing::ByName)?;
    let Domain::Record(record) = options.domain.as_ref().ok().or(options.partial_domain.as_ref())? else { return None };
    let (_, Domain::Omissible(field)) = record.fields.iter().find(|(name, _)| *name == parameter.name)? else {
        return None;
    };
    Some(Parameter { domain: Ok((**field).clone()), ..parameter.clone() })
}
