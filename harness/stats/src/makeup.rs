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
        let deaths = group.attempts().filter(|entry| entry.died_of == Some(limitation)).count();
        let all_deaths = group.attempts().filter(|entry| !entry.is_live).count();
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

/// Each problem has equal weight, as in λ itself.
fn share<'a>(
    cohorts: &[&'a Cohort<'a>],
    members: impl Fn(&'a Cohort<'a>) -> &'a [&'a Version],
    limitation: Limitation,
) -> Option<f64> {
    let mut part = 0.0;
    let mut whole = 0.0;
    for cohort in cohorts {
        part += mean(members(cohort).iter().map(|entry| share_lost_to(limitation, entry)))?;
        whole += mean(members(cohort).iter().map(|entry| entry.failure_share()))?;
    }
    ratio(part, whole)
}

/// Of one attempt's inputs.
fn share_lost_to(limitation: Limitation, entry: &Version) -> f64 {
    let Some(inputs) = entry.inputs.filter(|_| entry.is_live) else {
        return f64::from(entry.died_of == Some(limitation));
    };
    let lost = match limitation {
        Limitation::TimeOut => entry.time_outs,
        Limitation::MissingPackage => entry.missing_packages,
        Limitation::TooSlow | Limitation::TokenLimit => 0,
    };
    lost as f64 / inputs as f64
}

fn ratio(part: f64, whole: f64) -> Option<f64> {
    (whole > 0.0).then(|| part / whole)
}
