//! `tabs.json`: the window's tabs, for the next start.

use serde::{Deserialize, Serialize};
use url::Url;

use crate::base::ids::WindowId;
use crate::base::profile::Profile;
use crate::base::stored;
use crate::base::stored::StoreError;
use crate::redact::Redactor;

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
    #[serde(default, skip_serializing_if = "is_default")]
    pub pinned: bool,
    #[serde(default, skip_serializing_if = "is_default")]
    pub window: WindowId,
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

impl SavedTab {
    /// A site may put a password into its title or its address.
    pub fn redacted(mut self, redactor: &Redactor) -> Self {
        redactor.string(&mut self.title);
        if redactor.finds(self.url.as_str()) {
            self.url = self.url.join("/").unwrap_or(self.url);
        }
        self
    }
}

impl SavedTabs {
    pub fn redacted(self, redactor: &Redactor) -> Self {
        Self { tabs: self.tabs.into_iter().map(|tab| tab.redacted(redactor)).collect(), ..self }
    }

    /// The tabs, and what to tell the user if the file was damaged.
    pub fn load(profile: &Profile) -> Result<(Self, Option<String>), StoreError> {
        stored::read_json_or_set_aside(&profile.file(FILE), FORMAT)
    }

    pub fn save(&self, profile: &Profile) -> Result<(), StoreError> {
        stored::write_json(&profile.file(FILE), FORMAT, self)
    }
}
