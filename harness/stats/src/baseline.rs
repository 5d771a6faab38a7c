//! Tests each model of a run against the same model in a baseline.

use std::collections::BTreeMap;

use itertools::Itertools;
use rayon::prelude::*;

use crate::{Change, Column, LEVEL, Matrix, Stratum, Version};

/// The tests of every model in a baseline.
pub struct BaselineTests<'a> {
    /// Each model has a test of each [`TestedFigure`], one after the other.
    pub tests: Vec<FigureTest<'a>>,
    /// The largest p-value that counts as worse.
    pub threshold: f64,
    /// The models that only the run has.
    pub new_models: Vec<&'a str>,
}

/// Whether one figure of one model has risen.
pub struct FigureTest<'a> {
    pub model: &'a str,
    pub figure: TestedFigure,
    /// How many strata the model has.
    pub strata: usize,
    /// In how many of them both runs define the figure.
    pub tested_strata: usize,
    pub change: Option<Change>,
}

#[derive(Clone, Copy)]
pub enum TestedFigure {
    Lambda,
    DeadRate,
}

/// A reason why a run can't be compared with a baseline.
pub enum Mismatch<'a> {
    RunLacksModel { model: &'a str },
    OnlyInRun { model: &'a str, stratum: StratumKey<'a> },
    OnlyInBaseline { model: &'a str, stratum: StratumKey<'a> },
    OtherInputs { problem: &'a str, baseline: usize, run: usize },
}

/// Versions are compared only within one problem and language.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct StratumKey<'a> {
    pub problem: &'a str,
    pub language: &'a str,
}

/// One model's versions in one matrix.
struct ModelStrata<'a> {
    model: &'a str,
    strata: BTreeMap<StratumKey<'a>, Vec<&'a Version>>,
}

impl TestedFigure {
    const ALL: [Self; 2] = [Self::Lambda, Self::DeadRate];

    /// What each of these versions adds to the figure.
    fn values(self, versions: &[&Version]) -> Vec<f64> {
        match self {
            Self::Lambda => {
                let judged = versions.iter().filter(|version| version.is_live && version.has_reference);
                judged.map(|version| version.failure_share()).collect()
            }
            Self::DeadRate => versions.iter().map(|version| f64::from(!version.is_live)).collect(),
        }
    }
}

impl<'a> BaselineTests<'a> {
    /// Tests the models that `only` names, or all of the baseline's if it names none.
    pub fn new(baseline: &'a Matrix, run: &'a Matrix, only: &[String]) -> Result<Self, Vec<Mismatch<'a>>> {
        let old_models = ModelStrata::all(baseline, only);
        let mut new_models: BTreeMap<&str, ModelStrata> =
            ModelStrata::all(run, only).into_iter().map(|new| (new.model, new)).collect();
        let mut pairs = Vec::new();
        let mut mismatches = Vec::new();
        for old in old_models {
            let Some(new) = new_models.remove(old.model) else {
                mismatches.push(Mismatch::RunLacksModel { model: old.model });
                continue;
            };
            let keys = old.strata.keys().chain(new.strata.keys());
            mismatches.extend(keys.filter_map(|&stratum| mismatch(&old, &new, stratum)));
            pairs.push((old, new));
        }
        if !mismatches.is_empty() {
            return Err(mismatches);
        }
        let planned = pairs.iter().cartesian_product(TestedFigure::ALL).collect_vec();
        let threshold = LEVEL / planned.len() as f64;
        let tests = planned.into_par_iter().map(|((old, new), figure)| FigureTest::new(old, new, figure, threshold));
        Ok(Self { tests: tests.collect(), threshold, new_models: new_models.into_keys().collect() })
    }

    /// The models that no run of this size could have failed, although they have room to get worse.
    pub fn untested_models(&self) -> Vec<&'a str> {
        let mut models = Vec::new();
        for tests in self.tests.chunks(TestedFigure::ALL.len()) {
            let has_room = tests.iter().filter_map(|test| test.change.as_ref()).any(|change| change.baseline < 1.0);
            if has_room && !tests.iter().any(FigureTest::could_fail) {
                models.push(tests[0].model);
            }
        }
        models
    }

    /// Whether no run of this size could have failed.
    pub fn is_blind(&self) -> bool {
        !self.tests.iter().any(FigureTest::could_fail)
    }
}

impl<'a> FigureTest<'a> {
    /// The two have the same strata.
    fn new(old: &ModelStrata<'a>, new: &ModelStrata<'a>, figure: TestedFigure, threshold: f64) -> Self {
        let mut tested = Vec::new();
        for (key, old_versions) in &old.strata {
            let baseline = figure.values(old_versions);
            let run = figure.values(&new.strata[key]);
            if !baseline.is_empty() && !run.is_empty() {
                tested.push(Stratum { baseline, run });
            }
        }
        let change = Change::new(&tested, threshold);
        Self { model: old.model, figure, strata: old.strata.len(), tested_strata: tested.len(), change }
    }

    pub fn is_worse(&self) -> bool {
        self.change.as_ref().is_some_and(|change| change.is_worse)
    }

    /// Whether any run of this size would count as worse.
    pub fn could_fail(&self) -> bool {
        self.change.as_ref().is_some_and(|change| change.detectable.is_some())
    }
}

impl<'a> ModelStrata<'a> {
    fn all(matrix: &'a Matrix, only: &[String]) -> Vec<Self> {
        let mut models = Vec::new();
        for versions in matrix.groups(&[Column::Model]) {
            let model = &versions[0].model;
            if !only.is_empty() && !only.contains(model) {
                continue;
            }
            let mut strata: BTreeMap<StratumKey, Vec<&Version>> = BTreeMap::new();
            for version in versions {
                let key = StratumKey { problem: &version.problem, language: &version.language };
                strata.entry(key).or_default().push(version);
            }
            models.push(Self { model, strata });
        }
        models
    }
}

fn mismatch<'a>(old: &ModelStrata<'a>, new: &ModelStrata<'a>, stratum: StratumKey<'a>) -> Option<Mismatch<'a>> {
    let model = old.model;
    let Some(old_versions) = old.strata.get(&stratum) else {
        return Some(Mismatch::OnlyInRun { model, stratum });
    };
    let Some(new_versions) = new.strata.get(&stratum) else {
        return Some(Mismatch::OnlyInBaseline { model, stratum });
    };
    let baseline = old_versions[0].inputs?;
    let run = new_versions[0].inputs?;
    (baseline != run).then_some(Mismatch::OtherInputs { problem: stratum.problem, baseline, run })
}
