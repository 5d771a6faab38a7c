//! Gathers the source of the types that a script imports from its project, so that its hints can be read.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::ModuleReader;
use crate::language::syntax::words;
use crate::language::{Import, Imported, ItemKind, Language};

/// A file that needs more than this has types too tangled to draw.
const MAX_BYTES: usize = 256 << 10;

impl ModuleReader {
    /// Follows each name that could be a type's to its definition, and then the names in that.
    pub(super) fn declarations_for(&mut self, path: &Path) -> String {
        let Some(file) = self.parse(path) else { return String::new() };
        let is_python = Language::of_file(path) != Some(Language::JAVASCRIPT);
        let mut pending = type_names(&file.text.content, path);
        let mut seen = BTreeSet::new();
        let mut found = Vec::new();
        while let Some((place, name)) = pending.pop() {
            let Some(file) = self.parse(&place).filter(|_| seen.insert((place.clone(), name.clone()))) else {
                continue;
            };
            let definition = file.top_level.item(&name).filter(|item| item.kind != ItemKind::Import);
            if let Some(item) = definition {
                let may_be_a_type = item.kind == ItemKind::Class || (is_python && item.kind == ItemKind::Other);
                if may_be_a_type && place != path {
                    found.push(item.text.clone());
                    pending.extend(type_names(&item.text, &place));
                }
                continue;
            }
            for (import, target) in &file.links {
                match &import.imported {
                    Imported::Name(original) if import.local == name => {
                        if *original != name {
                            found.push(format!("{}{name} = {original}", if is_python { "" } else { "type " }));
                        }
                        pending.push((target.clone(), original.clone()));
                    }
                    Imported::Module if !file.text.content.contains(&format!("{}.{name}", spelling_of(import))) => {}
                    Imported::Module | Imported::Everything => pending.push((target.clone(), name.clone())),
                    Imported::Name(_) => {}
                }
            }
        }
        let mut bytes = 0;
        found.retain(|text| {
            bytes += text.len();
            bytes <= MAX_BYTES
        });
        found.into_iter().map(|text| text + "\n").collect()
    }
}

/// Returns the name by which a file speaks of a module that it imports whole.
fn spelling_of(import: &Import) -> &str {
    let is_dotted = import.module.starts_with(&format!("{}.", import.local));
    if is_dotted { &import.module } else { &import.local }
}

/// By convention a type's name starts with a capital.
fn type_names(text: &str, place: &Path) -> Vec<(PathBuf, String)> {
    let names: BTreeSet<&str> =
        words(text).filter(|it| it.trim_start_matches('_').starts_with(char::is_uppercase)).collect();
    names.into_iter().map(|name| (place.to_owned(), name.to_owned())).collect()
}
