//! The tables, plot and summary of the study of what the gate costs. Only the work is the same on every machine.

use itertools::Itertools;
use nxlab_core::error::Result;
use nxlab_core::text::word;
use nxlab_gate::Mode;
use nxlab_report::prose::{aligned, counted, digits};
use nxlab_report::{Formats, Product, StudyFindings, Table, TableBuilder, study_files};

/// What one gate run took.
pub struct Timing {
    pub arm: String,
    pub mode: Mode,
    pub k: usize,
    pub corpus: usize,
    pub survivors: usize,
    pub calls: usize,
    pub seconds: f64,
}

/// One arm's runs with one K, from the smallest corpus up. There is at least one.
pub struct Curve<'a>(pub Vec<&'a Timing>);

/// The largest corpus that a mode checks within its time target.
#[derive(Debug, PartialEq)]
struct LargestCorpus {
    size: usize,
    /// Whether no larger one was seen to miss the target.
    is_a_lower_bound: bool,
}

impl<'a> Curve<'a> {
    /// A curve for each arm and each K.
    fn all(timings: &'a [Timing]) -> Vec<Self> {
        let mut curves = Vec::new();
        for arm in timings.iter().map(|run| &run.arm).unique() {
            for k in timings.iter().map(|run| run.k).unique() {
                curves.push(Self(timings.iter().filter(|run| run.arm == *arm && run.k == k).collect()));
            }
        }
        curves
    }

    /// The run that stands for the curve's arm, mode and K.
    fn first(&self) -> &'a Timing {
        self.0[0]
    }

    /// The slope between the two largest corpora.
    fn microseconds_per_check(&self) -> Option<f64> {
        let [.., smaller, larger] = self.0[..] else { return None };
        Some(1e6 * (larger.seconds - smaller.seconds) / (larger.corpus - smaller.corpus) as f64)
    }

    /// It is read off the line between two runs, and never beyond the last. There is none where even the smallest
    /// corpus misses the target.
    fn largest_corpus(&self) -> Option<LargestCorpus> {
        let target = self.first().mode.target_seconds();
        let runs_within = self.0.iter().take_while(|run| run.seconds <= target).count();
        let last = self.0[..runs_within].last()?;
        let Some(next) = self.0.get(runs_within) else {
            return Some(LargestCorpus { size: last.corpus, is_a_lower_bound: true });
        };
        let further = (next.corpus - last.corpus) as f64 * (target - last.seconds) / (next.seconds - last.seconds);
        Some(LargestCorpus { size: last.corpus + further as usize, is_a_lower_bound: false })
    }
}

pub fn product(timings: &[Timing], problem: &str, formats: &Formats) -> Result<Product> {
    let curves = Curve::all(timings);
    let work = labelled_runs("work.csv", timings)
        .column("survivors", |run| run.survivors)
        .column("calls", |run| run.calls)
        .finish();
    let seconds = labelled_runs("timings.csv", timings).column("seconds", |run| (run.seconds * 1e3).round() / 1e3);
    let all_tables = [work.clone(), seconds.finish(), budget_table(&curves)];
    let plots = Vec::from(super::plot::plot(&curves).files(problem, formats.plot_size)?);
    let findings = StudyFindings { answer: Vec::new(), findings: findings(timings) };
    let files = study_files("What the gate costs", findings, &all_tables, plots, formats)?;
    Ok(Product { tables: vec![work], files, summary: summary(&curves) })
}

fn labelled_runs<'a>(name: &str, timings: &'a [Timing]) -> TableBuilder<'a, Timing> {
    TableBuilder::new(name, timings)
        .column("arm", |run| &run.arm)
        .column("k", |run| run.k)
        .column("corpus", |run| run.corpus)
}

fn budget_table(curves: &[Curve]) -> Table {
    let to_tenths = |figure: f64| (figure * 10.0).round() / 10.0;
    TableBuilder::new("budget.csv", curves)
        .column("arm", |curve| &curve.first().arm)
        .column("mode", |curve| word(curve.first().mode))
        .column("k", |curve| curve.first().k)
        .column("target_seconds", |curve| curve.first().mode.target_seconds())
        .column("microseconds_per_check", |curve| curve.microseconds_per_check().map(to_tenths))
        .column("largest_corpus", |curve| Some(curve.largest_corpus()?.size))
        .column("is_a_lower_bound", |curve| Some(curve.largest_corpus()?.is_a_lower_bound.to_string()))
        .finish()
}

fn findings(timings: &[Timing]) -> Vec<String> {
    let mut findings = Vec::new();
    for arm in timings.iter().map(|run| &run.arm).unique() {
        let runs = timings.iter().filter(|run| run.arm == *arm);
        let Some(slowest) = runs.max_by(|a, b| a.seconds.total_cmp(&b.seconds)) else { continue };
        findings.push(format!(
            "In the arm {arm}, the slowest run took {} s, with {} and {}. The target is {} s.",
            digits(slowest.seconds, 2),
            counted(slowest.k, "candidate"),
            counted(slowest.corpus, "check"),
            slowest.mode.target_seconds(),
        ));
    }
    findings.push("Each time is from one run on one machine, so it has no interval.".to_owned());
    findings
}

fn summary(curves: &[Curve]) -> String {
    let mut header = vec!["arm".to_owned(), "K".to_owned()];
    header.extend(curves[0].0.iter().map(|run| run.corpus.to_string()));
    header.push("checks within the target".to_owned());
    let mut rows = vec![header];
    for curve in curves {
        let mut row = vec![curve.first().arm.clone(), curve.first().k.to_string()];
        row.extend(curve.0.iter().map(|run| digits(run.seconds, 2)));
        row.push(match curve.largest_corpus() {
            Some(LargestCorpus { size, is_a_lower_bound: true }) => format!("at least {size}"),
            Some(LargestCorpus { size, is_a_lower_bound: false }) => size.to_string(),
            None => "none".to_owned(),
        });
        rows.push(row);
    }
    format!("Seconds for one gate run, by the size of the corpus:\n\n{}", aligned(1, rows))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_largest_corpus_is_read_between_two_runs_and_never_beyond_them() {
        let figures = |seconds: [f64; 2]| {
            let run = |corpus, seconds| Timing {
                arm: String::new(),
                mode: Mode::Light,
                k: 1,
                corpus,
                survivors: 1,
                calls: 0,
                seconds,
            };
            let runs = [run(100, seconds[0]), run(1100, seconds[1])];
            let curve = Curve(runs.iter().collect());
            (curve.largest_corpus(), curve.microseconds_per_check())
        };
        assert_eq!(figures([10.0, 50.0]), (Some(LargestCorpus { size: 600, is_a_lower_bound: false }), Some(40_000.0)));
        assert_eq!(figures([10.0, 30.0]).0, Some(LargestCorpus { size: 1100, is_a_lower_bound: true }));
        assert_eq!(figures([31.0, 50.0]).0, None);
    }
}
