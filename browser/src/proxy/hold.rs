//! Keeps back a request that could change something, until its tab's client has judged it.

use std::collections::HashMap;
use std::io;

use bytes::BytesMut;
use futures_util::{StreamExt, TryStreamExt};
use hermes_agent::base::ids::TabId;
use hermes_agent::engine::{Event, EventSink, RequestId};
use hermes_agent::policy::OutgoingRequest;
use http::Request;
use http_body::Frame;
use http_body_util::{BodyExt, StreamBody};
use parking_lot::Mutex;
use tokio::sync::oneshot;
use url::Url;

use super::body::{self, Body};

/// Only this much of a body is read to judge it. The rest goes on streaming.
const MAX_JUDGED_BYTES: usize = 256 << 10;

#[derive(Default)]
pub struct HeldRequests(Mutex<HashMap<RequestId, oneshot::Sender<bool>>>);

impl HeldRequests {
    pub fn decide(&self, id: RequestId, sends: bool) {
        if let Some(decision) = self.0.lock().remove(&id) {
            // The page may have given the request up.
            let _ = decision.send(sends);
        }
    }

    /// Gives the request back if it may be sent.
    pub(super) async fn hold(
        &self,
        events: &EventSink,
        (judge, id, url): (TabId, RequestId, &Url),
        request: Request<Body>,
    ) -> io::Result<Option<Request<Body>>> {
        let (head, body) = request.into_parts();
        let (mut start, mut rest, mut is_whole) = (BytesMut::new(), body.into_data_stream(), false);
        while !is_whole && start.len() < MAX_JUDGED_BYTES {
            match rest.try_next().await? {
                Some(chunk) => start.extend_from_slice(&chunk),
                None => is_whole = true,
            }
        }
        let method = head.headers.get("x-http-method-override").and_then(|method| method.to_str().ok());
        let request = OutgoingRequest {
            method: method.unwrap_or(head.method.as_str()).to_uppercase(),
            url: url.clone(),
            body: String::from_utf8_lossy(&start).into_owned(),
        };

        let (sender, decision) = oneshot::channel();
        {
            let mut waiting = self.0.lock();
            waiting.retain(|_, sender| !sender.is_closed());
            waiting.insert(id, sender);
        }
        events.emit(judge, Event::RequestHeld { id, request });
        if decision.await != Ok(true) {
            return Ok(None);
        }
        let body = if is_whole {
            body::full(start)
        } else {
            StreamBody::new(futures_util::stream::iter([Ok(start.freeze())]).chain(rest).map_ok(Frame::data))
                .boxed_unsync()
        };
        Ok(Some(Request::from_parts(head, body)))
    }
}
