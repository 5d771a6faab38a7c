//! What qualifies the verdict of a search.

use itertools::Itertools;
use nxlab_core::problem::Signature;
use nxlab_exec::language::UntriedParameter;
use serde_json::Value as Json;

use super::ShownAnswer;
use crate::search::{BuiltVersion, Caveat, FindingCollector, Obstacle, SearchFinding, UncomparedInputs, Variety};

pub(super) const UNREPEATABLE: &str =
    "every file's answer varies from run to run, through a clock or a random source that nxlab can't pin";

#[derive(Clone, Debug)]
pub enum DiffNote {
    Caveat(Caveat),
    /// Every call of this method in a sequence raised.
    NeverReturned {
        member: String,
    },
    /// A version's project doesn't load, and so its file ran alone.
    RanAlone {
        version: String,
        reason: String,
    },
    NotCompared(UncomparedNote),
    /// These versions declare a parameter that no call tried in full.
    Untried {
        parameter: UntriedParameter,
        versions: Vec<String>,
    },
    /// Every input that was compared has this one value for the argument.
    NeverVaried {
        argument: String,
        value: String,
    },
    /// A version imports these modules inside a `try`.
    OptionalImports {
        version: String,
        modules: Vec<String>,
    },
    /// On so many of the inputs compared, every version raised alike. The example is the smallest.
    Raised {
        inputs: usize,
        call: String,
        answer: ShownAnswer,
    },
    /// On so many of the inputs compared, an iterator had more items than were taken.
    IteratorsCut {
        inputs: usize,
    },
    /// A script gave another answer on Wasm, on so many inputs. The example is the smallest.
    DiffersOnWasm {
        version: String,
        inputs: usize,
        call: String,
        natively: ShownAnswer,
        on_wasm: ShownAnswer,
    },
    /// A version ran on one substrate only.
    OneSubstrate {
        version: String,
        reason: String,
    },
    /// There were more findings than are shrunk and listed.
    FindingsLeftOut {
        count: usize,
    },
    /// A tolerance would remove a finding.
    ToleranceWouldHelp,
    /// A finding is about nothing but the arguments that a call changed.
    OnlyEffectsDiffer,
    /// The search was exact, and so can't find a wrong formula.
    ExactArithmetic,
    /// Calls were slow with arguments of some sizes, so the search tried few more of those.
    SlowSizesAvoided,
    /// The time ran out before all inputs were tried.
    OutOfTime {
        seconds: u64,
    },
}

/// The inputs that one obstacle kept from being compared.
#[derive(Clone, Debug)]
pub struct UncomparedNote {
    pub obstacle: Obstacle,
    pub count: usize,
    /// These are the first of them, each an array of the arguments.
    pub inputs: Vec<Json>,
    /// This is the smallest as a call, with each version's name and answer to it.
    pub call: String,
    pub answers: Vec<(String, ShownAnswer)>,
}

impl UncomparedNote {
    fn new(group: &UncomparedInputs, collector: &FindingCollector) -> Self {
        let signature = &collector.comparator.problem().signature;
        let names = collector.comparator.versions.iter().map(|version| version.name().to_owned());
        let answers = group.smallest.observations.iter().map(|seen| ShownAnswer::new(&seen.measured, signature));
        Self {
            obstacle: group.obstacle.clone(),
            count: group.count,
            inputs: group.first_inputs.iter().map(|input| signature.input_json(input)).collect(),
            call: signature.call_text(&group.smallest.input),
            answers: names.zip(answers).collect(),
        }
    }
}

/// Returns the notes on what the search did not compare, or compared only in part.
pub(super) fn on_the_inputs(collector: &FindingCollector) -> Vec<DiffNote> {
    let comparator = collector.comparator;
    let signature = &comparator.problem().signature;
    let groups = collector.uncompared.groups();
    let mut notes = groups.map(|group| DiffNote::NotCompared(UncomparedNote::new(group, collector))).collect_vec();
    if let Some(smallest) = &collector.raising.smallest {
        notes.push(DiffNote::Raised {
            inputs: collector.raising.count,
            call: signature.call_text(&smallest.input),
            answer: ShownAnswer::new(&smallest.observations[0].measured, signature),
        });
    }
    if collector.cut_short > 0 {
        notes.push(DiffNote::IteratorsCut { inputs: collector.cut_short });
    }
    for (position, differing) in collector.differing_on_wasm.iter().enumerate() {
        let Some(smallest) = &differing.smallest else { continue };
        let observation = &smallest.observations[position];
        notes.push(DiffNote::DiffersOnWasm {
            version: comparator.versions[position].name().to_owned(),
            inputs: differing.count,
            call: signature.call_text(&smallest.input),
            natively: ShownAnswer::new(&observation.measured, signature),
            on_wasm: ShownAnswer::new(observation.on_wasm.as_ref().unwrap_or(&observation.measured), signature),
        });
    }
    notes
}

/// Returns the note on a finding that is only chance.
pub(super) fn on_chance(finding: &SearchFinding, collector: &FindingCollector) -> DiffNote {
    let inputs = UncomparedInputs {
        obstacle: Obstacle::Inconclusive(UNREPEATABLE.to_owned()),
        count: finding.inputs,
        smallest: finding.comparison.clone(),
        first_inputs: vec![finding.comparison.input.clone()],
    };
    DiffNote::NotCompared(UncomparedNote::new(&inputs, collector))
}

/// Returns the notes on the methods of a class that no sequence got a result from.
pub(super) fn on_the_members(collector: &FindingCollector) -> Vec<DiffNote> {
    let members = collector.comparator.problem().signature.sequence().into_iter().flat_map(|object| &object.members);
    let has_compared = collector.tally.compared > 0;
    let silent = members.filter(|member| has_compared && !collector.members_that_returned.contains(&member.name));
    silent.map(|member| DiffNote::NeverReturned { member: member.name.clone() }).collect()
}

/// Returns the notes on the parameters and imports that a pass leaves open. `variety` has seen the inputs that were compared.
pub fn on_a_pass(versions: &[&BuiltVersion], variety: &Variety, signature: &Signature) -> Vec<DiffNote> {
    let mut notes = Vec::new();
    for (position, value) in
        variety.constants().filter(|(_, value)| signature.rules.object.is_none() || !value.parts().is_empty())
    {
        notes.push(DiffNote::NeverVaried {
            argument: signature.arguments[position].name.clone(),
            value: value.to_string(),
        });
    }
    for parameter in versions.iter().flat_map(|version| &version.program.untried).unique() {
        let declaring = versions.iter().filter(|version| version.program.untried.contains(parameter));
        let versions = declaring.map(|version| version.name().to_owned()).collect();
        notes.push(DiffNote::Untried { parameter: parameter.clone(), versions });
    }
    for version in versions {
        if let Some(reason) = version.why_alone.clone() {
            notes.push(DiffNote::RanAlone { version: version.name().to_owned(), reason });
        }
        let modules = version.source.language.optional_imports(&version.source.source);
        if !modules.is_empty() {
            notes.push(DiffNote::OptionalImports { version: version.name().to_owned(), modules });
        }
    }
    notes
}
