//! The answer in three plain sentences: which model is best and worst, how sure that is, and whether voting pays.

use std::collections::BTreeSet;

use itertools::Itertools;
use nxlab_stats::analysis::{Analysis, Cell};
use nxlab_stats::capability::{CapabilityGroup, GroupLabel, ShippingPolicy};
use nxlab_stats::{Column, Estimate, Group, Version, pass_at};

use crate::prose::{counted, label, percent_range, percentage};

/// More models than this are counted rather than named.
const MAX_NAMED: usize = 2;
const MAX_CHARS: usize = 40;

/// A problem and a language.
type Task<'a> = (&'a str, &'a str);

/// A model, and its pass@1 on the tasks that every model was given.
struct RankedModel {
    name: String,
    pass_rate: Estimate,
}

pub fn sentences(analysis: &Analysis) -> [String; 3] {
    let [ranking, certainty] = best_and_worst(analysis);
    [ranking, certainty, voting(analysis)]
}

fn best_and_worst(analysis: &Analysis) -> [String; 2] {
    let tasks_by_model = analysis.models.iter().map(tasks).collect_vec();
    if tasks_by_model.iter().all(BTreeSet::is_empty) {
        let nothing = "There is no reference to say which answers are right, so no model is called best or worst.";
        return [nothing, "What is known for sure is which versions run, and where they disagree."].map(str::to_owned);
    }
    let shared = tasks_by_model.iter().cloned().reduce(|a, b| &a & &b).unwrap_or_default();
    if shared.is_empty() {
        let nothing = "No problem went to every model in the same language, so none is called best or worst.";
        return [nothing, "A gap between their figures could come from the problems."].map(str::to_owned);
    }

    let mut ranked = analysis.models.iter().map(|model| RankedModel::new(model, &shared)).collect_vec();
    ranked.sort_by(|a, b| b.pass_rate.value.total_cmp(&a.pass_rate.value));
    if let [only] = &ranked[..] {
        return one_model(only, analysis.matrix.has(Column::Model));
    }
    let is_all_shared = tasks_by_model.iter().all(|tasks| *tasks == shared);
    let opening = if is_all_shared { "The".to_owned() } else { format!("On {}, the", describe(&shared)) };
    [ranking(&opening, &ranked), certainty(&ranked)]
}

/// The tasks of a model that have a reference.
fn tasks<'a>(model: &Cell<'a>) -> BTreeSet<Task<'a>> {
    model.group.attempts().filter(|version| version.has_reference).map(task).collect()
}

fn task(version: &Version) -> Task<'_> {
    (&version.problem, &version.language)
}

/// Such as "the 16 problems that every model wrote in python".
fn describe(shared: &BTreeSet<Task>) -> String {
    let problems = counted(shared.iter().map(|(problem, _)| problem).dedup().count(), "problem");
    match shared.iter().map(|(_, language)| *language).all_equal_value() {
        Ok(language) if !language.is_empty() => {
            format!("the {problems} that every model wrote in {}", label(language, MAX_CHARS))
        }
        _ => format!("the {problems} that every model wrote"),
    }
}

impl RankedModel {
    fn new(model: &Cell, shared: &BTreeSet<Task>) -> Self {
        let versions = model.group.attempts().filter(|version| shared.contains(&task(version))).collect_vec();
        let pass_rate = pass_at(&Group::new(&versions), 1).expect("each shared task has a reference and a version");
        Self { name: label(&model.first().model, MAX_CHARS), pass_rate }
    }
}

fn one_model(model: &RankedModel, has_a_name: bool) -> [String; 2] {
    let share = percentage(model.pass_rate.value);
    let subject = if has_a_name { format!("{} is the only model", model.name) } else { "No model is named".to_owned() };
    [
        format!("{subject}, and {share} of the versions are right."),
        format!("With this many versions, the true share could be {} (95% interval).", percent_range(model.pass_rate)),
    ]
}

/// `ranked` has two models or more, the best first. `opening` ends with the word "the".
fn ranking(opening: &str, ranked: &[RankedModel]) -> String {
    let best = ranked[0].pass_rate.value;
    let worst = ranked[ranked.len() - 1].pass_rate.value;
    if is_a_tie(best, worst) {
        return format!("{opening} models all tie, with {} of their versions right.", percentage(best));
    }
    let who = |rate: f64| {
        let tied = ranked.iter().filter(|model| is_a_tie(model.pass_rate.value, rate)).map(|model| &*model.name);
        match tied.collect_vec()[..] {
            [only] => only.to_owned(),
            ref several => format!("a tie between {}", named(several)),
        }
    };
    let whose = if is_a_tie(best, ranked[1].pass_rate.value) { "their" } else { "its" };
    format!(
        "{opening} best model is {}, with {} of {whose} versions right, and the worst is {}, with {}.",
        who(best),
        percentage(best),
        who(worst),
        percentage(worst)
    )
}

/// Means of the same shares can differ in their last bits, by the order in which they were added.
fn is_a_tie(a: f64, b: f64) -> bool {
    (a - b).abs() < 1e-12
}

/// A gap counts as sure where the two 95% intervals don't overlap.
fn certainty(ranked: &[RankedModel]) -> String {
    let best = ranked[0].pass_rate;
    let worst = ranked[ranked.len() - 1].pass_rate;
    if worst.hi >= best.lo {
        return format!(
            "That could be chance: the best's true share could be {}, and the worst's {} (95% intervals).",
            percent_range(best),
            percent_range(worst)
        );
    }
    let rivals = |end: Estimate| {
        let overlaps = |model: &&RankedModel| model.pass_rate.lo <= end.hi && end.lo <= model.pass_rate.hi;
        let untied = ranked.iter().filter(|model| !is_a_tie(model.pass_rate.value, end.value));
        untied.filter(overlaps).map(|model| &*model.name).collect_vec()
    };
    let mut doubts = Vec::new();
    for (end, doubt) in [(best, "as good as the best"), (worst, "as bad as the worst")] {
        let rivals = rivals(end);
        if !rivals.is_empty() {
            doubts.push(format!("{} could be {doubt}", named(&rivals)));
        }
    }
    let sure = "On these problems that gap is too wide to be chance";
    match (doubts.is_empty(), ranked.len()) {
        (true, 2) => format!("{sure}."),
        (true, _) => format!("{sure}, and so are their gaps to the other models."),
        (false, _) => format!("{sure}, but {}.", doubts.join(", and ")),
    }
}

/// A vote pays where it is shown to be the cheapest policy, and doesn't where another is shown to beat it.
fn voting(analysis: &Analysis) -> String {
    let groups = &analysis.capability.by_model;
    if groups.iter().all(|group| group.capability.is_none()) {
        return "Whether voting pays can't be told without a reference.".to_owned();
    }
    let verdict = |group: &CapabilityGroup| {
        if group.policies.cheapest() == Some(ShippingPolicy::NVersion) {
            "pays"
        } else if group.policies.is_beaten(ShippingPolicy::NVersion) {
            "does not pay"
        } else {
            "may or may not pay"
        }
    };
    let mut clauses = Vec::new();
    for words in ["pays", "does not pay", "may or may not pay"] {
        let models = groups.iter().filter(|group| verdict(group) == words).filter_map(model_name).collect_vec();
        let models = models.iter().map(String::as_str).collect_vec();
        match models.len() {
            0 => {}
            1 if groups.len() == 1 => clauses.push(words.to_owned()),
            count if count == groups.len() => clauses.push(format!("{words} for each of the {count} models")),
            _ => clauses.push(format!("{words} for {}", named(&models))),
        }
    }
    let last = clauses.pop().unwrap_or_default();
    let clauses = if clauses.is_empty() { last } else { format!("{}, and {last}", clauses.join(", ")) };
    format!("At the assumed costs, a vote among {} versions {clauses}.", analysis.choices.n)
}

fn model_name(group: &CapabilityGroup) -> Option<String> {
    match group.label {
        GroupLabel::Model(model) => Some(label(model, MAX_CHARS)),
        _ => None,
    }
}

fn named(models: &[&str]) -> String {
    if models.len() <= MAX_NAMED { models.join(" and ") } else { counted(models.len(), "model") }
}
