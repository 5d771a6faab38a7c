//! Replays a run's versions as a stream of changes through the real gate, and counts the faults that escape.

mod plot;
mod stream;
mod tables;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use itertools::Itertools;
use nxlab_core::error::{Error, Result};
use nxlab_core::event::{Event, Listener};
use nxlab_core::lab::check_name;
use nxlab_core::problem::Problem;
use nxlab_core::text::Text;
use nxlab_core::workers::on_workers;
use nxlab_engine::experiment::{DEFAULT_SEED, bounded_number};
use nxlab_engine::search::MAX_FILES;
use nxlab_exec::language::Language;
use nxlab_gate::evidence::{Evidence, MarkKind};
use nxlab_gate::health::Health;
use nxlab_gate::{GateSettings, Mode, gate};
use nxlab_report::Product;
use nxlab_stats::Escapes;
use serde::Deserialize;
use serde::de::IgnoredAny;
use toml::Spanned;

use crate::recorded::{RecordedRun, language_of};
use crate::{MANUAL, Portion, StudyContext};
use stream::{ChangeStream, ReplayedChange, Runtimes};

const DEFAULT_K: usize = 3;
const MAX_INPUTS: usize = 10_000_000;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct PayoffStudyFile {
    #[serde(rename = "study")]
    _study: IgnoredAny,
    run: PathBuf,
    seed: Option<u64>,
    k: Option<Spanned<usize>>,
    inputs: Option<Spanned<usize>>,
    arms: Vec<PayoffArm>,
}

/// One way of taking a version from each change.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct PayoffArm {
    name: String,
    /// With none there is no gate, and the first live version is taken.
    mode: Option<Mode>,
    /// How many of the target's first edge cases are kept.
    edge_cases: Option<usize>,
    /// Whether the gate sees only the first live version.
    #[serde(default)]
    first_only: bool,
    /// Whether a fault that escapes and is found joins the corpus.
    #[serde(default)]
    grows: bool,
    /// The arm that it is compared with.
    against: Option<String>,
}

impl PayoffArm {
    /// Each arm has a temporary lab, for its own corpora and its own evidence store.
    fn lab_name(&self) -> String {
        format!("arm-{}", self.name)
    }
}

pub fn run(text: &Text, folder: &Path, context: &StudyContext) -> Result<Product> {
    let file: PayoffStudyFile = text.toml(MANUAL)?;
    check_arms(&file.arms, &text.origin)?;
    let k = bounded_number(text, "k", &file.k, DEFAULT_K, 1..=MAX_FILES)?;
    let mut settings = GateSettings { seed: file.seed.unwrap_or(DEFAULT_SEED), ..GateSettings::default() };
    settings.inputs = bounded_number(text, "inputs", &file.inputs, settings.inputs, 1..=MAX_INPUTS)?;

    let recorded = RecordedRun::read(folder, &file.run)?;
    let listener = context.listener;
    let sandbox = context.machine.sandbox(listener)?;
    let light = context.machine.setup(&sandbox, gate::platforms(Mode::Light));
    let standard = context.machine.setup(&sandbox, gate::platforms(Mode::Standard));

    let replayed = on_workers(context.machine.jobs, || {
        let problems = problems_with_a_reference(&recorded, context.portion)?;
        let languages = languages(&recorded, &problems)?;
        let runtimes = Runtimes {
            light: gate::runtime(&languages, &light, listener)?,
            standard: gate::runtime(&languages, &standard, listener)?,
        };
        listener(Event::Stage { name: "gating each problem's changes", steps: problems.len() * file.arms.len() });
        let mut streams = Vec::new();
        for problem in &problems {
            streams.push(ChangeStream::new(&recorded, problem, k, &settings, &runtimes)?);
        }
        replay_all(&streams, &file.arms, listener)
    })?;

    let mut healths = Vec::new();
    for arm in file.arms.iter().filter(|arm| arm.mode.is_some()) {
        let of_this_arm = replayed.iter().filter(|replayed| replayed.change.arm == arm.name);
        healths.push((arm.name.as_str(), health(&recorded.scratch_lab(&arm.lab_name()), of_this_arm)?));
    }
    let changes = replayed.into_iter().map(|replayed| replayed.change).collect_vec();
    let escapes = file.arms.iter().map(|arm| Escapes::new(&changes, &arm.name, arm.against.as_deref(), settings.seed));
    tables::product(&changes, &escapes.collect_vec(), &healths, context.formats)
}

fn check_arms(arms: &[PayoffArm], place: &str) -> Result<()> {
    let refuse = |cause: String| Err(Error::input(place, cause, format!("see {MANUAL}")));
    if arms.is_empty() || !arms.iter().map(|arm| &arm.name).all_unique() {
        return refuse("there are no arms, or two share a name".to_owned());
    }
    for arm in arms {
        check_name(place, &arm.name)?;
        if let Some(against) = &arm.against
            && !arms.iter().any(|other| other.name == *against)
        {
            return refuse(format!("`{}` is set against an arm that isn't there", arm.name));
        }
        if arm.mode == Some(Mode::Full) || (arm.grows && arm.mode.is_none()) {
            return refuse(format!("`{}` needs the mode light or standard: fuzzing doesn't repeat itself", arm.name));
        }
    }
    Ok(())
}

fn problems_with_a_reference(recorded: &RecordedRun, portion: Portion) -> Result<Vec<Problem>> {
    let judged = recorded.analysis.versions.iter().filter(|version| version.has_reference);
    let mut names = judged.map(|version| version.problem.as_str()).unique().collect_vec();
    if portion == Portion::FirstPart {
        names.truncate(1);
    }
    let mut problems = Vec::new();
    for name in names {
        let folder = recorded.copy_target("whole", name, None)?;
        problems.push(Problem::at(&folder, &Language::extensions())?);
    }
    Ok(problems)
}

/// The languages of the run's versions, and of the problems' references and checks.
fn languages(recorded: &RecordedRun, problems: &[Problem]) -> Result<BTreeSet<Language>> {
    let mut languages = BTreeSet::new();
    for version in &recorded.analysis.versions {
        languages.insert(language_of(version)?);
    }
    for problem in problems {
        languages.extend(gate::languages(problem, &[]));
    }
    Ok(languages)
}

/// Replays every stream in every arm. The result is by stream, and then by arm.
///
/// The threads take their work from a queue. With rayon's own splitting, a thread that waits inside a gate run could
/// steal a whole stream, and so spoil that run's timing.
fn replay_all(streams: &[ChangeStream], arms: &[PayoffArm], listener: Listener) -> Result<Vec<ReplayedChange>> {
    let queue = Mutex::new(streams.iter().cartesian_product(arms).enumerate());
    let next_job = || queue.lock().expect("nothing panics while it holds the queue").next();
    let by_thread = rayon::broadcast(|_| {
        let mut done = Vec::new();
        while let Some((position, (stream, arm))) = next_job() {
            let replayed = stream.replay(arm);
            if replayed.is_ok() {
                listener(Event::Step);
            }
            done.push((position, replayed));
        }
        done
    });

    let mut all = Vec::new();
    for (_, replayed) in by_thread.into_iter().flatten().sorted_by_key(|(position, _)| *position) {
        all.extend(replayed?);
    }
    Ok(all)
}

/// Enters the gate's runs in the lab's evidence store, with the targets taking turns, and marks each by what the
/// recorded run knows.
fn health<'a>(lab: &Path, replayed: impl Iterator<Item = &'a ReplayedChange>) -> Result<Health> {
    let evidence = Evidence::open(lab)?;
    for ReplayedChange { change, gate_run } in replayed.sorted_by_key(|replayed| replayed.change.position) {
        let Some(mut gate_run) = gate_run.clone() else { continue };
        evidence.save(&mut gate_run)?;
        if change.escaped {
            evidence.mark(&gate_run, MarkKind::FalseNegative, "the version taken fails a held-out input")?;
        } else if change.is_a_false_positive {
            evidence.mark(&gate_run, MarkKind::FalsePositive, "a candidate fails no input of the run")?;
        }
    }
    Health::of_lab(lab, &evidence.runs()?)
}
