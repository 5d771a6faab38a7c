//! Constants and settings that are given different literal values.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use itertools::Itertools;
use regex::Regex;
use serde::Serialize;

use super::compiled;
use super::files::ScannedFile;

const NUMBER_OR_TEXT: &str = r#"-?\d[\d_]*(?:\.\d+)?|"[^"\n]*"|'[^'\n]*'|(?i:true|false)"#;

/// An indented constant belongs to a class or a function, unless it is static.
static CONSTANT: LazyLock<Regex> = LazyLock::new(|| {
    let start = r"^(?:[ \t]+(?:\w+ +)*static +)?(?:[\w()]+ +)*";
    compiled(&format!(r"(?m){start}([A-Z][A-Z0-9_]+)(?: *:[^=\n]+)? *= *({NUMBER_OR_TEXT}) *;? *(?:(?://|#).*)?$"))
});
static SETTING: LazyLock<Regex> = LazyLock::new(|| {
    compiled(&format!(r#"(?m)^( *)"?([A-Za-z][\w.-]+)"? *[:=] *({NUMBER_OR_TEXT}|[A-Za-z][\w./:-]*) *,? *(?:#.*)?$"#))
});

#[derive(Serialize)]
pub struct Contradiction {
    pub name: String,
    /// Each different value, with the first file that gives it.
    pub values: Vec<(String, String)>,
}

/// One place where a name is given a literal value.
struct LiteralDefinition<'a> {
    file: &'a ScannedFile,
    name: &'a str,
    /// The value is normalised, so that equal values have equal text.
    value: String,
}

/// A repository's constants and settings. Names that differ only in case and separators count as one.
#[derive(Default)]
pub struct Definitions<'a> {
    by_name: BTreeMap<String, Vec<LiteralDefinition<'a>>>,
}

impl<'a> Definitions<'a> {
    pub fn find(sources: &'a [ScannedFile], settings: &'a [ScannedFile]) -> Self {
        let mut definitions = Self::default();
        for file in sources {
            for found in CONSTANT.captures_iter(&file.text) {
                let (line, [name, value]) = found.extract();
                // Private text, such as a tag for logging, is meant to differ from class to class.
                let is_private_text = line.trim_start().starts_with("private ") && value.starts_with('"');
                if !is_private_text {
                    definitions.add(file, name, value);
                }
            }
        }
        for file in settings {
            for found in SETTING.captures_iter(&file.text) {
                let (_, [indent, name, value]) = found.extract();
                // A nested `port` or `size` belongs to whatever stands above it.
                if indent.is_empty() || is_compound(name) {
                    definitions.add(file, name, value);
                }
            }
        }
        definitions
    }

    /// How many names are compared.
    pub fn names(&self) -> usize {
        self.by_name.len()
    }

    pub fn contradictions(&self) -> Vec<Contradiction> {
        self.by_name.values().filter_map(|definitions| contradiction(definitions)).collect()
    }

    fn add(&mut self, file: &'a ScannedFile, name: &'a str, written: &str) {
        let text = written.trim_matches(['"', '\'']);
        let value = match text.replace('_', "").parse::<f64>() {
            Ok(number) => number.to_string(),
            Err(_) if is_compound(name) => text.replace("True", "true").replace("False", "false"),
            // Text under one word, such as NAME or URL, is meant to differ from file to file.
            Err(_) => return,
        };
        let key = name.replace(['_', '-', '.'], "").to_lowercase();
        self.by_name.entry(key).or_default().push(LiteralDefinition { file, name, value });
    }
}

/// `definitions` are those of one name, in order of file.
fn contradiction(definitions: &[LiteralDefinition]) -> Option<Contradiction> {
    let values = definitions
        .chunk_by(|a, b| a.file.path == b.file.path)
        .filter(|in_one_file| !are_alternatives(in_one_file))
        .flatten()
        .unique_by(|definition| &definition.value)
        .map(|definition| (definition.value.clone(), definition.file.path.display().to_string()))
        .collect_vec();
    if values.len() < 2 {
        return None;
    }
    Some(Contradiction { name: definitions[0].name.to_owned(), values })
}

/// Two values in one file are alternatives, or belong to different sections, unless the later replaces the earlier.
fn are_alternatives(in_one_file: &[LiteralDefinition]) -> bool {
    let file = in_one_file[0].file;
    let later_replaces_earlier = file.language == "python" || file.path.ends_with(".env");
    !later_replaces_earlier && !in_one_file.iter().map(|definition| &definition.value).all_equal()
}

/// Whether a name has several words.
fn is_compound(name: &str) -> bool {
    name.contains(['_', '-', '.']) || name.chars().tuple_windows().any(|(a, b)| a.is_lowercase() && b.is_uppercase())
}
