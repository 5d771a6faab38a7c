//! What differs between the languages that versions are written in. Each is one module, which gives a [`Definition`].
//!
//! A compiled language also gives a [`Compiler`], and an interpreted one a [`NativeInterpreter`] and a [`WasmInterpreter`].

/// The name and content of each file of a language's driver.
macro_rules! driver_files {
    ($language:literal: $($name:literal),*) => {
        [$(($name, include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/drivers/", $language, "/", $name)))),*]
    };
}

mod binding;
mod build;
mod callbacks;
mod code;
mod compiler;
mod constants;
mod death;
mod declaration;
mod examples;
mod fences;
mod function;
mod install;
mod javascript;
mod literals;
mod mutants;
mod optional_imports;
mod outline;
mod probes;
mod project;
mod python;
mod reading;
mod rejection;
mod reply;
mod rust;
mod script;
mod syntax;
mod tags;
mod test_file;
mod tool;
mod top_level;

use std::ops::RangeInclusive;
use std::path::Path;

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use binding::tells_of_the_sandbox;
pub use binding::{Binding, MAX_ITEMS, UntriedParameter, WhyUntried, built_as, counterparts};
pub(crate) use build::VersionBuilder;
pub use callbacks::holds_a_callback;
pub use code::Code;
pub use compiler::{Artifact, Compiler};
pub use death::{Cause, Death};
pub use examples::{ExampleCall, domain_of_examples, example_as};
pub use function::{Function, Head, Parameter};
pub(crate) use javascript::typescript::is_typescript;
pub use outline::{Attribute, Class, Method, MethodKind, Outline, SourceText, UNNAMED_EXPORTS};
pub use probes::{Probe, Span};
pub use project::{Module, ModuleReader, ParsedFile, Project, ProjectOptions, Snapshot, is_a_test_file};
pub use python::{UsersPython, exact, fingerprint, leading_arguments, leading_literal, typed_head};
pub use rejection::{CompilerError, Rejection};
pub use reply::ReplyEnding;
pub use rust::{InlineTests, inline_tests};
pub(crate) use rust::{VERSION_FILE as RUST_VERSION_FILE, block_probes};
pub use script::{Engine, NativeInterpreter, WasmInterpreter, job};
pub use syntax::{mentions, regex};
pub use tags::without_reasoning;
pub use test_file::{TestCase, TestFile, TestSubject};
pub use tool::{Installation, Tool, ToolchainSearch};
pub use top_level::{Import, Imported, Item, ItemKind, TopLevel};

use nxlab_core::error::{Error, Result};
use nxlab_core::problem::{Argument, Problem, Signature, SourceFile};
use nxlab_core::text::backticked;
use nxlab_core::value::Type;
use reply::{Fence, Passage};

static DEFINITIONS: [&Definition; 3] = [&rust::RUST, &python::PYTHON, &javascript::JAVASCRIPT];

/// The stack that a version gets, which is the same on both substrates.
pub(crate) const STACK_BYTES: usize = 8 << 20;

/// This is how rustc starts its error for a `mod name;` whose file isn't there.
const NO_MODULE_FILE: &str = "file not found for module";

/// What a version is built for, and so the substrate that runs it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Platform {
    Native,
    Wasm,
}

impl Platform {
    pub fn name(self) -> &'static str {
        match self {
            Self::Native => "native",
            Self::Wasm => "wasm",
        }
    }
}

/// All that the lab knows of one language.
pub struct Definition {
    /// The name as files and tables spell it.
    pub name: &'static str,
    /// The name as prompts spell it.
    pub title: &'static str,
    pub extension: &'static str,
    /// The words that can't name a function or an argument, separated by spaces.
    keywords: &'static str,
    parse: fn(&str) -> tree_sitter::Tree,
    /// The integers that the language holds exactly.
    pub exact_ints: RangeInclusive<i64>,
    /// Source that defines `double`, which fails on the largest integer.
    known_good: &'static str,
    /// The function's head, as prompts show it.
    pub declaration: fn(&Signature) -> String,
    /// Says why it has no values of a type, leaving aside the types that this holds.
    cannot_hold: fn(&Type) -> Option<&'static str>,
    /// The exceptions that come of a slip in the code. One is an answer only where a target lists it.
    slips: &'static [&'static str],
    extract: fn(&[Passage], &str, ReplyEnding) -> Result<Code, Death>,
    /// Readies a whole source file, such as a reference, for the driver. Its lines keep their numbers.
    pub adopt: fn(&str) -> String,
    outline: fn(SourceText) -> Outline,
    top_level: fn(SourceText) -> TopLevel,
    /// The one cause of death of code that didn't build or load.
    pub diagnose: fn(&Code, &Rejection) -> Death,
    /// A better cause than `rarely_returns`, if the message of a failure shows one.
    pub diagnose_call: fn(&Code, &str) -> Option<Death>,
    /// How the message of a failure starts when a call imports a package that isn't there.
    missing_package: Option<&'static str>,
    /// The compiler or interpreter, and how to find or install it.
    pub tool: Tool,
    /// What runs the language on Wasm, unless it is compiled for that.
    pub engine: Option<Engine>,
    /// Fetches and builds whatever else the search needs.
    pub toolchain: fn(Installation, ToolchainSearch) -> Result<Toolchain>,
}

/// What the substrates need in order to run a language.
pub enum Toolchain {
    Compiler(Box<dyn Compiler>),
    /// The guest is there if the search needed Wasm.
    Scripts(NativeInterpreter, Option<WasmInterpreter>),
}

/// A handle to one of the [`Definition`]s.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Language(usize);

impl std::ops::Deref for Language {
    type Target = Definition;

    fn deref(&self) -> &Definition {
        DEFINITIONS[self.0]
    }
}

impl Language {
    pub const RUST: Self = Self(0);
    pub const PYTHON: Self = Self(1);
    pub const JAVASCRIPT: Self = Self(2);

    pub fn all() -> impl Iterator<Item = Self> {
        (0..DEFINITIONS.len()).map(Self)
    }

    pub fn extensions() -> Vec<&'static str> {
        DEFINITIONS.iter().map(|definition| definition.extension).collect()
    }

    pub fn of(source: &SourceFile) -> Self {
        Self::all()
            .find(|language| language.extension == source.extension)
            .expect("a target is loaded by these extensions")
    }

    /// Tells a user's file by its extension. TypeScript counts as JavaScript, since it runs as that.
    pub fn of_file(path: &Path) -> Option<Self> {
        let extension = path.extension().unwrap_or_default().to_string_lossy().to_lowercase();
        let extension = match extension.as_str() {
            "mjs" | "cjs" | "ts" | "mts" | "cts" => "js",
            other => other,
        };
        Self::all().find(|language| language.extension == extension)
    }

    /// Finds a language by its name. `place` is where the name stands, for the error.
    pub fn named(name: &str, place: &str) -> Result<Self> {
        Self::all().find(|language| language.name == name).ok_or_else(|| {
            let names: Vec<String> = Self::all().map(|language| format!("{:?}", language.name)).collect();
            Error::input(place, format!("nxlab can't run the language `{name}`"), format!("use {}", names.join(", ")))
        })
    }

    /// Pulls `function`, and what it needs, out of a reply. Logic is never repaired.
    pub fn extract(self, reply: &str, function: &str, ending: ReplyEnding) -> Result<Code, Death> {
        let passages = reply::passages(reply, self.name);
        let absence = match (self.extract)(&passages, function, ending) {
            Ok(code) => return Ok(code),
            Err(absence) => absence,
        };
        // A macro, an alias or syntax that the parser doesn't know may define it even so.
        let may_define_it =
            |block: &&Passage| block.fence == Fence::Closed && !block.is_foreign && mentions(&block.text, function);
        match passages.iter().rfind(may_define_it) {
            Some(block) => Ok(Code { absence: Some(absence), ..Code::new((self.adopt)(&block.text), false) }),
            None => Err(absence),
        }
    }

    /// Returns the functions and classes of a source that stands alone.
    pub fn outline(self, source: &str) -> Outline {
        (self.outline)(SourceText::alone(source))
    }

    /// Returns the head of the last function of this name, if it can be read.
    pub fn head_of(self, source: &str, function: &str) -> Option<Head> {
        self.outline(source).function(function)?.head.clone().ok()
    }

    /// Names both lists of parameters, if a source's function has more or fewer than a call passes.
    pub fn parameter_mismatch(self, source: &str, signature: &Signature) -> Option<String> {
        let head = self.head_of(source, &signature.function)?;
        let taken = head.parameters.iter().map(|parameter| &parameter.name).join(", ");
        let passed = signature.arguments.iter().map(|argument| &argument.name).join(", ");
        let counts_differ = head.parameters.len() != signature.arguments.len();
        counts_differ.then(|| format!("`{}` takes ({taken}), but it is called with ({passed})", signature.function))
    }

    /// Says what the sandbox lacks, if that is why a user's own source doesn't build or load.
    pub fn hindrance(self, source: &str, rejection: &Rejection) -> Option<String> {
        if let Some(obstacle) = rejection.errors[0].message.strip_prefix(rust::CARGO_OBSTACLE) {
            return Some(format!("cargo can't build its crate offline in the sandbox ({obstacle})"));
        }
        let death = (self.diagnose)(&Code::new(source.to_owned(), false), rejection);
        // A file may name a package in tests alone, which are not built.
        let is_reported = |package| rejection.errors.iter().any(|error| error.message.contains(package));
        if death.cause == Cause::MissingDependency && backticked(&death.reason).all(is_reported) {
            return Some(format!("{}, which the sandbox lacks", death.reason));
        }
        let message = &rejection.errors[0].message;
        let is_hindered =
            if self.is_script() { tells_of_the_sandbox(message) } else { message.starts_with(NO_MODULE_FILE) };
        is_hindered.then(|| format!("the sandbox lacks what it needs ({rejection})"))
    }

    /// Says how to give a user's file what the sandbox lacks.
    pub fn advice_on_a_hindrance(self) -> &'static str {
        match self {
            Self::PYTHON => "name an environment that has its packages with --python, or its project with --root",
            Self::JAVASCRIPT => "run `npm install` in its project, or name the project with --root",
            _ => "run `cargo fetch` in its crate. Only a public function of a library is called through its crate",
        }
    }

    pub fn is_script(self) -> bool {
        self.engine.is_some()
    }

    pub fn tells_of_a_missing_package(self, message: &str) -> bool {
        self.missing_package.is_some_and(|start| message.starts_with(start))
    }

    /// A function that doubles an integer, and its signature. If that fails, the lab is at fault.
    pub fn known_good(self) -> (&'static str, Signature) {
        (self.known_good, Signature::new("double", vec![Argument::positional("number", Type::Int)], Type::Int))
    }

    /// Refuses a problem that no version in this language could get right.
    pub fn check_problem(self, problem: &Problem) -> Result<()> {
        let Signature { function, arguments, .. } = &problem.signature;
        let refuse = |fault: String| Err(Error::input(&problem.origin, fault, "choose another name"));
        let types = problem.signature.all_types();
        self.check_types(
            &problem.origin,
            &types,
            &format!("change the type, or don't use {} for this target", self.name),
        )?;
        let names_in_types = types.iter().flat_map(|of| of.declared_names());
        let mut names = arguments.iter().map(|argument| &argument.name).chain([function]).chain(names_in_types);
        if let Some(name) = names.find(|name| self.keywords.split(' ').any(|keyword| keyword == *name)) {
            return refuse(format!("`{name}` is a keyword in {}", self.title));
        }
        if function == "main" && self == Self::RUST {
            return refuse("a function called `main` is taken for a demo".to_owned());
        }
        let input_type = problem.signature.input_type();
        let written = problem.cases.iter().flat_map(|case| case.input.ints_in(&input_type));
        self.check_ints(problem, "an input may hold", problem.domain.int_bounds().into_iter().chain(written))
    }

    /// Refuses the first of the types that the language can't hold. `place` is where they are written.
    pub fn check_types(self, place: &str, types: &[&Type], advice: &str) -> Result<()> {
        for of in types {
            if let Some(reason) = (self.cannot_hold)(of) {
                return Err(Error::input(
                    place,
                    format!("{} can't hold the type {of}, since {reason}", self.title),
                    advice,
                ));
            }
        }
        Ok(())
    }

    /// Refuses an integer that the language can't hold exactly. `what` starts a sentence that ends in that integer.
    pub fn check_ints(self, problem: &Problem, what: &str, ints: impl IntoIterator<Item = i64>) -> Result<()> {
        let Some(int) = ints.into_iter().find(|int| !self.exact_ints.contains(int)) else { return Ok(()) };
        Err(Error::input(
            &problem.origin,
            format!("{what} {int}, and {}'s integers are exact only up to 2^53", self.title),
            format!("narrow the bounds, or don't use {} for this target", self.name),
        ))
    }
}
