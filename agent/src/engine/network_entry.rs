//! One request and its answer, as the network log keeps them.

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};
use url::Url;

use super::event::RequestId;
use super::global::Headers;

#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct NetworkEntry {
    pub id: RequestId,
    pub method: String,
    pub url: Url,
    pub started: DateTime<Utc>,
    pub request: HttpMessage,
    /// `None` until an answer has begun.
    pub status: Option<u16>,
    pub version: String,
    pub response: HttpMessage,
    /// Milliseconds until the answer began.
    pub waited: Option<f64>,
    /// Milliseconds until it ended. `None` while it is open.
    pub took: Option<f64>,
    pub failure: Option<String>,
    /// A rule answered, and not the server.
    pub is_mocked: bool,
}

#[derive(Clone, Debug, Default, Deserialize, Serialize)]
pub struct HttpMessage {
    pub headers: Headers,
    /// The body's size on the wire.
    pub bytes: u64,
    /// Decompressed. Empty unless it was asked for and is still kept.
    #[serde(with = "super::as_base64")]
    pub body: Vec<u8>,
    /// There was more than `body`.
    pub is_cut: bool,
}

impl HttpMessage {
    pub fn header(&self, name: &str) -> Option<&str> {
        self.headers.iter().find(|(given, _)| given == name).map(|(_, value)| value.as_str())
    }
}
