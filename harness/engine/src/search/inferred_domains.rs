//! Adjusts the domain that one function declares for a parameter, so that it suits all the files.

use std::ops::RangeInclusive;

use nxlab_core::problem::{Domain, WholeRange};
use nxlab_core::value::RecordForm;
use nxlab_exec::language::Language;

/// An argument that is a collection or a string may be this long.
const ARGUMENT_LENGTHS: RangeInclusive<usize> = 0..=32;
/// This is what the lab can hold of a `u64`.
const WIDE_UNSIGNED: RangeInclusive<i64> = 0..=i64::MAX;

/// Narrows a domain to what another of a fitting type admits too. Every integer type holds 0, so that is never nothing.
pub fn narrow(domain: &mut Domain, other: &mut Domain) {
    match (&mut *domain, &mut *other) {
        (Domain::Int(Some(a)), Domain::Int(Some(b))) => *a = *a.start().max(b.start())..=*a.end().min(b.end()),
        // These are the names for `**options`, and either file's may matter.
        (Domain::String(Some(a), _), Domain::String(Some(b), _)) => *a = a.or(b),
        (Domain::Any, _) | (Domain::Int(None), Domain::Int(_)) | (Domain::String(_, None), Domain::String(..)) => {
            *domain = other.clone();
        }
        (Domain::Record(a), Domain::Record(b)) => {
            for ((_, field), (_, other_field)) in a.fields.iter_mut().zip(&mut b.fields).filter(|(a, b)| a.0 == b.0) {
                narrow(field, other_field);
            }
        }
        (Domain::Union(_), _) => {}
        (a, b) if std::mem::discriminant(a) == std::mem::discriminant(b) => {
            if let (Domain::List(_, lengths @ None), Domain::List(_, other_lengths)) = (&mut *a, &*b) {
                lengths.clone_from(other_lengths);
            }
            a.parts_mut().into_iter().zip(b.parts_mut()).for_each(|(a, b)| narrow(a, b));
        }
        _ => {}
    }
}

/// Nobody has said how long an argument may be, and some faults need more than the default few items.
pub fn lengthen(argument: &mut Domain) {
    match argument {
        Domain::String(_, lengths) | Domain::List(_, lengths) | Domain::Set(_, lengths) | Domain::Bytes(lengths) => {
            lengths.get_or_insert(ARGUMENT_LENGTHS);
        }
        Domain::Contained(_, inner) => lengthen(inner),
        _ => {}
    }
}

/// Splits the domain that the types give into the part that is drawn at random, and the whole.
///
/// Random integers stay within 32 bits, since most code overflows on wider ones before it does anything else.
pub fn split_off_the_whole_range(drawn: &mut Domain, languages: &[Language]) -> WholeRange {
    let exact = languages.iter().map(|language| &language.exact_ints).min_by_key(|ints| ints.end());
    let ints = exact.cloned().unwrap_or(i64::MIN..=i64::MAX);
    let mut domain = drawn.clone();
    domain.change_all(&mut |part| match part {
        Domain::String(_, lengths) | Domain::List(_, lengths) | Domain::Set(_, lengths) | Domain::Bytes(lengths) => {
            lengths.take_if(|lengths| *lengths == ARGUMENT_LENGTHS);
        }
        Domain::Int(Some(range)) if *range == WIDE_UNSIGNED => *range = 0..=*ints.end(),
        _ => {}
    });
    drawn.change_all(&mut |part| {
        if let Domain::Int(Some(range)) = part
            && *range == WIDE_UNSIGNED
        {
            *range = 0..=u32::MAX.into();
        }
    });
    WholeRange { domain, ints, mixes_languages: languages.len() > 1 }
}

/// Makes every call give the fields for which a class has defaults.
pub fn fill_in_fields(domain: &mut Domain) {
    domain.change_all(&mut |part| {
        let Domain::Record(record) = part else { return };
        for (_, field) in &mut record.fields {
            if record.form != RecordForm::Dict
                && let Domain::Omissible(content) = field
            {
                *field = (**content).clone();
            }
        }
    });
}

/// Narrows `any` to what JavaScript can be given.
pub fn keep_to_json(domain: &mut Domain) {
    if let Domain::Set(key, _) | Domain::Map { key, .. } = domain
        && matches!(**key, Domain::Any)
    {
        **key = Domain::String(None, None);
    }
    match domain {
        Domain::Any => *domain = Domain::json(),
        _ => domain.parts_mut().into_iter().for_each(keep_to_json),
    }
}
