use schemars::JsonSchema;
use serde::Deserialize;

use super::{Handler, Spec};
use crate::Result;
use crate::gate::{Call, Deed};
use crate::limits::{Effect, Mode};
use crate::output::Output;

#[derive(Deserialize, JsonSchema)]
pub(super) struct GetMode {}

impl Handler for GetMode {
    const SPEC: Spec = Spec {
        name: "browser_get_mode",
        description: "Show your mode.",
        effect: Effect::Read,
        shared: &[],
        words: &[],
        returns: "`mode`, and `ceiling`: the highest that needs no approval.",
    };

    async fn run(self, call: &Call) -> Result<Output> {
        Ok(Output::default().with("mode", call.client.mode()).with("ceiling", call.client.ceiling()))
    }
}

#[derive(Deserialize, JsonSchema)]
pub(super) struct SetMode {
    mode: Mode,
}

impl Handler for SetMode {
    const SPEC: Spec = Spec {
        name: "browser_set_mode",
        description: "Change your mode. ask only reads; assist asks before acting; agent asks before risks; auto never asks.",
        effect: Effect::Browse,
        shared: &[],
        words: &["mode"],
        returns: "`mode` and `ceiling`. It holds for this client alone. At or below the mode that the person chose it is free, in any mode; above that, it asks.",
    };

    fn effect(&self) -> Effect {
        Effect::Read
    }

    async fn run(self, call: &Call) -> Result<Output> {
        if self.mode > call.client.ceiling().max(call.client.mode()) {
            call.ask(Deed {
                effect: Effect::HighRisk,
                what: format!("go up to {} mode", self.mode),
                origin: None,
                kind: None,
            })
            .await?;
        }
        call.client.set_mode(self.mode);
        GetMode {}.run(call).await
    }
}
