//! The requests of a tab that a debugging client watches, and what the client may do to them.

use serde::{Deserialize, Serialize};
use url::Url;

use super::global::Headers;
use super::inspection::DocumentId;
use crate::base::text::glob_matches;

#[derive(Clone, Debug, Default, Deserialize, Serialize)]
pub struct NetworkSettings {
    pub headers: Headers,
    /// Globs.
    pub blocked: Vec<String>,
    pub offline: bool,
    pub bypasses_cache: bool,
    pub ignores_certificates: bool,
    pub patterns: Vec<RequestPattern>,
    pub pauses_sign_ins: bool,
}

/// Which requests wait for a [`Decision`].
#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct RequestPattern {
    pub glob: String,
    pub kind: Option<String>,
    pub at_response: bool,
}

impl RequestPattern {
    pub fn matches(&self, request: &ObservedRequest, at_response: bool) -> bool {
        self.at_response == at_response
            && self.kind.as_ref().is_none_or(|kind| *kind == request.kind)
            && glob_matches(&self.glob, &request.url[..url::Position::AfterQuery])
    }
}

#[derive(Clone, Copy, Debug, Deserialize, Eq, Hash, PartialEq, Serialize)]
pub struct PauseId(pub u64);

#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct ObservedRequest {
    /// The document that asks, or that a navigation is to make.
    pub document: Option<DocumentId>,
    /// The protocol's resource type, such as `Script`.
    pub kind: String,
    pub url: Url,
    pub method: String,
    pub headers: Headers,
    pub body: Option<Vec<u8>>,
}

#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct ObservedResponse {
    pub url: Url,
    pub status: u16,
    pub status_text: String,
    pub headers: Headers,
    /// `None` if it did not come over HTTP.
    pub transfer: Option<Transfer>,
    pub is_from_cache: bool,
}

#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct Transfer {
    /// Such as `http/1.1` or `h2`.
    pub protocol: String,
    pub server: Option<std::net::SocketAddr>,
}

#[derive(Clone, Debug, Deserialize, Serialize)]
pub enum NetworkEvent {
    Started {
        request: Box<ObservedRequest>,
        /// The response that has sent the last request on to this one.
        redirect: Option<Box<ObservedResponse>>,
        /// Whether it goes to the network, with the headers as given.
        is_sent: bool,
    },
    Paused {
        pause: PauseId,
        request: Box<ObservedRequest>,
        stage: PauseStage,
    },
    Responded(Box<ObservedResponse>),
    /// The decoded body, unless it is too large to copy.
    Finished(Option<Vec<u8>>),
    Failed(LoadFailure),
}

#[derive(Clone, Debug, Deserialize, Serialize)]
pub enum PauseStage {
    Request,
    Response(Box<ObservedResponse>, Vec<u8>),
    /// The server asks for a sign-in, with this `WWW-Authenticate` header.
    SignIn(String),
}

#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct LoadFailure {
    /// As Chromium names it, such as `net::ERR_ABORTED`.
    pub error: String,
    pub cause: String,
    pub is_download: bool,
}

impl LoadFailure {
    pub const ABORTED: &str = "net::ERR_ABORTED";

    pub fn new(error: &str, cause: &str) -> Self {
        Self { error: error.to_owned(), cause: cause.to_owned(), is_download: false }
    }

    pub fn aborted() -> Self {
        Self::new(Self::ABORTED, "it was stopped")
    }
}

#[derive(Clone, Debug, Deserialize, Serialize)]
pub enum Decision {
    Continue(RequestChanges),
    /// With no `body`, a paused response keeps its own.
    Fulfill {
        status: u16,
        status_text: Option<String>,
        headers: Headers,
        body: Option<Vec<u8>>,
    },
    /// With the error's name.
    Fail(String),
    SignIn {
        username: String,
        password: String,
    },
}

#[derive(Clone, Debug, Default, Deserialize, Serialize)]
pub struct RequestChanges {
    pub url: Option<Url>,
    pub method: Option<String>,
    pub headers: Option<Headers>,
    pub body: Option<Vec<u8>>,
}
