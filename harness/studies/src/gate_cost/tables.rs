//! The tables, plot and summary of the study of what the gate costs. Only the work is the same on every machine.

use itertools::Itertools;
use nxlab_core::error::Result;
use nxlab_core::text::word;
use nxlab_gate::Mode;
use nxlab_report::Builder;
use nxlab_report::prose::{aligned, counted, digits};
use nxlab_report::{Formats, Product, study_files};

/// One gate run.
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

impl Curve<'_> {
    /// Between the two largest corpora.
    fn microseconds_per_check(&self) -> Option<f64> {
        let [.., smaller, larger] = self.0[..] else { return None };
        Some(1e6 * (larger.seconds - smaller.seconds) / (larger.corpus - smaller.corpus) as f64)
    }

    /// The largest corpus within the mode's time target, and whether a larger one was seen to miss it. It is read off
    /// the line between two runs, and never beyond the last. `None` where even the smallest misses.
    fn room(&self) -> Option<(usize, bool)> {
        let target = self.0[0].mode.target_seconds();
        let within = self.0.iter().take_while(|run| run.seconds <= target).count();
        let last = self.0[within.checked_sub(1)?];
        let further = |next: &&Timing| {
            (next.corpus - last.corpus) as f64 * (target - last.seconds) / (next.seconds - last.seconds)
        };
        Some(self.0.get(within).map_or((last.corpus, false), |next| (last.corpus + further(next) as usize, true)))
    }
}

pub fn product(timings: &[Timing], problem: &str, formats: &Formats) -> Result<Product> {
    let labelled = |name| {
        Builder::new(name, timings).column("arm", |it| &it.arm).column("k", |it| it.k).column("corpus", |it| it.corpus)
    };
    let work = labelled("work.csv").column("survivors", |it| it.survivors).column("calls", |it| it.calls).finish();
    let seconds = labelled("timings.csv").column("seconds", |it| (it.seconds * 1e3).round() / 1e3).finish();
    let keys = timings
        .iter()
        .map(|it| &it.arm)
        .unique()
        .cartesian_product(timings.iter().map(|it| it.k).unique().collect_vec());
    let curves =
        keys.map(|(arm, k)| Curve(timings.iter().filter(|it| it.arm == *arm && it.k == k).collect())).collect_vec();
    let budget = Builder::new("budget.csv", &curves)
        .column("arm", |curve| &curve.0[0].arm)
        .column("mode", |curve| word(curve.0[0].mode))
        .column("k", |curve| curve.0[0].k)
        .column("target_seconds", |curve| curve.0[0].mode.target_seconds())
        .column("microseconds_per_check", |curve| curve.microseconds_per_check().map(|it| (it * 10.0).round() / 10.0))
        .column("largest_corpus", |curve| curve.room().map(|(size, _)| size))
        .column("is_a_lower_bound", |curve| curve.room().map(|(_, is_reached)| (!is_reached).to_string()))
        .finish();
    let plots = Vec::from(crate::gate_plots::cost(&curves).files(problem, formats.plot_size)?);
    let files =
        study_files("What the gate costs", findings(timings), &[work.clone(), seconds, budget], plots, formats)?;
    Ok(Product { tables: vec![work], files, summary: summary(&curves) })
}

fn findings(timings: &[Timing]) -> Vec<String> {
    let slowest = |arm: &String| {
        let run = timings.iter().filter(|it| it.arm == *arm).max_by(|a, b| a.seconds.total_cmp(&b.seconds))?;
        let (seconds, target) = (digits(run.seconds, 2), run.mode.target_seconds());
        let (candidates, checks) = (counted(run.k, "candidate"), counted(run.corpus, "check"));
        Some(format!(
            "In the arm {arm}, the slowest run took {seconds} s, with {candidates} and {checks}. The target is {target} s."
        ))
    };
    let caution = "Each time is from one run on one machine, so it has no interval.".to_owned();
    timings.iter().map(|it| &it.arm).unique().filter_map(slowest).chain([caution]).collect()
}

fn summary(curves: &[Curve]) -> String {
    let sizes = curves[0].0.iter().map(|run| run.corpus.to_string());
    let head =
        ["arm".to_owned(), "K".to_owned()].into_iter().chain(sizes).chain(["checks within the target".to_owned()]);
    let row = |curve: &Curve| {
        let room = curve.room().map_or("none".to_owned(), |(size, is_reached)| {
            format!("{}{size}", if is_reached { "" } else { "at least " })
        });
        let seconds = curve.0.iter().map(|run| digits(run.seconds, 2));
        [curve.0[0].arm.clone(), curve.0[0].k.to_string()].into_iter().chain(seconds).chain([room]).collect()
    };
    format!(
        "Seconds for one gate run, by the size of the corpus:\n\n{}",
        aligned(1, [head.collect()].into_iter().chain(curves.iter().map(row)))
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_room_is_read_between_two_runs_and_never_beyond_them() {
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
            (curve.room(), curve.microseconds_per_check())
        };
        assert_eq!(figures([10.0, 50.0]), (Some((600, true)), Some(40_000.0)));
        assert_eq!(figures([10.0, 30.0]).0, Some((1100, false)));
        assert_eq!(figures([31.0, 50.0]).0, None);
    }
}
