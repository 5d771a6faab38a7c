//! The inputs on which one problem's samples are compared.

use indexmap::IndexSet;
use itertools::{Itertools, chain};
use nxlab_core::problem::{Argument, Problem, Signature};
use nxlab_core::value::{Equality, Type, Value};
use nxlab_exec::language::{Head, Language};

use super::examples::{Example, examples_in};
use super::hinted::hinted_inputs;
use super::mutation::mutated_inputs;
use super::shape::Shape;
use super::shaped::shaped_inputs;
use crate::search::size;

pub struct SelectionInputs {
    pub signature: Signature,
    pub(super) equality: Equality,
    /// Each is a list of arguments. The examples come first, then what is made from them, and then any base inputs.
    pub values: Vec<Value>,
    /// How many of the `values` come from the prompt alone.
    pub from_the_prompt: usize,
    /// The answers that the prompt states, which are to the first of the `values`.
    pub(super) stated_answers: Vec<Value>,
    /// It is `None` if the prompt gives no input.
    pub(super) shape: Option<Shape>,
}

impl SelectionInputs {
    /// `problem` must come from [`Benchmark::load_prompts`](crate::benchmark::Benchmark::load_prompts), so its only cases
    /// are the base inputs that the user asked for. Up to `count` inputs are made.
    pub fn new(problem: &Problem, count: usize, seed: u64) -> Self {
        Self::make(problem, count, 0, seed)
    }

    /// Half of these keep only the types of the examples. They show more faults, but the problem may not allow them.
    pub fn wide(problem: &Problem, count: usize, seed: u64) -> Self {
        Self::make(problem, count / 2, count.div_ceil(2), seed)
    }

    fn make(problem: &Problem, like_the_examples: usize, of_their_types: usize, seed: u64) -> Self {
        let function = &problem.signature.function;
        let head = Language::PYTHON.head_of(&problem.spec, function);
        let base_inputs = problem.cases.iter().map(|case| case.input.clone()).collect_vec();
        let examples = callable_examples(examples_in(&problem.spec, function), head.as_ref(), &base_inputs);
        let stated_answers = examples.iter().filter_map(|example| example.answer.clone()).collect();

        let mut values = examples.into_iter().map(|example| Value::List(example.arguments)).collect_vec();
        if values.is_empty() {
            values = head.as_ref().map(hinted_inputs).unwrap_or_default();
            values.retain(|input| base_inputs.first().is_none_or(|base| base.parts().len() == input.parts().len()));
        }
        let shape = (!values.is_empty()).then(|| Shape::of_inputs(&values));
        if let Some(shape) = &shape {
            let generator = |purpose: &str| nxlab_stats::generator(seed, &format!("{}{purpose}", problem.name));
            let shaped = |count: usize, purpose: &str, is_wanted: &dyn Fn(&Value) -> bool| {
                shaped_inputs(&problem.spec, head.as_ref(), &values, count, generator(purpose), is_wanted)
            };
            let mut made = IndexSet::new();
            made.extend(shaped(like_the_examples / 2, " shaped", &|input| shape.admits(input)));
            made.extend(mutated_inputs(shape, like_the_examples, &mut generator("")));
            made.truncate(like_the_examples);
            made.extend(shaped(of_their_types, " wide", &|input| !made.contains(input)));
            // A slow sample then gets through as many as it can.
            values.extend(made.into_iter().sorted_by_cached_key(size));
        }
        let from_the_prompt = values.len();
        let values = chain!(values, base_inputs).collect_vec();

        let arity = values.first().map_or(0, |input| input.parts().len());
        let signature = with_arity(&problem.signature, arity);
        Self { signature, equality: problem.equality, values, from_the_prompt, stated_answers, shape }
    }

    /// With no input to say how many arguments a call has, the source's own head does. It is then only loaded.
    pub(super) fn signature_for(&self, source: &str) -> Signature {
        if self.values.is_empty()
            && let Some(head) = Language::PYTHON.head_of(source, &self.signature.function)
        {
            return with_arity(&self.signature, needed_arguments(&head));
        }
        self.signature.clone()
    }

    /// How many examples have a stated answer.
    pub fn examples(&self) -> usize {
        self.stated_answers.len()
    }
}

fn with_arity(signature: &Signature, arity: usize) -> Signature {
    let argument = |position: usize| Argument::positional(&format!("argument{}", position + 1), Type::Any);
    Signature { arguments: (0..arity).map(argument).collect(), ..signature.clone() }
}

fn needed_arguments(head: &Head) -> usize {
    head.parameters.iter().filter(|parameter| !parameter.is_optional()).count()
}

/// Keeps the examples that have one number of arguments, which suits the function. Those with an answer come first.
fn callable_examples(mut examples: Vec<Example>, head: Option<&Head>, base_inputs: &[Value]) -> Vec<Example> {
    if let Some(head) = head {
        let needed = needed_arguments(head);
        let may_take_more = needed < head.parameters.len();
        examples
            .retain(|example| example.arguments.len() == needed || (may_take_more && example.arguments.len() > needed));
    }
    examples.sort_by_key(|example| example.answer.is_none());
    let of_the_base_inputs = base_inputs.first().map(|input| input.parts().len());
    let arity = of_the_base_inputs.or(examples.first().map(|example| example.arguments.len()));
    examples.retain(|example| Some(example.arguments.len()) == arity);
    examples
}
