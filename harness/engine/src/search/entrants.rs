//! A user's own files: which function of each to call, and with what.

use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};

use itertools::Itertools;
use nxlab_core::error::{Error, Result};
use nxlab_core::problem::{Domain, MAX_ARGUMENTS, Problem, Signature, Source};
use nxlab_core::text::{Text, nearest};
use nxlab_core::value::Type;
use nxlab_exec::language::{Adapter, Function, Head, Language, exact, mentions};

pub const MAX_FILES: usize = 64;
const MAX_FILE_BYTES: u64 = 2 << 20;
/// Of an argument that is a list, a map or a string.
const LENGTHS: RangeInclusive<usize> = 0..=32;
const GIVE_TYPES: &str =
    "give one file a Rust signature or Python type hints, or pass --target; see docs/diff-and-fuzz.md";
const WRAP_IT: &str = "call it from a function whose types docs/diff-and-fuzz.md lists, and compare that";

/// One implementation, ready to build.
#[derive(Clone)]
pub struct VersionSource {
    pub name: String,
    pub language: Language,
    pub source: String,
    pub function: String,
}

struct File {
    text: Text,
    language: Language,
    functions: Vec<Function>,
}

/// The files, and the problem that they solve: `target`, or else one made from their own types.
pub fn entrants(
    paths: &[PathBuf],
    function: Option<&str>,
    target: Option<Problem>,
) -> Result<(Vec<VersionSource>, Problem)> {
    let wanted = function.or(target.as_ref().map(|target| target.signature.function.as_str()));
    let files: Vec<File> = paths.iter().map(|path| File::read(path, wanted)).try_collect()?;
    let chosen: Vec<&Function> = match wanted {
        Some(name) => files.iter().map(|file| file.function_called(name)).try_collect()?,
        None => shared_function(&files)?,
    };
    let problem = target.map_or_else(|| problem_of(&files, &chosen), Ok)?;
    Ok((files.iter().zip(chosen).map(|(file, function)| file.entrant(function, &problem)).collect(), problem))
}

pub fn check_files(paths: &[PathBuf]) -> Result<()> {
    if paths.len() > MAX_FILES {
        return Err(Error::input(
            "FILE",
            format!("there are {} files", paths.len()),
            format!("give at most {MAX_FILES}"),
        ));
    }
    paths.iter().duplicates().next().map_or(Ok(()), |twice| {
        Err(Error::input(twice.display(), "the file is given twice", "name each implementation once"))
    })
}

impl VersionSource {
    /// The file's text, and its entrant unless it lacks the function.
    pub fn read(path: &Path, function: &str, problem: &Problem) -> Result<(Text, Option<Self>)> {
        let file = File::read(path, Some(function))?;
        let entrant = file.find(function).map(|function| file.entrant(function, problem));
        Ok((file.text, entrant))
    }

    pub fn with_its_exact_twin(self) -> Result<[Self; 2]> {
        if self.language != Language::PYTHON {
            return Err(Error::input(&self.name, "--exact runs only Python", "leave out this file, or --exact"));
        }
        let (name, source) = (format!("{} (exact)", self.name), exact::rewritten(&self.source, &self.function));
        let twin = Self { name, language: self.language, source, function: exact::FUNCTION.to_owned() };
        Ok([self, twin])
    }

    pub fn reference(source: &Source, problem: &Problem) -> Self {
        let language = Language::of(source);
        let (name, function) = (source.text.origin.clone(), problem.signature.function.clone());
        Self { name, language, source: (language.adopt)(&source.text.content), function }
    }
}

impl File {
    fn read(path: &Path, wanted: Option<&str>) -> Result<Self> {
        let refuse = |fault: &str, advice: &str| Error::input(path.display(), fault, advice);
        if path.metadata().is_ok_and(|data| data.len() > MAX_FILE_BYTES) {
            return Err(refuse("the file is longer than 2 MiB", "give a file that holds the function and its helpers"));
        }
        let text = Text::read(path)?.ok_or_else(|| refuse("there is no such file", "check the path"))?;
        let extension = path.extension().unwrap_or_default().to_string_lossy().to_lowercase();
        let extension = if matches!(&*extension, "mjs" | "cjs") { "js" } else { &extension };
        let language = Language::all().find(|language| language.extension == extension);
        let language =
            language.ok_or_else(|| refuse("its language can't be told", "give files that end in .rs, .py or .js"))?;
        let mut functions = (language.functions)(&text.content);
        functions.retain(|function| !(language == Language::RUST && function.name == "main"));
        let mut file = Self { text, language, functions };
        if let Some(name) = wanted.filter(|name| file.find(name).is_none() && mentions(&file.text.content, name)) {
            file.functions.push(Function::unparsed(name));
        }
        Ok(file)
    }

    fn entrant(&self, function: &Function, problem: &Problem) -> VersionSource {
        let fits = |head: &&Head| {
            (head.input_type(), &head.returns) == (problem.signature.input_type(), &problem.signature.returns)
        };
        let adapter = function.head.as_ref().ok().filter(fits).and_then(|head| head.adapter.as_ref());
        VersionSource {
            name: self.text.origin.clone(),
            language: self.language,
            source: (self.language.adopt)(&self.text.content) + adapter.map_or("", |adapter| &adapter.source),
            function: adapter.map_or(&*function.name, |_| Adapter::FUNCTION).to_owned(),
        }
    }

    /// The last of that name, as in a script, or else one that is spelt like it in another case.
    fn find(&self, name: &str) -> Option<&Function> {
        let plain = |name: &str| name.replace('_', "").to_lowercase();
        let last = |is_meant: &dyn Fn(&str) -> bool| self.functions.iter().rfind(|function| is_meant(&function.name));
        last(&|own| own == name).or_else(|| last(&|own| plain(own) == plain(name)))
    }

    fn function_called(&self, name: &str) -> Result<&Function> {
        self.find(name).ok_or_else(|| {
            let advice = match nearest(name, self.functions.iter().map(|function| &function.name)) {
                Some(meant) => format!("did you mean `{meant}`?"),
                None => "define it at the top level, or name another with --function".to_owned(),
            };
            Error::input(&self.text.origin, format!("it defines no function `{name}`"), advice)
        })
    }

    /// Those that are neither scaffolding nor a helper of another.
    fn outermost(&self) -> Vec<&Function> {
        let is_scaffolding = |it: &Function| !it.takes_arguments || it.name == "main" || it.name.starts_with("test_");
        let own = self.functions.iter().filter(|function| !is_scaffolding(function));
        let is_a_helper = |name: &String| own.clone().any(|other| other.name != *name && other.mentions.contains(name));
        own.clone().rev().unique_by(|function| &function.name).filter(|function| !is_a_helper(&function.name)).collect()
    }
}

/// For each file: the one outermost function that all define, or else each file's only one.
fn shared_function(files: &[File]) -> Result<Vec<&Function>> {
    if let Some(empty) = files.iter().find(|file| file.functions.is_empty()) {
        return Err(Error::input(
            &empty.text.origin,
            "it defines no function",
            "define one at the top level, under a name of its own",
        ));
    }
    let outermost = files.iter().map(File::outermost).collect_vec();
    let in_all = |function: &&Function| {
        let is_among = |found: &Function, own: &[&Function]| own.iter().any(|it| it.name == found.name);
        let found =
            files.iter().zip(&outermost).map(|(file, own)| file.find(&function.name).filter(|it| is_among(it, own)));
        found.collect::<Option<Vec<_>>>()
    };
    let shared = outermost.iter().flatten().filter_map(in_all).unique_by(|found| &found[0].name).collect_vec();
    let each_ones_own =
        || outermost.iter().map(|own| own.iter().copied().exactly_one().ok()).collect::<Option<Vec<_>>>();
    shared.into_iter().exactly_one().ok().or_else(each_ones_own).ok_or_else(|| {
        let names = files[0].functions.iter().map(|function| format!("`{}`", function.name)).unique().join(", ");
        let fault = format!("which function to compare can't be told; this file has {names}");
        Error::input(&files[0].text.origin, fault, "name it with --function")
    })
}

/// Rust's types go before Python's hints, which nothing enforces.
fn problem_of(files: &[File], chosen: &[&Function]) -> Result<Problem> {
    let has_rust = files.iter().any(|file| file.language == Language::RUST);
    let typed = files.iter().zip(chosen).filter(|(file, _)| !has_rust || file.language == Language::RUST).collect_vec();
    let heads =
        typed.iter().filter_map(|(file, function)| Some((file, function, function.head.as_ref().ok()?))).collect_vec();
    let Some(&(first, function, head)) = heads.first() else {
        let (file, function) = typed.iter().find(|(file, _)| file.language == Language::PYTHON).unwrap_or(&typed[0]);
        let reason = function.head.as_ref().err().cloned().unwrap_or_default();
        let fault = format!("the types of `{}` can't be told: {reason}", function.name);
        return Err(Error::input(&file.text.origin, fault, if has_rust { WRAP_IT } else { GIVE_TYPES }));
    };
    let refuse = |fault: String, advice: &str| Err(Error::input(&first.text.origin, fault, advice));
    if !(1..=MAX_ARGUMENTS).contains(&head.arguments.len()) {
        let fault = format!("`{}` has {} arguments", function.name, head.arguments.len());
        return refuse(fault, &format!("compare a function of 1 to {MAX_ARGUMENTS}"));
    }
    let described = |head: &Head| format!("takes {} and returns {}", head.input_type(), head.returns);
    if let Some((other, _, theirs)) = heads.iter().find(|(_, _, other)| described(other) != described(head)) {
        let fault =
            format!("`{}` {}, but in {} it {}", function.name, described(head), other.text.origin, described(theirs));
        return refuse(fault, "make the two agree, or pass --target");
    }
    let arguments = head.arguments.iter().map(|(name, domain)| (name.clone(), domain.type_of())).collect_vec();
    // The limits on types are those of a target's.
    if let Some(fault) =
        arguments.iter().map(|(_, of)| of).chain([&head.returns]).find_map(|of| of.to_string().parse::<Type>().err())
    {
        return refuse(fault, GIVE_TYPES);
    }
    let domain = |at: usize| heads.iter().map(|(.., head)| head.arguments[at].1.clone()).reduce(common).map(lengthened);
    let domain = Domain::Tuple((0..arguments.len()).filter_map(domain).collect());
    let signature = Signature { function: function.name.clone(), arguments, returns: head.returns.clone() };
    Ok(Problem::bare(first.text.origin.clone(), signature, domain))
}

/// What two domains of one type both admit. Every integer type holds 0, so that is never nothing.
fn common(a: Domain, b: Domain) -> Domain {
    let inner = |a: Box<Domain>, b: Box<Domain>| Box::new(common(*a, *b));
    match (a, b) {
        (Domain::Int(Some(a)), Domain::Int(Some(b))) => {
            Domain::Int(Some(*a.start().max(b.start())..=*a.end().min(b.end())))
        }
        (Domain::List(a, lengths), Domain::List(b, _)) => Domain::List(inner(a, b), lengths),
        (Domain::Option(a), Domain::Option(b)) => Domain::Option(inner(a, b)),
        (Domain::Tuple(a), Domain::Tuple(b)) => {
            Domain::Tuple(a.into_iter().zip(b).map(|(a, b)| common(a, b)).collect())
        }
        (Domain::Map { key, item, lengths }, Domain::Map { key: other_key, item: other_item, .. }) => {
            Domain::Map { key: inner(key, other_key), item: inner(item, other_item), lengths }
        }
        (Domain::Int(None) | Domain::String(_, None), narrower) | (narrower, _) => narrower,
    }
}

/// Nobody has said how long an argument may be, and some faults need more than the usual few items.
fn lengthened(argument: Domain) -> Domain {
    match argument {
        Domain::String(pattern, None) => Domain::String(pattern, Some(LENGTHS)),
        Domain::List(item, None) => Domain::List(item, Some(LENGTHS)),
        other => other,
    }
}
