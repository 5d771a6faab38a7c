//! `nxlab gate`

mod checking;
mod judging;

use std::path::{Path, PathBuf};
use std::time::Instant;

use itertools::Itertools;
use nxlab_core::error::Result;
use nxlab_engine::search::{MAX_FILES, check_files};
use nxlab_exec::language::Language;
use nxlab_gate::evidence::{Evidence, Outcome, Run};
use nxlab_gate::gate::{Candidate, CandidateOrder};
use nxlab_gate::{Assessment, Mode, Proof, Settings, Target, state};
use serde_json::json;

use super::machine::Machine;
use super::spending::amount;
use super::{print, reason};
use crate::commands::exit::Exit;
use judging::{GateRequest, Source, report_health};

const DEFAULT_CANDIDATES: u32 = 4;

/// Select among implementations by running them, and leave a proof of the pass
#[derive(clap::Args)]
#[command(
    group(clap::ArgGroup::new("task").required(true).args(["files", "generator", "check", "bypass"])),
    override_usage = "nxlab gate TARGET FILE...\n       nxlab gate TARGET --generator NAME [-k K]\n       \
                      nxlab gate --check PROOF [--rerun]\n       nxlab gate TARGET --bypass --why TEXT",
    after_help = "The gate keeps its state in the lab's .nxlab, or in the folder that NXLAB_STATE names.\n\n\
                  Exit codes: 0 pass, 1 fail, 2 bad usage or input, 3 inconclusive."
)]
pub struct Gate {
    /// The target's folder, or a built-in's name
    #[arg(required_unless_present = "check", conflicts_with = "check")]
    target: Option<PathBuf>,
    /// The candidates: .rs, .py or .js files
    #[arg(value_name = "FILE")]
    files: Vec<PathBuf>,
    /// How much to run [default: what the risk calls for]. With --check, the least that is accepted
    #[arg(long, value_parser = super::words::mode())]
    mode: Option<Mode>,
    /// What the function is called in the files [default: as in the target]
    #[arg(long, value_name = "NAME", conflicts_with_all = ["generator", "check", "bypass"])]
    function: Option<String>,
    /// Ask this generator for the candidates
    #[arg(long, value_name = "NAME")]
    generator: Option<String>,
    /// How many to ask for [default: 4]
    #[arg(short, conflicts_with_all = NOT_GENERATING)]
    #[arg(value_parser = clap::value_parser!(u32).range(1..=MAX_FILES as i64))]
    k: Option<u32>,
    /// The language to ask for [default: rust]
    #[arg(long, value_name = "NAME", conflicts_with_all = NOT_GENERATING)]
    language: Option<String>,
    /// Stop before the calls could cost more, in the currency of the generator's `prices`
    #[arg(long, value_name = "AMOUNT", conflicts_with_all = NOT_GENERATING, value_parser = amount)]
    max_cost: Option<f64>,
    /// Where a pass writes its proof [default: .nxlab/proofs/TARGET.json in the lab]
    #[arg(long, value_name = "FILE", conflicts_with_all = ["check", "bypass"])]
    proof: Option<PathBuf>,
    /// Fail if this proof is missing, or anything that it names has changed
    #[arg(long, value_name = "PROOF")]
    check: Option<PathBuf>,
    /// With --check: trust nothing in the proof, and gate its candidates again
    #[arg(long, conflicts_with_all = NOT_CHECKING)]
    rerun: bool,
    /// With --check: accept a proof from another commit, if all else is unchanged
    #[arg(long, conflicts_with_all = NOT_CHECKING)]
    any_commit: bool,
    /// Run nothing, and record that the gate was gone round. No proof is written
    #[arg(long, requires = "why")]
    bypass: bool,
    /// The reason for a bypass
    #[arg(long, value_name = "TEXT", conflicts_with_all = ["files", "generator", "check"], value_parser = reason)]
    why: Option<String>,
    /// Print the verdict as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    machine: Machine,
}

const NOT_GENERATING: [&str; 3] = ["files", "check", "bypass"];
const NOT_CHECKING: [&str; 3] = ["files", "generator", "bypass"];

impl Gate {
    pub fn execute(self) -> Result<Exit> {
        let start = Instant::now();
        if let Some(proof) = &self.check {
            return self.check_proof(proof, start);
        }
        let target = Target::open(self.target.as_deref().unwrap_or(Path::new("")))?;
        let settings = Settings::of_lab(&target.lab)?;
        state::notice(&target.lab)?.into_iter().for_each(super::warn);
        let mut assessment = Assessment::new(target.problem.tier, None, &settings);
        if let Some(why) = &self.why {
            return self.record_a_bypass(&target, &assessment, why);
        }
        let proof = self.proof.clone().map_or_else(|| Proof::usual_path(&target), Ok)?;
        Proof::check_room(&proof)?;
        let source = match &self.generator {
            Some(name) => {
                let language =
                    self.language.as_ref().map_or(Ok(Language::RUST), |it| Language::named(it, "--language"))?;
                assessment = Assessment::of_generator(name, language, target.problem.tier, &target.lab, &settings)?;
                Source::Generator(
                    CandidateOrder::new(&target, name, language, self.k.unwrap_or(DEFAULT_CANDIDATES))?.into(),
                )
            }
            None => read_files(&self.files, self.function.as_deref(), &target)?,
        };
        let (mode, function) = (self.mode.unwrap_or(assessment.risk.mode()), self.function.as_deref());
        let hearing = GateRequest { target, settings, assessment, mode, source, function, start };
        let heard = self.hear(&hearing, Some(&proof))?;
        print(if self.json { heard.json.to_string() } else { heard.text })?;
        report_health(&hearing.target.lab, heard.run.id, self.json);
        Ok(exit_of(heard.run.outcome))
    }

    fn record_a_bypass(&self, target: &Target, assessment: &Assessment, why: &str) -> Result<Exit> {
        let run = Run::starting(&target.problem.name, self.mode.unwrap_or(assessment.risk.mode()), assessment, None)?;
        let mut run = Run { outcome: Outcome::Bypass, note: Some(why.to_owned()), ..run };
        Evidence::open(&target.lab)?.save(&mut run)?;
        match self.json {
            true => print(json!({"verdict": run.outcome, "target": run.target, "run": run.id}))?,
            false => {
                print(format_args!("bypass: recorded as run {}. Nothing was checked, and there is no proof.", run.id))?
            }
        }
        report_health(&target.lab, run.id, self.json);
        Ok(Exit::Done)
    }
}

fn read_files(files: &[PathBuf], function: Option<&str>, target: &Target) -> Result<Source> {
    check_files(files)?;
    files.iter().map(|path| Candidate::read(path, function, &target.problem)).try_collect().map(Source::Files)
}

fn exit_of(outcome: Outcome) -> Exit {
    match outcome {
        Outcome::Pass | Outcome::Bypass => Exit::Done,
        Outcome::Fail => Exit::CheckFailed,
        Outcome::Inconclusive => Exit::CouldNotFindOut,
    }
}
