//! Finds a language's compiler or interpreter. Its release is pinned, because a release can change a verdict.

use std::path::{Path, PathBuf};
use std::process::Command;

use nxlab_core::error::{Error, Result};
use nxlab_core::event::{Event, Listener};

use super::install::{self, Installer};

const CONDA_INSTALLERS: [&str; 3] = ["micromamba", "mamba", "conda"];

pub struct Tool {
    /// Its key among a manifest's toolchains.
    pub name: &'static str,
    pub title: &'static str,
    pub pinned_release: &'static str,
    /// The programs to consider, given the folders that nxlab has installed into.
    pub candidates: fn(Vec<PathBuf>) -> Vec<PathBuf>,
    /// `None` for a program that can't serve.
    pub examine: fn(&Path) -> Option<Installation>,
    /// For a release, on conda-forge.
    pub packages: fn(&str) -> Vec<String>,
    pub own_installer: Option<OwnInstaller>,
    /// How to install a release by hand.
    pub advice: fn(&str) -> String,
}

/// Tried before conda's.
pub struct OwnInstaller {
    pub name: &'static str,
    /// For a release and a folder.
    pub command: fn(&str, &Path) -> Result<Command>,
}

#[derive(Clone)]
pub struct Installation {
    /// Such as `1.96.0`.
    pub release: String,
    /// All that it says of its version.
    pub identity: String,
    pub program: PathBuf,
    /// The folder that holds its `bin` and `lib`.
    pub prefix: PathBuf,
    pub lacks_wasm_target: bool,
}

#[derive(Clone, Copy)]
pub struct Search<'a> {
    pub needs_wasm: bool,
    pub may_install: bool,
    pub listener: Listener<'a>,
}

impl Tool {
    /// `release` if it is installed, and otherwise any that is.
    pub fn installed(&self, release: &str, needs_wasm: bool) -> Result<Option<Installation>> {
        let own = install::subfolders(&install::home()?).into_iter().filter(|folder| install::is_finished(folder));
        let found = (self.candidates)(own.collect()).into_iter().filter_map(|program| (self.examine)(&program));
        let mut other = None;
        for found in found.filter(|found| !(needs_wasm && found.lacks_wasm_target)) {
            if found.release == release {
                return Ok(Some(found));
            }
            other.get_or_insert(found);
        }
        Ok(other)
    }

    /// Looks for `release` among those installed, then installs it, and failing that settles for another and says so.
    pub fn find(&self, release: &str, search: Search) -> Result<Installation> {
        if let Some(found) = self.installed(release, search.needs_wasm)?.filter(|found| found.release == release) {
            return Ok(found);
        }
        self.refuse_a_stalled_installation(release)?;
        let tried = if search.may_install {
            self.install(release, search)?
        } else {
            "--no-install forbids installing it".into()
        };
        let with_wasm = if search.needs_wasm && self.own_installer.is_some() { " with the Wasm target" } else { "" };
        let missing = format!("there is no {} {release}{with_wasm} here, and {tried}", self.title);
        let advice = format!("{}, or put micromamba on PATH and let nxlab install it", (self.advice)(release));
        let found = self.installed(release, search.needs_wasm)?.ok_or_else(|| Error::lab(&missing, advice))?;
        if found.release != release {
            let warning = format!("{missing}. Using {} {}, whose verdicts may differ.", self.title, found.release);
            (search.listener)(Event::Warning(&warning));
        }
        Ok(found)
    }

    /// What keeps it from starting, such as a memory limit, would keep a new one from starting too.
    fn refuse_a_stalled_installation(&self, release: &str) -> Result<()> {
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
        self.own_installer.iter().map(|own| own.name).chain(CONDA_INSTALLERS).collect()
    }

    fn prefix(&self, release: &str, installer: &str) -> Result<PathBuf> {
        Ok(install::home()?.join(format!("{}-{release}-{installer}", self.name)))
    }

    /// Tries each installer until it is there. Returns what to tell the user should it still be missing.
    fn install(&self, release: &str, search: Search) -> Result<String> {
        let turn = Installer::wait_for_turn()?;
        let installers = self.installers();
        let mut report = format!("none of {} is on PATH", installers.join(", "));
        for installer in installers.into_iter().filter(|installer| which::which(installer).is_ok()) {
            if self.installed(release, search.needs_wasm)?.is_some_and(|found| found.release == release) {
                break;
            }
            let prefix = self.prefix(release, installer)?;
            let notice = format!("installing {} {release} with {installer} into {}", self.title, prefix.display());
            (search.listener)(Event::Notice(&notice));
            if !turn.fill(&prefix, || self.installation(installer, release, &prefix))? {
                (search.listener)(Event::Notice(&format!("{installer} could not install it")));
            }
            report = format!("installing it failed (see {})", turn.log_path.display());
        }
        Ok(report)
    }

    fn installation(&self, installer: &str, release: &str, prefix: &Path) -> Result<Command> {
        if let Some(own) = self.own_installer.as_ref().filter(|own| own.name == installer) {
            return (own.command)(release, prefix);
        }
        let mut command = Command::new(installer);
        command.args(["create", "--yes", "--override-channels", "--channel=conda-forge", "--prefix"]).arg(prefix);
        command.args((self.packages)(release));
        Ok(command)
    }
}

/// What `command` prints, if it succeeds.
pub fn output_of(command: &mut Command) -> Option<String> {
    let output = command.output().ok().filter(|output| output.status.success())?;
    String::from_utf8(output.stdout).ok()
}
