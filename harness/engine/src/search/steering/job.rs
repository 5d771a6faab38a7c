//! What the lab and the fuzzer tell each other, through files in the fuzzer's own folder.

use std::path::PathBuf;

use nxlab_core::problem::{Domain, Problem, Signature};
use nxlab_core::value::{Equality, Type, wire};
use nxlab_exec::language::Binding;
use serde::{Deserialize, Serialize};

use super::bytes;

#[derive(Serialize, Deserialize)]
pub struct FuzzJob {
    /// These are the builds of the versions that steer.
    pub libraries: Vec<BoundLibrary>,
    /// This is the target's `normalize`, if that is in Rust.
    pub normalize: Option<BoundLibrary>,
    domain: Domain,
    input_type: Type,
    signature: Signature,
    equality: Equality,
}

/// A build that reports its coverage, and how it is called.
#[derive(Serialize, Deserialize)]
pub struct BoundLibrary {
    pub path: PathBuf,
    pub binding: Binding,
}

impl FuzzJob {
    pub const FILE: &str = "job.json";
    /// This is libFuzzer's folder, with a file for each input that reached something new.
    pub const CORPUS: &str = "corpus";
    /// This holds the inputs that split the libraries, and a sample of the rest. Each follows its length, in 4 bytes.
    pub const NOTES: &str = "notes";
    /// This holds how many inputs have run, in 8 bytes, and then the current one as a note. It outlives a crash.
    pub const STATUS: &str = "status";
    pub const MAX_INPUT_BYTES: usize = 4096;
    pub const STATUS_BYTES: usize = 12 + Self::MAX_INPUT_BYTES;

    pub(super) fn new(problem: &Problem, libraries: Vec<BoundLibrary>, normalize: Option<BoundLibrary>) -> Self {
        Self {
            libraries,
            normalize,
            domain: problem.domain.clone(),
            input_type: problem.signature.input_type(),
            signature: problem.signature.clone(),
            equality: problem.equality,
        }
    }

    /// The input that the fuzzer's bytes stand for, in the wire encoding.
    pub fn input(&self, fuzzed: &[u8]) -> Option<Vec<u8>> {
        Some(wire::encode(&bytes::decode(fuzzed, &self.domain)?, &self.input_type))
    }

    pub fn agree(&self, a: &[u8], b: &[u8]) -> bool {
        self.signature.agree(a, b, self.equality)
    }

    pub fn note(fuzzed: &[u8]) -> Vec<u8> {
        [&(fuzzed.len() as u32).to_le_bytes(), fuzzed].concat()
    }

    /// Returns the first note and what follows it, unless `notes` don't start with a whole one.
    pub(super) fn split_note(notes: &[u8]) -> Option<(&[u8], &[u8])> {
        let (length, rest) = notes.split_first_chunk()?;
        rest.split_at_checked(u32::from_le_bytes(*length) as usize)
    }
}
