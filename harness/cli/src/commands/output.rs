//! Results go to stdout, and everything else to stderr.

use std::fmt::Display;
use std::io::{ErrorKind, Write};

use anstyle::AnsiColor;
use nxlab_core::error::{Doing, Result};

pub fn warn(text: impl Display) {
    remark("warning", AnsiColor::Yellow, text);
}

pub fn complain(text: impl Display) {
    remark("error", AnsiColor::Red, text);
}

/// The colour is dropped off a terminal, and under `NO_COLOR`.
fn remark(kind: &str, colour: AnsiColor, text: impl Display) {
    let style = colour.on_default().bold();
    tell(format_args!("{style}{kind}:{style:#} {text}"));
}

/// Writes a line to stderr. Where nobody reads that any more, the work still goes on.
pub fn tell(text: impl Display) {
    let _ = writeln!(anstream::stderr(), "{text}");
}

/// Prints a result. A reader that stops early, such as `head`, is no error.
pub fn print(text: impl Display) -> Result<()> {
    match writeln!(std::io::stdout(), "{text}") {
        Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(()),
        written => written.doing("write to standard output"),
    }
}
