//! How one version's class is built and called. Each of its members has a binding of its own.

use std::collections::BTreeMap;

use itertools::Itertools;
use nxlab_core::problem::{CallRules, Member, MemberCall, ObjectCalls, Signature};
use nxlab_core::value::{Effects, Record, RecordForm, Type, Value, described};
use serde::{Deserialize, Serialize};
use serde_json::{Value as Json, json};

use super::{Binding, UntriedParameter, WhyUntried};
use crate::language::{Function, Language, MethodKind, Outline};
use crate::substrate::Failure;

#[derive(Clone, Serialize, Deserialize)]
pub struct ObjectBinding {
    /// This is the name of the class in the version.
    pub class: String,
    pub constructor: MemberBinding,
    pub members: Vec<MemberBinding>,
    pub is_a_sequence: bool,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct MemberBinding {
    /// This is its name in the version. The binding's signature has its name in the problem.
    pub name: String,
    pub kind: MemberKind,
    pub binding: Binding,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum MemberKind {
    Method,
    Property,
    Attribute,
}

impl ObjectBinding {
    pub(super) fn new(language: Language, outline: &Outline, signature: &Signature, calls: &ObjectCalls) -> Self {
        let class_name = signature.function.split('.').next().unwrap_or_default();
        let class = outline.class(class_name);
        let bind = |member: &Member, function: Option<&Function>, kind| {
            let returns = if calls.is_a_sequence { Type::Any } else { signature.returns.clone() };
            let mut own = Signature::new(&member.name, member.arguments.clone(), returns);
            own.rules = CallRules { object: None, ..signature.rules.clone() };
            let mut binding = Binding::as_prompted(language, &own);
            if let Some(Ok(head)) = function.map(|function| &function.head) {
                binding.follow(head);
            }
            MemberBinding { name: function.map_or(&member.name, |function| &function.name).clone(), kind, binding }
        };
        let bind_a_member = |member: &Member| {
            let method = class.and_then(|class| class.method(&member.name));
            let is_in_its_language = signature.rules.language.as_deref() == Some(language.name);
            // In one language, a caller would notice another spelling, or a method that has become a property.
            let method = method.filter(|method| !is_in_its_language || method.function.name == member.name);
            let is_a_property = method.is_some_and(|method| method.kind == MethodKind::Property);
            let kind = match member.is_an_attribute {
                true if is_a_property => MemberKind::Property,
                true if is_in_its_language || method.is_none() => MemberKind::Attribute,
                false if is_a_property && !is_in_its_language => MemberKind::Property,
                _ => MemberKind::Method,
            };
            bind(member, method.map(|method| &method.function), kind)
        };
        Self {
            class: class_name.to_owned(),
            constructor: bind(&calls.constructor, class.map(|class| &class.constructor), MemberKind::Method),
            members: calls.members.iter().map(bind_a_member).collect(),
            is_a_sequence: calls.is_a_sequence,
        }
    }

    /// Returns `Class.member`.
    pub fn path_of(&self, member: &MemberBinding) -> String {
        format!("{}.{}", self.class, member.name)
    }

    pub fn member(&self, call: &MemberCall) -> &MemberBinding {
        let is_it = |member: &&MemberBinding| member.binding.signature.function == call.member.name;
        self.members.iter().find(is_it).expect("every member has a binding")
    }

    /// Methods often differ in the names of their parameters, which no caller of a special one can see.
    pub(super) fn untried(&self) -> Vec<UntriedParameter> {
        let mut untried = Vec::new();
        for member in [&self.constructor].into_iter().chain(&self.members) {
            for UntriedParameter { name, why } in member.binding.untried.clone() {
                if !(matches!(why, WhyUntried::Renamed(_)) && member.name.starts_with("__")) {
                    untried.push(UntriedParameter { name: format!("{}({name})", member.name), why });
                }
            }
        }
        untried
    }

    /// Each call is a record inside bytes of its own, so that a driver can go on after one whose arguments it can't build.
    pub(super) fn input_for_the_driver(&self, calls: &ObjectCalls, input: &Value) -> Vec<u8> {
        let (construction, calls) = calls.calls(input);
        let mut records = vec![self.constructor.record(&construction)];
        records.extend(calls.iter().map(|call| self.member(call).record(call)));
        let mut bytes = Vec::new();
        described::put(&Value::List(records), &mut bytes);
        bytes
    }

    /// Reads what the driver gave for an input. If the constructor raised, that is the whole answer.
    pub(super) fn answer(&self, calls: &ObjectCalls, input: &Value, given: Effects) -> Result<Value, Failure> {
        let (_, calls) = calls.calls(input);
        let answer_to = |call: &MemberCall, given: Value| {
            let effects = match given {
                Value::WithEffects(effects) => *effects,
                result => Effects { result, arguments: BTreeMap::new() },
            };
            self.member(call).binding.answer(|| call.values.iter().map(|&value| value.clone()).collect(), effects)
        };
        match given.result {
            Value::List(answers) if self.is_a_sequence => {
                calls.iter().zip(answers).map(|(call, answer)| answer_to(call, answer)).try_collect().map(Value::List)
            }
            Value::Raised(_) if self.is_a_sequence => self.constructor.binding.answer(Vec::new, given),
            _ => answer_to(calls.first().ok_or(Failure::WrongType)?, Value::WithEffects(Box::new(given))),
        }
    }

    pub(super) fn settings(&self, calls: &ObjectCalls) -> Json {
        let members = self.members.iter().map(|member| (member.binding.signature.function.clone(), member.settings()));
        json!({
            "constructor": self.constructor.settings(),
            "members": Json::Object(members.collect()),
            "is_a_sequence": self.is_a_sequence,
            "has_effects": self.constructor.binding.signature.rules.has_effects,
            "watched_attributes": calls.watched_attributes,
        })
    }
}

impl MemberBinding {
    fn record(&self, call: &MemberCall) -> Value {
        let Binding { signature, routes, .. } = &self.binding;
        let fields =
            signature.arguments.iter().zip(routes).map(|(argument, route)| (argument.name.clone(), route.of.clone()));
        let of = Record { name: signature.function.clone(), form: RecordForm::Dict, fields: fields.collect() };
        let record = of.with_fields(self.binding.translated(&call.values)).into_value();
        let mut bytes = Vec::new();
        described::put_argument(&record, &Type::Record(of), &mut bytes);
        Value::Bytes(bytes)
    }

    fn settings(&self) -> Json {
        let binding = &self.binding;
        json!({
            "name": self.name,
            "kind": self.kind,
            "arguments": binding.signature.arguments.iter().map(|argument| &argument.name).collect_vec(),
            "places": binding.places(),
            "named_position": binding.named_position,
            "watched": binding.watched_arguments().into_iter().map(|(_, name)| name).collect_vec(),
        })
    }
}
