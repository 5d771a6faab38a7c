//! `nxlab doctor`

use std::path::{Path, PathBuf};

use nxlab_core::error::Result;
use nxlab_core::files::cache_folder;
use nxlab_exec::language::Language;
use nxlab_exec::sandbox::Sandbox;
use nxlab_exec::substrate::ENGINE_VERSION;
use nxlab_report::aligned;
use serde::Serialize;
use serde_json::json;

use super::print;
use crate::commands::exit::Exit;

/// Show the toolchains, the Wasm engines and the sandbox. Nothing is installed
#[derive(clap::Args)]
pub struct Doctor {
    /// Print the findings as JSON
    #[arg(long)]
    json: bool,
}

/// What runs one language on one substrate.
#[derive(Serialize)]
struct Part {
    language: &'static str,
    substrate: &'static str,
    name: &'static str,
    pinned: &'static str,
    found: Option<String>,
    path: Option<PathBuf>,
}

impl Doctor {
    pub fn execute(self) -> Result<Exit> {
        let parts =
            Language::all().map(parts_of).collect::<Result<Vec<_>>>()?.into_iter().flatten().collect::<Vec<_>>();
        let (lacks, cache) = (Sandbox::new(true)?.lacks(), cache_folder()?);
        if self.json {
            let sandbox = json!({"available": lacks.is_none(), "lacks": lacks});
            let (nxlab, cache) = (env!("CARGO_PKG_VERSION"), cache.to_string_lossy());
            print(
                json!({"nxlab": nxlab, "wasmtime": ENGINE_VERSION, "cache": cache, "sandbox": sandbox, "toolchains": parts}),
            )?;
        } else {
            print(for_people(&parts, lacks, &cache))?;
        }
        Ok(if lacks.is_none() { Exit::Done } else { Exit::CouldNotFindOut })
    }
}

fn parts_of(language: Language) -> Result<[Part; 2]> {
    let tool = &language.tool;
    let part = |substrate, name, pinned, found: Option<(String, PathBuf)>| {
        let (found, path) = found.unzip();
        Part { language: language.name, substrate, name, pinned, found, path }
    };
    let tool_for = |substrate, needs_wasm| -> Result<Part> {
        let found = tool.installed(tool.pinned_release, needs_wasm)?.map(|found| (found.release, found.program));
        Ok(part(substrate, tool.name, tool.pinned_release, found))
    };
    let wasm = match &language.engine {
        Some(engine) => part(
            "wasm",
            engine.package,
            engine.release,
            engine.installed()?.map(|path| (engine.release.to_owned(), path)),
        ),
        None => tool_for("wasm", true)?,
    };
    Ok([tool_for("native", false)?, wasm])
}

fn for_people(parts: &[Part], lacks: Option<&str>, cache: &Path) -> String {
    let row = |part: &Part| {
        let path = part.path.as_ref().map(|path| path.display().to_string());
        let found = part.found.as_deref().unwrap_or("none");
        [part.language, part.substrate, part.name, part.pinned, found, &path.unwrap_or_default()]
            .map(str::to_owned)
            .to_vec()
    };
    let header = ["language", "substrate", "needs", "pinned", "found", "at"].map(str::to_owned).to_vec();
    let sandbox = match lacks {
        None => "Landlock and seccomp both work".to_owned(),
        Some(facility) => {
            format!("this system has no {facility}, so a run needs --allow-unsandboxed; see docs/sandbox.md")
        }
    };
    let advice = match parts.iter().all(|part| part.found.as_deref() == Some(part.pinned)) {
        true => "",
        false => {
            "\n\nA pinned release that isn't here is installed when an experiment first needs it; see docs/languages.md."
        }
    };
    format!(
        "nxlab {}, with wasmtime {ENGINE_VERSION}\nsandbox: {sandbox}\ncache: {}\n\n{}{advice}",
        env!("CARGO_PKG_VERSION"),
        cache.display(),
        aligned(header.len(), [header].into_iter().chain(parts.iter().map(row)))
    )
}
