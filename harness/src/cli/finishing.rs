//! What `run` and `merge` do once the versions have been tried, and their flags for it.

use serde_json::json;

use super::hunting::MOST_SECONDS;
use super::print;
use super::progress::Progress;
use super::reporting::Reporting;
use crate::campaign::{self, Campaign, Options, Sequel, Venue};
use crate::error::{Exit, Result};
use crate::event::Event;
use crate::experiment::Experiment;
use crate::hunt::{Pool, fuzz_survivors};
use crate::practice::try_practices;
use crate::record::{Constants, Dossier, Matrix};
use crate::report::{Backing, PAGE, Report, save_files, trial_files};

#[derive(clap::Args)]
pub struct Finishing {
    /// Then fuzz the versions that passed the battery, for this long on each problem. No λ changes
    #[arg(long, value_name = "SECONDS", value_parser = clap::value_parser!(u64).range(1..=MOST_SECONDS))]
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
        let sequel: Sequel = &|campaign, bench, batteries| {
            if let Some(seconds) = self.fuzz {
                fuzz_survivors(campaign, experiment, bench, Pool::Fuzzing { seconds }, listener)?;
            }
            if self.practices { try_practices(campaign, bench, batteries, None, listener) } else { Ok(()) }
        };
        let campaign = campaign::run(experiment, options, venue, sequel, listener)?;
        let Campaign { mut folder, mut record, trials, sources, warnings } = campaign;
        folder.manifest.constants = self.reporting.constants(Constants::default());
        let (matrix, choices, formats) =
            (Matrix::of(&mut record)?, folder.manifest.choices(), self.reporting.formats());
        let report = Report::new(&matrix, &choices)?;
        save_files(&folder.path, &trial_files(&trials, &sources, &record, &formats)?)?;
        let backing = Backing { dossiers: &Dossier::of_run(&record, &matrix, sources), warnings: &warnings };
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
