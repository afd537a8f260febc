//! A tool is one type. Its fields are its arguments, and it carries its spec and its handler.

use futures_util::future::BoxFuture;
use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::context::ToolContext;
use super::output::ToolOutput;
use super::schema::schema_of;
use super::spec::Spec;
use crate::policy::Effect;
use crate::{Code, Result};

pub(crate) trait Tool: DeserializeOwned + JsonSchema + Send + 'static {
    const SPEC: Spec;

    /// The effect of this very call, where that is less than the tool's.
    fn effect(&self) -> Effect {
        Self::SPEC.effect
    }

    fn run(self, context: &ToolContext) -> impl Future<Output = Result<ToolOutput>> + Send;
}

/// A [`Tool`] whose arguments have been read, without its type.
pub(super) trait ParsedCall: Send {
    fn effect(&self) -> Effect;
    fn run(self: Box<Self>, context: &ToolContext) -> BoxFuture<'_, Result<ToolOutput>>;
}

impl<T: Tool> ParsedCall for T {
    fn effect(&self) -> Effect {
        Tool::effect(self)
    }

    fn run(self: Box<Self>, context: &ToolContext) -> BoxFuture<'_, Result<ToolOutput>> {
        Box::pin(Tool::run(*self, context))
    }
}

/// A [`Tool`] as the list of tools holds it.
pub(crate) struct ToolDef {
    pub(super) spec: Spec,
    pub(super) schema: fn() -> Value,
    parse: fn(Value) -> serde_json::Result<Box<dyn ParsedCall>>,
}

impl ToolDef {
    pub const fn of<T: Tool>() -> Self {
        Self {
            spec: T::SPEC,
            schema: schema_of::<T>,
            parse: |arguments| Ok(Box::new(serde_json::from_value::<T>(arguments)?)),
        }
    }

    pub(super) fn parse(&self, arguments: Value) -> Result<Box<dyn ParsedCall>> {
        (self.parse)(arguments).map_err(|error| {
            Code::InvalidArgs.because(format!("The arguments of {} do not fit: {error}.", self.spec.name))
        })
    }
}
