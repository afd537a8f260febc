use schemars::JsonSchema;
use serde::Deserialize;

use super::capabilities::Probe;
use super::instance::list_instances;
use crate::Result;
use crate::gate::{Spec, Tool, ToolContext, ToolGroup, ToolOutput};
use crate::policy::Effect;
use crate::tools::cdp::cdp_methods;
use crate::tools::navigation::tabs::list_tabs;

#[derive(Deserialize, JsonSchema)]
pub(crate) struct Status {}

impl Tool for Status {
    const SPEC: Spec = Spec {
        name: "browser_status",
        description: "Show the mode, the limits, the tabs and what this browser can do.",
        effect: Effect::Read,
        returns: "`version`, `engine`, `mode`, `vault`, `window`, `allowedOrigins`, `files`, `notices`, `tabs`, \
                  `instance`, `instances`, `cdpMethods`, and `capabilities`: each `name`, whether it `works` here, \
                  and its `route`.",
        group: ToolGroup::Session,
        needs_instance: false,
        ..Spec::DEFAULT
    };

    async fn run(self, context: &ToolContext) -> Result<ToolOutput> {
        let (client, main) = (context.client(), &context.services().main);
        let probe = Probe::run(context).await;
        let output = ToolOutput::default()
            .with_meta("version", crate::VERSION)
            .with_meta("engine", crate::ENGINE)
            .with_meta("mode", client.mode())
            .with_meta("vault", if probe.is_vault_unlocked() { "unlocked" } else { "locked" })
            .with_meta("window", main.has_window())
            .with_meta("instance", client.session().instance())
            .with_meta("allowedOrigins", main.config.origins.to_string())
            .with_meta("files", client.folders())
            .with_meta("capabilities", probe.capabilities(context))
            .with_meta("cdpMethods", cdp_methods().collect::<Vec<_>>().join(" "))
            .with("tabs", list_tabs(context))
            .with("instances", list_instances(context));
        let notices = main.supervision.lock().notices().to_vec();
        Ok(if notices.is_empty() { output } else { output.with_meta("notices", notices) })
    }
}
