//! `nxlab gate`

use std::path::{Path, PathBuf};

use nxlab_core::error::Result;
use nxlab_engine::search::MAX_FILES;
use nxlab_gate::evidence::GateOutcome;
use nxlab_gate::health::{self, HealthUpdate};
use nxlab_gate::{
    BypassRequest, CandidateSource, GateRequest, GeneratorRequest, Mode, ProofRequest, ProofStatus, text,
};
use nxlab_generate::Spending;

use super::exit::Exit;
use super::machine::MachineFlags;
use super::progress::with_progress;
use super::project::ProjectFlags;
use super::spending::amount;
use super::{print, reason, tell, warn};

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
    /// The candidates: .rs, .py, .js or .ts files, or REV:path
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
    project: ProjectFlags,
    #[command(flatten)]
    machine: MachineFlags,
}

const NOT_GENERATING: [&str; 3] = ["files", "check", "bypass"];
const NOT_CHECKING: [&str; 3] = ["files", "generator", "bypass"];

impl Gate {
    pub fn execute(self) -> Result<Exit> {
        let outcome = if let Some(proof) = &self.check {
            self.check_proof(proof)?
        } else if let Some(why) = &self.why {
            self.record_bypass(why)?
        } else {
            self.run()?
        };
        Ok(match outcome {
            GateOutcome::Pass | GateOutcome::Bypass => Exit::Done,
            GateOutcome::Fail => Exit::CheckFailed,
            GateOutcome::Inconclusive => Exit::CouldNotFindOut,
        })
    }

    fn run(&self) -> Result<GateOutcome> {
        let request = GateRequest {
            target: self.target.clone().unwrap_or_default(),
            candidates: self.candidate_source(),
            mode: self.mode,
            proof: self.proof.clone(),
            machine: self.machine.options(),
        };
        let report = with_progress(|listener| nxlab_gate::run_gate(&request, listener))?;
        if self.json {
            print(text::gate::json(&report))?;
        } else {
            print(text::gate::text(&report))?;
        }
        self.show_health(&report.target.lab, report.run.id);
        Ok(report.run.outcome)
    }

    fn candidate_source(&self) -> CandidateSource {
        match &self.generator {
            Some(name) => CandidateSource::Generator(GeneratorRequest {
                name: name.clone(),
                language: self.language.clone(),
                count: self.k,
                spending: Spending::at_most(self.max_cost),
            }),
            None => CandidateSource::Files {
                files: self.files.clone(),
                function: self.function.clone(),
                project: self.project.options(),
            },
        }
    }

    fn record_bypass(&self, why: &str) -> Result<GateOutcome> {
        let target = self.target.clone().unwrap_or_default();
        let request = BypassRequest { target, mode: self.mode, why: why.to_owned() };
        let report = with_progress(|listener| nxlab_gate::record_bypass(&request, listener))?;
        if self.json {
            print(text::gate::bypass_json(&report))?;
        } else {
            print(text::gate::bypass_text(&report))?;
        }
        self.show_health(&report.lab, report.run.id);
        Ok(report.run.outcome)
    }

    fn check_proof(&self, path: &Path) -> Result<GateOutcome> {
        let request = ProofRequest {
            path: path.to_owned(),
            min_mode: self.mode,
            rerun: self.rerun,
            any_commit: self.any_commit,
            machine: self.machine.options(),
        };
        let report = with_progress(|listener| nxlab_gate::check_proof(&request, listener))?;
        if self.json {
            print(text::proof::json(&report))?;
        } else {
            print(text::proof::text(&report))?;
        }
        if let ProofStatus::Rerun(rerun) = &report.status {
            self.show_health(&rerun.target.lab, rerun.run.id);
        }
        Ok(report.outcome())
    }

    /// An error here is only a warning, since nothing after the verdict may change its exit code.
    fn show_health(&self, lab: &Path, run: usize) {
        if let Err(error) = self.try_to_show_health(lab, run) {
            warn(format!("the gate's health can't be told: {error}"));
        }
    }

    fn try_to_show_health(&self, lab: &Path, run: usize) -> Result<()> {
        match health::after_run(lab, run)? {
            HealthUpdate::Retrospective(health) => {
                let retrospective = text::health::retrospective_text(run, &health);
                // With --json, standard output holds nothing but the verdict.
                if self.json {
                    tell(retrospective);
                } else {
                    print(format_args!("\n{retrospective}"))?;
                }
            }
            HealthUpdate::Signals(signals) => {
                for signal in &signals {
                    tell(text::health::signal_text(signal));
                }
            }
        }
        Ok(())
    }
}
