//! Times the real gate against the number of candidates and the size of the corpus.

pub mod tables;

use std::path::{Path, PathBuf};
use std::time::{Instant, SystemTime, UNIX_EPOCH};

use itertools::{Itertools, iproduct};
use nxlab_core::error::{Doing, Error, Result};
use nxlab_core::event::{Event, Listener};
use nxlab_core::files::write_whole;
use nxlab_core::lab::check_name;
use nxlab_core::problem::corpus::{self, Line};
use nxlab_core::text::Text;
use nxlab_core::workers::on_workers;
use nxlab_engine::battery::Battery;
use nxlab_engine::experiment::{DEFAULT_SEED, number};
use nxlab_engine::search::MAX_FILES;
use nxlab_exec::language::Language;
use nxlab_exec::substrate::Setup;
use nxlab_gate::gate::{self, Candidate, Judge, Plan, Schedule};
use nxlab_gate::{Mode, Settings, Target, seal};
use nxlab_report::Product;
use nxlab_stats::Version;
use serde::Deserialize;
use serde::de::IgnoredAny;
use toml::Spanned;

use super::recorded::Recorded;
use super::{Extent, MANUAL, Means};
use tables::Timing;

const MAX_CHECKS: usize = 10_000_000;
/// Of the smallest corpus, in the study's first part.
const FIRST_KS: usize = 2;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct StudyFile {
    #[serde(rename = "study")]
    _study: IgnoredAny,
    run: PathBuf,
    problem: String,
    seed: Option<u64>,
    k: Vec<Spanned<usize>>,
    corpus: Vec<Spanned<usize>>,
    arms: Vec<Arm>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Arm {
    name: String,
    language: String,
    mode: Mode,
    schedule: Schedule,
}

pub fn run(text: &Text, folder: &Path, means: &Means) -> Result<Product> {
    let file: StudyFile = text.toml(MANUAL)?;
    let ascending = |key, given: &[Spanned<usize>], most| -> Result<Vec<usize>> {
        let each = given.iter().map(|it| number(text, key, &Some(it.clone()), 1, 1..=most));
        each.process_results(|all| all.sorted().dedup().collect())
    };
    let (mut ks, mut sizes) = (ascending("k", &file.k, MAX_FILES)?, ascending("corpus", &file.corpus, MAX_CHECKS)?);
    if ks.is_empty() || sizes.is_empty() || file.arms.is_empty() || !file.arms.iter().map(|arm| &arm.name).all_unique()
    {
        let fault = "`k`, `corpus` or `arms` is empty, or two arms share a name";
        return Err(Error::input(&text.origin, fault, format!("see {MANUAL}")));
    } else if means.extent == Extent::FirstPart {
        ks.truncate(FIRST_KS);
        sizes.truncate(1);
    }
    let recorded = Recorded::read(folder, &file.run)?;
    let pools: Vec<_> = file.arms.iter().map(|arm| pool(&recorded, &file.problem, arm, &text.origin)).try_collect()?;
    let (target, sandbox) = (recorded.copy_target("lab", &file.problem, None)?, (means.sandbox)()?);
    let (setup, listener) = (|mode| means.setup(&sandbox, mode), means.listener);
    let timings = on_workers(means.jobs, || {
        let opened = Target::open(&target)?;
        // Installs every toolchain and builds the target's own code, which no later change pays for.
        let languages = file.arms.iter().map(|arm| Language::named(&arm.language, &text.origin)).try_collect()?;
        let languages = &gate::languages(&opened.problem, &[]) | &languages;
        let runtime = gate::runtime(&languages, &setup(Mode::Standard), listener)?;
        let seed = file.seed.unwrap_or(DEFAULT_SEED);
        let plan = Plan { mode: Mode::Standard, seed, inputs: sizes[sizes.len() - 1], ..Plan::LIGHT };
        let source = Judge::new(&opened.problem, plan, &runtime, listener)?;
        Judge::new(&opened.problem, Plan::LIGHT, &gate::runtime(&languages, &setup(Mode::Light), listener)?, listener)?;
        listener(Event::Stage { name: "timing the gate", steps: sizes.len() * ks.len() * file.arms.len() });
        let mut timings = Vec::new();
        for &size in &sizes {
            write_corpus(&target, &source.battery, size)?;
            for (&k, (arm, pool)) in iproduct!(&ks, file.arms.iter().zip(&pools)) {
                let files = fresh_files(&recorded, pool, k)?;
                timings.push(time(&target, &files, arm, &setup(arm.mode), listener)?);
                listener(Event::Step);
            }
        }
        Ok(timings)
    })?;
    tables::product(&timings, &file.problem, means.formats)
}

/// Right and defective versions by turns, each kind in the run's order and over again when it runs out.
fn pool<'a>(recorded: &'a Recorded, problem: &str, arm: &Arm, place: &str) -> Result<Vec<&'a Version>> {
    check_name(place, &arm.name)?;
    let is_wanted = |it: &&Version| it.problem == problem && it.is_live && it.language == arm.language;
    let (right, defective): (Vec<_>, Vec<_>) =
        recorded.dataset.matrix.versions.iter().filter(is_wanted).partition(|it| it.misses.is_empty());
    if right.is_empty() || defective.is_empty() {
        let fault = format!("the run lacks a right or a defective version of `{problem}` for the arm `{}`", arm.name);
        return Err(Error::input(place, fault, "choose another problem or language"));
    }
    Ok(right.into_iter().cycle().interleave(defective.into_iter().cycle()).take(MAX_FILES).collect())
}

/// No build of these is in the cache, as none of a real change's would be.
fn fresh_files(recorded: &Recorded, pool: &[&Version], k: usize) -> Result<Vec<PathBuf>> {
    let nonce = SystemTime::now().duration_since(UNIX_EPOCH).doing("read the clock")?.as_nanos();
    pool[..k].iter().enumerate().map(|(at, version)| recorded.save(version, Some(&format!("-{nonce}-{at}")))).collect()
}

/// Of random inputs with the reference's answers, in the form that `corpus add` writes.
fn write_corpus(target: &Path, battery: &Battery, size: usize) -> Result<()> {
    let first = battery.problem.cases.len();
    let line = |index: usize| {
        let (input, expect) = (Some(battery.input(index).to_json()), battery.expected(index).map(|it| it.to_json()));
        let line = Line { input, expect, why: Some(format!("random input {index}")), ..Line::default() }.stamped();
        serde_json::to_string(&line).map(|line| line + "\n").doing("encode a check")
    };
    let text = Text { origin: String::new(), content: (first..first + size).map(line).try_collect()? };
    write_whole(&target.join(corpus::FILE), &text.content)?;
    seal(target, &corpus::entries(Some(&text))?)
}

/// From reading the target to the verdict.
fn time(target: &Path, files: &[PathBuf], arm: &Arm, setup: &Setup, listener: Listener) -> Result<Timing> {
    let (start, quiet) = (Instant::now(), &|_: Event| ());
    let target = Target::open(target)?;
    let candidates: Vec<_> = files.iter().map(|file| Candidate::read(file, None, &target.problem)).try_collect()?;
    let runtime = gate::runtime(&gate::languages(&target.problem, &candidates), setup, listener)?;
    let plan = Plan { schedule: arm.schedule, ..Plan::new(arm.mode, &Settings::default()) };
    let selection = gate::select(&target, &candidates, plan, &runtime, quiet);
    let seconds = start.elapsed().as_secs_f64();
    selection.obstacle.clone().map_or(Ok(()), |obstacle| Err(Error::lab_without_advice(obstacle)))?;
    Ok(Timing {
        arm: arm.name.clone(),
        mode: arm.mode,
        k: files.len(),
        corpus: target.problem.corpus.len(),
        survivors: selection.survivors().count(),
        calls: selection.fates.iter().map(|fate| fate.calls).sum(),
        seconds,
    })
}
