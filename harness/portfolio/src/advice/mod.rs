//! The portfolio as advice that a team lead can act on, and as JSON.

mod grounds;
mod practices;

use itertools::Itertools;
use nxlab_core::error::Result;
use nxlab_report::File;
use nxlab_report::prose::{aligned, counted, digits, interval, label};
use nxlab_stats::Estimate;
use serde::Serialize;

use crate::plots;
use crate::{Calibration, Choice, Inputs, Portfolio, Quantity, Scan, Source};

const WIDTH: usize = 100;
/// A practice that is chosen in fewer of the draws is a close call.
const FIRM: f64 = 0.75;
const BAR_WIDTH: f64 = 24.0;
const LEGEND: &str =
    "Each number is measured (m), given (g) or provisional (p). A result is as firm as its weakest input.";

#[derive(Serialize)]
pub struct Advice {
    #[serde(flatten)]
    pub portfolio: Portfolio,
    pub inputs: Inputs,
    pub scan: Option<Scan>,
    pub calibration: Option<Calibration>,
    pub notes: Vec<String>,
}

impl Advice {
    pub fn new(portfolio: Portfolio, inputs: Inputs, scan: Option<Scan>, calibration: Option<Calibration>) -> Self {
        let of_calibration = calibration.iter().flat_map(|it| grounds::beyond(it).into_iter().chain(it.notes.clone()));
        let notes = of_calibration.chain(scan.iter().flat_map(|scan| scan.notes.clone())).chain(inputs.notes.clone());
        Self { notes: notes.unique().collect(), portfolio, inputs, scan, calibration }
    }

    pub fn plots(&self, title: &str) -> Result<Vec<File>> {
        plots::all(&self.portfolio, title)
    }

    pub fn text(&self) -> String {
        let sections = [
            Some(paragraphs(self.advice(), "")),
            self.ranking(),
            Some(practices::section(self)),
            Some(practices::overlap(&self.portfolio)),
            Some(grounds::risks(self)),
            grounds::measurements(self),
            Some(paragraphs([LEGEND.to_owned()], "")),
        ];
        sections.into_iter().flatten().join("\n\n")
    }

    fn advice(&self) -> Vec<String> {
        let Portfolio { best, greedy, after_human_hours: charged, net_hours_range: [lo, hi], .. } = &self.portfolio;
        let (source, budget) = (best.source, hours_of(self.inputs.budget_hours));
        let money = self.inputs.rate.map(|rate| format!(", worth {:.0} at your rate", best.net_hours * rate.value));
        let mut lines = Vec::from_iter(self.calibration.iter().flat_map(grounds::beyond));
        if best.chosen.is_empty() {
            lines.push(self.why_nothing());
        } else {
            lines.extend([
                format!("Adopt {}{}.", listed(&best.chosen), if best.chosen.len() > 1 { ", in that order" } else { "" }),
                format!(
                    "Before human hours, that nets {}{}: it saves {}, and costs {} of generation and {} of setup. It takes {} of the {budget} of human judgment that you have.",
                    hours(best.net_hours, source),
                    money.unwrap_or_default(),
                    hours(best.benefit_hours, source),
                    hours(best.c_ai_hours, source),
                    hours(best.setup_hours, source),
                    hours(best.c_res_hours, source),
                ),
                format!("As the numbers vary over their intervals, it nets {} to {} in 95% of draws.", digits(*lo, 2), hours(*hi, source)),
                self.firmness(),
                match same(best, charged) {
                    true => format!("With the human hours charged too, it is still the best, and nets {}.", hours(charged.net_hours, source)),
                    false => format!("With the human hours charged too, the best is {}, for {}.", listed(&charged.chosen), hours(charged.net_hours, charged.source)),
                },
                match same(best, greedy) {
                    true => "Choosing greedily, by benefit per human hour, gives the same.".to_owned(),
                    false => format!("Choosing greedily, by benefit per human hour, gives {}, for {} less.", listed(&greedy.chosen), hours(best.net_hours - greedy.net_hours, source.max(greedy.source))),
                },
            ]);
        }
        let unproved = [("This", best), ("The best with human hours charged", charged)].into_iter();
        lines.extend(unproved.filter_map(|(what, choice)| {
            let ceiling = hours(choice.net_hours_at_most?, choice.source);
            Some(format!("{what} is approximate: the search was cut short. No portfolio nets more than {ceiling}."))
        }));
        lines.extend(self.portfolio.measured_share.map(|share| match share > 0.0 {
            true => format!("{} of the benefit rests on measured exposure and coverage. The hours that a fault costs are never measured.", percent(share)),
            false => "None of the benefit rests on measured exposure and coverage, so treat it as an informed guess.".to_owned(),
        }));
        lines
    }

    fn firmness(&self) -> String {
        let chosen = self.portfolio.practices.iter().filter(|verdict| verdict.chosen);
        let doubtful = chosen.filter(|verdict| verdict.chosen_share < FIRM);
        match &doubtful.map(|it| format!("{} ({})", it.id, percent(it.chosen_share))).collect_vec()[..] {
            [] => format!("Each stays chosen in at least {} of them.", percent(FIRM)),
            doubtful => format!("Close calls, by how often they stay chosen: {}.", listed(doubtful)),
        }
    }

    fn why_nothing(&self) -> String {
        let (portfolio, inputs) = (&self.portfolio, &self.inputs);
        let kept_out =
            portfolio.practices.iter().zip(&inputs.practices).filter(|(verdict, _)| verdict.kept_out_by_budget);
        match kept_out.min_by(|a, b| a.0.further_c_res_hours.total_cmp(&b.0.further_c_res_hours)) {
            Some((cheapest, own)) => format!(
                "Nothing that pays fits the budget of {}. The cheapest is {}, which takes {}{} for {} ({}). Raise `budget_hours`, or set `functions` to the part that matters most.",
                hours_of(inputs.budget_hours),
                cheapest.id,
                hours(cheapest.further_c_res_hours, own.c_res.source),
                if cheapest.further_c_res_hours > own.c_res.value { " with its prerequisites" } else { "" },
                counted(inputs.functions.value.ceil() as usize, "function"),
                mark(inputs.functions.source),
            ),
            None if portfolio.not_measured.len() == portfolio.failure_modes.len() => {
                "No advice: no risk is measured. Give `[signals]` or `[exposure]`, or pass --scan or --calibration."
                    .to_owned()
            }
            None => format!(
                "Adopt nothing: no practice that fits the budget saves more of the known risk than it costs.{}",
                match &portfolio.not_measured[..] {
                    [] => String::new(),
                    unknown => format!(" That leaves out what is not measured: {}.", listed(unknown)),
                }
            ),
        }
    }

    fn ranking(&self) -> Option<String> {
        let Portfolio { ranking, failure_modes, .. } = &self.portfolio;
        let most = ranking.iter().map(|rank| rank.added_hours).reduce(f64::max)?;
        let rows = ranking.iter().zip(1..).flat_map(|(rank, place)| {
            let modes = failure_modes.iter().zip(&rank.by_failure_mode).filter(|(_, added)| **added > 0.0);
            let modes = modes
                .sorted_by(|a, b| b.1.total_cmp(a.1))
                .map(|(mode, &added)| (format!("     {}", mode.id), added, "░"));
            [(format!("{place}. {}", rank.id), rank.added_hours, "█")].into_iter().chain(modes).map(
                |(name, added, ink)| {
                    vec![name, ink.repeat((BAR_WIDTH * added / most).ceil() as usize), figure(added, rank.source)]
                },
            )
        });
        Some(format!("What each adds to those before it, in hours\n{}", indented(&aligned(2, rows))))
    }
}

fn same(a: &Choice, b: &Choice) -> bool {
    a.chosen.iter().sorted().eq(b.chosen.iter().sorted())
}

fn listed(names: &[String]) -> String {
    match names {
        [] => "nothing".to_owned(),
        [only] => label(only, 100),
        [first @ .., last] => {
            format!("{} and {}", first.iter().map(|name| label(name, 100)).join(", "), label(last, 100))
        }
    }
}

pub fn mark(source: Source) -> &'static str {
    match source {
        Source::Measured => "m",
        Source::Given => "g",
        Source::Provisional => "p",
    }
}

fn figure(value: f64, source: Source) -> String {
    format!("{} {}", digits(value, 3), mark(source))
}

fn hours(value: f64, source: Source) -> String {
    format!("{} h ({})", digits(value, 3), mark(source))
}

fn hours_of(quantity: Quantity) -> String {
    hours(quantity.value, quantity.source)
}

/// With its interval, if it has one.
fn ranged(Quantity { value, interval: ends, source }: Quantity) -> String {
    let ends = ends.map(|[lo, hi]| format!(" ({})", interval(Estimate { value, lo, hi })));
    format!("{}{} {}", digits(value, 3), ends.unwrap_or_default(), mark(source))
}

/// Never rounded to all or none.
fn percent(share: f64) -> String {
    match (100.0 * share).round() {
        0.0 if share > 0.0 => "<1%".to_owned(),
        100.0 if share < 1.0 - 1e-9 => ">99%".to_owned(),
        whole => format!("{whole}%"),
    }
}

fn paragraphs(lines: impl IntoIterator<Item = String>, indent: &str) -> String {
    let hanging = format!("{indent}  ");
    let options = textwrap::Options::new(WIDTH).initial_indent(indent).subsequent_indent(&hanging);
    let options = options.word_splitter(textwrap::WordSplitter::NoHyphenation);
    // A number stays on one line with its unit and mark.
    let filled =
        |line: String| textwrap::fill(&line.replace(" h (", "\u{a0}h\u{a0}("), &options).replace('\u{a0}', " ");
    lines.into_iter().map(filled).join("\n")
}

fn indented(table: &str) -> String {
    textwrap::indent(table, "  ")
}
