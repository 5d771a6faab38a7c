//! Gives a matrix's fields one spelling, whatever program saved them.

use nxlab_core::error::{Error, Result};
use nxlab_core::text::{is_ambiguous, is_blank, nearest};
use nxlab_table::{Column, Kind, Sheet};
use unicode_normalization::UnicodeNormalization;

use super::{MANUAL, quoted};

/// Keeps sums of squared counts within 128 bits.
const MAX_INPUTS: f64 = 1e12;

pub enum Rule {
    /// Compared as it stands, so it is left alone.
    Opaque,
    /// Text that a row can't be without, so `NA` is a name like any other.
    Name,
    Text,
    /// One of these, in any case.
    Word(&'static [&'static str]),
    WordOrBlank(&'static [&'static str]),
    /// Text in any case.
    Lowercase,
    Count,
    Figure,
    /// Numbers if every field is one, and otherwise text.
    Label,
}

pub fn tidy(sheet: &mut Sheet, required: &[&str], rule: impl Fn(&str) -> Rule) -> Result<()> {
    if let Some(name) = required.iter().find(|name| sheet.table.column(name).is_none()) {
        let others = sheet.table.names().filter(|other| !required.contains(other));
        let advice = match nearest(name, others) {
            Some(near) => format!("if {} is meant, rename it", quoted(near)),
            None => format!("add it; {MANUAL} describes this file"),
        };
        return Err(Error::input(sheet.header_place(), format!("there is no column `{name}`"), advice));
    }
    let mut columns = std::mem::take(&mut sheet.table.columns);
    for column in &mut columns {
        let rule = rule(&column.name);
        for (row, field) in column.fields.iter_mut().enumerate() {
            *field = rule.spell(field).map_err(|expected| {
                let fault = format!("{} is {}, which is not {expected}", column.name, quoted(field));
                Error::input(sheet.place(row), fault, format!("correct this line; {MANUAL} describes this file"))
            })?;
        }
        column.kind = match rule {
            Rule::Count => Kind::Number,
            Rule::Figure => Kind::Figure,
            Rule::Label => label_kind(column),
            _ => Kind::Text,
        };
    }
    sheet.table.columns = columns;
    Ok(())
}

impl Rule {
    /// The error says what was expected.
    fn spell(&self, raw: &str) -> Result<String, String> {
        let field = &*raw.trim().nfc().collect::<String>();
        let number = || field.replace(',', ".").parse::<f64>().ok().filter(|number| number.is_finite());
        Ok(match self {
            Self::Opaque => raw.to_owned(),
            Self::Name if field.is_empty() => return Err("a name".to_owned()),
            Self::Name => field.to_owned(),
            Self::WordOrBlank(_) if is_blank(field) => String::new(),
            Self::Word(words) | Self::WordOrBlank(words) => {
                let word = words.iter().find(|word| word.eq_ignore_ascii_case(field));
                word.ok_or_else(|| format!("one of `{}`", words.join("`, `")))?.to_string()
            }
            _ if is_blank(field) => String::new(),
            Self::Text | Self::Label => field.to_owned(),
            Self::Lowercase => field.to_lowercase(),
            Self::Count if is_ambiguous(field) => {
                return Err("a plain whole number: write it without a thousands separator or decimals".to_owned());
            }
            Self::Count => {
                let count = number().filter(|count| count.fract() == 0.0 && (0.0..=MAX_INPUTS).contains(count));
                (count.ok_or("a whole number from 0 to 10^12")? as u64).to_string()
            }
            Self::Figure => (number().ok_or("a number")? + 0.0).to_string(),
        })
    }
}

/// pandas writes a column of whole numbers as `1.0` once it has a gap. `3.10` and `007` stay text.
fn label_kind(column: &mut Column) -> Kind {
    let plain = |field: &String| {
        let short = field.strip_suffix(".0").unwrap_or(field);
        let is_plain = short.parse::<f64>().is_ok_and(|number| number.is_finite() && number.to_string() == short);
        (is_plain || field.is_empty()).then(|| short.to_owned())
    };
    column.fields.iter().map(plain).collect::<Option<_>>().map_or(Kind::Text, |fields| {
        column.fields = fields;
        Kind::Number
    })
}
