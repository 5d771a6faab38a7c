//! Candidates from a generator. Each is saved as a file, so that a survivor can be taken and a proof can name it.

use std::path::{Path, PathBuf};

use itertools::Itertools;
use nxlab_core::error::{Error, Result};
use nxlab_core::event::Listener;
use nxlab_core::files::{seed_from, sha256, write_whole};
use nxlab_core::lab::{Lab, check_name};
use nxlab_core::problem::Problem;
use nxlab_engine::experiment::default_template;
use nxlab_engine::record::numbered_folder;
use nxlab_exec::language::Language;
use nxlab_exec::substrate::Runtime;
use nxlab_generate::{Generator, Prompt, Provider, Reply, Spending, Store};

use super::{Candidate, CandidateTester, GatePlan};
use crate::risk::folders_in;
use crate::{GateTarget, state};

/// What one gate run asks of a generator.
pub struct CandidateOrder {
    pub(crate) generator: Generator,
    pub(crate) language: Language,
    prompts: Vec<Prompt>,
    spending: Spending,
    /// Each run has a new folder for its replies and its candidates' files.
    folder: PathBuf,
}

impl CandidateOrder {
    pub(crate) fn new(
        target: &GateTarget,
        name: &str,
        language: Language,
        count: u32,
        spending: Spending,
    ) -> Result<Self> {
        let problem = &target.problem;
        let mut lab = Lab::new(target.lab.clone());
        check_name("--generator", name)?;
        let generator = Generator::load(&mut lab, name, "--generator")?;
        let template = default_template(&mut lab, "--generator")?;
        problem.check_has_spec()?;
        language.check_problem(problem)?;
        let prompts = (0..count).map(|sample| template.prompt(problem, language, sample)).collect();
        let folder = numbered_folder(&state::folder(&target.lab)?.join("candidates"), &problem.name)?;
        Ok(Self { generator, language, prompts, spending, folder })
    }

    /// Asks the generator, and makes a candidate of each reply.
    pub(crate) fn generate(
        &self,
        target: &GateTarget,
        plan: GatePlan,
        runtime: &Runtime,
        listener: Listener,
    ) -> Result<Vec<Candidate>> {
        // No money is spent on candidates that the gate couldn't judge.
        let dry_run = || CandidateTester::new(&target.problem, plan, runtime, &|_| ())?.admit(self.language);
        let wanted = std::iter::once((&self.generator, &self.prompts[..], self.store()));
        let mut budget = self.spending.budget();
        self.spending.ask(wanted, self.seed(plan.seed), &mut budget, dry_run, listener)?;
        let replies = self.replies(&target.lab)?;
        replies.iter().map(|reply| self.save_candidate(reply, &target.problem, runtime)).collect()
    }

    /// Sums the costs of the replies that arrived. The cost is unknown if there are none, or if one has no price.
    pub(crate) fn cost(&self) -> Result<Option<f64>> {
        let costs = Store::read(&self.store())?.latest().map(|reply| reply.cost).collect_vec();
        if costs.is_empty() {
            return Ok(None);
        }
        Ok(costs.into_iter().sum())
    }

    fn store(&self) -> PathBuf {
        self.folder.join("replies.jsonl")
    }

    /// Each run has another seed, or a model that honours seeds would repeat the candidates that failed.
    fn seed(&self, settings_seed: u64) -> u64 {
        let digest = seed_from(&[&settings_seed, &self.folder.file_name().unwrap_or_default().display()]);
        u64::from_le_bytes(*digest.first_chunk().expect("a digest has 32 bytes"))
    }

    /// A recorded generator can't be asked, so its replies in the lab's experiments stand in.
    fn stores_to_read(&self, lab: &Path) -> Vec<PathBuf> {
        if self.generator.provider != Provider::Recorded {
            return vec![self.store()];
        }
        let file = format!("replies/{}.jsonl", self.generator.name);
        folders_in(&lab.join("experiments")).iter().map(|experiment| experiment.join(&file)).collect()
    }

    /// Takes the first replies of the first store that has enough for this problem and language.
    fn replies(&self, lab: &Path) -> Result<Vec<Reply>> {
        let count = self.prompts.len();
        let slot = &self.prompts[0].slot;
        for path in self.stores_to_read(lab) {
            let store = Store::read(&path)?;
            let fitting =
                store.latest().filter(|reply| reply.problem == slot.problem && reply.language == slot.language);
            let replies = fitting.take(count).cloned().collect_vec();
            if replies.len() == count {
                return Ok(replies);
            }
        }
        let cause = format!(
            "`{}` is a recording, and no experiment of this lab has {count} of its replies for {} in {}",
            self.generator.name, slot.problem, self.language.title
        );
        Err(Error::lab(cause, "lower -k, or name a generator that can be asked"))
    }

    /// A reply without code gets no file, and is a candidate that fails.
    fn save_candidate(&self, reply: &Reply, problem: &Problem, runtime: &Runtime) -> Result<Candidate> {
        let code = match reply.code(self.language, &problem.signature.function) {
            Ok(code) => code,
            Err(death) => {
                let name = format!("reply {}", reply.sample);
                return Ok(Candidate { name, sha256: sha256(&reply.reply), source: Err(death.reason) });
            }
        };
        let prepare = |source: &str| runtime.prepare_measured(self.language, source, &problem.signature);
        let (source, prepared) = code.first_that_builds(prepare)?;
        let path = self.folder.join(format!("{}.{}", reply.sample, self.language.extension));
        write_whole(&path, format!("{source}\n"))?;
        let mut candidate = Candidate::read_alone(&path, problem)?;
        // A model was told to use the standard library alone, so a missing package is its fault and not the sandbox's.
        if let Err(rejection) = prepared {
            candidate.source = Err(format!("it doesn't build: {rejection}"));
        }
        Ok(candidate)
    }
}
