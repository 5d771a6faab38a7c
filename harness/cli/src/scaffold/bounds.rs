//! Spells a domain's bounds as the keys of `problem.toml`.

use itertools::Itertools;
use nxlab_core::problem::{Domain, Lengths};

/// Returns the keys that give this domain, each as `key = value`. A signature implies no pattern or range of floats.
#[deny(clippy::wildcard_enum_match_arm)]
pub fn bounds(domain: &Domain) -> Vec<String> {
    match domain {
        Domain::Bool | Domain::Int(None) | Domain::BigInt(_) | Domain::Float(_) | Domain::Complex(_) => Vec::new(),
        Domain::Literal(_) | Domain::Enum(_) | Domain::Any => Vec::new(),
        Domain::Int(Some(range)) => vec![format!("range = [{}, {}]", range.start(), range.end())],
        Domain::String(_, lengths) | Domain::Bytes(lengths) => len_key(lengths).into_iter().collect(),
        Domain::List(item, lengths) | Domain::Set(item, lengths) => {
            len_key(lengths).into_iter().chain(table_key("item", item)).collect()
        }
        Domain::Map { key, item, lengths } => {
            len_key(lengths).into_iter().chain(table_key("key", key)).chain(table_key("item", item)).collect()
        }
        Domain::Option(inner) | Domain::Contained(_, inner) | Domain::Omissible(inner) => bounds(inner),
        Domain::Tuple(parts) | Domain::Union(parts) => fields_key(&parts.iter().collect_vec()),
        Domain::Record(record) => fields_key(&record.parts().collect_vec()),
    }
}

fn table_key(key: &str, domain: &Domain) -> Option<String> {
    has_bounds(domain).then(|| format!("{key} = {}", inline_table(domain)))
}

fn fields_key(fields: &[&Domain]) -> Vec<String> {
    if !fields.iter().copied().any(has_bounds) {
        return Vec::new();
    }
    vec![format!("fields = [{}]", fields.iter().copied().map(inline_table).join(", "))]
}

fn has_bounds(domain: &Domain) -> bool {
    !bounds(domain).is_empty()
}

fn inline_table(domain: &Domain) -> String {
    format!("{{ {} }}", bounds(domain).join(", "))
}

fn len_key(lengths: &Lengths) -> Option<String> {
    let lengths = lengths.as_ref()?;
    Some(format!("len = [{}, {}]", lengths.start(), lengths.end()))
}
