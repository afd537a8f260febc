//! The bearer token. It lasts as long as the profile, so that a client's configuration does too.

use hermes_agent::base::profile::Profile;
use hermes_agent::base::stored;
use hermes_agent::base::stored::Durability;
use hermes_agent::base::text::random_hex;
use serde_json::{Value, json};

const FILE: &str = "token.json";
const FORMAT: i64 = 1;

pub(crate) fn token(profile: &Profile) -> anyhow::Result<String> {
    let path = profile.file(FILE);
    let stored: Value =
        stored::read_if_present(&path)?.and_then(|bytes| serde_json::from_slice(&bytes).ok()).unwrap_or_default();
    stored::check_version(&path, stored["version"].as_i64().unwrap_or(FORMAT), FORMAT)?;
    if let Some(token) = stored["token"].as_str().filter(|token| token.len() >= 32) {
        return Ok(token.to_owned());
    }
    let token = random_hex(32);
    stored::replace(&path, json!({"version": FORMAT, "token": token}).to_string().as_bytes(), Durability::Cached)?;
    Ok(token)
}
