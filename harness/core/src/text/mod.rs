//! Files that users write, read the same way everywhere, with errors that name the line.

mod advice;
mod display;
mod gzip;
mod limits;
mod spelling;

use std::ops::Range;
use std::path::Path;

use serde::de::DeserializeOwned;

pub use advice::{backticked, nearest};
use advice::{serde_advice, typing_advice};
pub use display::{escaped, excerpt, visible, word};
pub use limits::read_bytes;
pub use spelling::{caseless, deserialize_normalized, is_ambiguous, is_blank};

use crate::error::{Error, Result};

#[derive(Clone, Debug)]
pub struct Text {
    /// Messages name the file by this.
    pub origin: String,
    /// This has no byte-order mark, and its lines end in `\n`.
    pub content: String,
}

/// Decodes UTF-8, and keeps line ends as they are.
pub fn decode(origin: &str, bytes: &[u8]) -> Result<String> {
    let (content, _, malformed) = encoding_rs::UTF_8.decode(bytes);
    if malformed {
        let line = 1 + content.lines().take_while(|line| !line.contains('\u{fffd}')).count();
        return Err(Error::input(format!("{origin}:{line}"), "the text is not UTF-8", "save the file as UTF-8"));
    }
    Ok(content.into_owned())
}

impl Text {
    pub fn new(origin: String, bytes: &[u8]) -> Result<Self> {
        let content = decode(&origin, bytes)?.replace("\r\n", "\n").replace('\r', "\n");
        Ok(Self { origin, content })
    }

    /// Returns `None` if there is no such file.
    pub fn read(path: &Path) -> Result<Option<Self>> {
        let Some(bytes) = read_bytes(path)? else {
            return Ok(None);
        };
        let origin = path.display().to_string();
        let bytes = match String::from_utf8(bytes) {
            // A table may be large, and most need no copy.
            Ok(content) if !content.starts_with('\u{feff}') && !content.contains('\r') => {
                return Ok(Some(Self { origin, content }));
            }
            Ok(content) => content.into_bytes(),
            Err(error) => error.into_bytes(),
        };
        Self::new(origin, &bytes).map(Some)
    }

    /// Returns the `file:line` at which a range of bytes starts.
    pub fn place(&self, span: Range<usize>) -> String {
        format!("{}:{}", self.origin, 1 + self.lines_above(span.start))
    }

    /// Parses the text as TOML. `manual` is the page that describes this kind of file.
    pub fn toml<T: DeserializeOwned>(&self, manual: &str) -> Result<T> {
        let mut table = toml::de::DeTable::parse(&self.content).map_err(|error| self.syntax_error(&error, manual))?;
        spelling::tidy_toml(table.get_mut());
        T::deserialize(toml::Deserializer::from(table)).map_err(|error| self.toml_error(&error, manual))
    }

    /// Prefers advice on how the line was typed, if there is any.
    fn syntax_error(&self, error: &toml::de::Error, manual: &str) -> Error {
        if let Some(span) = error.span()
            && let Some(advice) = typing_advice(self.line_at(span.start))
        {
            return Error::input(self.place(span), error.message().trim_end(), advice);
        }
        self.toml_error(error, manual)
    }

    fn toml_error(&self, error: &toml::de::Error, manual: &str) -> Error {
        let place = self.place(error.span().unwrap_or_default());
        Error::input(place, error.message().trim_end(), serde_advice(error.message(), manual))
    }

    fn line_at(&self, offset: usize) -> &str {
        self.content.lines().nth(self.lines_above(offset)).unwrap_or_default()
    }

    fn lines_above(&self, offset: usize) -> usize {
        self.content.bytes().take(offset).filter(|&byte| byte == b'\n').count()
    }

    /// Returns the lines that hold something, each with its `file:line`.
    pub fn filled_lines(&self) -> impl Iterator<Item = (String, &str)> {
        (1..)
            .zip(self.content.lines())
            .filter(|(_, line)| !line.trim().is_empty())
            .map(|(number, line)| (format!("{}:{number}", self.origin), line))
    }
}

/// Reads one line of a JSON Lines file.
pub fn json_line<T: DeserializeOwned>(place: &str, line: &str, manual: &str) -> Result<T> {
    serde_json::from_str(line).map_err(|error| {
        let fault = error.to_string().replace(" at line 1 column ", " at column ");
        let advice = if error.is_data() || fault.starts_with("recursion") {
            serde_advice(&fault, manual)
        } else {
            format!("write one whole JSON object on each line, as in {manual}")
        };
        Error::input(place, fault, advice)
    })
}
