//! Pairs each prompt of an experiment with its recorded reply, or takes the samples that it was given.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet, HashMap};

use nxlab_core::error::{Error, Result};
use nxlab_core::files::sha256;
use nxlab_exec::language::{Code, Death, Language, without_reasoning};
use nxlab_generate::{Finish, Generator, Lookup, Prompt, Provider, Reply, Store, is_awaited};

use crate::experiment::{Evaluation, Experiment};

/// One version before it is built: a model's reply to one prompt.
pub struct Attempt<'a> {
    pub model: &'a str,
    pub rank: Option<f64>,
    pub language: Language,
    pub reply: Cow<'a, Reply>,
    /// Whether the reply is the code itself, and needs no extraction.
    pub runs_as_it_stands: bool,
    /// This is the earlier sample that has the very same reply, if one has.
    pub same_as: Option<u32>,
}

#[derive(Default)]
pub struct Attempts<'a> {
    /// These are ordered by generator, and then as the prompts are.
    pub all: Vec<Attempt<'a>>,
    /// This holds the hash of each reply file, by its path in the experiment's folder.
    pub hashes: BTreeMap<String, String>,
    pub warnings: Vec<String>,
}

impl Attempt<'_> {
    /// Returns the name in the `version` column.
    pub fn name(&self) -> String {
        self.reply.slot().version_by(self.model)
    }

    /// Returns the code of `function`, or says why there is none.
    pub fn code(&self, function: &str) -> Result<Code, Death> {
        if self.runs_as_it_stands {
            return Ok(Code::as_it_stands(&self.reply.reply));
        }
        self.reply.code(self.language, function)
    }
}

impl<'a> Attempts<'a> {
    /// Every prompt needs a current reply: a run on fewer would be a different study.
    pub fn gather(experiment: &'a Experiment) -> Result<Self> {
        if let Some(evaluation) = &experiment.evaluation {
            return Ok(Self::of_samples(evaluation));
        }
        let mut attempts = Self::default();
        for generator in &experiment.generators {
            let store = Store::read(&experiment.replies_path(generator))?;
            attempts.add(experiment, generator, &store)?;
        }
        Ok(attempts)
    }

    fn of_samples(evaluation: &'a Evaluation) -> Self {
        let mut attempts = Self { warnings: evaluation.warnings.clone(), ..Self::default() };
        for model in &evaluation.models {
            let mut first_samples = HashMap::new();
            for sample in &model.samples {
                let reply = &sample.reply;
                let first_sample = *first_samples.entry((&reply.problem, &reply.reply)).or_insert(reply.sample);
                attempts.all.push(Attempt {
                    model: &model.model,
                    rank: None,
                    language: Language::PYTHON,
                    reply: Cow::Borrowed(reply),
                    runs_as_it_stands: sample.runs_as_it_stands,
                    same_as: if first_sample == reply.sample { None } else { Some(first_sample) },
                });
            }
        }
        let repeats = attempts.all.iter().filter(|attempt| attempt.same_as.is_some()).count();
        if repeats > 0 {
            attempts.warnings.push(format!(
                "{repeats} of the {} samples are identical to an earlier one of the same model. \
                 Identical versions can't catch each other's faults.",
                attempts.all.len()
            ));
        }
        attempts
    }

    fn add(&mut self, experiment: &'a Experiment, generator: &'a Generator, store: &Store) -> Result<()> {
        let mut first_samples = BTreeMap::new();
        let mut repeats = 0;
        let mut never_began = 0;
        let mut served_models = BTreeSet::new();
        for prompt in experiment.prompts_of(generator) {
            let reply = match store.lookup(prompt, generator)? {
                Lookup::Current(reply) => reply,
                lookup => return Err(unanswered_error(experiment, generator, store, prompt, &lookup)?),
            };
            served_models.extend(reply.served_model.as_deref());
            let content = (&reply.problem, &reply.language, &reply.reply);
            let first_sample = *first_samples.entry(content).or_insert(reply.sample);
            let same_as = if first_sample == reply.sample { None } else { Some(first_sample) };
            if is_cut_off_before_answering(reply) {
                never_began += 1;
            } else if same_as.is_some() {
                repeats += 1;
            }
            let language = Language::named(&prompt.slot.language, &generator.origin)?;
            self.all.push(Attempt {
                model: &generator.name,
                rank: generator.rank,
                language,
                reply: Cow::Owned(reply.clone()),
                runs_as_it_stands: false,
                same_as,
            });
        }

        let name = &generator.name;
        let total = experiment.prompts_of(generator).len();
        let file = format!("replies/{name}.jsonl");
        if never_began > 0 {
            self.warnings.push(format!(
                "{never_began} of the {total} replies from {name} were cut off at the token limit before any answer. \
                 For those, the dead rate measures that limit and not the model: \
                 raise `max_tokens` in generators/{name}.toml."
            ));
        }
        if repeats > 0 {
            self.warnings.push(format!(
                "{repeats} of the {total} replies from {name} are identical to an earlier sample. \
                 Identical versions can't catch each other's faults."
            ));
        }
        if served_models.len() > 1 {
            self.warnings.push(format!(
                "the replies from {name} were served by {} models: {}. Its figures mix them. \
                 To measure one, give `model` a name that doesn't move.",
                served_models.len(),
                Vec::from_iter(served_models).join(", ")
            ));
        }
        if total < experiment.prompts.len() {
            self.warnings.push(format!(
                "{name} was asked in only some of the languages, so its pooled figures are not like the others'. \
                 Compare the models within a language: `nxlab analyze --by model,language`."
            ));
        }
        if store.torn.is_some() {
            self.warnings.push(format!("the last line of {file} is cut short, and was left out."));
        }
        self.hashes.insert(file, sha256(&store.text.content));
        Ok(())
    }
}

fn is_cut_off_before_answering(reply: &Reply) -> bool {
    reply.finish == Some(Finish::Length) && without_reasoning(&reply.reply).trim().is_empty()
}

/// Makes the error for the first prompt that has no current reply. `lookup` is what the store has for it.
fn unanswered_error(
    experiment: &Experiment,
    generator: &Generator,
    store: &Store,
    prompt: &Prompt,
    lookup: &Lookup,
) -> Result<Error> {
    let unanswered = store.unanswered(experiment.prompts_of(generator), generator)?;
    let count =
        format!("{} of {} prompts have no current reply", unanswered.len(), experiment.prompts_of(generator).len());
    let remedy = if generator.provider == Provider::Recorded {
        let folder = experiment.folder.display();
        format!("get them with `nxlab prompts {folder} --generator {}` and `nxlab import`", generator.name)
    } else if is_awaited(&store.path) {
        "run with --batch to collect the batch that was sent, and to ask for any others".to_owned()
    } else {
        "run with --generate to ask for them".to_owned()
    };
    if let Lookup::Stale { place, reason } = lookup {
        return Ok(Error::input(
            place,
            format!("the reply for {} is stale: {reason} ({count})", prompt.slot),
            format!("undo the change, or {remedy}; stale replies are kept"),
        ));
    }
    let mut cause = format!("{count}, the first being {}", prompt.slot);
    if let Some(hint) = missing_reply_hint(experiment, store) {
        cause += &format!(". {hint}");
    }
    Ok(Error::input(store.path.display(), cause, remedy))
}

/// Points at a line of the store that may have been meant as the missing reply.
fn missing_reply_hint(experiment: &Experiment, store: &Store) -> Option<String> {
    if store.torn.is_some() {
        return Some(format!("Line {} is cut short", store.text.content.lines().count() + 1));
    }
    let (slot, place) = store.first_unwanted(|slot| experiment.prompts.iter().any(|prompt| prompt.slot == *slot))?;
    Some(format!("{place} answers {slot}, which the experiment doesn't ask for (samples count from 0)"))
}
