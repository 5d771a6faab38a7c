//! `nxlab completions`

use clap_complete::Shell;
use nxlab_core::error::Result;

use super::exit::Exit;
use super::{interface, print};

/// Print the script that makes a shell complete nxlab's commands and flags
#[derive(clap::Args)]
pub struct Completions {
    #[arg(ignore_case = true)]
    shell: Shell,
}

impl Completions {
    pub fn execute(self) -> Result<Exit> {
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut interface(), "nxlab", &mut script);
        print(String::from_utf8_lossy(&script).trim_end())?;
        Ok(Exit::Done)
    }
}
