//! Strings of a few kinds of character, of words, of the code's own constants, or nearly equal to an earlier one.

use itertools::Itertools;
use nxlab_core::problem::{Lengths, Pattern};
use nxlab_core::value::Value;
use rand::RngExt;
use rand::seq::{IndexedRandom, IteratorRandom};

use super::ShapedDrawer;
use super::matching::matching_text;

const ALPHABETS: [&str; 12] = [
    "ab",
    "abc",
    "abAB ",
    "01",
    "0123456789",
    "abcdefghijklmnopqrstuvwxyz",
    "abcdefghijklmnopqrstuvwxyz",
    "ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789",
    "aeiouybcdzAEIOUYBCDZ",
    "abcxyzABCXYZ0129 .,-_!?",
    " !\"#$%&'()*+,-./0189:;<=>?@AZ[\\]^_`az{|}~",
    // These have white space, digits and changes of case that ASCII lacks, a combining mark, and each width of UTF-8.
    "aA1 \t\n\r\0\u{1f}\u{7f}\u{80}\u{a0}\u{ff}éÉßİǅΣ²٣\u{301}\u{200d}\u{2028}中😀",
];
const SEPARATORS: [&str; 14] = [" ", " ", " ", " ", " ", "  ", ", ", ",", ".", "-", "_", "/", "\n", "\t"];

impl ShapedDrawer {
    pub(super) fn text(&mut self, pattern: Option<&Pattern>, lengths: &Lengths) -> String {
        let length = self.length(lengths);
        let mut characters = match pattern {
            Some(pattern) => self.text_of_a_pattern(pattern, length),
            None => self.structured_text().map_or_else(|| self.characters(length), |text| text.chars().collect()),
        };
        if pattern.is_none() {
            let (min, max) = lengths.clone().unwrap_or(self.space.lengths.clone()).into_inner();
            characters.extend(self.characters(min.saturating_sub(characters.len())));
            characters.truncate(max);
        }
        characters.into_iter().collect()
    }

    pub(super) fn bytes(&mut self, lengths: &Lengths) -> Vec<u8> {
        if self.chance(50) {
            return self.text(None, lengths).chars().map(|character| character as u8).collect();
        }
        let mut bytes = (0..self.length(lengths)).map(|_| self.byte()).collect_vec();
        self.arrange(&mut bytes);
        bytes
    }

    pub fn byte(&mut self) -> u8 {
        match self.generator.random_range(0..4) {
            0 => self.one_of(&[0, 0, 1, 0x7f, 0x80, 0xff]),
            1 => self.generator.random(),
            _ => self.character() as u8,
        }
    }

    /// Returns a character of the input's alphabet, or now and then one that the code names.
    pub fn character(&mut self) -> char {
        let generator = &mut self.generator;
        // Code that takes `ord` of a character names it by its code.
        let named = match generator.random_range(0..20) {
            0 | 1 => self.constants.text(generator).and_then(|text| text.chars().choose(generator)),
            2 if self.style.is_wide => {
                let code =
                    self.constants.int(generator).map(|code| code.saturating_add(generator.random_range(-1..=1)));
                code.and_then(|code| char::from_u32(code.try_into().ok()?))
            }
            3 if self.style.is_wide => {
                char::from_u32(generator.random_range(0..0x11_0000) >> generator.random_range(0..12))
            }
            _ => None,
        };
        // A third of the inputs take their alphabet from the code, if it has one.
        let choice = self.style.alphabet;
        let of_the_code = if choice.is_multiple_of(3) { self.constants.alphabet(choice / 3) } else { None };
        let alphabet = of_the_code.unwrap_or(ALPHABETS[choice / 3 % ALPHABETS.len()]);
        let any = alphabet.chars().nth(generator.random_range(..alphabet.chars().count())).unwrap_or('a');
        named.unwrap_or(any)
    }

    /// Returns a short run of text that belongs together: a constant, a match of a pattern, a number or a word.
    pub fn token(&mut self) -> String {
        let from_the_code = match self.generator.random_range(0..10) {
            ..5 => self.constants.text(&mut self.generator).map(str::to_owned),
            5 => self.match_of_a_constant(),
            _ => None,
        };
        match (from_the_code, self.generator.random_range(0..10)) {
            (Some(token), 0) => token.to_uppercase(),
            (Some(token), _) => token,
            (None, ..3) => self.number_text(),
            (None, 3) => self.one_of(&SEPARATORS).to_owned(),
            (None, _) => self.word(),
        }
    }

    /// Makes one small change, such as a slip of the finger would.
    pub fn edit<T: Clone>(&mut self, items: &mut Vec<T>, new_item: T) {
        if items.is_empty() {
            return items.push(new_item);
        }
        let at = self.generator.random_range(..items.len());
        match self.generator.random_range(0..6) {
            0 => items[at] = new_item,
            1 => items.insert(at, new_item),
            2 => items.push(new_item),
            3 => items.insert(at, items[at].clone()),
            4 => items.swap(at, at.saturating_sub(1)),
            _ => drop(items.remove(at)),
        }
    }

    fn text_of_a_pattern(&mut self, pattern: &Pattern, length: usize) -> Vec<char> {
        let drawn = matching_text(&pattern.syntax, length, &mut self.generator).chars().collect_vec();
        let mut shaped = match self.structured_text() {
            Some(text) => text.chars().collect(),
            None => drawn.clone(),
        };
        self.arrange(&mut shaped);
        if pattern.matches(&String::from_iter(&shaped)) { shaped } else { drawn }
    }

    fn structured_text(&mut self) -> Option<String> {
        let count = self.one_of(&[1, 1, 2, 2, 3, 3, 4, 6, 10]);
        match self.generator.random_range(0..100) {
            ..15 => self.near_an_earlier_text(),
            15..40 if self.constants.has_texts() => Some((0..count).map(|_| self.token()).collect()),
            40..48 => self.match_of_a_constant(),
            48..53 => Some(self.number_text()),
            53..68 if self.depth == 0 => {
                let mut words =
                    (0..count).map(|_| if self.chance(30) { self.token() } else { self.word() }).collect_vec();
                self.arrange(&mut words);
                Some(words.join(self.one_of(&SEPARATORS)))
            }
            _ => None,
        }
    }

    fn characters(&mut self, length: usize) -> Vec<char> {
        let mut characters = (0..length).map(|_| self.character()).collect_vec();
        self.arrange(&mut characters);
        characters
    }

    fn word(&mut self) -> String {
        let length = self.generator.random_range(1..=6);
        self.characters(length).into_iter().collect()
    }

    fn number_text(&mut self) -> String {
        match self.generator.random_range(0..8) {
            0 => format!("{:?}", self.float(None)),
            1 => format!("{}.{}0", self.small_int(), self.generator.random_range(0..10)),
            2 => format!("{:02}", self.small_int()),
            _ => self.int(&(i64::MIN..=i64::MAX)).to_string(),
        }
    }

    fn match_of_a_constant(&mut self) -> Option<String> {
        let repeats = self.one_of(&[1, 2, 3, 8]);
        Some(matching_text(self.constants.pattern(&mut self.generator)?, repeats, &mut self.generator))
    }

    fn near_an_earlier_text(&mut self) -> Option<String> {
        let Value::String(earlier) = self.earlier.choose(&mut self.generator)? else { return None };
        let mut characters = earlier.chars().collect_vec();
        let [first, second] = [(); 2].map(|()| self.generator.random_range(..=characters.len()));
        match self.generator.random_range(0..10) {
            0 | 1 => {}
            2 => characters.reverse(),
            3 => characters.rotate_left(first),
            4 => characters = characters[first.min(second)..first.max(second)].to_vec(),
            5 => characters.iter_mut().skip(first).take(second + 1).for_each(char::make_ascii_uppercase),
            _ => {
                let new_character = self.character();
                self.edit(&mut characters, new_character);
            }
        }
        Some(characters.into_iter().collect())
    }
}
