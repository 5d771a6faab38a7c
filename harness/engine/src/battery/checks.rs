//! A target's checks file: what makes an input valid, and what judges a result with no reference.

use std::collections::HashMap;

use itertools::Itertools;
use nxlab_core::error::{Error, Result};
use nxlab_core::problem::{Problem, Source};
use nxlab_core::value::{Type, Value, wire};
use nxlab_exec::language::Language;
use nxlab_exec::substrate::{Limits, Outcome, Program, Runtime, typed};
use rayon::prelude::*;

use super::BATCH;
use super::trusted::Trusted;

const NORMALIZE: &str = "normalize";
const INVARIANT: &str = "invariant";
const VARY: &str = "vary_";
const RELATE: &str = "relate_";
/// The check that a corpus line's `expect` makes.
pub const CORPUS: &str = "corpus";

pub struct Checks<'a> {
    problem: &'a Problem,
    pub normalize: Option<Trusted<'a>>,
    invariants: Vec<Trusted<'a>>,
    relations: Vec<Relation<'a>>,
    /// In the wire encoding, by input.
    expectations: HashMap<Vec<u8>, Vec<u8>>,
}

struct Relation<'a> {
    vary: Trusted<'a>,
    /// Without it, the two results must be equal.
    relate: Option<Trusted<'a>>,
}

/// A check that an answer breaks.
#[derive(Clone, Debug)]
pub struct Breach {
    pub check: String,
    /// For a relation: the varied input, and how that went.
    pub varied: Option<(Value, Outcome)>,
}

/// An input and a well-typed answer to it, in the wire encoding.
pub type Answered<'a> = (&'a [u8], &'a [u8]);

impl<'a> Checks<'a> {
    pub fn none(problem: &'a Problem) -> Self {
        let (normalize, invariants, relations, expectations) = Default::default();
        Self { problem, normalize, invariants, relations, expectations }
    }

    pub fn new(problem: &'a Problem, runtime: &'a Runtime) -> Result<Self> {
        let signature = &problem.signature;
        let expectations = problem.cases.iter().filter_map(|case| {
            let expected = wire::encode(case.expect.as_ref()?, &signature.returns);
            Some((wire::encode(&case.input, &signature.input_type()), expected))
        });
        let none = Self { expectations: expectations.collect(), ..Self::none(problem) };
        let Some(source) = &problem.checks else {
            return Ok(none);
        };
        let names = function_names(source)?;
        let starting = |prefix: &'static str| names.par_iter().filter(move |name| name.starts_with(prefix));
        let check = |signature| Trusted::check(source, signature, runtime);
        let relation = |vary: &String| {
            let relate = names.iter().find(|name| name.strip_prefix(RELATE) == vary.strip_prefix(VARY));
            let relate = relate.map(|name| check(signature.of_judging(name, &["result", "varied_result"])));
            Ok(Relation { vary: check(signature.of_rewriting(vary))?, relate: relate.transpose()? })
        };
        // Collected in two steps, so that the error is the first function's at any number of jobs.
        let invariants: Vec<_> =
            starting(INVARIANT).map(|name| check(signature.of_judging(name, &["result"]))).collect();
        let relations: Vec<_> = starting(VARY).map(relation).collect();
        // A file with nothing else must be there for `normalize`.
        let normalizes = names.iter().any(|name| name == NORMALIZE) || (invariants.is_empty() && relations.is_empty());
        Ok(Self {
            normalize: normalizes.then(|| check(signature.of_rewriting(NORMALIZE))).transpose()?,
            invariants: invariants.into_iter().collect::<Result<_>>()?,
            relations: relations.into_iter().collect::<Result<_>>()?,
            ..none
        })
    }

    /// Of the invariants and relations.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        let functions = self.invariants.iter().chain(self.relations.iter().map(|relation| &relation.vary));
        functions.map(|function| function.signature.function.as_str())
    }

    /// Whether there is an invariant or a relation.
    pub fn has_properties(&self) -> bool {
        !self.invariants.is_empty() || !self.relations.is_empty()
    }

    pub fn can_judge(&self) -> bool {
        self.has_properties() || !self.expectations.is_empty()
    }

    /// Turns inputs that are within the bounds into valid ones.
    pub fn normalized(&self, inputs: Vec<Value>) -> Result<Vec<Value>> {
        if self.normalize.is_none() {
            return Ok(inputs);
        }
        let of = self.problem.signature.input_type();
        let rewritten = self.normalized_bytes(inputs.iter().map(|input| wire::encode(input, &of)))?;
        Ok(rewritten.iter().map(|bytes| self.read_input(bytes)).collect())
    }

    /// The same, in the wire encoding.
    pub fn normalized_bytes(&self, inputs: impl Iterator<Item = Vec<u8>>) -> Result<Vec<Vec<u8>>> {
        let (inputs, of) = (inputs.collect_vec(), self.problem.signature.input_type());
        let Some(normalize) = &self.normalize else {
            return Ok(inputs);
        };
        let mut rewritten = normalize.rewrite(&inputs.iter().map(Vec::as_slice).collect_vec(), &self.problem.domain)?;
        // A script may give a map's keys in any order.
        if of.holds(&|inner| matches!(inner, Type::Map(_))) {
            rewritten.iter_mut().for_each(|bytes| *bytes = wire::encode(&self.read_input(bytes), &of));
        }
        Ok(rewritten)
    }

    /// With no reference, nothing else vets an `expect`, and one that breaks an invariant would fail every version.
    pub fn hold_expectations_to_the_invariants(&self) -> Result<()> {
        let signature = &self.problem.signature;
        let expecting = self.problem.cases.iter().filter_map(|case| Some((case, case.expect.as_ref()?))).collect_vec();
        let encoded = expecting.iter().map(|(case, expect)| {
            [wire::encode(&case.input, &signature.input_type()), wire::encode(expect, &signature.returns)].concat()
        });
        let encoded = encoded.collect_vec();
        for invariant in &self.invariants {
            let verdicts = encoded.chunks(BATCH).map(|batch| invariant.judge(batch)).flatten_ok();
            if let Some(at) = verdicts.process_results(|mut all| all.position(|holds| !holds))? {
                let fault = format!("the expected answer breaks `{}`", invariant.signature.function);
                return Err(Error::input(&expecting[at].0.place, fault, "correct whichever is wrong"));
            }
        }
        Ok(())
    }

    /// The checks that each answer breaks. `program` gave them, and answers the varied inputs too.
    pub fn breaches(&self, answered: &[Answered], program: &Program, limits: &Limits) -> Result<Vec<Vec<Breach>>> {
        let contradicts = |&(input, answer): &Answered| {
            let is_broken = self.expectations.get(input).is_some_and(|expected| !self.problem.agree(expected, answer));
            Vec::from_iter(is_broken.then(|| Breach { check: CORPUS.to_owned(), varied: None }))
        };
        let mut breaches = answered.iter().map(contradicts).collect_vec();
        if answered.is_empty() {
            return Ok(breaches);
        }
        // A tuple is its fields one after another, so this is the arguments and then the result.
        let with_results = answered.iter().map(|&(input, answer)| [input, answer].concat()).collect_vec();
        for invariant in &self.invariants {
            for (own, _) in breaches.iter_mut().zip(invariant.judge(&with_results)?).filter(|(_, holds)| !holds) {
                own.push(Breach { check: invariant.signature.function.clone(), varied: None });
            }
        }
        for relation in &self.relations {
            for (index, varied) in self.unrelated(relation, answered, program, limits)? {
                breaches[index].push(Breach { check: relation.vary.signature.function.clone(), varied: Some(varied) });
            }
        }
        Ok(breaches)
    }

    /// A crash on the varied input breaks the relation. A limit leaves it unjudged.
    fn unrelated(
        &self,
        relation: &Relation,
        answered: &[Answered],
        program: &Program,
        limits: &Limits,
    ) -> Result<Vec<(usize, (Value, Outcome))>> {
        let varied =
            relation.vary.rewrite(&answered.iter().map(|(input, _)| *input).collect_vec(), &self.problem.domain)?;
        let outcomes = program.outcomes(&varied.iter().map(Vec::as_slice).collect_vec(), limits)?;
        let outcomes = outcomes.into_iter().map(|it| typed(it, &self.problem.signature.returns)).collect_vec();
        let both = answered.iter().zip(&outcomes).filter_map(|(&own, other)| Some((own, other.as_deref().ok()?)));
        let mut verdicts = match &relation.relate {
            Some(relate) => {
                relate.judge(&both.map(|((input, own), other)| [input, own, other].concat()).collect_vec())?
            }
            None => both.map(|((_, own), other)| self.problem.agree(own, other)).collect(),
        }
        .into_iter();
        let broken = outcomes.into_iter().enumerate().filter(|(_, outcome)| match outcome {
            Ok(_) => verdicts.next() == Some(false),
            Err(failure) => !failure.is_limit(),
        });
        Ok(broken.map(|(index, outcome)| (index, (self.read_input(&varied[index]), outcome))).collect())
    }

    fn read_input(&self, bytes: &[u8]) -> Value {
        wire::decode(bytes, &self.problem.signature.input_type()).expect("a rewritten input has been checked")
    }
}

/// Refuses a name that is nearly one of ours, since that check would silently never run.
fn function_names(source: &Source) -> Result<Vec<String>> {
    let functions = (Language::of(source).functions)(&source.text.content);
    let names = functions.into_iter().map(|function| function.name).unique().collect_vec();
    let has = |wanted: &str| names.iter().any(|name| name == wanted);
    let is_near = |word: &str, ours: &str| word != ours && strsim::damerau_levenshtein(&word.to_lowercase(), ours) <= 2;
    for name in &names {
        let (first_word, rest) = name.split_once('_').unwrap_or((name, ""));
        let advice = if name.starts_with(RELATE) && !has(&format!("{VARY}{rest}")) {
            format!("define `{VARY}{rest}`, which makes the second input")
        } else if is_near(name, NORMALIZE) && !has(NORMALIZE) {
            format!("did you mean `{NORMALIZE}`?")
        } else if is_near(first_word, INVARIANT) && !name.starts_with(INVARIANT) && !first_word.starts_with('v') {
            format!("did you mean `{INVARIANT}_{rest}`?")
        } else {
            continue;
        };
        return Err(Error::input(&source.text.origin, format!("`{name}` would never be called"), advice));
    }
    Ok(names)
}
