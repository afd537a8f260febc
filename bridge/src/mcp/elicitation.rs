//! Puts the gate's questions to an MCP client's user.
//!
//! Up to the protocol of 2025 the server sends a request of its own. In the later one it answers the
//! call with the question, and the client calls again with the answer; the call waits here meanwhile.

use std::collections::VecDeque;
use std::time::{Duration, Instant};

use hermes_agent::base::text::random_hex;
use hermes_agent::gate::ToolOutput;
use hermes_agent::policy::{Approver, Consent, Question};
use hermes_agent::{Code, Result};
use parking_lot::Mutex;
use rmcp::RoleServer;
use rmcp::model::{InputRequiredResult, InputResponses};
use rmcp::service::RequestContext;
use serde_json::{Value, json};
use tokio::sync::{mpsc, oneshot};
use tokio_util::task::AbortOnDropHandle;

use crate::approver::{PendingQuestion, forwarding};

const FIRST_WITHOUT_SERVER_REQUESTS: &str = "2026-07-28";
const KEY: &str = "approval";
const MAX_WAITING: usize = 64;
/// No user reads a question and answers it in less.
const QUICKEST_ANSWER: Duration = Duration::from_millis(500);

/// For the whole process, since each request over HTTP may meet a server of its own.
static WAITING: Mutex<VecDeque<Waiting>> = Mutex::new(VecDeque::new());

struct Waiting {
    state: String,
    running: Running,
    answer: oneshot::Sender<Consent>,
    asked: Instant,
}

/// Dropping it cancels the call.
pub(super) struct Running {
    call: AbortOnDropHandle<Result<ToolOutput>>,
    questions: mpsc::UnboundedReceiver<PendingQuestion<()>>,
}

pub(super) enum Outcome {
    Ended(Result<ToolOutput>),
    NeedsAnswer(InputRequiredResult),
}

impl Running {
    pub fn start<F: Future<Output = Result<ToolOutput>> + Send + 'static>(
        context: &RequestContext<RoleServer>,
        call: impl FnOnce(Option<Approver>) -> F,
    ) -> Self {
        let can_ask = context
            .client_capabilities()
            .and_then(|client| client.elicitation)
            .is_some_and(|elicitation| elicitation.supports_form());
        let (asker, questions) = mpsc::unbounded_channel();
        Self { call: AbortOnDropHandle::new(tokio::spawn(call(can_ask.then(|| forwarding((), asker))))), questions }
    }

    /// The call that waits under `state`, given its answer.
    pub fn resume(state: &str, responses: Option<InputResponses>) -> Result<Self> {
        let mut waiting = WAITING.lock();
        let Waiting { running, answer, asked, .. } = waiting
            .iter()
            .position(|known| known.state == state)
            .and_then(|at| waiting.remove(at))
            .ok_or_else(|| Code::Denied.because("That question is no longer open. Make the call again."))?;
        // After a minute the call has ended by itself, and its result says so.
        if let Some(consent) = responses.as_ref().and_then(|responses| consent_in(responses.get(KEY)?, asked)) {
            let _ = answer.send(consent);
        }
        Ok(running)
    }

    pub async fn follow(mut self, context: &RequestContext<RoleServer>) -> Outcome {
        let asks_by_result =
            context.protocol_version().is_some_and(|version| version.as_str() >= FIRST_WITHOUT_SERVER_REQUESTS);
        let ended = loop {
            let ((), question, answer) = tokio::select! {
                ended = &mut self.call => break ended,
                Some(asked) = self.questions.recv() => asked,
            };
            if asks_by_result {
                let state = random_hex(16);
                let result = json!({
                    "resultType": "input_required",
                    "requestState": state,
                    "inputRequests": {KEY: {"method": "elicitation/create", "params": form(&question)}},
                });
                let Ok(result) = serde_json::from_value(result) else { continue };
                let mut waiting = WAITING.lock();
                waiting.push_front(Waiting { state, running: self, answer, asked: Instant::now() });
                waiting.truncate(MAX_WAITING);
                return Outcome::NeedsAnswer(result);
            }
            let Ok(form) = serde_json::from_value(form(&question)) else { continue };
            let asked = Instant::now();
            tokio::select! {
                ended = &mut self.call => break ended,
                response = context.peer.create_elicitation(form) => {
                    if let Some(consent) = response.ok().and_then(|response| consent_in(&json!(response), asked)) {
                        let _ = answer.send(consent);
                    }
                }
            }
        };
        Outcome::Ended(ended.unwrap_or_else(|_| {
            Err(Code::Unsupported.because("The call hit a bug in the browser; its log has the details."))
        }))
    }
}

fn form(question: &Question) -> Value {
    let mut properties = json!({"allow": {"type": "boolean", "title": "Allow it once", "default": true}});
    if let Some(kind) = &question.kind {
        properties["forSite"] = json!({
            "type": "boolean",
            "title": format!("Allow {kind} on this site until the browser closes"),
            "default": false,
        });
    }
    json!({
        "mode": "form",
        "message": format!("{question}. Allow it?"),
        "requestedSchema": {"type": "object", "properties": properties, "required": ["allow"]},
    })
}

/// A question that was dismissed has no answer: many clients dismiss or decline one without showing it.
fn consent_in(response: &Value, asked: Instant) -> Option<Consent> {
    match (
        response["action"].as_str(),
        response["content"]["allow"].as_bool(),
        response["content"]["forSite"].as_bool(),
    ) {
        (Some("accept"), Some(true) | None, Some(true)) => Some(Consent::ForSite),
        (Some("accept"), Some(true) | None, _) => Some(Consent::Once),
        (Some("cancel"), ..) => None,
        (Some("decline"), None, _) if asked.elapsed() < QUICKEST_ANSWER => None,
        _ => Some(Consent::No),
    }
}
