//! Gets a contest's replies: from the models, or for recorded generators through the exchange folder.

use std::path::{Path, PathBuf};

use nxlab_core::error::{Error, Result};
use nxlab_core::event::Listener;
use nxlab_generate::{Generator, Prompt, Provider, Store, exchange};

use super::{ContestRequest, ContestSetup};
use crate::experiment::DEFAULT_SEED;

/// The first round asks for the examples, and the second for the predictions, whose prompts quote them.
const ROUNDS: usize = 2;

/// What can be asked of one generator so far, and where its replies go.
struct GeneratorPrompts<'a> {
    generator: &'a Generator,
    prompts: Vec<Prompt>,
    store: PathBuf,
}

impl<'a> GeneratorPrompts<'a> {
    fn new(setup: &ContestSetup, generator: &'a Generator) -> Result<Self> {
        Ok(Self { generator, prompts: setup.prompts(generator)?, store: setup.store(generator) })
    }

    /// Only a recorded generator has a folder in the exchange.
    fn exchange_folder(&self, request: &ContestRequest) -> Option<PathBuf> {
        if self.generator.provider != Provider::Recorded {
            return None;
        }
        Some(request.exchange.as_ref()?.join(&self.generator.name))
    }

    fn import_replies(&self, folder: &Path) -> Result<()> {
        let mut replies = Vec::new();
        for prompt in &self.prompts {
            let path = exchange::reply_path(folder, prompt);
            if path.exists() {
                replies.extend(exchange::read_replies(&path)?);
            }
        }
        if !replies.is_empty() {
            exchange::import(replies, &self.prompts, self.generator, &self.store)?;
        }
        Ok(())
    }

    /// Writes the unanswered prompts to the exchange folder, if there is one. Returns the error that tells of them.
    fn hand_out_unanswered(&self, request: &ContestRequest) -> Result<Option<Error>> {
        let unanswered = Store::read(&self.store)?.unanswered(&self.prompts, self.generator)?;
        if unanswered.is_empty() {
            return Ok(None);
        }
        let cause = format!("{} of {} prompts have no current reply", unanswered.len(), self.prompts.len());
        if let Some(folder) = self.exchange_folder(request) {
            exchange::export(&unanswered, &folder)?;
            let advice = "save the reply to each NAME.prompt.md there as NAME.reply.md, and run this again";
            return Ok(Some(Error::input(folder.display(), cause, advice)));
        }
        let advice = if self.generator.provider == Provider::Recorded {
            "hand them out with --exchange DIR"
        } else {
            "run with --generate to ask for them"
        };
        Ok(Some(Error::input(self.store.display(), cause, advice)))
    }
}

/// Takes in the replies in the exchange folder, and asks for the rest as far as the request allows.
pub fn gather_replies(setup: &ContestSetup, request: &ContestRequest, listener: Listener) -> Result<()> {
    let mut budget = request.spending.budget();
    for _ in 0..ROUNDS {
        let mut round = Vec::new();
        for generator in &setup.generators {
            round.push(GeneratorPrompts::new(setup, generator)?);
        }
        for asked in &round {
            if let Some(folder) = asked.exchange_folder(request) {
                asked.import_replies(&folder)?;
            }
        }
        let wanted = round.iter().map(|asked| (asked.generator, &asked.prompts[..], asked.store.clone()));
        request.spending.ask(wanted, DEFAULT_SEED, &mut budget, || Ok(()), listener)?;
    }
    Ok(())
}

/// Fails for the first generator that lacks a reply, but only once every generator's prompts have been handed out.
pub fn require_all_replies(setup: &ContestSetup, request: &ContestRequest) -> Result<()> {
    let mut first_error = None;
    for generator in &setup.generators {
        let error = GeneratorPrompts::new(setup, generator)?.hand_out_unanswered(request)?;
        first_error = first_error.or(error);
    }
    match first_error {
        Some(error) => Err(error),
        None => Ok(()),
    }
}
