//! The benchmarks that can be given by name. Each is fetched from its publishers once, and held to a pinned hash.

use std::path::{Path, PathBuf};

use nxlab_core::error::{Error, Result};
use nxlab_core::event::{Event, Listener};
use nxlab_core::files::{cache_folder, sha256, write_whole};
use nxlab_generate::download;

/// Names an address to fetch from in place of the publishers', such as a mirror inside a cluster.
const MIRROR_VARIABLE: &str = "NXLAB_BENCHMARK_MIRROR";
/// This is many times the size of either file.
const MAX_BYTES: usize = 16 << 20;

struct Published {
    name: &'static str,
    file: &'static str,
    address: &'static str,
    sha256: &'static str,
}

const PUBLISHED: [Published; 2] = [
    Published {
        name: "humaneval+",
        file: "HumanEvalPlus.jsonl.gz",
        address: "https://github.com/evalplus/humanevalplus_release/releases/download/v0.1.10",
        sha256: "272720b90ac375502c8ed23cd791c2a93dfb22a911641a494da74a426c09f101",
    },
    Published {
        name: "mbpp+",
        file: "MbppPlus.jsonl.gz",
        address: "https://github.com/evalplus/mbppplus_release/releases/download/v0.2.0",
        sha256: "af43697e8791c4c149bdfd6b489d8b5412507551ac20e28a439f650b8225db63",
    },
];

pub fn is_published(given: &Path) -> bool {
    Published::named(given).is_some()
}

/// Whether a published benchmark may be fetched, and whom to tell of that.
#[derive(Clone, Copy)]
pub struct Fetching<'a> {
    pub is_allowed: bool,
    pub listener: Listener<'a>,
}

/// Returns the file of the published benchmark that `given` names, if it names one. It is fetched unless the cache has it.
pub(super) fn fetched(given: &Path, fetching: Fetching) -> Result<Option<PathBuf>> {
    let Some(published) = Published::named(given) else { return Ok(None) };
    let path = cache_folder()?.join("benchmarks").join(published.file);
    if std::fs::read(&path).is_ok_and(|bytes| sha256(bytes) == published.sha256) {
        return Ok(Some(path));
    }
    let url = published.url();
    let advice = format!("download {url} yourself, and give that file in place of `{}`", published.name);
    if !fetching.is_allowed {
        return Err(Error::lab(
            format!("{} is not here, and --no-install forbids fetching it", published.file),
            advice,
        ));
    }
    (fetching.listener)(Event::Notice(&format!("fetching {url} into {}", path.display())));
    let bytes = download(&url, MAX_BYTES).map_err(|error| Error::lab(error.cause, &advice))?;
    if sha256(&bytes) != published.sha256 {
        let cause = format!("{url} is not the file that nxlab pins: its SHA-256 is not {}", published.sha256);
        return Err(Error::lab(cause, "try again, or give the benchmark's file in place of its name"));
    }
    write_whole(&path, bytes)?;
    Ok(Some(path))
}

impl Published {
    fn named(given: &Path) -> Option<&'static Self> {
        PUBLISHED.iter().find(|published| given.as_os_str().eq_ignore_ascii_case(published.name))
    }

    fn url(&self) -> String {
        let mirror = std::env::var(MIRROR_VARIABLE).unwrap_or_default();
        let address = if mirror.is_empty() { self.address } else { mirror.trim_end_matches('/') };
        format!("{address}/{}", self.file)
    }
}
