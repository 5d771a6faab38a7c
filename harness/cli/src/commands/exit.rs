//! Every exit code of the command line.

use nxlab_core::error::{Error, ErrorKind};
use nxlab_engine::diff::DiffVerdict;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Exit {
    Done = 0,
    CheckFailed = 1,
    BadInput = 2,
    CouldNotFindOut = 3,
    Interrupted = 130,
}

impl From<DiffVerdict> for Exit {
    fn from(verdict: DiffVerdict) -> Self {
        match verdict {
            DiffVerdict::Agreement => Self::Done,
            DiffVerdict::Disagreement => Self::CheckFailed,
            DiffVerdict::Inconclusive => Self::CouldNotFindOut,
        }
    }
}

impl From<&Error> for Exit {
    fn from(error: &Error) -> Self {
        match error.kind {
            ErrorKind::Input => Self::BadInput,
            _ => Self::CouldNotFindOut,
        }
    }
}
