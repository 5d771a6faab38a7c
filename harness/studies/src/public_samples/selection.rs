//! What does `select` add to pass@1, and how often is it right when it doesn't abstain?

use itertools::{Itertools, chain, iproduct};
use nxlab_core::text::word;
use nxlab_report::TableBuilder;
use nxlab_report::prose::with_interval;
use nxlab_report::tables::Estimates;
use nxlab_stats::{Estimate, ProblemTerm, mean_over_problems};

use super::picks::{Grounds, JudgedPick, ProblemPicks, THRESHOLDS};
use super::{Answer, Scope};

/// Whose samples a pick is among.
#[derive(Clone, Copy, PartialEq)]
enum Among<'a> {
    /// Each model's own, averaged over the models.
    EachModel,
    AllModels,
    Model(&'a str),
}

struct SelectionRow<'a> {
    scope: &'a str,
    among: Among<'a>,
    grounds: Grounds,
    /// An index into [`THRESHOLDS`]. With `None` it never abstains.
    threshold: Option<usize>,
    picks: Vec<(&'a ProblemPicks, &'a JudgedPick)>,
}

impl<'a> Among<'a> {
    fn name(self) -> &'a str {
        match self {
            Self::EachModel => "each model",
            Self::AllModels => "all models",
            Self::Model(model) => model,
        }
    }

    fn includes(self, pick: &JudgedPick) -> bool {
        match self {
            Self::EachModel => pick.model.is_some(),
            Self::AllModels => pick.model.is_none(),
            Self::Model(model) => pick.model.as_deref() == Some(model),
        }
    }
}

pub fn answer(scopes: &[Scope]) -> Answer {
    let rows = scopes.iter().flat_map(rows_of).collect_vec();
    let table = TableBuilder::new("selection.csv", &rows)
        .column("benchmark", |row| row.scope)
        .column("among", |row| row.among.name())
        .column("grounds", |row| word(row.grounds))
        .column("min_agreement", |row| Some(THRESHOLDS[row.threshold?]))
        .column("problems", |row| row.count_problems(|_| true))
        .column("with_a_stated_answer", |row| row.count_problems(|problem| problem.examples > 0))
        .column("with_inputs", |row| row.count_problems(|problem| problem.inputs > 0))
        .estimate("pass_at_1", |row| row.share(|pick| Some(pick.pass_rate)))
        .estimate("abstains", SelectionRow::abstains)
        .estimate("pick_is_right", SelectionRow::is_right)
        .estimate("gain", SelectionRow::gain);

    let is_a_headline = |row: &&SelectionRow| row.among == Among::EachModel && row.grounds == Grounds::Default;
    Answer { tables: vec![table.finish()], sentences: rows.iter().filter(is_a_headline).map(sentence).collect() }
}

fn rows_of<'a>(scope: &Scope<'a>) -> Vec<SelectionRow<'a>> {
    let problems = scope.benchmarks.iter().flat_map(|benchmark| &benchmark.picks);
    let picks = problems.flat_map(|problem| problem.picks.iter().map(move |pick| (problem, pick))).collect_vec();
    let models = picks.iter().filter_map(|(_, pick)| pick.model.as_deref()).unique().map(Among::Model);
    let amongs = chain!([Among::EachModel, Among::AllModels], models).collect_vec();
    let thresholds = chain!([None], (0..THRESHOLDS.len()).map(Some));

    let mut rows = Vec::new();
    for (among, grounds, threshold) in iproduct!(amongs, Grounds::ALL, thresholds) {
        // With no inputs there is no agreement to hold to a threshold.
        if threshold.is_none() || grounds != Grounds::OnlyExamples {
            let picks =
                picks.iter().copied().filter(|(_, pick)| pick.grounds == grounds && among.includes(pick)).collect();
            rows.push(SelectionRow { scope: scope.name, among, grounds, threshold, picks });
        }
    }
    rows
}

impl SelectionRow<'_> {
    fn count_problems(&self, holds: fn(&ProblemPicks) -> bool) -> usize {
        self.picks.iter().filter(|(problem, _)| holds(problem)).map(|(problem, _)| &problem.problem).unique().count()
    }

    fn is_kept(&self, pick: &JudgedPick) -> bool {
        self.threshold.is_none_or(|threshold| pick.meets[threshold])
    }

    fn abstains(&self) -> Option<Estimate> {
        self.threshold?;
        self.share(|pick| Some(f64::from(!self.is_kept(pick))))
    }

    fn is_right(&self) -> Option<Estimate> {
        self.share(|pick| self.is_kept(pick).then_some(f64::from(pick.is_right)))
    }

    /// It is paired with a pick at random on the same problems, and so only where there is no abstaining.
    fn gain(&self) -> Option<Estimate> {
        if self.threshold.is_some() {
            return None;
        }
        mean_over_problems(self.terms(|pick| Some(f64::from(pick.is_right) - pick.pass_rate)), -1.0..=1.0)
    }

    fn share(&self, figure: impl Fn(&JudgedPick) -> Option<f64>) -> Option<Estimate> {
        mean_over_problems(self.terms(figure), 0.0..=1.0)
    }

    fn terms(&self, figure: impl Fn(&JudgedPick) -> Option<f64>) -> Vec<ProblemTerm<'_>> {
        self.picks
            .iter()
            .filter_map(|(problem, pick)| Some(ProblemTerm::new(&problem.problem, figure(pick)?)))
            .collect()
    }
}

fn sentence(row: &SelectionRow) -> String {
    match row.threshold {
        None => format!("{}: `select` adds {} to a model's pass@1.", row.scope, with_interval(row.gain())),
        Some(threshold) => format!(
            "{}: With --min-agreement {} it abstains on {} of problems, and is right on {} of the others.",
            row.scope,
            THRESHOLDS[threshold],
            with_interval(row.abstains()),
            with_interval(row.is_right())
        ),
    }
}
