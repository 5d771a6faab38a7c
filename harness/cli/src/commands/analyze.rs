//! `nxlab analyze`

use std::path::{Path, PathBuf};

use itertools::Itertools;
use nxlab_core::error::{Doing, Error, Result};
use nxlab_core::text::{excerpt, nearest};
use nxlab_engine::experiment::{DEFAULT_SEED, DEFAULT_UNIT_SIZE, UNIT_SIZES};
use nxlab_engine::record::{
    DEFAULT_EXAMPLES, Manifest, USES, VersionDetails, is_foreign, numbered_folder, write_analysis,
};
use nxlab_report::{Backing, PAGE, Report};
use nxlab_stats::{Choices, Constants, Matrix};
use serde_json::json;

use super::reporting::Reporting;
use super::{print, read_whole_matrix, warn};
use crate::commands::exit::Exit;

/// Make tables, plots and a report page from a versions.csv and a failures.csv, ours or anyone's
#[derive(clap::Args)]
#[command(after_help = "On a run folder, the defaults are that run's own.")]
pub struct Analyze {
    /// The folder that holds the two files
    dir: PathBuf,
    /// The columns of versions.csv to group by [default: problem,tier,model,language]
    #[arg(long, value_name = "COLUMNS", value_delimiter = ',')]
    by: Option<Vec<String>>,
    /// Versions in a unit [default: 3]
    #[arg(long, value_parser = unit_size)]
    n: Option<usize>,
    /// Where to write: an earlier analysis there is replaced [default: results/scratch/NAME-analysis-NUMBER]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// For sampled units and permutation tests [default: 1]
    #[arg(long)]
    seed: Option<u64>,
    /// Print the derived tables as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    reporting: Reporting,
}

fn unit_size(text: &str) -> Result<usize, String> {
    let size = text.parse().ok().filter(|size| UNIT_SIZES.contains(size));
    size.ok_or_else(|| format!("give a whole number from {} to {}", UNIT_SIZES.start(), UNIT_SIZES.end()))
}

impl Analyze {
    pub fn execute(self) -> Result<Exit> {
        let (dataset, manifest) = read_whole_matrix(&self.dir)?;
        let matrix = &dataset.matrix;
        let source = self.dir.canonicalize().on_file("open", &self.dir)?;
        let folder_name = source.file_name().unwrap_or_default().to_string_lossy();
        let title = manifest.as_ref().map_or(&*folder_name, |manifest| &manifest.plan.experiment);
        let choices = self.choices(matrix, manifest.as_ref())?;
        let report = Report::new(&dataset, &choices)?;
        let lacking = choices.by.iter().flatten().filter(|column| !matrix.has_column(column));
        let lacking =
            lacking.map(|column| format!("versions.csv has no column `{column}`, so it is empty in every row"));
        let mut warnings = dataset.warnings.iter().cloned().chain(lacking).collect_vec();
        let of_the_run = manifest.iter().flat_map(|manifest| &manifest.warnings);
        let backing = Backing {
            all_details: &VersionDetails::read(
                &self.dir,
                manifest.as_ref(),
                &dataset,
                &matrix.versions,
                DEFAULT_EXAMPLES,
            )?,
            warnings: &of_the_run.chain(&warnings).cloned().collect_vec(),
        };
        let files = report.files(title, &backing, &self.reporting.formats())?;

        let numbered = || numbered_folder(Path::new("results/scratch"), &format!("{folder_name}-analysis"));
        let out = self.out.map_or_else(numbered, Ok)?;
        let is_in_place = out.canonicalize().is_ok_and(|out| out == source);
        let mut users =
            if is_in_place { vec!["versions.csv", "failures.csv", "answers.csv", USES] } else { Vec::new() };
        // A common name, which other programs write too.
        if is_foreign(&out, PAGE)? {
            users.push(PAGE);
            warnings.push(format!("{} is not nxlab's, so it is kept and no page is written", out.join(PAGE).display()));
        }
        write_analysis(&out, &choices, &files, &users)?;

        warnings.iter().for_each(warn);
        if self.json {
            let mut printed = report.json();
            printed.extend([("out".into(), json!(out.to_string_lossy())), ("warnings".into(), json!(warnings))]);
            print(json!(printed))?;
        } else {
            print(format_args!("{}\n\nThe tables, plots and {PAGE} are in {}", report.summary(), out.display()))?;
        }
        Ok(Exit::Done)
    }

    fn choices(&self, matrix: &Matrix, manifest: Option<&Manifest>) -> Result<Choices> {
        let usual = Choices { by: None, n: DEFAULT_UNIT_SIZE, seed: DEFAULT_SEED, constants: Constants::default() };
        let usual = manifest.map_or(usual, Manifest::choices);
        let by = self.by.as_ref().map(|by| by.iter().map(|column| column.trim().to_lowercase()).unique().collect_vec());
        if let Some(unknown) = by.iter().flatten().find(|column| !matrix.knows(column)) {
            let advice = match nearest(unknown, matrix.column_names()) {
                Some(near) => format!("did you mean `{}`?", excerpt(near, 100)),
                None => format!("choose among {}", excerpt(&matrix.column_names().join(", "), 1000)),
            };
            return Err(Error::input(
                "--by",
                format!("versions.csv has no column `{}`", excerpt(unknown, 100)),
                advice,
            ));
        }
        Ok(Choices {
            by,
            n: self.n.unwrap_or(usual.n),
            seed: self.seed.unwrap_or(usual.seed),
            constants: self.reporting.constants(usual.constants),
        })
    }
}
