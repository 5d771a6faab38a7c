//! What peers from a version's own model make of it, against peers from the other models.

use itertools::Itertools;

use crate::answers::Answers;
use crate::cohort::is_defective;
use crate::counting::chance_all_from;
use crate::{Version, mean};

/// The live versions of one problem, from every model.
pub struct SecondOpinions<'a> {
    live: Vec<&'a Version>,
    /// For each defective version, the positions of those that repeat all its wrong answers.
    masking: Vec<Option<Vec<usize>>>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum PeerSource {
    SameModel,
    OtherModels,
}

/// What some peers, drawn at random, make of one model's versions of a problem.
pub struct PeerChances {
    pub defective_share: f64,
    /// The chance that they contradict a defective version on an input that it fails.
    pub exposed: Option<f64>,
    /// The chance that one of them is fault-free, where the version is defective.
    pub rescued: Option<f64>,
    /// The chance that they contradict a fault-free version.
    pub needlessly_flagged: Option<f64>,
}

impl<'a> SecondOpinions<'a> {
    /// The problem must have a reference, and its wrong outputs must be recorded.
    pub fn new(attempts: &[&'a Version]) -> Self {
        let live = attempts.iter().copied().filter(|version| version.is_live).collect_vec();
        let answers = Answers::new(&live);
        Self { masking: (0..live.len()).map(|member| answers.masking_members(member)).collect(), live }
    }

    /// Returns `None` where the model has no live version, or the source has too few peers.
    pub fn chances(&self, model: &str, source: PeerSource, peers: usize) -> Option<PeerChances> {
        let members = self.live.iter().positions(|version| version.model == model).collect_vec();
        let is_of_the_source = |peer: usize| (self.live[peer].model == model) == (source == PeerSource::SameModel);
        let mut exposed = Vec::new();
        let mut rescued = Vec::new();
        let mut needlessly_flagged = Vec::new();
        for &member in &members {
            let pool = (0..self.live.len()).filter(|&peer| peer != member && is_of_the_source(peer)).collect_vec();
            if pool.len() < peers {
                return None;
            }
            let not_all_from = |group_size: usize| 1.0 - chance_all_from(group_size, pool.len(), peers);
            let defective_peers = pool.iter().filter(|&&peer| is_defective(self.live[peer])).count();
            match &self.masking[member] {
                Some(masking) => {
                    exposed.push(not_all_from(masking.iter().filter(|&&peer| is_of_the_source(peer)).count()));
                    rescued.push(not_all_from(defective_peers));
                }
                None => needlessly_flagged.push(not_all_from(pool.len() - defective_peers)),
            }
        }
        Some(PeerChances {
            defective_share: mean(members.iter().map(|&member| f64::from(is_defective(self.live[member]))))?,
            exposed: mean(exposed),
            rescued: mean(rescued),
            needlessly_flagged: mean(needlessly_flagged),
        })
    }
}
