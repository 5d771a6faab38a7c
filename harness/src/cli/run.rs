//! `nxlab run`

use std::path::PathBuf;

use serde_json::json;

use super::hunting::MOST_SECONDS;
use super::machine::Machine;
use super::print;
use super::progress::Progress;
use super::reporting::Reporting;
use super::spending::Spending;
use crate::campaign::{self, Campaign, Options, Sequel};
use crate::error::{Exit, Result};
use crate::event::Event;
use crate::experiment::Experiment;
use crate::files::write_whole;
use crate::hunt::{Pool, fuzz_survivors};
use crate::language::Platform;
use crate::practice::try_practices;
use crate::record::{Constants, Matrix, RunFolder};
use crate::report::{Report, json_of, trial_files};
use crate::study::{Extent, Study};

/// Replay an experiment's recorded replies, and measure them
#[derive(clap::Args)]
pub struct Run {
    /// The experiment's folder, such as experiments/nx
    experiment: PathBuf,
    /// The run folder: a new one, or an interrupted run's [default: results/scratch/NAME-NUMBER in the lab]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    #[command(flatten)]
    spending: Spending,
    /// Where versions run. With both, the native answers are measured
    #[arg(long, value_delimiter = ',', default_value = "native,wasm")]
    substrates: Vec<Platform>,
    /// Then fuzz the versions that passed the battery, for this long on each problem. No λ changes
    #[arg(long, value_name = "SECONDS", value_parser = clap::value_parser!(u64).range(1..=MOST_SECONDS))]
    fuzz: Option<u64>,
    /// Then try example tests, invariants, a second substrate, peer fuzzing and mutation testing, for c_res.csv
    #[arg(long)]
    practices: bool,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    machine: Machine,
    #[command(flatten)]
    reporting: Reporting,
}

impl Run {
    pub fn execute(self) -> Result<Exit> {
        if let Some(study) = Study::at(&self.experiment)? {
            return self.run_study(&study);
        }
        let experiment = Experiment::load(&self.experiment)?;
        let progress = Progress::new();
        let listener = &|event: Event| progress.show(event);
        // Before any model is asked, since that may take hours.
        let sandbox = self.machine.sandbox(listener)?;
        self.out.as_deref().map(RunFolder::check).transpose()?;
        let options =
            Options { out: self.out, jobs: self.machine.jobs, setup: self.machine.setup(&sandbox, self.substrates) };
        // The run itself repeats the stages and warnings.
        let notices = |event: Event| matches!(event, Event::Notice(_)).then(|| listener(event)).unwrap_or(());
        let rehearse =
            || campaign::on_workers(options.jobs, || campaign::rehearse(&experiment, &options.setup, &notices));
        let wishes = experiment.generators.iter().map(|it| (it, &experiment.prompts[..], experiment.replies_path(it)));
        self.spending.ask(wishes, experiment.settings.seed, &mut self.spending.purse(), rehearse, listener)?;
        let sequel: Sequel = &|campaign, bench, batteries| {
            if let Some(seconds) = self.fuzz {
                fuzz_survivors(campaign, &experiment, bench, Pool::Fuzzing { seconds }, listener)?;
            }
            if self.practices { try_practices(campaign, bench, batteries, None, listener) } else { Ok(()) }
        };
        let campaign = campaign::run(&experiment, &options, sequel, listener)?;
        let Campaign { mut folder, record, trials, warnings } = campaign;
        folder.manifest.constants = self.reporting.constants(Constants::default());
        let (matrix, choices, formats) = (Matrix::of(&record)?, folder.manifest.choices(), self.reporting.formats());
        let report = Report::new(&matrix, &choices)?;
        for (name, bytes) in
            [report.files(&experiment.name, &formats)?, trial_files(&trials, &record, &formats)?].concat()
        {
            write_whole(&folder.path.join(name), bytes)?;
        }
        warnings.iter().for_each(|warning| listener(Event::Warning(warning)));
        folder.finish(report.tables().map(|table| table.name.clone()).collect(), warnings)?;
        drop(progress);
        if self.json {
            let (mut printed, out) = (report.json(), folder.path.to_string_lossy());
            printed.extend([("out".into(), json!(out)), ("warnings".into(), json!(folder.manifest.warnings))]);
            print(json!(printed))?;
        } else {
            print(format_args!("{}\n\nThe run is in {}", report.summary(), folder.path.display()))?;
        }
        Ok(Exit::Done)
    }

    fn run_study(self, study: &Study) -> Result<Exit> {
        self.out.as_deref().map(Study::check_room).transpose()?;
        let product = self.machine.run_study(study, Extent::Whole, &self.reporting.formats())?;
        let sandboxed = !study.runs_the_gate() || self.machine.sandbox(&|_| ())?.lacks().is_none();
        let out = study.write(&product, self.out, sandboxed)?;
        if self.json {
            let mut printed = json_of(&product.tables);
            printed.insert("out".into(), json!(out.to_string_lossy()));
            print(json!(printed))?;
        } else {
            print(format_args!("{}\n\nThe study is in {}", product.summary, out.display()))?;
        }
        Ok(Exit::Done)
    }
}
