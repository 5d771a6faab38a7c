//! Decides which functions a set of changes calls into question, and where each was before.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use itertools::Itertools;
use nxlab_core::files::sha256;
use nxlab_exec::language::{ItemKind, ParsedFile};

use super::callers::Place;
use super::changes::{Change, Trees, is_in_another_language};

const ID_CHARS: usize = 12;
/// These run whenever their class is tested, and can't be called alone.
const CONSTRUCTORS: [&str; 4] = ["__init__", "__new__", "__post_init__", "constructor"];

/// One line of the report, before anything has run.
pub struct Planned {
    pub place: Place,
    pub presence: Presence,
    /// This is a hash of every change that reaches it, so it is another after any further edit of those.
    pub change_id: String,
    /// These are the changed items that it uses. There are none if it changed itself.
    pub through: Vec<String>,
}

pub enum Presence {
    /// The revision has it too, in this file.
    Both(PathBuf),
    New,
    Removed,
    /// It stands for changes to its file that reach no function, with their names.
    NoFunction(Vec<String>),
    OtherLanguage,
}

/// With `paths`, a function is listed only if it, or a change that reaches it, is under one of them.
pub fn plan(trees: &mut Trees, paths: &[PathBuf]) -> Vec<Planned> {
    let is_wanted = |file: &Path| paths.is_empty() || paths.iter().any(|path| file.starts_with(path));
    let changes = trees.changes();
    let mut causes: BTreeMap<Place, Vec<&Change>> = BTreeMap::new();
    let mut idle: BTreeMap<&Path, Vec<&Change>> = BTreeMap::new();
    for change in &changes {
        let functions = trees.reached_by(change).into_iter().filter(|place| trees.is_callable(place)).collect_vec();
        if functions.is_empty() && !change.is_a_new_import && is_wanted(&change.file) {
            idle.entry(&change.file).or_default().push(change);
        }
        for function in functions {
            causes.entry(function).or_default().push(change);
        }
    }
    causes.retain(|place, changes| is_wanted(&place.file) || changes.iter().any(|change| is_wanted(&change.file)));

    let mut planned = Vec::new();
    for (place, changes) in &causes {
        let has_changed = changes.iter().any(|change| change.file == place.file && change.name == place.name);
        let through = changes.iter().filter(|_| !has_changed).map(|change| match change.name.as_str() {
            "" => change.file.display().to_string(),
            name => name.to_owned(),
        });
        let presence = trees.presence(place);
        planned.push(Planned {
            place: place.clone(),
            presence,
            change_id: id_of(changes),
            through: through.unique().collect(),
        });
    }
    pair_the_moved(&mut planned, trees);
    for (file, changes) in idle {
        let names = changes.iter().map(|change| change.name.clone()).filter(|name| !name.is_empty()).collect();
        planned.push(Planned {
            place: Place { file: file.to_owned(), name: String::new() },
            presence: if is_in_another_language(file) { Presence::OtherLanguage } else { Presence::NoFunction(names) },
            change_id: id_of(&changes),
            through: Vec::new(),
        });
    }
    planned.sort_by(|a, b| a.place.cmp(&b.place));
    planned
}

fn id_of(changes: &[&Change]) -> String {
    sha256(changes.iter().map(|change| &change.digest).sorted().join(" "))[..ID_CHARS].to_owned()
}

/// A function that has left one file and come to another is compared with what it was. Where the old file still
/// imports it, that file's line covers it.
fn pair_the_moved(planned: &mut Vec<Planned>, trees: &mut Trees) {
    let arrivals =
        planned.iter().filter(|it| matches!(it.presence, Presence::New)).map(|it| it.place.clone()).collect_vec();
    for arrival in arrivals {
        let has_left = |other: &Planned| {
            let is_defined = trees.new_file(&other.place.file).is_some_and(|file| defines(&file, &arrival.name));
            other.place.name == arrival.name && other.place.file.extension() == arrival.file.extension() && !is_defined
        };
        let Ok(departure) = planned.iter().positions(has_left).exactly_one() else { continue };
        let Some(position) = planned.iter().position(|other| other.place == arrival) else { continue };
        if !matches!(planned[departure].presence, Presence::Removed) {
            planned.remove(position);
            continue;
        }
        planned[position].presence = Presence::Both(planned[departure].place.file.clone());
        planned.remove(departure);
    }
}

/// Whether the file has a function or a method of this name, or a class that has methods.
fn defines(file: &ParsedFile, name: &str) -> bool {
    file.top_level.items.iter().any(|item| match item.kind {
        ItemKind::Function => item.name == name,
        ItemKind::Method => item.name == name || item.name.split('.').next() == Some(name),
        ItemKind::Class | ItemKind::Import | ItemKind::Other => false,
    })
}

impl Trees<'_> {
    fn is_callable(&mut self, Place { file, name }: &Place) -> bool {
        let is_a_constructor = name.split_once('.').is_some_and(|(_, method)| CONSTRUCTORS.contains(&method));
        !is_a_constructor && [self.old(file), self.new_file(file)].iter().flatten().any(|file| defines(file, name))
    }

    /// A file that only imports the name, or that no longer parses, may have it still.
    fn presence(&mut self, Place { file, name }: &Place) -> Presence {
        let is_imported = |parsed: &ParsedFile| {
            let owner = parsed.top_level.item(name.split('.').next().unwrap_or_default());
            owner.is_some_and(|item| matches!(item.kind, ItemKind::Import | ItemKind::Other))
        };
        let has_it = |parsed: &ParsedFile| defines(parsed, name) || is_imported(parsed);
        let (old, new) = (self.old(file), self.new_file(file));
        let is_broken =
            |new: &ParsedFile| new.top_level.has_error && old.as_ref().is_some_and(|old| !old.top_level.has_error);
        match (old.as_deref().is_some_and(has_it), new.is_some_and(|new| has_it(&new) || is_broken(&new))) {
            (true, true) => Presence::Both(file.clone()),
            (true, false) => Presence::Removed,
            (false, _) => Presence::New,
        }
    }
}
