//! The inputs that fuzzing has found worth keeping. They are kept as values, so they outlast any change of encoding.

use std::collections::BTreeSet;
use std::fs::File;
use std::io::Write;
use std::path::{Path, PathBuf};

use nxlab_core::error::{Doing, Error, Result};
use nxlab_core::event::{Event, Listener};
use nxlab_core::files::{cache_folder, open_for_appending, sha256};
use nxlab_core::problem::Problem;
use nxlab_core::text::Text;
use nxlab_core::value::Value;
use serde::{Deserialize, Serialize};
use serde_json::Value as Json;

const FILE: &str = "inputs.jsonl";
const FORMAT: u32 = 1;

pub struct Corpus {
    pub path: PathBuf,
    /// Within the bounds, before `normalize`.
    pub inputs: BTreeSet<Value>,
    file: File,
}

#[derive(Serialize, Deserialize)]
struct Line {
    /// Absent means 1.
    format: Option<u32>,
    #[serde(default)]
    input: Json,
}

impl Corpus {
    /// In `folder`, or else in the cache, under the function's name and types.
    pub fn open(folder: Option<&Path>, problem: &Problem, listener: Listener) -> Result<Self> {
        let types = sha256(problem.signature.input_type().to_string());
        let usual = || Ok(cache_folder()?.join(format!("corpora/{}-{}", problem.name, &types[..8])));
        let path = folder.map_or_else(usual, |folder| Ok::<_, Error>(folder.to_owned()))?.join(FILE);
        let (text, mut inputs, mut unusable) = (Text::read(&path)?, BTreeSet::new(), Vec::new());
        for (place, line) in text.iter().flat_map(Text::filled_lines) {
            let line = serde_json::from_str::<Line>(line).ok();
            if let Some(format) = line.as_ref().and_then(|line| line.format).filter(|&format| format > FORMAT) {
                let fault = format!("the corpus has format {format}, and this nxlab reads up to {FORMAT}");
                return Err(Error::input(place, fault, "use a newer nxlab"));
            }
            match line.and_then(|line| problem.read_input(&place, &line.input).ok()) {
                Some(input) => drop(inputs.insert(input)),
                None => unusable.push(place),
            }
        }
        if let [first, ..] = &unusable[..] {
            listener(Event::Warning(&format!(
                "{first}: this is no input of `{}` within its bounds. Such lines are kept, and not run: {} in all.",
                problem.signature.function,
                unusable.len()
            )));
        }
        let mut corpus = Self { file: open_for_appending(&path)?, path, inputs };
        // After a kill or an edit, the last line may lack its end.
        if let Some(text) = text.filter(|text| !text.content.is_empty()) {
            corpus.ready_for_appending(&text)?;
        }
        Ok(corpus)
    }

    /// Brings a file that an editor has saved to whole UTF-8 lines.
    fn ready_for_appending(&mut self, text: &Text) -> Result<()> {
        let whole: String = text.content.lines().flat_map(|line| [line, "\n"]).collect();
        if std::fs::read(&self.path).on_file("read", &self.path)? != whole.as_bytes() {
            nxlab_core::files::write_whole(&self.path, whole)?;
            self.file = open_for_appending(&self.path)?;
        }
        Ok(())
    }

    pub fn add<'a>(&mut self, inputs: impl IntoIterator<Item = &'a Value>) -> Result<()> {
        let mut lines = String::new();
        for input in inputs.into_iter().filter(|input| self.inputs.insert((*input).clone())) {
            let json = serde_json::to_string(&Line { format: Some(FORMAT), input: input.to_json() });
            // In ASCII, so that a kill can't cut a character in two.
            lines.extend(json.doing("encode an input")?.encode_utf16().map(ascii).chain(["\n".to_owned()]));
        }
        self.file.write_all(lines.as_bytes()).on_file("write", &self.path)
    }
}

fn ascii(unit: u16) -> String {
    u8::try_from(unit)
        .ok()
        .filter(u8::is_ascii)
        .map_or_else(|| format!("\\u{unit:04x}"), |byte| char::from(byte).into())
}
