//! Draws a string that a regular expression matches, leaving aside its anchors.

use rand::RngExt;
use rand::rngs::ChaCha8Rng;
use rand::seq::IndexedRandom;
use regex_syntax::hir::{Class, ClassUnicode, Hir, HirKind};

/// Nested repetitions stop once the text is this long.
const MAX_BYTES: usize = 4096;

/// An open repetition, such as `*`, is taken about `repeats` times.
pub fn matching_text(pattern: &Hir, repeats: usize, generator: &mut ChaCha8Rng) -> String {
    let mut text = String::new();
    append(pattern, repeats, generator, &mut text);
    text
}

fn append(pattern: &Hir, repeats: usize, generator: &mut ChaCha8Rng, text: &mut String) {
    match pattern.kind() {
        _ if text.len() > MAX_BYTES => {}
        HirKind::Empty | HirKind::Look(_) => {}
        HirKind::Literal(literal) => *text += &String::from_utf8_lossy(&literal.0),
        HirKind::Class(Class::Unicode(class)) => text.extend(member_of(class, generator)),
        HirKind::Class(Class::Bytes(class)) => {
            text.extend(class.to_unicode_class().and_then(|class| member_of(&class, generator)))
        }
        HirKind::Capture(group) => append(&group.sub, repeats, generator, text),
        HirKind::Concat(parts) => parts.iter().for_each(|part| append(part, repeats, generator, text)),
        HirKind::Alternation(choices) => {
            append(&choices[generator.random_range(..choices.len())], repeats, generator, text)
        }
        HirKind::Repetition(repeated) => {
            let min = repeated.min as usize;
            let count = match repeated.max.map(|max| max as usize) {
                Some(max) if generator.random() => generator.random_range(min..=max),
                None if generator.random_ratio(1, 4) => min,
                max => repeats.clamp(min, max.unwrap_or(usize::MAX)),
            };
            for _ in 0..count.min(MAX_BYTES) {
                append(&repeated.sub, repeats.min(3), generator, text);
            }
        }
    }
}

/// Mostly takes printable ASCII, and often the end of a range, where a class that is written out by hand goes wrong.
fn member_of(class: &ClassUnicode, generator: &mut ChaCha8Rng) -> Option<char> {
    let is_plain = generator.random_ratio(9, 10);
    let ranges = class.ranges().iter().map(|range| (range.start(), range.end()));
    let printable =
        ranges.clone().map(|(start, end)| (start.max(' '), end.min('~'))).filter(|(start, end)| start <= end);
    let mut candidates: Vec<(char, char)> = printable.collect();
    if candidates.is_empty() || !is_plain {
        candidates = ranges.collect();
    }
    let &(start, end) = candidates.choose(generator)?;
    Some(match generator.random_range(0..6) {
        0 => start,
        1 => end,
        _ => generator.random_range(start..=end),
    })
}
