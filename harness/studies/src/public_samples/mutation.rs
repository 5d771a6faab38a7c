//! Mutation testing on a benchmark: each cell's first live version grows a suite, which then judges all of the cell's.

use std::collections::HashMap;
use std::collections::hash_map::Entry;

use nxlab_core::error::Result;
use nxlab_core::event::Event;
use nxlab_engine::battery::{Battery, BatterySettings};
use nxlab_engine::practice::{MutationSubject, grow_mutation_suite};
use nxlab_exec::language::{Language, ReplyEnding};
use nxlab_exec::substrate::Runtime;
use nxlab_stats::{Use, Version, grouped};
use rayon::prelude::*;

use super::evaluation::{Evaluated, with_runtime};
use super::stored::stored_or_made;
use crate::StudyContext;

const FILE: &str = "mutation.json";

/// What the practice did on each live version of one problem, by its name.
type ProblemUses = Vec<(String, Use)>;

pub fn uses(evaluated: &Evaluated, context: &StudyContext, seed: u64) -> Result<HashMap<String, Use>> {
    let by_problem = stored_or_made(&evaluated.folder.join(FILE), seed, || make(evaluated, context, seed))?;
    Ok(by_problem.into_iter().flatten().collect())
}

fn make(evaluated: &Evaluated, context: &StudyContext, seed: u64) -> Result<Vec<ProblemUses>> {
    let mut texts = HashMap::new();
    for model in evaluated.models() {
        let replies = model.samples.iter().map(|sample| &sample.reply);
        texts.extend(replies.map(|reply| (reply.slot().version_by(&model.model), reply.reply.as_str())));
    }
    let live = evaluated.matrix.versions.iter().filter(|version| version.is_live);
    let by_problem = grouped(live, |version| &version.problem);
    let settings = BatterySettings {
        seed,
        strategy: Default::default(),
        random_inputs: 0,
        min_limits: evaluated.experiment.settings.limits(),
    };
    let listener = context.listener;
    with_runtime(context, |runtime| {
        listener(Event::Stage { name: "growing tests that kill mutants", steps: by_problem.len() });
        let of_problem = |versions: &Vec<&Version>| {
            let battery = Battery::new(evaluated.problem(&versions[0].problem), settings, runtime, listener)?;
            let uses = problem_uses(versions, &texts, &battery, runtime, seed)?;
            listener(Event::Step);
            Ok(uses)
        };
        by_problem.par_iter().with_max_len(1).map(of_problem).collect()
    })
}

fn problem_uses(
    live: &[&Version],
    texts: &HashMap<String, &str>,
    battery: &Battery,
    runtime: &Runtime,
    seed: u64,
) -> Result<ProblemUses> {
    let mut suites = HashMap::new();
    let mut uses = Vec::new();
    for cell in grouped(live.iter().copied(), |version| &version.model) {
        let source = without_demos(texts[&cell[0].name], &battery.problem.signature.function);
        let suite = match suites.entry(source) {
            Entry::Occupied(grown) => grown.into_mut(),
            Entry::Vacant(vacant) => {
                let subject =
                    MutationSubject { battery, runtime, language: Language::PYTHON, source: vacant.key(), seed };
                let suite = grow_mutation_suite(&subject)?;
                vacant.insert(suite)
            }
        };
        for version in cell {
            let fails = |input: usize| version.misses.binary_search_by_key(&input, |miss| miss.input).is_ok();
            uses.push((version.name.clone(), suite.used_on(fails)));
        }
    }
    Ok(uses)
}

/// A mutant of a sample's own asserts and prints would say nothing of the function.
fn without_demos(text: &str, function: &str) -> String {
    let code = Language::PYTHON.extract(text, function, ReplyEnding::Complete).ok();
    code.as_ref().and_then(|code| code.readings().next()).unwrap_or(text).to_owned()
}
