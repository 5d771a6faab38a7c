//! A target's checks file: what makes an input valid, and what judges a result with no reference.

use std::collections::HashMap;

use itertools::Itertools;
use nxlab_core::error::{Error, Result};
use nxlab_core::problem::{Problem, SourceFile};
use nxlab_core::value::{Type, Value, wire};
use nxlab_exec::language::Language;
use nxlab_exec::substrate::{Limits, Outcome, Program, Runtime, typed};
use rayon::prelude::*;

use super::BATCH;
use super::trusted::TrustedFunction;

const NORMALIZE: &str = "normalize";
const INVARIANT: &str = "invariant";
const VARY: &str = "vary_";
const RELATE: &str = "relate_";
/// This names the check that a corpus line's `expect` makes.
pub const CORPUS: &str = "corpus";

pub struct Checks<'a> {
    problem: &'a Problem,
    pub normalize: Option<TrustedFunction<'a>>,
    invariants: Vec<TrustedFunction<'a>>,
    relations: Vec<Relation<'a>>,
    /// This maps an input, in the wire encoding, to the answer that the corpus expects.
    expectations: HashMap<Vec<u8>, &'a Value>,
}

/// A check on the answers to an input and to a second one made from it.
struct Relation<'a> {
    vary: TrustedFunction<'a>,
    /// Without it, the two results must be equal.
    relate: Option<TrustedFunction<'a>>,
}

/// A check that an answer breaks.
#[derive(Clone, Debug)]
pub struct Breach {
    pub check: String,
    /// For a relation, this is the varied input and how its call ended.
    pub varied: Option<(Value, Outcome)>,
}

/// An input and a well-typed answer to it, both encoded.
pub type Answered<'a> = (&'a [u8], &'a [u8]);

impl<'a> Checks<'a> {
    /// Checks that change no input and refuse no answer.
    pub fn none(problem: &'a Problem) -> Self {
        Self { problem, normalize: None, invariants: Vec::new(), relations: Vec::new(), expectations: HashMap::new() }
    }

    pub fn new(problem: &'a Problem, runtime: &'a Runtime) -> Result<Self> {
        let signature = &problem.signature;
        let expectations = expectations(problem);
        let Some(source) = &problem.checks else {
            return Ok(Self { expectations, ..Self::none(problem) });
        };
        let names = function_names(source)?;
        let starting_with = |prefix: &'static str| names.par_iter().filter(move |name| name.starts_with(prefix));
        // Collecting in two steps makes the error the first function's at any number of jobs.
        let invariants: Vec<_> = starting_with(INVARIANT)
            .map(|name| TrustedFunction::check(source, signature.of_judging(name, &["result"]), runtime))
            .collect();
        let relations: Vec<_> =
            starting_with(VARY).map(|name| Relation::build(name, &names, source, problem, runtime)).collect();
        // A file with nothing else must be there for `normalize`.
        let has_nothing_else = invariants.is_empty() && relations.is_empty();
        let mut normalize = None;
        if has_nothing_else || names.iter().any(|name| name == NORMALIZE) {
            normalize = Some(TrustedFunction::check(source, signature.of_rewriting(NORMALIZE), runtime)?);
        }
        Ok(Self {
            problem,
            normalize,
            invariants: invariants.into_iter().try_collect()?,
            relations: relations.into_iter().try_collect()?,
            expectations,
        })
    }

    /// The names of the invariants and relations.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        let relations = self.relations.iter().map(|relation| &relation.vary);
        self.invariants.iter().chain(relations).map(TrustedFunction::name)
    }

    /// Whether there is an invariant or a relation.
    pub fn has_properties(&self) -> bool {
        !self.invariants.is_empty() || !self.relations.is_empty()
    }

    /// Whether any answer could break a check.
    pub fn can_judge(&self) -> bool {
        self.has_properties() || !self.expectations.is_empty()
    }

    /// Turns inputs that are within the bounds into valid ones.
    pub fn normalized(&self, inputs: Vec<Value>) -> Result<Vec<Value>> {
        if self.normalize.is_none() {
            return Ok(inputs);
        }
        let input_type = self.problem.signature.input_type();
        let rewritten = self.normalized_bytes(inputs.iter().map(|input| wire::encode(input, &input_type)))?;
        Ok(rewritten.iter().map(|bytes| self.read_input(bytes)).collect())
    }

    /// Does the same as [`Self::normalized`], in the wire encoding.
    pub fn normalized_bytes(&self, inputs: impl Iterator<Item = Vec<u8>>) -> Result<Vec<Vec<u8>>> {
        let inputs = inputs.collect_vec();
        let Some(normalize) = &self.normalize else {
            return Ok(inputs);
        };
        let mut rewritten = normalize.rewrite(&inputs.iter().map(Vec::as_slice).collect_vec(), &self.problem.domain)?;
        // A script may give a map's keys, or a set's items, in any order.
        let input_type = self.problem.signature.input_type();
        if input_type.holds(&|inner| matches!(inner, Type::Map(..) | Type::Set(_))) {
            for bytes in &mut rewritten {
                *bytes = wire::encode(&self.read_input(bytes), &input_type);
            }
        }
        Ok(rewritten)
    }

    /// With no reference, nothing else vets an `expect`, and one that breaks an invariant would fail every version.
    pub fn hold_expectations_to_the_invariants(&self) -> Result<()> {
        let signature = &self.problem.signature;
        let mut places = Vec::new();
        let mut with_results = Vec::new();
        for case in &self.problem.cases {
            if let Some(expected) = &case.expect
                && expected.exception().is_none()
            {
                let input = wire::encode(&case.input, &signature.input_type());
                places.push(&case.place);
                with_results.push([input, wire::encode(expected.result(), &signature.returns)].concat());
            }
        }
        for invariant in &self.invariants {
            for (batch, places) in with_results.chunks(BATCH).zip(places.chunks(BATCH)) {
                if let Some(position) = invariant.holds(batch)?.into_iter().position(|holds| !holds) {
                    let cause = format!("the expected answer breaks `{}`", invariant.name());
                    return Err(Error::input(places[position], cause, "correct whichever is wrong"));
                }
            }
        }
        Ok(())
    }

    /// The checks that each answer breaks. `program` gave the answers, and answers the varied inputs too.
    pub fn breaches(&self, answered: &[Answered], program: &Program, limits: &Limits) -> Result<Vec<Vec<Breach>>> {
        let mut breaches = vec![Vec::new(); answered.len()];
        if answered.is_empty() {
            return Ok(breaches);
        }
        for (position, &(input, answer)) in answered.iter().enumerate() {
            if let Some(expected) = self.expectations.get(input)
                && !self.problem.read_answer(answer).is_some_and(|answer| self.problem.meets(expected, &answer))
            {
                breaches[position].push(Breach { check: CORPUS.to_owned(), varied: None });
            }
        }
        // A tuple is its fields one after another, so this is the arguments and then the result.
        let mut positions = Vec::new();
        let mut with_results = Vec::new();
        for (position, &(input, answer)) in answered.iter().enumerate() {
            if let Some(result) = self.problem.signature.result_bytes(answer) {
                positions.push(position);
                with_results.push([input, &result].concat());
            }
        }
        for invariant in &self.invariants {
            for failing in invariant.holds(&with_results)?.into_iter().positions(|holds| !holds) {
                breaches[positions[failing]].push(Breach { check: invariant.name().to_owned(), varied: None });
            }
        }
        for relation in &self.relations {
            for (position, breach) in self.breaches_of_relation(relation, answered, program, limits)? {
                breaches[position].push(breach);
            }
        }
        Ok(breaches)
    }

    /// Each breach follows its answer's position. A crash on the varied input is a breach, and a limit is none.
    fn breaches_of_relation(
        &self,
        relation: &Relation,
        answered: &[Answered],
        program: &Program,
        limits: &Limits,
    ) -> Result<Vec<(usize, Breach)>> {
        let inputs = answered.iter().map(|(input, _)| *input).collect_vec();
        let varied_inputs = relation.vary.rewrite(&inputs, &self.problem.domain)?;
        let outcomes = program.outcomes(&varied_inputs.iter().map(Vec::as_slice).collect_vec(), limits)?;
        let outcomes = outcomes.into_iter().map(|outcome| typed(outcome, &self.problem.signature)).collect_vec();

        let mut verdicts = relation.holds(answered, &outcomes, self.problem)?.into_iter();
        let mut breaches = Vec::new();
        for (position, outcome) in outcomes.into_iter().enumerate() {
            let is_broken = match &outcome {
                Ok(_) => verdicts.next() == Some(false),
                Err(failure) => !failure.is_limit(),
            };
            if is_broken {
                let varied = Some((self.read_input(&varied_inputs[position]), outcome));
                breaches.push((position, Breach { check: relation.vary.name().to_owned(), varied }));
            }
        }
        Ok(breaches)
    }

    fn read_input(&self, bytes: &[u8]) -> Value {
        wire::decode(bytes, &self.problem.signature.input_type()).expect("a rewritten input has been checked")
    }
}

impl<'a> Relation<'a> {
    /// `names` are those of all the functions in `source`.
    fn build(
        vary: &str,
        names: &[String],
        source: &'a SourceFile,
        problem: &Problem,
        runtime: &'a Runtime,
    ) -> Result<Self> {
        let signature = &problem.signature;
        let mut relation =
            Self { vary: TrustedFunction::check(source, signature.of_rewriting(vary), runtime)?, relate: None };
        if let Some(relate) = names.iter().find(|name| name.strip_prefix(RELATE) == vary.strip_prefix(VARY)) {
            let signature = signature.of_judging(relate, &["result", "varied_result"]);
            relation.relate = Some(TrustedFunction::check(source, signature, runtime)?);
        }
        Ok(relation)
    }

    /// Gives a verdict for each varied call that gave an answer, and none for the others.
    ///
    /// A relation is about results. `relate` is asked only where both calls returned one.
    fn holds(&self, answered: &[Answered], varied: &[Outcome], problem: &Problem) -> Result<Vec<bool>> {
        let pairs = answered.iter().zip(varied).filter_map(|(&first, varied)| Some((first, varied.as_deref().ok()?)));
        let Some(relate) = &self.relate else {
            return Ok(pairs.map(|((_, answer), varied)| have_equal_results(answer, varied, problem)).collect());
        };
        let result_of = |answer| problem.signature.result_bytes(answer);
        let questions =
            pairs.map(|((input, answer), varied)| Some([input, &result_of(answer)?, &result_of(varied)?].concat()));
        let questions = questions.collect_vec();
        let mut verdicts = relate.holds(&questions.iter().flatten().cloned().collect_vec())?.into_iter();
        Ok(questions.iter().map(|question| question.is_none() || verdicts.next() == Some(true)).collect())
    }
}

fn have_equal_results(a: &[u8], b: &[u8], problem: &Problem) -> bool {
    if a == b {
        return true;
    }
    let answers = problem.read_answer(a).zip(problem.read_answer(b));
    answers.is_some_and(|(a, b)| problem.equality.equal(a.result(), b.result()))
}

fn expectations(problem: &Problem) -> HashMap<Vec<u8>, &Value> {
    let input_type = problem.signature.input_type();
    let expected = problem.cases.iter().filter_map(|case| Some((&case.input, case.expect.as_ref()?)));
    expected.map(|(input, answer)| (wire::encode(input, &input_type), answer)).collect()
}

/// Refuses a name that is nearly one of ours, since that check would silently never run.
fn function_names(source: &SourceFile) -> Result<Vec<String>> {
    let functions = Language::of(source).outline(&source.text.content).functions;
    let names = functions.into_iter().map(|function| function.name).unique().collect_vec();
    for name in &names {
        if let Some(advice) = advice_on_a_near_miss(name, &names) {
            return Err(Error::input(&source.text.origin, format!("`{name}` would never be called"), advice));
        }
    }
    Ok(names)
}

fn advice_on_a_near_miss(name: &str, names: &[String]) -> Option<String> {
    let is_defined = |wanted: &str| names.iter().any(|name| name == wanted);
    let is_near = |word: &str, ours: &str| word != ours && strsim::damerau_levenshtein(&word.to_lowercase(), ours) <= 2;
    let (first_word, rest) = name.split_once('_').unwrap_or((name, ""));
    if name.starts_with(RELATE) && !is_defined(&format!("{VARY}{rest}")) {
        return Some(format!("define `{VARY}{rest}`, which makes the second input"));
    }
    if is_near(name, NORMALIZE) && !is_defined(NORMALIZE) {
        return Some(format!("did you mean `{NORMALIZE}`?"));
    }
    // The word "variant" is near too, but is no slip.
    if is_near(first_word, INVARIANT) && !name.starts_with(INVARIANT) && !first_word.starts_with('v') {
        return Some(format!("did you mean `{INVARIANT}_{rest}`?"));
    }
    None
}
