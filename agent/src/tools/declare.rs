//! How a tool is declared: one type that holds its arguments, its effect and its handler.

use futures_util::future::BoxFuture;
use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value, json};

use crate::gate::Call;
use crate::limits::Effect;
use crate::output::Output;
use crate::{Code, Result};

/// What every surface needs to know about a tool.
pub struct Spec {
    pub name: &'static str,
    /// The first sentence also serves as the tool's line in an index.
    pub description: &'static str,
    /// The most that a call can do, short of activating a risky control.
    pub effect: Effect,
    pub shared: &'static [Shared],
    /// The arguments that a command line takes without a flag, in order. `target` is a ref,
    /// a selector or a text.
    pub words: &'static [&'static str],
    /// The result's fields beyond the common ones, for the reference.
    pub returns: &'static str,
}

/// Arguments that the gate handles for a tool.
#[derive(Clone, Copy, Eq, PartialEq)]
pub enum Shared {
    /// `tabId` and `timeoutMs`.
    Tab,
    /// `maxChars` and `cursor` are worth listing. Every tool accepts them.
    Paging,
    /// The tool gives `cursor` a meaning of its own.
    OwnCursor,
    /// `path`: the bulk of the result goes to a file, within `--files`.
    OutputPath,
}

pub(crate) trait Handler: DeserializeOwned + JsonSchema + Send + 'static {
    const SPEC: Spec;

    /// The effect of this very call, where that is less than the tool's.
    fn effect(&self) -> Effect {
        Self::SPEC.effect
    }

    /// The tool authorizes its own deed, once it has found what the question should name.
    const ASKS_FOR_ITSELF: bool = false;

    fn run(self, call: &Call) -> impl Future<Output = Result<Output>> + Send;
}

/// A call whose arguments have been read.
pub(crate) trait Prepared: Send {
    fn effect(&self) -> Effect;
    fn asks_for_itself(&self) -> bool;
    fn run(self: Box<Self>, call: &Call) -> BoxFuture<'_, Result<Output>>;
}

impl<T: Handler> Prepared for T {
    fn effect(&self) -> Effect {
        Handler::effect(self)
    }

    fn asks_for_itself(&self) -> bool {
        T::ASKS_FOR_ITSELF
    }

    fn run(self: Box<Self>, call: &Call) -> BoxFuture<'_, Result<Output>> {
        Box::pin(Handler::run(*self, call))
    }
}

pub struct Tool {
    pub spec: Spec,
    own_schema: fn() -> Value,
    parse: fn(Value) -> serde_json::Result<Box<dyn Prepared>>,
}

impl Tool {
    pub(super) const fn of<T: Handler>() -> Self {
        Self {
            spec: T::SPEC,
            own_schema: schema_of::<T>,
            parse: |arguments| Ok(Box::new(serde_json::from_value::<T>(arguments)?)),
        }
    }

    pub(crate) fn prepare(&self, arguments: Value) -> Result<Box<dyn Prepared>> {
        (self.parse)(arguments).map_err(|error| {
            Code::InvalidArgs.because(format!("The arguments of {} do not fit: {error}.", self.spec.name))
        })
    }

    pub(super) fn schema(&self) -> Value {
        let mut schema = (self.own_schema)();
        for shared in self.spec.shared {
            shared.add_to(&mut schema);
        }
        schema
    }
}

impl Shared {
    pub(super) fn add_to(self, schema: &mut Value) {
        let properties = &mut schema["properties"];
        match self {
            Self::Tab => {
                properties["tabId"] = json!({"type": "integer"});
                properties["timeoutMs"] = json!({"type": "integer", "minimum": 0, "maximum": 600_000});
            }
            Self::Paging | Self::OwnCursor => {
                properties["maxChars"] = json!({"type": "integer", "minimum": 1});
                properties["cursor"] = json!({"type": "string", "description": "An earlier result's `next`"});
            }
            Self::OutputPath => {
                properties["path"] = json!({"type": "string", "description": "Write the result to this file instead"})
            }
        }
    }
}

fn schema_of<T: JsonSchema>() -> Value {
    let settings = schemars::generate::SchemaSettings::draft07().with(|settings| settings.inline_subschemas = true);
    let mut schema = settings.into_generator().into_root_schema_for::<T>().to_value();
    if let Value::Object(root) = &mut schema {
        root.shift_remove("description");
        root.entry("properties").or_insert_with(|| json!({}));
        simplify(root);
    }
    schema
}

/// Leaves the plain subset of JSON Schema that every model provider accepts, in few characters.
fn simplify(schema: &mut Map<String, Value>) {
    schema.retain(|keyword, value| match keyword.as_str() {
        "$schema" | "title" | "format" | "additionalProperties" => false,
        "default" => !matches!(value, Value::Null | Value::Bool(false)) && *value != json!([]),
        _ => true,
    });
    if let Some(Value::Array(kinds)) = schema.get_mut("type") {
        kinds.retain(|kind| kind != "null");
        if let [kind] = kinds.as_slice() {
            schema["type"] = kind.clone();
        }
    }
    if let Some(Value::Array(choices)) = schema.get_mut("enum") {
        choices.retain(|choice| !choice.is_null());
    }
    if let Some(Value::Object(items)) = schema.get_mut("items") {
        simplify(items);
    }
    if let Some(Value::Object(properties)) = schema.get_mut("properties") {
        properties.values_mut().filter_map(Value::as_object_mut).for_each(simplify);
    }
}
