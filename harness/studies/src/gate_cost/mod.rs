//! Times the real gate against the number of candidates and the size of the corpus.

mod plot;
mod tables;

use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};
use std::time::{Instant, SystemTime, UNIX_EPOCH};

use itertools::Itertools;
use nxlab_api::Version;
use nxlab_core::error::{Doing, Error, Result};
use nxlab_core::event::{Event, Listener};
use nxlab_core::files::write_whole;
use nxlab_core::lab::check_name;
use nxlab_core::problem::corpus::{self, Line};
use nxlab_core::text::Text;
use nxlab_core::workers::on_workers;
use nxlab_engine::battery::Battery;
use nxlab_engine::experiment::{DEFAULT_SEED, bounded_number};
use nxlab_engine::search::MAX_FILES;
use nxlab_exec::language::Language;
use nxlab_exec::substrate::Setup;
use nxlab_gate::corpus::seal;
use nxlab_gate::gate::{self, Candidate, CandidateTester, GatePlan, TierSchedule};
use nxlab_gate::{GateSettings, Mode};
use nxlab_report::Product;
use serde::Deserialize;
use serde::de::IgnoredAny;
use toml::Spanned;

use crate::recorded::open_target;
use crate::recorded::{RecordedRun, is_right};
use crate::{MANUAL, Portion, StudyContext};
use tables::Timing;

const MAX_CHECKS: usize = 10_000_000;
/// The study's first part times this many values of K, on the smallest corpus.
const FIRST_PART_KS: usize = 2;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct CostStudyFile {
    #[serde(rename = "study")]
    _study: IgnoredAny,
    run: PathBuf,
    problem: String,
    seed: Option<u64>,
    k: Vec<Spanned<usize>>,
    corpus: Vec<Spanned<usize>>,
    arms: Vec<CostArm>,
}

/// One way of running the gate.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct CostArm {
    name: String,
    language: String,
    mode: Mode,
    schedule: TierSchedule,
}

pub fn run(text: &Text, folder: &Path, context: &StudyContext) -> Result<Product> {
    let file: CostStudyFile = text.toml(MANUAL)?;
    let mut ks = ascending(text, "k", &file.k, 1..=MAX_FILES)?;
    let mut sizes = ascending(text, "corpus", &file.corpus, 1..=MAX_CHECKS)?;
    let has_unique_arms = file.arms.iter().map(|arm| &arm.name).all_unique();
    if ks.is_empty() || sizes.is_empty() || file.arms.is_empty() || !has_unique_arms {
        let cause = "`k`, `corpus` or `arms` is empty, or two arms share a name";
        return Err(Error::input(&text.origin, cause, format!("see {MANUAL}")));
    }
    if context.portion == Portion::FirstPart {
        ks.truncate(FIRST_PART_KS);
        sizes.truncate(1);
    }

    let recorded = RecordedRun::read(folder, &file.run)?;
    let mut pools = Vec::new();
    for arm in &file.arms {
        pools.push(candidate_pool(&recorded, &file.problem, arm, &text.origin)?);
    }
    let target_folder = recorded.copy_target("lab", &file.problem, None)?;
    let listener = context.listener;
    let sandbox = context.machine.sandbox(listener)?;
    let setup = |mode| context.machine.setup(&sandbox, gate::platforms(mode));

    let timings = on_workers(context.machine.jobs, || {
        let target = open_target(&target_folder)?;
        let mut languages = gate::languages(&target.problem, &[]);
        for arm in &file.arms {
            languages.insert(Language::named(&arm.language, &text.origin)?);
        }
        // Both modes install their toolchains and build the target's own code here, so that no timed run pays for that.
        let standard_runtime = gate::runtime(&languages, &setup(Mode::Standard), listener)?;
        let seed = file.seed.unwrap_or(DEFAULT_SEED);
        let plan = GatePlan { mode: Mode::Standard, seed, inputs: sizes[sizes.len() - 1], ..GatePlan::LIGHT };
        let battery = CandidateTester::new(&target.problem, plan, &standard_runtime, listener)?.battery;
        CandidateTester::new(
            &target.problem,
            GatePlan::LIGHT,
            &gate::runtime(&languages, &setup(Mode::Light), listener)?,
            listener,
        )?;

        listener(Event::Stage { name: "timing the gate", steps: sizes.len() * ks.len() * file.arms.len() });
        let mut timings = Vec::new();
        for &size in &sizes {
            write_corpus(&target_folder, &battery, size)?;
            for &k in &ks {
                for (arm, pool) in file.arms.iter().zip(&pools) {
                    let files = uncached_files(&recorded, &pool[..k])?;
                    timings.push(time_gate(&target_folder, &files, arm, &setup(arm.mode), listener)?);
                    listener(Event::Step);
                }
            }
        }
        Ok(timings)
    })?;
    tables::product(&timings, &file.problem, context.formats)
}

/// The distinct numbers of a list, in order.
fn ascending(text: &Text, key: &str, given: &[Spanned<usize>], allowed: RangeInclusive<usize>) -> Result<Vec<usize>> {
    let mut numbers = Vec::new();
    for entry in given {
        numbers.push(bounded_number(text, key, &Some(entry.clone()), 1, allowed.clone())?);
    }
    numbers.sort_unstable();
    numbers.dedup();
    Ok(numbers)
}

/// Right and defective versions by turns. Each kind comes in the run's order, and starts again when it runs out.
fn candidate_pool<'a>(
    recorded: &'a RecordedRun,
    problem: &str,
    arm: &CostArm,
    place: &str,
) -> Result<Vec<&'a Version>> {
    check_name(place, &arm.name)?;
    let is_wanted = |version: &&Version| {
        version.problem == problem && version.language == arm.language && version.failed_inputs.is_some()
    };
    let versions = recorded.analysis.versions.iter().filter(is_wanted);
    let (right, defective): (Vec<_>, Vec<_>) = versions.partition(|version| is_right(version));
    if right.is_empty() || defective.is_empty() {
        let cause = format!("the run lacks a right or a defective version of `{problem}` for the arm `{}`", arm.name);
        return Err(Error::input(place, cause, "choose another problem or language"));
    }
    let by_turns = right.into_iter().cycle().interleave(defective.into_iter().cycle());
    Ok(by_turns.take(MAX_FILES).collect())
}

/// Saves the versions so that no build of them is in the cache, as none of a real change's would be.
fn uncached_files(recorded: &RecordedRun, versions: &[&Version]) -> Result<Vec<PathBuf>> {
    let nonce = SystemTime::now().duration_since(UNIX_EPOCH).doing("read the clock")?.as_nanos();
    let mut files = Vec::new();
    for (position, version) in versions.iter().enumerate() {
        files.push(recorded.save(version, Some(&format!("-{nonce}-{position}")))?);
    }
    Ok(files)
}

/// Gives the target a corpus of random inputs with the reference's answers, in the form that `corpus add` writes.
fn write_corpus(target: &Path, battery: &Battery, size: usize) -> Result<()> {
    let signature = &battery.problem.signature;
    let first_random = battery.problem.cases.len();
    let mut content = String::new();
    for index in first_random..first_random + size {
        let line = Line {
            input: Some(signature.input_json(&battery.input(index))),
            expect: battery.expected(index).map(|answer| signature.answer_json(&answer)),
            why: Some(format!("random input {index}")),
            ..Line::default()
        };
        content.push_str(&serde_json::to_string(&line.stamped()).doing("encode a check")?);
        content.push('\n');
    }
    write_whole(&target.join(corpus::FILE), &content)?;
    let text = Text { origin: String::new(), content };
    seal(target, &corpus::entries(Some(&text))?)
}

/// Times one gate run, from reading the target to the verdict.
fn time_gate(target: &Path, files: &[PathBuf], arm: &CostArm, setup: &Setup, listener: Listener) -> Result<Timing> {
    let start = Instant::now();
    let target = open_target(target)?;
    let candidates: Vec<_> = files.iter().map(|file| Candidate::read_alone(file, &target.problem)).try_collect()?;
    let runtime = gate::runtime(&gate::languages(&target.problem, &candidates), setup, listener)?;
    let plan =
        GatePlan { schedule: arm.schedule, is_guided: false, ..GatePlan::new(arm.mode, &GateSettings::default()) };
    let selection = gate::select(&target, &candidates, plan, &runtime, &|_| ());
    let seconds = start.elapsed().as_secs_f64();

    if let Some(obstacle) = &selection.obstacle {
        return Err(Error::lab_without_advice(obstacle));
    }
    Ok(Timing {
        arm: arm.name.clone(),
        mode: arm.mode,
        k: files.len(),
        corpus: target.problem.corpus.len(),
        survivors: selection.survivors().count(),
        calls: selection.candidates.iter().map(|result| result.calls).sum(),
        seconds,
    })
}
