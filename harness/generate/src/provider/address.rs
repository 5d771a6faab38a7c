//! Where a generator's requests go, and which parts of a request are credentials.

use nxlab_core::error::{Error, Result};
use nxlab_core::files::sha256;
use reqwest::Url;
use serde_json::json;

use super::http::HttpApi;
use super::ollama;
use crate::{Generator, Provider};

/// In the value of a header, this stands for the generator's key.
pub const KEY_PLACEHOLDER: &str = "{key}";
/// A header or a query parameter is a credential if its name ends in one of these.
const CREDENTIAL_NAMES: [&str; 8] = ["authorization", "auth", "key", "token", "secret", "password", "cookie", "sig"];

pub fn is_credential(name: &str, value: &str) -> bool {
    let name = name.to_lowercase();
    // Azure Functions take their key as `code`.
    value.contains(KEY_PLACEHOLDER) || name == "code" || CREDENTIAL_NAMES.iter().any(|ending| name.ends_with(ending))
}

/// Returns the address that the API's paths are added to.
pub fn base_url(generator: &Generator, api: &HttpApi) -> Result<Url> {
    if generator.url.is_none()
        && generator.provider == Provider::Ollama
        && let Some(address) = ollama::address_from_environment()
    {
        let advice = "write it like 127.0.0.1:11434";
        return parse(&address, api).ok_or_else(|| Error::input("OLLAMA_HOST", "this is not an HTTP address", advice));
    }
    parse(generator.url.as_deref().unwrap_or(api.default_url), api).ok_or_else(|| {
        Error::input(&generator.origin, "`url` is not an HTTP address", format!("write it like {}", api.default_url))
    })
}

/// What is written may or may not end in the API's path.
fn parse(written: &str, api: &HttpApi) -> Option<Url> {
    let mut url = Url::parse(written).ok().filter(|url| matches!(url.scheme(), "http" | "https"))?;
    let base = url.path().trim_end_matches('/').trim_end_matches(api.path).to_owned();
    url.set_path(&base);
    Some(url)
}

/// Adds a path to a base address, and keeps its query.
pub fn joined(base: &Url, path: &str) -> Url {
    let mut url = base.clone();
    url.set_path(&format!("{}{path}", base.path().trim_end_matches('/')));
    url
}

/// Returns the generator's own `url` in one spelling and without credentials, unless that is the default.
pub fn url_to_record(generator: &Generator, api: &HttpApi) -> Option<String> {
    let mut url = parse(generator.url.as_deref()?, api)?;
    if url.host_str() == Some("localhost") {
        url.set_host(Some("127.0.0.1")).ok()?;
    }
    url.set_username("").ok()?;
    url.set_password(None).ok()?;
    let query = url.query_pairs().into_owned().filter(|(name, value)| !is_credential(name, value)).collect::<Vec<_>>();
    url.set_query(None);
    if !query.is_empty() {
        // A parameter of any name may be secret.
        url.set_query(Some(&format!("sha256={}", sha256(json!(query).to_string()))));
    }
    (Some(&url) != parse(api.default_url, api).as_ref()).then(|| url.into())
}

/// Returns the password and the keys in the generator's `url`, as a server would quote them.
pub fn credentials_in_url(generator: &Generator) -> Vec<String> {
    let Some(Ok(url)) = generator.url.as_deref().map(Url::parse) else { return Vec::new() };
    let parameters = url.query().unwrap_or_default().split('&').filter_map(|pair| pair.split_once('='));
    let keys = parameters.filter(|(name, value)| is_credential(name, value)).map(|(_, value)| value);
    keys.chain(url.password()).filter(|credential| !credential.is_empty()).map(str::to_owned).collect()
}

/// Whether the generator talks to the server at the API's default address.
pub fn is_default_service(generator: &Generator, api: &HttpApi) -> bool {
    match (base_url(generator, api), Url::parse(api.default_url)) {
        (Ok(url), Ok(default)) => url.origin() == default.origin(),
        _ => false,
    }
}

/// A server that listens on every address is named as `0.0.0.0`, which leads to this machine too.
pub fn is_loopback(url: &Url) -> bool {
    matches!(url.host_str(), Some("127.0.0.1" | "localhost" | "[::1]" | "0.0.0.0" | "[::]"))
}
