//! Makes a problem of each line of a benchmark's file.

use std::collections::HashMap;

use itertools::Itertools;
use jiter::{Jiter, JiterResult, Peek};
use nxlab_core::error::{Error, Result};
use nxlab_core::problem::{
    Argument, BenchmarkTask, Case, Domain, Problem, Reading, Signature, SourceFile, SpecialOracle,
};
use nxlab_core::text::{Text, excerpt};
use nxlab_core::value::{Equality, KeyOrder, Type, Value};
use nxlab_exec::language::Language;
use rayon::prelude::*;

use super::inputs::{item_texts, parse_arguments};
use super::{MANUAL, mbpp};
use crate::judge::DEFAULT_ATOL;

const COMPARED_AS_SETS: [&str; 8] = [
    "similar_elements",
    "find_char_long",
    "common_in_nested_lists",
    "extract_singly",
    "larg_nnum",
    "intersection_array",
    "find_dissimilar",
    "Diff",
];
/// Their references return a regular expression's match, or `None`.
const COMPARED_BY_PRESENCE: [&str; 3] = ["check_str", "text_match_three", "text_starta_endb"];

/// How much of each line makes it into its problem.
#[derive(Clone, Copy, PartialEq)]
pub enum Contents {
    Whole,
    Prompt,
    PromptAndBaseInputs,
}

/// The keys of a line that the lab needs.
#[derive(Default)]
struct Line {
    task_id: Option<String>,
    prompt: Option<String>,
    entry_point: Option<String>,
    canonical_solution: Option<String>,
    contract: Option<String>,
    base_input: Option<Vec<String>>,
    plus_input: Option<Vec<String>>,
    atol: Option<f64>,
}

pub fn read_all(text: &Text, contents: Contents) -> Result<Vec<Problem>> {
    let lines = text.filled_lines().collect_vec();
    // All are collected first, so that the error is the first line's.
    let problems: Vec<Result<Problem>> =
        lines.into_par_iter().map(|(place, line)| problem(place, line, contents)).collect();
    let problems: Vec<Problem> = problems.into_iter().collect::<Result<_>>()?;
    if problems.is_empty() {
        return Err(Error::input(&text.origin, "there are no problems here", "give a benchmark's file first"));
    }
    let mut first_places = HashMap::new();
    for problem in &problems {
        if let Some(first) = first_places.insert(&problem.name, &problem.origin) {
            let cause = format!("`{}` is repeated from {first}", problem.name);
            return Err(Error::input(&problem.origin, cause, "keep one line for each problem"));
        }
    }
    Ok(problems)
}

fn problem(place: String, text: &str, contents: Contents) -> Result<Problem> {
    let line = Line::parse(text).map_err(|error| {
        let cause = format!("{} at column {}", error.error_type, error.index + 1);
        Error::input(&place, cause, format!("write one whole JSON object on each line, as in {MANUAL}"))
    })?;
    let mut problem = prompt_alone(&line, place)?;
    let place = problem.origin.clone();
    if contents == Contents::Prompt {
        return Ok(problem);
    }
    if contents == Contents::PromptAndBaseInputs {
        (problem.cases, _) =
            cases(&problem.name, required(line.base_input, "base_input", &place)?.into_iter(), &place)?;
        return Ok(problem);
    }

    let reference = problem.spec.clone() + &required(line.canonical_solution, "canonical_solution", &place)?;
    let base_input = required(line.base_input, "base_input", &place)?;
    let plus_input = required(line.plus_input, "plus_input", &place)?;
    let atol = required(line.atol, "atol", &place)?;
    let base_inputs = base_input.len();
    let (cases, input_texts) = cases(&problem.name, base_input.into_iter().chain(plus_input), &place)?;

    let entry_point = &problem.signature.function;
    let argument_count = cases[0].input.parts().len();
    let special_oracle = special_oracle(&problem.name, entry_point);
    problem.signature.arguments = arguments(&reference, entry_point, argument_count);
    problem.domain = Domain::Tuple(vec![Domain::Any; argument_count]);
    let contract = line.contract.unwrap_or_default();
    problem.benchmark = Some(BenchmarkTask { base_inputs, input_texts, contract, atol, special_oracle });
    problem.references = vec![SourceFile { extension: "py", text: Text { origin: place, content: reference } }];
    problem.cases = cases;
    Ok(problem)
}

/// The problem has its prompt and its rules for comparing answers, and no arguments yet.
fn prompt_alone(line: &Line, place: String) -> Result<Problem> {
    let task_id = required(line.task_id.as_ref(), "task_id", &place)?;
    let prompt = required(line.prompt.as_ref(), "prompt", &place)?;
    let entry_point = required(line.entry_point.as_ref(), "entry_point", &place)?;
    let atol = line.atol.unwrap_or_default();
    check_task_id(task_id, &place)?;
    if !atol.is_finite() || atol < 0.0 {
        return Err(Error::input(place, "`atol` is negative or not finite", "give a number of at least 0"));
    }

    let mut signature = Signature::new(entry_point, Vec::new(), Type::Any);
    signature.rules.benchmark_reading = Some(reading(task_id, entry_point));
    let mut problem = Problem::bare(place, signature, Domain::Tuple(Vec::new()));
    // This groups the answers for a vote. The judge has EvalPlus's own rule for which are right.
    problem.equality = Equality { tolerance: Some(if atol == 0.0 { DEFAULT_ATOL } else { atol }), ..Equality::PYTHON };
    problem.key_order = KeyOrder::AsGiven;
    problem.name = task_id.clone();
    problem.spec = prompt.clone();
    Ok(problem)
}

impl Line {
    fn parse(text: &str) -> JiterResult<Self> {
        let mut line = Self::default();
        let mut parser = Jiter::new(text.as_bytes()).with_allow_inf_nan();
        let mut next_key = parser.next_object()?.map(str::to_owned);
        while let Some(key) = next_key {
            match key.as_str() {
                "task_id" => line.task_id = Some(parser.next_str()?.to_owned()),
                "prompt" => line.prompt = Some(parser.next_str()?.to_owned()),
                "entry_point" => line.entry_point = Some(parser.next_str()?.to_owned()),
                "canonical_solution" => line.canonical_solution = Some(parser.next_str()?.to_owned()),
                "contract" if parser.peek()? == Peek::String => line.contract = Some(parser.next_str()?.to_owned()),
                "base_input" => line.base_input = Some(item_texts(&mut parser)?),
                "plus_input" => line.plus_input = Some(item_texts(&mut parser)?),
                "atol" => line.atol = Some(parser.next_float()?),
                _ => parser.next_skip()?,
            }
            next_key = parser.next_key()?.map(str::to_owned);
        }
        parser.finish()?;
        Ok(line)
    }
}

fn required<T>(field: Option<T>, key: &str, place: &str) -> Result<T> {
    let advice = format!("give the benchmark's file first, and the samples after it; {MANUAL} has both formats");
    field.ok_or_else(|| Error::input(place, format!("this is no problem of a benchmark: it has no `{key}`"), advice))
}

/// It becomes part of a table's cells and of the paths of prompts.
fn check_task_id(task_id: &str, place: &str) -> Result<()> {
    task_id.split('/').try_for_each(|part| nxlab_core::lab::check_name(place, part))
}

/// Returns at least one case, and the text of each. All have the same number of arguments.
fn cases(task_id: &str, texts: impl Iterator<Item = String>, place: &str) -> Result<(Vec<Case>, Vec<String>)> {
    let mut cases: Vec<Case> = Vec::new();
    let mut input_texts = Vec::new();
    for text in texts {
        let refuse = |fault: &str| {
            let cause = format!("the input {} can't be used: {fault}", excerpt(&text, 100));
            Error::input(place, cause, "restore the benchmark's file")
        };
        let mut arguments = parse_arguments(&text).map_err(|fault| refuse(&fault))?;
        if let Some(number) = mbpp_number(task_id) {
            arguments =
                mbpp::restore(number, arguments).ok_or_else(|| refuse("MBPP+ has other types for this task"))?;
        }
        if cases.first().is_some_and(|first| first.input.parts().len() != arguments.len()) {
            return Err(refuse("the first input has another number of arguments"));
        }
        cases.push(Case { place: String::new(), input: Value::List(arguments), expect: None });
        input_texts.push(text);
    }
    if cases.is_empty() {
        return Err(Error::input(place, "this problem has no inputs", "restore the benchmark's file"));
    }
    Ok((cases, input_texts))
}

/// They take their names from the reference, where it has enough.
fn arguments(reference: &str, entry_point: &str, count: usize) -> Vec<Argument> {
    let head = Language::PYTHON.head_of(reference, entry_point).unwrap_or_default();
    let name_at = |position: usize| match head.parameters.get(position) {
        Some(parameter) => parameter.name.clone(),
        None => format!("argument{}", position + 1),
    };
    (0..count).map(|position| Argument::positional(&name_at(position), Type::Any)).collect()
}

fn mbpp_number(task_id: &str) -> Option<u32> {
    task_id.strip_prefix("Mbpp/")?.parse().ok()
}

fn reading(task_id: &str, entry_point: &str) -> Reading {
    match mbpp_number(task_id) {
        Some(_) if COMPARED_AS_SETS.contains(&entry_point) => Reading::AsASet,
        Some(_) if COMPARED_BY_PRESENCE.contains(&entry_point) => Reading::AsPresence,
        _ => Reading::AsItIs,
    }
}

fn special_oracle(task_id: &str, entry_point: &str) -> Option<SpecialOracle> {
    let (benchmark, _) = task_id.split_once('/')?;
    match (benchmark, entry_point) {
        ("HumanEval", "find_zero") => Some(SpecialOracle::Root),
        ("Mbpp", "surface_Area") => Some(SpecialOracle::PyramidByItsApex),
        ("Mbpp", "digit_distance_nums") => Some(SpecialOracle::PaddedDigits),
        // Only earlier releases of MBPP+ have these two.
        ("Mbpp", "are_equivalent") => Some(SpecialOracle::Anything),
        ("Mbpp", "sum_div") => Some(SpecialOracle::OrZero),
        _ => None,
    }
}
