//! A new target: a small example that works as it stands, or one made from a user's own function.

use std::path::{Path, PathBuf};

use itertools::Itertools;
use nxlab_core::error::{Error, Result};
use nxlab_core::problem::{Argument, Domain, Problem, Signature};
use nxlab_core::value::Type;
use nxlab_engine::search::{Inference, Versions, read_versions};
use nxlab_exec::language::{Head, Language, ModuleReader, ProjectOptions};

use super::bounds::bounds;
use super::writing::{StarterFile, StarterItem, write_missing};

const EXAMPLE_SPEC: &str = "Return the sum of the numbers in `values` that are above zero. With none, return 0.\n\n\
                            `values` has 0 to 12 items, each between -100 and 100.\n";
const BOUNDS: &str = "# Bounds narrow what is drawn: range = [0, 99], len = [1, 8], pattern = '[a-z ]*'.\n\
                      # State them in spec.md too. Other keys go above this line, as docs/targets.md describes.\n";

/// A target that is still to be written.
pub struct NewTarget {
    problem: Problem,
    language: Language,
    reference: String,
    edge_cases: &'static [&'static str],
    /// This is what the user's function declares, if the target is made from one.
    head: Option<Head>,
}

impl NewTarget {
    /// Makes the example. Its function is named after the target, unless `function` is given.
    pub fn example(name: &str, function: Option<&str>, language: Language) -> Result<Self> {
        let function = match function {
            Some(function) => function.to_owned(),
            None => name.to_lowercase().replace(|c: char| !c.is_ascii_alphanumeric(), "_"),
        };
        let reference = example_reference(&function, language);
        let arguments = vec![Argument::positional("values", Type::List(Box::new(Type::Int)))];
        let signature = Signature::new(&function, arguments, Type::Int);
        let values = Domain::List(Box::new(Domain::Int(Some(-100..=100))), Some(0..=12));
        let mut problem = Problem::bare(name.to_owned(), signature, Domain::Tuple(vec![values]));
        problem.spec = EXAMPLE_SPEC.to_owned();
        check_function(&problem, language)?;
        Ok(Self { problem, language, reference, edge_cases: &["[[]]", "[[-1, 0, 2]]"], head: None })
    }

    /// Makes a target of a user's function. Its spec is left empty, so that nothing runs until the user writes one.
    pub fn of_file(path: &Path, function: Option<&str>) -> Result<Self> {
        let inference = Inference { has_fixed_calls: true, ..Inference::default() };
        // The file is copied into the target, where it has no project.
        let module = ModuleReader::new(&ProjectOptions::default(), &[])?.read_alone(path)?;
        let Versions { mut sources, problem, .. } =
            read_versions(&[module], function, None, inference).map_err(with_advice_for_new)?;
        let version = sources.remove(0);
        let language = version.language;
        check_function(&problem, language)?;
        check_spellings(&problem)?;
        let head = language.head_of(&version.source, &version.function);
        Ok(Self { problem, language, reference: version.source, edge_cases: &[], head })
    }

    /// Says where the target is not quite the user's function.
    pub fn warnings(&self) -> Vec<String> {
        let mut warnings = Vec::new();
        let Some(head) = &self.head else { return warnings };
        let is_passed =
            |name: &&String| self.problem.signature.arguments.iter().any(|argument| argument.name == **name);
        let left_out =
            head.parameters.iter().map(|parameter| &parameter.name).filter(|name| !is_passed(name)).join("`, `");
        if !left_out.is_empty() {
            warnings.push(format!(
                "the target never passes `{left_out}`. To have one drawn, add an [[args]] table of its name"
            ));
        }
        if head.has_narrow_floats {
            warnings.push(
                "models are asked for f64, so your function's rounding to f32 may count against a right version. \
                 Widen the reference to f64, or check `tolerance`"
                    .to_owned(),
            );
        }
        warnings
    }

    /// Writes the target into `folder` of the lab, and returns its files' paths in the lab.
    pub fn write(&self, lab: &Path, folder: &Path) -> Result<Vec<PathBuf>> {
        let file = |name: &str, text: &str| StarterFile { path: folder.join(name), bytes: text.into() };
        let files = vec![
            file("problem.toml", &self.problem_file()),
            file("spec.md", &self.problem.spec),
            file(&format!("reference.{}", self.language.extension), &self.reference),
        ];
        let paths = files.iter().map(|file| file.path.clone()).collect();
        let outcome = write_missing(lab, vec![StarterItem { path: folder.to_owned(), files }])?;
        if outcome.written.is_empty() {
            let advice = "choose another name, or remove it first: nothing is ever overwritten";
            return Err(Error::input(folder.display(), "this target exists already", advice));
        }
        Ok(paths)
    }

    fn problem_file(&self) -> String {
        let Problem { signature, domain, .. } = &self.problem;
        let Domain::Tuple(domains) = domain else {
            unreachable!("an input is a tuple of the arguments");
        };
        let mut file = format!("function = \"{}\"\nreturns = {}\n", signature.function, quoted(&signature.returns));
        if self.head.as_ref().is_some_and(|head| head.returns_a_result) {
            file +=
                "# An `Err` is an answer, and this is what Python raises in its place.\nraises = [\"ValueError\"]\n";
        }
        if signature.returns == Type::none() || self.head.as_ref().is_some_and(|head| head.borrows_mutably) {
            file += "# The arguments after the call are part of the answer.\neffects = true\n";
        }
        if signature.returns.holds_floats() {
            let has_narrow_floats = self.head.as_ref().is_some_and(|head| head.has_narrow_floats);
            let tolerance = if has_narrow_floats { "1e-5" } else { "1e-9" };
            file += "# Without it, floats that were rounded in another order count as wrong.\n";
            file += &format!("tolerance = {tolerance}\n");
        }
        file += "# Each is a JSON array of the arguments.\n";
        file += &format!("edge_cases = {:?}\n\n{BOUNDS}", self.edge_cases);
        for (index, (Argument { name, of, .. }, domain)) in signature.arguments.iter().zip(domains).enumerate() {
            // Rust allows a pattern in place of a name.
            let name = if Signature::is_an_identifier(name) { name } else { &format!("argument{}", index + 1) };
            file += &format!("\n[[args]]\nname = \"{name}\"\ntype = {}\n", quoted(of));
            for bound in bounds(domain) {
                file += &format!("{bound}\n");
            }
        }
        file
    }
}

fn example_reference(function: &str, language: Language) -> String {
    match language {
        Language::RUST => format!(
            "pub fn {function}(values: Vec<i64>) -> i64 {{\n    values.into_iter().filter(|&value| value > 0).sum()\n}}\n"
        ),
        Language::PYTHON => format!(
            "def {function}(values: list[int]) -> int:\n    return sum(value for value in values if value > 0)\n"
        ),
        _ => format!(
            "function {function}(values) {{\n  return values.filter((value) => value > 0).reduce((sum, value) => sum + value, 0);\n}}\n"
        ),
    }
}

/// Replaces advice that names flags of `diff`, which this command lacks.
fn with_advice_for_new(mut error: Error) -> Error {
    if error.advice.as_ref().is_some_and(|advice| advice.contains("docs/values.md")) {
        let advice = "give a function that declares types which docs/values.md lists; \
                      or leave out --from, and edit the example";
        error.advice = Some(advice.to_owned());
    }
    error
}

/// JSON's spelling of a string is TOML's too.
fn quoted(of: &Type) -> String {
    serde_json::Value::from(of.to_string()).to_string()
}

/// A target's types have limits that a function's own don't.
fn check_spellings(problem: &Problem) -> Result<()> {
    let refuse = |cause: String| Error::input(&problem.origin, cause, "leave out --from, and edit the example");
    for of in problem.signature.all_types() {
        of.to_string().parse::<Type>().map_err(refuse)?;
    }
    match problem.signature.named_types().into_iter().filter_map(Type::name).duplicates().next() {
        Some(name) => Err(refuse(format!("the type `{name}` holds itself, which a target's can't"))),
        None => Ok(()),
    }
}

fn check_function(problem: &Problem, language: Language) -> Result<()> {
    let function = &problem.signature.function;
    if !Signature::is_an_identifier(function) {
        let advice = "use ASCII letters, digits and _, as in `is_even` or `_sum2`; --function chooses the name";
        return Err(Error::input(&problem.origin, format!("{function:?} can't be a target's function"), advice));
    }
    language.check_problem(problem)
}
