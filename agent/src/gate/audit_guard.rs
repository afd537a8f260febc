//! Writes a call into the audit log however it ends, also when it is dropped half way.

use std::sync::Arc;

use parking_lot::Mutex;
use serde_json::{Map, Value};
use tokio::time::Instant;

use super::approvals::ApprovalState;
use super::audit::{AuditEntry, Decision};
use super::client::Client;
use super::registry::ToolEntry;
use crate::base::origin::Origin;
use crate::base::text::shorten;
use crate::page::ActionLog;
use crate::redact::MASK;
use crate::{Code, Error, Result};

const MAX_LOGGED_CHARS: usize = 500;
const MAX_ERROR_CHARS: usize = 4000;
/// Fields and headers that hold a secret whichever tool is given them.
pub(super) const SECRET_NAMES: &[&str] =
    &["password", "totp", "cookie", "set-cookie", "authorization", "proxy-authorization"];

pub(super) struct AuditGuard {
    client: Client,
    tool: String,
    arguments: Value,
    began: Instant,
    /// `None` until the call has ended, and so if it was cancelled.
    outcome: Option<Result<(), Code>>,
    pub origin: Option<Origin>,
    pub approvals: Arc<Mutex<ApprovalState>>,
    pub log: Arc<Mutex<ActionLog>>,
}

impl AuditGuard {
    pub fn begin(client: &Client, tool: &str, arguments: &Value) -> Self {
        Self {
            client: client.clone(),
            tool: shorten(tool, 60),
            arguments: arguments.clone(),
            began: Instant::now(),
            outcome: None,
            origin: None,
            approvals: Arc::default(),
            log: Arc::default(),
        }
    }

    pub fn refuse<T>(self, error: Error) -> Result<T> {
        self.approvals.lock().decision = Decision::Refused;
        self.end(Err(error))
    }

    /// Every error leaves the gate through here, so here it is redacted and cut to size.
    pub fn end<T>(mut self, outcome: Result<T>) -> Result<T> {
        self.outcome = Some(outcome.as_ref().map(drop).map_err(|error| error.code));
        outcome.map_err(|mut error| {
            let redactor = self.client.services().secrets.output_redactor();
            error.message = shorten(&redactor.text(&error.message), MAX_ERROR_CHARS);
            if self.origin.is_some() && error.code != Code::InvalidArgs && error.message.contains('"') {
                error.page_data.get_or_insert_default();
            }
            if let Some(data) = &mut error.page_data {
                data.text = shorten(&redactor.text(&data.text), MAX_ERROR_CHARS);
                data.origin = data.origin.take().or(self.origin.clone());
            }
            error
        })
    }

    fn masked_arguments(&mut self) -> Value {
        let mut arguments = self.arguments.take();
        let spec = self.client.services().registry.find(&self.tool).ok().map(ToolEntry::spec);
        // A call that did not fit its tool may hold a password under any name.
        let Some(spec) = spec.filter(|spec| spec.logs_arguments && self.outcome != Some(Err(Code::InvalidArgs))) else {
            return arguments.as_object().into_iter().flat_map(Map::keys).cloned().collect();
        };
        mask_fields(&mut arguments, SECRET_NAMES);
        mask_fields(&mut arguments, spec.secret_args);
        // A call that failed may have been meant for a password field.
        if !self.log.lock().typed_secrets.is_empty() || self.outcome != Some(Ok(())) {
            mask_fields(&mut arguments, spec.typed_args);
        }
        arguments
    }
}

impl Drop for AuditGuard {
    fn drop(&mut self) {
        let arguments = self.masked_arguments().to_string();
        let services = self.client.services();
        let redactor = services.secrets.storage_redactor();
        let entry = AuditEntry {
            time: chrono::Utc::now(),
            client: self.client.session().name(),
            tool: redactor.text(&self.tool).into_owned(),
            arguments: shorten(&redactor.text(&arguments), MAX_LOGGED_CHARS),
            origin: self.origin.as_ref().map(|origin| redactor.text(origin.as_str()).into_owned()),
            decision: self.approvals.lock().decision,
            outcome: match self.outcome {
                Some(Ok(())) => "ok".to_owned(),
                Some(Err(code)) => code.to_string(),
                None => "cancelled".to_owned(),
            },
            milliseconds: self.began.elapsed().as_millis() as u64,
        };
        tracing::info!(outcome = %entry.outcome, decision = %entry.decision, "ended");
        if let Err(error) = services.audit.write(&entry) {
            services.main.announce(format!("Calls are missing from the audit log. {error}"));
        }
    }
}

pub(super) fn mask_fields(value: &mut Value, names: &[&str]) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(|item| mask_fields(item, names)),
        Value::Object(fields) => {
            for (name, field) in fields {
                if names.iter().any(|secret| secret.eq_ignore_ascii_case(name)) {
                    *field = MASK.into()
                } else {
                    mask_fields(field, names)
                }
            }
        }
        // The gate takes JSON in a string for the object that it spells.
        Value::String(text) if text.starts_with(['{', '[']) => {
            if let Ok(spelled) = serde_json::from_str(text) {
                *value = spelled;
                mask_fields(value, names);
            }
        }
        _ => {}
    }
}
