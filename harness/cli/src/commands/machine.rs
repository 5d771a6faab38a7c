//! The flags of every command that builds and runs versions.

use std::num::NonZeroUsize;

#[derive(clap::Args)]
pub struct MachineFlags {
    /// Versions to build and run at once [default: one for each core]
    #[arg(long, short, value_name = "N")]
    pub jobs: Option<NonZeroUsize>,
    /// Never install a missing toolchain or engine
    #[arg(long)]
    no_install: bool,
    /// Run model-written code even where the system can't confine it
    #[arg(long)]
    allow_unsandboxed: bool,
}

impl MachineFlags {
    pub fn options(&self) -> nxlab_exec::machine::Machine {
        let Self { jobs, no_install, allow_unsandboxed } = *self;
        nxlab_exec::machine::Machine { jobs, may_install: !no_install, allow_unsandboxed }
    }
}
