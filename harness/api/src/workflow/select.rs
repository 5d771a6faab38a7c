//! Picks one sample for each problem of a benchmark, and writes them as a samples file.

use std::path::{Path, PathBuf};

use nxlab_core::error::{Error, Result};
use nxlab_core::event::{Event, Listener};
use nxlab_core::files::write_whole;
use nxlab_core::workers::on_workers;
use nxlab_engine::benchmark::{Benchmark, Fetching, ModelSamples};
use nxlab_engine::record::{check_is_empty, numbered_folder};
use nxlab_engine::select::{self as engine, SelectSettings, Selection};
use nxlab_exec::language::Platform;
use nxlab_exec::machine::Machine;
use nxlab_report::selection::{SAMPLES, files};

use super::Written;

pub struct SelectRequest {
    /// This is a path, or the name of a published benchmark.
    pub problems: PathBuf,
    pub samples: Vec<PathBuf>,
    pub extract: bool,
    pub with_base_inputs: bool,
    pub settings: SelectSettings,
    /// `None` for a numbered folder in `results/scratch`.
    pub out: Option<PathBuf>,
    pub python: Option<PathBuf>,
    pub machine: Machine,
}

/// `view` takes from the selections what the caller will show.
pub fn select<T>(
    request: &SelectRequest,
    view: impl FnOnce(&[Selection]) -> T,
    listener: Listener,
) -> Result<Written<T>> {
    if let Some(out) = &request.out {
        if out.extension().is_some_and(|extension| extension == "jsonl") {
            let advice = format!("name a folder, in which {SAMPLES} is written");
            return Err(Error::input(out.display(), "--out takes a folder, and this is a file's name", advice));
        }
        check_is_empty(out)?;
    }
    let machine = request.machine;
    let fetching = Fetching { is_allowed: machine.may_install, listener };
    let benchmark = Benchmark::load_prompts(Path::new(""), &request.problems, fetching, request.with_base_inputs)?;
    let models = ModelSamples::read_all(request.samples.iter().cloned(), &benchmark, request.extract)?;
    let warnings = Vec::from_iter(benchmark.warning_of_unsampled(&models));
    for warning in &warnings {
        listener(Event::Warning(warning));
    }

    let sandbox = machine.sandbox(listener)?;
    let setup = machine.setup_with_python(&sandbox, vec![Platform::Native], request.python.as_deref())?;
    let selections =
        on_workers(machine.jobs, || engine::select(&benchmark, &models, request.settings, &setup, listener))?;

    let folder = match &request.out {
        Some(out) => out.clone(),
        None => numbered_folder(Path::new("results/scratch"), &format!("{}-selection", benchmark.name))?,
    };
    check_is_empty(&folder)?;
    for (name, bytes) in files(&selections)? {
        write_whole(&folder.join(name), bytes)?;
    }
    Ok(Written { folder, warnings, view: view(&selections) })
}
