//! What qualifies a verdict: above all, what a pass has not shown.

use itertools::Itertools;
use nxlab_engine::diff::{DiffNote, UncomparedNote};
use nxlab_engine::search::{Caveat, Obstacle, TypeSource};
use nxlab_exec::language::{MAX_ITEMS, UntriedParameter, WhyUntried};
use serde_json::{Value as Json, json};

use crate::prose::{counted, label};

/// A note shows this much of a call, an answer or a name.
const MAX_CHARS: usize = 200;

pub fn note_text(note: &DiffNote) -> String {
    match note {
        DiffNote::Caveat(caveat) => caveat_text(caveat),
        DiffNote::NeverReturned { member } => {
            format!("Never returned: `{}`, which raised in every sequence.", short(member))
        }
        DiffNote::RanAlone { version, reason } => {
            format!("{} ran without its project, since {}.", short(version), short(reason))
        }
        DiffNote::NotCompared(note) => {
            let inputs = counted(note.count, "input");
            format!("Not compared: {inputs} {}, such as {}{}", reason(note), short(&note.call), what_happened(note))
        }
        DiffNote::Untried { parameter: UntriedParameter { name, why }, versions } => {
            let parameter = format!("`{}` in {}", short(name), short(&versions.join(", ")));
            match why {
                WhyUntried::NoArgument => format!("Never varied: {parameter}, since no call passes it."),
                WhyUntried::Undrawable(reason) => format!("Never varied: {parameter}, since {}.", short(reason)),
                WhyUntried::AlwaysPassed => format!("Never left out: {parameter}, so its default is untested."),
                WhyUntried::Renamed(other) => {
                    format!("Never passed by name: {parameter}. A caller that writes `{}=` would fail.", short(other))
                }
            }
        }
        DiffNote::NeverVaried { argument, value } => {
            format!("Never varied: `{}`, which was always {}.", short(argument), short(value))
        }
        DiffNote::OptionalImports { version, modules } => format!(
            "{} imports {} inside a `try`. Code that needs a package which the sandbox lacks never ran.",
            short(version),
            short(&modules.iter().map(|module| format!("`{module}`")).join(", ")),
        ),
        DiffNote::Raised { inputs, call, answer } => {
            let inputs = counted(*inputs, "input");
            format!("On {inputs} every file raised, which is agreement: {} {}.", short(call), short(&answer.text))
        }
        DiffNote::IteratorsCut { inputs } => {
            format!("On {} an iterator was compared only for its first {MAX_ITEMS} items.", counted(*inputs, "input"))
        }
        DiffNote::DiffersOnWasm { version, inputs, call, natively, on_wasm } => format!(
            "{} differs on Wasm for {}: {} gives {} natively, and {} there. To make that a finding, pass \
             --substrates native,wasm.",
            short(version),
            counted(*inputs, "input"),
            short(call),
            short(&natively.text),
            short(&on_wasm.text),
        ),
        DiffNote::OneSubstrate { version, reason } => {
            format!("{version} ran natively, on one substrate only, since {reason}.")
        }
        DiffNote::FindingsLeftOut { count } => {
            format!("Not shown: {}. Mend these first.", counted(*count, "further way"))
        }
        DiffNote::ToleranceWouldHelp => "To let floats differ by rounding, pass --tolerance 1e-9.".to_owned(),
        DiffNote::OnlyEffectsDiffer => {
            "To let the files change their arguments as they like, pass --ignore-effects.".to_owned()
        }
        DiffNote::ExactArithmetic => {
            "Exact arithmetic finds cancellation and accumulated rounding. It cannot find a wrong formula.".to_owned()
        }
        DiffNote::SlowSizesAvoided => {
            "Calls were slow with some sizes of argument, so few inputs of those sizes were tried.".to_owned()
        }
        DiffNote::OutOfTime { seconds } => {
            format!("The search stopped early, after {seconds} s. --seconds allows more.")
        }
    }
}

fn caveat_text(caveat: &Caveat) -> String {
    match caveat {
        Caveat::GuessedType { parameter, of, source } => {
            let why = match source {
                TypeSource::Examples => "as in its examples and tests",
                TypeSource::PartOfItsType => "which is only a part of its type",
                TypeSource::Assumption => "which is an assumption: it has no hint",
            };
            format!("`{}` was drawn as {}, {why}.", short(parameter), short(of))
        }
        Caveat::NeverCalled { member, reason } => format!("Never used: `{}`, since {}.", short(member), short(reason)),
        Caveat::LoneCalls { class } => {
            format!(
                "Each call was the first on a new object. To compare sequences of calls, pass --function {}.",
                short(class)
            )
        }
    }
}

pub fn uncompared_json(note: &DiffNote) -> Option<Json> {
    let DiffNote::NotCompared(note) = note else { return None };
    Some(json!({"reason": reason(note), "count": note.count, "inputs": note.inputs}))
}

/// Returns the name of a parameter that always had one value.
pub fn never_varied(note: &DiffNote) -> Option<&str> {
    match note {
        DiffNote::NeverVaried { argument, .. } => Some(argument),
        DiffNote::Untried { parameter, .. } => match parameter.why {
            WhyUntried::NoArgument | WhyUntried::Undrawable(_) => Some(&parameter.name),
            WhyUntried::AlwaysPassed | WhyUntried::Renamed(_) => None,
        },
        _ => None,
    }
}

fn reason(note: &UncomparedNote) -> String {
    match &note.obstacle {
        Obstacle::NobodyAnswers(failures) => format!("on which every file fails ({})", failures.join(", ")),
        Obstacle::Unopposed => "with one answer and nothing to set it against".to_owned(),
        Obstacle::TooSlow => "for which the time ran out".to_owned(),
        Obstacle::TooLong => "on which one file's iterator goes on, and another file hits a limit".to_owned(),
        Obstacle::Overflow => "with an integer past 32 bits, on which one language overflows".to_owned(),
        Obstacle::Inconclusive(reason) => format!("on which {}", label(reason, 2 * MAX_CHARS)),
    }
}

/// Ends the sentence, with the failures or the files that the reason leaves open.
fn what_happened(note: &UncomparedNote) -> String {
    let failing = note.answers.iter().filter(|(_, answer)| answer.is_a_failure());
    match note.obstacle {
        Obstacle::NobodyAnswers(_) => {
            format!(": {}.", short(&note.answers.iter().map(|(_, answer)| &answer.text).unique().join("; ")))
        }
        Obstacle::Inconclusive(_) if failing.clone().next().is_some() => {
            format!(" in {}.", short(&failing.map(|(version, _)| version).join(", ")))
        }
        _ => ".".to_owned(),
    }
}

fn short(text: &str) -> String {
    label(text, MAX_CHARS)
}
