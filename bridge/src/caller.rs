//! How a caller says which client it is.

use hermes_agent::base::text::shorten;
use http::HeaderMap;

/// The client that an HTTP or command-line caller is, if it gives no name.
pub(crate) const DEFAULT_CLIENT: &str = "default";
pub(crate) const SESSION_HEADER: &str = "mcp-session-id";

/// The name that a caller gives itself in `X-Client`.
pub(crate) fn client_name(headers: &HeaderMap) -> Option<String> {
    let name = String::from_utf8_lossy(headers.get("x-client")?.as_bytes());
    Some(shorten(name.trim(), 100)).filter(|name| !name.is_empty())
}
