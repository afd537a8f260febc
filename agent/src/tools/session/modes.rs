use schemars::JsonSchema;
use serde::Deserialize;

use crate::Result;
use crate::gate::{Spec, Tool, ToolContext, ToolGroup, ToolOutput};
use crate::policy::{ApprovalRequest, Effect, Mode};

#[derive(Deserialize, JsonSchema)]
pub(crate) struct GetMode {}

impl Tool for GetMode {
    const SPEC: Spec = Spec {
        name: "browser_get_mode",
        description: "Show your mode.",
        effect: Effect::Read,
        returns: "`mode`, and `ceiling`: the highest that needs no approval.",
        group: ToolGroup::Session,
        ..Spec::DEFAULT
    };

    async fn run(self, context: &ToolContext) -> Result<ToolOutput> {
        Ok(ToolOutput::default()
            .with_meta("mode", context.client().mode())
            .with_meta("ceiling", context.client().ceiling()))
    }
}

#[derive(Deserialize, JsonSchema)]
pub(crate) struct SetMode {
    #[schemars(title = "The mode to change to")]
    mode: Mode,
}

impl Tool for SetMode {
    const SPEC: Spec = Spec {
        name: "browser_set_mode",
        description: "Change your mode. ask only reads; assist asks before acting; agent asks before risks; auto \
                      never asks.",
        effect: Effect::Browse,
        positional_args: &["mode"],
        returns: "`mode` and `ceiling`. It holds for this client alone. At or below the mode that the person chose it \
                  is free, in any mode; above that, it asks.",
        example: r#"{"mode": "ask"}"#,
        group: ToolGroup::Session,
        ..Spec::DEFAULT
    };

    fn effect(&self) -> Effect {
        Effect::Read
    }

    async fn run(self, context: &ToolContext) -> Result<ToolOutput> {
        if self.mode > context.client().ceiling().max(context.client().mode()) {
            context.approvals().ask(ApprovalRequest::once(format!("go up to {} mode", self.mode))).await?;
        }
        context.client().set_mode(self.mode);
        GetMode {}.run(context).await
    }
}
