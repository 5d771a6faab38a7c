//! What `run` and `merge` do once the versions have been tried, and their flags for it.

use nxlab_core::error::Result;
use nxlab_core::event::Event;
use nxlab_engine::experiment::Experiment;
use nxlab_engine::record::Dataset;
use nxlab_engine::record::VersionDetails;
use nxlab_engine::run::{self, FollowUps, Options, RunResults, Venue};
use nxlab_engine::search::Pool;
use nxlab_report::{Backing, PAGE, Report, save_files, trial_files};
use nxlab_stats::Constants;
use serde_json::json;

use super::hunting::MAX_SECONDS;
use super::print;
use super::progress::Progress;
use super::reporting::Reporting;
use crate::commands::exit::Exit;

#[derive(clap::Args)]
pub struct Finishing {
    /// Then fuzz the versions that passed the battery, for this long on each problem. No λ changes
    #[arg(long, value_name = "SECONDS", value_parser = clap::value_parser!(u64).range(1..=MAX_SECONDS))]
    fuzz: Option<u64>,
    /// Then try example tests, invariants, a second substrate, peer fuzzing and mutation testing, for c_res.csv
    #[arg(long)]
    practices: bool,
    /// Print the result as JSON
    #[arg(long)]
    pub json: bool,
    #[command(flatten)]
    pub reporting: Reporting,
}

impl Finishing {
    pub fn run(&self, experiment: &Experiment, options: &Options, venue: Venue, progress: &Progress) -> Result<Exit> {
        let listener = &|event: Event| progress.show(event);
        let follow_ups = FollowUps {
            fuzz: self.fuzz.map(|seconds| Pool::Fuzzing { seconds }),
            practices: self.practices,
            replay_from: None,
        };
        let campaign = run::run(experiment, options, venue, follow_ups, listener)?;
        let RunResults { mut folder, mut record, trials, sources, warnings } = campaign;
        folder.manifest.constants = self.reporting.constants(Constants::default());
        let (dataset, choices, formats) =
            (Dataset::of(&mut record)?, folder.manifest.choices(), self.reporting.formats());
        let report = Report::new(&dataset, &choices)?;
        save_files(&folder.path, &trial_files(&trials, &sources, &record, &formats)?)?;
        let backing = Backing { all_details: &VersionDetails::of_run(&record, &dataset, sources), warnings: &warnings };
        report.save(&folder.path, &experiment.name, &backing, &formats)?;
        warnings.iter().for_each(|warning| listener(Event::Warning(warning)));
        let out = folder.finish(report.tables().map(|table| table.name.clone()).collect(), warnings.clone())?;
        progress.clear();
        if self.json {
            let mut printed = report.json();
            printed.extend([("out".into(), json!(out.to_string_lossy())), ("warnings".into(), json!(warnings))]);
            print(json!(printed))?;
        } else {
            print(format_args!(
                "{}\n\nOpen {PAGE} for the plots and each version. The run is in {}",
                report.summary(),
                out.display()
            ))?;
        }
        Ok(Exit::Done)
    }
}
