//! Writes the files that a user starts from. It never replaces one.

mod bounds;
mod target;
mod writing;

use std::path::Path;
use std::sync::LazyLock;

use include_dir::{Dir, DirEntry};
use nxlab_core::error::Result;
use regex::bytes::{Captures, Regex};

pub use target::NewTarget;
pub use writing::WrittenPaths;
use writing::{StarterFile, StarterItem, write_missing};

use crate::embedded::{EXAMPLES, GENERATORS, MANUAL, NX, TARGETS};

/// A new lab has these parts of the repository. It lacks the published results, the other studies and the source.
const PATHS_IN_A_LAB: [&str; 5] = ["docs/", "targets/", "generators/", "examples/", "experiments/nx"];

/// Writes a new lab: the built-in targets and generators, `experiments/nx`, and the manual.
pub fn lab(root: &Path) -> Result<WrittenPaths> {
    let mut items = Vec::new();
    for target in TARGETS.dirs() {
        items.push(StarterItem { path: Path::new("targets").join(target.path()), files: files_in("targets", target) });
    }
    items.push(StarterItem { path: "experiments/nx".into(), files: files_in("experiments/nx", &NX) });

    let mut single_files = vec![
        StarterFile { path: "README.md".into(), bytes: include_bytes!("starters/lab.md").into() },
        StarterFile { path: ".gitignore".into(), bytes: b"/results/scratch/\n/.nxlab/\n".into() },
    ];
    single_files.extend(files_in("generators", &GENERATORS));
    single_files.extend(files_in("docs", &MANUAL));
    single_files.extend(files_in("examples", &EXAMPLES));
    items.extend(single_files.into_iter().map(StarterItem::from));

    for file in items.iter_mut().flat_map(|item| &mut item.files) {
        if file.path.starts_with("docs") || file.path.ends_with("experiments/nx/README.md") {
            file.bytes = without_links_to_the_repository(&file.bytes);
        }
    }
    write_missing(root, items)
}

/// Turns each link to something that a lab lacks into plain text.
fn without_links_to_the_repository(page: &[u8]) -> Vec<u8> {
    static LINK: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"!?\[([^\[\]]*)\]\((\.\./[^)]*)\)").expect("it is valid"));
    let replacement = |link: &Captures| {
        let label = &link[1];
        let destination = str::from_utf8(&link[2]).unwrap_or_default().trim_start_matches("../");
        if PATHS_IN_A_LAB.iter().any(|path| destination.starts_with(path)) {
            link[0].to_vec()
        } else {
            [label, b" (in nxlab's repository)"].concat()
        }
    };
    LINK.replace_all(page, replacement).into_owned()
}

/// Lists the files of an embedded folder, at any depth. `parent` is where the embedded tree goes in the lab.
fn files_in(parent: &str, folder: &Dir) -> Vec<StarterFile> {
    let mut files = Vec::new();
    for entry in folder.entries() {
        match entry {
            DirEntry::Dir(inner) => files.extend(files_in(parent, inner)),
            DirEntry::File(file) => {
                files.push(StarterFile { path: Path::new(parent).join(file.path()), bytes: file.contents().to_vec() });
            }
        }
    }
    files
}
