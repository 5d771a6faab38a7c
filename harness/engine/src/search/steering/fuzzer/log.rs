//! Writes down what the lab is to run again: the input under way, those that split the versions, and a sample.

use std::collections::HashMap;
use std::fs::File;
use std::io::{self, Write};

use memmap2::MmapMut;

use super::FuzzJob;
use super::library::NoAnswer;

/// Of each split, the first so many inputs are noted, and then only shorter ones.
const NOTED_PER_SPLIT: usize = 8;
const MAX_SPLITS: usize = 10_000;
/// Versions that don't steer may split where these agree, so one input in so many is noted regardless.
const SAMPLED_ONE_IN: u64 = 256;

/// For each version, this has the position of the first one with the same answer.
type AnswerSplit = Vec<Result<usize, NoAnswer>>;

pub struct FuzzLog {
    status: MmapMut,
    notes: File,
    executions: u64,
    splits: HashMap<AnswerSplit, SplitHistory>,
}

struct SplitHistory {
    times_seen: usize,
    shortest_input: usize,
}

impl FuzzLog {
    pub fn open() -> io::Result<Self> {
        let status_file = File::options().read(true).write(true).open(FuzzJob::STATUS)?;
        // SAFETY: the lab only reads this file.
        let status = unsafe { MmapMut::map_mut(&status_file)? };
        let executions = status.first_chunk().map_or(0, |count| u64::from_le_bytes(*count));
        let notes = File::options().append(true).open(FuzzJob::NOTES)?;
        Ok(Self { status, notes, executions, splits: HashMap::new() })
    }

    pub fn begin(&mut self, fuzzed: &[u8]) {
        self.executions += 1;
        let status = [&self.executions.to_le_bytes()[..], &FuzzJob::note(fuzzed)].concat();
        self.status[..status.len()].copy_from_slice(&status);
    }

    pub fn end(&mut self, fuzzed: &[u8], split: AnswerSplit) {
        if self.count_split(split, fuzzed.len()) || self.executions.is_multiple_of(SAMPLED_ONE_IN) {
            self.notes.write_all(&FuzzJob::note(fuzzed)).expect("the notes can be written");
        }
    }

    /// Returns whether an input of this length is worth a note.
    fn count_split(&mut self, split: AnswerSplit, length: usize) -> bool {
        let all_agree = split.iter().all(|first_alike| *first_alike == Ok(0));
        if all_agree || self.splits.len() >= MAX_SPLITS {
            return false;
        }
        let history = self.splits.entry(split).or_insert(SplitHistory { times_seen: 0, shortest_input: usize::MAX });
        let is_shortest = length < history.shortest_input;
        history.times_seen += 1;
        history.shortest_input = history.shortest_input.min(length);
        is_shortest || history.times_seen <= NOTED_PER_SPLIT
    }
}
