//! The lab's side of the memory that it shares with a native version.

#[path = "../../drivers/rust/channel.rs"]
mod layout;

use std::fs::File;
use std::io::{self, Seek, SeekFrom};
use std::os::fd::{AsFd, BorrowedFd};
use std::os::unix::fs::FileExt;

use bytes::{Buf, Bytes};
use nxlab_core::text::excerpt;
use rustix::fs::{MemfdFlags, OFlags, fcntl_setfl, memfd_create};

pub use layout::{DESCRIPTOR, tag};
use layout::{FRAME_HEAD_BYTES, header};

use super::limits::MIN_CALL_TIME;
use super::{Budget, Failure, Outcome};

/// Pages that are never written cost nothing.
const FRAME_SPACE: usize = 64 << 20;

pub struct Channel {
    memory: File,
    pub input_count: usize,
    frames_start: usize,
    frame_space: usize,
    max_answer_bytes: usize,
}

/// What a driver writes for one call, or for one run of a script's top level.
pub struct ChannelFrame {
    pub tag: u8,
    pub bytes: Bytes,
    /// The channel's progress before it was written.
    pub start: usize,
}

impl ChannelFrame {
    pub fn is_a_failure(&self) -> bool {
        !matches!(self.tag, tag::VALUE | tag::RELOADED)
    }
}

impl Channel {
    /// Creates the shared memory, with the header and the inputs in it.
    pub fn new(inputs: &[&[u8]], budget: &Budget) -> io::Result<Self> {
        Self::in_empty(shared_memory()?, inputs, budget)
    }

    /// Does the same in memory that an earlier process had. Nothing that it wrote or set stays.
    pub fn reusing(memory: &File, inputs: &[&[u8]], budget: &Budget) -> io::Result<Self> {
        memory.set_len(0)?;
        fcntl_setfl(memory, OFlags::empty())?;
        Self::in_empty(memory.try_clone()?, inputs, budget)
    }

    fn in_empty(mut memory: File, inputs: &[&[u8]], budget: &Budget) -> io::Result<Self> {
        let mut bytes = lay_out_inputs(inputs)?;
        let frames_start = bytes.len();
        let frame_space = FRAME_SPACE + budget.answer_bytes;
        let size = frames_start + frame_space;
        for (position, word) in [
            (header::INPUTS, inputs.len()),
            (header::FRAMES_START, frames_start),
            (header::SIZE, size),
            (header::MAX_ANSWER_BYTES, budget.answer_bytes),
            // Sleep is virtual and costs nothing, so even a brief try allows all of it.
            (header::MAX_SLEEP_NANOS, budget.time.max(MIN_CALL_TIME).as_nanos() as usize),
            (header::BATCH, budget.batch.unwrap_or(0)),
        ] {
            bytes[8 * position..][..8].copy_from_slice(&(word as u64).to_le_bytes());
        }
        memory.set_len(size as u64)?;
        memory.write_all_at(&bytes, 0)?;
        memory.seek(SeekFrom::Start(frames_start as u64))?;
        Ok(Self { memory, input_count: inputs.len(), frames_start, frame_space, max_answer_bytes: budget.answer_bytes })
    }

    pub fn descriptor(&self) -> BorrowedFd<'_> {
        self.memory.as_fd()
    }

    /// How many bytes of frames the driver has written. The version can write anything here, so the count is bounded.
    pub fn progress(&self) -> io::Result<usize> {
        let mut low_half = [0; 4];
        self.memory.read_exact_at(&mut low_half, 8 * header::PROGRESS as u64)?;
        let by_header = u32::from_le_bytes(low_half) as usize;
        // node can't map the memory, so its progress is the descriptor's position.
        let by_position = ((&self.memory).stream_position()? as usize).saturating_sub(self.frames_start);
        Ok(by_position.max(by_header).min(self.frame_space))
    }

    /// Whether the driver stopped because another answer might not fit.
    pub fn is_full(&self) -> io::Result<bool> {
        Ok(self.progress()? + FRAME_HEAD_BYTES + self.max_answer_bytes > self.frame_space)
    }

    /// Reads the frames that have been written whole.
    pub fn frames(&self) -> io::Result<Vec<ChannelFrame>> {
        let progress = self.progress()?;
        let mut bytes = vec![0; progress];
        self.memory.read_exact_at(&mut bytes, self.frames_start as u64)?;
        let mut unread = Bytes::from(bytes);
        let mut frames = Vec::with_capacity(self.input_count);
        // A script may write two for each input, and the version itself can write any number.
        for _ in 0..2 * self.input_count {
            let start = progress - unread.len();
            let Some(frame) = take_frame(start, &mut unread) else { break };
            frames.push(frame);
        }
        Ok(frames)
    }
}

pub fn shared_memory() -> io::Result<File> {
    Ok(File::from(memfd_create("nxlab", MemfdFlags::CLOEXEC)?))
}

/// Gives a blank header, the offset of each input and of their end, and then the inputs.
fn lay_out_inputs(inputs: &[&[u8]]) -> io::Result<Vec<u8>> {
    let mut offset = header::BYTES + 4 * (inputs.len() + 1);
    let input_bytes: usize = inputs.iter().map(|input| input.len()).sum();
    let mut bytes = Vec::with_capacity(offset + input_bytes);
    bytes.resize(header::BYTES, 0);
    for input in inputs {
        bytes.extend(encode_offset(offset)?);
        offset += input.len();
    }
    bytes.extend(encode_offset(offset)?);
    for input in inputs {
        bytes.extend_from_slice(input);
    }
    Ok(bytes)
}

fn encode_offset(offset: usize) -> io::Result<[u8; 4]> {
    Ok(u32::try_from(offset).map_err(io::Error::other)?.to_le_bytes())
}

/// Takes the next frame off `unread`, if all of it is there.
fn take_frame(start: usize, unread: &mut Bytes) -> Option<ChannelFrame> {
    let tag = unread.try_get_u8().ok()?;
    let length = unread.try_get_u32_le().ok()? as usize;
    if length > unread.len() {
        return None;
    }
    Some(ChannelFrame { tag, bytes: unread.split_to(length), start })
}

/// The outcome that a frame stands for.
pub fn outcome(frame_tag: u8, bytes: Bytes) -> Outcome {
    match frame_tag {
        tag::VALUE => Ok(bytes),
        tag::PANIC => Err(Failure::panic(&bytes)),
        tag::ABORT => Err(Failure::Abort),
        tag::OUT_OF_MEMORY => Err(Failure::Memory),
        tag::ANSWER_TOO_LONG => Err(Failure::Output),
        tag::SLEPT_TOO_LONG => Err(Failure::WallBackstop),
        tag::EXIT => Err(Failure::Exit),
        tag::STACK => Err(Failure::Stack),
        tag::UNSUPPORTED => Err(Failure::Unsupported),
        tag::WRONG_TYPE if !bytes.is_empty() => {
            Err(Failure::Incomparable(excerpt(&String::from_utf8_lossy(&bytes), 200)))
        }
        tag::PRINTED_WRONG_TYPE => Err(Failure::PrintedWrongType(excerpt(&String::from_utf8_lossy(&bytes), 200))),
        _ => Err(Failure::WrongType),
    }
}
