//! Each practice's bucket with its reason, and how the practices overlap.

use itertools::Itertools;
use nxlab_core::text::word;
use nxlab_report::prose::{aligned, counted, digits};

use super::{Advice, figure, hours, indented, listed, mark, paragraphs, percent, ranged};
use crate::{Bucket, DRAWS, Portfolio, Source, Verdict};

/// A cosine from which one practice is called redundant with another.
const REDUNDANT: f64 = 0.8;

pub fn section(advice: &Advice) -> String {
    let portfolio = &advice.portfolio;
    let place = |verdict: &Verdict| portfolio.best.chosen.iter().position(|id| *id == verdict.id).unwrap_or(usize::MAX);
    let all = portfolio.practices.iter().zip(&advice.inputs.practices).sorted_by_key(|(verdict, _)| place(verdict));
    let header =
        ["practice", "bucket", "alone", "h0", "marginal", "c_ai", "c_res", "chosen in"].map(str::to_owned).to_vec();
    let rows = all.clone().map(|(verdict, own)| {
        vec![
            format!("{} {}", if verdict.chosen { "*" } else { " " }, verdict.id),
            word(verdict.bucket),
            figure(verdict.standalone_hours, verdict.source),
            figure(own.h0.value, own.h0.source),
            figure(verdict.marginal_hours, verdict.source),
            figure(own.c_ai.value, own.c_ai.source),
            figure(own.c_res.value, own.c_res.source),
            format!("{} {}", percent(verdict.chosen_share), mark(portfolio.catalogue_source)),
        ]
    });
    let reasons = all.map(|(verdict, own)| {
        let variance =
            advice.calibration.as_ref().filter(|_| verdict.id == "n-version").map(|run| match run.variance {
                Some(variance) => format!(" It also reveals the generator's variance, which is {}.", ranged(variance)),
                None => " The generator's variance, which it would reveal, is not measured.".to_owned(),
            });
        let cost = (own.c_ai.value + own.c_res.value, own.c_ai.source.max(own.c_res.source));
        reason(verdict, cost, portfolio) + &variance.unwrap_or_default()
    });
    let approximate = Some(portfolio.approximate_draws)
        .filter(|&draws| draws > 0)
        .map(|draws| format!(", {draws} of them solved approximately"));
    let key = format!(
        "* is chosen. h0 is what it cost before generation was cheap. \"Chosen in\" is of {DRAWS} draws of the numbers over their intervals, or ±50%{}.",
        approximate.unwrap_or_default()
    );
    let table = indented(&aligned(2, [header].into_iter().chain(rows)));
    format!("Every practice, in hours\n{table}\n{}\n\nWhy\n{}", paragraphs([key], "  "), paragraphs(reasons, "  "))
}

fn reason(verdict: &Verdict, (cost, source): (f64, Source), portfolio: &Portfolio) -> String {
    let (past, pays) = match verdict.bucket {
        Bucket::Revived => ("is revived: it never repaid its old cost, and now", true),
        Bucket::AlwaysWorth => ("is always worth it: it repaid its old cost, and", true),
        Bucket::StillDead if verdict.standalone_hours > cost => {
            ("is still dead: it never repaid its old cost. Alone it would pay now, but beside the others it", false)
        }
        Bucket::StillDead => ("is still dead: it never repaid its old cost, and now", false),
        Bucket::Redundant => ("is redundant: alone it repaid its old cost, but beside the others it", false),
    };
    let choice = match (verdict.chosen, pays) {
        (true, true) => String::new(),
        (true, false) if !verdict.needed_by.is_empty() => {
            format!(" It is chosen as a prerequisite of {}.", listed(&verdict.needed_by))
        }
        (true, false) if portfolio.after_human_hours.chosen.contains(&verdict.id) => {
            " It does belong to the best portfolio with human hours charged.".to_owned()
        }
        (true, false) => " It is chosen only because budgeted hours count as free.".to_owned(),
        (false, true) if verdict.kept_out_by_budget => " Only the budget keeps it out.".to_owned(),
        (false, true) if !verdict.lacks.is_empty() => format!(" That doesn't also pay for {}.", listed(&verdict.lacks)),
        (false, _) => String::new(),
    };
    let (adds, costs) = (hours(verdict.marginal_hours, verdict.source), hours(cost, source));
    format!("{} {past} adds {}{adds} for {costs}.{choice}", verdict.id, if pays { "" } else { "only " })
}

pub fn overlap(portfolio: &Portfolio) -> String {
    let (overlap, practices) = (&portfolio.overlap, &portfolio.practices);
    let Some((rank, spanned)) = overlap.effective_rank.zip(overlap.spanned_share) else {
        return "Overlap\n  Undefined, since no practice covers any known risk.".to_owned();
    };
    let eigenvalues =
        overlap.eigenvalues.iter().filter(|&&value| value > 0.0).map(|&value| digits(value, 2)).join(", ");
    let span = format!(
        "What the practices cover has {}, and {} {} {} of it. The eigenvalues are {eigenvalues}.",
        counted(rank, "effective dimension"),
        listed(&overlap.spanning),
        if rank == 1 { "spans" } else { "span" },
        percent(spanned),
    );
    let ranked =
        portfolio.best.chosen.iter().filter_map(|id| practices.iter().position(|it| it.id == *id)).collect_vec();
    let redundancies = (0..practices.len()).filter_map(|at| {
        let cosines = ranked
            .iter()
            .take_while(|&&other| other != at)
            .filter_map(|&other| Some((other, overlap.cosines[at][other]?)));
        let (other, cosine) = cosines.max_by(|a, b| a.1.total_cmp(&b.1)).filter(|(_, cosine)| *cosine >= REDUNDANT)?;
        Some(format!("{} is {} redundant with {}.", practices[at].id, percent(cosine), practices[other].id))
    });
    let heading = format!("Overlap, by the cosine of what two practices cover ({})", mark(portfolio.catalogue_source));
    format!("{heading}\n{}", paragraphs([span].into_iter().chain(redundancies), "  "))
}
