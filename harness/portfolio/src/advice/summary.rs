//! The advice's opening: what to adopt, what that nets, and how firm the answer is.

use itertools::Itertools;
use nxlab_report::prose::{counted, digits};

use super::Advice;
use super::wording::{hours, hours_of, listed, mark, percent};
use crate::portfolio::{PracticeChoice, SolvedPortfolio};

/// A practice that is chosen in less than this share of the draws is a close call.
const FIRM: f64 = 0.75;

/// Each line is a paragraph.
pub fn lines(advice: &Advice) -> Vec<String> {
    let portfolio = &advice.portfolio;
    let mut lines = Vec::from_iter(advice.beyond_model());
    if portfolio.best.chosen.is_empty() {
        lines.push(why_nothing(advice));
    } else {
        lines.extend([
            what_to_adopt(&portfolio.best),
            what_it_nets(advice),
            range_of_net(portfolio),
            firmness(portfolio),
            with_human_hours(portfolio),
            against_greedy(portfolio),
        ]);
    }
    lines.extend(if_approximate("This", &portfolio.best));
    lines.extend(if_approximate("The best with human hours charged", &portfolio.after_human_hours));
    lines.extend(portfolio.measured_share.map(how_much_is_measured));
    lines
}

fn what_to_adopt(best: &PracticeChoice) -> String {
    let order = if best.chosen.len() > 1 { ", in that order" } else { "" };
    format!("Adopt {}{order}.", listed(&best.chosen))
}

fn what_it_nets(advice: &Advice) -> String {
    let best = &advice.portfolio.best;
    let net = hours(best.net_hours, best.source);
    let money = match advice.inputs.rate {
        Some(rate) => format!(", worth {:.0} at your rate", best.net_hours * rate.value),
        None => String::new(),
    };
    let benefit = hours(best.benefit_hours, best.source);
    let c_ai = hours(best.c_ai_hours, best.source);
    let setup = hours(best.setup_hours, best.source);
    let c_res = hours(best.c_res_hours, best.source);
    let budget = hours_of(advice.inputs.budget_hours);
    format!(
        "Before human hours, that nets {net}{money}: it saves {benefit}, and costs {c_ai} of generation and {setup} of \
         setup. It takes {c_res} of the {budget} of human judgment that you have."
    )
}

fn range_of_net(portfolio: &SolvedPortfolio) -> String {
    let [lo, hi] = portfolio.net_hours_range;
    let lo = digits(lo, 2);
    let hi = hours(hi, portfolio.best.source);
    format!("As the numbers vary over their intervals, it nets {lo} to {hi} in 95% of draws.")
}

fn firmness(portfolio: &SolvedPortfolio) -> String {
    let close_calls = portfolio
        .practices
        .iter()
        .filter(|verdict| verdict.chosen && verdict.chosen_share < FIRM)
        .map(|verdict| format!("{} ({})", verdict.id, percent(verdict.chosen_share)))
        .collect_vec();
    if close_calls.is_empty() {
        format!("Each stays chosen in at least {} of them.", percent(FIRM))
    } else {
        format!("Close calls, by how often they stay chosen: {}.", listed(&close_calls))
    }
}

fn with_human_hours(portfolio: &SolvedPortfolio) -> String {
    let SolvedPortfolio { best, after_human_hours: charged, .. } = portfolio;
    if charged.has_same_practices(best) {
        let net = hours(charged.net_hours, best.source);
        format!("With the human hours charged too, it is still the best, and nets {net}.")
    } else {
        let net = hours(charged.net_hours, charged.source);
        format!("With the human hours charged too, the best is {}, for {net}.", listed(&charged.chosen))
    }
}

fn against_greedy(portfolio: &SolvedPortfolio) -> String {
    let SolvedPortfolio { best, greedy, .. } = portfolio;
    if greedy.has_same_practices(best) {
        return "Choosing greedily, by benefit per human hour, gives the same.".to_owned();
    }
    let loss = hours(best.net_hours - greedy.net_hours, best.source.max(greedy.source));
    format!("Choosing greedily, by benefit per human hour, gives {}, for {loss} less.", listed(&greedy.chosen))
}

fn if_approximate(subject: &str, choice: &PracticeChoice) -> Option<String> {
    let ceiling = hours(choice.net_hours_at_most?, choice.source);
    Some(format!("{subject} is approximate: the search was cut short. No portfolio nets more than {ceiling}."))
}

fn how_much_is_measured(share: f64) -> String {
    if share > 0.0 {
        format!(
            "{} of the benefit rests on measured exposure and coverage. The hours that a fault costs are never measured.",
            percent(share)
        )
    } else {
        "None of the benefit rests on measured exposure and coverage, so treat it as an informed guess.".to_owned()
    }
}

fn why_nothing(advice: &Advice) -> String {
    if let Some(reason) = if_budget_is_too_small(advice) {
        return reason;
    }
    let not_measured = &advice.portfolio.not_measured;
    if not_measured.len() == advice.portfolio.failure_modes.len() {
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

fn if_budget_is_too_small(advice: &Advice) -> Option<String> {
    let inputs = &advice.inputs;
    let (cheapest, practice) = advice
        .portfolio
        .practices
        .iter()
        .zip(&inputs.practices)
        .filter(|(verdict, _)| verdict.kept_out_by_budget)
        .min_by(|(a, _), (b, _)| a.further_c_res_hours.total_cmp(&b.further_c_res_hours))?;
    let budget = hours_of(inputs.budget_hours);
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
