//! Reads the classes that are types of data: enums, dataclasses, TypedDicts, NamedTuples, and any other whose
//! constructor has hints.

use itertools::Itertools;
use nxlab_core::problem::Domain;
use nxlab_core::value::{EnumType, Record, RecordForm};
use tree_sitter::Node;

use super::grammar::unwrap_statement;
use super::hints::{HintReader, last_name};
use crate::language::reading::{Reading, Unreadable};
use crate::language::syntax::{field_text, mentions, parts, text_of};

const ENUM_BASES: [&str; 5] = ["Enum", "IntEnum", "StrEnum", "Flag", "IntFlag"];

impl HintReader<'_> {
    pub(super) fn class(&self, class: Node) -> Reading {
        let name = field_text(class, "name", self.source).unwrap_or_default().to_owned();
        let lineage = self.lineage(class);
        let bases = lineage.iter().flat_map(|class| self.bases(*class)).map(last_name).collect_vec();
        if bases.iter().any(|base| ENUM_BASES.contains(base)) {
            let names = assignments(class).into_iter().filter_map(|member| field_text(member, "left", self.source));
            let members = names.filter(|member| !member.starts_with('_')).map(str::to_owned).collect_vec();
            return if members.is_empty() {
                Err(Unreadable::Unsupported(name))
            } else {
                Ok(Domain::Enum(EnumType { name, members }))
            };
        }
        let form = if bases.contains(&"TypedDict") {
            RecordForm::Dict
        } else if bases.contains(&"NamedTuple") {
            RecordForm::Tuple
        } else if lineage.iter().any(|class| self.is_a_dataclass(*class)) {
            RecordForm::ObjectOnly
        } else {
            return self.constructed(name, &lineage);
        };
        let mut fields = Vec::new();
        for class in lineage.into_iter().rev() {
            for (field, domain) in self.fields(class, form)? {
                fields.retain(|(earlier, _)| *earlier != field);
                fields.push((field, domain));
            }
        }
        Ok(Domain::Record(Record { name, form, fields }))
    }

    /// An argument of an ordinary class is a record of what its constructor takes.
    fn constructed(&self, name: String, lineage: &[Node]) -> Reading {
        let is_the_constructor = |method: &Node| field_text(*method, "name", self.source) == Some("__init__");
        let constructor = lineage.iter().flat_map(|class| methods_in(*class)).find(is_the_constructor);
        let Some(constructor) = constructor.filter(|_| !self.progress.is_a_result) else {
            return Err(Unreadable::Unsupported(name));
        };
        let mut fields = Vec::new();
        for parameter in constructor.child_by_field_name("parameters").map(parts).unwrap_or_default().iter().skip(1) {
            let field = text_of(parameter.named_child(0).unwrap_or(*parameter), self.source);
            let domain = field_text(*parameter, "type", self.source).map(|hint| self.read(hint));
            match (domain, parameter.child_by_field_name("value")) {
                _ if field.starts_with('*') => {}
                (Some(Ok(domain)), None) => fields.push((field.to_owned(), domain)),
                (Some(Ok(domain)), Some(_)) => fields.push((field.to_owned(), Domain::Omissible(Box::new(domain)))),
                (_, Some(_)) => {}
                (Some(Err(Unreadable::Exhausted)), None) => return Err(Unreadable::Exhausted),
                (_, None) => return Err(Unreadable::Unsupported(name)),
            }
        }
        Ok(Domain::Record(Record { name, form: RecordForm::ObjectOnly, fields }))
    }

    /// Returns the class, and then those that it inherits from in this project.
    pub(super) fn lineage<'n>(&'n self, class: Node<'n>) -> Vec<Node<'n>> {
        let mut lineage = vec![class];
        let mut next = 0;
        while let Some(&class) = lineage.get(next) {
            for base in self.bases(class) {
                let defined = self.statement_defining(base_name(base)).filter(|base| base.kind() == "class_definition");
                lineage.extend(defined.filter(|base| !lineage.contains(base)));
            }
            next += 1;
        }
        lineage
    }

    /// A keyword such as `total=False` is among them.
    pub(super) fn bases(&self, class: Node) -> Vec<&str> {
        let bases = class.child_by_field_name("superclasses").map(parts).unwrap_or_default();
        bases.into_iter().map(|base| text_of(base, self.source)).collect()
    }

    fn is_a_dataclass(&self, class: Node) -> bool {
        let siblings = class.parent().map(parts).unwrap_or_default();
        let is_decorated = class.parent().is_some_and(|parent| parent.kind() == "decorated_definition");
        is_decorated
            && siblings
                .iter()
                .any(|node| node.kind() == "decorator" && mentions(text_of(*node, self.source), "dataclass"))
    }

    /// An argument has the fields that its constructor takes, and a result those that its object keeps.
    fn fields(&self, class: Node, form: RecordForm) -> Reading<Vec<(String, Domain)>> {
        let is_total = !self.bases(class).iter().any(|base| base.replace(' ', "") == "total=False");
        let mut fields = Vec::new();
        for assignment in assignments(class) {
            let field = |name| field_text(assignment, name, self.source);
            let (Some(name), Some(hint)) = (field("left"), field("type")) else { continue };
            let is_computed = field("right").is_some_and(|default| default.replace(' ', "").contains("init=False"));
            let is_left_out = if self.progress.is_a_result { mentions(hint, "InitVar") } else { is_computed };
            if is_left_out || mentions(hint, "ClassVar") || mentions(hint, "KW_ONLY") {
                continue;
            }
            let domain = self.read(hint)?;
            let is_required = match form {
                RecordForm::Dict if is_total => !mentions(hint, "NotRequired"),
                RecordForm::Dict => mentions(hint, "Required"),
                _ => self.progress.is_a_result || !field("right").is_some_and(gives_a_default),
            };
            fields.push((name.to_owned(), if is_required { domain } else { Domain::Omissible(Box::new(domain)) }));
        }
        Ok(fields)
    }
}

/// `field(repr=False)` stands where a default would, and gives none.
fn gives_a_default(assigned: &str) -> bool {
    let calls_field = assigned.split_once('(').is_some_and(|(callee, _)| last_name(callee) == "field");
    !calls_field || mentions(assigned, "default") || mentions(assigned, "default_factory")
}

/// Returns `Mapping` for `abc.Mapping[K, V]`.
pub(super) fn base_name(base: &str) -> &str {
    last_name(base.split('[').next().unwrap_or_default())
}

pub(super) fn methods_in(class: Node<'_>) -> Vec<Node<'_>> {
    let body = class.child_by_field_name("body").map(parts).unwrap_or_default();
    body.into_iter().map(unwrap_statement).filter(|statement| statement.kind() == "function_definition").collect()
}

fn assignments(class: Node<'_>) -> Vec<Node<'_>> {
    let body = class.child_by_field_name("body").map(parts).unwrap_or_default();
    body.into_iter().map(unwrap_statement).filter(|statement| statement.kind() == "assignment").collect()
}
