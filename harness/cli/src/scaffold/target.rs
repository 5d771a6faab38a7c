//! A new target: a small example that works as it stands, or one made from a user's own function.

use std::path::{Path, PathBuf};

use itertools::Itertools;
use nxlab_core::error::{Error, Result};
use nxlab_core::problem::{Domain, Problem, Signature};
use nxlab_core::value::Type;
use nxlab_engine::search::{VersionSource, entrants};
use nxlab_exec::language::{Adapter, Head, Language};

use super::{Piece, place};

const EXAMPLE_SPEC: &str = "Return the sum of the numbers in `values` that are above zero. With none, return 0.\n\n\
                            `values` has 0 to 12 items, each between -100 and 100.\n";
const BOUNDS: &str = "# Bounds narrow what is drawn: range = [0, 99], len = [1, 8], pattern = '[a-z ]*'.\n\
                      # State them in spec.md too. Other keys go above this line, as docs/targets.md describes.\n";
const ADAPTED: &str = "A reference has the types that models are asked for, so this converts them for your function.";

pub struct Target {
    problem: Problem,
    language: Language,
    reference: String,
    edge_cases: &'static [&'static str],
    /// Of the user's function.
    head: Option<Head>,
}

impl Target {
    pub fn example(name: &str, function: Option<&str>, language: Language) -> Result<Self> {
        let from_name = || name.to_lowercase().replace(|c: char| !c.is_ascii_alphanumeric(), "_");
        let function = function.map_or_else(from_name, str::to_owned);
        let arguments = vec![("values".to_owned(), Type::List(Box::new(Type::Int)))];
        let signature = Signature { function, arguments, returns: Type::Int };
        let values = Domain::List(Box::new(Domain::Int(Some(-100..=100))), Some(0..=12));
        let mut problem = Problem::bare(name.to_owned(), signature, Domain::Tuple(vec![values]));
        problem.spec = EXAMPLE_SPEC.to_owned();
        let function = &problem.signature.function;
        let reference = match language {
            Language::RUST => format!(
                "pub fn {function}(values: Vec<i64>) -> i64 {{\n    values.into_iter().filter(|&value| value > 0).sum()\n}}\n"
            ),
            Language::PYTHON => format!(
                "def {function}(values: list[int]) -> int:\n    return sum(value for value in values if value > 0)\n"
            ),
            _ => format!(
                "function {function}(values) {{\n  return values.filter((value) => value > 0).reduce((sum, value) => sum + value, 0);\n}}\n"
            ),
        };
        Self { problem, language, reference, edge_cases: &["[[]]", "[[-1, 0, 2]]"], head: None }.with_a_usable_name()
    }

    /// Its spec is left empty, so that nothing runs until the user has written one.
    pub fn of_file(path: &Path, function: Option<&str>) -> Result<Self> {
        let (mut entrants, problem) = entrants(&[path.to_owned()], function, None).map_err(|mut error| {
            let advice = "give a Rust or Python function that declares types which docs/diff-and-fuzz.md lists; \
                          or leave out --from, and edit the example";
            // That advice names flags of `diff`, which this command lacks.
            if error.advice.as_ref().is_some_and(|given| given.contains("docs/diff-and-fuzz.md")) {
                error.advice = Some(advice.to_owned());
            }
            error
        })?;
        let entrant = entrants.remove(0);
        let reference = reference(&entrant, &problem.signature.function);
        let functions = (entrant.language.functions)(&entrant.source);
        let head = functions.into_iter().rfind(|it| it.name == problem.signature.function).and_then(|it| it.head.ok());
        Self { problem, language: entrant.language, reference, edge_cases: &[], head }.with_a_usable_name()
    }

    /// Where the target is not quite the user's function.
    pub fn warnings(&self) -> Vec<String> {
        let Some(Head { left_out, has_narrow_floats, .. }) = &self.head else { return Vec::new() };
        let left_out = (!left_out.is_empty()).then(|| {
            format!(
                "the target never passes `{}`. To have one drawn, make it positional, with a type hint",
                left_out.join("`, `")
            )
        });
        let narrow = has_narrow_floats.then(|| {
            "models are asked for f64, so your function's rounding to f32 may count against a right version. \
             Widen the reference to f64, or check `tolerance`"
                .to_owned()
        });
        left_out.into_iter().chain(narrow).collect()
    }

    fn with_a_usable_name(self) -> Result<Self> {
        let function = &self.problem.signature.function;
        if !Signature::is_an_identifier(function) {
            let advice = "use ASCII letters, digits and _, starting with a letter; --function chooses the name";
            return Err(Error::input(
                &self.problem.origin,
                format!("{function:?} can't be a target's function"),
                advice,
            ));
        }
        self.language.check_problem(&self.problem).map(|()| self)
    }

    /// Into `folder` of the lab. Returns its files' paths in the lab.
    pub fn write(&self, lab: &Path, folder: &Path) -> Result<Vec<PathBuf>> {
        let files = [
            ("problem.toml".to_owned(), self.problem_file()),
            ("spec.md".to_owned(), self.problem.spec.clone()),
            (format!("reference.{}", self.language.extension), self.reference.clone()),
        ];
        let files = files.map(|(name, text)| (folder.join(name), text.into_bytes())).to_vec();
        let paths = files.iter().map(|(path, _)| path.clone()).collect();
        if place(lab, vec![Piece { path: folder.to_owned(), files }])?.written.is_empty() {
            let advice = "choose another name, or remove it first: nothing is ever overwritten";
            return Err(Error::input(folder.display(), "this target exists already", advice));
        }
        Ok(paths)
    }

    fn problem_file(&self) -> String {
        let Problem { signature, domain, .. } = &self.problem;
        let domains = if let Domain::Tuple(domains) = domain { &domains[..] } else { &[] };
        let arguments = signature.arguments.iter().zip(domains).enumerate().map(|(at, ((name, of), domain))| {
            // Rust allows a pattern, or a leading underscore.
            let name = if Signature::is_an_identifier(name) { name } else { &format!("argument{}", at + 1) };
            let bounds: String = bounds(domain).iter().map(|bound| format!("{bound}\n")).collect();
            format!("\n[[args]]\nname = \"{name}\"\ntype = \"{of}\"\n{bounds}")
        });
        let tolerance = signature.returns.holds(&|inner| *inner == Type::Float).then(|| {
            let share = if self.head.as_ref().is_some_and(|head| head.has_narrow_floats) { "1e-5" } else { "1e-9" };
            format!("# Without it, floats that were rounded in another order count as wrong.\ntolerance = {share}\n")
        });
        format!(
            "function = \"{}\"\nreturns = \"{}\"\n{}# Each is a JSON array of the arguments.\nedge_cases = {:?}\n\n{BOUNDS}{}",
            signature.function,
            signature.returns,
            tolerance.unwrap_or_default(),
            self.edge_cases,
            arguments.collect::<String>(),
        )
    }
}

/// The keys that give this domain, each as `key = value`. A signature's types imply no pattern, and no range of floats.
fn bounds(domain: &Domain) -> Vec<String> {
    let table = |inner: &Domain| format!("{{ {} }}", bounds(inner).join(", "));
    let has_any = |inner: &Domain| !bounds(inner).is_empty();
    let len = |lengths: &nxlab_core::problem::Lengths| {
        lengths.as_ref().map(|it| format!("len = [{}, {}]", it.start(), it.end()))
    };
    match domain {
        Domain::Int(Some(range)) => vec![format!("range = [{}, {}]", range.start(), range.end())],
        Domain::String(_, lengths) => len(lengths).into_iter().collect(),
        Domain::List(item, lengths) | Domain::Map { item, lengths, .. } => {
            len(lengths).into_iter().chain(has_any(item).then(|| format!("item = {}", table(item)))).collect()
        }
        Domain::Option(content) => bounds(content),
        Domain::Tuple(fields) if fields.iter().any(has_any) => {
            vec![format!("fields = [{}]", fields.iter().map(table).join(", "))]
        }
        _ => Vec::new(),
    }
}

/// A reference has the types that prompts ask for, so a function with others stands behind its adapter.
fn reference(entrant: &VersionSource, function: &str) -> String {
    let (source, adapted) = (&entrant.source, Adapter::FUNCTION);
    let Some((own, adapter)) =
        source.rfind(adapted).filter(|_| entrant.function == adapted).map(|at| source.split_at(at))
    else {
        return source.clone();
    };
    match entrant.language {
        Language::RUST => {
            let own = own.trim_end_matches("fn ");
            format!(
                "pub use original::{adapted} as {function};\n\nmod original {{\n{own}// {ADAPTED}\npub fn {adapter}}}\n"
            )
        }
        _ => {
            let adapter = adapter.replacen(&format!("return {function}("), "return _original(", 1);
            format!(
                "{}\n# {ADAPTED}\n_original = {function}\n\n\ndef {}",
                own.trim_end_matches("def "),
                adapter.replacen(adapted, function, 1)
            )
        }
    }
}
