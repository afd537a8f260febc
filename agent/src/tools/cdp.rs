use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Map, Value};

use super::{Handler, LOAD_TIMEOUT, Shared, Spec};
use crate::Result;
use crate::gate::Call;
use crate::limits::Effect;
use crate::output::Output;
use crate::page::Page;

#[derive(Deserialize, JsonSchema)]
pub(super) struct Cdp {
    method: String,
    params: Option<Map<String, Value>>,
}

impl Handler for Cdp {
    const SPEC: Spec = Spec {
        name: "browser_cdp",
        description: "Send a Chrome DevTools Protocol method. browser_status lists those that are translated.",
        effect: Effect::HighRisk,
        shared: &[Shared::Tab],
        words: &["method", "params"],
        returns: "`value`, in the shape of Chrome's reply. See [CDP](cdp.md).",
    };

    async fn run(self, call: &Call) -> Result<Output> {
        let tab = call.tab()?;
        call.check_approved_page(tab)?;
        call.browser.state().check_holds_no_login(tab)?;
        let output = Output::default()
            .with("value", crate::cdp::send(call, tab, &self.method, self.params.unwrap_or_default().into()).await?);
        // The method may have closed the tab.
        Ok(Page::watch(call, tab, LOAD_TIMEOUT).report(output.clone()).unwrap_or(output))
    }
}
