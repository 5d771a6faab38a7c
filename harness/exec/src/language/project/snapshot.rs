//! A temporary copy of a repository as it was at one revision. Making it only reads the repository.

use std::ffi::OsStr;
use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, Read, Write};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::{Component, Path, PathBuf};
use std::process::Stdio;

use nxlab_core::error::{Doing, Error, Result};
use nxlab_core::git;
use tempfile::TempDir;

use crate::cache::BuildFolder;

const LINK_MODE: &str = "120000";
const SUBMODULE_MODE: &str = "160000";
const EXECUTABLE_MODE: &str = "100755";

pub struct Snapshot {
    pub root: PathBuf,
    pub working_tree: PathBuf,
    pub commit: String,
    /// These are the revision's files, from the root.
    pub files: Vec<PathBuf>,
    _lock: File,
    _folder: TempDir,
}

/// One line of `git ls-tree`.
struct Entry {
    mode: String,
    object: String,
    path: PathBuf,
}

impl Snapshot {
    /// Returns the top of the repository that holds `folder`, and the commit that `revision` names there.
    pub fn find_commit(folder: &Path, revision: &str) -> Result<(PathBuf, String)> {
        let Some(top) = git::text(folder, ["rev-parse", "--show-toplevel"]) else {
            if let Some(obstacle) = git::obstacle(folder) {
                return Err(Error::input(revision, obstacle, "mend that, and run again"));
            }
            return Err(Error::input(revision, "there is no git repository here", "run nxlab inside one"));
        };
        let name = format!("{revision}^{{commit}}");
        let Some(commit) = git::text(folder, ["rev-parse", "--verify", "--quiet", "--end-of-options", &name]) else {
            let advice = "name a branch, a tag or a commit. In a shallow clone, fetch it first";
            return Err(Error::input(revision, "git knows no such revision", advice));
        };
        Ok((Path::new(&top).canonicalize().on_file("open", Path::new(&top))?, commit))
    }

    pub(super) fn new(working_tree: PathBuf, commit: String) -> Result<Self> {
        let action = format!("copy the revision {commit}");
        let (lock, folder) = BuildFolder::find()?.claim_working_folder().doing(&action)?;
        let root = folder.path().join("tree");
        // This marks the top of the repository, as in the working tree.
        fs::create_dir_all(root.join(".git")).doing(&action)?;
        let listing = git::ask(&working_tree, ["ls-tree", "-r", "-z", &commit]).doing(&action)?;
        let mut entries: Vec<Entry> = listing.split(|&byte| byte == 0).filter_map(Entry::parse).collect();
        // No file is written after a link, which could lead it out of the copy.
        entries.sort_by_key(|entry| [LINK_MODE, SUBMODULE_MODE].contains(&entry.mode.as_str()));
        let files = entries.iter().map(|entry| entry.path.clone()).collect();
        let snapshot = Self { root, working_tree, commit, files, _lock: lock, _folder: folder };
        snapshot.write(&entries).doing(&action)?;
        snapshot.link_what_git_lacks()?;
        Ok(snapshot)
    }

    /// Returns the working tree's files that git tracks, or would if they were added.
    pub fn working_files(&self) -> Result<Vec<PathBuf>> {
        self.list(&["--cached", "--others", "--exclude-standard"])
    }

    fn list(&self, flags: &[&str]) -> Result<Vec<PathBuf>> {
        let arguments = ["ls-files", "-z"].iter().chain(flags).copied();
        let listing = git::ask(&self.working_tree, arguments).doing("list the working tree")?;
        let names = listing.split(|&byte| byte == 0).filter(|name| !name.is_empty());
        Ok(names.map(|name| Path::new(OsStr::from_bytes(name)).components().collect()).collect())
    }

    /// A checkout would run the repository's filters, so this asks for each file's content as it is stored.
    fn write(&self, entries: &[Entry]) -> io::Result<()> {
        let mut command = git::command(&self.working_tree);
        command.args(["cat-file", "--batch"]).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
        let mut child = command.spawn()?;
        let mut requests = child.stdin.take().expect("it is piped");
        let mut contents = BufReader::new(child.stdout.take().expect("it is piped"));
        for entry in entries {
            let path = self.root.join(&entry.path);
            if entry.mode == SUBMODULE_MODE {
                self.link(&entry.path, &self.working_tree.join(&entry.path))?;
                continue;
            }
            writeln!(requests, "{}", entry.object)?;
            let content = read_object(&mut contents)?;
            if entry.mode == LINK_MODE {
                self.link(&entry.path, Path::new(OsStr::from_bytes(&content)))?;
                continue;
            }
            fs::create_dir_all(path.parent().unwrap_or(&self.root))?;
            fs::write(&path, content)?;
            if entry.mode == EXECUTABLE_MODE {
                fs::set_permissions(&path, fs::Permissions::from_mode(0o755))?;
            }
        }
        drop(requests);
        child.wait().map(drop)
    }

    /// Does nothing where the revision has a file already, or the way there leads through a link.
    fn link(&self, relative: &Path, target: &Path) -> io::Result<()> {
        let path = self.root.join(relative);
        let mut folders = path.ancestors().skip(1).take_while(|folder| *folder != self.root);
        if path.symlink_metadata().is_ok() || folders.any(|folder| folder.is_symlink() || folder.is_file()) {
            return Ok(());
        }
        fs::create_dir_all(path.parent().unwrap_or(&self.root))?;
        symlink(target, path)
    }

    /// Installed packages and generated files are in no revision, so the working tree lends its own.
    fn link_what_git_lacks(&self) -> Result<()> {
        let mut lent = self.list(&["--others", "--ignored", "--exclude-standard", "--directory"])?;
        lent.extend(self.list(&["--others", "--directory"])?.into_iter().filter(|path| path.ends_with("node_modules")));
        // Bytecode is that of today's code.
        lent.retain(|path| {
            !path.iter().any(|part| part == "__pycache__") && path.extension().is_none_or(|it| it != "pyc")
        });
        for path in lent {
            self.link(&path, &self.working_tree.join(&path)).on_file("link", &path)?;
        }
        Ok(())
    }
}

impl Entry {
    /// Returns `None` for a path that would lead out of the copy.
    fn parse(line: &[u8]) -> Option<Self> {
        let (head, path) = line.split_at(line.iter().position(|&byte| byte == b'\t')?);
        let mut fields = str::from_utf8(head).ok()?.split(' ');
        let path = PathBuf::from(OsStr::from_bytes(&path[1..]));
        let is_inside = path.components().all(|part| matches!(part, Component::Normal(_)));
        let entry = Self { mode: fields.next()?.to_owned(), object: fields.nth(1)?.to_owned(), path };
        is_inside.then_some(entry)
    }
}

/// Reads one answer of `git cat-file --batch`: a line that ends in the size, the content, and a newline.
fn read_object(answers: &mut impl BufRead) -> io::Result<Vec<u8>> {
    let mut head = String::new();
    answers.read_line(&mut head)?;
    let size = head.trim_end().rsplit(' ').next().and_then(|size| size.parse::<u64>().ok());
    let size = size.ok_or_else(|| io::Error::other("git lacks one of its files, as a partial clone may"))?;
    let mut content = Vec::new();
    answers.take(size + 1).read_to_end(&mut content)?;
    content.pop();
    Ok(content)
}
