//! The lab's side of the memory that it shares with a native version.

#[path = "../../drivers/rust/channel.rs"]
mod layout;

use std::fs::File;
use std::io;
use std::os::fd::{AsFd, BorrowedFd};
use std::os::unix::fs::FileExt;

use rustix::fs::{MemfdFlags, memfd_create};

pub use layout::{DESCRIPTOR, tag};
use layout::{FRAME_HEAD_BYTES, header};

use super::{Failure, Limits, Outcome};

/// Pages that are never written cost nothing.
const FRAME_SPACE: usize = 64 << 20;

pub struct Channel {
    memory: File,
    pub inputs: usize,
    frames_start: usize,
    frame_space: usize,
    answer_bytes: usize,
}

impl Channel {
    pub fn new(inputs: &[&[u8]], limits: &Limits) -> io::Result<Self> {
        let mut bytes = vec![0; header::BYTES];
        let mut offset = header::BYTES + 4 * (inputs.len() + 1);
        for length in inputs.iter().map(|input| input.len()).chain([0]) {
            bytes.extend(u32::try_from(offset).map_err(io::Error::other)?.to_le_bytes());
            offset += length;
        }
        inputs.iter().for_each(|input| bytes.extend(*input));
        let (frames_start, frame_space) = (bytes.len(), FRAME_SPACE + limits.answer_bytes);
        for (position, word) in [
            (header::INPUTS, inputs.len()),
            (header::FRAMES_START, frames_start),
            (header::SIZE, frames_start + frame_space),
            (header::MOST_ANSWER_BYTES, limits.answer_bytes),
            (header::MOST_SLEEP_NANOS, limits.backstop().as_nanos() as usize),
        ] {
            bytes[8 * position..][..8].copy_from_slice(&(word as u64).to_le_bytes());
        }
        let memory = File::from(memfd_create("nxlab", MemfdFlags::CLOEXEC)?);
        memory.set_len((frames_start + frame_space) as u64)?;
        memory.write_all_at(&bytes, 0)?;
        Ok(Self { memory, inputs: inputs.len(), frames_start, frame_space, answer_bytes: limits.answer_bytes })
    }

    pub fn descriptor(&self) -> BorrowedFd<'_> {
        self.memory.as_fd()
    }

    /// Inputs done and bytes of frames. The version can write anything here, so both are bounded.
    fn progress(&self) -> io::Result<(usize, usize)> {
        let mut word = [0; 8];
        self.memory.read_exact_at(&mut word, 8 * header::PROGRESS as u64)?;
        let word = u64::from_le_bytes(word) as usize;
        Ok(((word >> 32).min(self.inputs), (word & 0xffff_ffff).min(self.frame_space)))
    }

    pub fn done(&self) -> io::Result<usize> {
        Ok(self.progress()?.0)
    }

    /// Whether the driver stopped because another answer might not fit.
    pub fn is_full(&self) -> io::Result<bool> {
        Ok(self.progress()?.1 + FRAME_HEAD_BYTES + self.answer_bytes > self.frame_space)
    }

    /// Each one's tag and bytes. To be read once the process has ended.
    pub fn frames(&self) -> io::Result<Vec<(u8, Vec<u8>)>> {
        let (done, length) = self.progress()?;
        let mut frames = vec![0; length];
        self.memory.read_exact_at(&mut frames, self.frames_start as u64)?;
        let mut frames = frames.as_slice();
        Ok((0..done).map_while(|_| take_frame(&mut frames)).collect())
    }
}

fn take_frame(frames: &mut &[u8]) -> Option<(u8, Vec<u8>)> {
    let (&kind, length) = frames.split_off(..FRAME_HEAD_BYTES)?.split_first()?;
    let bytes = frames.split_off(..u32::from_le_bytes(length.try_into().ok()?) as usize)?;
    Some((kind, bytes.to_vec()))
}

pub fn outcome(kind: u8, bytes: &[u8]) -> Outcome {
    match kind {
        tag::VALUE => Ok(bytes.to_vec()),
        tag::PANIC => Err(Failure::panic(bytes)),
        tag::ABORT => Err(Failure::Abort),
        tag::OUT_OF_MEMORY => Err(Failure::Memory),
        tag::ANSWER_TOO_LONG => Err(Failure::Output),
        tag::SLEPT_TOO_LONG => Err(Failure::WallBackstop),
        tag::EXIT => Err(Failure::Exit),
        tag::STACK => Err(Failure::Stack),
        tag::UNSUPPORTED => Err(Failure::Unsupported),
        _ => Err(Failure::WrongType),
    }
}
