//! The constants of the code under test, sorted by what they can be used for.

use std::sync::LazyLock;

use indexmap::IndexSet;
use itertools::Itertools;
use nxlab_core::value::{Float, Value};
use nxlab_exec::language::regex;
use rand::RngExt;
use rand::rngs::ChaCha8Rng;
use regex::Regex;
use regex_syntax::hir::Hir;

/// A longer string is only taken apart.
const MAX_TEXT_BYTES: usize = 200;
const MAX_PATTERN_BYTES: usize = 4096;
/// Of each kind, so many are kept.
const MAX_KEPT: usize = 20_000;
/// The characters of all the strings together serve as an alphabet only if they are this few.
const MAX_JOINT_ALPHABET: usize = 24;

static SIGN_OF_A_PATTERN: LazyLock<Regex> = LazyLock::new(|| regex(r"\\[dwsb.]|\[.+\]|\(.+\)|\.[*+]|^\^|\$$"));
/// The `regex` crate has neither look-around nor back references, and a draw can do without them.
static UNSUPPORTED_SYNTAX: LazyLock<Regex> = LazyLock::new(|| regex(r"\(\?<?[=!][^()]*\)|\\[1-9Z]"));

#[derive(Default)]
pub struct Constants {
    ints: Pool<i64>,
    floats: Pool<Float>,
    texts: Pool<String>,
    alphabets: Vec<String>,
    patterns: Vec<Hir>,
}

/// Its first `telling` items are those that some version lacks, and so are the likeliest to tell versions apart.
struct Pool<T> {
    items: IndexSet<T>,
    telling: usize,
}

impl<T> Default for Pool<T> {
    fn default() -> Self {
        Self { items: IndexSet::new(), telling: 0 }
    }
}

impl<T: std::hash::Hash + Eq> Pool<T> {
    fn add(&mut self, item: T) {
        if self.items.len() < MAX_KEPT {
            self.items.insert(item);
        }
    }

    fn choose(&self, generator: &mut ChaCha8Rng) -> Option<&T> {
        if self.items.is_empty() {
            return None;
        }
        let among = if self.telling > 0 && generator.random_ratio(1, 3) { self.telling } else { self.items.len() };
        self.items.get_index(generator.random_range(..among))
    }
}

impl Constants {
    /// There is one list of constants for each version.
    pub fn of_versions(by_version: &[Vec<Value>]) -> Self {
        let versions_with = by_version.iter().flatten().counts();
        let all = by_version.iter().flatten().unique();
        let (shared, telling): (Vec<_>, Vec<_>) = all.partition(|value| versions_with[value] >= by_version.len());
        let mut constants = Self::default();
        telling.into_iter().for_each(|value| constants.add_written(value));
        constants.ints.telling = constants.ints.items.len();
        constants.floats.telling = constants.floats.items.len();
        constants.texts.telling = constants.texts.items.len();
        shared.into_iter().for_each(|value| constants.add_written(value));

        let short_texts = constants.texts.items.iter().filter(|text| text.len() <= 2);
        let joint: String = short_texts.flat_map(|text| text.chars()).unique().collect();
        if (1..=MAX_JOINT_ALPHABET).contains(&joint.chars().count()) {
            constants.alphabets.extend([format!("{joint}a1"), joint.clone(), joint]);
        }
        constants
    }

    /// Adds a value that the code has compared with something.
    pub fn add(&mut self, value: &Value) {
        match value {
            Value::Int(number) => self.ints.add(*number),
            Value::Float(number) => self.floats.add(*number),
            Value::String(text) if (1..=MAX_TEXT_BYTES).contains(&text.len()) => self.texts.add(text.clone()),
            Value::Bytes(bytes) => self.add(&Value::String(bytes.iter().copied().map(char::from).collect())),
            _ => value.parts().into_iter().for_each(|part| self.add(part)),
        }
    }

    fn add_written(&mut self, value: &Value) {
        self.add(value);
        let text = match value {
            Value::String(text) => text.clone(),
            Value::Bytes(bytes) => bytes.iter().copied().map(char::from).collect(),
            _ => return,
        };
        // A table may be written as one string, and a format or a pattern holds the words that it looks for.
        for word in text.split(|character: char| !character.is_alphanumeric()) {
            self.add(&Value::String(word.to_owned()));
            if let Ok(number) = word.parse() {
                self.ints.add(number);
            }
        }
        if let Some(pattern) = as_a_pattern(&text) {
            self.patterns.push(pattern);
        } else if text.chars().count() >= 2 && text.chars().all_unique() {
            self.alphabets.push(text);
        }
    }

    pub(super) fn int(&self, generator: &mut ChaCha8Rng) -> Option<i64> {
        self.ints.choose(generator).copied()
    }

    pub(super) fn float(&self, generator: &mut ChaCha8Rng) -> Option<f64> {
        Some(self.floats.choose(generator)?.0)
    }

    pub(super) fn text(&self, generator: &mut ChaCha8Rng) -> Option<&str> {
        self.texts.choose(generator).map(String::as_str)
    }

    pub(super) fn pattern(&self, generator: &mut ChaCha8Rng) -> Option<&Hir> {
        self.patterns.get(generator.random_range(..self.patterns.len().max(1)))
    }

    /// Any number picks one, if there are any.
    pub(super) fn alphabet(&self, choice: usize) -> Option<&str> {
        Some(&self.alphabets[choice.checked_rem(self.alphabets.len())?])
    }

    pub(super) fn has_texts(&self) -> bool {
        !self.texts.items.is_empty()
    }

    /// Whether the code speaks of floats that are not finite.
    pub fn has_nan(&self) -> bool {
        self.floats.items.contains(&Float(f64::NAN))
    }
}

fn as_a_pattern(text: &str) -> Option<Hir> {
    if text.len() > MAX_PATTERN_BYTES || !SIGN_OF_A_PATTERN.is_match(text) {
        return None;
    }
    // A pattern on several lines is laid out for people.
    let flags = if text.contains('\n') { "(?x)" } else { "" };
    regex_syntax::parse(&format!("{flags}{}", UNSUPPORTED_SYNTAX.replace_all(text, ""))).ok()
}
