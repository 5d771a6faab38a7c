//! Walks a repository as its ignore files ask, and sorts what it finds.

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use ignore::types::TypesBuilder;
use ignore::{DirEntry, WalkBuilder};
use regex::Regex;

use super::expression;
use super::roles::{Role, role};
use crate::error::{Doing, Error, Result};
use crate::text::read_bytes;

const MOST_FILE_BYTES: u64 = 1 << 20;
/// As the `ignore` crate names them.
const LANGUAGES: &str = "c cpp csharp clojure dart elixir erlang fsharp go haskell java js julia kotlin lua ocaml perl php \
    py r ruby rust scala swift ts zig";
const OTHERS_CODE: [&str; 6] = ["node_modules", "vendor", "third_party", "third-party", "site-packages", "__pycache__"];

static GENERATED: LazyLock<Regex> =
    LazyLock::new(|| expression(r"\A(.*\n){0,5}\W*.*(@generated|DO NOT EDIT|(?i:auto-?generated))|[^\n]{2000}"));
/// Not those for one environment, which differ on purpose.
static SETTINGS: LazyLock<[Regex; 2]> = LazyLock::new(|| {
    [
        r"(?i)(^|/)\.env$|(^|/)(config|conf|settings|appsettings|application)[^/]*(/[^/]+)?\.(toml|ya?ml|json|ini|cfg|properties)$",
        r"(?i)[/._-](dev|development|prod|production|staging|test|testing|local|example|sample)[/._-]",
    ]
    .map(expression)
});

pub struct File {
    /// Within the folder.
    pub path: PathBuf,
    pub language: String,
    /// Without its inline tests.
    pub text: String,
    pub lines_with_tests: usize,
}

#[derive(Default)]
pub struct Tree {
    /// In order of path.
    pub sources: Vec<File>,
    pub settings: Vec<File>,
    pub test_files: usize,
    pub skipped_files: usize,
}

impl File {
    pub fn lines(&self) -> usize {
        self.text.lines().count()
    }
}

impl Tree {
    pub fn walk(folder: &Path) -> Result<Self> {
        if !folder.is_dir() {
            return Err(Error::input(folder.display(), "this is not a folder", "give --scan a repository's folder"));
        }
        let mut types = TypesBuilder::new();
        LANGUAGES.split_whitespace().fold(types.add_defaults(), |types, language| types.select(language));
        let types = types.build().doing("list the languages")?;
        let mut walk = WalkBuilder::new(folder);
        // The user's own global rules would make the figures differ from machine to machine.
        walk.require_git(false).git_global(false).hidden(false).filter_entry(is_own).sort_by_file_name(Ord::cmp);
        let mut tree = Self::default();
        for entry in walk.build() {
            let entry = entry
                .map_err(|error| Error::input(folder.display(), error, "make it readable, or list it in .ignore"))?;
            let path = entry.path().strip_prefix(folder).unwrap_or(entry.path());
            let matched = types.matched(path, false);
            let language = matched.inner().and_then(|glob| glob.file_type_def()).map(|it| it.name());
            let holds_settings = SETTINGS[0].is_match(&path.to_string_lossy());
            if entry.file_type().is_some_and(|kind| kind.is_file()) && (language.is_some() || holds_settings) {
                tree.add(&entry, path, language)?;
            }
        }
        Ok(tree)
    }

    fn add(&mut self, entry: &DirEntry, path: &Path, language: Option<&str>) -> Result<()> {
        let is_small = entry.metadata().is_ok_and(|data| data.len() <= MOST_FILE_BYTES);
        let bytes = is_small.then(|| read_bytes(entry.path())).transpose()?.flatten();
        let text = bytes.map(|bytes| encoding_rs::UTF_8.decode(&bytes).0.replace("\r\n", "\n"));
        let Some(text) = text.filter(|text| !GENERATED.is_match(text)) else {
            self.skipped_files += 1;
            return Ok(());
        };
        let (shown, lines_with_tests) = (format!("/{}", path.display()), text.lines().count());
        let name = match language {
            Some("py") => "python",
            Some("js") => "javascript",
            Some("ts") => "typescript",
            other => other.unwrap_or_default(),
        };
        let file = |text| File { path: path.to_owned(), language: name.to_owned(), text, lines_with_tests };
        match (role(&shown, name, &text), language) {
            (Role::Support, _) => {}
            (_, None) => self.settings.extend((!SETTINGS[1].is_match(&shown)).then(|| file(text))),
            (Role::Test, _) => self.test_files += 1,
            (Role::Source, _) => self.sources.push(file(text)),
            (Role::TestedSource(code), _) => {
                self.sources.push(file(code));
                self.test_files += 1;
            }
        }
        Ok(())
    }
}

fn is_own(entry: &DirEntry) -> bool {
    let name = entry.file_name().to_string_lossy();
    // Virtual environments and build caches mark themselves.
    let is_marked = || ["pyvenv.cfg", "CACHEDIR.TAG"].iter().any(|mark| entry.path().join(mark).exists());
    name == ".env" || !(name.starts_with('.') || OTHERS_CODE.contains(&&*name) || is_marked())
}
