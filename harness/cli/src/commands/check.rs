//! `nxlab check`

use std::path::PathBuf;

use nxlab_core::error::{Error, Result};
use nxlab_core::files::folder_of;
use nxlab_core::workers::on_workers;
use nxlab_engine::experiment::Experiment;
use nxlab_engine::run::{Inspection, ReplyCounts};
use nxlab_exec::language::Platform;
use nxlab_report::outlook;
use nxlab_studies::Study;
use serde_json::json;

use super::exit::Exit;
use super::machine::MachineFlags;
use super::print;
use super::progress::with_progress;

/// Validate a target or an experiment, and show what a run can cost and how wide its intervals will be. No model is called
#[derive(clap::Args)]
pub struct Check {
    /// A target's folder or an experiment's, such as targets/money-split or experiments/nx
    path: PathBuf,
    /// Where the references run
    #[arg(long, value_delimiter = ',', default_value = "native,wasm", value_parser = super::words::platform())]
    substrates: Vec<Platform>,
    /// Print the findings as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    machine: MachineFlags,
}

impl Check {
    pub fn execute(self) -> Result<Exit> {
        if let Some(study) = Study::at(&self.path)? {
            with_progress(|listener| study.check(self.machine.options(), listener))?;
            if self.json {
                print(json!({"passed": true}))?;
            } else {
                print("The study runs.")?;
            }
            return Ok(Exit::Done);
        }
        let experiment = self.load()?;
        let reply_counts = ReplyCounts::of(&experiment)?;
        let machine = self.machine.options();
        let targets = with_progress(|listener| {
            let sandbox = machine.sandbox(listener)?;
            let setup = machine.setup(&sandbox, self.substrates);
            on_workers(machine.jobs, || Inspection::of(&experiment, &setup, listener))
        })?;
        let widths = outlook::widths(&experiment);
        let of_generators = reply_counts.iter().flat_map(|counts| &counts.fault);
        let faults: Vec<&String> = targets.iter().flat_map(|target| &target.fault).chain(of_generators).collect();
        let passed = faults.is_empty();
        if self.json {
            let warnings: Vec<String> = targets.iter().flat_map(outlook::weak_battery_remarks).collect();
            print(
                json!({"passed": passed, "warnings": warnings, "targets": targets, "generators": reply_counts, "intervals": widths}),
            )?;
        } else {
            print(outlook::text(&experiment, &targets, &reply_counts, &widths))?;
        }
        faults.iter().for_each(super::complain);
        Ok(if passed { Exit::Done } else { Exit::CheckFailed })
    }

    fn load(&self) -> Result<Experiment> {
        let folder = folder_of(&self.path);
        let holds = |file: &str| folder.join(file).exists();
        match (holds("experiment.toml"), holds("problem.toml") || holds("spec.md")) {
            (true, _) => super::load_experiment(&self.path, self.machine.options().may_install),
            (_, true) => Experiment::of_target(&folder),
            _ => Err(Error::input(
                self.path.display(),
                "there is no problem.toml or experiment.toml here",
                "give a target's folder or an experiment's, such as targets/money-split",
            )),
        }
    }
}
