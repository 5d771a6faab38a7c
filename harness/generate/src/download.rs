//! Fetches a file over HTTP.

use std::time::Duration;

use nxlab_core::error::{Doing, Result};
use reqwest::Url;

use crate::provider::{client_builder, root_cause};

const TIMEOUT: Duration = Duration::from_secs(300);

/// Stops reading once it has more than `max_bytes`.
pub fn download(url: &str, max_bytes: usize) -> Result<Vec<u8>> {
    let action = format!("fetch {url}");
    let url = Url::parse(url).doing(&action)?;
    let builder = client_builder(&url).timeout(TIMEOUT);
    let fetch = async {
        let mut response = builder.build()?.get(url).send().await?.error_for_status()?;
        let mut bytes = Vec::new();
        while bytes.len() <= max_bytes
            && let Some(chunk) = response.chunk().await?
        {
            bytes.extend_from_slice(&chunk);
        }
        Ok(bytes)
    };
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().doing(&action)?;
    runtime.block_on(fetch).map_err(root_cause).doing(&action)
}
