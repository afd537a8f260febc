use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Map, Value};

use super::call::Call;
use super::{IntoReply, send};
use crate::gate::{CommonArgs, Spec, Tool, ToolContext, ToolGroup, ToolOutput};
use crate::page::LOAD_TIMEOUT;
use crate::policy::Effect;
use crate::tools::report::report;
use crate::{Code, Result};

#[derive(Deserialize, JsonSchema)]
pub(crate) struct Cdp {
    #[schemars(title = "Such as Runtime.evaluate")]
    method: String,
    #[schemars(title = "The method's parameters")]
    params: Option<Map<String, Value>>,
}

impl Tool for Cdp {
    const SPEC: Spec = Spec {
        name: "browser_cdp",
        description: "Send a Chrome DevTools Protocol method. browser_status lists those that are translated.",
        effect: Effect::HighRisk,
        common_args: &[CommonArgs::Tab],
        positional_args: &["method", "params"],
        returns: "`value`, in the shape of Chrome's reply. See [CDP](cdp.md).",
        example: r#"{"method": "Page.getLayoutMetrics"}"#,
        group: ToolGroup::Developer,
        // A cookie's value.
        secret_args: &["value"],
        typed_args: &["params"],
        ..Spec::DEFAULT
    };

    async fn run(self, context: &ToolContext) -> Result<ToolOutput> {
        let tab = context.tabs().resolve()?;
        context.env().check_approved_document(tab)?;
        context.browser().tabs.lock().check_holds_no_login(tab)?;
        let params = Value::from(self.params.unwrap_or_default()).into_reply();
        let reply = send(&Call::new(context, &self.method, &params, Some(tab), None)?).await?;
        let value =
            serde_json::from_str(reply.get()).map_err(|_| Code::TooLarge.because("The reply is nested too deeply."))?;
        let output = ToolOutput::default().with_value(value);
        // The method may have closed the tab.
        Ok(report(context, &context.observe(tab, LOAD_TIMEOUT), output.clone()).unwrap_or(output))
    }
}
