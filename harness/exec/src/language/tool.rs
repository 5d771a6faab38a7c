//! Finds a language's compiler or interpreter. Its release is pinned, because a release can change a verdict.

use std::path::{Path, PathBuf};
use std::process::Command;

use nxlab_core::error::{Error, Result};
use nxlab_core::event::{Event, Listener};

use super::install::{self, Installer};

const CONDA_INSTALLERS: [&str; 3] = ["micromamba", "mamba", "conda"];

/// A language's compiler or interpreter, and how to find and install it.
pub struct Tool {
    /// Its key among a manifest's toolchains.
    pub name: &'static str,
    pub title: &'static str,
    pub pinned_release: &'static str,
    /// Lists the programs to consider, given the folders that nxlab has installed into.
    pub candidates: fn(Vec<PathBuf>) -> Vec<PathBuf>,
    /// Asks a program what it is. It returns `None` for one that can't serve.
    pub examine: fn(&Path) -> Option<Installation>,
    /// Lists the conda-forge packages that make up a release.
    pub packages: fn(&str) -> Vec<String>,
    pub official_installer: Option<OfficialInstaller>,
    /// Says how to install a release by hand.
    pub advice: fn(&str) -> String,
}

/// A language's official installer, which is tried before conda's.
pub struct OfficialInstaller {
    pub name: &'static str,
    /// Makes the command that installs a release into a folder.
    pub command: fn(&str, &Path) -> Result<Command>,
}

#[derive(Clone)]
pub struct Installation {
    /// Its release number, such as `1.96.0`.
    pub release: String,
    /// All that it says of its version.
    pub identity: String,
    pub program: PathBuf,
    /// The folder that holds its `bin` and `lib`.
    pub prefix: PathBuf,
    pub lacks_wasm_target: bool,
}

/// What a search for a toolchain needs, and what it may do.
#[derive(Clone, Copy)]
pub struct ToolchainSearch<'a> {
    pub needs_wasm: bool,
    pub may_install: bool,
    pub listener: Listener<'a>,
}

impl Tool {
    /// Returns `release` if it is installed, and otherwise the first other release that is.
    pub fn installed(&self, release: &str, needs_wasm: bool) -> Result<Option<Installation>> {
        let mut prefixes = install::subfolders(&install::home()?);
        prefixes.retain(|prefix| install::is_finished(prefix));
        let mut other = None;
        for program in (self.candidates)(prefixes) {
            let Some(found) = (self.examine)(&program) else { continue };
            if needs_wasm && found.lacks_wasm_target {
                continue;
            }
            if found.release == release {
                return Ok(Some(found));
            }
            other.get_or_insert(found);
        }
        Ok(other)
    }

    fn exact_installation(&self, release: &str, needs_wasm: bool) -> Result<Option<Installation>> {
        Ok(self.installed(release, needs_wasm)?.filter(|found| found.release == release))
    }

    /// Looks for `release` among those installed, then installs it, and failing that settles for another and says so.
    pub fn find(&self, release: &str, search: ToolchainSearch) -> Result<Installation> {
        if let Some(found) = self.exact_installation(release, search.needs_wasm)? {
            return Ok(found);
        }
        self.refuse_broken_installation(release)?;
        let why_missing = if search.may_install {
            self.install(release, search)?
        } else {
            "--no-install forbids installing it".into()
        };
        let with_wasm =
            if search.needs_wasm && self.official_installer.is_some() { " with the Wasm target" } else { "" };
        let missing = format!("there is no {} {release}{with_wasm} here, and {why_missing}", self.title);
        let advice = format!("{}, or put micromamba on PATH and let nxlab install it", (self.advice)(release));
        let found = self.installed(release, search.needs_wasm)?.ok_or_else(|| Error::lab(&missing, advice))?;
        if found.release != release {
            let warning = format!("{missing}. Using {} {}, whose verdicts may differ.", self.title, found.release);
            (search.listener)(Event::Warning(&warning));
        }
        Ok(found)
    }

    /// Fails if nxlab has installed the release and it doesn't start. What keeps it from starting,
    /// such as a memory limit, would keep a new one from starting too.
    fn refuse_broken_installation(&self, release: &str) -> Result<()> {
        for installer in self.installers() {
            let prefix = self.prefix(release, installer)?;
            if !install::is_finished(&prefix) {
                continue;
            }
            let programs = (self.candidates)(vec![prefix.clone()]);
            if programs.iter().any(|program| program.starts_with(&prefix) && (self.examine)(program).is_some()) {
                continue;
            }
            return Err(Error::lab(
                format!("{} {release} is installed in {}, but doesn't start", self.title, prefix.display()),
                "raise any limit on memory (`ulimit -a` shows them). If the folder is damaged, remove it and run again",
            ));
        }
        Ok(())
    }

    fn installers(&self) -> Vec<&str> {
        self.official_installer.iter().map(|official| official.name).chain(CONDA_INSTALLERS).collect()
    }

    fn prefix(&self, release: &str, installer: &str) -> Result<PathBuf> {
        Ok(install::home()?.join(format!("{}-{release}-{installer}", self.name)))
    }

    /// Tries each installer until it is there. Returns what to tell the user should it still be missing.
    fn install(&self, release: &str, search: ToolchainSearch) -> Result<String> {
        let turn = Installer::wait_for_turn()?;
        let installers = self.installers();
        let mut report = format!("none of {} is on PATH", installers.join(", "));
        for installer in installers.into_iter().filter(|installer| which::which(installer).is_ok()) {
            if self.exact_installation(release, search.needs_wasm)?.is_some() {
                break;
            }
            let prefix = self.prefix(release, installer)?;
            let notice = format!("installing {} {release} with {installer} into {}", self.title, prefix.display());
            (search.listener)(Event::Notice(&notice));
            if !turn.fill(&prefix, || self.install_command(installer, release, &prefix))? {
                (search.listener)(Event::Notice(&format!("{installer} could not install it")));
            }
            report = format!("installing it failed (see {})", turn.log_path.display());
        }
        Ok(report)
    }

    fn install_command(&self, installer: &str, release: &str, prefix: &Path) -> Result<Command> {
        if let Some(official) = &self.official_installer
            && official.name == installer
        {
            return (official.command)(release, prefix);
        }
        let mut command = Command::new(installer);
        command.args(["create", "--yes", "--override-channels", "--channel=conda-forge", "--prefix"]).arg(prefix);
        command.args((self.packages)(release));
        Ok(command)
    }
}

/// Returns what `command` prints, if it succeeds.
pub fn output_of(command: &mut Command) -> Option<String> {
    let output = command.output().ok()?;
    if !output.status.success() {
        return None;
    }
    String::from_utf8(output.stdout).ok()
}
