//! The ways into Hermes Browser: MCP on stdio and over HTTP, the REST bridge and the command line.
//!
//! Each is generated from the one list of tools, and reaches the tabs only through the gate.

mod approver;
mod caller;
pub mod cli;
mod control;
mod http;
mod lifetime;
mod listeners;
mod mcp;
pub mod options;
pub mod owner;
mod platform;
mod profile_lock;
mod terminal;

use std::time::Duration;

use tokio::net::{TcpListener, TcpStream};

/// How long a listener rests after a failure, which usually means that descriptors have run out.
const ACCEPT_PAUSE: Duration = Duration::from_millis(100);

/// The next connection, set to send small messages at once.
pub async fn accept(listener: &TcpListener) -> TcpStream {
    loop {
        match listener.accept().await.and_then(|(stream, _)| stream.set_nodelay(true).map(|()| stream)) {
            Ok(stream) => return stream,
            Err(_) => tokio::time::sleep(ACCEPT_PAUSE).await,
        }
    }
}
