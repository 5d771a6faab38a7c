//! `nxlab contest`

use std::path::{Path, PathBuf};

use itertools::Itertools;
use nxlab_core::error::{Error, Result};
use nxlab_core::event::{Event, Listener};
use nxlab_engine::contest;
use nxlab_engine::experiment::DEFAULT_SEED;
use nxlab_generate::{Generator, Prompt, Provider, Store, exchange};
use nxlab_report as report;

use super::print;
use super::progress::Progress;
use super::spending::SpendingFlags;
use crate::commands::exit::Exit;

/// Ask for acceptance examples under two opposed framings, and list the inputs on which the sides differ
#[derive(clap::Args)]
pub struct Contest {
    /// A target's folder, or a built-in's name. It needs no reference
    target: PathBuf,
    /// The models, each of which takes both sides [default: those with recorded replies]
    #[arg(long, alias = "generators", value_name = "NAME", value_delimiter = ',')]
    generator: Vec<String>,
    #[command(flatten)]
    spending: SpendingFlags,
    /// Where the replies are kept [default: contests/TARGET/replies in the lab]
    #[arg(long, value_name = "DIR")]
    replies: Option<PathBuf>,
    /// For recorded generators: take in the replies in DIR/NAME, and write the unanswered prompts there
    #[arg(long, value_name = "DIR")]
    exchange: Option<PathBuf>,
    /// Print the disputes as JSON
    #[arg(long)]
    json: bool,
}

impl Contest {
    pub fn execute(self) -> Result<Exit> {
        let contest = contest::Contest::load(&self.target, &self.generator, self.replies.clone())?;
        let progress = Progress::new();
        self.ask(&contest, &|event: Event| progress.show(event))?;
        drop(progress);
        let lacks: Vec<Option<Error>> =
            contest.generators.iter().map(|generator| self.lack(&contest, generator)).try_collect()?;
        lacks.into_iter().flatten().next().map_or(Ok(()), Err)?;
        let (bouts, problem) = (contest.bouts()?, &contest.problem);
        if self.json {
            print(report::contest::json(&problem.name, &bouts))?;
        } else {
            print(report::contest::text(&problem.signature.function, &bouts))?;
        }
        Ok(match bouts.iter().any(|bout| !bout.disputes.is_empty()) {
            true => Exit::CheckFailed,
            false if bouts.iter().any(|bout| bout.compared == 0) => Exit::CouldNotFindOut,
            false => Exit::Done,
        })
    }

    fn exchange_folder(&self, generator: &Generator) -> Option<PathBuf> {
        Some(self.exchange.as_ref().filter(|_| generator.provider == Provider::Recorded)?.join(&generator.name))
    }

    /// Twice: for the examples, and then for the predictions.
    fn ask(&self, contest: &contest::Contest, listener: Listener) -> Result<()> {
        let mut budget = self.spending.spending().budget();
        for _ in 0..2 {
            let prompts: Vec<Vec<Prompt>> =
                contest.generators.iter().map(|generator| contest.prompts(generator)).try_collect()?;
            let wishes = contest
                .generators
                .iter()
                .zip(&prompts)
                .map(|(generator, own)| (generator, &own[..], contest.store(generator)));
            for (generator, prompts, store) in wishes.clone() {
                if let Some(folder) = self.exchange_folder(generator) {
                    take_in(&folder, prompts, generator, &store)?;
                }
            }
            self.spending.spending().ask(wishes, DEFAULT_SEED, &mut budget, || Ok(()), listener)?;
        }
        Ok(())
    }

    /// The error for its missing replies, if any are. Their prompts go to the exchange folder.
    fn lack(&self, contest: &contest::Contest, generator: &Generator) -> Result<Option<Error>> {
        let (prompts, store) = (contest.prompts(generator)?, contest.store(generator));
        let missing = Store::read(&store)?.unanswered(&prompts, generator)?;
        if missing.is_empty() {
            return Ok(None);
        }
        let fault = format!("{} of {} prompts have no current reply", missing.len(), prompts.len());
        Ok(Some(match (self.exchange_folder(generator), generator.provider) {
            (Some(folder), _) => {
                exchange::export(&missing, &folder)?;
                Error::input(
                    folder.display(),
                    fault,
                    "save the reply to each NAME.prompt.md there as NAME.reply.md, and run this again",
                )
            }
            (None, Provider::Recorded) => Error::input(store.display(), fault, "hand them out with --exchange DIR"),
            (None, _) => Error::input(store.display(), fault, "run with --generate to ask for them"),
        }))
    }
}

fn take_in(folder: &Path, prompts: &[Prompt], generator: &Generator, store: &Path) -> Result<()> {
    let files = prompts.iter().map(|prompt| exchange::reply_path(folder, prompt)).filter(|path| path.exists());
    let replies: Vec<_> = files.map(|path| exchange::read_replies(&path)).flatten_ok().try_collect()?;
    (!replies.is_empty()).then(|| exchange::import(replies, prompts, generator, store)).transpose().map(drop)
}
