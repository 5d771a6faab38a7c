//! Makes new inputs from old ones, by changes that keep to their types and bounds.

use itertools::Itertools;
use nxlab_core::problem::Domain;
use nxlab_core::value::{Float, Value};
use rand::RngExt;
use rand::rngs::ChaCha8Rng;
use rand::seq::{IndexedRandom, IteratorRandom};

use crate::battery::{Constants, InputSpace, ShapedDrawer};

pub struct Mutator {
    pub drawer: ShapedDrawer,
    space: InputSpace,
    /// A change could otherwise leave the usual draws, where a bound is open.
    closed_domain: Domain,
}

impl Mutator {
    pub fn new(space: InputSpace, constants: Constants, generator: ChaCha8Rng) -> Self {
        let closed_domain = space.closed_domain();
        Self { drawer: ShapedDrawer::new(space.clone(), constants, generator), space, closed_domain }
    }

    pub fn fresh(&mut self) -> Option<Value> {
        self.drawer.input(&self.space.domain)
    }

    /// Makes a few changes, some of which take a part from `donor`. Returns `None` if the bounds refuse them all.
    pub fn mutated(&mut self, input: &Value, donor: &Value) -> Option<Value> {
        let mut mutated = None;
        self.drawer.start_an_input(input);
        for _ in 0..self.drawer.one_of(&[1, 1, 1, 2, 2, 3, 5]) {
            let mut changed = mutated.as_ref().unwrap_or(input).clone();
            change_inside(&mut changed, &self.space.domain, Some(donor), &mut self.drawer);
            mutated = self.admit(changed).or(mutated);
        }
        mutated
    }

    /// Returns the input with its keys in order, if it may be tried.
    pub fn admit(&self, input: Value) -> Option<Value> {
        let is_not_finite = |part: &Value| matches!(part, Value::Float(Float(number)) if !number.is_finite());
        let input = self.space.admit(input)?;
        let has_fitting_floats = self.drawer.constants.has_nan() || !input.holds(&is_not_finite);
        (has_fitting_floats && self.closed_domain.check(&input).is_ok()).then_some(input)
    }
}

/// `donor` is what another input has in the same place.
fn change(value: &mut Value, domain: &Domain, donor: Option<&Value>, drawer: &mut ShapedDrawer) {
    match (drawer.generator.random_range(0..100), donor) {
        (..6, Some(donor)) => value.clone_from(donor),
        (..14, _) => *value = drawer.value(domain),
        _ => change_inside(value, domain, donor, drawer),
    }
}

fn change_inside(value: &mut Value, domain: &Domain, donor: Option<&Value>, drawer: &mut ShapedDrawer) {
    match (&mut *value, domain) {
        (Value::Null | Value::Omitted, _) => *value = drawer.value(domain),
        (_, Domain::Option(inner) | Domain::Omissible(inner) | Domain::Contained(_, inner)) => {
            change_inside(value, inner, donor, drawer)
        }
        (_, Domain::Union(choices)) => match Domain::choice_of(choices, value) {
            Some(choice) => change_inside(value, &choices[choice], donor, drawer),
            None => *value = drawer.value(domain),
        },
        (_, Domain::Any) => change_inside(value, Domain::drawn_for_any(), donor, drawer),
        (Value::Bool(flag), _) => *flag = !*flag,
        (Value::Int(number), Domain::Int(_)) if drawer.chance(70) => *number = int_near(*number, drawer),
        (Value::Float(Float(number)), Domain::Float(_)) if drawer.chance(70) => *number = float_near(*number, drawer),
        (Value::String(text), Domain::String(..)) => *text = changed_text(text, donor, drawer),
        (Value::Bytes(bytes), _) => {
            let new = if drawer.chance(70) { vec![drawer.byte()] } else { drawer.token().into_bytes() };
            change_sequence(bytes, new, drawer);
        }
        (
            Value::List(items) | Value::Tuple(items) | Value::Set(items),
            Domain::List(item, _) | Domain::Set(item, _),
        ) => {
            let donated = donor.and_then(|donor| donor.parts().choose(&mut drawer.generator).copied());
            if !items.is_empty() && drawer.chance(45) {
                let position = drawer.generator.random_range(..items.len());
                return change(&mut items[position], item, donated, drawer);
            }
            let new = match donated {
                Some(donated) if drawer.chance(20) => donated.clone(),
                _ => drawer.value(item),
            };
            change_sequence(items, vec![new], drawer);
        }
        (Value::List(items) | Value::Tuple(items), Domain::Tuple(fields)) if !fields.is_empty() => {
            let position = field_to_change(fields, drawer);
            let donated = donor.and_then(|donor| donor.parts().get(position).copied());
            change(&mut items[position], &fields[position], donated, drawer);
        }
        (Value::Map(entries), Domain::Map { key, item, .. }) => {
            let chosen = entries.iter_mut().choose(&mut drawer.generator);
            match (drawer.generator.random_range(0..3), chosen) {
                (0, Some((old_key, _))) => change(old_key, key, None, drawer),
                (1, Some((_, old_item))) => change(old_item, item, None, drawer),
                _ => {
                    let entry = (drawer.value(key), drawer.value(item));
                    drawer.edit(entries, entry);
                }
            }
        }
        (Value::Record(record), Domain::Record(declared)) => {
            let chosen = declared.fields.choose(&mut drawer.generator);
            match chosen.and_then(|(name, of)| Some((record.fields.get_mut(name)?, of))) {
                Some((field, of)) => change(field, of, None, drawer),
                None => *value = drawer.value(domain),
            }
            if let Value::Record(record) = value {
                record.fields.retain(|_, field| *field != Value::Omitted);
            }
        }
        _ => *value = drawer.value(domain),
    }
}

/// A string or a container has far more to try than a flag or a number has.
fn field_to_change(fields: &[Domain], drawer: &mut ShapedDrawer) -> usize {
    let [first, second] = [(); 2].map(|()| drawer.generator.random_range(..fields.len()));
    if fields[second].max_size() > fields[first].max_size() { second } else { first }
}

fn int_near(number: i64, drawer: &mut ShapedDrawer) -> i64 {
    match drawer.generator.random_range(0..10) {
        ..3 => number.saturating_add(drawer.one_of(&[1, -1])),
        3 | 4 => number.saturating_add(drawer.generator.random_range(-10..=10)),
        5 => number.saturating_neg(),
        6 => number / drawer.one_of(&[2, 10]),
        7 => number.saturating_mul(drawer.one_of(&[2, 10, number])),
        8 => number.saturating_add(drawer.one_of(&[100, -100, 1000, -1000])),
        _ => number ^ 1 << drawer.generator.random_range(..=number.unsigned_abs().max(1).ilog2().min(62)),
    }
}

fn float_near(number: f64, drawer: &mut ShapedDrawer) -> f64 {
    match drawer.generator.random_range(0..8) {
        0 => -number,
        1 => number.round() + drawer.one_of(&[0.0, 0.5, -0.5]),
        2 => number * drawer.one_of(&[2.0, 0.5, 10.0, 0.1, 1000.0]),
        3 => number + drawer.one_of(&[1.0, -1.0]),
        _ => drawer.float_beside(number),
    }
}

fn changed_text(text: &str, donor: Option<&Value>, drawer: &mut ShapedDrawer) -> String {
    let mut characters = text.chars().collect_vec();
    let position = drawer.generator.random_range(..characters.len().max(1));
    match (drawer.generator.random_range(0..20), donor) {
        (0, Some(Value::String(other))) => {
            characters.truncate(position);
            characters.extend(other.chars().skip(drawer.generator.random_range(..=other.len())));
        }
        (1, _) if !text.is_empty() => {
            let code = u32::from(characters[position]).saturating_add_signed(drawer.one_of(&[1, -1]));
            characters[position] = char::from_u32(code).unwrap_or(' ');
        }
        (2, _) if !text.is_empty() => {
            let old = characters[position];
            characters[position] = if old.is_lowercase() { old.to_ascii_uppercase() } else { old.to_ascii_lowercase() };
        }
        (3..7, _) if !text.is_empty() => return with_a_token_changed(&characters, position, drawer),
        (7..12, _) => {
            let token = drawer.token().chars().collect();
            change_sequence(&mut characters, token, drawer);
        }
        _ => {
            let character = drawer.character();
            change_sequence(&mut characters, vec![character], drawer);
        }
    }
    characters.into_iter().collect()
}

/// A token is a run of digits or of letters, or one other character. Changing it whole keeps the text's format.
fn with_a_token_changed(characters: &[char], position: usize, drawer: &mut ShapedDrawer) -> String {
    let chosen = characters[position];
    let is_alike = |other: &&char| {
        (chosen.is_ascii_digit() && other.is_ascii_digit()) || (chosen.is_alphabetic() && other.is_alphabetic())
    };
    let start = position - characters[..position].iter().rev().take_while(is_alike).count();
    let end = position + 1 + characters[position + 1..].iter().take_while(is_alike).count();
    let new = match String::from_iter(&characters[start..end]).parse() {
        Ok(number) if drawer.chance(50) => format!("{:0width$}", int_near(number, drawer), width = end - start),
        Ok(_) if drawer.chance(80) => drawer.value(&Domain::Int(Some(0..=i64::MAX))).to_string(),
        _ => drawer.token(),
    };
    characters[..start].iter().copied().chain(new.chars()).chain(characters[end..].iter().copied()).collect()
}

/// Cuts, repeats or reorders some of the items, or puts the `new` ones among them.
fn change_sequence<T: Clone + Ord>(items: &mut Vec<T>, new: Vec<T>, drawer: &mut ShapedDrawer) {
    let length = items.len();
    let start = drawer.generator.random_range(..=length);
    let end = length.min(start + drawer.one_of(&[1, 1, 2, 4, length]));
    match drawer.generator.random_range(0..16) {
        _ if length == 0 => *items = new,
        0 | 1 => drop(items.drain(start..end)),
        2 => *items = items[start..end].to_vec(),
        3 => {
            let count = (end - start) * drawer.one_of(&[1, 1, 2, 5, 10]);
            let repeated = items[start..end].iter().cycle().take(count).cloned().collect_vec();
            items.splice(end..end, repeated);
        }
        4 => items[start..end].reverse(),
        5 => drawer.arrange(items),
        6 => items.swap(start.min(length - 1), drawer.generator.random_range(..length)),
        7 => items.extend(items.clone().into_iter().rev().skip(drawer.one_of(&[0, 1]))),
        8 | 9 => items.extend(new),
        10 => drop(items.splice(..0, new)),
        11 | 12 => drop(items.splice(start..start, new)),
        _ => drop(items.splice(start..length.min(start + new.len()), new)),
    }
}

#[cfg(test)]
mod tests {
    use nxlab_core::problem::Problem;

    use super::*;
    use crate::battery::tests::problems_of_every_type;

    fn mutator(problem: &Problem) -> Mutator {
        let constants = [Value::Int(i64::MAX), Value::float(f64::NAN), Value::String(r"(\d+|x)*".to_owned())];
        let constants = Constants::of_versions(&[constants.into()]);
        Mutator::new(InputSpace::of(problem), constants, nxlab_stats::generator(1, &"a test"))
    }

    #[test]
    fn mutated_inputs_vary_and_read_back_from_their_json() {
        for problem in problems_of_every_type() {
            let mutator = &mut mutator(&problem);
            let mut inputs = (0..20).filter_map(|_| mutator.fresh()).collect_vec();
            for position in 0..300 {
                let input = &inputs[position % inputs.len()];
                inputs.extend(mutator.mutated(input, &inputs[0]));
            }
            assert!(inputs.iter().unique().count() > 50, "{}", problem.domain.type_of());
            for input in inputs {
                let json = problem.signature.input_json(&input);
                let read = problem.read_input("a test", &json).map(|read| read.tidy(problem.key_order));
                assert_eq!(read.ok(), Some(input), "{json}");
            }
        }
    }
}
