//! The live versions of one problem, model and language.

use nxlab_core::error::Result;
use nxlab_exec::language::Language;
use nxlab_exec::substrate::Runtime;

use crate::battery::Battery;
use crate::judge::{Judge, Policy};
use crate::record::VersionRecord;
use crate::run::RunResults;
use crate::search::{BuiltVersion, VersionSource};

pub struct PracticeCell<'a> {
    pub battery: &'a Battery<'a>,
    pub runtime: &'a Runtime<'a>,
    pub language: Language,
    /// These are in order of sample. There is at least one.
    pub versions: Vec<CellVersion<'a>>,
    pub seed: u64,
    /// The number of versions in a unit.
    pub unit_size: usize,
}

#[derive(Clone, Copy)]
pub struct CellVersion<'a> {
    pub record: &'a VersionRecord,
    pub source: &'a str,
}

impl<'a> PracticeCell<'a> {
    /// The cells of the problems that have a reference, since only there is a fault known to be real.
    pub fn all(results: &'a RunResults, runtime: &'a Runtime, batteries: &'a [Battery]) -> Result<Vec<Self>> {
        let settings = &results.folder.manifest.plan.settings;
        let mut live = Vec::new();
        for (record, result) in results.record.versions.iter().zip(&results.version_results) {
            if let Some(source) = &result.code
                && record.is_live()
                && record.has_reference
            {
                live.push(CellVersion { record, source });
            }
        }
        let mut cells = Vec::new();
        for versions in live.chunk_by(|a, b| are_in_one_cell(a.record, b.record)) {
            let first = versions[0].record;
            let battery = batteries.iter().find(|battery| battery.problem.name == first.problem);
            cells.push(Self {
                battery: battery.expect("each problem has a battery"),
                runtime,
                language: Language::named(&first.language, &first.problem)?,
                versions: versions.to_vec(),
                seed: settings.seed,
                unit_size: settings.n,
            });
        }
        Ok(cells)
    }

    pub fn judge(&self) -> Judge<'a> {
        Judge::new(self.battery.problem, Policy::PRACTICES)
    }

    pub fn build(&self, version: &CellVersion) -> Result<BuiltVersion<'a>> {
        let problem = self.battery.problem;
        let source = VersionSource {
            module: None,
            name: version.record.name.clone(),
            language: self.language,
            source: version.source.to_owned(),
            function: problem.signature.function.clone(),
        };
        BuiltVersion::build(source, problem, self.runtime)
    }
}

impl CellVersion<'_> {
    /// Whether it fails an input of the battery.
    pub fn is_defective(&self) -> bool {
        !self.record.failures.is_empty()
    }
}

fn are_in_one_cell(a: &VersionRecord, b: &VersionRecord) -> bool {
    a.problem == b.problem && a.model == b.model && a.language == b.language
}
