//! Where is the band, and does it hold at other temperatures and with repeats removed?

use std::collections::HashSet;

use itertools::{Itertools, chain};
use nxlab_core::error::Result;
use nxlab_report::tables::capability::{self as tables, NamedCapability};
use nxlab_report::{File, Formats, band_summary, plots};
use nxlab_stats::capability::{Capability, IntervalOver};
use nxlab_stats::{Choices, Group};

use super::evaluation::by_model;
use super::{Answer, Scope};

/// Some samples, with a group for each model.
struct SampleSet<'a> {
    name: String,
    models: Vec<Group<'a>>,
}

/// A band that gets plots and a verdict in words.
struct View<'a> {
    scope: &'a Scope<'a>,
    capability: &'a Capability<'a>,
    /// The paths of its plots start with this.
    folder: String,
}

/// The last of the `scopes` pools the others.
pub fn answer(scopes: &[Scope], choices: &Choices, formats: &Formats) -> Result<(Answer, Vec<File>)> {
    let whole =
        scopes.iter().map(|scope| SampleSet { name: scope.name.to_owned(), models: by_model(scope.versions()) });
    let sets = chain!(whole, scopes.iter().map(without_repeats), by_temperature(scopes)).collect_vec();
    let over_problems = sets.iter().map(|set| set.capability(choices, IntervalOver::Problems)).collect_vec();
    let over_versions = sets.iter().map(|set| set.capability(choices, IntervalOver::Versions)).collect_vec();

    let mut answer = Answer { tables: tables::of_groups(&named(&sets, &over_problems)), sentences: Vec::new() };
    answer.tables.push(tables::band(&[named(&sets, &over_problems), named(&sets, &over_versions)].concat()));

    // The pooled scope is the headline. It is also shown for these very problems, where the intervals are narrower.
    let pooled = scopes.len() - 1;
    let mut views = vec![
        View { scope: &scopes[pooled], capability: &over_problems[pooled], folder: String::new() },
        View { scope: &scopes[pooled], capability: &over_versions[pooled], folder: "these-problems/".to_owned() },
    ];
    for (scope, capability) in scopes[..pooled].iter().zip(&over_problems) {
        views.push(View { scope, capability, folder: format!("{}/", scope.name) });
    }
    let mut files = Vec::new();
    for view in &views {
        answer.sentences.extend(view.verdicts());
        files.extend(view.plots(formats)?);
    }
    answer.sentences.push(band_summary::assumptions(&choices.constants));
    Ok((answer, files))
}

impl<'a> SampleSet<'a> {
    fn capability(&self, choices: &Choices, over: IntervalOver) -> Capability<'a> {
        Capability::new(&self.models.iter().collect_vec(), choices, over)
    }
}

impl View<'_> {
    fn verdicts(&self) -> Vec<String> {
        let Self { scope, capability, .. } = self;
        let remark = if capability.over == IntervalOver::Versions { ", for these problems alone" } else { "" };
        let verdict = |grouping| format!("{}{remark}: {}", scope.name, band_summary::verdict(capability, grouping));
        capability.groupings().into_iter().map(verdict).collect()
    }

    fn plots(&self, formats: &Formats) -> Result<Vec<File>> {
        let title = self.scope.benchmarks.iter().map(|benchmark| &benchmark.main.experiment.name).join(" and ");
        let mut files = Vec::new();
        for plot in [plots::band::plot(self.capability), plots::band_detail::plot(self.capability)] {
            let in_the_folder = |(path, bytes): File| (format!("{}{path}", self.folder), bytes);
            files.extend(plot.files(&title, formats.plot_size)?.map(in_the_folder));
        }
        Ok(files)
    }
}

fn named<'a>(sets: &'a [SampleSet], capabilities: &'a [Capability]) -> Vec<NamedCapability<'a>> {
    sets.iter()
        .zip(capabilities)
        .map(|(set, capability)| NamedCapability { name: Some(&set.name), capability })
        .collect()
}

fn without_repeats<'a>(scope: &Scope<'a>) -> SampleSet<'a> {
    let distinct: HashSet<String> =
        scope.benchmarks.iter().flat_map(|benchmark| benchmark.main.distinct_versions()).collect();
    let versions = scope.versions().filter(|version| distinct.contains(&version.name));
    SampleSet { name: format!("{}-without-repeats", scope.name), models: by_model(versions) }
}

/// The samples at each other temperature, and the same models' main ones to compare them with.
fn by_temperature<'a>(scopes: &[Scope<'a>]) -> Vec<SampleSet<'a>> {
    let mut sets = Vec::new();
    for benchmark in scopes.last().map_or(&[][..], |pooled| pooled.benchmarks) {
        let others = &benchmark.other_temperatures;
        let models: HashSet<&String> =
            others.iter().flat_map(|other| other.models()).map(|model| &model.model).collect();
        if !models.is_empty() {
            let versions = benchmark.main.matrix.versions.iter().filter(|version| models.contains(&version.model));
            sets.push(SampleSet { name: format!("{}-same-models", benchmark.main.name), models: by_model(versions) });
        }
        sets.extend(
            others.iter().map(|other| SampleSet { name: other.name.clone(), models: by_model(&other.matrix.versions) }),
        );
    }
    sets
}
