//! Writes the files that a user starts from. It never replaces one.

mod target;

use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use include_dir::{Dir, DirEntry};
use itertools::Itertools;
use regex::bytes::{Captures, Regex};

pub use target::Target;

use crate::embedded::{EXAMPLES, GENERATORS, MANUAL, NX, TARGETS};
use nxlab_core::error::{Doing, Error, Result};
use nxlab_core::files::write_whole;

/// A file, or a folder that is only of use whole.
struct Piece {
    path: PathBuf,
    /// By path in the lab.
    files: Vec<(PathBuf, Vec<u8>)>,
}

/// Paths in the lab.
pub struct Outcome {
    pub written: Vec<PathBuf>,
    pub kept: Vec<PathBuf>,
}

/// The built-in targets and generators, `experiments/nx`, and the manual.
pub fn lab(root: &Path) -> Result<Outcome> {
    let file = |path: PathBuf, bytes: Vec<u8>| Piece { path: path.clone(), files: vec![(path, bytes)] };
    let folder =
        |parent: &str, own: &Dir| Piece { path: Path::new(parent).join(own.path()), files: files(parent, own) };
    let loose = [files("generators", &GENERATORS), files("docs", &MANUAL), files("examples", &EXAMPLES)].concat();
    let pieces = TARGETS.dirs().map(|target| folder("targets", target)).chain([
        Piece { path: "experiments/nx".into(), ..folder("experiments/nx", &NX) },
        file("README.md".into(), include_bytes!("starters/lab.md").into()),
        file(".gitignore".into(), b"/results/scratch/\n/.nxlab/\n".into()),
    ]);
    let mut pieces = pieces.chain(loose.into_iter().map(|(path, bytes)| file(path, bytes))).collect_vec();
    let is_a_page = |path: &Path| path.starts_with("docs") || path.ends_with("experiments/nx/README.md");
    for (_, page) in pieces.iter_mut().flat_map(|piece| &mut piece.files).filter(|(path, _)| is_a_page(path)) {
        *page = without_links_to_the_repository(page);
    }
    place(root, pieces)
}

/// A lab lacks the published results, the other studies and the source.
fn without_links_to_the_repository(page: &[u8]) -> Vec<u8> {
    static LINK: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"!?\[([^\[\]]*)\]\((\.\./[^)]*)\)").expect("it is valid"));
    let shown = |link: &Captures| {
        let place = str::from_utf8(&link[2]).unwrap_or_default().trim_start_matches("../");
        match ["docs/", "targets/", "generators/", "examples/", "experiments/nx"].iter().any(|it| place.starts_with(it))
        {
            true => link[0].to_vec(),
            false => [&link[1], b" (in nxlab's repository)"].concat(),
        }
    };
    LINK.replace_all(page, shown).into_owned()
}

fn files(parent: &str, folder: &Dir) -> Vec<(PathBuf, Vec<u8>)> {
    let own = |entry: &DirEntry| match entry {
        DirEntry::Dir(inner) => files(parent, inner),
        DirEntry::File(file) => vec![(Path::new(parent).join(file.path()), file.contents().to_vec())],
    };
    folder.entries().iter().flat_map(own).collect()
}

/// Each piece is written aside and then moved in, so that a kill leaves no half of one.
fn place(root: &Path, pieces: Vec<Piece>) -> Result<Outcome> {
    const ASIDE: &str = ".nxlab-partial";
    let (kept, new): (Vec<_>, Vec<_>) =
        pieces.into_iter().partition(|it| root.join(&it.path).symlink_metadata().is_ok());
    let folders = new.iter().filter_map(|piece| root.join(&piece.path).parent().map(Path::to_owned)).unique();
    let folders = [root.to_owned()].into_iter().chain(folders).collect_vec();
    if let Some(file) = folders.iter().flat_map(|folder| folder.ancestors()).find(|path| path.is_file()) {
        return Err(Error::input(
            file.display(),
            "this is a file, where a folder is needed",
            "move it, or choose another place",
        ));
    }
    folders.iter().try_for_each(|folder| nxlab_core::files::create_folder(folder))?;
    let turn = fs::File::open(root).on_file("open", root)?;
    turn.lock().on_file("lock", root)?;
    // Its name is fixed, so that the same command clears what a kill has left.
    let _ = fs::remove_dir_all(root.join(ASIDE));
    let aside = tempfile::Builder::new().prefix(ASIDE).rand_bytes(0).tempdir_in(root).on_file("write in", root)?;
    for piece in &new {
        for (path, bytes) in &piece.files {
            let path = aside.path().join(path);
            write_whole(&path, bytes)?;
            if bytes.starts_with(b"#!/") {
                fs::set_permissions(&path, Permissions::from_mode(0o755)).on_file("write", &path)?;
            }
        }
        let path = root.join(&piece.path);
        fs::rename(aside.path().join(&piece.path), &path).on_file("write", &path)?;
    }
    let paths = |pieces: Vec<Piece>| pieces.into_iter().map(|piece| piece.path).collect();
    Ok(Outcome { written: paths(new), kept: paths(kept) })
}
