//! What differs between a revision and the working tree, item by item.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use itertools::Itertools;
use nxlab_core::error::Result;
use nxlab_core::files::sha256;
use nxlab_core::text::Text;
use nxlab_exec::language::{ItemKind, Language, ModuleReader, ParsedFile, Snapshot, is_a_test_file};

/// A change to one of these is code that nxlab can't run.
const OTHER_LANGUAGES: &str = "c cc cpp h hpp pyx pxd go java kt scala cs rb php swift jsx tsx vue svelte";
/// These hold other people's code.
const PACKAGE_FOLDERS: [&str; 2] = ["node_modules", "site-packages"];
/// Files whose paths end so only declare types, or set up a tool.
const NOT_THE_PRODUCT: &str =
    ".d.ts .d.mts .d.cts /setup.py /noxfile.py /conf.py .config.js .config.mjs .config.cjs .config.ts";

/// One item that was added, removed or changed.
pub struct Change {
    /// Every path here counts from the top of the repository.
    pub file: PathBuf,
    /// It is empty for a statement that defines nothing, and for a file that can't be read.
    pub name: String,
    /// This is a hash of its old and its new code.
    pub digest: String,
    /// An import that is only added changes nothing unless a function uses it.
    pub is_a_new_import: bool,
}

/// The two trees, whose files are parsed when they are first needed.
pub struct Trees<'a> {
    pub snapshot: Arc<Snapshot>,
    pub reader: &'a mut ModuleReader,
    /// This has the text of each source file of the product in the working tree.
    pub sources: BTreeMap<PathBuf, String>,
    paths: BTreeSet<PathBuf>,
}

impl<'a> Trees<'a> {
    pub fn new(snapshot: Arc<Snapshot>, reader: &'a mut ModuleReader) -> Result<Self> {
        let mut paths: BTreeSet<PathBuf> =
            snapshot.working_files()?.into_iter().chain(snapshot.files.clone()).collect();
        paths.retain(|path| is_of_the_product(path));
        let text_of =
            |path: &PathBuf| Some((path.clone(), Text::read(&snapshot.working_tree.join(path)).ok()??.content));
        let sources = paths.iter().filter(|path| Language::of_file(path).is_some()).filter_map(text_of).collect();
        Ok(Self { snapshot, reader, sources, paths })
    }

    pub fn old(&mut self, file: &Path) -> Option<Arc<ParsedFile>> {
        self.reader.parse(&self.snapshot.root.join(file))
    }

    pub fn new_file(&mut self, file: &Path) -> Option<Arc<ParsedFile>> {
        self.reader.parse(&self.snapshot.working_tree.join(file))
    }

    pub fn changes(&mut self) -> Vec<Change> {
        let mut changes = Vec::new();
        for file in self.paths.clone() {
            let [old, new] = [&self.snapshot.root, &self.snapshot.working_tree].map(|top| content_of(&top.join(&file)));
            if old == new {
                continue;
            }
            let digest = sha256([&old, &new].map(|content| sha256(content.as_deref().unwrap_or_default())).concat());
            let (old_items, new_items) = (self.old(&file), self.new_file(&file));
            let is_unreadable = old.is_some() != old_items.is_some() || new.is_some() != new_items.is_some();
            match Language::of_file(&file) {
                Some(_) if !is_unreadable => {
                    changes.extend(changed_items(&file, old_items.as_deref(), new_items.as_deref()))
                }
                None if !is_in_another_language(&file) => changes.extend(self.readers_of(&file, &digest)),
                _ => changes.push(Change { file, name: String::new(), digest, is_a_new_import: false }),
            }
        }
        changes
    }

    /// A change to a data file counts as one to each item that names it.
    fn readers_of(&mut self, data_file: &Path, digest: &str) -> Vec<Change> {
        let name = data_file.file_name().unwrap_or_default().to_string_lossy();
        let quoted = ['"', '\'', '`'].map(|quote| format!("{name}{quote}"));
        let names_it = |text: &str| quoted.iter().any(|name| text.contains(name));
        let files = self.sources.iter().filter(|(_, text)| names_it(text)).map(|(file, _)| file.clone()).collect_vec();
        let mut changes = Vec::new();
        for file in files {
            let Some(parsed) = self.new_file(&file) else { continue };
            let items = parsed.top_level.items.iter().filter(|item| names_it(&item.text)).map(|item| &item.name);
            let imports =
                parsed.links.iter().filter(|(_, target)| target.ends_with(data_file)).map(|(it, _)| &it.local);
            let change = |name: &String| Change {
                file: file.clone(),
                name: name.clone(),
                digest: digest.to_owned(),
                is_a_new_import: false,
            };
            changes.extend(items.chain(imports).map(change));
        }
        changes
    }
}

fn is_of_the_product(path: &Path) -> bool {
    let spelt = format!("/{}", path.display());
    let is_a_package = path.iter().any(|part| PACKAGE_FOLDERS.iter().any(|name| part == *name));
    !is_a_test_file(path) && !is_a_package && !NOT_THE_PRODUCT.split(' ').any(|ending| spelt.ends_with(ending))
}

pub fn is_in_another_language(file: &Path) -> bool {
    file.extension().is_some_and(|extension| OTHER_LANGUAGES.split(' ').any(|other| extension == other))
}

/// git may have changed the ends of lines in the working tree.
fn content_of(file: &Path) -> Option<Vec<u8>> {
    let mut content = std::fs::read(file).ok()?;
    content.retain(|&byte| byte != b'\r');
    Some(content)
}

fn changed_items(file: &Path, old: Option<&ParsedFile>, new: Option<&ParsedFile>) -> Vec<Change> {
    let [old_digests, new_digests] = [old, new].map(digests_by_name);
    let mut changes = Vec::new();
    for name in old_digests.keys().merge(new_digests.keys()).dedup() {
        let (before, after) = (old_digests.get(name), new_digests.get(name));
        if before != after {
            let is_an_import =
                new.and_then(|new| new.top_level.item(name)).is_some_and(|it| it.kind == ItemKind::Import);
            let digest = sha256(format!("{name} {before:?} {after:?}"));
            changes.push(Change {
                file: file.to_owned(),
                name: name.clone(),
                digest,
                is_a_new_import: is_an_import && before.is_none(),
            });
        }
    }
    // A missing bracket or comma may leave every item as it was.
    let has_error = |file: Option<&ParsedFile>| file.is_some_and(|file| file.top_level.has_error);
    if let Some(new) = new.filter(|_| has_error(new) && !has_error(old)) {
        changes.push(Change {
            file: file.to_owned(),
            name: String::new(),
            digest: sha256(&new.text.content),
            is_a_new_import: false,
        });
    }
    changes
}

/// Several items may have one name, as a Rust type and its `impl` blocks do.
fn digests_by_name(file: Option<&ParsedFile>) -> BTreeMap<String, String> {
    let mut digests: BTreeMap<String, String> = BTreeMap::new();
    for item in file.iter().flat_map(|file| &file.top_level.items) {
        digests.entry(item.name.clone()).or_default().push_str(&item.digest);
    }
    digests
}
