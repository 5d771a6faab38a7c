//! The constructor, methods and attributes of a Python class.

use itertools::Itertools;
use nxlab_core::problem::{Domain, Passing};
use tree_sitter::Node;

use super::classes::{base_name, methods_in};
use super::functions::HeadReader;
use crate::language::reading::Progress;
use crate::language::syntax::{all_descendants, field_text, parts, text_of};
use crate::language::{Attribute, Class, Function, Head, Method, MethodKind, Parameter};

/// These stand for what a class inherits from the standard library's mappings and lists.
pub const INHERITED_METHODS: &str = "\
class _InheritedMapping:
    def __getitem__(self, key): ...
    def __setitem__(self, key, value): ...
    def __delitem__(self, key): ...
    def __contains__(self, key): ...
    def __len__(self): ...
    def __iter__(self): ...
    def get(self, key): ...
class _InheritedList:
    def __getitem__(self, index: int): ...
    def __len__(self): ...
    def __iter__(self): ...
    def append(self, value): ...
";
const MAPPINGS: [&str; 7] = ["dict", "Dict", "OrderedDict", "defaultdict", "UserDict", "Mapping", "MutableMapping"];
const LISTS: [&str; 5] = ["list", "List", "deque", "UserList", "MutableSequence"];
/// A sequence calls these besides the public methods. The other special ones tell of how a class is built.
const SPECIAL_METHODS: &str = "getitem setitem delitem contains len iter reversed next call bool str int float \
    eq ne lt le gt ge add sub mul and or xor neg abs";

impl HeadReader<'_> {
    /// Reads the class that is this reader's definition.
    pub(super) fn class(&self) -> Class {
        let name = field_text(self.definition, "name", self.source).unwrap_or_default();
        let hints = self.hint_reader(Progress::default());
        let mut lineage = hints.lineage(self.definition);
        let bases = lineage.iter().flat_map(|class| hints.bases(*class)).map(base_name).collect_vec();
        for (standard, stand_in) in [(&MAPPINGS[..], "_InheritedMapping"), (&LISTS[..], "_InheritedList")] {
            if bases.iter().any(|base| standard.contains(base)) {
                lineage.extend(hints.statement_defining(stand_in));
            }
        }
        // A later definition replaces an earlier one, and a class's own those that it inherits.
        let definitions = lineage.iter().flat_map(|class| methods_in(*class).into_iter().rev());
        let definitions = definitions.filter(|method| !self.is_decorated(*method, &["setter", "deleter"]));
        let definitions = definitions.unique_by(|method| self.name_of(*method)).collect_vec();
        let named = |wanted: &str| definitions.iter().copied().find(|method| self.name_of(*method) == wanted);

        let (head, attributes) = match named("__init__").or(named("__new__")) {
            Some(constructor) => (Ok(self.head_without_the_object(constructor)), self.attributes_set_by(constructor)),
            None => self.generated_constructor(hints.class(self.definition).ok()),
        };
        let is_a_method = |method: &Node| !["__init__", "__new__"].contains(&self.name_of(*method));
        let methods = definitions.iter().copied().filter(is_a_method).sorted_by_key(Node::start_byte);
        Class {
            name: name.to_owned(),
            constructor: Function::with_head(name, head),
            methods: methods.map(|method| self.method(method)).collect(),
            attributes,
        }
    }

    fn name_of(&self, method: Node) -> &str {
        field_text(method, "name", self.source).unwrap_or_default()
    }

    /// Whether the method has a decorator whose name ends in one of these.
    fn is_decorated(&self, method: Node, endings: &[&str]) -> bool {
        let siblings = method.parent().map(parts).unwrap_or_default();
        let mut decorators = siblings.into_iter().filter(|node| node.kind() == "decorator");
        decorators.any(|decorator| endings.iter().any(|ending| text_of(decorator, self.source).ends_with(ending)))
    }

    fn method(&self, definition: Node) -> Method {
        let name = self.name_of(definition);
        let kind = if self.is_decorated(definition, &["staticmethod", "classmethod"]) {
            MethodKind::Static
        } else if self.is_decorated(definition, &["property"]) {
            MethodKind::Property
        } else {
            MethodKind::Instance
        };
        let special_name = name.strip_prefix("__").and_then(|rest| rest.strip_suffix("__"));
        let is_special = SPECIAL_METHODS.split_whitespace().any(|special| Some(special) == special_name);
        Method {
            function: Function::new(name, definition, self.source, Ok(self.head_without_the_object(definition))),
            kind,
            is_for_sequences: kind != MethodKind::Static && (is_special || !name.starts_with('_')),
        }
    }

    fn head_without_the_object(&self, definition: Node) -> Head {
        let mut head = HeadReader { definition, ..*self }.head();
        let takes_the_object = head.parameters.first().is_some_and(|first| first.passing == Passing::ByPosition);
        if takes_the_object && !self.is_decorated(definition, &["staticmethod"]) {
            head.parameters.remove(0);
        }
        head
    }

    fn attributes_set_by(&self, constructor: Node) -> Vec<Attribute> {
        let attribute = |assignment: Node| {
            let name = field_text(assignment, "left", self.source)?.strip_prefix("self.")?;
            let initial = field_text(assignment, "right", self.source)?.to_owned();
            let is_public = !name.starts_with('_') && name.chars().all(|c| c.is_alphanumeric() || c == '_');
            is_public.then(|| Attribute { name: name.to_owned(), initial })
        };
        let assignments = all_descendants(constructor).into_iter().filter(|node| node.kind() == "assignment");
        assignments.filter_map(attribute).unique_by(|attribute| attribute.name.clone()).collect()
    }

    /// `as_data` is the class as a type, if it is one.
    fn generated_constructor(&self, as_data: Option<Domain>) -> (Result<Head, String>, Vec<Attribute>) {
        let fields = match as_data {
            Some(Domain::Record(record)) => record.fields,
            Some(_) => return (Err("an enum has no constructor".to_owned()), Vec::new()),
            None => Vec::new(),
        };
        let parameter = |(name, domain): &(String, Domain)| match domain {
            Domain::Omissible(content) => {
                Parameter { has_default: true, ..Parameter::required(name, Passing::ByName, (**content).clone()) }
            }
            _ => Parameter::required(name, Passing::ByName, domain.clone()),
        };
        let public = fields.iter().filter(|(name, _)| !name.starts_with('_'));
        let attributes = public.map(|(name, _)| Attribute { name: name.clone(), initial: String::new() });
        (Ok(Head { parameters: fields.iter().map(parameter).collect(), ..Head::default() }), attributes.collect())
    }
}
