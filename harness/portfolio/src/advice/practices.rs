//! What each practice adds, its bucket with the reason, and how the practices overlap.

use itertools::Itertools;
use nxlab_core::text::word;
use nxlab_report::prose::counted;

use super::Advice;
use super::brief::{definition, first_step};
use super::wording::{
    eigenvalues, figure, figure_of, figure_with_interval, header, hours, hours_of, listed, mark, paragraphs, percent,
    table,
};
use crate::inputs::PracticeInputs;
use crate::portfolio::{Bucket, PracticeVerdict, SolvedPortfolio};
use crate::sensitivity::DRAWS;
use crate::{Calibration, QuantitySource, SourcedNumber};

/// From this cosine on, one practice is called redundant with another.
const REDUNDANT: f64 = 0.8;
const BAR_WIDTH: f64 = 24.0;

/// A bar chart of the chosen practices, and of their failure modes. Returns `None` where nothing is chosen.
pub fn ranking(portfolio: &SolvedPortfolio) -> Option<String> {
    let max_hours = portfolio.ranking.iter().map(|ranked| ranked.added_hours).reduce(f64::max)?;
    let mut rows = Vec::new();
    for (place, ranked) in (1..).zip(&portfolio.ranking) {
        let row = |name: String, hours: f64, block: &str| {
            let bar = block.repeat((BAR_WIDTH * hours / max_hours).ceil() as usize);
            vec![name, bar, figure(hours, ranked.source)]
        };
        rows.push(row(format!("{place}. {}", ranked.id), ranked.added_hours, "█"));
        let by_mode = portfolio.failure_modes.iter().zip(&ranked.by_failure_mode);
        for (mode, &hours) in by_mode.sorted_by(|(_, a), (_, b)| b.total_cmp(a)) {
            if hours > 0.0 {
                rows.push(row(format!("     {}", mode.id), hours, "░"));
            }
        }
    }
    Some(format!("What each adds to those before it, in hours\n{}", table(2, rows)))
}

/// A table of every practice, and then the reasons. The chosen practices come first, in order of rank.
pub fn verdicts(advice: &Advice, portfolio: &SolvedPortfolio) -> String {
    let rank = |verdict: &PracticeVerdict| portfolio.after_human_hours.chosen.iter().position(|id| *id == verdict.id);
    let practices = portfolio.practices.iter().zip(&advice.inputs.practices);
    let mut rows = vec![header(&["practice", "bucket", "alone", "h0", "marginal", "c_ai", "c_res", "chosen in"])];
    let mut reasons = Vec::new();
    for (verdict, practice) in practices.sorted_by_key(|(verdict, _)| rank(verdict).unwrap_or(usize::MAX)) {
        rows.push(verdict_row(verdict, practice, portfolio.catalogue_source));
        let mut reason = reason(verdict, practice.cost());
        if let Some(calibration) = &advice.calibration
            && verdict.id == "n-version"
        {
            reason += &revealed_variance(calibration);
        }
        let about = [Some(definition(practice)), first_step(practice), Some(reason)];
        reasons.push(about.into_iter().flatten().join(" "));
    }
    let key = paragraphs([table_key(portfolio.approximate_draws)], "  ");
    format!(
        "Every practice, in hours\n{}\n{key}\n\nWhat each is, and why it is advised or not\n{}",
        table(2, rows),
        paragraphs(reasons, "  ")
    )
}

fn verdict_row(verdict: &PracticeVerdict, practice: &PracticeInputs, catalogue_source: QuantitySource) -> Vec<String> {
    vec![
        format!("{} {}", if verdict.chosen { "*" } else { " " }, verdict.id),
        if is_only_a_prerequisite(verdict) { "prerequisite".to_owned() } else { word(verdict.bucket) },
        figure(verdict.standalone_hours, verdict.source),
        figure_of(practice.h0),
        figure(verdict.marginal_hours, verdict.source),
        figure_of(practice.c_ai),
        figure_of(practice.c_res),
        format!("{} {}", percent(verdict.chosen_share), mark(catalogue_source)),
    ]
}

fn table_key(approximate_draws: usize) -> String {
    let approximate = match approximate_draws {
        0 => String::new(),
        draws => format!(", {draws} of them solved approximately"),
    };
    format!(
        "* is advised. Alone is what a practice saves by itself, and marginal what it saves beside the advised ones. h0 \
         is what it cost before generation was cheap. It now costs c_ai to generate, and c_res of people's time. \
         \"Chosen in\" is of {DRAWS} trials, with the numbers varied over their intervals or by ±50%{approximate}."
    )
}

fn revealed_variance(calibration: &Calibration) -> String {
    match calibration.variance {
        Some(variance) => {
            format!(" It also reveals the generator's variance, which is {}.", figure_with_interval(variance))
        }
        None => " The generator's variance, which it would reveal, is not measured.".to_owned(),
    }
}

/// Whether it is advised for another practice's sake alone.
fn is_only_a_prerequisite(verdict: &PracticeVerdict) -> bool {
    verdict.chosen && !pays(verdict) && !verdict.needed_by.is_empty()
}

fn pays(verdict: &PracticeVerdict) -> bool {
    matches!(verdict.bucket, Bucket::Revived | Bucket::AlwaysWorth)
}

fn reason(verdict: &PracticeVerdict, cost: SourcedNumber) -> String {
    let benefit = hours(verdict.marginal_hours, verdict.source);
    if is_only_a_prerequisite(verdict) {
        return format!("It adds only {benefit}, but is a prerequisite of {}.", listed(&verdict.needed_by));
    }
    let opening = match verdict.bucket {
        Bucket::Revived => "is revived: it never repaid its old cost, and now",
        Bucket::AlwaysWorth => "is always worth it: it repaid its old cost, and",
        Bucket::StillDead if verdict.standalone_hours > cost.value => {
            "is still dead: it never repaid its old cost. Alone it would pay now, but beside the others it"
        }
        Bucket::StillDead => "is still dead: it never repaid its old cost, and now",
        Bucket::Redundant => "is redundant: alone it repaid its old cost, but beside the others it",
    };
    let only = if pays(verdict) { "" } else { "only " };
    let exception = if pays(verdict) && !verdict.chosen { why_left_out(verdict) } else { String::new() };
    format!("It {opening} adds {only}{benefit} for {}.{exception}", hours_of(cost))
}

fn why_left_out(verdict: &PracticeVerdict) -> String {
    if verdict.kept_out_by_budget {
        " Only the budget keeps it out.".to_owned()
    } else if !verdict.lacks.is_empty() {
        format!(" That doesn't also pay for {}.", listed(&verdict.lacks))
    } else {
        String::new()
    }
}

pub fn overlap(portfolio: &SolvedPortfolio) -> String {
    let overlap = &portfolio.overlap;
    let (Some(rank), Some(spanned_share)) = (overlap.effective_rank, overlap.spanned_share) else {
        return "Overlap\n  Undefined, since no practice covers any known risk.".to_owned();
    };
    let mut lines = vec![format!(
        "What the practices cover has {}, and {} {} {} of it. The eigenvalues are {}.",
        counted(rank, "effective dimension"),
        listed(&overlap.spanning),
        if rank == 1 { "spans" } else { "span" },
        percent(spanned_share),
        eigenvalues(overlap),
    )];
    lines.extend((0..portfolio.practices.len()).filter_map(|practice| redundancy(practice, portfolio)));
    let heading = format!("Overlap, by the cosine of what two practices cover ({})", mark(portfolio.catalogue_source));
    format!("{heading}\n{}", paragraphs(lines, "  "))
}

/// Compares a practice with the chosen ones that rank before it, and names the nearest if that makes it redundant.
fn redundancy(practice: usize, portfolio: &SolvedPortfolio) -> Option<String> {
    let id = &portfolio.practices[practice].id;
    let cosine_with = |other_id: &String| {
        let other = portfolio.practices.iter().position(|verdict| verdict.id == *other_id)?;
        portfolio.overlap.cosines[practice][other]
    };
    let ranked_before = portfolio.after_human_hours.chosen.iter().take_while(|&other_id| other_id != id);
    let (nearest_id, cosine) = ranked_before
        .filter_map(|other_id| Some((other_id, cosine_with(other_id)?)))
        .max_by(|(_, a), (_, b)| a.total_cmp(b))?;
    (cosine >= REDUNDANT).then(|| format!("{id} is {} redundant with {nearest_id}.", percent(cosine)))
}
