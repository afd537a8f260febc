//! `tabs.json`: the window's tabs, for the next start.

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use url::Url;

use super::Profile;
use super::stored::{self, Durability, StoreError};

const FILE: &str = "tabs.json";
const FORMAT: i64 = 1;

#[derive(Clone, Debug, Default, Deserialize, PartialEq, Serialize)]
pub struct SavedTabs {
    pub tabs: Vec<SavedTab>,
    pub active: usize,
}

#[derive(Clone, Debug, Deserialize, PartialEq, Serialize)]
pub struct SavedTab {
    pub url: Url,
    pub title: String,
}

impl SavedTabs {
    /// The tabs, and what to tell the person if the file was damaged.
    pub fn load(profile: &Profile) -> Result<(Self, Option<String>), StoreError> {
        let path = profile.file(FILE);
        let Some(bytes) = stored::read_if_present(&path)? else { return Ok((Self::default(), None)) };
        let json = serde_json::from_slice::<Value>(&bytes);
        stored::check_version(
            &path,
            json.as_ref().ok().and_then(|json| json["version"].as_i64()).unwrap_or(FORMAT),
            FORMAT,
        )?;
        match json.and_then(serde_json::from_value) {
            Ok(tabs) => Ok((tabs, None)),
            Err(error) => Ok((Self::default(), Some(stored::set_aside(&path, &error)?))),
        }
    }

    pub fn save(&self, profile: &Profile) -> Result<(), StoreError> {
        let json = json!({"version": FORMAT, "tabs": self.tabs, "active": self.active});
        stored::replace(&profile.file(FILE), json.to_string().as_bytes(), Durability::Synced)
    }
}
