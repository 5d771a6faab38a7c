//! What `--details` adds to the output of `run`, `evaluate` and `analyze`.

use itertools::Itertools;
use nxlab_stats::analysis::{Analysis, Cell};
use nxlab_stats::{Column, Estimate, Loss, MixedUnits, Version};

use super::prose::{aligned, counted, digits, interval, label, percent, percentage, rounded};
use super::{band_summary, benchmark_summary, makeup};

const LINE_WIDTH: usize = 100;
const MAX_CHARS: usize = 60;
const FIGURES: [&str; 7] = ["attempts", "dead rate", "λ (live)", "problems", "λ (all)", "variance", "catch rate"];

/// A field of the table of figures, which takes two lines.
struct TwoLines {
    value: String,
    interval: String,
}

/// Of the versions that have some count, how many there are and in how many it is above zero.
struct Incidence {
    measured: usize,
    affected: usize,
}

pub fn summary(analysis: &Analysis) -> String {
    let conclusions = [findings(analysis), band_summary::sentences(&analysis.capability)].concat();
    let figures = if analysis.matrix.is_of_a_benchmark() && analysis.choices.by.is_none() {
        [vec![benchmark_summary::table(analysis) + "\n"], wrapped(&benchmark_summary::legend(analysis))].concat()
    } else {
        figures(analysis)
    };
    let sections = [figures, wrapped(&makeup::sentences(analysis)), wrapped(&facts(analysis)), wrapped(&conclusions)];
    sections.iter().filter(|lines| !lines.is_empty()).map(|lines| lines.join("\n")).join("\n\n")
}

fn wrapped(sentences: &[String]) -> Vec<String> {
    let options = textwrap::Options::new(LINE_WIDTH).subsequent_indent("  ");
    sentences.iter().map(|sentence| textwrap::fill(sentence, &options)).collect()
}

/// The rows of the terminal's tables, with the columns that name them: the models, unless the user gave `--by`.
pub fn printed_groups<'a>(analysis: &'a Analysis) -> (&'a [Column], &'a [Cell<'a>]) {
    match analysis.choices.by {
        Some(_) => (&analysis.by, &analysis.cells),
        None => (&[Column::Model], &analysis.models),
    }
}

/// A table with a row for each model, or for each group that the user asked for, and how to read it.
fn figures(analysis: &Analysis) -> Vec<String> {
    let (by, cells) = printed_groups(analysis);
    let header = by.iter().map(|&column| analysis.matrix.name_of(column)).chain(FIGURES);
    let mut rows = vec![header.map(|name| label(name, MAX_CHARS)).collect()];
    for cell in cells {
        let (values, intervals) = fields(cell, by).into_iter().map(|field| (field.value, field.interval)).unzip();
        rows.push(values);
        rows.push(intervals);
    }
    let mut lines = vec![
        aligned(by.len(), rows) + "\n",
        "Under each figure is its 95% interval, for these problems.".to_owned(),
        "λ (live) covers only the problems with a live version, which flatters a weak model. Compare".to_owned(),
        "models on λ (all), where a dead version fails every input.".to_owned(),
    ];
    let n = analysis.choices.n;
    if cells.iter().any(|cell| cell.figures.voting.catch_rate.is_none()) {
        let versions = &analysis.matrix.versions;
        let reference = if versions.iter().all(|version| version.has_reference) { "" } else { "a reference, " };
        let outputs = if versions.iter().all(|version| version.has_outputs) { "" } else { "recorded outputs, " };
        lines.push(format!(
            "- is undefined. A catch rate needs {reference}{outputs}{n} live versions of one problem, and a lost vote."
        ));
    }
    if cells.iter().any(holds_by_construction) {
        lines.push(format!("* holds by construction: no input is failed by {n} or more versions."));
    }
    lines
}

/// The cell's labels, and then its [`FIGURES`].
fn fields(cell: &Cell, by: &[Column]) -> Vec<TwoLines> {
    let figures = &cell.figures;
    let mut catch_rate = TwoLines::of_estimate(figures.voting.catch_rate);
    if holds_by_construction(cell) {
        catch_rate.value.push('*');
    }
    let mut fields =
        by.iter().map(|&column| TwoLines::of_text(label(&cell.first().label(column), MAX_CHARS))).collect_vec();
    fields.extend([
        TwoLines::of_text(figures.attempts.to_string()),
        TwoLines::of_estimate(Some(figures.dead_rate)),
        TwoLines::of_estimate(figures.lambda),
        TwoLines::of_text(format!("{} of {}", figures.problems_measured, figures.problems)),
        TwoLines::of_estimate(figures.lambda_all),
        TwoLines::of_estimate(figures.variance),
        catch_rate,
    ]);
    fields
}

/// Whether the cell has a catch rate that could not have been other than it is.
fn holds_by_construction(cell: &Cell) -> bool {
    cell.figures.voting.catch_rate.is_some() && cell.figures.voting.never_silent_by_construction
}

impl TwoLines {
    fn of_text(value: String) -> Self {
        Self { value, interval: String::new() }
    }

    fn of_estimate(estimate: Option<Estimate>) -> Self {
        match estimate {
            Some(estimate) => Self { value: rounded(estimate.value), interval: interval(estimate) },
            None => Self::of_text("-".to_owned()),
        }
    }
}

impl Incidence {
    fn of(analysis: &Analysis, count: fn(&Version) -> Option<usize>) -> Self {
        let counts = analysis.matrix.versions.iter().filter_map(count);
        Self { measured: counts.clone().count(), affected: counts.filter(|&count| count > 0).count() }
    }
}

/// What the columns that a run adds to `versions.csv` show.
pub fn facts(analysis: &Analysis) -> Vec<String> {
    let mut lines = Vec::new();
    let Incidence { measured, affected } = Incidence::of(analysis, |version| version.checks_broken);
    if measured > 0 {
        lines.push(format!("Live versions that break a check of their target: {affected} of {measured}."));
    }
    let unanimous_shares = analysis.checked.iter().filter_map(|row| row.figures.unanimous_broken);
    let unanimous = unanimous_shares.filter(|&share| share > 0.0).count();
    if unanimous > 0 {
        lines.push(format!("Groups in which a check catches an answer that a whole unit agrees on: {unanimous}."));
    }
    let passed: usize = analysis.fuzzed.iter().map(|group| group.passed).sum();
    let fell: usize = analysis.fuzzed.iter().map(|group| group.fell).sum();
    if passed > 0 {
        lines.push(format!(
            "Versions that passed the battery and fell to the fuzzer: {fell} of {passed}. No λ counts that."
        ));
    }
    let Incidence { measured, affected } = Incidence::of(analysis, |version| version.divergences.get());
    if measured > 0 {
        lines.push(format!("Live versions that diverge between native and Wasm: {affected} of {measured}."));
    }
    let unstable = Incidence::of(analysis, |version| version.unstable.get()).affected;
    if unstable > 0 {
        lines.push(format!("Versions whose answers change with the order of calls: {unstable}."));
    }
    let backstopped = Incidence::of(analysis, |version| version.backstops.get()).affected;
    if backstopped > 0 {
        lines.push(format!("Versions with time-outs that a native backstop decided: {backstopped}."));
    }
    lines.extend(benchmark_summary::cut_short(analysis));
    lines
}

/// What the tests across groups of versions find.
pub fn findings(analysis: &Analysis) -> Vec<String> {
    let mut lines = Vec::from_iter(independence(analysis));
    lines.extend(fixed_units(analysis));
    let pooled = analysis.mixed.iter().filter(|row| row.problem.is_none() && row.contrast.is_some());
    // `silent` comes before `all_wrong`, which stands in only where there are no outputs.
    lines.extend(pooled.unique_by(|row| (row.across, row.n)).filter_map(mixed));
    lines.extend(stand_in(analysis));
    lines
}

fn independence(analysis: &Analysis) -> Option<String> {
    let outcomes = analysis.independence.iter().filter_map(|row| row.test.is_rejected());
    let tested = outcomes.clone().count();
    if tested == 0 {
        return None;
    }
    let rejected = outcomes.filter(|&is_rejected| is_rejected).count();
    Some(format!("Groups that fail together more than independent versions would: {rejected} of {tested} tested."))
}

fn fixed_units(analysis: &Analysis) -> Option<String> {
    let units = &analysis.units;
    if units.is_empty() {
        return None;
    }
    let voting = units.iter().filter(|row| row.unit.live >= 2).count();
    let pairs = units.iter().filter(|row| row.unit.live == 2).count();
    let mut line = format!("Fixed units that can vote: {voting} of {}.", units.len());
    if pairs > 0 {
        line += &format!(" With only two voters, so that a false alarm can't happen: {pairs}.");
    }
    Some(line)
}

fn mixed(row: &MixedUnits) -> Option<String> {
    let contrast = row.contrast.as_ref()?;
    let across = row.across.name();
    let n = row.n?;
    let problems = counted(contrast.problems, "problem");
    let [mixed, single, best] = [contrast.mixed, contrast.single, contrast.best_single].map(percentage);
    let loses = if row.loss == Loss::Silent { "agrees on a wrong answer for" } else { "is all wrong on" };
    let verdict = match contrast.favours_mixing().zip(contrast.p_value) {
        Some((true, p_value)) => format!("It beats the average {across} (p = {})", digits(p_value, 2)),
        Some((false, p_value)) => format!("It is not shown to beat the average {across} (p = {})", digits(p_value, 2)),
        None => "There is nothing to test".to_owned(),
    };
    let confound = row.confound.as_ref().map_or(String::new(), |confound| format!(", but {confound}"));
    Some(format!(
        "On {problems}, a unit of {n} different {across}s {loses} {mixed} of inputs, against {single} from one \
         {across} and {best} from the best. {verdict}{confound}."
    ))
}

fn stand_in(analysis: &Analysis) -> Vec<String> {
    let mut lines = Vec::new();
    let correlation = analysis.stand_in.rank_correlation;
    if let Some(rho) = correlation.estimate {
        lines.push(format!(
            "Over {} cells, disagreement follows λ with Spearman's ρ = {} ({}).",
            correlation.sample,
            rounded(rho.value),
            interval(rho)
        ));
    }
    let exposure = analysis.stand_in.exposed_by_cell;
    if let Some(share) = exposure.estimate {
        let defective = exposure.sample;
        let exposed = share.value * defective as f64;
        let share = percent(share);
        lines.push(format!(
            "Disagreement within a cell exposes {exposed:.0} of {defective} wrong versions, or {share}."
        ));
    }
    lines
}
