//! Bends the fuzzer's text to a pattern.

use std::iter::Peekable;
use std::ops::RangeInclusive;
use std::str::Chars;

use regex_syntax::hir::{Class, Hir, HirKind};

/// Makes a string that matches `syntax`, keeping the characters of `given` wherever they fit.
pub fn matching_text(syntax: &Hir, given: &str) -> String {
    let mut writer = PatternWriter { given: given.chars().peekable(), text: String::new() };
    writer.follow(syntax);
    writer.text
}

struct PatternWriter<'a> {
    /// These characters are kept where they fit, and also make each choice that the pattern leaves.
    given: Peekable<Chars<'a>>,
    text: String,
}

impl PatternWriter<'_> {
    fn follow(&mut self, syntax: &Hir) {
        match syntax.kind() {
            HirKind::Empty | HirKind::Look(_) => {}
            HirKind::Literal(literal) => {
                for needed in String::from_utf8_lossy(&literal.0).chars() {
                    self.given.next_if_eq(&needed);
                    self.text.push(needed);
                }
            }
            HirKind::Class(class) => {
                let wanted = self.given.next().unwrap_or_default();
                self.text.extend(member_for(class, wanted));
            }
            HirKind::Capture(group) => self.follow(&group.sub),
            HirKind::Concat(parts) => {
                for part in parts {
                    self.follow(part);
                }
            }
            HirKind::Alternation(choices) => {
                let choice = self.given.next().unwrap_or_default() as usize % choices.len();
                self.follow(&choices[choice]);
            }
            HirKind::Repetition(repeated) => {
                for count in 0..repeated.max.unwrap_or(u32::MAX) {
                    if count >= repeated.min && !self.repeats_again(&repeated.sub) {
                        break;
                    }
                    self.follow(&repeated.sub);
                }
            }
        }
    }

    fn repeats_again(&mut self, repeated: &Hir) -> bool {
        match repeated.kind() {
            HirKind::Class(class) => self.given.peek().is_some_and(|&next| holds(class, next) || !next.is_ascii()),
            _ => self.given.next().is_some_and(|next| !(next as u32).is_multiple_of(4)),
        }
    }
}

/// The character itself if the class holds it, or else the member that its code picks.
fn member_for(class: &Class, wanted: char) -> Option<char> {
    if holds(class, wanted) {
        return Some(wanted);
    }
    let count = members(class).take(256).count().max(1);
    members(class).nth(wanted as usize % count)
}

fn ranges(class: &Class) -> Box<dyn Iterator<Item = RangeInclusive<char>> + '_> {
    match class {
        Class::Unicode(class) => Box::new(class.iter().map(|range| range.start()..=range.end())),
        Class::Bytes(class) => Box::new(class.iter().map(|range| range.start().into()..=range.end().into())),
    }
}

fn members(class: &Class) -> impl Iterator<Item = char> {
    ranges(class).flatten()
}

fn holds(class: &Class, character: char) -> bool {
    ranges(class).any(|range| range.contains(&character))
}
