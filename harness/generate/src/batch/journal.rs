//! The batches that were sent for one store and are not yet collected: `GENERATOR.batches.json`.
//!
//! A batch is written here before the server is asked to start it. So after a kill it is looked for, and not sent again.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use nxlab_core::error::{Doing, Error, Result};
use nxlab_core::files::write_whole;
use nxlab_core::text::Text;
use serde::{Deserialize, Serialize};

use crate::{Finish, Reply, Slot};

const FORMAT: u32 = 1;

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Journal {
    #[serde(skip)]
    pub path: PathBuf,
    format: u32,
    pub batches: Vec<SentBatch>,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct SentBatch {
    /// This is our own name for the batch. Each call's id begins with it.
    pub tag: String,
    /// This is the server's name for it, once we have heard that.
    pub id: Option<String>,
    /// This is in seconds since 1970.
    pub sent_at: i64,
    pub max_cost: f64,
    /// Each call is a reply that lacks only what the server will add.
    pub calls: Vec<Reply>,
}

impl SentBatch {
    pub fn call_id(&self, index: usize) -> String {
        format!("{}-{index}", self.tag)
    }

    /// Returns the call with an id, if it is one of this batch's.
    pub fn call(&self, id: &str) -> Option<&Reply> {
        let index: usize = id.strip_prefix(&self.tag)?.strip_prefix('-')?.parse().ok()?;
        self.calls.get(index)
    }
}

pub fn path_for(store: &Path) -> PathBuf {
    store.with_extension("batches.json")
}

impl Journal {
    /// The caller must hold the store's lock. A missing file is an empty journal.
    pub fn read(store: &Path) -> Result<Self> {
        let path = path_for(store);
        let Some(text) = Text::read(&path)? else {
            return Ok(Self { path, format: FORMAT, batches: Vec::new() });
        };
        match serde_json::from_str::<Self>(&text.content) {
            Ok(journal) if journal.format == FORMAT => Ok(Self { path, ..journal }),
            _ => {
                let fault = format!("this is not a list of batches in format {FORMAT}");
                Err(Error::input(
                    &text.origin,
                    fault,
                    "restore it or use a newer nxlab: without it, calls are paid twice",
                ))
            }
        }
    }

    /// Adds a batch, or replaces the one with its tag.
    pub fn record(&mut self, batch: &SentBatch) -> Result<()> {
        self.batches.retain(|other| other.tag != batch.tag);
        self.batches.push(batch.clone());
        self.save()
    }

    pub fn forget(&mut self, batch: &SentBatch) -> Result<()> {
        self.batches.retain(|other| other.tag != batch.tag);
        self.save()
    }

    fn save(&self) -> Result<()> {
        if self.batches.is_empty() {
            return std::fs::remove_file(&self.path).on_file("remove", &self.path);
        }
        write_whole(&self.path, serde_json::to_string(self).doing("encode the batches")? + "\n")
    }

    /// Returns the most that the batches can cost.
    pub fn max_cost(&self) -> f64 {
        self.batches.iter().map(|batch| batch.max_cost).sum()
    }

    /// Returns the replies to come, by slot. Each is taken to end well, so that a higher `max_tokens` waits for it.
    pub fn awaited_replies(&self) -> BTreeMap<Slot, Vec<Reply>> {
        let mut awaited: BTreeMap<Slot, Vec<Reply>> = BTreeMap::new();
        for call in self.batches.iter().flat_map(|batch| &batch.calls) {
            awaited.entry(call.slot()).or_default().push(Reply { finish: Some(Finish::Stop), ..call.clone() });
        }
        awaited
    }
}
