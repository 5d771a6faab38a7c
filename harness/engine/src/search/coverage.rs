//! Which lines of the versions the inputs have run, and which they never have.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::RangeInclusive;
use std::path::{Component, Path, PathBuf};
use std::time::Duration;

use itertools::{Itertools, izip};
use nxlab_core::error::Result;
use nxlab_core::problem::Problem;
use nxlab_core::value::{Value, wire};
use nxlab_exec::language::Span;
use nxlab_exec::substrate::{Runtime, Trace, TracedProgram};
use rayon::prelude::*;

use super::VersionSource;
use crate::battery::Battery;

/// A corpus may be far too large to trace whole.
const MAX_TRACED_INPUTS: usize = 20_000;

/// Runs the traced copy of each version that has one, and keeps count of what its probes report.
pub struct CoverageMeter<'a> {
    problem: &'a Problem,
    versions: Vec<MeteredVersion<'a>>,
    /// These are the names of the versions that have no traced copy.
    untraceable: Vec<String>,
}

struct MeteredVersion<'a> {
    name: String,
    program: TracedProgram<'a>,
    /// There is one for each probe.
    has_run: Vec<bool>,
    /// These are the files and functions that an input has led into.
    entered: BTreeSet<(usize, usize)>,
    traced_inputs: usize,
    untraced_inputs: usize,
}

/// What ran of one version.
#[derive(Clone, Debug)]
pub struct Coverage {
    pub version: String,
    /// It is empty if the version could not be traced. Its own file comes first.
    pub files: Vec<FileCoverage>,
    /// These inputs left no trace, as those do that are slow or end their process. They may have run more.
    pub untraced_inputs: usize,
}

#[derive(Clone, Debug)]
pub struct FileCoverage {
    /// This is its path as the user would write it.
    pub name: String,
    pub path: Option<PathBuf>,
    pub spans: BTreeMap<Span, SpanState>,
}

/// The later states hide the earlier ones, where several probes have one span.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum SpanState {
    /// No input led into its function, which may have nothing to do with the one that is compared.
    NeverCalled,
    NeverRan,
    Ran,
}

/// The code of one file that never ran.
#[derive(Clone, Debug, PartialEq)]
pub struct UnreachedLines {
    pub file: String,
    pub lines: Vec<RangeInclusive<usize>>,
    /// Each of these lines has a branch that was never taken.
    pub parts_of_lines: Vec<usize>,
}

/// Returns what a battery runs of each version, within the `allowance` for each.
pub fn coverage_of_a_battery(
    versions: &[&VersionSource],
    battery: &Battery,
    runtime: &Runtime,
    allowance: Duration,
) -> Result<Vec<Coverage>> {
    let mut meter = CoverageMeter::new(versions, battery.problem, runtime)?;
    let inputs = meter.take_from(battery);
    meter.trace(&inputs, allowance)?;
    Ok(meter.coverage())
}

impl<'a> CoverageMeter<'a> {
    pub fn new(versions: &[&VersionSource], problem: &'a Problem, runtime: &'a Runtime) -> Result<Self> {
        let prepare = |it: &&VersionSource| runtime.prepare_traced(&it.source, it.binding(problem));
        let programs: Vec<Option<TracedProgram>> = versions.par_iter().map(prepare).collect::<Result<_>>()?;
        let mut meter = Self { problem, versions: Vec::new(), untraceable: Vec::new() };
        for (version, program) in izip!(versions, programs) {
            match program {
                Some(program) => meter.versions.push(MeteredVersion::new(version.name.clone(), program)),
                None => meter.untraceable.push(version.name.clone()),
            }
        }
        Ok(meter)
    }

    pub fn programs(&self) -> impl Iterator<Item = &TracedProgram<'a>> {
        self.versions.iter().map(|version| &version.program)
    }

    /// Returns, for each input, a trace for each of the [`Self::programs`]. Each program may take the `allowance`.
    pub fn trace(&mut self, inputs: &[Value], allowance: Duration) -> Result<Vec<Vec<Trace>>> {
        if inputs.is_empty() {
            return Ok(Vec::new());
        }
        let input_type = self.problem.signature.input_type();
        let encoded = inputs.iter().map(|input| wire::encode(input, &input_type)).collect_vec();
        let encoded = encoded.iter().map(Vec::as_slice).collect_vec();
        let by_version = self.versions.par_iter_mut().map(|version| version.trace(&encoded, allowance));
        let by_version: Vec<Vec<Option<Trace>>> = by_version.collect::<Result<_>>()?;
        let mut by_version = by_version.into_iter().map(Vec::into_iter).collect_vec();
        let of_the_next_input = |_| by_version.iter_mut().map(|it| it.next().flatten().unwrap_or_default()).collect();
        Ok(inputs.iter().map(of_the_next_input).collect())
    }

    /// Returns the inputs of a battery that are to be traced, and counts the rest as untraced.
    pub(super) fn take_from(&mut self, battery: &Battery) -> Vec<Value> {
        self.count_as_untraced(battery.len().saturating_sub(MAX_TRACED_INPUTS));
        (0..battery.len().min(MAX_TRACED_INPUTS)).map(|index| battery.input(index)).collect()
    }

    pub fn count_as_untraced(&mut self, inputs: usize) {
        self.versions.iter_mut().for_each(|version| version.untraced_inputs += inputs);
    }

    pub fn traced_inputs(&self) -> usize {
        self.versions.iter().map(|version| version.traced_inputs).max().unwrap_or(0)
    }

    pub fn coverage(&self) -> Vec<Coverage> {
        let unknown = |name: &String| Coverage { version: name.clone(), files: Vec::new(), untraced_inputs: 0 };
        self.versions.iter().map(MeteredVersion::coverage).chain(self.untraceable.iter().map(unknown)).collect()
    }
}

impl<'a> MeteredVersion<'a> {
    fn new(name: String, program: TracedProgram<'a>) -> Self {
        let has_run = vec![false; program.probes.len()];
        Self { name, program, has_run, entered: BTreeSet::new(), traced_inputs: 0, untraced_inputs: 0 }
    }

    fn trace(&mut self, inputs: &[&[u8]], allowance: Duration) -> Result<Vec<Option<Trace>>> {
        let traces = self.program.run(inputs, allowance)?;
        let traced_inputs = traces.iter().flatten().count();
        self.traced_inputs += traced_inputs;
        self.untraced_inputs += inputs.len() - traced_inputs;
        for feature in traces.iter().flatten().flat_map(|trace| &trace.features) {
            self.has_run[feature.probe] = true;
            let probe = &self.program.probes[feature.probe];
            // A comparison doesn't say whether it ran as its file was loaded.
            if !probe.is_a_comparison && !feature.is_from_loading() {
                self.entered.insert((probe.file, probe.function));
            }
        }
        Ok(traces)
    }

    fn coverage(&self) -> Coverage {
        let own_path = self.program.files[0].path.as_deref();
        let mut files = Vec::new();
        for file in &self.program.files {
            let name = name_beside(file.path.as_deref(), own_path, &self.name);
            files.push(FileCoverage { name, path: file.path.clone(), spans: BTreeMap::new() });
        }
        for (probe, &has_run) in izip!(&self.program.probes, &self.has_run).filter(|(it, _)| !it.is_a_comparison) {
            let state = match self.entered.contains(&(probe.file, probe.function)) {
                _ if has_run => SpanState::Ran,
                true => SpanState::NeverRan,
                false => SpanState::NeverCalled,
            };
            probe.spans.iter().for_each(|&span| files[probe.file].add(span, state));
        }
        // With no input traced, or none that entered it, "every line ran" would be true of nothing.
        if self.entered.is_empty() {
            files.clear();
        }
        Coverage { version: self.name.clone(), files, untraced_inputs: self.untraced_inputs }
    }
}

/// Names a file of a version's project in the way that the user named the version, which may be `REV:path`.
fn name_beside(path: Option<&Path>, own_path: Option<&Path>, own_name: &str) -> String {
    let relative =
        path.zip(own_path.and_then(Path::parent)).and_then(|(path, folder)| pathdiff::diff_paths(path, folder));
    let Some(relative) = relative.filter(|_| path != own_path) else { return own_name.to_owned() };
    let (revision, own_file) = own_name.split_at(own_name.rfind(':').map_or(0, |colon| colon + 1));
    let mut name = Path::new(own_file).with_file_name("");
    for part in relative.components() {
        if part == Component::ParentDir && name.file_name().is_some() {
            name.pop();
        } else {
            name.push(part);
        }
    }
    format!("{revision}{}", name.display())
}

impl Coverage {
    /// Lists what never ran in the functions that were called.
    pub fn unreached(&self) -> impl Iterator<Item = UnreachedLines> {
        self.files.iter().filter_map(|file| file.unreached(SpanState::NeverRan, |_| true))
    }
}

impl FileCoverage {
    pub(crate) fn add(&mut self, span: Span, state: SpanState) {
        let known = self.spans.entry(span).or_insert(state);
        *known = state.max(*known);
    }

    /// Lists the wanted lines of the spans that never ran and are at least in this state, if there are any.
    pub(crate) fn unreached(&self, from: SpanState, is_wanted: impl Fn(usize) -> bool) -> Option<UnreachedLines> {
        let unreached = self.spans.iter().filter(|&(_, &state)| state >= from && state != SpanState::Ran);
        let (whole, partial): (Vec<&Span>, Vec<&Span>) =
            unreached.map(|(span, _)| span).partition(|it| it.column.is_none());
        let numbers: BTreeSet<usize> = whole.iter().flat_map(|span| span.first_line..=span.last_line).collect();
        let parts_of_lines = partial.iter().map(|span| span.first_line).dedup();
        let parts_of_lines = parts_of_lines.filter(|line| !numbers.contains(line) && is_wanted(*line)).collect_vec();
        let lines = numbers.iter().filter(|&&line| is_wanted(line)).map(|&line| line..=line);
        let join = |run: RangeInclusive<usize>, next: RangeInclusive<usize>| {
            if run.end() + 1 == *next.start() { Ok(*run.start()..=*next.end()) } else { Err((run, next)) }
        };
        let lines = lines.coalesce(join).collect_vec();
        let is_empty = lines.is_empty() && parts_of_lines.is_empty();
        (!is_empty).then(|| UnreachedLines { file: self.name.clone(), lines, parts_of_lines })
    }
}
