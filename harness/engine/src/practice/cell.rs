//! The live versions of one problem, model and language.

use itertools::Itertools;
use nxlab_core::error::Result;
use nxlab_exec::language::Language;
use nxlab_exec::substrate::Runtime;

use crate::battery::Battery;
use crate::record::VersionRecord;
use crate::run::RunResults;
use crate::search::VersionSource;

pub struct Cell<'a> {
    pub battery: &'a Battery<'a>,
    pub runtime: &'a Runtime<'a>,
    pub language: Language,
    /// In order of sample. There is at least one.
    pub members: Vec<Member<'a>>,
    pub seed: u64,
    /// Versions in a unit.
    pub n: usize,
}

#[derive(Clone, Copy)]
pub struct Member<'a> {
    pub version: &'a VersionRecord,
    pub source: &'a str,
}

impl<'a> Cell<'a> {
    /// Of the problems that have a reference, since only there is a fault known to be real.
    pub fn all(campaign: &'a RunResults, runtime: &'a Runtime, batteries: &'a [Battery]) -> Result<Vec<Self>> {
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
            Ok(Self { battery, runtime, language, members, seed: settings.seed, n: settings.n })
        };
        cells.into_iter().map(cell).collect()
    }

    pub fn entrant(&self, member: &Member) -> VersionSource {
        let (name, function) = (member.version.name.clone(), self.battery.problem.signature.function.clone());
        VersionSource { name, language: self.language, source: member.source.to_owned(), function }
    }
}
