//! How much of a group's dead rate and λ comes from one limit that the study set.

use super::cohort::{Cohort, Group};
use super::mean;
use crate::{Limitation, Version};

/// Each share is `None` where the figure itself is 0 or undefined.
pub struct Makeup {
    pub limitation: Limitation,
    pub deaths: usize,
    pub share_of_deaths: Option<f64>,
    pub share_of_lambda: Option<f64>,
    pub share_of_lambda_all: Option<f64>,
}

impl Makeup {
    pub fn new(group: &Group, limitation: Limitation) -> Self {
        let deaths = group.attempts().filter(|version| version.died_of == Some(limitation)).count();
        let all_deaths = group.attempts().filter(|version| !version.is_live).count();
        Self {
            limitation,
            deaths,
            share_of_deaths: ratio(deaths as f64, all_deaths as f64),
            share_of_lambda: share(&group.judged(1), |cohort| &cohort.live, limitation),
            share_of_lambda_all: share(&group.judged(0), |cohort| &cohort.attempts, limitation),
        }
    }

    pub fn largest_share(&self) -> f64 {
        let shares = [self.share_of_deaths, self.share_of_lambda, self.share_of_lambda_all];
        shares.into_iter().flatten().fold(0.0, f64::max)
    }
}

/// The part of the `members`' λ that is due to the limitation. Each problem has equal weight, as in λ itself.
fn share<'a>(
    cohorts: &[&'a Cohort<'a>],
    members: impl Fn(&'a Cohort<'a>) -> &'a [&'a Version],
    limitation: Limitation,
) -> Option<f64> {
    let mut part = 0.0;
    let mut whole = 0.0;
    for cohort in cohorts {
        part += mean(members(cohort).iter().map(|version| share_lost_to(limitation, version)))?;
        whole += mean(members(cohort).iter().map(|version| version.failure_share()))?;
    }
    ratio(part, whole)
}

/// The share of one attempt's inputs that it fails because of the limitation.
fn share_lost_to(limitation: Limitation, version: &Version) -> f64 {
    let inputs = match version.inputs {
        Some(inputs) if version.is_live => inputs,
        _ => return f64::from(version.died_of == Some(limitation)),
    };
    let lost = match limitation {
        Limitation::TimeOut => version.time_outs,
        Limitation::MissingPackage => version.missing_packages,
        Limitation::TooSlow | Limitation::TokenLimit => 0,
    };
    lost as f64 / inputs as f64
}

fn ratio(part: f64, whole: f64) -> Option<f64> {
    (whole > 0.0).then(|| part / whole)
}
