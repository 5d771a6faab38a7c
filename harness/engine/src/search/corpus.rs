//! The inputs that fuzzing has found worth keeping. They are kept as values, so they outlast any change of encoding.

use std::collections::BTreeSet;
use std::fs::File;
use std::io::Write;
use std::path::{Path, PathBuf};

use nxlab_core::error::{Doing, Error, Result};
use nxlab_core::event::{Event, Listener};
use nxlab_core::files::{cache_folder, open_for_appending, sha256, write_whole};
use nxlab_core::problem::{Argument, Passing, Problem};
use nxlab_core::text::Text;
use nxlab_core::value::{Type, Value, holds_a_tag};
use serde::{Deserialize, Serialize};
use serde_json::Value as Json;

const FILE: &str = "inputs.jsonl";
const FORMAT: u32 = 2;
/// Format 2 adds tagged values. A line with none keeps this format, which earlier releases read too.
const UNTAGGED_FORMAT: u32 = 1;

pub struct FuzzCorpus {
    path: PathBuf,
    /// These are within the bounds, and not yet normalized.
    inputs: BTreeSet<Value>,
    input_type: Type,
    file: File,
}

#[derive(Serialize, Deserialize)]
struct SavedInput {
    /// A line without one has format 1.
    format: Option<u32>,
    #[serde(default)]
    input: Json,
}

impl FuzzCorpus {
    /// Opens the corpus in `folder`, or else the one in the cache for this function's name and types.
    pub fn open(folder: Option<&Path>, problem: &Problem, listener: Listener) -> Result<Self> {
        let path = match folder {
            Some(folder) => folder.join(FILE),
            None => default_folder(problem)?.join(FILE),
        };
        let mut inputs = BTreeSet::new();
        if let Some(text) = Text::read(&path)? {
            inputs = read_inputs(&text, problem, listener)?;
            restore_whole_lines(&path, &text)?;
        }
        Ok(Self { file: open_for_appending(&path)?, path, inputs, input_type: problem.signature.input_type() })
    }

    pub(super) fn path(&self) -> &Path {
        &self.path
    }

    pub(super) fn inputs(&self) -> impl Iterator<Item = &Value> {
        self.inputs.iter()
    }

    pub(super) fn size(&self) -> usize {
        self.inputs.len()
    }

    /// Saves those of the inputs that are new.
    pub(super) fn add(&mut self, inputs: &[Value]) -> Result<()> {
        let mut lines = String::new();
        for input in inputs {
            if self.inputs.insert(input.clone()) {
                let input = input.to_json(&self.input_type);
                let line =
                    SavedInput { format: Some(if holds_a_tag(&input) { FORMAT } else { UNTAGGED_FORMAT }), input };
                let json = serde_json::to_string(&line).doing("encode an input")?;
                lines.push_str(&in_ascii(&json));
                lines.push('\n');
            }
        }
        self.file.write_all(lines.as_bytes()).on_file("write", &self.path)
    }
}

/// Earlier releases passed no variadic or optional named arguments. Leaving them out here keeps those corpora in use.
fn default_folder(problem: &Problem) -> Result<PathBuf> {
    let is_always_passed = |argument: &&Argument| match argument.passing {
        Passing::ByPosition => true,
        Passing::ByName => !Value::Omitted.is_of(&argument.of),
        Passing::Spread | Passing::SpreadByName => false,
    };
    let arguments = problem.signature.arguments.iter().filter(is_always_passed);
    let types = sha256(Type::Tuple(arguments.map(|argument| argument.of.clone()).collect()).to_string());
    Ok(cache_folder()?.join(format!("corpora/{}-{}", problem.name, &types[..8])))
}

/// Warns of the lines that hold no input of this problem.
fn read_inputs(text: &Text, problem: &Problem, listener: Listener) -> Result<BTreeSet<Value>> {
    let mut inputs = BTreeSet::new();
    let mut unusable = Vec::new();
    for (place, line) in text.filled_lines() {
        let Ok(saved) = serde_json::from_str::<SavedInput>(line) else {
            unusable.push(place);
            continue;
        };
        if let Some(format) = saved.format
            && format > FORMAT
        {
            let cause = format!("the corpus has format {format}, and this nxlab reads up to {FORMAT}");
            return Err(Error::input(place, cause, "use a newer nxlab"));
        }
        if let Ok(input) = problem.read_input(&place, &saved.input) {
            inputs.insert(input);
        } else {
            unusable.push(place);
        }
    }
    if let Some(first) = unusable.first() {
        listener(Event::Warning(&format!(
            "{first}: this is no input of `{}` within its bounds. Such lines are kept, and not run: {} in all.",
            problem.signature.function,
            unusable.len()
        )));
    }
    Ok(inputs)
}

/// After a kill the last line may lack its end, and an editor may have saved the file in another encoding.
fn restore_whole_lines(path: &Path, text: &Text) -> Result<()> {
    if text.content.is_empty() {
        return Ok(());
    }
    let whole: String = text.content.lines().flat_map(|line| [line, "\n"]).collect();
    if std::fs::read(path).on_file("read", path)? != whole.as_bytes() {
        write_whole(path, whole)?;
    }
    Ok(())
}

/// Escapes all of the JSON that is not ASCII, so that a kill can't cut a character in two.
fn in_ascii(json: &str) -> String {
    let mut escaped = String::new();
    for unit in json.encode_utf16() {
        match u8::try_from(unit) {
            Ok(byte) if byte.is_ascii() => escaped.push(char::from(byte)),
            _ => escaped.push_str(&format!("\\u{unit:04x}")),
        }
    }
    escaped
}
