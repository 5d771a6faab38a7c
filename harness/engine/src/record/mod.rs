//! The run folder: facts in, facts out. `nxlab_stats` derives the figures from them.

mod analysis;
mod corrections;
mod csv_rows;
mod dataset;
mod details;
mod examples;
mod facts;
mod folder;
mod journal;
mod line_format;
mod manifest;
mod results;
mod rows;
mod saved;
mod shard;
mod sheet;
mod sources;
mod specs;
mod text_column;
mod tidy;
mod verdicts;

pub use analysis::{AnalysisFolder, check_is_empty, is_foreign, numbered_folder, write_analysis};
pub use corrections::Corrections;
pub use csv_rows::{CsvRow, filled_rows, starts_a_formula};
pub use dataset::{Dataset, FurtherTables};
pub use details::{Details, MAX_SHARED_INPUTS, RunDetails, StoredDetails, VersionDetails, shared_inputs};
pub use examples::{DEFAULT_EXAMPLES, ExampleColumn, FailingExample};
pub(crate) use examples::{ExampleTable, InputIndex};
pub use facts::{ANSWERS, DIVERGENCES, FAILURES, FUZZ_FAILURES, INPUTS, USES, VERSIONS, WITNESSES};
pub use facts::{AnswerKind, DivergenceRow, FailureRow, FuzzFailureRow, InputRow, UseRow, WitnessRow};
pub use folder::RunFolder;
pub use journal::Journal;
pub use manifest::{BatteryFacts, FuzzFacts, Manifest, Plan, Provenance, differing};
pub use results::{
    Divergence, FailureKind, Failures, FuzzFailure, InputFailure, PracticeResults, Record, VersionRecord, output_text,
};
pub use rows::{FileColumn, HeldRows, PackedColumn, PackedRows, Rows, SpilledPart, SpilledRows};
pub use saved::saved_inputs;
pub use shard::Shard;
pub use sheet::{Fields, Sheet};
pub use sources::{FailedCall, SOURCES, VersionCode};
pub use specs::Specs;
pub use text_column::TextColumn;
pub use tidy::Spelling;
pub use verdicts::{SampleVerdict, SetVerdict, Status, TIME_OUTS, TimeOutsLine};
