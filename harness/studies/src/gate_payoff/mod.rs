//! Replays a run's versions as a stream of changes through the real gate, and counts the faults that escape.

mod stream;
mod tables;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use itertools::Itertools;
use nxlab_core::error::{Error, Result};
use nxlab_core::event::Event;
use nxlab_core::lab::check_name;
use nxlab_core::problem::Problem;
use nxlab_core::text::Text;
use nxlab_core::workers::on_workers;
use nxlab_engine::experiment::{DEFAULT_SEED, number};
use nxlab_engine::search::MAX_FILES;
use nxlab_exec::language::Language;
use nxlab_gate::evidence::{Evidence, MarkKind, Run};
use nxlab_gate::health::Health;
use nxlab_gate::{Mode, Settings, gate};
use nxlab_report::Product;
use nxlab_stats::{Escapes, Gated};
use serde::Deserialize;
use serde::de::IgnoredAny;
use toml::Spanned;

use super::recorded::Recorded;
use super::{Extent, MANUAL, Means};
use stream::Stream;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct StudyFile {
    #[serde(rename = "study")]
    _study: IgnoredAny,
    run: PathBuf,
    seed: Option<u64>,
    k: Option<Spanned<usize>>,
    inputs: Option<Spanned<usize>>,
    arms: Vec<Arm>,
}

/// One way of taking a version from each change.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Arm {
    name: String,
    /// With none there is no gate, and the first live version is taken.
    mode: Option<Mode>,
    /// How many of the first are kept.
    edge_cases: Option<usize>,
    /// The gate sees only the first live version.
    #[serde(default)]
    first_only: bool,
    /// A fault that escapes and is found joins the corpus.
    #[serde(default)]
    grows: bool,
    /// The arm that it is compared with.
    against: Option<String>,
}

pub fn run(text: &Text, folder: &Path, means: &Means) -> Result<Product> {
    let file: StudyFile = text.toml(MANUAL)?;
    check_arms(&file.arms, &text.origin)?;
    let (k, usual) = (number(text, "k", &file.k, 3, 1..=MAX_FILES)?, Settings::default());
    let inputs = number(text, "inputs", &file.inputs, usual.inputs, 1..=10_000_000)?;
    let settings = Settings { seed: file.seed.unwrap_or(DEFAULT_SEED), inputs, ..usual };
    let (recorded, sandbox, listener) = (Recorded::read(folder, &file.run)?, (means.sandbox)()?, means.listener);
    let mut problems = recorded
        .dataset
        .matrix
        .versions
        .iter()
        .filter(|it| it.has_reference)
        .map(|it| it.problem.as_str())
        .unique()
        .collect_vec();
    problems.truncate(if means.extent == Extent::FirstPart { 1 } else { usize::MAX });
    let setups = [Mode::Light, Mode::Standard].map(|mode| means.setup(&sandbox, mode));
    let played = on_workers(means.jobs, || {
        let targets = problems
            .iter()
            .map(|name| Problem::at(&recorded.copy_target("whole", name, None)?, &Language::extensions()));
        let targets: Vec<Problem> = targets.try_collect()?;
        let mut languages: BTreeSet<_> =
            recorded.dataset.matrix.versions.iter().map(|it| recorded.language(it)).try_collect()?;
        languages.extend(targets.iter().flat_map(|problem| gate::languages(problem, &[])));
        let runtimes =
            [gate::runtime(&languages, &setups[0], listener)?, gate::runtime(&languages, &setups[1], listener)?];
        listener(Event::Stage { name: "gating each problem's changes", steps: targets.len() * file.arms.len() });
        let streams = targets.iter().map(|problem| Stream::new(&recorded, problem, k, &settings, &runtimes));
        let streams: Vec<Stream> = streams.try_collect()?;
        // From a queue: a worker that waits inside a gate run could steal a whole stream, and so spoil its timing.
        let waiting = Mutex::new(streams.iter().cartesian_product(&file.arms).enumerate());
        let next = || waiting.lock().expect("nothing panics while it takes one").next();
        let play =
            |(at, (stream, arm)): (usize, (&Stream, &Arm))| (at, stream.play(arm).inspect(|_| listener(Event::Step)));
        let played = rayon::broadcast(|_| std::iter::from_fn(next).map(play).collect_vec());
        played
            .into_iter()
            .flatten()
            .sorted_by_key(|(at, _)| *at)
            .map(|(_, own)| own)
            .flatten_ok()
            .collect::<Result<Vec<_>>>()
    })?;
    let healths = file.arms.iter().filter(|arm| arm.mode.is_some()).map(|arm| {
        let own = played.iter().filter(|(change, _)| change.arm == arm.name);
        Ok((arm.name.as_str(), health(&recorded.lab_called(&format!("arm-{}", arm.name)), own)?))
    });
    let healths: Vec<_> = healths.collect::<Result<_>>()?;
    let changes = played.into_iter().map(|(change, _)| change).collect_vec();
    let tallies = file.arms.iter().map(|arm| Escapes::new(&changes, &arm.name, arm.against.as_deref(), settings.seed));
    tables::product(&changes, &tallies.collect_vec(), &healths, means.formats)
}

fn check_arms(arms: &[Arm], place: &str) -> Result<()> {
    let refuse = |fault: String| Err(Error::input(place, fault, format!("see {MANUAL}")));
    if arms.is_empty() || !arms.iter().map(|arm| &arm.name).all_unique() {
        return refuse("there are no arms, or two share a name".to_owned());
    }
    for arm in arms {
        check_name(place, &arm.name)?;
        if arm.against.as_ref().is_some_and(|other| arms.iter().all(|arm| arm.name != *other)) {
            return refuse(format!("`{}` is set against an arm that isn't there", arm.name));
        } else if arm.mode == Some(Mode::Full) || (arm.grows && arm.mode.is_none()) {
            return refuse(format!("`{}` needs the mode light or standard: fuzzing doesn't repeat itself", arm.name));
        }
    }
    Ok(())
}

/// Enters the runs in the lab's evidence store, with the targets taking turns, and marks each by what the run knows.
fn health<'a>(lab: &Path, played: impl Iterator<Item = &'a (Gated, Option<Run>)>) -> Result<Health> {
    let evidence = Evidence::open(lab)?;
    for (change, run) in played.sorted_by_key(|(change, _)| change.position) {
        let Some(mut run) = run.clone() else { continue };
        evidence.save(&mut run)?;
        if change.escaped {
            evidence.mark(&run, MarkKind::FalseNegative, "the version taken fails a held-out input")?;
        } else if change.is_a_false_positive {
            evidence.mark(&run, MarkKind::FalsePositive, "a candidate fails no input of the run")?;
        }
    }
    Health::of_lab(lab, &evidence.runs()?)
}
