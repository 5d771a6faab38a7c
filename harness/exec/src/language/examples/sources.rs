//! The code in which examples are looked for: a file's documentation, its project's README, and its tests.

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use itertools::Itertools;
use nxlab_core::text::Text;
use regex::Regex;

use crate::language::project::is_a_test_file;
use crate::language::syntax::{all_descendants, regex, text_of};
use crate::language::{Language, Module};

const MAX_FILE_BYTES: u64 = 1 << 20;
/// The search for tests looks at no more entries of a project than this.
const MAX_ENTRIES: usize = 20_000;
/// A call in prose is at most this long.
const MAX_CALL_BYTES: usize = 2000;
/// These hold other people's tests.
const SKIPPED_FOLDERS: [&str; 4] = ["node_modules", "site-packages", "target", "__pycache__"];

static DOCTEST_LINE: LazyLock<Regex> = LazyLock::new(|| regex(r"(?m)^\s*(?:>>>|\.\.\.) (.*)$"));
static COMMENT_MARGIN: LazyLock<Regex> = LazyLock::new(|| regex(r"(?m)^\s*(?:/\*\*|\*/|\*|//[/!]?)"));
/// What Rust's calls have and Python's don't, or a string, which is to stay as it is.
static RUST_SYNTAX: LazyLock<Regex> =
    LazyLock::new(|| regex(r#"("(?:[^"\\]|\\.)*")|&(?:mut )?|vec!|\.(?:to_\w+|into|as_\w+)\(\)|\[\.\.\]|Some"#));

impl Module {
    /// Returns pieces of code, from the texts that are `wanted`. In prose only the calls of `names` count.
    pub(super) fn example_sources(&self, is_wanted: &dyn Fn(&str) -> bool, names: &[&str]) -> Vec<String> {
        let mut documents = Vec::new();
        if is_wanted(&self.text.content) {
            documents = self.documentation();
        }
        let mut tests = Vec::new();
        for path in self.example_files() {
            let Some(text) = Text::read(&path).ok().flatten().filter(|text| is_wanted(&text.content)) else { continue };
            if Language::of_file(&path).is_some_and(Language::is_script) {
                tests.push(text.content);
            } else {
                documents.push(text.content);
            }
        }
        let mut sources = Vec::new();
        for document in documents {
            let doctest = DOCTEST_LINE.captures_iter(&document).map(|line| line[1].to_owned()).join("\n");
            if doctest.is_empty() {
                sources.extend(calls_in_prose(&document, names).map(|call| self.as_a_script(call)));
            }
            if self.language == Language::JAVASCRIPT {
                // Whole examples show the variables that a call uses.
                sources
                    .extend(document.split("```").flat_map(|block| block.split("@example")).skip(1).map(str::to_owned));
            }
            sources.push(doctest);
        }
        sources.extend(tests);
        sources
    }

    fn as_a_script(&self, call: &str) -> String {
        if self.language == Language::RUST { RUST_SYNTAX.replace_all(call, "$1").into_owned() } else { call.to_owned() }
    }

    /// Returns the docstrings and comments. A Rust file has its tests too, so all of it counts.
    fn documentation(&self) -> Vec<String> {
        let source = &self.text.content;
        if self.language == Language::RUST {
            return vec![COMMENT_MARGIN.replace_all(source, "").into_owned()];
        }
        let tree = (self.language.parse)(source);
        let is_documentation = |node: &tree_sitter::Node| match node.kind() {
            "string" => node.parent().is_some_and(|parent| parent.kind() == "expression_statement"),
            kind => kind == "comment" && self.language == Language::JAVASCRIPT,
        };
        let nodes = all_descendants(tree.root_node()).into_iter().filter(is_documentation);
        nodes.map(|node| COMMENT_MARGIN.replace_all(text_of(node, source), "").into_owned()).collect()
    }

    /// Without a project, only the file's own folder and those in it are searched.
    fn example_files(&self) -> Vec<PathBuf> {
        let location = &self.location;
        let project = location.top.as_ref().or(location.roots.first());
        let package_root = self.path().ancestors().skip(1).find(|folder| !folder.join("__init__.py").exists());
        let Some(top) = project.map(PathBuf::as_path).or(package_root) else { return Vec::new() };
        let mut walk = ignore::WalkBuilder::new(top);
        walk.parents(false).max_filesize(Some(MAX_FILE_BYTES)).max_depth(project.is_none().then_some(2));
        walk.filter_entry(|entry| !SKIPPED_FOLDERS.iter().any(|name| entry.file_name() == *name));
        let is_an_example_file = |path: &PathBuf| {
            let relative = path.strip_prefix(top).unwrap_or(path);
            let is_a_test = Language::of_file(path) == Some(self.language) && is_a_test_file(relative);
            is_a_test || (project.is_some() && is_a_readme(relative))
        };
        let paths = walk.sort_by_file_path(Path::cmp).build().flatten().take(MAX_ENTRIES).map(|it| it.into_path());
        paths.filter(is_an_example_file).collect()
    }
}

fn is_a_readme(path: &Path) -> bool {
    path.to_string_lossy().to_lowercase().starts_with("readme")
}

/// Returns each `name(…)` in a text, up to the parenthesis that closes it.
fn calls_in_prose<'a>(text: &'a str, names: &'a [&str]) -> impl Iterator<Item = &'a str> {
    let starts = names.iter().flat_map(|name| text.match_indices(&format!("{name}(")).map(|(at, _)| at).collect_vec());
    let whole_words = starts.filter(|&start| !text[..start].ends_with(|c: char| c.is_alphanumeric() || c == '_'));
    whole_words.filter_map(|start| {
        let rest = &text[start..];
        let mut depth = 0;
        let mut is_in_a_string = false;
        let closes = |character: char| {
            is_in_a_string ^= character == '"';
            let counts = !is_in_a_string && "()".contains(character);
            depth += i32::from(counts) * if character == '(' { 1 } else { -1 };
            counts && depth == 0
        };
        Some(&rest[..=rest[..rest.floor_char_boundary(MAX_CALL_BYTES)].find(closes)?])
    })
}
