//! Sets two framings against each other on one spec, to find the inputs that it leaves open. docs/contest.md has the method.

mod examples;

use std::path::{Path, PathBuf};

use itertools::{Itertools, iproduct};
use regex::{Captures, Regex};

pub use examples::{Examples, Expectation};

use nxlab_core::error::{Error, Result};
use nxlab_core::lab::{Lab, check_name};
use nxlab_core::problem::Problem;
use nxlab_core::value::Value;
use nxlab_exec::language::Language;
use nxlab_generate::{Generator, Lookup, Prompt, Slot, Store};

/// The framings: one lists what should happen, and one hunts for what would break.
pub const SIDES: [&str; 2] = ["confirm", "break"];

pub struct Contest {
    pub problem: Problem,
    pub generators: Vec<Generator>,
    /// Holds each generator's reply store.
    replies: PathBuf,
    framings: [String; 2],
    examples_template: String,
    predictions_template: String,
}

/// One generator on each side.
pub struct Bout<'a> {
    /// In the order of [`SIDES`], like every pair here.
    pub generators: [&'a str; 2],
    /// Inputs that both sides answered.
    pub compared: usize,
    /// Inputs that one side gave, and the other didn't answer.
    pub unanswered: usize,
    pub unusable_examples: usize,
    pub disputes: Vec<Dispute>,
}

pub struct Dispute {
    pub input: Value,
    pub expectations: [Expectation; 2],
}

impl Contest {
    /// With no `names`, the generators are those that have replies.
    pub fn load(target: &Path, names: &[String], replies: Option<PathBuf>) -> Result<Self> {
        let problem = Problem::at(target, &Language::extensions())?;
        problem.insist_on_a_spec()?;
        let mut lab = Lab::of_target(target)?;
        let replies = replies.unwrap_or_else(|| lab.root.join(format!("contests/{}/replies", problem.name)));
        let stores = replies.read_dir().into_iter().flatten().flatten();
        let recorded = stores.filter_map(|entry| Some(entry.file_name().to_str()?.strip_suffix(".jsonl")?.to_owned()));
        let names =
            if names.is_empty() { recorded.sorted().collect() } else { names.iter().unique().cloned().collect_vec() };
        if names.is_empty() {
            return Err(Error::input(
                replies.display(),
                "there are no replies here",
                "name a model with --generator, and pass --generate",
            ));
        }
        let mut wording = |name: &str| -> Result<String> {
            let text = lab.find(&format!("generators/prompts/contest/{name}.md"))?;
            Ok(text.expect("these are built in").content.trim().to_owned())
        };
        Ok(Self {
            framings: [wording(SIDES[0])?, wording(SIDES[1])?],
            examples_template: wording("examples")?,
            predictions_template: wording("predictions")?,
            generators: names
                .iter()
                .map(|name| {
                    check_name("--generator", name).and_then(|()| Generator::load(&mut lab, name, "--generator"))
                })
                .try_collect()?,
            problem,
            replies,
        })
    }

    pub fn store(&self, generator: &Generator) -> PathBuf {
        self.replies.join(format!("{}.jsonl", generator.name))
    }

    /// What can be asked of `generator` so far. A side predicts only once both sides' examples are in.
    pub fn prompts(&self, generator: &Generator) -> Result<Vec<Prompt>> {
        let mut prompts = vec![self.examples_prompt(0), self.examples_prompt(1)];
        for (side, opponent) in iproduct!(0..2, &self.generators) {
            prompts.extend(self.predictions_prompt(generator, side, opponent)?);
        }
        Ok(prompts)
    }

    /// Every pairing of generators. To be called once every prompt has its reply.
    pub fn bouts(&self) -> Result<Vec<Bout<'_>>> {
        iproduct!(&self.generators, &self.generators)
            .map(|(confirming, breaking)| self.bout([confirming, breaking]))
            .collect()
    }

    fn bout<'a>(&self, generators: [&'a Generator; 2]) -> Result<Bout<'a>> {
        let read = |side: usize| -> Result<[Examples; 2]> {
            let predictions = self.predictions_prompt(generators[side], side, generators[1 - side])?;
            let predictions = predictions.map(|prompt| self.reply(generators[side], &prompt)).transpose()?.flatten();
            Ok([self.reply(generators[side], &self.examples_prompt(side))?, predictions].map(Option::unwrap_or_default))
        };
        let sides = [read(0)?, read(1)?];
        let inputs = sides.iter().flat_map(|[own, _]| own.by_input.keys()).unique().collect_vec();
        let said =
            |side: usize, input: &Value| sides[side].iter().find_map(|examples| examples.by_input.get(input)).cloned();
        let both = inputs.iter().filter_map(|&input| {
            Some(Dispute { input: input.clone(), expectations: [said(0, input)?, said(1, input)?] })
        });
        let (agreed, disputes): (Vec<_>, Vec<_>) =
            both.partition(|it| it.expectations[0].agrees_with(&it.expectations[1], &self.problem));
        Ok(Bout {
            generators: generators.map(|generator| generator.name.as_str()),
            compared: agreed.len() + disputes.len(),
            unanswered: inputs.len() - agreed.len() - disputes.len(),
            unusable_examples: sides.iter().map(|[own, _]| own.unusable).sum(),
            disputes,
        })
    }

    fn reply(&self, generator: &Generator, prompt: &Prompt) -> Result<Option<Examples>> {
        Ok(match Store::read(&self.store(generator))?.lookup(prompt, generator)? {
            Lookup::Current(reply) => Some(Examples::read(&reply.reply, &self.problem)),
            _ => None,
        })
    }

    fn examples_prompt(&self, side: usize) -> Prompt {
        self.prompt(&self.examples_template, side, SIDES[side].to_owned(), "", "")
    }

    /// It shows the opponent's inputs, and never what the opponent expects.
    fn predictions_prompt(&self, generator: &Generator, side: usize, opponent: &Generator) -> Result<Option<Prompt>> {
        let own = self.reply(generator, &self.examples_prompt(side))?;
        let Some((own, other)) = own.zip(self.reply(opponent, &self.examples_prompt(1 - side))?) else {
            return Ok(None);
        };
        let inputs =
            other.by_input.keys().filter(|input| !own.by_input.contains_key(*input)).map(examples::shown).join("\n");
        let role = format!("{}+{}", SIDES[side], opponent.name);
        Ok((!inputs.is_empty())
            .then(|| self.prompt(&self.predictions_template, side, role, &own.lines().join("\n"), &inputs)))
    }

    fn prompt(&self, template: &str, side: usize, role: String, examples: &str, inputs: &str) -> Prompt {
        let placeholder = Regex::new(r"\{(spec|signature|framing|examples|inputs)\}").expect("a valid expression");
        let signature = &self.problem.signature;
        let arguments = signature.arguments.iter().map(|(name, of)| format!("{name}: {of}")).join(", ");
        // One pass, so that a spec or a model's example may itself hold `{inputs}`.
        let text = placeholder.replace_all(template, |found: &Captures| match &found[1] {
            "spec" => self.problem.spec.clone(),
            "signature" => format!("{}({arguments}) -> {}", signature.function, signature.returns),
            "framing" => self.framings[side].clone(),
            "examples" => examples.to_owned(),
            _ => inputs.to_owned(),
        });
        let slot = Slot { problem: format!("{}+{role}", self.problem.name), language: "json".to_owned(), sample: 0 };
        Prompt::new(slot, SIDES[side], text.into_owned())
    }
}
