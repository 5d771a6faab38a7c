//! How one version's function is called for a problem: where each argument goes, in which type, and how its answer is read.
//!
//! A model's version of a target with basic types needs none of this, and stays on the typed fast path. For any other,
//! the driver gets and gives values that describe themselves, and all knowledge of types stays here, in the lab.

mod answers;
mod exceptions;
mod fit;
mod object;
mod places;
mod settings;

use std::path::PathBuf;
use std::sync::Arc;

use nxlab_core::problem::{Argument, Passing, Raises, Signature};
use nxlab_core::value::{Conformance, KeyOrder, Type, Value, described, marshal, wire};
use serde::{Deserialize, Serialize};

use super::{Head, Language, Module, Outline};
pub use exceptions::tells_of_the_sandbox;
pub use fit::built_as;
use fit::keeps_the_names;
pub(super) use object::{MemberBinding, MemberKind, ObjectBinding};
pub use places::counterparts;

/// So many items are taken from an iterator where any result is an answer.
pub const MAX_ITEMS: usize = 1000;
/// A target's answer must be whole, so more are taken for one.
const MAX_ITEMS_FOR_A_TARGET: usize = 100_000;
const TRANSLATION: Conformance = Conformance { translates: true, ignores_case: true, is_unbounded: true };

#[derive(Clone, Serialize, Deserialize)]
pub struct Binding {
    /// This is the problem's signature, under the function's own name.
    pub signature: Signature,
    pub language: Language,
    /// This is the user's file, unless only its text is to run.
    #[serde(skip)]
    pub module: Option<Arc<Module>>,
    /// This says how each call is made, where an input builds an object and calls its methods.
    pub(super) object: Option<Box<ObjectBinding>>,
    /// There is one for each of the signature's arguments.
    pub(super) routes: Vec<Route>,
    /// JavaScript takes the arguments that go by name as one object, at this position.
    pub(super) named_position: Option<usize>,
    /// This is the result type that the function declares, if it is called as it is declared.
    pub(super) declared_result: Option<Type>,
    /// Whether the routes come from the function's own head, rather than from the signature alone.
    pub(super) follows_its_head: bool,
    /// Whether the driver reads and writes nothing but the typed wire encoding.
    pub is_typed: bool,
    /// Whether the driver reads and writes Python's `marshal` format.
    is_marshalled: bool,
    /// Only a script with probes has these. Each is a file of its project, and the source to load in its place.
    #[serde(skip)]
    traced_files: Option<Vec<(PathBuf, String)>>,
    pub untried: Vec<UntriedParameter>,
}

/// How one argument reaches the function.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Route {
    pub passing: Passing,
    /// This is its position, or for a spread list that of its first item.
    pub position: usize,
    pub name: String,
    /// The argument is built as a value of this type.
    pub of: Type,
}

/// A parameter of a function that the problem's inputs don't try in full.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct UntriedParameter {
    pub name: String,
    pub why: WhyUntried,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum WhyUntried {
    /// The problem has no argument for it.
    NoArgument,
    /// No value can be drawn for it, for this reason.
    Undrawable(String),
    /// Every call passes it, so its default is never used.
    AlwaysPassed,
    /// The leading file has this other name for it, and no call passes it by name.
    Renamed(String),
}

impl Binding {
    pub fn new(language: Language, source: &str, signature: &Signature) -> Self {
        let outline = if signature.rules.is_own_code { language.outline(source) } else { Outline::default() };
        Self::following(language, &outline, signature)
    }

    pub fn of_module(module: &Arc<Module>, signature: &Signature) -> Self {
        let outline = if signature.rules.is_own_code { &module.outline } else { &Outline::default() };
        Self { module: Some(module.clone()), ..Self::following(module.language, outline, signature) }
    }

    fn following(language: Language, outline: &Outline, signature: &Signature) -> Self {
        let mut binding = Self::as_prompted(language, signature);
        if let Some(calls) = &signature.rules.object {
            let object = ObjectBinding::new(language, outline, signature, calls);
            return Self { untried: object.untried(), object: Some(Box::new(object)), ..binding };
        }
        let head = outline.function(&signature.function).and_then(|function| function.head.as_ref().ok());
        if let Some(head) = head {
            binding.follow(head);
        }
        let rules = &signature.rules;
        let has_basic_types = signature.input_type().is_basic() && signature.returns.is_basic();
        let is_as_prompted = !rules.is_own_code && signature.has_plain_answers();
        let compiles_as_typed = match head {
            _ if language.is_script() => false,
            Some(head) if binding.follows_its_head => head.has_driver_types && binding.has_the_signatures_types(),
            _ => rules.is_own_code && !rules.lends_arguments && !matches!(rules.raises, Raises::Listed(_)),
        };
        // The typed driver has no input without an argument.
        let has_arguments = !signature.arguments.is_empty();
        binding.is_typed = has_basic_types && has_arguments && (is_as_prompted || compiles_as_typed);
        binding
    }

    /// Returns the faster binding that a typed one has in Python.
    pub fn marshalled(&self) -> Option<Self> {
        let has_one = self.is_typed && self.language == Language::PYTHON;
        has_one.then(|| Self { is_typed: false, is_marshalled: true, ..self.clone() })
    }

    /// Returns the binding of the same script with probes. Its answers are never read, so no argument is watched.
    pub(crate) fn traced(mut self, files: Vec<(PathBuf, String)>) -> Self {
        self.signature.rules.has_effects = false;
        Self { is_typed: false, traced_files: Some(files), ..self }
    }

    fn as_prompted(language: Language, signature: &Signature) -> Self {
        let mut routes = Vec::new();
        let mut position = 0;
        for argument in &signature.arguments {
            let passing = if language.is_script() { argument.passing } else { Passing::ByPosition };
            routes.push(Route { passing, position, name: argument.name.clone(), of: argument.of.clone() });
            position += usize::from(passing == Passing::ByPosition);
        }
        let has_names = routes.iter().any(|route| matches!(route.passing, Passing::ByName | Passing::SpreadByName));
        Self {
            signature: signature.clone(),
            language,
            module: None,
            object: None,
            routes,
            named_position: has_names.then_some(position),
            declared_result: None,
            follows_its_head: false,
            is_typed: false,
            is_marshalled: signature.rules.benchmark_reading.is_some(),
            traced_files: None,
            untried: Vec::new(),
        }
    }

    /// A compiled function whose head doesn't fit is called as prompted, so that the compiler says what is wrong.
    fn follow(&mut self, head: &Head) {
        let arguments = &self.signature.arguments;
        let is_the_same_language = self.is_in_the_signatures_language();
        let counterparts = counterparts(arguments, head, self.language, is_the_same_language);
        let mut routes = self.routes.clone();
        let mut all_fit = arguments.len() == head.parameters.len();
        for (route, counterpart) in routes.iter_mut().zip(&counterparts) {
            let declared = counterpart.and_then(|index| head.parameters[index].domain.as_ref().ok());
            match declared.and_then(|domain| built_as(&domain.type_of(), &route.of)) {
                Some(of) if self.ignores_case() || !self.language.is_script() || keeps_the_names(&of, &route.of) => {
                    route.of = of;
                }
                _ => all_fit = false,
            }
        }
        if !self.language.is_script() && !all_fit {
            return;
        }
        if !is_the_same_language {
            self.named_position = places::redirect(&mut routes, &counterparts, head, self.language);
        }
        self.untried = places::untried(arguments, &counterparts, head);
        if is_the_same_language && self.language == Language::PYTHON {
            self.untried.extend(places::renamed(arguments, &counterparts, head));
        }
        self.routes = routes;
        self.declared_result = head.returns.clone();
        self.follows_its_head = true;
    }

    fn is_in_the_signatures_language(&self) -> bool {
        self.signature.rules.language.as_deref() == Some(self.language.name)
    }

    /// In one language, a field or a member that is spelt differently would break a caller.
    fn ignores_case(&self) -> bool {
        let rules = &self.signature.rules;
        let is_like_the_reference = rules.reference_extension.as_deref() == Some(self.language.extension);
        rules.is_own_code && !self.is_in_the_signatures_language() && !is_like_the_reference
    }

    fn has_the_signatures_types(&self) -> bool {
        self.reads_typed() && self.writes_typed()
    }

    /// Whether every argument goes by position, in the signature's order.
    fn is_in_order(&self) -> bool {
        let is_in_place =
            |(index, route): (usize, &Route)| route.passing == Passing::ByPosition && route.position == index;
        self.named_position.is_none() && self.routes.iter().enumerate().all(is_in_place)
    }

    /// Whether the driver can read an input as it stands.
    fn reads_typed(&self) -> bool {
        let mut pairs = self.routes.iter().zip(&self.signature.arguments);
        self.is_in_order()
            && !self.routes.is_empty()
            && pairs.all(|(route, argument)| route.of == argument.of && route.of.is_basic())
    }

    /// Whether the driver can write a result of the signature's type as it stands.
    fn writes_typed(&self) -> bool {
        let returns = &self.signature.returns;
        returns.is_basic() && self.declared_result.as_ref().is_none_or(|declared| declared == returns)
    }

    pub(super) fn max_items(&self) -> usize {
        let rules = &self.signature.rules;
        let asks_for_an_iterator = self.signature.returns.holds(&Type::is_drained);
        if rules.returns_anything {
            MAX_ITEMS
        } else if rules.is_own_code || asks_for_an_iterator {
            MAX_ITEMS_FOR_A_TARGET
        } else {
            0
        }
    }

    /// Whether [`Self::input_for_the_driver`] would change an input.
    pub fn rewrites_inputs(&self) -> bool {
        let reads_it_as_it_stands = self.is_typed || (self.language.is_script() && self.reads_typed());
        self.is_marshalled || !reads_it_as_it_stands
    }

    /// Rewrites an input, which is in the wire encoding, as a marshalled tuple or one described value for each argument.
    pub fn input_for_the_driver(&self, input: &[u8]) -> Vec<u8> {
        if self.is_marshalled {
            let mut bytes = Vec::with_capacity(input.len());
            marshal::from_wire(input, &self.signature.input_type(), &mut bytes);
            return bytes;
        }
        let input = wire::decode_in(KeyOrder::AsGiven, input, &self.signature.input_type());
        let input = input.expect("inputs are checked before they are run");
        if let (Some(object), Some(calls)) = (&self.object, &self.signature.rules.object) {
            return object.input_for_the_driver(calls, &input);
        }
        let mut bytes = Vec::new();
        for (value, route) in self.translated(&input.parts()).iter().zip(&self.routes) {
            described::put_argument(value, &route.of, &mut bytes);
        }
        bytes
    }

    /// Returns each argument as a value of its route's type.
    pub(super) fn translated(&self, values: &[&Value]) -> Vec<Value> {
        let arguments = values.iter().zip(&self.signature.arguments).zip(&self.routes);
        let translate = |((&value, argument), route): ((&&Value, &Argument), &Route)| {
            let translated = if route.of == argument.of { None } else { TRANSLATION.read(value, &route.of) };
            translated.unwrap_or_else(|| value.clone())
        };
        arguments.map(translate).collect()
    }

    /// Returns what the driver looks up at the top of the file. For an object, that is its class.
    pub(super) fn name_to_load(&self) -> &str {
        self.object.as_ref().map_or(&self.signature.function, |object| &object.class)
    }
}
