//! The live versions of one problem, model and language.

use itertools::Itertools;

use crate::battery::Battery;
use crate::campaign::Campaign;
use crate::error::Result;
use crate::hunt::Entrant;
use crate::language::Language;
use crate::record::Version;
use crate::substrate::Bench;

pub struct Cell<'a> {
    pub battery: &'a Battery<'a>,
    pub bench: &'a Bench<'a>,
    pub language: Language,
    /// In order of sample. There is at least one.
    pub members: Vec<Member<'a>>,
    pub seed: u64,
    /// Versions in a unit.
    pub n: usize,
}

#[derive(Clone, Copy)]
pub struct Member<'a> {
    pub version: &'a Version,
    pub source: &'a str,
}

impl<'a> Cell<'a> {
    /// Of the problems that have a reference, since only there is a fault known to be real.
    pub fn all(campaign: &'a Campaign, bench: &'a Bench, batteries: &'a [Battery]) -> Result<Vec<Self>> {
        let settings = &campaign.folder.manifest.plan.settings;
        let members = campaign.record.versions.iter().zip(&campaign.trials).filter_map(|(version, trial)| {
            Some(Member {
                version,
                source: trial.code.as_deref().filter(|_| version.is_live() && version.has_reference)?,
            })
        });
        let cells = members.chunk_by(|Member { version, .. }| (&version.problem, &version.model, &version.language));
        let cell = |((problem, _, language), members): ((&String, _, &String), itertools::Group<_, _, _>)| {
            let battery = batteries.iter().find(|it| it.problem.name == *problem).expect("each problem has a battery");
            let (language, members) = (Language::named(language, problem)?, members.collect());
            Ok(Self { battery, bench, language, members, seed: settings.seed, n: settings.n })
        };
        cells.into_iter().map(cell).collect()
    }

    pub fn entrant(&self, member: &Member) -> Entrant {
        let (name, function) = (member.version.name.clone(), self.battery.problem.signature.function.clone());
        Entrant { name, language: self.language, source: member.source.to_owned(), function }
    }
}
