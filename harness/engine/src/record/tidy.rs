//! Gives a sheet's fields one spelling, whatever program saved them.

use nxlab_core::error::{Error, Result};
use nxlab_core::text::{is_ambiguous, is_blank, nearest};
use nxlab_stats::Field;
use unicode_normalization::UnicodeNormalization;

use super::Sheet;
use super::dataset::{MANUAL, quoted};

/// Keeps sums of squared counts within 128 bits.
const MAX_COUNT: f64 = 1e12;

/// How the fields of a column are spelt.
#[derive(Clone, Copy, PartialEq)]
pub enum Spelling {
    /// It is compared as it stands, so it is left alone.
    Opaque,
    /// Text that a row can't be without, so `NA` is a name like any other.
    Name,
    Text,
    /// One of these words, in any case.
    Word(&'static [&'static str]),
    WordOrBlank(&'static [&'static str]),
    /// Text in any case.
    Lowercase,
    Count,
    Figure,
    /// Numbers if every field is one, and otherwise text.
    Label,
}

impl Sheet {
    /// Refuses a sheet that lacks a `required` column, or has a field that can't be spelt as its column asks.
    pub fn tidy(&mut self, required: &[&str], spelling_of: impl Fn(&str) -> Spelling) -> Result<()> {
        self.require(required)?;
        for index in 0..self.columns.len() {
            let spelling = spelling_of(&self.columns[index].name);
            if spelling != Spelling::Opaque {
                self.respell(index, spelling)?;
            }
        }
        Ok(())
    }

    fn require(&self, required: &[&str]) -> Result<()> {
        let Some(missing) = required.iter().find(|name| !self.has(name)) else {
            return Ok(());
        };
        let others = self.names().filter(|other| !required.contains(other));
        let advice = match nearest(missing, others) {
            Some(near) => format!("if {} is meant, rename it", quoted(near)),
            None => format!("add it; {MANUAL} describes this file"),
        };
        Err(Error::input(self.header_place(), format!("there is no column `{missing}`"), advice))
    }

    fn respell(&mut self, index: usize, spelling: Spelling) -> Result<()> {
        let column = &mut self.columns[index];
        for (text_index, text) in column.fields.texts_mut().iter_mut().enumerate() {
            match spelling.spell(text) {
                Ok(spelt) => *text = spelt.into(),
                Err(expected) => {
                    let cause = format!("{} is {}, which is not {expected}", column.name, quoted(text));
                    let advice = format!("correct this line; {MANUAL} describes this file");
                    let row = column.fields.first_row_with(text_index);
                    return Err(Error::input(self.place(row), cause, advice));
                }
            }
        }
        if spelling == Spelling::Label {
            shorten_whole_numbers(column.fields.texts_mut());
        }
        Ok(())
    }
}

impl Spelling {
    /// The error says what was expected.
    fn spell(self, raw: &str) -> Result<String, String> {
        let field = tidy_name(raw);
        match self {
            Self::Opaque => Ok(raw.to_owned()),
            Self::Name if field.is_empty() => Err("a name".to_owned()),
            Self::Name => Ok(field),
            Self::Word(words) => spell_word(&field, words),
            _ if is_blank(&field) => Ok(String::new()),
            Self::WordOrBlank(words) => spell_word(&field, words),
            Self::Text | Self::Label => Ok(field),
            Self::Lowercase => Ok(field.to_lowercase()),
            Self::Count => spell_count(&field),
            Self::Figure => spell_figure(&field),
        }
    }
}

/// Spells a field as [`Spelling::Name`] does.
pub(super) fn tidy_name(raw: &str) -> String {
    let name = raw.trim();
    if name.is_ascii() { name.to_owned() } else { name.nfc().collect() }
}

/// Spells a field as [`Spelling::Text`] does.
pub(super) fn tidy_text(raw: &str) -> String {
    let text = tidy_name(raw);
    if is_blank(&text) { String::new() } else { text }
}

fn spell_word(field: &str, words: &[&str]) -> Result<String, String> {
    match words.iter().find(|word| word.eq_ignore_ascii_case(field)) {
        Some(&word) => Ok(word.to_owned()),
        None => Err(format!("one of `{}`", words.join("`, `"))),
    }
}

fn spell_count(field: &str) -> Result<String, String> {
    if is_ambiguous(field) {
        return Err("a plain whole number: write it without a thousands separator or decimals".to_owned());
    }
    match finite_number(field) {
        Some(count) if count.fract() == 0.0 && (0.0..=MAX_COUNT).contains(&count) => Ok((count as u64).to_string()),
        _ => Err("a whole number from 0 to 10^12".to_owned()),
    }
}

fn spell_figure(field: &str) -> Result<String, String> {
    let figure = finite_number(field).ok_or("a number")?;
    // Adding zero turns −0 into 0.
    Ok((figure + 0.0).to_string())
}

fn finite_number(field: &str) -> Option<f64> {
    let number: f64 = field.replace(',', ".").parse().ok()?;
    number.is_finite().then_some(number)
}

/// pandas writes a column of whole numbers as `1.0` once it has a gap. A column with any text is left alone.
fn shorten_whole_numbers(fields: &mut [Box<str>]) {
    fn short(field: &str) -> &str {
        match field.strip_suffix(".0") {
            Some(whole) if !whole.is_empty() => whole,
            _ => field,
        }
    }
    if fields.iter().all(|field| Field::of_text(short(field)).fits_among_numbers()) {
        for field in fields {
            *field = short(field).into();
        }
    }
}
