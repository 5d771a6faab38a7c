//! Candidates from a generator. Each is saved as a file, so that a survivor can be taken and a proof can name it.

use std::path::{Path, PathBuf};

use itertools::Itertools;
use nxlab_core::error::{Error, Result};
use nxlab_core::files::{seed_from, sha256, write_whole};
use nxlab_core::lab::{Lab, check_name};
use nxlab_engine::experiment::usual_template;
use nxlab_engine::record::numbered_folder;
use nxlab_exec::language::Language;
use nxlab_exec::substrate::Runtime;
use nxlab_generate::{Generator, Prompt, Provider, Reply, Store};

use super::Candidate;
use crate::risk::folders_in;
use crate::{Target, state};

/// What one gate run asks of a generator.
pub struct CandidateOrder {
    pub generator: Generator,
    pub language: Language,
    pub prompts: Vec<Prompt>,
    /// New for each run.
    folder: PathBuf,
}

impl CandidateOrder {
    pub fn new(target: &Target, name: &str, language: Language, count: u32) -> Result<Self> {
        let (problem, mut lab) = (&target.problem, Lab::new(target.lab.clone()));
        check_name("--generator", name)?;
        let (generator, template) =
            (Generator::load(&mut lab, name, "--generator")?, usual_template(&mut lab, "--generator")?);
        problem.insist_on_a_spec().and_then(|()| language.check_problem(problem))?;
        let prompts = (0..count).map(|sample| template.prompt(problem, language, sample)).collect();
        Ok(Self {
            generator,
            language,
            prompts,
            folder: numbered_folder(&state::folder(&target.lab)?.join("candidates"), &problem.name)?,
        })
    }

    pub fn store(&self) -> PathBuf {
        self.folder.join("replies.jsonl")
    }

    /// Another for each run, or a model that honours seeds would repeat the candidates that failed.
    pub fn seed(&self, settings_seed: u64) -> u64 {
        let digest = seed_from(&[&settings_seed, &self.folder.file_name().unwrap_or_default().display()]);
        u64::from_le_bytes(*digest.first_chunk().expect("a digest has 32 bytes"))
    }

    /// Of the replies that arrived. `None` if there are none, or one has no price.
    pub fn cost(&self) -> Result<Option<f64>> {
        let costs = Store::read(&self.store())?.latest().map(|reply| reply.cost).collect_vec();
        Ok(costs.iter().copied().sum::<Option<f64>>().filter(|_| !costs.is_empty()))
    }

    /// A recorded generator can't be asked, so its first replies in the lab's experiments stand in.
    fn replies(&self, lab: &Path) -> Result<Vec<Reply>> {
        let (name, wanted) = (&self.generator.name, &self.prompts[0].slot);
        let stores = match self.generator.provider {
            Provider::Recorded => {
                folders_in(&lab.join("experiments")).map(|it| it.join(format!("replies/{name}.jsonl"))).collect()
            }
            _ => vec![self.store()],
        };
        for store in stores {
            let store = Store::read(&store)?;
            let own =
                store.latest().filter(|reply| reply.problem == wanted.problem && reply.language == wanted.language);
            let own = own.take(self.prompts.len()).cloned().collect_vec();
            if own.len() == self.prompts.len() {
                return Ok(own);
            }
        }
        let fault = format!(
            "`{name}` is a recording, and no experiment of this lab has {} of its replies for {} in {}",
            self.prompts.len(),
            wanted.problem,
            self.language.title
        );
        Err(Error::lab(fault, "lower -k, or name a generator that can be asked"))
    }

    pub fn candidates(&self, target: &Target, runtime: &Runtime) -> Result<Vec<Candidate>> {
        let problem = &target.problem;
        let candidate = |reply: Reply| match reply.code(self.language, &problem.signature.function) {
            Ok(code) => {
                let prepare = |source: &str| runtime.prepare_measured(self.language, source, &problem.signature);
                let (source, _) = code.first_that_builds(prepare)?;
                let path = self.folder.join(format!("{}.{}", reply.sample, self.language.extension));
                write_whole(&path, format!("{source}\n"))?;
                Candidate::read(&path, None, problem)
            }
            Err(death) => {
                let name = format!("reply {}", reply.sample);
                Ok(Candidate { name, sha256: sha256(&reply.reply), entrant: Err(death.reason) })
            }
        };
        self.replies(&target.lab)?.into_iter().map(candidate).collect()
    }
}
