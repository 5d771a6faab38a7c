//! The code that a reply holds, which may have several readings. The compiler chooses among them.

use nxlab_core::error::Result;

use super::{Death, Rejection};

#[derive(Debug)]
pub struct Code {
    /// The reading of last resort, whose rejection gives the cause of death.
    pub source: String,
    /// The readings to try before `source`. The first that builds is the one measured.
    pub(super) first_tries: Vec<String>,
    /// If the parser found no such function, this is the cause of death should the compiler find none either.
    pub absence: Option<Death>,
    /// Whether the reply was cut off.
    pub(super) cut_off: bool,
    /// Whether the cut went through something that the source needs.
    pub(super) lacks_a_cut_item: bool,
}

impl Code {
    pub(super) fn new(source: String, cut_off: bool) -> Self {
        Self { source, first_tries: Vec::new(), absence: None, cut_off, lacks_a_cut_item: false }
    }

    /// Makes the code of a sample that is run without extraction.
    pub fn as_it_stands(source: &str) -> Self {
        Self::new(source.to_owned(), false)
    }

    /// Returns the readings in the order in which they are tried. The last is `source`.
    pub fn readings(&self) -> impl Iterator<Item = &str> {
        self.other_readings().chain([self.source.as_str()])
    }

    /// Returns the first reading that builds, with what `build` makes of it. If none does, it returns `source` with
    /// its rejection.
    pub fn first_that_builds<T>(
        &self,
        build: impl Fn(&str) -> Result<Result<T, Rejection>>,
    ) -> Result<(&str, Result<T, Rejection>)> {
        for reading in self.other_readings() {
            if let Ok(built) = build(reading)? {
                return Ok((reading, Ok(built)));
            }
        }
        Ok((&self.source, build(&self.source)?))
    }

    fn other_readings(&self) -> impl Iterator<Item = &str> {
        self.first_tries.iter().map(String::as_str).filter(|reading| *reading != self.source)
    }
}
