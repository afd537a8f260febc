use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;

use crate::Result;
use crate::gate::{Spec, Tool, ToolContext, ToolGroup, ToolOutput};
use crate::policy::Effect;

#[derive(Deserialize, JsonSchema)]
pub(crate) struct ListLogins {}

impl Tool for ListLogins {
    const SPEC: Spec = Spec {
        name: "credential_list",
        description: "List the saved logins, without their secrets.",
        effect: Effect::Read,
        returns: "`credentials`: each `domain` and `username`, and `oneTimeCode` if it has a key for those.",
        group: ToolGroup::Logins,
        ..Spec::DEFAULT
    };

    async fn run(self, context: &ToolContext) -> Result<ToolOutput> {
        let contents = context.secrets().with_vault(|vault| vault.contents()).await?;
        let rows = contents.logins.iter().map(|login| {
            let mut row = json!({"domain": login.site, "username": login.username});
            if login.totp.is_some() {
                row["oneTimeCode"] = true.into();
            }
            row
        });
        Ok(ToolOutput::default().with_meta("credentials", rows.collect::<Vec<_>>()))
    }
}
