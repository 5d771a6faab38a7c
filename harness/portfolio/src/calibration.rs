//! Reads one model's figures from a run's `lambda.csv` and `c_res.csv`, and mixes them as a project's work is mixed.

use std::collections::BTreeMap;
use std::path::Path;

use itertools::Itertools;
use nxlab_core::error::{Error, Result};
use nxlab_core::text::{excerpt, nearest};
use nxlab_engine::record::{Manifest, Rule, tidy};
use nxlab_stats::Estimate;
use nxlab_table::Sheet;
use serde::Serialize;

use super::{Project, Quantity, Source};

const SHARES: [&str; 4] = ["defective_share", "variance", "caught", "fault_coverage"];
const AMOUNTS: [&str; 4] = ["c_res", "generation_cost", "live", "problems_measured"];
const OLDER_RUN: &str = "This run has no `fault_coverage`, so a coverage is too low where some problems fill no unit. \
    Calibrate on `nxlab analyze RUN --out DIR` to mend that.";

#[derive(Serialize)]
pub struct Calibration {
    pub model: String,
    /// The share of live versions that are defective. `None` where no tier of the work has one.
    pub exposure: Option<Quantity>,
    /// The part of it that was measured. The rest is assumed, for work on which nothing was.
    pub measured_exposure: f64,
    pub variance: Option<Quantity>,
    pub mix: Vec<Stratum>,
    /// Those that were measured for this mix, by their names in `c_res.csv`.
    pub practices: BTreeMap<String, Measured>,
    #[serde(skip)]
    pub notes: Vec<String>,
}

#[derive(Serialize)]
pub struct Stratum {
    pub tier: String,
    pub language: String,
    /// Of the work.
    pub share: f64,
    /// No attempt there is live.
    pub beyond_this_model: bool,
    #[serde(skip)]
    row: usize,
}

/// For one function.
#[derive(Clone, Copy, Default, Serialize)]
pub struct Measured {
    pub coverage: Option<Quantity>,
    pub c_res: Option<Quantity>,
    pub generation_cost: Option<f64>,
}

struct Figures(Sheet);

impl Calibration {
    /// `scanned` is the language that a scan found most of.
    pub fn load(folder: &Path, model: &str, project: &Project, scanned: Option<&str>) -> Result<Self> {
        Manifest::is_in(folder).then(|| Manifest::of_finished_run(folder)).transpose()?;
        let (rates, costs) =
            (Figures::read(folder, "lambda.csv", &[])?, Figures::read(folder, "c_res.csv", &["practice"])?);
        let mut notes = Vec::new();
        let mix = mix(&rates, model, project, scanned, &mut notes)?;
        let of_rates =
            |column: &str| mixed(mix.iter().filter_map(|it| Some((it.share, rates.estimate(column, it.row)?))));
        let seen = of_rates("defective_share");
        let share_of =
            |is_meant: &dyn Fn(&&Stratum) -> bool| mix.iter().filter(is_meant).map(|it| it.share).sum::<f64>();
        let unknown = share_of(&|it| rates.estimate("defective_share", it.row).is_none());
        let exposure = seen.map(|seen| exposure(seen, unknown, share_of(&|it| it.beyond_this_model)));
        let measured_exposure = seen.map_or(0.0, |seen| seen.value * (1.0 - unknown));
        let mut practices = BTreeMap::new();
        for practice in costs.rows("model", model).map(|row| costs.label("practice", row)).unique() {
            let row_of = |stratum: &Stratum| {
                let own = [("practice", practice), ("tier", &stratum.tier), ("language", &stratum.language)];
                costs.rows("model", model).find(|&row| own.iter().all(|&(column, it)| costs.label(column, row) == it))
            };
            let rows = mix.iter().filter_map(|stratum| Some((stratum, row_of(stratum)?))).collect_vec();
            let of_costs = |column: &str| {
                mixed(rows.iter().filter_map(|&(it, row)| Some((it.share, costs.estimate(column, row)?))))
            };
            // Each stratum's faults, the share of them on which the practice can be used, and its coverage.
            let covered = rows.iter().filter_map(|&(stratum, row)| {
                let defective = rates.estimate("defective_share", stratum.row)?;
                let usable = costs.faults(row).zip(rates.faults(stratum.row)).map_or(1.0, |(own, all)| own / all);
                Some((stratum.share * defective.value, usable, costs.coverage(row, defective)?))
            });
            let covered = covered.collect_vec();
            let measured = Measured {
                coverage: mixed(covered.iter().map(|&(faults, _, coverage)| (faults, coverage)))
                    .map(Quantity::measured),
                c_res: of_costs("c_res").map(Quantity::measured),
                generation_cost: of_costs("generation_cost").map(|money| money.value),
            };
            let met = covered.iter().map(|(faults, usable, _)| faults * usable).sum::<f64>() / measured_exposure;
            let name = excerpt(practice, 64);
            if measured.c_res.is_none() && measured.coverage.is_none() {
                notes.extend(exposure.map(|_| {
                    format!("{name} could not be measured: this model has too few live versions for it here.")
                }));
                continue;
            } else if met > 0.0 && met < 0.995 {
                notes.push(format!(
                    "{name} could be used on {:.0}% of the faults only. Its figures are assumed for the rest.",
                    100.0 * met
                ));
            }
            practices.insert(practice.to_owned(), measured);
        }
        if seen.is_some_and(|seen| seen.value == 0.0) {
            notes.push(
                "No live version was defective, so no coverage could be measured. The catalogue's stands.".to_owned(),
            );
        } else if seen.is_some() && costs.0.table.column("fault_coverage").is_none() {
            notes.push(OLDER_RUN.to_owned());
        }
        let variance = of_rates("variance").map(Quantity::measured);
        Ok(Self { model: model.to_owned(), exposure, measured_exposure, variance, mix, practices, notes })
    }
}

/// Work that is `beyond` the model is assumed defective, and the rest of the `unknown` share to be like what was `seen`.
fn exposure(seen: Estimate, unknown: f64, beyond: f64) -> Quantity {
    let with_defective = |share: f64, rest: f64| share + (1.0 - share) * rest;
    let mixed =
        Estimate { value: with_defective(beyond, seen.value), lo: seen.lo, hi: with_defective(unknown, seen.hi) };
    Quantity { source: if unknown > 0.0 { Source::Provisional } else { Source::Measured }, ..Quantity::measured(mixed) }
}

/// The weighted mean of independent estimates. `None` without weight.
fn mixed(terms: impl Iterator<Item = (f64, Estimate)> + Clone) -> Option<Estimate> {
    let whole = Some(terms.clone().map(|(weight, _)| weight).sum::<f64>()).filter(|&whole| whole > 0.0)?;
    terms.map(|(weight, estimate)| estimate.map(|value| value * weight / whole)).reduce(Estimate::plus)
}

fn mix(
    rates: &Figures,
    model: &str,
    project: &Project,
    scanned: Option<&str>,
    notes: &mut Vec<String>,
) -> Result<Vec<Stratum>> {
    let rows = rates.rows("model", model).collect_vec();
    if rows.is_empty() {
        let models = (0..rates.0.table.rows()).map(|row| rates.label("model", row)).unique().collect_vec();
        return Err(unknown("--model", "model", model, &models));
    }
    let labels = |column: &str| rows.iter().map(|&row| rates.label(column, row)).unique().collect_vec();
    let (known, tiers) = (labels("language"), labels("tier"));
    let languages = match (project.language.as_deref(), scanned.filter(|language| known.contains(language))) {
        (Some(language), _) if !known.contains(&language) => {
            return Err(unknown(&project.origin, "language", language, &known));
        }
        (Some(language), _) => vec![language],
        (_, Some(language)) => {
            notes.push(format!("Assumed: the language is {language}, which the scan found most of."));
            vec![language]
        }
        _ => known,
    };
    notes.extend(
        (languages.len() > 1).then(|| "Assumed: an equal mix of the run's languages. Set `language`.".to_owned()),
    );
    notes.extend(
        (project.tiers.is_none() && tiers.len() > 1)
            .then(|| "Assumed: an equal mix of the run's tiers. Set `tiers`.".to_owned()),
    );
    let shares: Vec<(String, f64)> = match &project.tiers {
        Some(shares) => shares.iter().enumerate().map(|(tier, &share)| (tier.to_string(), share)).collect(),
        None => tiers.iter().map(|&tier| (tier.to_owned(), 1.0 / tiers.len() as f64)).collect(),
    };
    let stratum = |((tier, share), language): ((String, f64), &&str)| {
        let is_meant = |row: &&usize| rates.label("tier", **row) == tier && rates.label("language", **row) == *language;
        let &row = rows.iter().find(is_meant).ok_or_else(|| {
            let fault = format!("the run has no attempt by this model in tier {tier} in {}", excerpt(language, 64));
            Error::input(&project.origin, fault, "give that tier a share of 0 in `tiers`, or use another run")
        })?;
        let beyond_this_model = rates.estimate("live", row).is_some_and(|live| live.value == 0.0);
        Ok(Stratum {
            tier,
            language: (*language).to_owned(),
            share: share / languages.len() as f64,
            beyond_this_model,
            row,
        })
    };
    shares.into_iter().filter(|(_, share)| *share > 0.0).cartesian_product(&languages).map(stratum).collect()
}

fn unknown(place: &str, kind: &str, name: &str, known: &[&str]) -> Error {
    let advice = match nearest(name, known) {
        Some(meant) if known.len() > 8 => format!("did you mean `{}`?", excerpt(meant, 100)),
        _ if known.is_empty() => "its tables are empty: use another run".to_owned(),
        _ => format!("choose among {}", excerpt(&known.join(", "), 1000)),
    };
    Error::input(place, format!("the run has no {kind} `{}`", excerpt(name, 100)), advice)
}

impl Figures {
    fn read(folder: &Path, name: &str, keys: &[&str]) -> Result<Self> {
        let mut sheet = Sheet::read(folder, name, "model")?.ok_or_else(|| {
            Error::input(
                folder.display(),
                format!("there is no {name} here"),
                "give a folder that `run` or `analyze` wrote",
            )
        })?;
        let stem = |column: &str| column.trim_end_matches("_lo").trim_end_matches("_hi").to_owned();
        let ceiling = |column: &str| match &*stem(column) {
            stem if SHARES.contains(&stem) => Some(1.0),
            stem => AMOUNTS.contains(&stem).then_some(1e12),
        };
        let keys = [&["model", "tier", "language"], keys].concat();
        let figure = if keys.contains(&"practice") { ["caught", "c_res"] } else { ["live", "defective_share"] };
        tidy(&mut sheet, &[&keys[..], &figure].concat(), |column| match column {
            "language" | "practice" => Rule::Lowercase,
            "model" => Rule::Text,
            "tier" => Rule::Label,
            _ => ceiling(column).map_or(Rule::Opaque, |_| Rule::Figure),
        })?;
        let figures = Self(sheet);
        let (rows, table) = (0..figures.0.table.rows(), &figures.0.table);
        let refuse = |row: usize, fault: String| Err(Error::input(figures.0.place(row), fault, "restore the file"));
        if let Some(row) =
            rows.clone().duplicates_by(|&row| keys.iter().map(|key| table.field(key, row)).collect_vec()).next()
        {
            return refuse(row, format!("an earlier row has the same {}", keys.join(", ")));
        }
        for (row, column) in rows.cartesian_product(table.names()) {
            let is_outside = |(it, ceiling): (Estimate, f64)| ![0.0, it.lo, it.value, it.hi, ceiling].is_sorted();
            if figures.estimate(column, row).zip(ceiling(column)).is_some_and(is_outside) {
                return refuse(row, format!("{column} or its interval is out of range"));
            }
        }
        Ok(figures)
    }

    fn label(&self, column: &str, row: usize) -> &str {
        self.0.table.field(column, row)
    }

    fn rows(&self, column: &str, label: &str) -> impl Iterator<Item = usize> {
        (0..self.0.table.rows()).filter(move |&row| self.label(column, row) == label)
    }

    fn estimate(&self, column: &str, row: usize) -> Option<Estimate> {
        let figure = |end: &str| self.label(&format!("{column}{end}"), row).parse::<f64>().ok();
        figure("").map(|value| Estimate {
            value,
            lo: figure("_lo").unwrap_or(value),
            hi: figure("_hi").unwrap_or(value),
        })
    }

    /// The defective share, summed over the row's problems.
    fn faults(&self, row: usize) -> Option<f64> {
        Some(self.estimate("defective_share", row)?.value * self.estimate("problems_measured", row)?.value)
    }

    /// Older runs have no `fault_coverage`, and their `caught` may be for fewer problems than `defective`.
    fn coverage(&self, row: usize, defective: Estimate) -> Option<Estimate> {
        if self.0.table.column("fault_coverage").is_some() {
            return self.estimate("fault_coverage", row);
        }
        let caught = self.estimate("caught", row).filter(|_| defective.value > 0.0)?;
        Some(caught.map(|caught| (caught / defective.value).min(1.0)))
    }
}
