//! The advice itself: what to adopt, how to start, and how sure that is.

use itertools::Itertools;
use nxlab_report::prose::{counted, label};

use super::Advice;
use super::wording::{hours, hours_of, listed, mark, paragraphs, percent};
use crate::inputs::{PortfolioInputs, PracticeInputs};
use crate::portfolio::{PracticeChoice, PracticeVerdict, RankedPractice, SolvedPortfolio};

/// A practice that is chosen in less than this share of the draws is a close call.
const FIRM: f64 = 0.75;
const MAX_CHARS: usize = 300;

pub fn sections(advice: &Advice, portfolio: &SolvedPortfolio) -> Vec<String> {
    let best = &portfolio.after_human_hours;
    let mut opening = Vec::from_iter(advice.beyond_model());
    if best.chosen.is_empty() {
        opening.push(why_nothing(advice, portfolio));
        opening.extend(if_approximate(best));
        return vec![paragraphs(opening, "")];
    }
    let order = if best.chosen.len() > 1 { ", in that order" } else { "" };
    opening.push(format!("Adopt {}{order}.", listed(&best.chosen)));

    let steps = (1..).zip(&portfolio.ranking).map(|(place, ranked)| step(place, ranked, &advice.inputs, portfolio));
    let mut closing = vec![what_it_nets(advice, best), firmness(portfolio)];
    closing.extend(portfolio.measured_share.map(how_much_is_measured));
    closing.extend(if_approximate(best));
    closing.extend(kept_out_by_budget(portfolio));
    vec![paragraphs(opening, ""), steps.collect_vec().join("\n"), paragraphs(closing, "")]
}

/// Such as "n-version: having a function written several times".
pub fn definition(practice: &PracticeInputs) -> String {
    match &practice.what {
        Some(what) => format!("{}: {}.", practice.id, sentence_part(what)),
        None => format!("{}: the catalogue doesn't say what this is.", practice.id),
    }
}

pub fn first_step(practice: &PracticeInputs) -> Option<String> {
    Some(format!("First step: {}.", sentence_part(practice.first_step.as_ref()?)))
}

fn sentence_part(text: &str) -> String {
    label(text.trim().trim_end_matches('.'), MAX_CHARS)
}

/// One practice to adopt: what it is, its first step, and why.
fn step(place: usize, ranked: &RankedPractice, inputs: &PortfolioInputs, portfolio: &SolvedPortfolio) -> String {
    let index = inputs.practices.iter().position(|practice| practice.id == ranked.id).expect("it is in the catalogue");
    let practice = &inputs.practices[index];
    let mut lines = Vec::from_iter(first_step(practice));
    lines.push(why(ranked, practice, &portfolio.practices[index], inputs));
    format!("{}\n{}", paragraphs([format!("{place}. {}", definition(practice))], ""), paragraphs(lines, "   "))
}

fn why(
    ranked: &RankedPractice,
    practice: &PracticeInputs,
    verdict: &PracticeVerdict,
    inputs: &PortfolioInputs,
) -> String {
    let cost = hours_of(practice.cost());
    let mut text = format!("It costs {cost}, and saves {}", hours(ranked.added_hours, ranked.source));
    let by_mode = inputs.failure_modes.iter().zip(&ranked.by_failure_mode);
    if let Some((mode, _)) = by_mode.filter(|(_, hours)| **hours > 0.0).max_by(|(_, a), (_, b)| a.total_cmp(b)) {
        text += &format!(", above all on {}", sentence_part(mode.what.as_ref().unwrap_or(&mode.id)));
    }
    if !verdict.needed_by.is_empty() {
        text += &format!(". It is a prerequisite of {}", listed(&verdict.needed_by));
    }
    text + "."
}

fn what_it_nets(advice: &Advice, best: &PracticeChoice) -> String {
    let inputs = &advice.inputs;
    let functions =
        format!("{} ({})", counted(inputs.functions.value.ceil() as usize, "function"), mark(inputs.functions.source));
    let mut text = format!("For {functions}, that saves {} more than it costs", hours(best.net_hours, best.source));
    if let Some(rate) = inputs.rate {
        text += &format!(", worth {:.0} at your rate", best.net_hours * rate.value);
    }
    text += &format!(". It takes {} of people's time", hours(best.c_res_hours, best.source));
    if let Some(budget) = inputs.budget_hours {
        text += &format!(", out of a budget of {}", hours_of(budget));
    }
    text + "."
}

fn firmness(portfolio: &SolvedPortfolio) -> String {
    let close_calls = portfolio
        .practices
        .iter()
        .filter(|verdict| verdict.chosen && verdict.chosen_share < FIRM)
        .map(|verdict| format!("{} in {}", verdict.id, percent(verdict.chosen_share)))
        .collect_vec();
    if close_calls.is_empty() {
        format!("When the numbers are varied, each is still advised in at least {} of trials.", percent(FIRM))
    } else {
        format!("Close calls: when the numbers are varied, the advice keeps {} of trials.", listed(&close_calls))
    }
}

fn kept_out_by_budget(portfolio: &SolvedPortfolio) -> Option<String> {
    let kept_out = portfolio.practices.iter().filter(|verdict| verdict.kept_out_by_budget);
    let ids = kept_out.map(|verdict| verdict.id.clone()).collect_vec();
    (!ids.is_empty()).then(|| format!("With a larger budget, {} would also pay.", listed(&ids)))
}

fn if_approximate(choice: &PracticeChoice) -> Option<String> {
    let ceiling = hours(choice.net_hours_at_most?, choice.source);
    Some(format!("This is approximate: the search was cut short. No portfolio nets more than {ceiling}."))
}

fn how_much_is_measured(share: f64) -> String {
    if share > 0.0 {
        format!(
            "{} of the saving rests on measurements of this model. What a fault costs is never measured.",
            percent(share)
        )
    } else {
        "How much these practices catch was not measured, so treat the hours as an informed guess.".to_owned()
    }
}

fn why_nothing(advice: &Advice, portfolio: &SolvedPortfolio) -> String {
    if let Some(reason) = if_budget_is_too_small(advice, portfolio) {
        return reason;
    }
    let not_measured = &portfolio.not_measured;
    if not_measured.len() == portfolio.failure_modes.len() {
        return "No advice: no risk is measured. Give `[signals]` or `[exposure]`, or pass --scan or --calibration."
            .to_owned();
    }
    let mut reason =
        "Adopt nothing: no practice that fits the budget saves more of the known risk than it costs.".to_owned();
    if !not_measured.is_empty() {
        reason += &format!(" That leaves out what is not measured: {}.", listed(not_measured));
    }
    reason
}

fn if_budget_is_too_small(advice: &Advice, portfolio: &SolvedPortfolio) -> Option<String> {
    let inputs = &advice.inputs;
    let (cheapest, practice) = portfolio
        .practices
        .iter()
        .zip(&inputs.practices)
        .filter(|(verdict, _)| verdict.kept_out_by_budget)
        .min_by(|(a, _), (b, _)| a.further_c_res_hours.total_cmp(&b.further_c_res_hours))?;
    let budget = hours_of(inputs.budget_hours?);
    let id = &cheapest.id;
    let c_res = hours(cheapest.further_c_res_hours, practice.c_res.source);
    let prerequisites =
        if cheapest.further_c_res_hours > practice.c_res.value { " with its prerequisites" } else { "" };
    let functions = counted(inputs.functions.value.ceil() as usize, "function");
    let source = mark(inputs.functions.source);
    Some(format!(
        "Nothing that pays fits the budget of {budget}. The cheapest is {id}, which takes {c_res}{prerequisites} for \
         {functions} ({source}). Raise `budget_hours`, or set `functions` to the part that matters most."
    ))
}
