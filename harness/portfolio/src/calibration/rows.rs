//! Reads the rows of a run's `lambda.csv` and `c_res.csv`, and refuses figures that no run could give.

use std::path::Path;

use itertools::Itertools;
use nxlab_core::error::{Error, Result};
use nxlab_engine::record::{Fields, Sheet, Spelling};
use nxlab_stats::Estimate;

const SHARES: [&str; 4] = ["defective_share", "variance", "caught", "fault_coverage"];
const AMOUNTS: [&str; 4] = ["c_res", "generation_cost", "live", "problems_measured"];
const MAX_AMOUNT: f64 = 1e12;

/// A row of `lambda.csv`.
#[derive(Clone)]
pub struct RateRow {
    pub model: String,
    pub tier: String,
    pub language: String,
    pub live: Option<f64>,
    pub defective_share: Option<Estimate>,
    pub variance: Option<Estimate>,
    /// The defective share, summed over the row's problems.
    pub faults: Option<f64>,
}

/// A row of `c_res.csv`.
pub struct CostRow {
    pub practice: String,
    pub model: String,
    tier: String,
    language: String,
    caught: Option<Estimate>,
    fault_coverage: Option<Estimate>,
    pub c_res: Option<Estimate>,
    pub generation_cost: Option<Estimate>,
    /// The defective share, summed over the problems on which the practice can be used.
    pub faults: Option<f64>,
}

pub struct CostTable {
    pub rows: Vec<CostRow>,
    /// Older runs lack that column.
    pub has_fault_coverage: bool,
}

/// The columns of a figure and its interval.
struct EstimateColumns<'a> {
    value: Fields<'a>,
    lo: Fields<'a>,
    hi: Fields<'a>,
}

impl RateRow {
    pub fn read_all(folder: &Path) -> Result<Vec<Self>> {
        let sheet = read_sheet(folder, "lambda.csv", &["model", "tier", "language"], &["live", "defective_share"])?;
        let model = sheet.column("model");
        let tier = sheet.column("tier");
        let language = sheet.column("language");
        let live = EstimateColumns::new(&sheet, "live");
        let defective_share = EstimateColumns::new(&sheet, "defective_share");
        let variance = EstimateColumns::new(&sheet, "variance");
        let problems = EstimateColumns::new(&sheet, "problems_measured");
        let rows = (0..sheet.rows()).map(|row| Self {
            model: model.get(row).to_owned(),
            tier: tier.get(row).to_owned(),
            language: language.get(row).to_owned(),
            live: live.get(row).map(|live| live.value),
            defective_share: defective_share.get(row),
            variance: variance.get(row),
            faults: faults(defective_share.get(row), problems.get(row)),
        });
        Ok(rows.collect())
    }
}

impl CostTable {
    pub fn read(folder: &Path) -> Result<Self> {
        let sheet = read_sheet(folder, "c_res.csv", &["model", "tier", "language", "practice"], &["caught", "c_res"])?;
        let practice = sheet.column("practice");
        let model = sheet.column("model");
        let tier = sheet.column("tier");
        let language = sheet.column("language");
        let caught = EstimateColumns::new(&sheet, "caught");
        let fault_coverage = EstimateColumns::new(&sheet, "fault_coverage");
        let c_res = EstimateColumns::new(&sheet, "c_res");
        let generation_cost = EstimateColumns::new(&sheet, "generation_cost");
        let defective_share = EstimateColumns::new(&sheet, "defective_share");
        let problems = EstimateColumns::new(&sheet, "problems_measured");
        let rows = (0..sheet.rows()).map(|row| CostRow {
            practice: practice.get(row).to_owned(),
            model: model.get(row).to_owned(),
            tier: tier.get(row).to_owned(),
            language: language.get(row).to_owned(),
            caught: caught.get(row),
            fault_coverage: fault_coverage.get(row),
            c_res: c_res.get(row),
            generation_cost: generation_cost.get(row),
            faults: faults(defective_share.get(row), problems.get(row)),
        });
        Ok(Self { rows: rows.collect(), has_fault_coverage: sheet.has("fault_coverage") })
    }

    /// The practice's row for the same model, tier and language as `rates`.
    pub fn row(&self, practice: &str, rates: &RateRow) -> Option<&CostRow> {
        let mut rows = self.rows.iter().filter(|row| row.practice == practice);
        rows.find(|row| row.model == rates.model && row.tier == rates.tier && row.language == rates.language)
    }

    /// Older runs have no `fault_coverage`, and their `caught` may be for fewer problems than `defective`.
    pub fn coverage(&self, row: &CostRow, defective: Estimate) -> Option<Estimate> {
        if self.has_fault_coverage {
            row.fault_coverage
        } else if defective.value > 0.0 {
            Some(row.caught?.map(|caught| (caught / defective.value).min(1.0)))
        } else {
            None
        }
    }
}

impl<'a> EstimateColumns<'a> {
    fn new(sheet: &'a Sheet, name: &str) -> Self {
        Self {
            value: sheet.column(name),
            lo: sheet.column(&format!("{name}_lo")),
            hi: sheet.column(&format!("{name}_hi")),
        }
    }

    /// An end that is not given lies at the value.
    fn get(&self, row: usize) -> Option<Estimate> {
        let value = self.value.get(row).parse().ok()?;
        let lo = self.lo.get(row).parse().unwrap_or(value);
        let hi = self.hi.get(row).parse().unwrap_or(value);
        Some(Estimate { value, lo, hi })
    }
}

fn faults(defective_share: Option<Estimate>, problems: Option<Estimate>) -> Option<f64> {
    Some(defective_share?.value * problems?.value)
}

/// The `keys` identify a row. The file must have them, and the `figures` too.
fn read_sheet(folder: &Path, name: &str, keys: &[&str], figures: &[&str]) -> Result<Sheet> {
    let Some(mut sheet) = Sheet::read(folder, name, "model")? else {
        let advice = "give a folder that `run` or `analyze` wrote";
        return Err(Error::input(folder.display(), format!("there is no {name} here"), advice));
    };
    sheet.tidy(&[keys, figures].concat(), |column| match column {
        "language" | "practice" => Spelling::Lowercase,
        "model" => Spelling::Text,
        "tier" => Spelling::Label,
        _ if ceiling(column).is_some() => Spelling::Figure,
        _ => Spelling::Opaque,
    })?;
    check_keys(&sheet, keys)?;
    check_ranges(&sheet)?;
    Ok(sheet)
}

/// The largest value of a figure that is read, or of an end of its interval. Other columns have none.
fn ceiling(column: &str) -> Option<f64> {
    let figure = column.trim_end_matches("_lo").trim_end_matches("_hi");
    if SHARES.contains(&figure) {
        Some(1.0)
    } else if AMOUNTS.contains(&figure) {
        Some(MAX_AMOUNT)
    } else {
        None
    }
}

fn check_keys(sheet: &Sheet, keys: &[&str]) -> Result<()> {
    let columns = keys.iter().map(|key| sheet.column(key)).collect_vec();
    let key_of = |&row: &usize| columns.iter().map(|column| column.get(row)).collect_vec();
    match (0..sheet.rows()).duplicates_by(key_of).next() {
        Some(row) => Err(damaged(sheet, row, format!("an earlier row has the same {}", keys.join(", ")))),
        None => Ok(()),
    }
}

fn check_ranges(sheet: &Sheet) -> Result<()> {
    for row in 0..sheet.rows() {
        for name in sheet.names() {
            let Some(ceiling) = ceiling(name) else { continue };
            let Some(Estimate { value, lo, hi }) = EstimateColumns::new(sheet, name).get(row) else { continue };
            if ![0.0, lo, value, hi, ceiling].is_sorted() {
                return Err(damaged(sheet, row, format!("{name} or its interval is out of range")));
            }
        }
    }
    Ok(())
}

fn damaged(sheet: &Sheet, row: usize, cause: String) -> Error {
    Error::input(sheet.place(row), cause, "restore the file")
}
