//! Grouping and statistics: pure functions of a record, with no I/O. docs/metrics.md defines the figures.

#[cfg(test)]
mod tests;
mod votes;

use std::collections::HashMap;
use std::hash::Hash;

use crate::record::Version;
use votes::{UnitShares, Votes};

/// The figures of one group of versions. `None` is undefined.
#[derive(Clone, Debug, PartialEq, serde::Serialize)]
pub struct Figures {
    pub problems: usize,
    /// Those with a live version.
    pub problems_measured: usize,
    pub attempts: usize,
    pub live: usize,
    pub dead_rate: f64,
    pub lambda: Option<f64>,
    pub lambda_all: f64,
    pub defective_share: Option<f64>,
    pub variance: Option<f64>,
    pub disagreement: Option<f64>,
    pub n: usize,
    pub flagged: Option<f64>,
    pub no_majority: Option<f64>,
    pub majority_wrong: Option<f64>,
    pub silent: Option<f64>,
    pub catch_rate: Option<f64>,
    pub false_alarm: Option<f64>,
    pub coverage: Option<f64>,
    pub caught: Option<f64>,
    /// No input is failed by `n` versions, so no unit could have been silent.
    #[serde(skip)]
    pub never_silent_by_construction: bool,
    pub notes: Vec<String>,
}

/// A group of versions. Its first stands for the columns that they share.
pub struct Cell<'a> {
    pub first: &'a Version,
    pub figures: Figures,
}

/// What one problem contributes to a group.
struct Part {
    lambda: Option<f64>,
    lambda_all: f64,
    defective_share: Option<f64>,
    variance: Option<f64>,
    disagreement: Option<f64>,
    units: Option<UnitShares>,
    could_be_silent: bool,
}

/// One cell for each `key`, in order of first appearance. Units form within one problem.
pub fn cells<'a, K: Eq + Hash>(versions: &'a [Version], n: usize, key: impl Fn(&'a Version) -> K) -> Vec<Cell<'a>> {
    group(versions, key).iter().map(|members| Cell { first: members[0], figures: figures(members, n) }).collect()
}

fn group<'a, K: Eq + Hash>(
    versions: impl IntoIterator<Item = &'a Version>,
    key: impl Fn(&'a Version) -> K,
) -> Vec<Vec<&'a Version>> {
    let mut positions = HashMap::new();
    let mut groups: Vec<Vec<&Version>> = Vec::new();
    for version in versions {
        let position = *positions.entry(key(version)).or_insert(groups.len());
        groups.resize_with(groups.len().max(position + 1), Vec::new);
        groups[position].push(version);
    }
    groups
}

fn mean(values: impl IntoIterator<Item = f64>) -> Option<f64> {
    let (sum, count) = values.into_iter().fold((0.0, 0), |(sum, count), value| (sum + value, count + 1));
    (count > 0).then(|| sum / f64::from(count))
}

fn part(attempts: &[&Version], n: usize) -> Part {
    let live: Vec<&Version> = attempts.iter().copied().filter(|version| version.is_live()).collect();
    let (count, inputs) = (live.len() as u128, attempts[0].inputs as u128);
    // Whole numbers until the last step, so that equal versions have a variance of exactly 0.
    let failures = || live.iter().map(|version| version.failures.len() as u128);
    let (sum, squares): (u128, u128) = (failures().sum(), failures().map(|failed| failed * failed).sum());
    let ratio = |top: u128, bottom: u128| (bottom > 0).then(|| top as f64 / bottom as f64);
    let dead = attempts.len() as u128 - count;
    let votes = (count > 0).then(|| Votes::new(&live));
    Part {
        lambda: ratio(sum, count * inputs),
        lambda_all: (sum + dead * inputs) as f64 / ((count + dead) * inputs) as f64,
        defective_share: ratio(failures().filter(|&failed| failed > 0).count() as u128, count),
        variance: ratio(count * squares - sum * sum, count * count.saturating_sub(1) * inputs * inputs),
        disagreement: votes.as_ref().and_then(|votes| votes.units(2)).map(|pairs| pairs.flagged),
        units: votes.as_ref().and_then(|votes| votes.units(n)),
        could_be_silent: votes.is_some_and(|votes| votes.most_failing_together() >= n),
    }
}

/// Each problem has equal weight, and a ratio's top and bottom pool over the same problems.
fn figures(attempts: &[&Version], n: usize) -> Figures {
    let parts: Vec<Part> =
        group(attempts.iter().copied(), |version| &version.problem).iter().map(|attempts| part(attempts, n)).collect();
    let pooled = |figure: fn(&Part) -> Option<f64>| mean(parts.iter().filter_map(figure));
    let voting: Vec<UnitShares> = parts.iter().filter_map(|part| part.units).collect();
    let units = |share: fn(&UnitShares) -> f64| mean(voting.iter().map(share));
    let ratio = |top, bottom| Some(units(top)? / units(bottom).filter(|&bottom| bottom > 0.0)?);
    let live = attempts.iter().filter(|version| version.is_live()).count();
    let mut figures = Figures {
        problems: parts.len(),
        problems_measured: parts.iter().filter(|part| part.lambda.is_some()).count(),
        attempts: attempts.len(),
        live,
        dead_rate: (attempts.len() - live) as f64 / attempts.len() as f64,
        lambda: pooled(|part| part.lambda),
        lambda_all: pooled(|part| Some(part.lambda_all)).expect("a group has a problem"),
        defective_share: pooled(|part| part.defective_share),
        variance: pooled(|part| part.variance),
        disagreement: pooled(|part| part.disagreement),
        n,
        flagged: units(|unit| unit.flagged),
        no_majority: units(|unit| unit.no_majority),
        majority_wrong: units(|unit| unit.majority_wrong),
        silent: units(|unit| unit.silent),
        catch_rate: ratio(|unit| unit.flagged_and_lost, |unit| unit.majority_wrong),
        false_alarm: ratio(|unit| unit.flagged_but_right, |unit| unit.flagged),
        coverage: ratio(|unit| unit.exposed, |unit| unit.exposed + unit.silent),
        caught: units(|unit| unit.caught),
        never_silent_by_construction: !voting.is_empty() && !parts.iter().any(|part| part.could_be_silent),
        notes: Vec::new(),
    };
    figures.notes = notes(&figures, voting.len());
    figures
}

/// Why figures are undefined, or hold by construction.
fn notes(figures: &Figures, voting_problems: usize) -> Vec<String> {
    let Figures { n, problems, problems_measured, .. } = *figures;
    if figures.live == 0 {
        return vec!["no live version".to_owned()];
    }
    let has_faults = figures.coverage.is_some();
    let notes = [
        (problems_measured < problems)
            .then(|| format!("lambda is among live versions, on {problems_measured} of {problems} problems")),
        figures.variance.is_none().then(|| "variance and disagreement need 2 live versions of a problem".to_owned()),
        (voting_problems == 0).then(|| format!("a unit needs {n} live versions of a problem")),
        (1..problems)
            .contains(&voting_problems)
            .then(|| format!("units form on {voting_problems} of {problems} problems")),
        (voting_problems > 0 && !has_faults)
            .then(|| "no member of a unit fails, so there is nothing to catch".to_owned()),
        (has_faults && figures.catch_rate.is_none()).then(|| "no vote is lost, so there is no catch_rate".to_owned()),
        (has_faults && figures.flagged == Some(0.0))
            .then(|| "nothing is flagged, so there is no false_alarm".to_owned()),
        (has_faults && figures.never_silent_by_construction).then(|| {
            let ones = if figures.catch_rate.is_some() { "catch_rate and coverage are" } else { "coverage is" };
            format!("no input is failed by {n} or more versions, so silent is 0 and {ones} 1 by construction")
        }),
        (n == 2 && figures.false_alarm.is_some())
            .then(|| "with two voters every flag is a lost vote, so false_alarm is 0 by construction".to_owned()),
    ];
    notes.into_iter().flatten().collect()
}
