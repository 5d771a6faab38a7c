//! What both substrates do alike for an interpreted version.

use std::sync::LazyLock;

use bytes::Bytes;
use nxlab_core::error::Error;
use regex::Regex;

use super::channel::{self, tag};
use super::limits::MIN_CALL_TIME;
use super::{Failure, Outcome};
use crate::language::{Binding, Rejection};

/// What differs between machines in an error's message: the path of a module, and the address of an object.
static LOCAL_DETAIL: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r" \(/[^)]*\)| from '/[^']*'| at 0x[0-9a-f]+").expect("a valid expression"));

/// What a driver is told before its inputs.
pub fn job(source: &str, binding: &Binding) -> Vec<u8> {
    crate::language::job(source, binding, MIN_CALL_TIME)
}

/// An exception that a script didn't catch.
struct UncaughtException {
    /// Its line in the version, if that is known.
    line: Option<usize>,
    message: String,
}

impl UncaughtException {
    /// The frame holds the line, if known, then a colon and the message.
    fn parse(frame: &[u8]) -> Self {
        let text = String::from_utf8_lossy(frame);
        let (line, message) = text.split_once(':').unwrap_or_default();
        let message = LOCAL_DETAIL.replace_all(message.trim_end_matches([':', ' ']), "");
        Self { line: line.parse().ok(), message: message.into_owned() }
    }
}

/// The outcome that a script's frame stands for.
pub fn outcome(frame_tag: u8, frame: Bytes) -> Outcome {
    match frame_tag {
        tag::PANIC => Err(Failure::panic(UncaughtException::parse(&frame).message.as_bytes())),
        _ => channel::outcome(frame_tag, frame),
    }
}

/// Says why a version didn't load, if it didn't. `top_level` is the tag and the bytes of the frame that running its
/// top level gave, or the failure that left none.
pub fn rejection(top_level: Result<(u8, Bytes), Failure>) -> Option<Rejection> {
    let failure = match top_level {
        Ok((tag::PANIC | tag::UNSUPPORTED, frame)) => {
            let UncaughtException { line, message } = UncaughtException::parse(&frame);
            return Some(Rejection::of_script(line, message));
        }
        Ok((frame_tag, frame)) => match outcome(frame_tag, frame) {
            Ok(_) => return None,
            Err(failure) => failure,
        },
        Err(failure) => failure,
    };
    Some(match failure {
        Failure::WrongType => Rejection::of_the_call(),
        _ if failure.is_timeout() => Rejection::of_script(None, "its top level takes too long to run".to_owned()),
        _ => Rejection::of_script(None, format!("its top level ends in a failure: {failure}")),
    })
}

/// The top level ran once already, so this is not the version's doing.
pub fn failed_to_load_again() -> Error {
    let fault = "a version that had loaded could not be loaded again";
    Error::lab(fault, "check that the machine has memory to spare, then run again to resume")
}
