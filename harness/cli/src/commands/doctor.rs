//! `nxlab doctor`

use std::path::{Path, PathBuf};

use nxlab_core::error::Result;
use nxlab_core::files::cache_folder;
use nxlab_exec::language::{Language, Platform};
use nxlab_exec::sandbox::Sandbox;
use nxlab_exec::substrate::ENGINE_VERSION;
use nxlab_report::aligned;
use serde::Serialize;
use serde_json::json;

use super::exit::Exit;
use super::print;

/// Show the toolchains, the Wasm engines and the sandbox. Nothing is installed
#[derive(clap::Args)]
pub struct Doctor {
    /// Print the findings as JSON
    #[arg(long)]
    json: bool,
}

/// What runs one language on one substrate.
#[derive(Serialize)]
struct Requirement {
    language: &'static str,
    substrate: &'static str,
    name: &'static str,
    pinned: &'static str,
    found: Option<String>,
    path: Option<PathBuf>,
}

impl Doctor {
    pub fn execute(self) -> Result<Exit> {
        let mut requirements = Vec::new();
        for language in Language::all() {
            requirements.push(tool_requirement(language, Platform::Native)?);
            requirements.push(wasm_requirement(language)?);
        }
        let lacks = Sandbox::new(true)?.lacks();
        let cache = cache_folder()?;

        if self.json {
            print(json!({
                "nxlab": env!("CARGO_PKG_VERSION"),
                "wasmtime": ENGINE_VERSION,
                "cache": cache.to_string_lossy(),
                "sandbox": {"available": lacks.is_none(), "lacks": lacks},
                "toolchains": requirements,
            }))?;
        } else {
            print(text(&requirements, lacks, &cache))?;
        }
        Ok(if lacks.is_none() { Exit::Done } else { Exit::CouldNotFindOut })
    }
}

/// The language's compiler or interpreter.
fn tool_requirement(language: Language, platform: Platform) -> Result<Requirement> {
    let tool = &language.tool;
    let installed = tool.installed(tool.pinned_release, platform == Platform::Wasm)?;
    let (found, path) = installed.map(|installed| (installed.release, installed.program)).unzip();
    let substrate = platform.name();
    Ok(Requirement { language: language.name, substrate, name: tool.name, pinned: tool.pinned_release, found, path })
}

/// A script needs an engine on Wasm. A compiled language needs only its compiler.
fn wasm_requirement(language: Language) -> Result<Requirement> {
    let Some(engine) = &language.engine else {
        return tool_requirement(language, Platform::Wasm);
    };
    let path = engine.installed()?;
    Ok(Requirement {
        language: language.name,
        substrate: Platform::Wasm.name(),
        name: engine.package,
        pinned: engine.release,
        found: path.is_some().then(|| engine.release.to_owned()),
        path,
    })
}

fn text(requirements: &[Requirement], lacks: Option<&str>, cache: &Path) -> String {
    let sandbox = match lacks {
        None => "Landlock and seccomp both work".to_owned(),
        Some(facility) => {
            format!("this system has no {facility}, so a run needs --allow-unsandboxed; see docs/running.md")
        }
    };
    let mut text = format!(
        "nxlab {}, with wasmtime {ENGINE_VERSION}\nsandbox: {sandbox}\ncache: {}\n\n{}",
        env!("CARGO_PKG_VERSION"),
        cache.display(),
        table(requirements)
    );
    if requirements.iter().any(|requirement| requirement.found.as_deref() != Some(requirement.pinned)) {
        text.push_str(
            "\n\nA pinned release that isn't here is installed when an experiment first needs it; see docs/running.md.",
        );
    }
    text
}

fn table(requirements: &[Requirement]) -> String {
    const HEADER: [&str; 6] = ["language", "substrate", "needs", "pinned", "found", "at"];
    let mut rows = vec![HEADER.map(str::to_owned).to_vec()];
    for Requirement { language, substrate, name, pinned, found, path } in requirements {
        let found = found.as_deref().unwrap_or("none");
        let path = path.as_ref().map(|path| path.display().to_string()).unwrap_or_default();
        rows.push([language, substrate, name, pinned, found, &path].map(str::to_owned).to_vec());
    }
    aligned(HEADER.len(), rows)
}
