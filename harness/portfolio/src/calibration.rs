//! Reads one model's figures from a run's `lambda.csv` and `c_res.csv`, and mixes them as a project's work is mixed.

mod rows;

use std::collections::BTreeMap;
use std::path::Path;

use itertools::Itertools;
use nxlab_core::error::{Error, Result};
use nxlab_core::text::{excerpt, nearest};
use nxlab_engine::record::Manifest;
use nxlab_stats::Estimate;
use serde::Serialize;

use super::{Project, QuantitySource, SourcedNumber};
use rows::{CostRow, CostTable, RateRow};

const NONE_DEFECTIVE: &str = "No live version was defective, so no coverage could be measured. The catalogue's stands.";
const OLDER_RUN: &str = "This run has no `fault_coverage`, so a coverage is too low where some problems fill no unit. \
    Calibrate on `nxlab analyze RUN --out DIR` to mend that.";

#[derive(Serialize)]
pub struct Calibration {
    pub model: String,
    /// The share of live versions that are defective. It is `None` where no tier of the work has one.
    pub exposure: Option<SourcedNumber>,
    /// The part of it that was measured. The rest is assumed, for work on which nothing was.
    pub measured_exposure: f64,
    pub variance: Option<SourcedNumber>,
    pub mix: Vec<WorkStratum>,
    /// The practices that were measured for this mix, by their names in `c_res.csv`.
    pub practices: BTreeMap<String, Measured>,
    #[serde(skip)]
    pub notes: Vec<String>,
}

#[derive(Serialize)]
pub struct WorkStratum {
    pub tier: String,
    pub language: String,
    /// Its share of the work.
    pub share: f64,
    /// Whether no attempt there is live.
    pub beyond_this_model: bool,
    #[serde(skip)]
    rates: RateRow,
}

/// What a practice does and costs for one function.
#[derive(Clone, Copy, Default, Serialize)]
pub struct Measured {
    pub coverage: Option<SourcedNumber>,
    pub c_res: Option<SourcedNumber>,
    pub generation_cost: Option<f64>,
}

/// How much of one stratum's faults a practice covers.
struct StratumCoverage {
    /// The stratum's share of the work, times its defective share.
    faults: f64,
    /// The share of those faults on which the practice can be used.
    usable: f64,
    coverage: Estimate,
}

impl Calibration {
    /// `scanned` is the language that a scan found most of.
    pub fn load(folder: &Path, model: &str, project: &Project, scanned: Option<&str>) -> Result<Self> {
        if Manifest::is_in(folder) {
            // This refuses a run that has not finished.
            Manifest::of_finished_run(folder)?;
        }
        let rates = RateRow::read_all(folder)?;
        let costs = CostTable::read(folder)?;
        let WorkMix { strata: mix, notes } = WorkMix::new(&rates, model, project, scanned)?;

        let seen = mixed_rate(&mix, |rates| rates.defective_share);
        let unknown = share_of_work(&mix, |stratum| stratum.rates.defective_share.is_none());
        let beyond = share_of_work(&mix, |stratum| stratum.beyond_this_model);
        let mut calibration = Self {
            model: model.to_owned(),
            exposure: seen.map(|seen| exposure(seen, unknown, beyond)),
            measured_exposure: seen.map_or(0.0, |seen| seen.value * (1.0 - unknown)),
            variance: mixed_rate(&mix, |rates| rates.variance).map(SourcedNumber::measured),
            mix,
            practices: BTreeMap::new(),
            notes,
        };
        let of_model = costs.rows.iter().filter(|row| row.model == model);
        for practice in of_model.map(|row| &row.practice).unique() {
            calibration.add_practice(practice, &costs);
        }
        if seen.is_some_and(|seen| seen.value == 0.0) {
            calibration.notes.push(NONE_DEFECTIVE.to_owned());
        } else if seen.is_some() && !costs.has_fault_coverage {
            calibration.notes.push(OLDER_RUN.to_owned());
        }
        Ok(calibration)
    }

    fn add_practice(&mut self, practice: &str, costs: &CostTable) {
        let mut rows = Vec::new();
        let mut coverages = Vec::new();
        for stratum in &self.mix {
            if let Some(row) = costs.row(practice, &stratum.rates) {
                rows.push((stratum.share, row));
                coverages.extend(StratumCoverage::new(stratum, row, costs));
            }
        }
        let mixed_cost = |figure: fn(&CostRow) -> Option<Estimate>| {
            mixed(rows.iter().filter_map(|&(share, row)| Some((share, figure(row)?))))
        };
        let mut measured = Measured {
            coverage: mixed(coverages.iter().map(|part| (part.faults, part.coverage))).map(SourcedNumber::measured),
            c_res: mixed_cost(|row| row.c_res).map(SourcedNumber::measured),
            generation_cost: mixed_cost(|row| row.generation_cost).map(|money| money.value),
        };
        let name = excerpt(practice, 64);
        if measured.c_res.is_none() && measured.coverage.is_none() {
            if self.exposure.is_some() {
                let note = format!("{name} could not be measured: this model has too few live versions for it here.");
                self.notes.push(note);
            }
            return;
        }
        let usable = coverages.iter().map(|part| part.faults * part.usable).sum::<f64>() / self.measured_exposure;
        if usable > 0.0 && usable < 0.995 {
            measured.coverage = measured.coverage.map(SourcedNumber::assumed);
            self.notes.push(format!(
                "{name} could be used on {:.0}% of the faults only. Its figures are assumed for the rest.",
                100.0 * usable
            ));
        }
        self.practices.insert(practice.to_owned(), measured);
    }
}

impl StratumCoverage {
    fn new(stratum: &WorkStratum, row: &CostRow, costs: &CostTable) -> Option<Self> {
        let defective = stratum.rates.defective_share?;
        let usable = match (row.faults, stratum.rates.faults) {
            (Some(usable_faults), Some(all_faults)) => usable_faults / all_faults,
            _ => 1.0,
        };
        Some(Self { faults: stratum.share * defective.value, usable, coverage: costs.coverage(row, defective)? })
    }
}

fn share_of_work(mix: &[WorkStratum], is_counted: fn(&&WorkStratum) -> bool) -> f64 {
    mix.iter().filter(is_counted).map(|stratum| stratum.share).sum()
}

fn mixed_rate(mix: &[WorkStratum], figure: fn(&RateRow) -> Option<Estimate>) -> Option<Estimate> {
    mixed(mix.iter().filter_map(|stratum| Some((stratum.share, figure(&stratum.rates)?))))
}

/// Work that is `beyond` the model is assumed defective, and the rest of the `unknown` share to be like what was `seen`.
fn exposure(seen: Estimate, unknown: f64, beyond: f64) -> SourcedNumber {
    let with_defective = |share: f64, rest: f64| share + (1.0 - share) * rest;
    let mixed =
        Estimate { value: with_defective(beyond, seen.value), lo: seen.lo, hi: with_defective(unknown, seen.hi) };
    SourcedNumber {
        source: if unknown > 0.0 { QuantitySource::Provisional } else { QuantitySource::Measured },
        ..SourcedNumber::measured(mixed)
    }
}

/// The mean of independent estimates, each of which comes after its weight. There is none without weight.
fn mixed(terms: impl Iterator<Item = (f64, Estimate)> + Clone) -> Option<Estimate> {
    let whole: f64 = terms.clone().map(|(weight, _)| weight).sum();
    if whole > 0.0 {
        terms.map(|(weight, estimate)| estimate.map(|value| value * weight / whole)).reduce(Estimate::plus)
    } else {
        None
    }
}

/// How a project's work divides among tiers and languages, and what was assumed to say so.
struct WorkMix {
    strata: Vec<WorkStratum>,
    notes: Vec<String>,
}

impl WorkMix {
    fn new(rates: &[RateRow], model: &str, project: &Project, scanned: Option<&str>) -> Result<Self> {
        let rows = rates.iter().filter(|row| row.model == model).collect_vec();
        if rows.is_empty() {
            let models = rates.iter().map(|row| row.model.as_str()).unique().collect_vec();
            return Err(unknown("--model", "model", model, &models));
        }
        let mut mix = Self { strata: Vec::new(), notes: Vec::new() };
        let languages = mix.choose_languages(&rows, project, scanned)?;
        for (tier, share) in mix.choose_tiers(&rows, project) {
            if share > 0.0 {
                for language in &languages {
                    let rates = find_rates(&rows, &tier, language, project)?;
                    mix.strata.push(WorkStratum {
                        tier: tier.clone(),
                        language: (*language).to_owned(),
                        share: share / languages.len() as f64,
                        beyond_this_model: rates.live == Some(0.0),
                        rates: rates.clone(),
                    });
                }
            }
        }
        Ok(mix)
    }

    fn choose_languages<'a>(
        &mut self,
        rows: &[&'a RateRow],
        project: &'a Project,
        scanned: Option<&'a str>,
    ) -> Result<Vec<&'a str>> {
        let known = rows.iter().map(|row| row.language.as_str()).unique().collect_vec();
        if let Some(language) = project.language.as_deref() {
            if !known.contains(&language) {
                return Err(unknown(&project.origin, "language", language, &known));
            }
            return Ok(vec![language]);
        }
        if let Some(language) = scanned
            && known.contains(&language)
        {
            self.notes.push(format!("Assumed: the language is {language}, which the scan found most of."));
            return Ok(vec![language]);
        }
        if known.len() > 1 {
            self.notes.push("Assumed: an equal mix of the run's languages. Set `language`.".to_owned());
        }
        Ok(known)
    }

    /// Each tier, with its share of the work.
    fn choose_tiers(&mut self, rows: &[&RateRow], project: &Project) -> Vec<(String, f64)> {
        let tiers = rows.iter().map(|row| &row.tier).unique().collect_vec();
        if let Some(shares) = &project.tiers {
            if tiers.iter().any(|tier| !tier.is_empty()) {
                return shares.iter().enumerate().map(|(tier, &share)| (tier.to_string(), share)).collect();
            }
            self.notes.push(
                "Assumed: all the work is like the run's problems. They have no tiers, so `tiers` is not used."
                    .to_owned(),
            );
        }
        if tiers.len() > 1 {
            self.notes.push("Assumed: an equal mix of the run's tiers. Set `tiers`.".to_owned());
        }
        tiers.iter().map(|&tier| (tier.clone(), 1.0 / tiers.len() as f64)).collect()
    }
}

fn find_rates<'a>(rows: &[&'a RateRow], tier: &str, language: &str, project: &Project) -> Result<&'a RateRow> {
    rows.iter().copied().find(|row| row.tier == tier && row.language == language).ok_or_else(|| {
        let cause = format!("the run has no attempt by this model in tier {tier} in {}", excerpt(language, 64));
        Error::input(&project.origin, cause, "give that tier a share of 0 in `tiers`, or use another run")
    })
}

fn unknown(place: &str, kind: &str, name: &str, known: &[&str]) -> Error {
    let advice = match nearest(name, known) {
        Some(meant) if known.len() > 8 => format!("did you mean `{}`?", excerpt(meant, 100)),
        _ if known.is_empty() => "its tables are empty: use another run".to_owned(),
        _ => format!("choose among {}", excerpt(&known.join(", "), 1000)),
    };
    Error::input(place, format!("the run has no {kind} `{}`", excerpt(name, 100)), advice)
}
