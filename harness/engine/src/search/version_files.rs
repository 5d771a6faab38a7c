//! Reads a user's own files, and decides which function of each to call.

use std::path::{Path, PathBuf};

use itertools::Itertools;
use nxlab_core::error::{Error, Result};
use nxlab_core::problem::{Problem, SourceFile};
use nxlab_core::text::{Text, caseless, nearest};
use nxlab_exec::language::{Function, Language, exact, mentions};

use super::inferred_problem::{Inference, infer_problem};

pub const MAX_FILES: usize = 64;
const MAX_FILE_BYTES: u64 = 2 << 20;

/// One version, ready to build.
#[derive(Clone)]
pub struct VersionSource {
    pub name: String,
    pub language: Language,
    pub source: String,
    pub function: String,
}

pub(super) struct VersionFile {
    pub text: Text,
    pub language: Language,
    functions: Vec<Function>,
}

/// Returns the versions in these files, and the problem that they solve: `target`, or else one made from their types.
pub fn read_versions(
    paths: &[PathBuf],
    function: Option<&str>,
    target: Option<Problem>,
    inference: Inference,
) -> Result<(Vec<VersionSource>, Problem)> {
    let wanted = function.or(target.as_ref().map(|target| target.signature.function.as_str()));
    let files: Vec<VersionFile> = paths.iter().map(|path| VersionFile::read(path, wanted)).try_collect()?;
    let functions: Vec<&Function> = match wanted {
        Some(name) => files.iter().map(|file| file.require(name)).try_collect()?,
        None => choose_functions(&files)?,
    };
    let problem = match target {
        Some(target) => target,
        None => infer_problem(&files, &functions, inference)?,
    };
    let versions = files.iter().zip(functions).map(|(file, function)| file.version(function)).collect();
    Ok((versions, problem))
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
    /// Returns the file's text, and its version unless it lacks the function.
    pub fn read(path: &Path, function: &str) -> Result<(Text, Option<Self>)> {
        let file = VersionFile::read(path, Some(function))?;
        let version = file.find(function).map(|function| file.version(function));
        Ok((file.text, version))
    }

    pub fn reference(source: &SourceFile, problem: &Problem) -> Self {
        let language = Language::of(source);
        Self {
            name: source.text.origin.clone(),
            language,
            source: (language.adopt)(&source.text.content),
            function: problem.signature.function.clone(),
        }
    }

    /// The same code, computing on exact fractions.
    pub(crate) fn exact_twin(&self) -> Result<Self> {
        if self.language != Language::PYTHON {
            return Err(Error::input(&self.name, "--exact runs only Python", "leave out this file, or --exact"));
        }
        Ok(Self {
            name: format!("{} (exact)", self.name),
            language: self.language,
            source: exact::rewritten(&self.source, &self.function),
            function: exact::FUNCTION.to_owned(),
        })
    }
}

impl VersionFile {
    fn read(path: &Path, wanted: Option<&str>) -> Result<Self> {
        let refusal = |cause: &str, advice: &str| Error::input(path.display(), cause, advice);
        if path.metadata().is_ok_and(|metadata| metadata.len() > MAX_FILE_BYTES) {
            return Err(refusal(
                "the file is longer than 2 MiB",
                "give a file that holds the function and its helpers",
            ));
        }
        let Some(text) = Text::read(path)? else {
            return Err(refusal("there is no such file", "check the path"));
        };
        let Some(language) = language_of_file(path) else {
            return Err(refusal("its language can't be told", "give files that end in .rs, .py or .js"));
        };
        let mut functions = (language.functions)(&text.content);
        if language == Language::RUST {
            functions.retain(|function| function.name != "main");
        }
        let mut file = Self { text, language, functions };
        if let Some(name) = wanted
            && file.find(name).is_none()
            && mentions(&file.text.content, name)
        {
            file.functions.push(Function::unparsed(name));
        }
        Ok(file)
    }

    fn version(&self, function: &Function) -> VersionSource {
        VersionSource {
            name: self.text.origin.clone(),
            language: self.language,
            source: (self.language.adopt)(&self.text.content),
            function: function.name.clone(),
        }
    }

    /// Finds the last function of that name, as a script would, or else one that is spelt like it in another case.
    fn find(&self, name: &str) -> Option<&Function> {
        let exact_match = self.functions.iter().rfind(|function| function.name == name);
        exact_match.or_else(|| self.functions.iter().rfind(|function| caseless(&function.name) == caseless(name)))
    }

    fn require(&self, name: &str) -> Result<&Function> {
        if let Some(function) = self.find(name) {
            return Ok(function);
        }
        let advice = match nearest(name, self.functions.iter().map(|function| &function.name)) {
            Some(meant) => format!("did you mean `{meant}`?"),
            None => "define it at the top level, or name another with --function".to_owned(),
        };
        Err(Error::input(&self.text.origin, format!("it defines no function `{name}`"), advice))
    }

    /// The functions that are neither scaffolding nor a helper of another.
    fn outermost(&self) -> Vec<&Function> {
        let functions = self.functions.iter().filter(|function| !is_scaffolding(function)).collect_vec();
        let is_a_helper =
            |name: &String| functions.iter().any(|other| other.name != *name && other.mentions.contains(name));
        let last_of_each_name = functions.iter().copied().rev().unique_by(|function| &function.name);
        last_of_each_name.filter(|function| !is_a_helper(&function.name)).collect()
    }
}

fn language_of_file(path: &Path) -> Option<Language> {
    let extension = path.extension().unwrap_or_default().to_string_lossy().to_lowercase();
    let extension = match extension.as_str() {
        "mjs" | "cjs" => "js",
        other => other,
    };
    Language::all().find(|language| language.extension == extension)
}

fn is_scaffolding(function: &Function) -> bool {
    !function.takes_arguments || function.name == "main" || function.name.starts_with("test_")
}

/// Chooses for each file the one outermost function that all define, or else each file's only one.
fn choose_functions(files: &[VersionFile]) -> Result<Vec<&Function>> {
    if let Some(empty) = files.iter().find(|file| file.functions.is_empty()) {
        let advice = "define one at the top level, under a name of its own";
        return Err(Error::input(&empty.text.origin, "it defines no function", advice));
    }
    let outermost = files.iter().map(VersionFile::outermost).collect_vec();
    let shared = outermost.iter().flatten().filter_map(|function| in_every_file(&function.name, files, &outermost));
    if let Ok(only_choice) = shared.unique_by(|functions| &functions[0].name).exactly_one() {
        return Ok(only_choice);
    }
    if outermost.iter().all(|functions| functions.len() == 1) {
        return Ok(outermost.concat());
    }
    let names = files[0].functions.iter().map(|function| format!("`{}`", function.name)).unique().join(", ");
    let cause = format!("which function to compare can't be told; this file has {names}");
    Err(Error::input(&files[0].text.origin, cause, "name it with --function"))
}

/// Each file's function of this name, if it is an outermost one in them all.
fn in_every_file<'a>(name: &str, files: &'a [VersionFile], outermost: &[Vec<&Function>]) -> Option<Vec<&'a Function>> {
    let mut found = Vec::new();
    for (file, outermost) in files.iter().zip(outermost) {
        let function = file.find(name)?;
        if !outermost.iter().any(|outer| outer.name == function.name) {
            return None;
        }
        found.push(function);
    }
    Some(found)
}
