//! Constants and settings that are given different literal values.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use itertools::Itertools;
use regex::Regex;
use serde::Serialize;

use super::expression;
use super::files::File;

const NUMBER_OR_TEXT: &str = r#"-?\d[\d_]*(?:\.\d+)?|"[^"\n]*"|'[^'\n]*'|(?i:true|false)"#;

/// An indented one belongs to a class or a function, unless it is static.
static CONSTANT: LazyLock<Regex> = LazyLock::new(|| {
    let start = r"^(?:[ \t]+(?:\w+ +)*static +)?(?:[\w()]+ +)*";
    expression(&format!(r"(?m){start}([A-Z][A-Z0-9_]+)(?: *:[^=\n]+)? *= *({NUMBER_OR_TEXT}) *;? *(?:(?://|#).*)?$"))
});
static SETTING: LazyLock<Regex> = LazyLock::new(|| {
    expression(&format!(r#"(?m)^( *)"?([A-Za-z][\w.-]+)"? *[:=] *({NUMBER_OR_TEXT}|[A-Za-z][\w./:-]*) *,? *(?:#.*)?$"#))
});

#[derive(Serialize)]
pub struct Contradiction {
    pub name: String,
    /// Each different value, with the first file that gives it.
    pub values: Vec<(String, String)>,
}

/// With the number of names that were compared.
pub fn find(sources: &[File], settings: &[File]) -> (usize, Vec<Contradiction>) {
    let constants = sources
        .iter()
        .flat_map(|file| CONSTANT.captures_iter(&file.text).map(move |found| (file, found.extract::<2>())))
        // Private text, such as a tag for logging, is each class's own.
        .filter(|(_, (line, [_, value]))| !(line.trim_start().starts_with("private ") && value.starts_with('"')))
        .map(|(file, (_, definition))| (file, definition));
    let settings = settings.iter().flat_map(|file| {
        let found = SETTING.captures_iter(&file.text).map(|found| found.extract::<3>().1);
        // A nested `port` or `size` belongs to whatever stands above it.
        found
            .filter(|[indent, name, _]| indent.is_empty() || is_compound(name))
            .map(move |[_, name, value]| (file, [name, value]))
    });
    let mut definitions: BTreeMap<String, Vec<(&File, &str, String)>> = BTreeMap::new();
    for (file, [name, written]) in constants.chain(settings) {
        let text = written.trim_matches(['"', '\'']);
        let number = text.replace('_', "").parse::<f64>().ok();
        let value = number.map_or_else(|| text.replace("True", "true").replace("False", "false"), |it| it.to_string());
        // Text under one word, such as NAME or URL, is each file's own.
        if number.is_some() || is_compound(name) {
            definitions.entry(name.replace(['_', '-', '.'], "").to_lowercase()).or_default().push((file, name, value));
        }
    }
    let contradiction = |all: &Vec<(&File, &str, String)>| {
        // Two values in one file are alternatives, or belong to different sections, unless the later replaces the earlier.
        let overwrites = |file: &File| file.language == "python" || file.path.ends_with(".env");
        let by_file = all.chunk_by(|a, b| a.0.path == b.0.path);
        let by_file = by_file.filter(|own| overwrites(own[0].0) || own.iter().map(|it| &it.2).all_equal());
        let different = by_file.flatten().unique_by(|(.., value)| value);
        let values = different.map(|(file, _, value)| (value.clone(), file.path.display().to_string())).collect_vec();
        (values.len() > 1).then(|| Contradiction { name: all[0].1.to_owned(), values })
    };
    (definitions.len(), definitions.values().filter_map(contradiction).collect())
}

fn is_compound(name: &str) -> bool {
    name.contains(['_', '-', '.']) || name.chars().tuple_windows().any(|(a, b)| a.is_lowercase() && b.is_uppercase())
}
