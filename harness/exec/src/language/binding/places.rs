//! Which parameter of a function each argument of a problem goes to.

use itertools::Itertools;
use nxlab_core::problem::{Argument, Passing};
use nxlab_core::text::caseless;
use nxlab_core::value::Value;

use super::{Route, UntriedParameter, WhyUntried};
use crate::language::{Head, Language, Parameter};

/// Returns the position in `head` of the parameter for each argument, where there is one.
///
/// In the language that a signature was written in, a call is the same for every file. In another, an argument goes to
/// the parameter of its name if either of the two is not positional, and the rest go in order.
pub fn counterparts(
    arguments: &[Argument],
    head: &Head,
    language: Language,
    is_the_same_language: bool,
) -> Vec<Option<usize>> {
    let mut found = vec![None; arguments.len()];
    let mut assign = |goes_to: &dyn Fn(&Argument, &Parameter) -> bool| {
        for (index, argument) in arguments.iter().enumerate() {
            let mut free = (0..head.parameters.len()).filter(|position| !found.contains(&Some(*position)));
            if found[index].is_none() {
                found[index] = free.find(|&position| goes_to(argument, &head.parameters[position]));
            }
        }
    };
    let takes_one = |passing: Passing| matches!(passing, Passing::ByPosition | Passing::ByName);
    assign(&|argument, parameter| !takes_one(argument.passing) && argument.passing == parameter.passing);
    if is_the_same_language {
        assign(&|argument, parameter| [argument.passing, parameter.passing] == [Passing::ByPosition; 2]);
        assign(&|argument, parameter| {
            argument.passing == Passing::ByName && takes_one(parameter.passing) && argument.name == parameter.name
        });
        return found;
    }
    assign(&|argument, parameter| {
        let are_positional = [argument.passing, parameter.passing] == [Passing::ByPosition; 2];
        !are_positional && caseless(&argument.name) == caseless(&parameter.name)
    });
    assign(&|argument, parameter| {
        let can_go_by_position = argument.passing == Passing::ByPosition || language != Language::PYTHON;
        let must_be_given = parameter.passing == Passing::ByName && !parameter.has_default;
        can_go_by_position && (parameter.passing == Passing::ByPosition || must_be_given)
    });
    found
}

/// Sends each argument to its counterpart. Returns the position of JavaScript's object of named arguments, if any.
pub(super) fn redirect(
    routes: &mut [Route],
    counterparts: &[Option<usize>],
    head: &Head,
    language: Language,
) -> Option<usize> {
    let is_positional = |parameter: &&Parameter| parameter.passing == Passing::ByPosition;
    let positions_before = |index: usize| head.parameters[..index].iter().filter(is_positional).count();
    let mut next_position = positions_before(head.parameters.len());
    for (route, counterpart) in routes.iter_mut().zip(counterparts) {
        if let Some(index) = *counterpart {
            route.passing = head.parameters[index].passing;
            route.position = positions_before(index);
            route.name.clone_from(&head.parameters[index].name);
        } else if matches!(route.passing, Passing::ByPosition | Passing::Spread) {
            route.position = next_position;
            next_position += 1;
        }
    }
    let has_names = routes.iter().any(|route| matches!(route.passing, Passing::ByName | Passing::SpreadByName));
    (has_names && language != Language::PYTHON).then_some(next_position)
}

/// A variadic parameter is passed something if an argument of its kind has no parameter of its own.
pub(super) fn untried(arguments: &[Argument], counterparts: &[Option<usize>], head: &Head) -> Vec<UntriedParameter> {
    let strays = counterparts.iter().positions(Option::is_none).map(|index| arguments[index].passing).collect_vec();
    let mut untried = Vec::new();
    for (index, parameter) in head.parameters.iter().enumerate() {
        let takes_a_stray = match parameter.passing {
            Passing::Spread => strays.contains(&Passing::ByPosition),
            Passing::SpreadByName => strays.contains(&Passing::ByName),
            Passing::ByPosition | Passing::ByName => false,
        };
        let why = match counterparts.iter().position(|counterpart| *counterpart == Some(index)) {
            Some(given) if parameter.has_default && !Value::Omitted.is_of(&arguments[given].of) => {
                WhyUntried::AlwaysPassed
            }
            None if !takes_a_stray => {
                parameter.domain.clone().err().map_or(WhyUntried::NoArgument, WhyUntried::Undrawable)
            }
            _ => continue,
        };
        untried.push(UntriedParameter { name: parameter.name.clone(), why });
    }
    untried
}

/// Returns the positional parameters whose names are not those of their arguments.
pub(super) fn renamed(arguments: &[Argument], counterparts: &[Option<usize>], head: &Head) -> Vec<UntriedParameter> {
    let mut renamed = Vec::new();
    for (argument, counterpart) in arguments.iter().zip(counterparts) {
        let Some(index) = *counterpart else { continue };
        let name = head.parameters[index].name.clone();
        if argument.passing == Passing::ByPosition && argument.name != name {
            renamed.push(UntriedParameter { name, why: WhyUntried::Renamed(argument.name.clone()) });
        }
    }
    renamed
}
