//! `nxlab cache`

use std::time::Duration;

use bytesize::ByteSize;
use nxlab_core::error::Result;
use nxlab_exec::cache::BuildFolder;
use serde_json::json;

use super::exit::Exit;
use super::print;

/// A run that is any younger may not have taken its lock yet.
const JUST_STARTED: Duration = Duration::from_secs(60);

/// Show the size of the build cache, or clear it
#[derive(clap::Args)]
#[command(after_help = "NXLAB_CACHE sets the cache's folder, and NXLAB_CACHE_LIMIT its limit, such as 10GiB.")]
pub struct Cache {
    #[command(subcommand)]
    action: Option<Action>,
    /// Print the sizes as JSON
    #[arg(long, global = true)]
    json: bool,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Remove every build. Toolchains and the fuzzer's corpora stay, and runs that are under way go on
    Clear,
}

impl Cache {
    pub fn execute(self) -> Result<Exit> {
        let store = BuildFolder::find()?;
        let mut removed = None;
        if let Some(Action::Clear) = self.action {
            removed = Some(store.trim_to(ByteSize(0))?);
            store.remove_abandoned(JUST_STARTED);
        }
        let size = store.size();
        let limit = store.limit;
        if self.json {
            let folder = store.folder.to_string_lossy();
            let removed = removed.map(|bytes| bytes.0);
            print(json!({"folder": folder, "bytes": size.0, "limit_bytes": limit.0, "removed_bytes": removed}))?;
        } else {
            let removed = removed.map(|removed| format!("Removed {removed}. ")).unwrap_or_default();
            print(format_args!("{removed}{} holds {size} of builds, and may hold {limit}.", store.folder.display()))?;
        }
        Ok(Exit::Done)
    }
}
