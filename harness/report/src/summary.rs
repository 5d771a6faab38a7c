//! What `run` and `analyze` print.

use itertools::Itertools;
use nxlab_stats::analysis::{Analysis, Cell};
use nxlab_stats::{Estimate, Finding, Loss, MixedUnits};

use super::makeup;
use super::prose::{self, aligned, counted, digits, interval, label, percent, percentage, rounded};

const LINE_WIDTH: usize = 100;

pub fn summary(study: &Analysis) -> String {
    let wrap = |line: &String| textwrap::fill(line, textwrap::Options::new(LINE_WIDTH).subsequent_indent("  "));
    let findings = [findings(study), prose::bands(study), prose::caveats(study)].concat();
    let makeup = makeup::sentences(study).iter().map(wrap).collect();
    let sections = [figures(study), makeup, facts(study), findings.iter().map(wrap).collect()];
    sections.iter().filter(|lines| !lines.is_empty()).map(|lines| lines.join("\n")).join("\n\n")
}

/// A row for each model, or for each group that the user asked for.
fn figures(study: &Analysis) -> Vec<String> {
    let (by, cells) =
        if study.choices.by.is_some() { (&study.by[..], &study.cells) } else { (&["model"][..], &study.models) };
    let is_starred =
        |cell: &Cell| cell.figures.voting.catch_rate.is_some() && cell.figures.voting.never_silent_by_construction;
    let lines = |cell @ Cell { figures, .. }: &Cell| {
        let both = |figure: Option<Estimate>| {
            figure.map_or(("-".into(), String::new()), |it| (rounded(it.value), interval(it)))
        };
        let alone = |text: String| (text, String::new());
        let (catch_rate, catch_interval) = both(figures.voting.catch_rate);
        let fields = by.iter().map(|column| alone(label(study.label(column, cell), 60))).chain([
            alone(figures.attempts.to_string()),
            both(Some(figures.dead_rate)),
            both(figures.lambda),
            alone(format!("{} of {}", figures.problems_measured, figures.problems)),
            both(figures.lambda_all),
            both(figures.variance),
            (catch_rate + if is_starred(cell) { "*" } else { "" }, catch_interval),
        ]);
        <[Vec<String>; 2]>::from(fields.unzip())
    };
    let header =
        by.iter().chain(&["attempts", "dead rate", "λ (live)", "problems", "λ (all)", "variance", "catch rate"]);
    let header = header.map(|name| label(name, 60)).collect();
    let n = study.choices.n;
    let has_outputs = study.matrix.versions.iter().all(|entry| entry.has_outputs);
    let has_references = study.matrix.versions.iter().all(|entry| entry.has_reference);
    let needs = [(has_references, "a reference, "), (has_outputs, "recorded outputs, ")];
    let needs: String = needs.into_iter().filter(|(is_met, _)| !is_met).map(|(_, need)| need).collect();
    let lines = [
        Some(aligned(by.len(), [header].into_iter().chain(cells.iter().flat_map(lines))) + "\n"),
        Some("Under each figure is its 95% interval, for these problems.".to_owned()),
        Some("λ (live) covers only the problems with a live version, which flatters a weak model. Compare".to_owned()),
        Some("models on λ (all), where a dead version fails every input.".to_owned()),
        cells.iter().any(|cell| cell.figures.voting.catch_rate.is_none()).then(|| {
            format!("- is undefined. A catch rate needs {needs}{n} live versions of one problem, and a lost vote.")
        }),
        cells
            .iter()
            .any(is_starred)
            .then(|| format!("* holds by construction: no input is failed by {n} or more versions.")),
    ];
    lines.into_iter().flatten().collect()
}

/// From the columns that a run adds to `versions.csv`.
pub fn facts(study: &Analysis) -> Vec<String> {
    let matrix = study.matrix;
    let counts = |column| matrix.versions.iter().filter_map(move |entry| matrix.count(column, entry));
    let with_any = |column| counts(column).filter(|&count| count > 0).count();
    let (compared, diverging) = (counts("divergences").count(), with_any("divergences"));
    let (unstable, backstopped) = (with_any("unstable"), with_any("backstops"));
    let (checked, breaking) = (counts("checks_broken").count(), with_any("checks_broken"));
    let unanimous =
        study.checked.iter().filter(|(_, it, _)| it.unanimous_broken.is_some_and(|share| share > 0.0)).count();
    let (passed, fell) = study.fuzzed.iter().fold((0, 0), |(passed, fell), it| (passed + it.passed, fell + it.fell));
    let lines = [
        (checked > 0).then(|| format!("Live versions that break a check of their target: {breaking} of {checked}.")),
        (unanimous > 0)
            .then(|| format!("Groups in which a check catches an answer that a whole unit agrees on: {unanimous}.")),
        (passed > 0).then(|| {
            format!("Versions that passed the battery and fell to the fuzzer: {fell} of {passed}. No λ counts that.")
        }),
        (compared > 0)
            .then(|| format!("Live versions that diverge between native and Wasm: {diverging} of {compared}.")),
        (unstable > 0).then(|| format!("Versions whose answers change with the order of calls: {unstable}.")),
        (backstopped > 0).then(|| format!("Versions with time-outs that a native backstop decided: {backstopped}.")),
    ];
    lines.into_iter().flatten().collect()
}

/// What the tests across groups of versions find.
pub fn findings(study: &Analysis) -> Vec<String> {
    let mut lines = Vec::from_iter(independence(study));
    lines.extend(fixed_units(study));
    let pooled = study.mixed.iter().filter(|row| row.problem.is_none() && row.contrast.is_some());
    // `silent` comes before `all_wrong`, which stands in only where there are no outputs.
    lines.extend(pooled.unique_by(|row| (row.across, row.n)).filter_map(mixed));
    lines.extend(stand_in(study));
    lines
}

fn independence(study: &Analysis) -> Option<String> {
    let tested = study.independence.iter().filter_map(|(_, test)| test.is_rejected()).collect_vec();
    let rejected = tested.iter().filter(|&&is_rejected| is_rejected).count();
    (!tested.is_empty()).then(|| {
        format!(
            "Groups that fail together more than independent versions would: {rejected} of {} tested.",
            tested.len()
        )
    })
}

fn fixed_units(study: &Analysis) -> Option<String> {
    let with = |live: fn(usize) -> bool| study.units.iter().filter(|(_, unit)| live(unit.live)).count();
    let (all, voting, pairs) = (study.units.len(), with(|live| live >= 2), with(|live| live == 2));
    let caveat = format!(" With only two voters, so that a false alarm can't happen: {pairs}.");
    (all > 0).then(|| format!("Fixed units that can vote: {voting} of {all}.{}", if pairs > 0 { &caveat } else { "" }))
}

fn mixed(row: &MixedUnits) -> Option<String> {
    let contrast = row.contrast.as_ref()?;
    let (across, n, problems) = (row.across, row.n?, counted(contrast.problems, "problem"));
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

fn stand_in(study: &Analysis) -> impl Iterator<Item = String> {
    let found = |finding: Finding| Some((finding.estimate?, finding.sample));
    let ranks = found(study.stand_in.rank_correlation).map(|(rho, cells)| {
        let (value, interval) = (rounded(rho.value), interval(rho));
        format!("Over {cells} cells, disagreement follows λ with Spearman's ρ = {value} ({interval}).")
    });
    let exposes = found(study.stand_in.exposed_by_cell).map(|(share, versions)| {
        let (exposed, share) = (share.value * versions as f64, percent(share));
        format!("Disagreement within a cell exposes {exposed:.0} of {versions} defective versions, or {share}.")
    });
    ranks.into_iter().chain(exposes)
}
