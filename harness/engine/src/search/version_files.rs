//! Reads a user's own files as versions of one problem.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use itertools::{Itertools, izip};
use nxlab_core::error::{Error, ErrorKind, Result};
use nxlab_core::problem::{Problem, Signature, SourceFile};
use nxlab_exec::language::{Binding, Language, Module, ModuleReader, ProjectOptions, Rejection, exact};

use super::inferred_problem::{Caveat, Inference, infer_problem};
use super::subject::Subject;

pub const MAX_FILES: usize = 64;

/// One version, ready to build.
#[derive(Clone)]
pub struct VersionSource {
    pub name: String,
    pub language: Language,
    pub source: String,
    pub function: String,
    /// This is the user's file that it comes from. Without one, the source stands alone.
    pub module: Option<Arc<Module>>,
}

pub struct Versions {
    pub sources: Vec<VersionSource>,
    pub problem: Problem,
    /// These say what was guessed or left out in making the problem.
    pub caveats: Vec<Caveat>,
}

/// Reads files, each of which may be `REV:path`.
pub fn read_modules(names: &[PathBuf], options: &ProjectOptions) -> Result<Vec<Arc<Module>>> {
    let mut reader = ModuleReader::new(options, names)?;
    names.iter().map(|name| reader.read(name)).collect()
}

/// Like [`read_modules`], but each file may be followed by its function, as in `sort.py::fast`.
pub fn read_modules_with_functions(names: &[PathBuf], options: &ProjectOptions) -> Result<Vec<Arc<Module>>> {
    let (files, functions): (Vec<PathBuf>, Vec<Option<&str>>) = names.iter().map(|name| split_function(name)).unzip();
    let mut modules = read_modules(&files, options)?;
    for (module, name, function) in izip!(&mut modules, names, functions) {
        if let Some(function) = function {
            let module = Arc::make_mut(module);
            module.text.origin = name.display().to_string();
            module.named_function = Some(function.to_owned());
        }
    }
    Ok(modules)
}

/// A file may have `::` in its own name, and then that is meant.
fn split_function(name: &Path) -> (PathBuf, Option<&str>) {
    match name.to_str().and_then(|text| text.rsplit_once("::")) {
        Some((file, function)) if !name.exists() => (file.into(), Some(function)),
        _ => (name.to_owned(), None),
    }
}

/// Returns the versions in these files, and the problem that they solve: `target`, or else one made from their types.
pub fn read_versions(
    modules: &[Arc<Module>],
    function: Option<&str>,
    target: Option<Problem>,
    inference: Inference,
) -> Result<Versions> {
    let wanted = function.or(target.as_ref().map(|target| target.signature.function.as_str()));
    // A file that names no function takes the name that another gives.
    let wanted = wanted.or_else(|| modules.iter().find_map(|module| module.named_function.as_deref()));
    let names: Vec<String> = match wanted {
        Some(name) => {
            modules.iter().map(|module| module.named_function.as_deref().unwrap_or(name).to_owned()).collect()
        }
        None => Subject::choose(modules)?.iter().map(Subject::name).collect(),
    };
    let modules = modules.iter().zip(&names).map(|(module, name)| as_it_is_called(module, name)).collect_vec();
    let subjects: Vec<Subject> =
        modules.iter().zip(&names).map(|(module, name)| Subject::require(module, name)).try_collect()?;
    let (problem, caveats) = match target {
        Some(target) => (target, Vec::new()),
        None => infer_problem(&modules, &subjects, inference)?,
    };
    let sources = modules.iter().zip(&subjects).map(|(module, subject)| VersionSource::new(module, subject)).collect();
    Ok(Versions { sources, problem, caveats })
}

/// What a crate keeps to itself can be called only if its file stands alone.
fn as_it_is_called(module: &Arc<Module>, name: &str) -> Arc<Module> {
    let own_name = Subject::find(module, name).map_or(name.to_owned(), |subject| subject.name());
    let is_a_hidden_method = own_name.contains('.') && module.outline.function(&own_name).is_none();
    let is_hidden = module.hides(&own_name) || (module.language == Language::RUST && is_a_hidden_method);
    if is_hidden { Arc::new(module.alone()) } else { module.clone() }
}

/// Refuses too many files, and a file that is given twice.
pub fn check_files(paths: &[PathBuf]) -> Result<()> {
    if paths.len() > MAX_FILES {
        let cause = format!("there are {} files", paths.len());
        return Err(Error::input("FILE", cause, format!("give at most {MAX_FILES}")));
    }
    if let Some(repeated) = paths.iter().duplicates().next() {
        return Err(Error::input(repeated.display(), "the file is given twice", "name each implementation once"));
    }
    Ok(())
}

impl VersionSource {
    fn new(module: &Arc<Module>, subject: &Subject) -> Self {
        Self {
            name: module.text.origin.clone(),
            language: module.language,
            source: (module.language.adopt)(&module.text.content),
            function: subject.name(),
            module: Some(module.clone()),
        }
    }

    /// Returns `None` if the file lacks the function.
    pub fn of_module(module: &Arc<Module>, function: &str) -> Option<Self> {
        let module = as_it_is_called(module, function);
        Some(Self::new(&module, &Subject::find(&module, function)?))
    }

    pub fn reference(source: &SourceFile, problem: &Problem) -> Self {
        let language = Language::of(source);
        Self {
            name: source.text.origin.clone(),
            language,
            source: (language.adopt)(&source.text.content),
            function: problem.signature.function.clone(),
            module: None,
        }
    }

    pub fn is_in_a_project(&self) -> bool {
        self.module.as_ref().is_some_and(|module| module.project.is_some())
    }

    /// Words its rejection as an error, which is the lab's if the sandbox lacks what it needs.
    pub(crate) fn error_for(&self, rejection: &Rejection, problem: &Problem) -> Error {
        let declaration = (self.language.declaration)(&problem.signature);
        let advice = match problem.signature.rules.object {
            Some(_) => "it must build, and its methods must take what those of the first file do".to_owned(),
            None => format!("it must build, and be callable as `{}`", declaration.lines().last().unwrap_or_default()),
        };
        let mut error = rejection.in_file(&self.name, &advice);
        if rejection.errors[0].is_in_the_call()
            && problem.signature.rules.object.is_none()
            && let Some(mismatch) =
                self.language.parameter_mismatch(&self.source, &problem.signature.named(&self.function))
        {
            error.cause = mismatch;
        }
        if let Some(hindrance) = self.language.hindrance(&self.source, rejection) {
            error.kind = ErrorKind::Lab;
            error.cause = format!("inconclusive: {hindrance}");
            error.advice = Some(format!("{}; see docs/diff.md", self.language.advice_on_a_hindrance()));
        }
        error
    }

    /// A target's reference is its author's own code, even in an experiment.
    pub(super) fn signature(&self, problem: &Problem) -> Signature {
        let mut signature = problem.signature.named(&self.function);
        signature.rules.is_own_code |= problem.reference().is_some_and(|reference| reference.text.origin == self.name);
        signature
    }

    pub(super) fn binding(&self, problem: &Problem) -> Binding {
        let signature = &self.signature(problem);
        match &self.module {
            Some(module) => Binding::of_module(module, signature),
            None => Binding::new(self.language, &self.source, signature),
        }
    }

    /// The same code, computing on exact fractions.
    pub(crate) fn exact_twin(&self) -> Result<Self> {
        if self.language != Language::PYTHON {
            return Err(Error::input(&self.name, "--exact runs only Python", "leave out this file, or --exact"));
        }
        if self.module.as_ref().is_some_and(|module| module.why_not_on_wasm().is_some()) || self.function.contains('.')
        {
            let cause = "--exact runs only a function in a file that imports nothing but the standard library";
            return Err(Error::input(&self.name, cause, "copy the function and its helpers into a file of their own"));
        }
        Ok(Self {
            name: format!("{} (exact)", self.name),
            language: self.language,
            source: exact::rewritten(&self.source, &self.function),
            function: exact::FUNCTION.to_owned(),
            module: None,
        })
    }
}
