//! The layout of the memory that the lab shares with a native version. Both compile this file.
//!
//! Results written here outlive a crash, cost no system call, and can't be mixed up with prints.
//! The memory holds the header, one `u32` offset for each input and for their end, the inputs,
//! and then a frame for each result: a tag, a `u32` length and that many bytes.
//! node can't map it, so it writes frames at the descriptor's position, which then gives its progress.

pub const DESCRIPTOR: i32 = 3;

/// The header's `u64` words, by position.
pub mod header {
    /// Bytes of frames in the low half. In the high half, a driver that starts itself afresh counts the inputs done.
    pub const PROGRESS: usize = 0;
    pub const INPUTS: usize = 1;
    pub const FRAMES_START: usize = 2;
    pub const SIZE: usize = 3;
    pub const MAX_ANSWER_BYTES: usize = 4;
    pub const MAX_SLEEP_NANOS: usize = 5;
    /// Unless this is 0, the inputs are batches of this many. Only node's driver is given several.
    #[allow(dead_code)]
    pub const BATCH: usize = 6;
    pub const BYTES: usize = 7 * 8;
}

pub const FRAME_HEAD_BYTES: usize = 5;

#[allow(dead_code)]
pub mod tag {
    pub const VALUE: u8 = 0;
    /// The frame holds the panic's message.
    pub const PANIC: u8 = 1;
    pub const ABORT: u8 = 2;
    /// The driver ends after this, and the lab starts a fresh process.
    pub const OUT_OF_MEMORY: u8 = 3;
    pub const ANSWER_TOO_LONG: u8 = 4;
    pub const SLEPT_TOO_LONG: u8 = 5;
    // Only the drivers of scripts send these. Any other tag means a value of the wrong type.
    pub const EXIT: u8 = 6;
    pub const STACK: u8 = 7;
    /// The frame may say why the answer can't be sent.
    pub const WRONG_TYPE: u8 = 8;
    pub const UNSUPPORTED: u8 = 9;
    /// No result: the top level has run again after a failure. If it can't, the driver ends instead.
    pub const RELOADED: u8 = 10;
    /// No result yet: it is a promise, and the host is to run the jobs that wait.
    pub const PENDING: u8 = 11;
    /// The frame holds a result of the wrong type, as the version's language prints it.
    pub const PRINTED_WRONG_TYPE: u8 = 12;
}
