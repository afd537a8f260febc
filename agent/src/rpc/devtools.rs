//! The structures in the operations of the DevTools protocol.

use schemars::JsonSchema;
use serde::Serialize;

/// A method of the DevTools protocol, for a document to carry out.
#[derive(Clone, JsonSchema, Serialize)]
pub(crate) struct ProtocolCall {
    pub method: String,
    /// JSON, which the browser passes on unread.
    pub params: String,
    /// The name of the world that code runs in, or nothing for the page's own.
    pub world: String,
    pub session: Option<u64>,
    pub place: DocumentPlace,
}

/// Where a document stands among its tab's.
#[derive(Clone, JsonSchema, Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct DocumentPlace {
    pub first_node_id: u64,
    pub frame_id: String,
    pub top_frame_id: String,
}

/// What a tab's debugging sessions have asked of its documents.
#[derive(Clone, JsonSchema, Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct DocumentSettings {
    pub sessions: Vec<u64>,
    /// Only for a document that has just begun.
    pub scripts: Option<Vec<EarlyScript>>,
    pub bindings: Vec<Binding>,
    /// What `navigator` gives in place of its own values.
    pub navigator: serde_json::Map<String, serde_json::Value>,
    pub position: Option<Position>,
    pub engine: EngineOptions,
    pub intercepts_file_choosers: bool,
}

/// A place on Earth, in degrees, and how many metres it may be off.
#[derive(Clone, Copy, JsonSchema, Serialize)]
pub(crate) struct Position {
    pub latitude: f64,
    pub longitude: f64,
    pub accuracy: f64,
}

#[derive(Clone, JsonSchema, Serialize)]
pub(crate) struct EarlyScript {
    pub source: String,
    pub world: String,
}

#[derive(Clone, JsonSchema, PartialEq, Serialize)]
pub(crate) struct Binding {
    pub name: String,
    pub world: String,
}

/// The `InspectOptions` of the `inspector` patch.
#[derive(Clone, Default, JsonSchema, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct EngineOptions {
    pub bypasses_policy: bool,
    pub disables_scripts: bool,
    pub is_printing: bool,
    pub reduces_motion: bool,
    pub adds_contrast: bool,
    pub forces_colors: bool,
    pub locale: String,
    pub time_zone: String,
}
