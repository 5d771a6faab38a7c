//! Decides what to call in each of a user's files: a function, a method or a class.

use std::sync::Arc;

use itertools::Itertools;
use nxlab_core::error::{Error, Result};
use nxlab_core::text::{caseless, nearest};
use nxlab_exec::language::{Class, Function, Language, MethodKind, Module, mentions};

#[derive(Clone)]
pub enum Subject {
    /// A method that needs no object is one too, under the name `Class.method`.
    Function(Function),
    /// This is a class, and the name of one of its methods that needs an object.
    Method(Class, String),
    Class(Class),
}

impl Subject {
    pub fn name(&self) -> String {
        match self {
            Self::Function(function) => function.name.clone(),
            Self::Method(class, method) => format!("{}.{method}", class.name),
            Self::Class(class) => class.name.clone(),
        }
    }

    pub fn class(&self) -> Option<&Class> {
        match self {
            Self::Method(class, _) | Self::Class(class) => Some(class),
            Self::Function(_) => None,
        }
    }

    /// Finds the last of that name, as a script would, or else one that is spelt like it in another case.
    pub fn find(module: &Module, name: &str) -> Option<Self> {
        let name = &name.replace("::", ".");
        let classes = &module.outline.classes;
        let class_named = |name: &str| named(classes.iter(), name, |class| &class.name);
        if let Some((class, method)) = name.split_once('.') {
            return Self::method(class_named(class)?, method);
        }
        let function = named(functions(module), name, |function| &function.name).cloned();
        let class = class_named(name).cloned();
        match (function, class) {
            (Some(function), Some(class)) if function.name != *name && class.name == *name => Some(Self::Class(class)),
            (Some(function), _) => Some(Self::Function(function)),
            (None, Some(class)) => Some(Self::Class(class)),
            (None, None) => {
                let as_a_method = classes.iter().filter_map(|class| Self::method(class, name)).exactly_one().ok();
                // An import, a macro or syntax that the parser doesn't know may define it even so.
                as_a_method
                    .or_else(|| mentions(&module.text.content, name).then(|| Self::Function(Function::unparsed(name))))
            }
        }
    }

    pub fn require(module: &Module, name: &str) -> Result<Self> {
        if let Some(subject) = Self::find(module, name) {
            return Ok(subject);
        }
        let advice = match nearest(name, &all_names(module)) {
            Some(meant) => format!("did you mean `{meant}`?"),
            None => "define it at the top level, or name another with --function".to_owned(),
        };
        Err(Error::input(&module.text.origin, format!("it defines no function `{name}`"), advice))
    }

    fn method(class: &Class, name: &str) -> Option<Self> {
        let method = class.method(name)?;
        let subject = Self::Method(class.clone(), method.function.name.clone());
        Some(match method.kind {
            MethodKind::Static => Self::Function(Function { name: subject.name(), ..method.function.clone() }),
            MethodKind::Instance | MethodKind::Property => subject,
        })
    }

    /// Chooses for each file the one outermost function that all define, or else each file's only one. Files without
    /// a function may each have one class.
    pub fn choose(modules: &[Arc<Module>]) -> Result<Vec<Self>> {
        let outermost = modules.iter().map(|module| outermost(module)).collect_vec();
        let in_every_file = |function: &&Function| -> Option<Vec<&Function>> {
            outermost.iter().map(|own| named(own.iter().copied(), &function.name, |it| &it.name)).collect()
        };
        let shared = outermost.iter().flatten().filter_map(in_every_file).unique_by(|functions| &functions[0].name);
        let lone = outermost.iter().all(|functions| functions.len() == 1).then(|| outermost.concat());
        if let Some(functions) = shared.exactly_one().ok().or(lone) {
            return Ok(functions.into_iter().cloned().map(Self::Function).collect());
        }
        if outermost.iter().all(Vec::is_empty)
            && let Some(classes) = modules.iter().map(|module| only_class(module)).collect()
        {
            return Ok(classes);
        }
        if let Some(empty) = modules.iter().find(|module| all_names(module).is_empty()) {
            let advice = "define one at the top level, under a name of its own";
            return Err(Error::input(&empty.text.origin, "it defines no function", advice));
        }
        let names =
            all_names(&modules[0]).into_iter().filter(|name| !name.contains('.')).map(|name| format!("`{name}`"));
        let cause = format!("which function to compare can't be told; this file has {}", names.format(", "));
        Err(Error::input(&modules[0].text.origin, cause, "name it with --function"))
    }
}

fn named<'a, T>(
    items: impl DoubleEndedIterator<Item = &'a T> + Clone,
    name: &str,
    name_of: fn(&T) -> &String,
) -> Option<&'a T> {
    let exact_match = items.clone().rfind(|item| name_of(item) == name);
    exact_match.or_else(|| items.clone().rfind(|item| caseless(name_of(item)) == caseless(name)))
}

fn functions(module: &Module) -> impl DoubleEndedIterator<Item = &Function> + Clone {
    module.outline.functions.iter().filter(|function| module.language != Language::RUST || function.name != "main")
}

fn all_names(module: &Module) -> Vec<String> {
    let mut names = functions(module).map(|function| function.name.clone()).collect_vec();
    for class in &module.outline.classes {
        names.push(class.name.clone());
        names.extend(class.methods.iter().map(|method| format!("{}.{}", class.name, method.function.name)));
    }
    names.into_iter().unique().collect()
}

/// The functions that are neither scaffolding nor a helper of another.
fn outermost(module: &Module) -> Vec<&Function> {
    let is_scaffolding = |it: &Function| !it.takes_arguments || it.name == "main" || it.name.starts_with("test_");
    let functions = functions(module).filter(|function| !is_scaffolding(function)).collect_vec();
    let is_a_helper =
        |name: &String| functions.iter().any(|other| other.name != *name && other.mentions.contains(name));
    let last_of_each_name = functions.iter().copied().rev().unique_by(|function| &function.name);
    last_of_each_name.filter(|function| !is_a_helper(&function.name)).collect()
}

fn only_class(module: &Module) -> Option<Subject> {
    let has_methods = |class: &&Class| class.methods.iter().any(|method| method.is_for_sequences);
    module.outline.classes.iter().filter(has_methods).exactly_one().ok().cloned().map(Subject::Class)
}
