//! Reads and writes sites' localStorage with no page open. The published Servo has no way to.

use hermes_agent::base::local_storage::LocalStorage;
use servo::SiteDataManager;

#[cfg(servo_patched)]
pub fn read(servo: &SiteDataManager, host: Option<&str>) -> LocalStorage {
    let origins = servo.local_storage_origins().into_iter();
    let origins = origins.filter(|origin| host.is_none_or(|host| origin.host_str() == Some(host)));
    let items = |origin: &url::Url| servo.local_storage(origin).into_iter().map(|(name, value)| (name, value.into()));
    let mut storage: LocalStorage =
        origins.map(|origin| (origin.origin().ascii_serialization(), items(&origin).collect())).collect();
    storage.retain(|_, items| !items.is_empty());
    storage
}

/// Gives the origins that were stored whole.
#[cfg(servo_patched)]
pub fn write(servo: &SiteDataManager, mut storage: LocalStorage) -> LocalStorage {
    storage.retain(|origin, items| {
        let Ok(origin) = origin.parse() else { return false };
        items.iter().all(|(name, value)| servo.set_local_storage_item(&origin, name, value.expose()))
    });
    storage
}

#[cfg(not(servo_patched))]
pub fn read(_: &SiteDataManager, _: Option<&str>) -> LocalStorage {
    LocalStorage::new()
}

#[cfg(not(servo_patched))]
pub fn write(_: &SiteDataManager, _: LocalStorage) -> LocalStorage {
    LocalStorage::new()
}
