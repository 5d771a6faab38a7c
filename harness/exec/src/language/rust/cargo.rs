//! Has cargo build the driver as a package that depends on a user's crate.
//!
//! cargo runs offline, and with a home of its own that has the user's downloads but not their credentials.

use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

use itertools::Itertools;
use nxlab_core::error::{Doing, Result};
use nxlab_core::files::{create_folder, sha256};
use regex::Regex;
use toml::{Table, Value};

use super::Crate;
use super::compile::{COVERAGE_FLAGS, ENTRY_FILE, NATIVE_FLAGS, TRACING_FLAGS, VERSION_FILE, wasm_stack_flag};
use super::toolchain::{self, WASM_TARGET};
use crate::language::syntax::regex;
use crate::language::{Artifact, CompilerError, Installation, Module, Platform, Rejection};

/// This starts the message of a failure that is no fault in the crate's Rust.
pub const CARGO_OBSTACLE: &str = "cargo: ";
/// The driver knows the user's crate by this name.
const DEPENDENCY: &str = "subject";
/// What cargo's home keeps of downloads and mirrors.
const SHARED_FROM_HOME: [&str; 4] = ["registry", "git", "config.toml", "config"];
/// A build script may compile C.
const SYSTEM_HEADERS: [&str; 3] = ["/usr/include", "/usr/local/include", "/usr/share/pkgconfig"];
/// As for a file that stands alone, an overflow panics. More optimisation would only make the build slow.
const PROFILE: &str = "[profile.release]\nopt-level = 1\noverflow-checks = true\nstrip = true\n";

static ITEM_AT_THE_ROOT: LazyLock<Regex> = LazyLock::new(|| regex(r"crate::(\w+)"));
static SHORT_ERROR: LazyLock<Regex> = LazyLock::new(|| regex(r"(?m)^(.+?):(\d+):\d+: error(?:\[\w+\])?: (.*)$"));

/// One build of the driver round a function of a crate.
pub struct CargoBuild<'a> {
    its_crate: &'a Crate,
    rustc: &'a Installation,
    artifact: Artifact,
    files: Vec<(&'static str, String)>,
    /// This is a hash of all that goes into the build.
    pub key: String,
}

impl<'a> CargoBuild<'a> {
    /// `files` are the driver's. The version's own becomes the imports of what the driver calls.
    pub fn new(
        module: &'a Module,
        rustc: &'a Installation,
        mut files: Vec<(&'static str, String)>,
        artifact: Artifact,
    ) -> Option<Self> {
        let its_crate = module.rust_crate()?;
        files.retain(|(name, _)| *name != VERSION_FILE);
        let (_, entry) = files.iter().find(|(name, _)| *name == ENTRY_FILE)?;
        let imports = imports_for(entry, module, DEPENDENCY);
        files.push((VERSION_FILE, imports));
        let mut build = Self { its_crate, rustc, artifact, files, key: String::new() };
        build.key =
            sha256(format!("{:?}", (&rustc.identity, its_crate.digest(), build.flags(), PROFILE, &build.files)));
        if artifact == Artifact::TracedProgram {
            // Its tables name the crate's files by their paths, so a copy of the crate can't share it.
            build.key = sha256(format!("{:?}", (&build.key, &its_crate.folder)));
        }
        Some(build)
    }

    /// Writes the package under `work`, and returns the command that builds it. Builds there share their dependencies.
    pub fn prepare(&self, work: &Path) -> Result<Command> {
        let package = work.join(self.name());
        let home = work.join("home");
        create_folder(&package)?;
        create_folder(&home)?;
        for shared in shared_from_the_users_home() {
            // An earlier build may have made the link.
            let _ = symlink(&shared, home.join(shared.file_name().unwrap_or_default()));
        }
        let mut files = self.files.clone();
        files.push(("Cargo.toml", self.manifest()));
        files.extend(std::fs::read_to_string(self.its_crate.workspace.join("Cargo.lock")).map(|it| ("Cargo.lock", it)));
        for (name, content) in files {
            std::fs::write(package.join(name), content).on_file("write", &package.join(name))?;
        }

        let mut cargo = Command::new(self.rustc.prefix.join("bin/cargo"));
        cargo.args(["build", "--release", "--offline", "--quiet", "--message-format=short", "--target", self.target()]);
        for settings in [".cargo/config.toml", ".cargo/config"].map(|name| self.its_crate.workspace.join(name)) {
            if settings.is_file() {
                cargo.arg("--config").arg(settings);
            }
        }
        if let Some(linker) = toolchain::bundled_linker(self.rustc) {
            cargo.arg(format!("--config=target.{}.linker={linker:?}", self.host()));
        }
        cargo.current_dir(package).env("CARGO_HOME", home).env("HOME", work).env("TMPDIR", work);
        cargo
            .env("CARGO_TARGET_DIR", self.target_folder(work))
            .env("CARGO_ENCODED_RUSTFLAGS", self.flags().join("\x1f"));
        cargo
            .env("RUSTC", &self.rustc.program)
            .env("RUSTC_WRAPPER", "")
            .env("PATH", toolchain::search_path(self.rustc));
        Ok(cargo)
    }

    /// Returns what cargo may read, besides the toolchain. It looks for settings in every folder above its own.
    pub fn readable(&self, work: &Path) -> Vec<PathBuf> {
        let settings =
            work.ancestors().flat_map(|folder| [".cargo/config.toml", ".cargo/config"].map(|it| folder.join(it)));
        // A crate may inherit from a workspace, which cargo looks for in the same way.
        let manifests = self.its_crate.folder.ancestors().map(|folder| folder.join("Cargo.toml"));
        let others =
            settings.chain(manifests).chain(shared_from_the_users_home()).chain(SYSTEM_HEADERS.map(PathBuf::from));
        self.its_crate.readable.iter().cloned().chain(others).collect()
    }

    pub fn output(&self, work: &Path) -> PathBuf {
        let name = self.name();
        self.target_folder(work).join(self.target()).join("release").join(match self.artifact {
            Artifact::Program(Platform::Native) | Artifact::TracedProgram => name,
            Artifact::Program(Platform::Wasm) => format!("{name}.wasm"),
            Artifact::CoverageLibrary => format!("lib{name}.so"),
        })
    }

    /// Only errors in the crate itself, or in the call of it, are held against the code.
    pub fn rejection(&self, stderr: &str) -> Rejection {
        let mut errors = Vec::new();
        for (_, [file, line, message]) in SHORT_ERROR.captures_iter(stderr).map(|error| error.extract()) {
            if [ENTRY_FILE, VERSION_FILE].contains(&file) {
                errors.push(CompilerError::new(Some(ENTRY_FILE), None, message.to_owned()));
            } else if let Ok(relative) = Path::new(file).strip_prefix(&self.its_crate.workspace) {
                let message = format!("{}:{line}: {message}", relative.display());
                errors.push(CompilerError::new(Some(file), None, message));
            }
        }
        if errors.is_empty() {
            let from_the_error = stderr.find("error").map_or(stderr, |start| &stderr[start..]);
            let cause = from_the_error.lines().filter(|line| !line.trim().is_empty()).take(3).map(str::trim).join(" ");
            errors.push(CompilerError::new(None, None, format!("{CARGO_OBSTACLE}{cause}")));
        }
        Rejection { errors }
    }

    /// cargo tells packages in one target folder apart by their names.
    fn name(&self) -> String {
        format!("driver_{}", &self.key[..16])
    }

    fn manifest(&self) -> String {
        let kind = match self.artifact {
            Artifact::Program(Platform::Native) | Artifact::TracedProgram => "[[bin]]",
            _ => "[lib]\ncrate-type = ['cdylib']",
        };
        let (name, package) = (self.name(), Value::from(self.its_crate.package.as_str()));
        let folder = Value::from(self.its_crate.folder.to_string_lossy().as_ref());
        let patches = Table::from_iter(self.its_crate.patches().map(|patches| ("patch".to_owned(), patches)));
        format!(
            "[package]\nname = '{name}'\nedition = '2021'\n{kind}\nname = '{name}'\npath = 'main.rs'\n[workspace]\n\
             [dependencies]\n{DEPENDENCY} = {{ package = {package}, path = {folder} }}\n{PROFILE}{patches}"
        )
    }

    /// With a target named, the flags reach neither build scripts nor macros.
    fn target(&self) -> &str {
        if self.artifact == Artifact::Program(Platform::Wasm) { WASM_TARGET } else { self.host() }
    }

    fn host(&self) -> &str {
        self.rustc.identity.lines().find_map(|line| line.strip_prefix("host: ")).unwrap_or_default()
    }

    fn target_folder(&self, work: &Path) -> PathBuf {
        work.join(format!("target-{}", self.artifact.purpose().replace(' ', "-")))
    }

    fn flags(&self) -> Vec<String> {
        let flags = match self.artifact {
            Artifact::Program(Platform::Native) => NATIVE_FLAGS.map(str::to_owned).into(),
            Artifact::Program(Platform::Wasm) => vec![wasm_stack_flag()],
            Artifact::TracedProgram => NATIVE_FLAGS.into_iter().chain(TRACING_FLAGS).map(str::to_owned).collect(),
            Artifact::CoverageLibrary => COVERAGE_FLAGS.map(str::to_owned).into(),
        };
        let for_any_crate = flags.into_iter().filter(|flag| !flag.starts_with("--crate-type"));
        // cargo reads rustc's warnings in order to learn what a target can build.
        for_any_crate.chain(["--cap-lints=warn".to_owned()]).collect()
    }
}

/// Returns a `use` from `library` for each item of the module's crate that `code` calls `crate::NAME`.
pub(super) fn imports_for(code: &str, module: &Module, library: &str) -> String {
    let names = ITEM_AT_THE_ROOT.captures_iter(code).map(|item| item.extract::<1>().1[0]).unique();
    let import = |name: &str| {
        let path = module.rust_crate()?.public_path(module.path(), name)?;
        let alias = if path.rsplit("::").next() == Some(name) { String::new() } else { format!(" as {name}") };
        Some(format!("use {library}::{path}{alias};\n"))
    };
    names.filter_map(import).collect()
}

fn shared_from_the_users_home() -> Vec<PathBuf> {
    let home = std::env::var_os("CARGO_HOME").map(PathBuf::from).or_else(|| Some(dirs::home_dir()?.join(".cargo")));
    home.iter().flat_map(|home| SHARED_FROM_HOME.map(|name| home.join(name))).filter(|path| path.exists()).collect()
}
