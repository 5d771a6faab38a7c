//! How the advice adds up, and what other ways of choosing would give.

use nxlab_report::prose::digits;

use super::wording::{hours, listed, paragraphs};
use crate::portfolio::{PracticeChoice, SolvedPortfolio};

/// Returns `None` where no way of choosing gives anything.
pub fn section(portfolio: &SolvedPortfolio) -> Option<String> {
    let best = &portfolio.after_human_hours;
    let mut lines = Vec::new();
    if !best.chosen.is_empty() {
        lines.extend([sum(best), range_of_net(portfolio), against_greedy(portfolio)]);
    }
    if !portfolio.with_free_hours.chosen.is_empty() {
        lines.push(with_free_hours(portfolio));
    }
    (!lines.is_empty()).then(|| format!("The sums\n{}", paragraphs(lines, "  ")))
}

fn sum(best: &PracticeChoice) -> String {
    let [benefit, c_res, c_ai, setup] =
        [best.benefit_hours, best.c_res_hours, best.c_ai_hours, best.setup_hours].map(|sum| hours(sum, best.source));
    format!("The advice saves {benefit}. It costs {c_res} of people's time, {c_ai} of generation and {setup} of setup.")
}

fn range_of_net(portfolio: &SolvedPortfolio) -> String {
    let [lo, hi] = portfolio.net_hours_range;
    let lo = digits(lo, 2);
    let hi = hours(hi, portfolio.after_human_hours.source);
    format!("When the numbers are varied, it nets {lo} to {hi} in 95% of trials.")
}

fn against_greedy(portfolio: &SolvedPortfolio) -> String {
    let SolvedPortfolio { after_human_hours: best, greedy, .. } = portfolio;
    if greedy.has_same_practices(best) {
        return "Choosing greedily, by benefit per human hour, gives the same.".to_owned();
    }
    let loss = hours(best.net_hours - greedy.net_hours, best.source.max(greedy.source));
    format!("Choosing greedily, by benefit per human hour, gives {}, for {loss} less.", listed(&greedy.chosen))
}

fn with_free_hours(portfolio: &SolvedPortfolio) -> String {
    let SolvedPortfolio { after_human_hours: best, with_free_hours: free, .. } = portfolio;
    let choice = if free.has_same_practices(best) { "the same".to_owned() } else { listed(&free.chosen) };
    let approximate = if free.exact { "" } else { " That search was cut short, so it is approximate." };
    let net = hours(free.net_hours, free.source);
    format!("If people's time were free, the best choice would be {choice}, and would net {net}.{approximate}")
}
