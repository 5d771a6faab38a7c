//! Pairs each prompt of an experiment with its recorded reply.

use std::collections::BTreeMap;

use nxlab_core::error::{Error, Result};
use nxlab_core::files::sha256;
use nxlab_exec::language::{Language, without_reasoning};
use nxlab_generate::{Finish, Generator, Lookup, Prompt, Provider, Reply, Store};

use crate::experiment::Experiment;

pub struct Attempt<'a> {
    pub generator: &'a Generator,
    pub prompt: &'a Prompt,
    pub language: Language,
    pub reply: Reply,
    /// An earlier sample with the very same reply.
    pub same_as: Option<u32>,
}

#[derive(Default)]
pub struct Attempts<'a> {
    /// By generator, then in the order of the prompts.
    pub all: Vec<Attempt<'a>>,
    /// Of the reply files.
    pub hashes: BTreeMap<String, String>,
    pub warnings: Vec<String>,
}

impl Attempt<'_> {
    pub fn name(&self) -> String {
        self.prompt.slot.version_by(&self.generator.name)
    }
}

impl<'a> Attempts<'a> {
    /// Every prompt needs a current reply: a run on fewer would be a different study.
    pub fn gather(experiment: &'a Experiment) -> Result<Self> {
        let mut attempts = Self::default();
        for generator in &experiment.generators {
            let store = Store::read(&experiment.replies_path(generator))?;
            attempts.add(experiment, generator, &store)?;
        }
        Ok(attempts)
    }

    fn add(&mut self, experiment: &'a Experiment, generator: &'a Generator, store: &Store) -> Result<()> {
        let mut first_samples = BTreeMap::new();
        let mut repeats = 0;
        let mut never_began = 0;
        for prompt in &experiment.prompts {
            let reply = match store.lookup(prompt, generator)? {
                Lookup::Current(reply) => reply,
                lookup => return Err(unanswered(experiment, generator, store, prompt, &lookup)?),
            };
            let first = *first_samples.entry((&reply.problem, &reply.language, &reply.reply)).or_insert(reply.sample);
            let same_as = (first != reply.sample).then_some(first);
            if reply.finish == Some(Finish::Length) && without_reasoning(&reply.reply).trim().is_empty() {
                never_began += 1;
            } else if same_as.is_some() {
                repeats += 1;
            }
            let language = Language::named(&prompt.slot.language, &generator.origin)?;
            self.all.push(Attempt { generator, prompt, language, reply: reply.clone(), same_as });
        }
        if never_began > 0 {
            self.warnings.push(format!(
                "{never_began} of the {} replies from {} were cut off at the token limit before any answer. For those, \
                 the dead rate measures that limit and not the model: raise `max_tokens` in generators/{1}.toml.",
                experiment.prompts.len(),
                generator.name
            ));
        }
        if repeats > 0 {
            self.warnings.push(format!(
                "{repeats} of the {} replies from {} are identical to an earlier sample. Identical versions can't catch each other's faults.",
                experiment.prompts.len(),
                generator.name
            ));
        }
        if store.torn.is_some() {
            self.warnings
                .push(format!("the last line of replies/{}.jsonl is cut short, and was left out.", generator.name));
        }
        self.hashes.insert(format!("replies/{}.jsonl", generator.name), sha256(&store.text.content));
        Ok(())
    }
}

fn unanswered(
    experiment: &Experiment,
    generator: &Generator,
    store: &Store,
    prompt: &Prompt,
    lookup: &Lookup,
) -> Result<Error> {
    let count = format!(
        "{} of {} prompts have no current reply",
        store.unanswered(&experiment.prompts, generator)?.len(),
        experiment.prompts.len()
    );
    let remedy = match generator.provider {
        Provider::Recorded => format!(
            "get them with `nxlab prompts {} --generator {}` and `nxlab import`",
            experiment.folder.display(),
            generator.name
        ),
        _ => "run with --generate to ask for them".to_owned(),
    };
    if let Lookup::Stale { place, reason } = lookup {
        return Ok(Error::input(
            place,
            format!("the reply for {} is stale: {reason} ({count})", prompt.slot),
            format!("undo the change, or {remedy}; stale replies are kept"),
        ));
    }
    let stray = store.first_unwanted(|slot| experiment.prompts.iter().any(|prompt| prompt.slot == *slot));
    let hint = match (&store.torn, stray) {
        (Some(_), _) => format!(". Line {} is cut short", store.text.content.lines().count() + 1),
        (_, Some((slot, place))) => {
            format!(". {place} answers {slot}, which the experiment doesn't ask for (samples count from 0)")
        }
        _ => String::new(),
    };
    Ok(Error::input(store.path.display(), format!("{count}, the first being {}{hint}", prompt.slot), remedy))
}
