//! Sets each model of a run against the same model in a baseline.

use std::collections::BTreeMap;

use itertools::Itertools;
use nxlab_core::error::Result;
use nxlab_stats::{Change, LEVEL, Stratum};
use nxlab_stats::{Matrix, Version};
use nxlab_table::Builder;
use rayon::prelude::*;
use serde_json::{Map, Value};

use super::prose::{aligned, digits, label, rounded};

/// A figure's column, its name for people, and what one attempt adds to it.
type Figure = (&'static str, &'static str, fn(&Version) -> Option<f64>);
const FIGURES: [Figure; 2] = [
    ("lambda", "λ (live)", |entry| (entry.is_live && entry.has_reference).then(|| entry.failure_share())),
    ("dead_rate", "dead rate", |entry| Some(f64::from(!entry.is_live))),
];

/// A model's attempts, by problem and language.
type Strata<'a> = BTreeMap<[&'a str; 2], Vec<&'a Version>>;

pub struct RunComparison<'a> {
    tests: Vec<Test<'a>>,
    /// The largest p-value that counts as worse.
    pub threshold: f64,
    /// Models that only the run has.
    pub new_models: Vec<&'a str>,
}

struct Test<'a> {
    model: &'a str,
    figure: Figure,
    /// Those in which both runs define the figure, of all the model's.
    strata: (usize, usize),
    change: Option<Change>,
}

impl<'a> RunComparison<'a> {
    /// `only` names the models to test, if not all. The inner error says why the two can't be compared.
    pub fn new(baseline: &'a Matrix, run: &'a Matrix, only: &[String]) -> Result<Result<Self, Vec<String>>> {
        let is_chosen = |(model, _): &(&str, Strata)| only.is_empty() || only.iter().any(|name| name == model);
        let [before, after] =
            [baseline, run].map(|matrix| models(matrix).map(|all| all.into_iter().filter(is_chosen).collect_vec()));
        let (before, after): (_, BTreeMap<_, _>) = (before?, after?.into_iter().collect());
        let obstacles = before.iter().flat_map(|(model, strata)| obstacles(model, strata, after.get(model)));
        let obstacles = obstacles.unique().collect_vec();
        if !obstacles.is_empty() {
            return Ok(Err(obstacles));
        }
        let threshold = LEVEL / (before.len() * FIGURES.len()) as f64;
        let test = |((model, strata), figure @ (_, _, value)): (&(&'a str, Strata), Figure)| {
            let values = |attempts: &[&Version]| attempts.iter().filter_map(|entry| value(entry)).collect_vec();
            let both =
                strata.iter().map(|(key, own)| Stratum { baseline: values(own), run: values(&after[model][key]) });
            let both = both.filter(|stratum| !stratum.baseline.is_empty() && !stratum.run.is_empty()).collect_vec();
            Test { model, figure, strata: (both.len(), strata.len()), change: Change::new(&both, threshold) }
        };
        let tests = before.iter().cartesian_product(FIGURES).collect_vec().into_par_iter().map(test).collect();
        let new_models = after.keys().copied().filter(|new| before.iter().all(|(old, _)| old != new)).collect();
        Ok(Ok(Self { tests, threshold, new_models }))
    }

    /// Such as `λ (live) of frontier`.
    pub fn worse(&self) -> Vec<String> {
        let worse = self.tests.iter().filter(|test| test.change.as_ref().is_some_and(|change| change.is_worse));
        worse.map(|test| format!("{} of {}", test.figure.1, label(test.model, 60))).collect()
    }

    /// Models that no run of this size could have failed, although they have room to get worse.
    pub fn untested(&self) -> Vec<String> {
        let is_untested = |tests: &&[Test]| {
            let changes = || tests.iter().filter_map(|test| test.change.as_ref());
            changes().all(|change| change.detectable.is_none()) && changes().any(|change| change.baseline < 1.0)
        };
        self.tests.chunks(FIGURES.len()).filter(is_untested).map(|tests| label(tests[0].model, 60)).collect()
    }

    /// Whether no run of this size could have failed.
    pub fn is_blind(&self) -> bool {
        self.tests.iter().all(|test| test.change.as_ref().is_none_or(|change| change.detectable.is_none()))
    }

    pub fn text(&self) -> String {
        let header = ["model", "figure", "baseline", "run", "change", "p", "detectable", "missable", "verdict"];
        let row = |test: &Test| {
            let figures = test.change.as_ref().map_or(["-"; 6].map(str::to_owned), |change| {
                let signed = |rise: f64| format!("{}{}", if rise > 0.0 { "+" } else { "" }, digits(rise, 3));
                [
                    rounded(change.baseline),
                    rounded(change.run),
                    signed(change.run - change.baseline),
                    digits(change.p_value, 2),
                    change.detectable.map_or("-".to_owned(), signed),
                    signed(change.missable),
                ]
            });
            [&[label(test.model, 60), test.figure.1.to_owned()][..], &figures, &[test.verdict().to_owned()]].concat()
        };
        let notes = self
            .tests
            .iter()
            .filter_map(|test| Some(format!("{}, {}: {}.", label(test.model, 60), test.figure.1, test.note()?)));
        let method = [
            format!(
                "Worse means p ≤ {}: {LEVEL} shared among {} one-sided permutation tests, stratified by problem.",
                digits(self.threshold, 2),
                self.tests.len()
            ),
            "Detectable is the smallest change that could have been detected, and missable the largest that".to_owned(),
            "could have passed, in trials where versions die or fail every input.".to_owned(),
        ];
        let new = self
            .new_models
            .iter()
            .map(|model| format!("{} is not in the baseline, and so is not tested.", label(model, 60)));
        let table = aligned(2, [header.map(str::to_owned).to_vec()].into_iter().chain(self.tests.iter().map(row)));
        format!("{table}\n\n{}", method.into_iter().chain(notes).chain(new).join("\n"))
    }

    pub fn json(&self) -> Vec<Map<String, Value>> {
        let table = Builder::new("", &self.tests)
            .column("model", |test| test.model)
            .column("figure", |test| test.figure.0)
            .column("strata", |test| test.strata.0)
            .column("baseline", |test| Some(test.change.as_ref()?.baseline))
            .column("run", |test| Some(test.change.as_ref()?.run))
            .column("p_value", |test| Some(test.change.as_ref()?.p_value))
            .column("detectable", |test| test.change.as_ref()?.detectable)
            .column("missable", |test| Some(test.change.as_ref()?.missable))
            .column("verdict", Test::verdict)
            .column("notes", Test::note);
        table.finish().json()
    }
}

impl Test<'_> {
    fn verdict(&self) -> &'static str {
        match &self.change {
            Some(Change { is_worse: true, .. }) => "worse",
            Some(Change { detectable: Some(_), .. }) => "within noise or better",
            _ => "untested",
        }
    }

    fn note(&self) -> Option<String> {
        let (used, all) = self.strata;
        match &self.change {
            None => Some("no problem has a live version in both runs".to_owned()),
            Some(change) if change.baseline == 1.0 => Some("the baseline is already the worst possible".to_owned()),
            Some(Change { detectable: None, .. }) => Some("too few versions to detect any change".to_owned()),
            Some(_) => (used < all).then(|| format!("on the {used} of {all} cells with live versions in both runs")),
        }
    }
}

fn models(matrix: &Matrix) -> Result<Vec<(&str, Strata<'_>)>> {
    let by_stratum = |attempts: Vec<_>| {
        let key = |entry: &&Version| ["problem", "language"].map(|column| matrix.label(column, entry));
        (matrix.label("model", attempts[0]), attempts.into_iter().into_group_map_by(key).into_iter().collect())
    };
    Ok(matrix.groups(&["model"])?.into_iter().map(by_stratum).collect())
}

fn obstacles(model: &str, before: &Strata, after: Option<&Strata>) -> Vec<String> {
    let model = label(model, 60);
    let Some(after) = after else {
        return vec![format!("the run lacks the model {model} (--model chooses which to test)")];
    };
    let obstacle = |key @ [problem, language]: &[&str; 2]| {
        let problem = label(problem, 60);
        let language = if language.is_empty() { String::new() } else { format!(" in {}", label(language, 60)) };
        match [before, after].map(|strata| strata.get(key).map(|attempts| attempts[0].inputs)) {
            [None, _] => Some(format!("only the run has {model} on {problem}{language}")),
            [_, None] => Some(format!("only the baseline has {model} on {problem}{language}")),
            [Some(Some(old)), Some(Some(new))] if old != new => {
                Some(format!("{problem} has {old} inputs in the baseline, and {new} in the run"))
            }
            _ => None,
        }
    };
    before.keys().chain(after.keys()).filter_map(obstacle).collect()
}
