//! A contest's problem, generators and wording, and the prompts that follow from them.

use std::path::{Path, PathBuf};

use itertools::Itertools;
use nxlab_core::error::{Error, Result};
use nxlab_core::lab::{Lab, check_name};
use nxlab_core::problem::Problem;
use nxlab_exec::language::Language;
use nxlab_generate::{Generator, Lookup, Prompt, Slot, Store};
use regex::{Captures, Regex};

use super::examples::{Examples, prompt_json};
use super::{ContestRequest, ContestSide};

pub struct ContestSetup {
    pub problem: Problem,
    pub generators: Vec<Generator>,
    /// This folder holds each generator's reply store.
    replies: PathBuf,
    confirm_framing: String,
    break_framing: String,
    examples_template: String,
    predictions_template: String,
}

impl ContestSetup {
    pub fn load(request: &ContestRequest) -> Result<Self> {
        let problem = Problem::at(&request.target, &Language::extensions())?;
        problem.check_has_spec()?;
        let mut lab = Lab::of_target(&request.target)?;
        let replies = match &request.replies {
            Some(folder) => folder.clone(),
            None => lab.root.join(format!("contests/{}/replies", problem.name)),
        };
        let names = if request.generators.is_empty() {
            generators_with_replies(&replies)
        } else {
            request.generators.iter().unique().cloned().collect()
        };
        if names.is_empty() {
            let advice = "name a model with --generator, and pass --generate";
            return Err(Error::input(replies.display(), "there are no replies here", advice));
        }
        Ok(Self {
            confirm_framing: read_wording(&mut lab, ContestSide::Confirm.name())?,
            break_framing: read_wording(&mut lab, ContestSide::Break.name())?,
            examples_template: read_wording(&mut lab, "examples")?,
            predictions_template: read_wording(&mut lab, "predictions")?,
            generators: names.iter().map(|name| load_generator(&mut lab, name)).try_collect()?,
            problem,
            replies,
        })
    }

    pub fn store(&self, generator: &Generator) -> PathBuf {
        self.replies.join(format!("{}.jsonl", generator.name))
    }

    /// Returns what can be asked of `generator` so far. A side predicts only once both sides' examples are in.
    pub fn prompts(&self, generator: &Generator) -> Result<Vec<Prompt>> {
        let mut prompts = Vec::from(ContestSide::BOTH.map(|side| self.examples_prompt(side)));
        for side in ContestSide::BOTH {
            for opponent in &self.generators {
                prompts.extend(self.predictions_prompt(generator, side, opponent)?);
            }
        }
        Ok(prompts)
    }

    /// Returns the examples that `generator` gave for this side, if it has replied.
    pub fn examples(&self, generator: &Generator, side: ContestSide) -> Result<Option<Examples>> {
        self.read_reply(generator, &self.examples_prompt(side))
    }

    /// Returns what `generator` expects of its opponent's inputs, if it was asked and has replied.
    pub fn predictions(
        &self,
        generator: &Generator,
        side: ContestSide,
        opponent: &Generator,
    ) -> Result<Option<Examples>> {
        match self.predictions_prompt(generator, side, opponent)? {
            Some(prompt) => self.read_reply(generator, &prompt),
            None => Ok(None),
        }
    }

    fn read_reply(&self, generator: &Generator, prompt: &Prompt) -> Result<Option<Examples>> {
        Ok(match Store::read(&self.store(generator))?.lookup(prompt, generator)? {
            Lookup::Current(reply) => Some(Examples::read(&reply.reply, &self.problem)),
            _ => None,
        })
    }

    fn examples_prompt(&self, side: ContestSide) -> Prompt {
        let text = self.fill_template(&self.examples_template, side, "", "");
        Prompt::new(self.slot(side.name()), side.name(), text)
    }

    /// The prompt shows the opponent's inputs, and never what the opponent expects. There is none while a side's
    /// examples are missing, or if the opponent has no input that is new to this side.
    fn predictions_prompt(
        &self,
        generator: &Generator,
        side: ContestSide,
        opponent: &Generator,
    ) -> Result<Option<Prompt>> {
        let examples = self.examples(generator, side)?;
        let opposing = self.examples(opponent, side.opposite())?;
        let (Some(examples), Some(opposing)) = (examples, opposing) else {
            return Ok(None);
        };
        let new_inputs = opposing.by_input.keys().filter(|input| !examples.by_input.contains_key(*input));
        let signature = &self.problem.signature;
        let inputs = new_inputs.map(|input| prompt_json(input, &signature.input_type())).join("\n");
        if inputs.is_empty() {
            return Ok(None);
        }
        let text = self.fill_template(&self.predictions_template, side, &examples.prompt_lines(signature), &inputs);
        let role = format!("{}+{}", side.name(), opponent.name);
        Ok(Some(Prompt::new(self.slot(&role), side.name(), text)))
    }

    fn slot(&self, role: &str) -> Slot {
        Slot { problem: format!("{}+{role}", self.problem.name), language: "json".to_owned(), sample: 0 }
    }

    fn fill_template(&self, template: &str, side: ContestSide, examples: &str, inputs: &str) -> String {
        let signature = &self.problem.signature;
        let arguments =
            signature.arguments.iter().map(|argument| format!("{}: {}", argument.name, argument.of)).join(", ");
        let signature = format!("{}({arguments}) -> {}", signature.function, signature.returns);
        let framing = match side {
            ContestSide::Confirm => &self.confirm_framing,
            ContestSide::Break => &self.break_framing,
        };
        // All are replaced in one pass, so that a spec or a model's example may itself hold `{inputs}`.
        let placeholder = Regex::new(r"\{(spec|signature|framing|examples|inputs)\}").expect("a valid expression");
        let text = placeholder.replace_all(template, |found: &Captures| match &found[1] {
            "spec" => self.problem.spec.as_str(),
            "signature" => signature.as_str(),
            "framing" => framing.as_str(),
            "examples" => examples,
            _ => inputs,
        });
        text.into_owned()
    }
}

/// Names the generators that have a store in `folder`, in order of name.
fn generators_with_replies(folder: &Path) -> Vec<String> {
    let Ok(entries) = folder.read_dir() else {
        return Vec::new();
    };
    let mut names = Vec::new();
    for entry in entries.flatten() {
        if let Some(file) = entry.file_name().to_str()
            && let Some(name) = file.strip_suffix(".jsonl")
        {
            names.push(name.to_owned());
        }
    }
    names.sort();
    names
}

fn read_wording(lab: &mut Lab, name: &str) -> Result<String> {
    let text = lab.find(&format!("generators/prompts/contest/{name}.md"))?;
    Ok(text.expect("these are built in").content.trim().to_owned())
}

fn load_generator(lab: &mut Lab, name: &str) -> Result<Generator> {
    check_name("--generator", name)?;
    Generator::load(lab, name, "--generator")
}
