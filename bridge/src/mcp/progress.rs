//! Tells a client that its call is still running. The TypeScript SDK gives up after a minute of silence.

use std::convert::Infallible;
use std::time::Duration;

use rmcp::RoleServer;
use rmcp::model::ProgressNotificationParam;
use rmcp::service::RequestContext;

const INTERVAL: Duration = Duration::from_secs(5);

/// Never ends. It sends nothing to a client that gave no progress token.
pub(super) async fn report(context: &RequestContext<RoleServer>) -> Infallible {
    let Some(token) = context.meta.get_progress_token() else { return std::future::pending().await };
    let mut waited = Duration::ZERO;
    loop {
        tokio::time::sleep(INTERVAL).await;
        waited += INTERVAL;
        // A client that has gone ends the call by other means.
        let _ = context.peer.notify_progress(ProgressNotificationParam::new(token.clone(), waited.as_secs_f64())).await;
    }
}
