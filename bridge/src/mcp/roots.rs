//! The folders that an MCP client says it works in.

// Newer versions of the protocol give roots up, but most clients still offer them.
#![allow(deprecated)]

use std::path::PathBuf;
use std::time::Duration;

use rmcp::RoleServer;
use rmcp::service::RequestContext;
use tokio::sync::Mutex;
use url::Url;

/// A client that offers roots and then does not answer must not hold its calls up.
const TIMEOUT: Duration = Duration::from_secs(2);

#[derive(Default)]
pub(super) struct Roots(Mutex<Option<Vec<PathBuf>>>);

impl Roots {
    /// Real paths. The client is asked once, and again after it has reported a change.
    pub async fn folders(&self, context: &RequestContext<RoleServer>) -> Vec<PathBuf> {
        let mut known = self.0.lock().await;
        if known.is_none() {
            *known = Some(ask(context).await.unwrap_or_default());
        }
        known.clone().unwrap_or_default()
    }

    pub async fn forget(&self) {
        *self.0.lock().await = None;
    }
}

async fn ask(context: &RequestContext<RoleServer>) -> Option<Vec<PathBuf>> {
    context.client_capabilities()?.roots?;
    let listed = tokio::time::timeout(TIMEOUT, context.peer.list_roots()).await.ok()?.ok()?;
    let paths = listed.roots.iter().filter_map(|root| Url::parse(&root.uri).ok()?.to_file_path().ok());
    Some(paths.filter_map(|path| dunce::canonicalize(path).ok()).collect())
}
