//! Browser contexts, each one a partition of the patched Servo's site data.

use std::path::{Path, PathBuf};

use hermes_agent::engine::{ContextCommand, ContextId, EngineError, Reply};
use servo::{Servo, WebViewBuilder};

pub struct Contexts {
    /// Each context keeps its IndexedDB files in a folder here, until it ends.
    #[cfg_attr(not(servo_patched), expect(dead_code))]
    folder: PathBuf,
    #[cfg(servo_patched)]
    partitions: std::collections::HashMap<ContextId, servo::Partition>,
}

impl Contexts {
    pub fn new(storage: &Path) -> Self {
        let folder = storage.join("contexts");
        // What a browser that was killed has left.
        let _ = std::fs::remove_dir_all(&folder);
        Self {
            folder,
            #[cfg(servo_patched)]
            partitions: Default::default(),
        }
    }
}

#[cfg(servo_patched)]
impl Contexts {
    pub fn carry_out(&mut self, servo: &Servo, id: ContextId, command: ContextCommand) -> Result<Reply, EngineError> {
        match (command, self.partitions.get(&id)) {
            (ContextCommand::Create, _) => {
                self.partitions.insert(id, servo.create_partition(id.0, self.folder.join(id.0.to_string())));
            }
            (ContextCommand::Dispose, _) => drop(self.partitions.remove(&id)),
            (ContextCommand::ClearCache, Some(partition)) => partition.clear_cache(),
            (ContextCommand::SetCookies(cookies), Some(partition)) => {
                for (place, cookie) in cookies.iter().filter_map(|cookie| Some((cookie.url()?, cookie))) {
                    partition.set_cookie_for_url(place, super::cookies::for_servo(cookie));
                }
                let all = partition.cookies().into_iter();
                let all = all.map(|(cookie, host_only)| super::cookies::from_servo(&cookie, host_only));
                return Ok(Reply::Cookies(all.collect()));
            }
            (_, None) => return Err(EngineError::Gone),
        }
        Ok(Reply::Done)
    }

    /// A context outlives its tabs, so a view never falls back on the profile's data.
    pub fn place(&self, builder: WebViewBuilder, id: Option<ContextId>) -> WebViewBuilder {
        match id.and_then(|id| self.partitions.get(&id)) {
            Some(partition) => builder.partition(partition),
            None => builder,
        }
    }
}

#[cfg(not(servo_patched))]
impl Contexts {
    pub fn carry_out(&mut self, _: &Servo, _: ContextId, _: ContextCommand) -> Result<Reply, EngineError> {
        Err(EngineError::Unable("Browser contexts need the patched Servo.".to_owned()))
    }

    pub fn place(&self, builder: WebViewBuilder, _: Option<ContextId>) -> WebViewBuilder {
        builder
    }
}
