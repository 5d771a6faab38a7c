//! Runs a copy of a version that reports which of its code each input reaches. It only steers, and says what never ran.
//!
//! In place of an answer, its driver sends what is new to its process: a count and that many features, each a `u32`,
//! and then the operands of new comparisons as one described list. Where nothing is new, it sends no bytes.

use std::path::{Path, PathBuf};
use std::time::Duration;

use itertools::{Itertools, izip};
use nxlab_core::error::Result;
use nxlab_core::text::Text;
use nxlab_core::value::{Value, described};

use super::bound::run_as_bound;
use super::native::NativeProgram;
use super::{Budget, Limits, LoadResult, LoadedVersion, Substrate};
use crate::language::{Artifact, Binding, Module, Probe, VersionBuilder, block_probes};
use crate::sandbox::Sandbox;

/// A call with probes may take this long. One without them has passed a far shorter limit.
const CALL_TIME: Duration = Duration::from_secs(1);
const MAX_TRACE_BYTES: usize = 1 << 20;

pub struct TracedProgram<'a> {
    version: Box<dyn LoadedVersion + 'a>,
    binding: Binding,
    /// The version's own file comes first.
    pub files: Vec<TracedFile>,
    pub probes: Vec<Probe>,
}

#[derive(Clone)]
pub struct TracedFile {
    /// This is `None` for a source that is no file of the user's.
    pub path: Option<PathBuf>,
    pub text: String,
}

/// Something that a probe has seen.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Feature {
    pub probe: usize,
    /// For a statement this is the number of bits in how often it ran, and for a comparison how near its operands were.
    pub detail: u8,
}

/// What one call did that no earlier call of its process had.
#[derive(Default)]
pub struct Trace {
    pub features: Vec<Feature>,
    pub comparisons: Vec<(Value, Value)>,
    pub cost: Duration,
}

impl Feature {
    /// Whether the statement ran as its file was loaded, and so not because of the input.
    pub fn is_from_loading(self) -> bool {
        self.detail == 0
    }
}

impl<'a> TracedProgram<'a> {
    /// Returns `None` if the script can't be parsed, or doesn't load with its probes.
    pub(super) fn of_a_script(native: &'a dyn Substrate, source: &str, binding: Binding) -> Result<Option<Self>> {
        let module = binding.module.as_deref();
        let is_in_a_project = module.is_some_and(|module| module.project.is_some());
        let mut files = vec![own_file(source, module)];
        if let Some(module) = module.filter(|_| is_in_a_project) {
            files[0].text.clone_from(&module.text.content);
            files.extend(module.imported_sources().filter_map(read_file));
        }
        let mut probes = Vec::new();
        let mut copies = Vec::new();
        for (number, file) in files.iter().enumerate() {
            let is_typescript = file.path.as_deref().is_some_and(crate::language::is_typescript);
            copies.push(binding.language.with_probes(&file.text, is_typescript, number, &mut probes));
        }
        let Some(own_copy) = copies[0].clone() else { return Ok(None) };
        let by_path = izip!(&files, copies).filter_map(|(file, copy)| Some((file.path.clone()?, copy?)));
        let binding = binding.traced(if is_in_a_project { by_path.collect() } else { Vec::new() });
        let LoadResult::Ready(version) = native.load(&own_copy, &binding)? else { return Ok(None) };
        Ok(Some(Self { version, binding, files, probes }))
    }

    /// Returns `None` if the traced build fails.
    pub(super) fn of_rust(
        builder: &VersionBuilder,
        sandbox: &'a Sandbox,
        source: &str,
        binding: Binding,
    ) -> Result<Option<Self>> {
        let Ok(executable) = builder.build(source, &binding, Artifact::TracedProgram)? else { return Ok(None) };
        let module = binding.module.as_deref();
        let crate_folder = module.and_then(Module::crate_folder);
        let mut files = vec![own_file(source, module)];
        let file_number = |path: &Path| match crate_folder {
            None => path.ends_with(crate::language::RUST_VERSION_FILE).then_some(0),
            Some(folder) if path.starts_with(folder) => position_or_read(&mut files, path),
            Some(_) => None,
        };
        let program = std::fs::read(&*executable).unwrap_or_default();
        let Some(mut probes) = block_probes(&program, file_number) else { return Ok(None) };
        drop_the_lines_without_code(&mut probes, &files);
        Ok(Some(Self { version: Box::new(NativeProgram { sandbox, executable }), binding, files, probes }))
    }

    /// Runs the inputs in order, until their calls have used the `allowance`. A call that leaves no trace gives `None`.
    pub fn run(&self, inputs: &[&[u8]], allowance: Duration) -> Result<Vec<Option<Trace>>> {
        let budget = Budget {
            time: CALL_TIME,
            answer_bytes: MAX_TRACE_BYTES,
            pause_after: allowance,
            ..Limits::DEFAULT.budget()
        };
        let batch = run_as_bound(&*self.version, &self.binding, inputs, &budget)?;
        let traces = izip!(batch.outcomes, batch.costs);
        Ok(traces.map(|(outcome, cost)| Some(Trace { cost, ..self.read_trace(&outcome.ok()?)? })).collect())
    }

    /// The version's own code could have written the bytes, so nothing in them is trusted.
    fn read_trace(&self, bytes: &[u8]) -> Option<Trace> {
        let Some((count, rest)) = bytes.split_first_chunk() else { return Some(Trace::default()) };
        let (features, operands) = rest.split_at_checked(4 * u32::from_le_bytes(*count) as usize)?;
        let words = features.as_chunks().0.iter().copied().map(u32::from_le_bytes);
        let features = words.map(|word| Feature { probe: (word >> 8) as usize, detail: word as u8 });
        let is_in_a_traced_file = |it: &Feature| self.probes.get(it.probe).is_some_and(|probe| !probe.spans.is_empty());
        let comparisons = match described::decode(operands) {
            Some(Value::List(operands)) => operands.into_iter().tuples().collect(),
            _ => Vec::new(),
        };
        Some(Trace { features: features.filter(is_in_a_traced_file).collect(), comparisons, cost: Duration::ZERO })
    }
}

fn own_file(source: &str, module: Option<&Module>) -> TracedFile {
    TracedFile { path: module.map(|module| module.path().to_owned()), text: source.to_owned() }
}

fn read_file(path: &Path) -> Option<TracedFile> {
    Some(TracedFile { path: Some(path.to_owned()), text: Text::read(path).ok()??.content })
}

fn position_or_read(files: &mut Vec<TracedFile>, path: &Path) -> Option<usize> {
    if let Some(position) = files.iter().position(|file| file.path.as_deref() == Some(path)) {
        return Some(position);
    }
    files.push(read_file(path)?);
    Some(files.len() - 1)
}

/// rustc puts what it drops after a panic at the closing brace, and derived code at its attribute.
fn drop_the_lines_without_code(probes: &mut [Probe], files: &[TracedFile]) {
    let lines = files.iter().map(|file| file.text.lines().collect_vec()).collect_vec();
    let has_code = |line: &&str| line.contains(char::is_alphanumeric) && !line.trim_start().starts_with(['#', '}']);
    for probe in probes {
        let lines = &lines[probe.file];
        probe.spans.retain(|span| lines.get(span.first_line.wrapping_sub(1)).is_some_and(has_code));
    }
}
