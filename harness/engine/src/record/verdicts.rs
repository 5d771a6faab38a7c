//! A sample's verdicts on a benchmark's base and plus inputs, and `time_outs.jsonl`, which keeps what a clock decided.

use std::collections::HashMap;
use std::ops::Range;
use std::path::Path;

use nxlab_core::error::{Error, Result};
use nxlab_core::text::{Text, json_line};
use nxlab_exec::substrate::Failure;
use serde::{Deserialize, Serialize};

use super::line_format::check_line_format;

pub const TIME_OUTS: &str = "time_outs.jsonl";
const FORMAT: u32 = 1;

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct SampleVerdict {
    pub base: SetVerdict,
    pub plus: SetVerdict,
}

/// How a sample did on one set of inputs. An input is given by its index in the battery.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct SetVerdict {
    pub status: Status,
    pub first_failure: Option<usize>,
    pub time_outs: Vec<TimeOuts>,
}

/// These are EvalPlus's words.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    Pass,
    Fail,
    /// It failed no input before the time for the whole set ran out.
    Timeout,
}

/// Neighbouring inputs that timed out in the same way.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct TimeOuts {
    pub inputs: Range<usize>,
    pub detail: Failure,
}

/// A line of `time_outs.jsonl`. Only a version with a time-out has one.
#[derive(Serialize, Deserialize)]
pub struct TimeOutsLine {
    format: u32,
    version: String,
    verdict: SampleVerdict,
}

impl SampleVerdict {
    /// The verdict on a sample that has no code, or doesn't load.
    pub const UNLOADED: Self = Self { base: SetVerdict::UNLOADED, plus: SetVerdict::UNLOADED };

    /// Counts the inputs that got less than their time, or none.
    pub fn cut_short(&self) -> usize {
        let cut_short = self.time_outs().filter(|time_outs| time_outs.detail == Failure::CutShort);
        cut_short.map(|time_outs| time_outs.inputs.len()).sum()
    }

    pub fn time_out_at(&self, input: usize) -> Option<Failure> {
        self.time_outs().find(|time_outs| time_outs.inputs.contains(&input)).map(|time_outs| time_outs.detail.clone())
    }

    fn time_outs(&self) -> impl Iterator<Item = &TimeOuts> {
        self.base.time_outs.iter().chain(&self.plus.time_outs)
    }
}

impl SetVerdict {
    /// The verdict until an input is failed.
    pub const PASS: Self = Self { status: Status::Pass, first_failure: None, time_outs: Vec::new() };
    const UNLOADED: Self = Self { status: Status::Fail, first_failure: None, time_outs: Vec::new() };

    /// Inputs come in their order. A wrong answer has no `failure`.
    pub fn add_failure(&mut self, input: usize, failure: Option<&Failure>) {
        if self.first_failure.is_none() {
            self.first_failure = Some(input);
            self.status = if failure == Some(&Failure::CutShort) { Status::Timeout } else { Status::Fail };
        }
        let Some(failure) = failure.filter(|failure| failure.is_timeout()) else { return };
        match self.time_outs.last_mut() {
            Some(last) if last.inputs.end == input && last.detail == *failure => last.inputs.end += 1,
            _ => self.time_outs.push(TimeOuts { inputs: input..input + 1, detail: failure.clone() }),
        }
    }
}

impl TimeOutsLine {
    /// Returns `None` for a version that has no time-out.
    pub fn of(version: &str, verdict: &SampleVerdict) -> Option<Self> {
        verdict.time_outs().next()?;
        Some(Self { format: FORMAT, version: version.to_owned(), verdict: verdict.clone() })
    }

    /// Reads the verdicts in a run folder, by version.
    pub fn all_in(run: &Path) -> Result<HashMap<String, SampleVerdict>> {
        let path = run.join(TIME_OUTS);
        let text =
            Text::read(&path)?.ok_or_else(|| Error::input(path.display(), "the file is missing", "restore it"))?;
        let mut verdicts = HashMap::new();
        for (place, line) in text.filled_lines() {
            let line: Self = json_line(&place, line, "docs/files.md")?;
            check_line_format(&place, line.format, FORMAT)?;
            if !line.verdict.time_outs().all(|time_outs| time_outs.detail.is_timeout()) {
                return Err(Error::input(place, "a `detail` here is no time-out", "restore the file"));
            }
            verdicts.insert(line.version, line.verdict);
        }
        Ok(verdicts)
    }
}
