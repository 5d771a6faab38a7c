//! Do the models rank as in the Incoherence paper?

use std::collections::HashMap;
use std::path::Path;

use itertools::Itertools;
use nxlab_core::error::{Error, Result};
use nxlab_core::files::folder_of;
use nxlab_engine::record::Sheet;
use nxlab_report::TableBuilder;
use nxlab_report::prose::with_interval;
use nxlab_report::tables::Estimates;
use nxlab_stats::{Choices, Estimate, Figures, Group, Version, bootstrap_over_problems, grouped, mean, spearman};
use rayon::prelude::*;

use super::{Answer, Measured};

const ADVICE: &str = "make the file again, as the study's README says";
/// The rankings count as alike where the interval of ρ lies above this.
const ALIKE: f64 = 0.7;
const COMPARISONS: [(Measure, Measure); 3] = [
    (Measure::LambdaAll, Measure::PapersError),
    (Measure::Disagreement, Measure::PapersIncoherence),
    (Measure::Disagreement, Measure::LambdaAll),
];

pub struct Paper {
    origin: String,
    /// These are by benchmark and model.
    figures: HashMap<(String, String), PapersFigures>,
}

#[derive(Clone, Copy)]
struct PapersFigures {
    error: f64,
    incoherence: f64,
}

#[derive(Clone, Copy)]
enum Measure {
    LambdaAll,
    Disagreement,
    PapersError,
    PapersIncoherence,
}

/// Our figures on one problem, by model.
type ProblemFigures<'a> = HashMap<&'a str, Figures>;

struct RankingRow<'a> {
    benchmark: &'a str,
    measures: (Measure, Measure),
    models: usize,
    rho: Option<Estimate>,
}

impl Measure {
    fn name(self) -> &'static str {
        match self {
            Self::LambdaAll => "lambda_all",
            Self::Disagreement => "disagreement",
            Self::PapersError => "the paper's error",
            Self::PapersIncoherence => "the paper's incoherence",
        }
    }

    fn of(self, model: &str, problems: &[&ProblemFigures], papers: PapersFigures) -> Option<f64> {
        let ours = |figure: fn(&Figures) -> Option<Estimate>| {
            mean(problems.iter().filter_map(|by_model| Some(figure(by_model.get(model)?)?.value)))
        };
        match self {
            Self::LambdaAll => ours(|figures| figures.lambda_all),
            Self::Disagreement => ours(|figures| figures.disagreement),
            Self::PapersError => Some(papers.error),
            Self::PapersIncoherence => Some(papers.incoherence),
        }
    }
}

pub fn read_paper(path: &Path) -> Result<Paper> {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let Some(sheet) = Sheet::read(&folder_of(path), &name, "model")? else {
        return Err(Error::input(path.display(), "there is no such file", ADVICE));
    };
    let mut figures = HashMap::new();
    for row in 0..sheet.rows() {
        let field = |column: &str| sheet.column(column).get(row).trim();
        let figure = |column: &str| {
            let figure = field(column).parse().ok().filter(|figure: &f64| figure.is_finite());
            figure.ok_or_else(|| Error::input(sheet.place(row), format!("`{column}` is no number"), ADVICE))
        };
        let papers = PapersFigures { error: figure("error")?, incoherence: figure("incoherence")? };
        figures.insert((field("benchmark").to_owned(), field("model").to_owned()), papers);
    }
    Ok(Paper { origin: path.display().to_string(), figures })
}

/// Our problems are resampled, and the paper's figures are taken as they stand.
pub fn answer(benchmarks: &[Measured], paper: &Paper, choices: &Choices, resamples: usize) -> Result<Answer> {
    let mut rows = Vec::new();
    for Measured { main, .. } in benchmarks {
        let mut models = Vec::new();
        for model in main.models().iter().map(|model| &model.model) {
            let Some(&papers) = paper.figures.get(&(main.name.clone(), model.clone())) else {
                return Err(Error::input(
                    &paper.origin,
                    format!("there is no row for {model} on {}", main.name),
                    ADVICE,
                ));
            };
            models.push((model.as_str(), papers));
        }
        let by_problem = grouped(&main.matrix.versions, |version| &version.problem);
        let problems: Vec<_> = by_problem.par_iter().map(|attempts| problem_figures(attempts, choices.n)).collect();
        for measures in COMPARISONS {
            let rho = |sets: &[Vec<&ProblemFigures>]| {
                let pair = |&(model, papers): &(&str, PapersFigures)| {
                    Some((measures.0.of(model, &sets[0], papers)?, measures.1.of(model, &sets[0], papers)?))
                };
                spearman(&models.iter().filter_map(pair).collect_vec())
            };
            let rho = bootstrap_over_problems(&[&problems], resamples, choices.seed, rho);
            rows.push(RankingRow { benchmark: &main.name, measures, models: models.len(), rho });
        }
    }
    let table = TableBuilder::new("ranking.csv", &rows)
        .column("benchmark", |row| row.benchmark)
        .column("ours", |row| row.measures.0.name())
        .column("against", |row| row.measures.1.name())
        .column("models", |row| row.models)
        .estimate("rho", |row| row.rho);
    Ok(Answer { tables: vec![table.finish()], sentences: rows.iter().map(sentence).collect() })
}

fn problem_figures<'a>(attempts: &[&'a Version], n: usize) -> ProblemFigures<'a> {
    let cells = grouped(attempts.iter().copied(), |version| &version.model);
    cells.iter().map(|cell| (cell[0].model.as_str(), Figures::new(&Group::new(cell), n))).collect()
}

fn sentence(row: &RankingRow) -> String {
    let verdict = if row.rho.is_some_and(|rho| rho.lo > ALIKE) { "rank" } else { "are not shown to rank" };
    let (ours, against) = row.measures;
    format!(
        "{}: {} and {} {verdict} the models alike, with ρ = {}.",
        row.benchmark,
        ours.name(),
        against.name(),
        with_interval(row.rho)
    )
}
