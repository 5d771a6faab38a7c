//! Makes a problem from the types that a user's own functions declare.
//!
//! One function leads, and gives the arguments and how they are passed. That is the first in Rust, or else the first
//! in Python, or else in JavaScript, that has a type for every parameter that needs one.

use std::sync::Arc;

use itertools::Itertools;
use nxlab_core::error::{Error, Result};
use nxlab_core::problem::{Argument, Domain, MAX_ARGUMENTS, Passing, Problem, Raises, Signature};
use nxlab_core::value::{Equality, KeyOrder, Type, Value};
use nxlab_exec::language::{
    ExampleCall, Function, Head, Language, Module, Parameter, built_as, counterparts, typed_head,
};

use super::examples::{add_cases, add_missing_types, arguments_of, calls_in};
use super::inferred_domains::{fill_in_fields, keep_to_json, lengthen, narrow, split_off_the_whole_range};
use super::inferred_object::infer_object;
use super::subject::Subject;

/// A type whose largest value has more items than this would take too long to draw.
const MAX_DRAWN_SIZE: usize = 10_000_000;
const SIGNATURE_EXAMPLE: &str = "--signature '(n: int, s: str) -> str'";
const ADD_TYPES: &str = "add type hints, an example to its docstring, or a test that calls it with literals";
const WRAP_IT: &str = "call it from a function whose types docs/values.md lists, and compare that";

/// What the command says of the problem to be made.
#[derive(Clone, Copy, Default)]
pub struct Inference<'a> {
    /// This is a head in Python's syntax, which goes before any that the files declare.
    pub signature: Option<&'a str>,
    /// Whether each call passes the same parameters, so that none is variadic and none is left to its default.
    pub has_fixed_calls: bool,
    /// Whether an object's attributes are left unread.
    pub ignores_effects: bool,
}

/// Something that a pass on an inferred problem leaves open.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Caveat {
    /// No declaration gave the whole type of this parameter.
    GuessedType { parameter: String, of: String, source: TypeSource },
    /// No sequence calls this method, or reads this attribute.
    NeverCalled { member: String, reason: String },
    /// Each call was the first on a new object of this class.
    LoneCalls { class: String },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum TypeSource {
    Examples,
    /// The rest of its declared type can't be drawn.
    PartOfItsType,
    Assumption,
}

/// How one function, or one member of a class, is called.
pub(super) struct InferredCall {
    /// This is the file of the leading function.
    pub file: String,
    pub language: Option<Language>,
    pub arguments: Vec<Argument>,
    pub domains: Vec<Domain>,
    pub returns: Type,
    /// Each has a value for each argument, or `None` where the example's can't be told.
    pub examples: Vec<Vec<Option<Value>>>,
}

/// A function whose parameters could be read.
#[derive(Clone, Copy)]
struct DeclaredFunction<'a> {
    file: &'a str,
    name: &'a str,
    /// This is `None` for a head from the command line.
    language: Option<Language>,
    head: &'a Head,
}

/// Another function's parameter for one of the leading function's.
struct Counterpart<'a> {
    function: DeclaredFunction<'a>,
    parameter: Option<&'a Parameter>,
}

/// There is one subject for each file.
pub(super) fn infer_problem(
    files: &[Arc<Module>],
    subjects: &[Subject],
    inference: Inference,
) -> Result<(Problem, Vec<Caveat>)> {
    if !subjects.iter().any(|subject| matches!(subject, Subject::Function(_))) {
        return infer_object(files, subjects, inference);
    }
    // Beside a function, a method is called on an object that is made without arguments.
    let function_of = |(file, subject): (&Arc<Module>, &Subject)| match subject {
        Subject::Function(function) => Ok(function.clone()),
        Subject::Method(..) => {
            let head = file.outline.function(&subject.name()).map_or(Err(String::new()), |it| it.head.clone());
            Ok(Function::with_head(&subject.name(), head))
        }
        Subject::Class(class) => {
            let cause = format!("`{}` is a class here, and a function in another file", class.name);
            Err(Error::input(&file.text.origin, cause, "name one of its methods, as in --function Class.method"))
        }
    };
    let mut functions: Vec<Function> = files.iter().zip(subjects).map(function_of).try_collect()?;
    let name = functions[0].name.clone();
    let (class, own_name) = name.split_once('.').map_or((None, name.as_str()), |(class, name)| (Some(class), name));
    let examples = calls_in(files, &[own_name], class, inference).remove(own_name).unwrap_or_default();
    let mut caveats = Vec::new();
    if inference.signature.is_none() && !inference.has_fixed_calls {
        caveats = add_missing_types(files, &mut functions, &examples);
    }
    let call = infer_call(files, &functions, &examples, inference)?;
    let lead = files.iter().position(|file| file.text.origin == call.file).unwrap_or_default();
    Ok((problem_of(files, &functions[lead].name, call)?, caveats))
}

/// `functions` has one function for each file.
pub(super) fn infer_call(
    files: &[Arc<Module>],
    functions: &[Function],
    examples: &[ExampleCall],
    inference: Inference,
) -> Result<InferredCall> {
    let mut declared = Vec::new();
    for (file, function) in files.iter().zip(functions) {
        if let Ok(head) = &function.head {
            let language = Some(file.language);
            declared.push(DeclaredFunction { file: &file.text.origin, name: &function.name, language, head });
        }
    }
    let typed;
    let lead = match inference.signature {
        Some(text) => {
            typed = read_signature(text, files)?;
            DeclaredFunction { file: "--signature", name: &functions[0].name, language: None, head: &typed }
        }
        None => choose_lead(files, functions, &declared)?,
    };
    let (mut arguments, mut domains) = lead.arguments(&declared, inference)?;
    let languages = languages_of(files);
    if languages.contains(&Language::JAVASCRIPT) {
        for (argument, domain) in arguments.iter_mut().zip(&mut domains) {
            keep_to_json(domain);
            argument.of = domain.type_of();
        }
    }
    let argument_types = arguments.iter().flat_map(|argument| argument.of.all_parts()).collect_vec();
    for language in languages.iter().filter(|language| language.is_script() && Some(**language) != lead.language) {
        language.check_types(lead.file, &argument_types, "compare that file through a function with other types")?;
    }

    let results = [lead].into_iter().chain(lead.peers(&declared)).find_map(|function| function.head.returns.clone());
    Ok(InferredCall {
        file: lead.file.to_owned(),
        language: lead.language,
        examples: examples.iter().filter_map(|call| arguments_of(call, lead.head, &arguments)).collect(),
        arguments,
        domains,
        returns: results.unwrap_or(Type::Any),
    })
}

fn languages_of(files: &[Arc<Module>]) -> Vec<Language> {
    files.iter().map(|file| file.language).sorted().dedup().collect()
}

pub(super) fn problem_of(files: &[Arc<Module>], name: &str, call: InferredCall) -> Result<Problem> {
    let languages = languages_of(files);
    let mut signature = Signature::new(name, call.arguments, call.returns);
    signature.rules.raises = Raises::Anything;
    signature.rules.returns_anything = true;
    signature.rules.language = call.language.map(|language| language.name.to_owned());
    let ignores_kinds = languages.len() > 1 && leaves_kinds_open(&signature);
    let mixes_numbers = ignores_kinds || signature.returns.mixes_numbers();
    let mut problem = Problem::bare(call.file, signature, Domain::Tuple(call.domains));
    problem.whole_range = Some(split_off_the_whole_range(&mut problem.domain, &languages));
    problem.equality = Equality { mixes_numbers, ignores_kinds, ..Equality::EXACT };
    if !languages.contains(&Language::RUST) {
        problem.key_order = KeyOrder::AsGiven;
    }
    add_cases(&mut problem, call.examples)?;
    Ok(problem)
}

fn read_signature(text: &str, files: &[Arc<Module>]) -> Result<Head> {
    let refuse = |cause: String| Error::input("--signature", cause, format!("write it as in {SIGNATURE_EXAMPLE}"));
    let in_python = files.iter().find(|file| file.language == Language::PYTHON);
    let head = typed_head(text, in_python.map_or("", |file| &file.text.content)).map_err(refuse)?;
    match head.parameters.iter().find_map(|parameter| parameter.domain.as_ref().err()) {
        Some(cause) => Err(refuse(cause.clone())),
        None => Ok(head),
    }
}

/// Rust's types go before those of scripts, which nothing enforces.
fn choose_lead<'a>(
    files: &[Arc<Module>],
    functions: &[Function],
    declared: &[DeclaredFunction<'a>],
) -> Result<DeclaredFunction<'a>> {
    let first_language = files.iter().map(|file| file.language).min();
    let must_be_rust = first_language == Some(Language::RUST);
    let candidates = declared.iter().filter(|function| !must_be_rust || function.language == first_language);
    let candidates = candidates.sorted_by_key(|function| function.language).collect_vec();
    if let Some(lead) = candidates.iter().find(|function| function.missing_type(declared).is_none()) {
        return Ok(**lead);
    }
    let (file, name, reason) = match candidates.first() {
        Some(first) => (first.file, first.name, first.missing_type(declared).unwrap_or_default()),
        None => {
            let position = files.iter().position(|file| Some(file.language) == first_language).unwrap_or_default();
            let Function { name, head, .. } = &functions[position];
            (files[position].text.origin.as_str(), name.as_str(), head.as_ref().err().cloned().unwrap_or_default())
        }
    };
    let give_types =
        format!("{ADD_TYPES}. Or give them with {SIGNATURE_EXAMPLE}, or pass --target; see docs/values.md");
    let cause = format!("the types of `{name}` can't be told: {reason}");
    Err(Error::input(file, cause, if must_be_rust { WRAP_IT } else { &give_types }))
}

impl<'a> DeclaredFunction<'a> {
    /// Returns those of the functions that are in this one's language, which may lend it types.
    fn peers(self, declared: &[Self]) -> impl Iterator<Item = Self> {
        declared.iter().copied().filter(move |other| other.language == self.language)
    }

    /// Says why a parameter that must be passed has no type, if one has none.
    fn missing_type(self, declared: &[Self]) -> Option<String> {
        let mut pairs = self.head.parameters.iter().zip(self.counterparts(declared));
        pairs.find_map(|(parameter, counterparts)| {
            let is_lent = self.lent_domains(&counterparts).next().is_some();
            parameter.domain.clone().err().filter(|_| !parameter.is_optional() && !is_lent)
        })
    }

    /// Returns, for each parameter, its counterpart in every function.
    fn counterparts(self, declared: &[Self]) -> Vec<Vec<Counterpart<'a>>> {
        let as_argument = |it: &Parameter| Argument { name: it.name.clone(), of: Type::Any, passing: it.passing };
        let arguments = self.head.parameters.iter().map(as_argument).collect_vec();
        let mut found: Vec<Vec<Counterpart>> = arguments.iter().map(|_| Vec::new()).collect();
        for &function in declared {
            let Some(language) = function.language else { continue };
            let positions = counterparts(&arguments, function.head, language, function.language == self.language);
            for (of_one_parameter, position) in found.iter_mut().zip(positions) {
                of_one_parameter
                    .push(Counterpart { function, parameter: position.map(|at| &function.head.parameters[at]) });
            }
        }
        found
    }

    fn lent_domains<'c>(self, counterparts: &'c [Counterpart<'a>]) -> impl Iterator<Item = (&'a str, &'a Domain)> + 'c {
        let peers = counterparts.iter().filter(move |other| other.function.language == self.language);
        peers.filter_map(|other| Some((other.function.file, other.parameter?.domain.as_ref().ok()?)))
    }

    fn arguments(self, declared: &[Self], inference: Inference) -> Result<(Vec<Argument>, Vec<Domain>)> {
        let parameters = &self.head.parameters;
        let mut domains = Vec::new();
        for (parameter, counterparts) in parameters.iter().zip(self.counterparts(declared)) {
            domains.push(self.domain_of(parameter, &counterparts, inference)?);
        }
        let takes_a_position =
            |parameter: &Parameter| matches!(parameter.passing, Passing::ByPosition | Passing::Spread);
        let mut passed = Vec::new();
        let mut has_a_gap = false;
        for (index, parameter) in parameters.iter().enumerate() {
            let mut later = parameters.iter().zip(&domains).skip(index + 1);
            let holds_a_place =
                takes_a_position(parameter) && later.any(|(it, domain)| takes_a_position(it) && domain.is_some());
            let domain = match domains[index].clone() {
                Some(_) if has_a_gap && takes_a_position(parameter) => continue,
                Some(domain) => domain,
                // It is always left out, and keeps the later arguments in their places.
                None if holds_a_place && !inference.has_fixed_calls => {
                    Domain::Omissible(Box::new(Domain::Literal(Vec::new())))
                }
                None => {
                    has_a_gap |= takes_a_position(parameter);
                    continue;
                }
            };
            passed.push((
                Argument { name: parameter.name.clone(), of: domain.type_of(), passing: parameter.passing },
                domain,
            ));
        }
        let required = parameters.iter().filter(|parameter| !parameter.is_optional()).count();
        if (passed.is_empty() && inference.has_fixed_calls) || required > MAX_ARGUMENTS {
            let cause = format!("`{}` has {} arguments", self.name, passed.len());
            return Err(Error::input(self.file, cause, format!("compare a function of 1 to {MAX_ARGUMENTS}")));
        }
        Ok(passed.into_iter().unzip())
    }

    /// Returns `None` for an optional parameter that is never passed.
    fn domain_of(
        self,
        parameter: &Parameter,
        counterparts: &[Counterpart<'a>],
        inference: Inference,
    ) -> Result<Option<Domain>> {
        let mut in_other_languages = counterparts.iter().filter(|other| other.function.language != self.language);
        let is_lacking = self.language.is_some() && in_other_languages.clone().any(|other| !other.can_take(parameter));
        let is_variadic = matches!(parameter.passing, Passing::Spread | Passing::SpreadByName);
        if (parameter.is_optional() && is_lacking) || (is_variadic && inference.has_fixed_calls) {
            return Ok(None);
        }
        let own = parameter.domain.as_ref().ok().map(|domain| (self.file, domain));
        let mut domains = own.into_iter().chain(self.lent_domains(counterparts));
        let Some(mut domain) = domains.next().map(|(_, first)| first.clone()) else { return Ok(None) };
        for (file, other) in domains {
            let (ours, theirs) = (domain.type_of(), other.type_of());
            if built_as(&theirs, &ours).is_some() || built_as(&ours, &theirs).is_some() {
                narrow(&mut domain, &mut other.clone());
            } else if !parameter.is_optional() {
                let cause =
                    format!("`{}` takes {ours} for `{}`, but in {file} it takes {theirs}", self.name, parameter.name);
                return Err(Error::input(self.file, cause, "make the two agree, or pass --signature or --target"));
            }
        }
        if inference.has_fixed_calls || !counterparts.iter().all(|other| other.has_its_own_classes()) {
            fill_in_fields(&mut domain);
        }
        if !is_variadic {
            lengthen(&mut domain);
        }
        if domain.max_size() > MAX_DRAWN_SIZE {
            return Err(Error::input(
                self.file,
                format!("the type of `{}` is nested too deep to draw", parameter.name),
                WRAP_IT,
            ));
        }
        let all_have_defaults = in_other_languages.all(|other| other.parameter.is_some_and(|it| it.has_default));
        let is_omissible = parameter.has_default && all_have_defaults && !inference.has_fixed_calls;
        Ok(Some(if is_omissible { Domain::Omissible(Box::new(domain)) } else { domain }))
    }
}

impl Counterpart<'_> {
    /// Whether a Python class in its own file builds each record, and so gives the fields their defaults.
    fn has_its_own_classes(&self) -> bool {
        self.function.language == Some(Language::PYTHON) && self.parameter.is_some_and(|it| it.domain.is_ok())
    }

    fn can_take(&self, wanted: &Parameter) -> bool {
        let is_variadic = |other: &Parameter| other.passing == Passing::Spread;
        let takes_any_number = self.function.head.parameters.iter().any(is_variadic);
        self.parameter.is_some() || (wanted.passing == Passing::ByPosition && takes_any_number)
    }
}

/// Whether an answer may hold values whose type doesn't say which kind of number or sequence they are.
fn leaves_kinds_open(signature: &Signature) -> bool {
    let changeable = signature.arguments.iter().map(|argument| &argument.of).filter(|of| of.is_mutable());
    changeable.chain([&signature.returns]).any(|of| of.mixes_numbers() || of.holds(&|part| *part == Type::Any))
}
