//! Which exceptions are answers, and which only tell of the sandbox.

use std::sync::LazyLock;

use nxlab_core::problem::Raises;
use nxlab_core::value::Exception;
use regex::Regex;

use super::Binding;
use crate::language::Language;
use crate::language::syntax::regex;

/// How each language words a missing package, and a system call that the sandbox refuses.
static SANDBOX_MESSAGE: LazyLock<Regex> = LazyLock::new(|| {
    regex(concat!(
        r"^ModuleNotFoundError|^PackageNotFoundError|^ImportError: attempted relative import|^\w+: \[Errno -?\d+\]|EOF when reading a line",
        r"|can't start new thread|Cannot find (module|package)|with top-level await|\b(EACCES|EPERM|ENOSYS|ENOENT|EROFS)\b",
        r"|\(os error \d+\)|Os \{ code: \d+",
    ))
});

/// Whether an error's message shows that the code asked for something that the sandbox doesn't give.
pub fn tells_of_the_sandbox(message: &str) -> bool {
    SANDBOX_MESSAGE.is_match(message)
}

impl Binding {
    pub(super) fn listed_exceptions(&self) -> &[String] {
        match &self.signature.rules.raises {
            Raises::Listed(classes) => classes,
            Raises::Nothing | Raises::Anything => &[],
        }
    }

    /// A list that names no class of this language can't say which to raise, so any will do but a slip.
    pub(super) fn accepts_unlisted_exceptions(&self) -> bool {
        match &self.signature.rules.raises {
            Raises::Nothing => false,
            Raises::Anything => true,
            Raises::Listed(_) if self.language == Language::RUST => true,
            Raises::Listed(classes) => classes.iter().all(|class| Exception::language_of(class) != self.language.name),
        }
    }

    pub(super) fn slips(&self) -> &'static [&'static str] {
        if self.listed_exceptions().is_empty() { &[] } else { self.language.slips }
    }
}
