//! Makes inputs for a prompt in the way that `diff` does: from its examples, and from the constants in its text.

use std::sync::LazyLock;

use indexmap::IndexSet;
use itertools::Itertools;
use nxlab_core::problem::Domain;
use nxlab_core::value::{KeyOrder, Type, Value};
use nxlab_exec::language::{Head, Language, domain_of_examples, leading_literal, regex};
use rand::RngExt;
use rand::rngs::ChaCha8Rng;
use regex::Regex;

use crate::battery::{Constants, InputSpace};
use crate::search::Mutator;

/// The caller may refuse most inputs, so it gives up after this many tries for each that is wanted.
const TRIES_PER_INPUT: usize = 30;
/// Numbers reach this far from zero, or twice as far as an example's. Many samples loop up to their argument.
const MIN_REACH: i64 = 1100;
const MAX_LENGTH: usize = 64;

static LITERAL: LazyLock<Regex> = LazyLock::new(|| regex(r#""[^"\n]{1,40}"|\B'[^'\n]{1,40}'\B|\b\d+(?:\.\d+)?\b"#));

/// Returns up to `count` different inputs that are `wanted`, none of which is an example.
pub fn shaped_inputs(
    prompt: &str,
    head: Option<&Head>,
    examples: &[Value],
    count: usize,
    generator: ChaCha8Rng,
    is_wanted: impl Fn(&Value) -> bool,
) -> Vec<Value> {
    let Some(domain) = domain_of_inputs(examples, head) else { return Vec::new() };
    let literals = LITERAL.find_iter(prompt).filter_map(|written| Some(leading_literal(written.as_str())?.0));
    let constants = Constants::of_versions(&[literals.unique().collect()]);
    let space = InputSpace::usual(domain, KeyOrder::AsGiven).with_lengths(0..=MAX_LENGTH);
    let mut mutator = Mutator::new(space, constants, generator);

    let mut inputs: IndexSet<Value> = examples.iter().cloned().collect();
    let distinct_examples = inputs.len();
    for _ in 0..count * TRIES_PER_INPUT {
        if inputs.len() == distinct_examples + count {
            break;
        }
        let generator = &mut mutator.drawer.generator;
        let [example, other] = [distinct_examples, inputs.len()].map(|among| &inputs[generator.random_range(..among)]);
        let input = match generator.random_range(0..3) {
            0 => mutator.mutated(example, other),
            1 => mutator.mutated(other, example),
            _ => mutator.fresh(),
        };
        inputs.extend(input.filter(&is_wanted));
    }
    inputs.into_iter().skip(distinct_examples).collect()
}

/// An argument may have the type of its examples, or that of its hint.
fn domain_of_inputs(examples: &[Value], head: Option<&Head>) -> Option<Domain> {
    let of_an_argument = |position: usize| {
        let values = examples.iter().map(|input| input.parts()[position]).collect_vec();
        let shown = domain_of_examples(&values, Language::PYTHON).unwrap_or(Domain::none());
        let hinted = head.and_then(|head| head.parameters.get(position)?.domain.clone().ok());
        match hinted.filter(|hinted| hinted.type_of().is_basic() && hinted.type_of() != shown.type_of()) {
            Some(hinted) => Domain::Union(vec![shown, hinted]),
            None => shown,
        }
    };
    let mut arguments = (0..examples.first()?.parts().len()).map(of_an_argument).collect_vec();
    let largest = examples.iter().flat_map(Value::ints).map(i64::saturating_abs).max().unwrap_or(0);
    let reach = MIN_REACH.max(largest.saturating_mul(2));
    for argument in &mut arguments {
        argument.change_all(&mut |part| match part {
            Domain::Int(range) => *range = Some(-reach..=reach),
            Domain::Float(range) => *range = Some(-reach as f64..=reach as f64),
            // A benchmark's argument is of type `any`, in which a tuple is marked as it is in a union.
            _ if Type::is_a_tuple(&part.type_of()) => *part = Domain::Union(vec![part.clone()]),
            _ => {}
        });
    }
    Some(Domain::Tuple(arguments))
}

#[cfg(test)]
mod tests {
    use nxlab_exec::language::leading_arguments;

    use super::*;

    #[test]
    fn inputs_keep_their_tuples_and_take_the_prompts_constants() {
        let example = Value::List(leading_arguments("([(1, 2)], 'a')").unwrap().0);
        let generator = nxlab_stats::generator(1, &"inputs");
        let inputs = shaped_inputs("Skip 'never' and 777.", None, &[example], 300, generator, |_| true);
        assert_eq!(inputs.len(), 300);
        let rows = inputs.iter().flat_map(|input| input.parts()[0].parts()).collect_vec();
        assert!(rows.iter().all(|row| matches!(row, Value::Tuple(pair) if pair.len() == 2)));
        assert!(rows.iter().any(|row| row.ints().contains(&777)));
        assert!(inputs.iter().any(|input| *input.parts()[1] == Value::String("never".to_owned())));
    }
}
