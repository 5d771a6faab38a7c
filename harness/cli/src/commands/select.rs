//! `nxlab select`

use std::path::PathBuf;

use nxlab_api::workflow::select::{SelectRequest, select};
use nxlab_core::error::Result;
use nxlab_engine::experiment::DEFAULT_SEED;
use nxlab_engine::select::{DEFAULT_INPUTS, SelectSettings, Selection};
use nxlab_report::{json_of, selection};
use serde_json::json;

use super::exit::Exit;
use super::machine::MachineFlags;
use super::print;
use super::progress::with_progress;
use super::running::PythonFlag;

const MAX_INPUTS: i64 = 10_000;

/// Pick one sample for each problem, by the prompt's examples and by agreement. It uses no reference
#[derive(clap::Args)]
pub struct Select {
    /// The benchmark's file, or humaneval+ or mbpp+ to fetch it
    problems: PathBuf,
    /// JSON Lines files, as for evaluate. A problem's samples from all of them compete
    #[arg(required = true)]
    samples: Vec<PathBuf>,
    /// A new folder for samples.jsonl and selection.csv [default: results/scratch/NAME-selection-NUMBER]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Abstain unless the pick passes every example, and this share of the other samples agrees with it
    #[arg(long, value_name = "SHARE", value_parser = share, allow_negative_numbers = true)]
    min_agreement: Option<f64>,
    /// Also compare the samples on the benchmark's base inputs, without their answers
    #[arg(long)]
    base_inputs: bool,
    /// How many inputs to make from each prompt's examples
    #[arg(long, value_name = "N", default_value_t = DEFAULT_INPUTS as u16, value_parser = clap::value_parser!(u16).range(0..=MAX_INPUTS))]
    inputs: u16,
    /// The same seed makes the same inputs
    #[arg(long, default_value_t = DEFAULT_SEED)]
    seed: u64,
    /// Take the code out of each solution and completion, as out of a reply
    #[arg(long)]
    extract: bool,
    #[command(flatten)]
    python: PythonFlag,
    #[command(flatten)]
    machine: MachineFlags,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
}

fn share(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|share| (0.0..=1.0).contains(share)).ok_or("give a number from 0 to 1, such as 0.5")
}

impl Select {
    pub fn execute(self) -> Result<Exit> {
        let request = SelectRequest {
            problems: self.problems,
            samples: self.samples,
            extract: self.extract,
            with_base_inputs: self.base_inputs,
            settings: SelectSettings { inputs: self.inputs.into(), seed: self.seed, min_agreement: self.min_agreement },
            out: self.out,
            python: self.python.python,
            machine: self.machine.options(),
        };
        let view = |selections: &[Selection]| (selection::summary(selections), selection::table(selections));
        let written = with_progress(|listener| select(&request, view, listener))?;
        let (summary, table) = written.view;
        if self.json {
            let mut fields = json_of(&[table]);
            fields.insert("warnings".into(), json!(written.warnings));
            fields.insert("out".into(), json!(written.folder.to_string_lossy()));
            print(json!(fields))?;
        } else {
            print(format_args!("{summary}\n\nThe picks are in {}", written.folder.join(selection::SAMPLES).display()))?;
        }
        Ok(Exit::Done)
    }
}
