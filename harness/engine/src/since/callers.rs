//! Follows a change to everything in the working tree that may run it. It goes by names and imports, and errs towards more.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use itertools::Itertools;
use nxlab_exec::language::{Imported, ItemKind, Language, ParsedFile, mentions};

use super::changes::{Change, Trees};

/// Every method depends on these, and on those that Python calls for it.
const CONSTRUCTORS: [&str; 2] = ["constructor", "new"];

/// A name at the top of a file, or a method there.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Place {
    pub file: PathBuf,
    pub name: String,
}

impl Trees<'_> {
    /// Returns the changed item, and all that use it, directly or not.
    pub fn reached_by(&mut self, change: &Change) -> BTreeSet<Place> {
        let mut reached = BTreeSet::new();
        let mut pending = self.with_its_parts(&change.file, &change.name);
        while let Some(place) = pending.pop() {
            if reached.insert(place.clone()) {
                pending.extend(self.users_in_its_file(&place));
                pending.extend(self.users_elsewhere(&place));
            }
        }
        reached
    }

    /// A change to a class's own body reaches all its methods, and one to a nameless statement all of its file.
    fn with_its_parts(&mut self, file: &Path, name: &str) -> Vec<Place> {
        let mut names = vec![name.to_owned()];
        let is_a_part =
            |other: &str| name.is_empty() || other.strip_prefix(name).is_some_and(|rest| rest.starts_with('.'));
        for parsed in [self.old(file), self.new_file(file)].into_iter().flatten() {
            let items = parsed.top_level.items.iter().filter(|item| item.kind != ItemKind::Import);
            names.extend(items.filter(|item| is_a_part(&item.name)).map(|item| item.name.clone()));
        }
        names.into_iter().map(|name| Place { file: file.to_owned(), name }).collect()
    }

    fn users_in_its_file(&mut self, Place { file, name }: &Place) -> Vec<Place> {
        let Some(parsed) = self.new_file(file) else { return Vec::new() };
        let Some((class, method)) = name.split_once('.') else {
            // Rust's `use module::*` may bring any name.
            let users = users_of(&parsed, |words| words.contains(name) || name == "*");
            return users
                .iter()
                .filter(|user| *user != name)
                .flat_map(|user| self.with_its_parts(file, user))
                .collect();
        };
        let is_used_by_all = CONSTRUCTORS.contains(&method) || method.starts_with("__");
        let users = users_of(&parsed, |words| is_used_by_all || words.contains(method));
        let siblings = users.into_iter().filter(|user| user.split_once('.').is_some_and(|(owner, _)| owner == class));
        siblings.chain([class.to_owned()]).map(|name| Place { file: file.clone(), name }).collect()
    }

    fn users_elsewhere(&mut self, Place { file, name }: &Place) -> Vec<Place> {
        if name.is_empty() || name.contains('.') {
            return Vec::new();
        }
        let language = Language::of_file(file);
        let is_rust = language == Some(Language::RUST);
        let may_use_it = |(other, text): &(&PathBuf, &String)| {
            let may_name_it =
                name == "default" || mentions(text, name) || text.contains("import *") || text.contains("export *");
            *other != file && Language::of_file(other) == language && may_name_it
        };
        let candidates = self.sources.iter().filter(may_use_it).map(|(other, _)| other.clone()).collect_vec();
        let path = self.snapshot.working_tree.join(file);
        let mut users = Vec::new();
        for other in candidates {
            let Some(parsed) = self.new_file(&other) else { continue };
            let mut names = Vec::new();
            if is_rust && crate_of(&path) == crate_of(&self.snapshot.working_tree.join(&other)) {
                names = users_of(&parsed, |words| words.contains(name));
            }
            for (import, _) in parsed.links.iter().filter(|(_, target)| *target == path) {
                match &import.imported {
                    Imported::Name(original) if original == name => {
                        users.push(Place { file: other.clone(), name: import.local.clone() })
                    }
                    Imported::Everything => users.push(Place { file: other.clone(), name: name.clone() }),
                    Imported::Module => {
                        names.extend(users_of(&parsed, |words| words.contains(name) && words.contains(&import.local)))
                    }
                    Imported::Name(_) => {}
                }
            }
            users.extend(names.iter().flat_map(|user| self.with_its_parts(&other, user)));
        }
        users
    }
}

/// Returns the named items whose words pass the test. A nameless statement that only uses a function changes nothing.
fn users_of(file: &ParsedFile, uses_it: impl Fn(&BTreeSet<String>) -> bool) -> Vec<String> {
    let named = file.top_level.items.iter().filter(|item| !item.name.is_empty() && item.name != "__all__");
    named.filter(|item| uses_it(&item.mentions)).map(|item| item.name.clone()).collect()
}

fn crate_of(file: &Path) -> Option<&Path> {
    file.ancestors().find(|folder| folder.join("Cargo.toml").is_file())
}
