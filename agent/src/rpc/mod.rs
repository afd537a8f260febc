//! The operations that the page script offers, as types.
//!
//! Rust checks its side against [`ops`]. A test writes the same table to `assets/page/protocol.d.ts`,
//! against which `tsc` checks the script's side.

mod devtools;
pub(crate) mod ops;
mod types;
#[cfg(test)]
mod typescript;

pub(crate) use devtools::{
    Binding, DocumentPlace, DocumentSettings, EarlyScript, EngineOptions, Position, ProtocolCall,
};
use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
pub use types::FindInPageResult;
pub(crate) use types::{
    Actionability, Asset, Caret, ElementIdentity, FieldInfo, FieldKind, FindResult, Focus, FoundElement, LoginFields,
    LoginFill, Metrics, PageRows, PressVerdict, Query, RowMode, ScrollPosition, SearchOutcome, SearchResult, Settled,
    SliderInfo, TextBlock, TypedLogin,
};

use crate::engine::PageScript;
use crate::{Code, Error};

/// One operation, with its arguments as fields.
pub(crate) trait Op: Serialize + Sync {
    const NAME: &'static str;
    type Reply: DeserializeOwned;
}

/// An operation on a whole document.
pub(crate) trait DocumentOp: Op {}

/// An operation on one element.
pub(crate) trait ElementOp: Op {}

/// An element, by the id of its document and the handle that the document gave it.
#[derive(Clone, Copy, Serialize)]
pub(crate) struct Handle {
    pub document: u64,
    pub id: u32,
}

/// An operation's result, and the document that gave it.
pub(crate) struct OpReply<T> {
    pub document: u64,
    pub value: T,
}

/// Why an operation gave no result.
pub(crate) enum OpError {
    DocumentReplaced,
    /// The element has left the page or has become another. This says which.
    StaleElement(String),
    Failed(Error),
}

/// The texts of the page that an operation's answer depends on.
#[derive(Default, Deserialize)]
pub(crate) struct Evidence {
    pub texts: Vec<String>,
    /// Those of fields.
    pub values: Vec<String>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Arguments<'a, O> {
    #[serde(flatten)]
    op: &'a O,
    #[serde(flatten)]
    element: Option<Handle>,
    wants_evidence: bool,
}

/// The JavaScript expression that runs `op`. `code` is a function for an operation that takes one.
pub(crate) fn op_source<O: Op>(script: &PageScript, op: &O, element: Option<Handle>, code: Option<&str>) -> String {
    script.call(O::NAME, &json!(Arguments { op, element, wants_evidence: false }), code.unwrap_or("null"))
}

/// As [`op_source`], for a reply that also has [`Evidence`].
pub(crate) fn op_source_with_evidence<O: Op>(script: &PageScript, op: &O, element: Option<Handle>) -> String {
    script.call(O::NAME, &json!(Arguments { op, element, wants_evidence: true }), "null")
}

pub(crate) fn decode_evidence(reply: &Value) -> Evidence {
    #[derive(Default, Deserialize)]
    struct Envelope {
        evidence: Evidence,
    }
    serde_json::from_str::<Envelope>(reply.as_str().unwrap_or_default()).unwrap_or_default().evidence
}

/// Reads what the script's entry point returned.
pub(crate) fn decode_reply<T: DeserializeOwned>(reply: &Value) -> Result<OpReply<T>, OpError> {
    #[derive(Deserialize)]
    struct Envelope {
        document: u64,
        value: Value,
        error: Option<ScriptFailure>,
    }
    let garbled = |error: serde_json::Error| {
        let advice = "Try browser_read with mode \"tree\", or a screenshot.";
        OpError::Failed(
            Code::ScriptError
                .because(format!("The browser's own script gave no answer that it can read ({error}). {advice}")),
        )
    };
    let Envelope { document, value, error } =
        serde_json::from_str(reply.as_str().unwrap_or_default()).map_err(garbled)?;
    match error {
        Some(failure) => Err(failure.into()),
        None => Ok(OpReply { document, value: T::deserialize(value).map_err(garbled)? }),
    }
}

#[derive(Deserialize)]
struct ScriptFailure {
    code: FailureCode,
    message: String,
}

/// The ways in which an operation can fail.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum FailureCode {
    DocumentReplaced,
    StaleElement,
    /// The caller's code, or the page's, threw. The message is theirs.
    Threw,
    InvalidArgs,
    NotFound,
    Ambiguous,
    NotActionable,
    ValueRejected,
    ScriptError,
    TooLarge,
    Denied,
}

impl From<ScriptFailure> for OpError {
    fn from(ScriptFailure { code, message }: ScriptFailure) -> Self {
        let code = match code {
            FailureCode::DocumentReplaced => return Self::DocumentReplaced,
            FailureCode::StaleElement => return Self::StaleElement(message),
            FailureCode::Threw => return Self::Failed(Code::ScriptError.because("").with_page_data(message)),
            FailureCode::InvalidArgs => Code::InvalidArgs,
            FailureCode::NotFound => Code::NotFound,
            FailureCode::Ambiguous => Code::Ambiguous,
            FailureCode::NotActionable => Code::NotActionable,
            FailureCode::ValueRejected => Code::ValueRejected,
            FailureCode::ScriptError => Code::ScriptError,
            FailureCode::TooLarge => Code::TooLarge,
            FailureCode::Denied => Code::Denied,
        };
        Self::Failed(code.because(message))
    }
}
