//! The headline figures, as the library gives them.

use nxlab_report::Report;

/// A figure with its 95% interval.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Estimate {
    pub value: f64,
    /// The lower end of the interval.
    pub lo: f64,
    /// The upper end of the interval.
    pub hi: f64,
}

/// The headline figures of one model, under the names that `models.csv` gives them.
///
/// A figure that is undefined is `None`, and never zero. The manual's `metrics.md` defines each.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct ModelFigures {
    /// Empty for a matrix that names no models.
    pub model: String,
    /// How many versions were asked for.
    pub attempts: usize,
    /// How many of those build, and return a value often enough to be measured.
    pub live: usize,
    /// The share of attempts that are not live.
    pub dead_rate: Estimate,
    /// The share of inputs that a live version fails.
    pub lambda: Option<Estimate>,
    /// The same, where a dead version fails every input.
    pub lambda_all: Option<Estimate>,
    /// How much the live versions of one problem vary in the share that they fail.
    pub variance: Option<Estimate>,
    /// Of the votes whose majority is wrong, the share that still show a disagreement.
    pub catch_rate: Option<Estimate>,
}

/// In order of rank, and then the models without one.
pub(crate) fn models(report: &Report) -> Vec<ModelFigures> {
    let mut models = Vec::new();
    for cell in &report.analysis.models {
        let figures = &cell.figures;
        models.push(ModelFigures {
            model: cell.group.first.model.clone(),
            attempts: figures.attempts,
            live: figures.live,
            dead_rate: estimate(figures.dead_rate),
            lambda: figures.lambda.map(estimate),
            lambda_all: figures.lambda_all.map(estimate),
            variance: figures.variance.map(estimate),
            catch_rate: figures.voting.catch_rate.map(estimate),
        });
    }
    models
}

fn estimate(nxlab_stats::Estimate { value, lo, hi }: nxlab_stats::Estimate) -> Estimate {
    Estimate { value, lo, hi }
}
