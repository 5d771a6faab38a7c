//! `nxlab health`

use std::path::PathBuf;

use itertools::Itertools;
use nxlab_core::error::{Error, Result};
use nxlab_core::event::Event;
use nxlab_core::text::word;
use nxlab_engine::experiment::DEFAULT_SEED;
use nxlab_gate::Settings;
use nxlab_gate::evidence::{Evidence, MarkKind, Run};
use nxlab_gate::health::{self, Consultation, Opinion};
use nxlab_gate::text::health as report;
use nxlab_generate::Spending;
use serde_json::json;

use super::progress::Progress;
use super::spending::amount;
use super::{print, reason};
use crate::commands::exit::Exit;

/// Measure the gate itself, from the runs in .nxlab/evidence.db
#[derive(clap::Args)]
pub struct Health {
    #[command(subcommand)]
    action: Option<Action>,
    /// The lab's folder [default: the nearest that has a .nxlab, from the current one up]
    #[arg(long, value_name = "DIR", global = true)]
    lab: Option<PathBuf>,
    /// Also get this model's cold second opinion on the same rows. May be repeated
    #[arg(long, value_name = "GENERATOR")]
    ask: Vec<String>,
    /// Stop before the calls could cost more, in the currency of the generators' `prices`
    #[arg(long, value_name = "AMOUNT", requires = "ask", value_parser = amount)]
    max_cost: Option<f64>,
    /// Print the report as JSON
    #[arg(long, global = true)]
    json: bool,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Record what a person later learned of a run
    Mark {
        /// The run's number, as the gate printed it
        run: usize,
        #[arg(value_parser = super::words::mark())]
        mark: MarkKind,
        /// The reason
        #[arg(long, value_name = "TEXT", value_parser = reason)]
        why: String,
    },
}

impl Health {
    pub fn execute(self) -> Result<Exit> {
        let lab = self.lab()?;
        let evidence = Evidence::existing(&lab)?;
        let runs = || evidence.as_ref().map_or(Ok(Vec::new()), Evidence::runs);
        if let Some(Action::Mark { run: id, mark, why }) = &self.action {
            let found = evidence.as_ref().zip(runs()?.into_iter().find(|run| run.id == *id));
            let missing =
                || Error::input(format!("run {id}"), "this lab has no such run", "`nxlab health` lists the last ten");
            // Before the mark is written, so that an error means that it wasn't.
            Settings::of_lab(&lab)?;
            found.ok_or_else(missing).and_then(|(evidence, run)| evidence.mark(&run, *mark, why))?;
            let signals = health::Health::of_lab(&lab, &runs()?)?.signals;
            let done = if *mark == MarkKind::Clear {
                "has no marks now".to_owned()
            } else {
                format!("is marked {}", word(mark))
            };
            let text = [format!("Run {id} {done}.")].into_iter().chain(signals.iter().map(report::signal)).join("\n");
            return print(if self.json {
                json!({"run": id, "mark": mark, "signals": signals}).to_string()
            } else {
                text
            })
            .map(|()| Exit::Done);
        }
        let runs = runs()?;
        let health = health::Health::of_lab(&lab, &runs)?;
        let consultations: Vec<_> =
            self.ask.iter().unique().map(|name| Consultation::new(&lab, name, &runs)).try_collect()?;
        let opinions = self.opinions(&consultations, &runs);
        if self.json {
            let mut json = json!(health);
            json["opinions"] = json!(opinions);
            print(json)?;
        } else {
            print([report::text(&health)].into_iter().chain(opinions.iter().map(report::opinion)).join("\n\n"))?;
        }
        Ok(if opinions.iter().any(|opinion| opinion.error.is_some()) { Exit::CouldNotFindOut } else { Exit::Done })
    }

    fn lab(&self) -> Result<PathBuf> {
        match &self.lab {
            Some(lab) if !lab.is_dir() => {
                Err(Error::input(lab.display(), "this is not a folder", "give the lab's, which holds .nxlab"))
            }
            Some(lab) => Ok(lab.clone()),
            None => {
                let here = std::env::current_dir().unwrap_or_default();
                let steps = here.ancestors().position(|folder| folder.join(".nxlab").is_dir());
                Ok(std::iter::repeat_n("..", steps.unwrap_or(0)).collect())
            }
        }
    }

    /// One model that can't be reached doesn't silence the others. With no runs there is nothing to ask about.
    fn opinions(&self, consultations: &[Consultation], runs: &[Run]) -> Vec<Opinion> {
        let (progress, spending) = (Progress::new(), Spending::at_most(self.max_cost));
        let mut budget = spending.budget();
        let opinion =
            |it: &Consultation| {
                let wish = (&it.generator, &it.prompts[..], it.store.clone());
                it.opinion(spending.ask([wish].into_iter(), DEFAULT_SEED, &mut budget, || Ok(()), &|event: Event| {
                    progress.show(event)
                }))
            };
        consultations.iter().filter(|_| !runs.is_empty()).map(opinion).collect()
    }
}
