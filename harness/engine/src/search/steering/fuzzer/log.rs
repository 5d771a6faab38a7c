//! Writes down what the lab is to run again: the input under way, those that split the versions, and a sample.

use std::collections::HashMap;
use std::fs::File;
use std::io::{self, Write};

use memmap2::MmapMut;

use super::FuzzJob;
use super::guest::Silence;

/// Of each way of splitting, the first so many inputs are noted, and then only shorter ones.
const NOTED_PER_WAY: usize = 8;
const MAX_WAYS: usize = 10_000;
/// Versions that don't steer may split where these agree, so one input in so many is noted regardless.
const SAMPLED_ONE_IN: u64 = 256;

/// For each version, the first one with the same answer.
type Sides = Vec<Result<usize, Silence>>;

pub struct FuzzLog {
    status: MmapMut,
    notes: File,
    executions: u64,
    /// How often each was seen, and its shortest input's length.
    ways: HashMap<Sides, (usize, usize)>,
}

impl FuzzLog {
    pub fn open() -> io::Result<Self> {
        // SAFETY: the lab only reads this file.
        let status = unsafe { MmapMut::map_mut(&File::options().read(true).write(true).open(FuzzJob::STATUS)?)? };
        let executions = status.first_chunk().map_or(0, |count| u64::from_le_bytes(*count));
        Ok(Self { status, notes: File::options().append(true).open(FuzzJob::NOTES)?, executions, ways: HashMap::new() })
    }

    pub fn begin(&mut self, fuzzed: &[u8]) {
        self.executions += 1;
        let status = [&self.executions.to_le_bytes()[..], &FuzzJob::note(fuzzed)].concat();
        self.status[..status.len()].copy_from_slice(&status);
    }

    pub fn end(&mut self, fuzzed: &[u8], sides: Sides) {
        let is_a_split = sides.iter().any(|side| *side != Ok(0));
        let is_notable = is_a_split && self.ways.len() < MAX_WAYS && {
            let (seen, shortest) = self.ways.entry(sides).or_insert((0, usize::MAX));
            *seen += 1;
            std::mem::replace(shortest, fuzzed.len().min(*shortest)) > fuzzed.len() || *seen <= NOTED_PER_WAY
        };
        if is_notable || self.executions.is_multiple_of(SAMPLED_ONE_IN) {
            self.notes.write_all(&FuzzJob::note(fuzzed)).expect("the notes can be written");
        }
    }
}
