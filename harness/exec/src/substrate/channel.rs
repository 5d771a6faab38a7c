//! The lab's side of the memory that it shares with a native version.

#[path = "../../drivers/rust/channel.rs"]
mod layout;

use std::fs::File;
use std::io::{self, Seek, SeekFrom};
use std::os::fd::{AsFd, BorrowedFd};
use std::os::unix::fs::FileExt;

use bytes::{Buf, Bytes};
use rustix::fs::{MemfdFlags, memfd_create};

pub use layout::{DESCRIPTOR, tag};
use layout::{FRAME_HEAD_BYTES, header};

use super::limits::MIN_CALL_TIME;
use super::{Budget, Failure, Outcome};

/// Pages that are never written cost nothing.
const FRAME_SPACE: usize = 64 << 20;

pub struct Channel {
    memory: File,
    pub inputs: usize,
    frames_start: usize,
    frame_space: usize,
    answer_bytes: usize,
}

/// What a driver writes for one call, or for one run of a script's top level.
pub struct Frame {
    pub kind: u8,
    pub bytes: Bytes,
    /// The channel's progress before it was written.
    pub start: usize,
}

impl Channel {
    pub fn new(inputs: &[&[u8]], budget: &Budget) -> io::Result<Self> {
        let mut offset = header::BYTES + 4 * (inputs.len() + 1);
        let mut bytes = Vec::with_capacity(offset + inputs.iter().map(|input| input.len()).sum::<usize>());
        bytes.resize(header::BYTES, 0);
        for length in inputs.iter().map(|input| input.len()).chain([0]) {
            bytes.extend(u32::try_from(offset).map_err(io::Error::other)?.to_le_bytes());
            offset += length;
        }
        inputs.iter().for_each(|input| bytes.extend(*input));
        let (frames_start, frame_space) = (bytes.len(), FRAME_SPACE + budget.answer_bytes);
        for (position, word) in [
            (header::INPUTS, inputs.len()),
            (header::FRAMES_START, frames_start),
            (header::SIZE, frames_start + frame_space),
            (header::MOST_ANSWER_BYTES, budget.answer_bytes),
            // Sleep is virtual and costs nothing, so even a brief try allows all of it.
            (header::MOST_SLEEP_NANOS, budget.time.max(MIN_CALL_TIME).as_nanos() as usize),
        ] {
            bytes[8 * position..][..8].copy_from_slice(&(word as u64).to_le_bytes());
        }
        let mut memory = File::from(memfd_create("nxlab", MemfdFlags::CLOEXEC)?);
        memory.set_len((frames_start + frame_space) as u64)?;
        memory.write_all_at(&bytes, 0)?;
        memory.seek(SeekFrom::Start(frames_start as u64))?;
        Ok(Self { memory, inputs: inputs.len(), frames_start, frame_space, answer_bytes: budget.answer_bytes })
    }

    pub fn descriptor(&self) -> BorrowedFd<'_> {
        self.memory.as_fd()
    }

    /// Bytes of frames. The version can write anything here, so they are bounded.
    pub fn progress(&self) -> io::Result<usize> {
        let mut low_half = [0; 4];
        self.memory.read_exact_at(&mut low_half, 8 * header::PROGRESS as u64)?;
        let written = ((&self.memory).stream_position()? as usize).saturating_sub(self.frames_start);
        Ok(written.max(u32::from_le_bytes(low_half) as usize).min(self.frame_space))
    }

    /// Whether the driver stopped because another answer might not fit.
    pub fn is_full(&self) -> io::Result<bool> {
        Ok(self.progress()? + FRAME_HEAD_BYTES + self.answer_bytes > self.frame_space)
    }

    /// Those that have been written whole.
    pub fn frames(&self) -> io::Result<Vec<Frame>> {
        let progress = self.progress()?;
        let mut bytes = vec![0; progress];
        self.memory.read_exact_at(&mut bytes, self.frames_start as u64)?;
        let mut bytes = Bytes::from(bytes);
        let mut frames = Vec::with_capacity(self.inputs);
        // A script may write two for each input, and the version itself can write any number.
        frames.extend((0..2 * self.inputs).map_while(|_| take_frame(progress - bytes.len(), &mut bytes)));
        Ok(frames)
    }
}

fn take_frame(start: usize, frames: &mut Bytes) -> Option<Frame> {
    let kind = frames.try_get_u8().ok()?;
    let length = frames.try_get_u32_le().ok()? as usize;
    (length <= frames.len()).then(|| Frame { kind, bytes: frames.split_to(length), start })
}

pub fn outcome(kind: u8, bytes: Bytes) -> Outcome {
    match kind {
        tag::VALUE => Ok(bytes),
        tag::PANIC => Err(Failure::panic(&bytes)),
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
