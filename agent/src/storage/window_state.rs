//! What the window remembers from one run to the next, besides its tabs.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};
use url::Url;

use crate::base::origin::Origin;
use crate::base::profile::Profile;
use crate::base::stored::{self, StoreError};
use crate::engine::Download;

const FILE: &str = "window.json";
const FORMAT: i64 = 1;

#[derive(Clone, Debug, Default, Deserialize, PartialEq, Serialize)]
#[serde(default)]
pub struct WindowState {
    pub geometry: Option<Geometry>,
    pub sites: SiteChoices,
    /// Newest last.
    pub downloads: Vec<Download>,
}

#[derive(Clone, Copy, Debug, Deserialize, PartialEq, Serialize)]
pub struct Geometry {
    /// The size while it is not maximized.
    pub size: [f32; 2],
    pub maximized: bool,
}

/// What the user has chosen for single sites.
#[derive(Clone, Debug, Default, Deserialize, PartialEq, Serialize)]
#[serde(default)]
pub struct SiteChoices {
    /// By host. Files count as one site.
    zoom: BTreeMap<String, f32>,
    /// The sites that may open tabs with no gesture.
    pub popups: BTreeSet<Origin>,
}

impl SiteChoices {
    pub fn zoom_of(&self, url: &Url) -> f32 {
        self.zoom.get(site_of(url)).map_or(1.0, |zoom| zoom.clamp(0.25, 5.0))
    }

    pub fn set_zoom(&mut self, url: &Url, zoom: f32) {
        self.zoom.insert(site_of(url).to_owned(), zoom);
        self.zoom.retain(|_, zoom| *zoom != 1.0);
    }
}

fn site_of(url: &Url) -> &str {
    url.host_str().unwrap_or(url.scheme())
}

impl WindowState {
    /// A damaged file is set aside, with a notice for the user.
    pub fn load(profile: &Profile) -> Result<(Self, Option<String>), StoreError> {
        stored::read_json_or_set_aside(&profile.file(FILE), FORMAT)
    }

    pub fn save(&self, profile: &Profile) -> Result<(), StoreError> {
        stored::write_json(&profile.file(FILE), FORMAT, self)
    }
}
