use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;

use super::{Handler, READ_TIMEOUT, Shared, Spec};
use crate::Result;
use crate::gate::Call;
use crate::limits::Effect;
use crate::output::Output;
use crate::secrets::findings;

#[derive(Deserialize, JsonSchema)]
pub(super) struct CheckInjection {
    text: Option<String>,
}

impl Handler for CheckInjection {
    const SPEC: Spec = Spec {
        name: "browser_check_injection",
        description: "Look for text that tries to instruct you, in the page (hidden text too) or in `text`.",
        effect: Effect::Read,
        shared: &[Shared::Tab],
        words: &["text"],
        returns: "`suspicious`, and `findings`: each `kind` and an `excerpt`. It knows phrases in English, Korean and Chinese. A clean result proves nothing.",
    };

    async fn run(self, call: &Call) -> Result<Output> {
        let judge = |text: &str| {
            // Before it is put into lower case, where a secret would no longer be known.
            let found = findings(&call.commons().secrets.for_results().text(text));
            Output::default().with("suspicious", !found.is_empty()).with("findings", found)
        };
        if let Some(text) = self.text {
            return Ok(judge(&text));
        }
        let page = call.page(READ_TIMEOUT).await?;
        let texts = page.ask_every_frame::<String>("allText", json!({})).await?;
        page.report(judge(&texts.into_iter().map(|(_, text)| text.value + " | ").collect::<String>()))
    }
}
