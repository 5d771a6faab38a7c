//! Makes a problem of a class, or of one of its methods. An input builds an object, and then makes one call or several.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;
use std::sync::Arc;

use itertools::Itertools;
use nxlab_core::error::{Error, Result};
use nxlab_core::problem::{Argument, Domain, Member, ObjectCalls, Problem};
use nxlab_core::value::{Record, RecordForm, Type, Value};
use nxlab_exec::language::{Attribute, Class, ExampleCall, Function, Head, MethodKind, Module};

use super::examples::{add_missing_types, calls_in};
use super::inferred_problem::{Caveat, Inference, InferredCall, TypeSource, infer_call, problem_of};
use super::subject::Subject;

const SEQUENCE_LENGTHS: RangeInclusive<usize> = 1..=24;
/// The examples of a class's methods are made into sequences of this length.
const EXAMPLE_SEQUENCE_LENGTH: usize = 4;

struct ClassInference<'a> {
    files: &'a [Arc<Module>],
    /// There is one for each file.
    classes: Vec<&'a Class>,
    /// This is the position of the file whose names the problem has.
    lead: usize,
    examples: BTreeMap<String, Vec<ExampleCall>>,
    caveats: Vec<Caveat>,
}

/// A member, with what can be drawn for its calls.
struct InferredMember {
    member: Member,
    domain: Domain,
    returns: Type,
    examples: Vec<Value>,
}

/// Each subject is a class or a method.
pub(super) fn infer_object(
    files: &[Arc<Module>],
    subjects: &[Subject],
    inference: Inference,
) -> Result<(Problem, Vec<Caveat>)> {
    let classes = subjects.iter().filter_map(Subject::class).collect_vec();
    let lead = files.iter().position_min_by_key(|file| file.language).unwrap_or_default();
    let (class, origin) = (classes[lead], &files[lead].text.origin);
    if inference.has_fixed_calls {
        return Err(Error::input(origin, format!("`{}` needs an object", subjects[lead].name()), "name a function"));
    }
    let names = [&class.constructor].into_iter().chain(class.methods.iter().map(|method| &method.function));
    let examples =
        calls_in(files, &names.map(|function| function.name.as_str()).collect_vec(), Some(&class.name), inference);
    let mut reader = ClassInference { files, classes, lead, examples, caveats: Vec::new() };

    let constructors = reader.classes.iter().map(|class| class.constructor.clone()).collect();
    let constructor = reader.member(&class.name, constructors, Inference::default(), true)?;
    let attributes = reader.shared_attributes();
    let is_a_sequence = matches!(subjects[lead], Subject::Class(_));
    let members = match &subjects[lead] {
        Subject::Method(_, name) => {
            reader.caveats.push(Caveat::LoneCalls { class: class.name.clone() });
            vec![reader.method(name, inference, false)?]
        }
        _ if inference.signature.is_some() => {
            return Err(Error::input("--signature", "a class has several heads", "add type hints, or name one method"));
        }
        _ => reader.members_of_a_sequence(if inference.ignores_effects { &[] } else { &attributes }),
    };
    if members.is_empty() {
        let cause = format!("`{}` has no public method whose arguments can be drawn", class.name);
        return Err(Error::input(origin, cause, "give its methods types that docs/values.md lists"));
    }

    let call = reader.whole_input(&constructor, &members, is_a_sequence);
    let mut problem = problem_of(files, &subjects[lead].name(), call)?;
    problem.signature.rules.object = Some(Box::new(ObjectCalls {
        constructor: constructor.member,
        members: members.into_iter().map(|inferred| inferred.member).collect(),
        is_a_sequence,
        watched_attributes: if is_a_sequence { Vec::new() } else { attributes },
    }));
    Ok((problem, reader.caveats.into_iter().unique().collect()))
}

impl ClassInference<'_> {
    fn members_of_a_sequence(&mut self, attributes: &[String]) -> Vec<InferredMember> {
        let class = self.classes[self.lead];
        let mut members = Vec::new();
        for method in class.methods.iter().filter(|method| method.is_for_sequences) {
            let name = &method.function.name;
            let lacks_it = |(file, other): (&Arc<Module>, &&Class)| {
                (file.language != self.files[self.lead].language && other.method(name).is_none())
                    .then(|| file.text.origin.clone())
            };
            let inferred = match self.files.iter().zip(&self.classes).find_map(lacks_it) {
                Some(file) => Err(format!("{file} lacks it")),
                None => self.method(name, Inference::default(), true).map_err(|error| error.cause),
            };
            match inferred {
                Ok(member) => members.push(member),
                Err(reason) => self.caveats.push(Caveat::NeverCalled { member: name.clone(), reason }),
            }
        }
        for method in self.classes.iter().flat_map(|other| &other.methods) {
            if method.is_for_sequences && class.method(&method.function.name).is_none() {
                let reason = format!("{} lacks it", self.files[self.lead].text.origin);
                self.caveats.push(Caveat::NeverCalled { member: method.function.name.clone(), reason });
            }
        }
        for attribute in class.attributes.iter().filter(|attribute| !attributes.contains(&attribute.name)) {
            let reason = "the files don't all keep it alike".to_owned();
            self.caveats.push(Caveat::NeverCalled { member: attribute.name.clone(), reason });
        }
        let read = |name: &String| InferredMember::new(Member::attribute(name), Vec::new(), Type::Any, Vec::new());
        members.into_iter().chain(attributes.iter().map(read)).collect()
    }

    /// A file that lacks the method gets the same call, and fails it.
    fn method(&mut self, name: &str, inference: Inference, may_assume: bool) -> Result<InferredMember> {
        let function_in =
            |class: &&Class| class.method(name).map_or(Function::unparsed(name), |it| it.function.clone());
        let mut inferred = self.member(name, self.classes.iter().map(function_in).collect(), inference, may_assume)?;
        inferred.member.is_an_attribute =
            self.classes[self.lead].method(name).is_some_and(|it| it.kind == MethodKind::Property);
        Ok(inferred)
    }

    /// `functions` has the member's function in each file.
    fn member(
        &mut self,
        name: &str,
        mut functions: Vec<Function>,
        inference: Inference,
        may_assume: bool,
    ) -> Result<InferredMember> {
        let examples = self.examples.get(&functions[self.lead].name).cloned().unwrap_or_default();
        let mut caveats = add_missing_types(self.files, &mut functions, &examples);
        if may_assume {
            let is_declared = |position: usize| {
                let peers = self
                    .files
                    .iter()
                    .zip(&functions)
                    .filter(|(file, _)| file.language == self.files[self.lead].language);
                peers.filter_map(|(_, it)| it.head.as_ref().ok()?.parameters.get(position)).any(|it| it.domain.is_ok())
            };
            let count = functions[self.lead].head.as_ref().map_or(0, |head| head.parameters.len());
            let undeclared = (0..count).filter(|position| !is_declared(*position)).collect_vec();
            if let Ok(head) = &mut functions[self.lead].head {
                caveats.extend(self.assume_types(head, &undeclared));
            }
        }
        let call = infer_call(self.files, &functions, &examples, inference)?;
        self.caveats.extend(caveats.into_iter().map(|caveat| match caveat {
            Caveat::GuessedType { parameter, of, source } => {
                Caveat::GuessedType { parameter: format!("{name}({parameter})"), of, source }
            }
            other => other,
        }));
        let member = Member { name: name.to_owned(), arguments: call.arguments, is_an_attribute: false };
        Ok(InferredMember::new(member, call.domains, call.returns, call.examples))
    }

    /// A parameter with no hint at all has the type of its namesake in another method, or else is taken for an integer.
    fn assume_types(&self, head: &mut Head, positions: &[usize]) -> Vec<Caveat> {
        let heads = self.classes[self.lead].methods.iter().filter_map(|method| method.function.head.as_ref().ok());
        let others = heads.flat_map(|head| &head.parameters).collect_vec();
        let mut caveats = Vec::new();
        for &position in positions {
            let parameter = &mut head.parameters[position];
            let namesake =
                others.iter().filter(|other| other.name == parameter.name).find_map(|other| other.domain.clone().ok());
            if parameter.has_a_written_type || (parameter.is_optional() && namesake.is_none()) {
                continue;
            }
            let domain = namesake.unwrap_or(Domain::Int(None));
            let of = domain.type_of().to_string();
            caveats.push(Caveat::GuessedType { parameter: parameter.name.clone(), of, source: TypeSource::Assumption });
            parameter.domain = Ok(domain);
        }
        caveats
    }

    /// Returns the public attributes that every file has, unless they keep different kinds of collection there.
    fn shared_attributes(&self) -> Vec<String> {
        let is_shared = |attribute: &&Attribute| {
            let in_one = |class: &&Class| match class.attributes.iter().find(|other| other.name == attribute.name) {
                Some(other) => {
                    let holds_more = |it: &Attribute| it.initial.contains(['[', '{']) || it.initial.ends_with("()");
                    other.initial == attribute.initial || !(holds_more(attribute) || holds_more(other))
                }
                None => class.method(&attribute.name).is_some_and(|method| method.kind == MethodKind::Property),
            };
            self.classes.iter().all(in_one)
        };
        self.classes[self.lead].attributes.iter().filter(is_shared).map(|attribute| attribute.name.clone()).collect()
    }

    /// Returns the two arguments of the problem: the constructor's call, and what follows it.
    fn whole_input(
        &self,
        constructor: &InferredMember,
        members: &[InferredMember],
        is_a_sequence: bool,
    ) -> InferredCall {
        let mut calls = members.iter().flat_map(|member| member.examples.clone()).collect_vec();
        let (name, domain, returns) = if is_a_sequence {
            calls = calls.chunks(EXAMPLE_SEQUENCE_LENGTH).map(|calls| Value::List(calls.to_vec())).collect();
            let any_call = Domain::Union(members.iter().map(|member| member.domain.clone()).collect());
            ("calls", Domain::List(Box::new(any_call), Some(SEQUENCE_LENGTHS)), Type::Any)
        } else {
            ("call", members[0].domain.clone(), members[0].returns.clone())
        };
        let cycled = |examples: &[Value], round: usize| examples.get(round % examples.len().max(1)).cloned();
        let rounds = 0..calls.len().max(constructor.examples.len());
        InferredCall {
            file: self.files[self.lead].text.origin.clone(),
            language: Some(self.files[self.lead].language),
            arguments: vec![
                Argument::positional("self", constructor.domain.type_of()),
                Argument::positional(name, domain.type_of()),
            ],
            domains: vec![constructor.domain.clone(), domain],
            returns,
            examples: rounds.map(|round| vec![cycled(&constructor.examples, round), cycled(&calls, round)]).collect(),
        }
    }
}

impl InferredMember {
    fn new(member: Member, domains: Vec<Domain>, returns: Type, examples: Vec<Vec<Option<Value>>>) -> Self {
        let fields = member.arguments.iter().map(|argument| argument.name.clone()).zip(domains).collect();
        let record = Record { name: member.name.clone(), form: RecordForm::Dict, fields };
        let whole = examples.into_iter().filter_map(|example| example.into_iter().collect::<Option<Vec<Value>>>());
        let examples = whole.map(|values| record.with_fields(values).into_value()).unique().collect();
        Self { member, domain: Domain::Record(record), returns, examples }
    }
}
