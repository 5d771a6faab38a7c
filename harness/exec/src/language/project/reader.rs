//! Reads the files that a user names, from the disk or from a revision, and finds the project of each.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use nxlab_core::error::{Doing, Error, Result};
use nxlab_core::text::Text;

use super::{Layout, Location, Module, Project, Snapshot};
use crate::language::javascript::typescript::is_typescript;
use crate::language::rust::Crate;
use crate::language::{Import, Imported, Language, Outline, SourceText, TopLevel, UsersPython, javascript, python};

const MAX_FILE_BYTES: u64 = 2 << 20;
/// Imports are followed through at most this many files.
const MAX_IMPORTED_FILES: usize = 2000;

/// What the user says of where their code lives.
#[derive(Clone, Debug, Default)]
pub struct ProjectOptions {
    pub roots: Vec<PathBuf>,
    pub python: Option<PathBuf>,
}

/// It remembers what it has read, so one serves a whole command.
pub struct ModuleReader {
    roots: Vec<PathBuf>,
    named_python: Option<UsersPython>,
    /// A file with no virtual environment of its own gets this, which is another file's or the active one.
    shared_venv: Option<PathBuf>,
    venvs: HashMap<PathBuf, UsersPython>,
    snapshots: Vec<Arc<Snapshot>>,
    crates: Vec<Arc<Crate>>,
    parsed: HashMap<PathBuf, Arc<ParsedFile>>,
}

/// A source file, with the files of its project that it imports.
pub struct ParsedFile {
    pub text: Text,
    pub top_level: TopLevel,
    pub links: Vec<(Import, PathBuf)>,
}

impl ModuleReader {
    /// `files` are all that the command will read, so that a copy of a package can use the original's environment.
    pub fn new(options: &ProjectOptions, files: &[PathBuf]) -> Result<Self> {
        let mut roots = Vec::new();
        for root in &options.roots {
            let folder = root.canonicalize().ok().filter(|folder| folder.is_dir());
            roots.push(folder.ok_or_else(|| Error::input(root.display(), "there is no such folder", "check --root"))?);
        }
        let on_disk = files.iter().filter_map(|file| file.canonicalize().ok());
        let mut venvs = on_disk.filter_map(|path| own_venv(&Location::new(path, &roots, None)));
        let active_venv = std::env::var_os("VIRTUAL_ENV").map(PathBuf::from).filter(|venv| venv.is_dir());
        Ok(Self {
            named_python: options.python.as_deref().map(UsersPython::examine).transpose()?,
            shared_venv: venvs.next().or(active_venv),
            roots,
            venvs: HashMap::new(),
            snapshots: Vec::new(),
            crates: Vec::new(),
            parsed: HashMap::new(),
        })
    }

    /// Returns the revision and the path of a name such as `main:src/a.py`, unless a file has that very name.
    pub fn split_revision(name: &Path) -> Option<(&str, &Path)> {
        let (revision, path) = name.to_str()?.split_once(':').filter(|_| !name.exists())?;
        (!revision.is_empty()).then_some((revision, Path::new(path)))
    }

    /// Reads a file, or `REV:path`. That path counts from the current folder, or else from the repository's top.
    pub fn read(&mut self, name: &Path) -> Result<Arc<Module>> {
        let path = self.find(name)?;
        self.read_as(name.display().to_string(), &path)
    }

    fn find(&mut self, name: &Path) -> Result<PathBuf> {
        let Some((revision, path)) = Self::split_revision(name) else { return Ok(name.to_owned()) };
        let snapshot = self.snapshot(revision)?;
        let from_here =
            std::env::current_dir().and_then(|it| it.canonicalize()).doing("find the current folder")?.join(path);
        let relative = [from_here.strip_prefix(&snapshot.working_tree).unwrap_or(path), path];
        let found = relative.into_iter().find_map(|relative| snapshot.root.join(relative).canonicalize().ok());
        let absence = || Error::input(name.display(), format!("{revision} has no such file"), "check the path");
        found.filter(|file| file.starts_with(&snapshot.root)).ok_or_else(absence)
    }

    /// Reads a file that must stand alone, as one that a model wrote must.
    pub fn read_alone(&mut self, name: &Path) -> Result<Arc<Module>> {
        let path = self.find(name)?;
        let mut module = self.unplaced(name.display().to_string(), &path)?;
        module.outline = (module.language.outline)(module.source_text());
        Ok(Arc::new(module))
    }

    /// Returns a copy of the current repository at a revision.
    pub fn snapshot(&mut self, revision: &str) -> Result<Arc<Snapshot>> {
        let (working_tree, commit) = Snapshot::find_commit(Path::new("."), revision)?;
        if let Some(known) = self.snapshots.iter().find(|snapshot| snapshot.commit == commit) {
            return Ok(known.clone());
        }
        let snapshot = Arc::new(Snapshot::new(working_tree, commit)?);
        self.snapshots.push(snapshot.clone());
        Ok(snapshot)
    }

    /// Reads the file at `path`, which messages call `origin`.
    pub fn read_as(&mut self, origin: String, path: &Path) -> Result<Arc<Module>> {
        let mut module = self.unplaced(origin, path)?;
        if module.language == Language::RUST {
            self.place_in_its_crate(&mut module);
        } else {
            self.place_in_its_project(&mut module)?;
        }
        module.outline = (module.language.outline)(module.source_text());
        if let Some(stub) = self.stub_outline(&module) {
            module.outline.add_types_from(&stub);
        }
        Ok(Arc::new(module))
    }

    fn unplaced(&self, origin: String, path: &Path) -> Result<Module> {
        let name_it = |mut error: Error| {
            error.place = error.place.map(|place| place.replacen(&path.display().to_string(), &origin, 1));
            error
        };
        let content = read_source(path).map_err(name_it)?.content;
        let Some(language) = Language::of_file(path) else {
            let advice = "give files that end in .rs, .py, .js or .ts";
            return Err(Error::input(origin, "its language can't be told", advice));
        };
        Ok(Module {
            text: Text { origin, content },
            language,
            outline: Outline::default(),
            named_function: None,
            project: None,
            location: self.location(path.canonicalize().on_file("open", path)?),
            declarations: String::new(),
            imported_files: Vec::new(),
        })
    }

    /// Returns `None` for a file that is no source, or can't be read.
    pub fn parse(&mut self, path: &Path) -> Option<Arc<ParsedFile>> {
        if let Some(known) = self.parsed.get(path) {
            return Some(known.clone());
        }
        let is_a_stub = path.extension().is_some_and(|extension| extension == "pyi");
        let language = if is_a_stub { Language::PYTHON } else { Language::of_file(path)? };
        let text = read_source(path).ok()?;
        let source = SourceText { is_typescript: is_typescript(path), ..SourceText::alone(&text.content) };
        let top_level = (language.top_level)(source);
        let search_path = python::project::search_path(&self.location(path.to_owned()), &top_level.imports);
        let link = |import: &Import| {
            let (file, imported): (PathBuf, Imported) = match language {
                Language::PYTHON => python::project::resolve(import, path, &search_path)?,
                _ => (javascript::project::resolve(import, path)?, import.imported.clone()),
            };
            Some((Import { imported, ..import.clone() }, file))
        };
        let links = top_level.imports.iter().filter_map(link).collect();
        let parsed = Arc::new(ParsedFile { text, top_level, links });
        self.parsed.insert(path.to_owned(), parsed.clone());
        Some(parsed)
    }

    fn location(&self, path: PathBuf) -> Location {
        let snapshot = self.snapshots.iter().find(|snapshot| path.starts_with(&snapshot.root)).cloned();
        Location::new(path, &self.roots, snapshot)
    }

    fn place_in_its_crate(&mut self, module: &mut Module) {
        let Some(its_crate) = self.crate_of(&module.location) else { return };
        module.declarations = its_crate.declarations_for(module.path());
        module.imported_files = its_crate.source_files();
        module.project =
            Some(Project { readable: Vec::new(), needs_its_project: false, layout: Layout::Crate(its_crate) });
    }

    fn crate_of(&mut self, location: &Location) -> Option<Arc<Crate>> {
        if let Some(known) = self.crates.iter().find(|known| known.holds(&location.path)) {
            return Some(known.clone());
        }
        let its_crate = Arc::new(Crate::around(location)?);
        self.crates.push(its_crate.clone());
        Some(its_crate)
    }

    fn place_in_its_project(&mut self, module: &mut Module) -> Result<()> {
        let location = &module.location;
        let Some(file) = self.parse(&location.path) else { return Ok(()) };
        module.imported_files = self.imported_files(&location.path);
        module.declarations = self.declarations_for(&location.path);
        module.project = if module.language == Language::PYTHON {
            python::project::locate(location, &file, self.python_for(location)?, self.named_python.is_some())
        } else {
            javascript::project::locate(location, &file, &module.imported_files)
        };
        // A revision borrows the packages and generated files of the working tree.
        if let (Some(project), Some(snapshot)) = (&mut module.project, &location.snapshot)
            && !project.readable.is_empty()
            && location.may_be_read(&snapshot.working_tree)
        {
            project.readable.push(snapshot.working_tree.clone());
        }
        Ok(())
    }

    fn python_for(&mut self, location: &Location) -> Result<Option<UsersPython>> {
        let venv = own_venv(location).or(self.shared_venv.clone());
        let (None, Some(venv)) = (&self.named_python, venv) else { return Ok(self.named_python.clone()) };
        if !self.venvs.contains_key(&venv) {
            self.venvs.insert(venv.clone(), UsersPython::of_venv(&venv)?);
        }
        Ok(self.venvs.get(&venv).cloned())
    }

    /// Returns the files that a file's imports reach, directly or not. Python runs a package's `__init__.py` too.
    fn imported_files(&mut self, path: &Path) -> Vec<PathBuf> {
        let mut files = vec![path.to_owned()];
        let mut next = 0;
        while next < files.len().min(MAX_IMPORTED_FILES) {
            let file = files[next].clone();
            let is_python = Language::of_file(&file) == Some(Language::PYTHON);
            let packages = file.ancestors().skip(1).map(|folder| folder.join("__init__.py"));
            let mut reached: Vec<PathBuf> = packages.take_while(|package| is_python && package.is_file()).collect();
            reached.extend(self.parse(&file).iter().flat_map(|file| &file.links).map(|(_, target)| target.clone()));
            for target in reached {
                if !files.contains(&target) {
                    files.push(target);
                }
            }
            next += 1;
        }
        files.split_off(1)
    }

    /// Reads the `.pyi` or `.d.ts` file of a module.
    fn stub_outline(&mut self, module: &Module) -> Option<Outline> {
        let path = match module.language {
            Language::PYTHON => module.path().with_extension("pyi"),
            Language::JAVASCRIPT => javascript::project::declaration_file(module)?,
            _ => return None,
        };
        let stub = self.parse(&path)?;
        let declarations = &self.declarations_for(&path);
        let source = SourceText { text: &stub.text.content, declarations, is_typescript: true, is_in_a_crate: false };
        Some((module.language.outline)(source))
    }
}

fn own_venv(location: &Location) -> Option<PathBuf> {
    let limit =
        location.repository.as_deref().or(location.roots.first().map(PathBuf::as_path)).or(location.top.as_deref());
    // Without a manifest, the project ends at the folder that holds the package.
    let package_root = location.path.ancestors().skip(1).find(|folder| !folder.join("__init__.py").exists());
    let limit = location.in_the_working_tree(limit.or(package_root)?);
    python::find_venv(&location.in_the_working_tree(&location.path), &limit)
}

fn read_source(path: &Path) -> Result<Text> {
    let refusal = |cause: &str, advice: &str| Error::input(path.display(), cause, advice);
    if path.metadata().is_ok_and(|metadata| metadata.len() > MAX_FILE_BYTES) {
        return Err(refusal("the file is longer than 2 MiB", "give a file that holds the function and its helpers"));
    }
    Text::read(path)?.ok_or_else(|| refusal("there is no such file", "check the path"))
}
