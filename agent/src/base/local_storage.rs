//! Sites' localStorage, which holds sign-ins as cookies do.

use std::collections::BTreeMap;

use super::secret::Secret;

/// Each origin's items.
pub type LocalStorage = BTreeMap<String, BTreeMap<String, Secret>>;

pub fn has_host(origin: &str, host: &str) -> bool {
    url::Url::parse(origin).is_ok_and(|url| url.host_str() == Some(host))
}
