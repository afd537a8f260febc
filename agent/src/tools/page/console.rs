use schemars::JsonSchema;
use serde::Deserialize;

use crate::base::text::quote;
use crate::engine::Level;
use crate::gate::{CommonArgs, Spec, Tool, ToolContext, ToolGroup, ToolOutput};
use crate::policy::Effect;
use crate::tabs::ConsoleMessage;
use crate::tools::ACTION_TIMEOUT;
use crate::tools::report::report;
use crate::{Code, Result};

/// What the rest of the result may take.
const HEADING_CHARS: usize = 1000;

#[derive(Deserialize, JsonSchema)]
pub(crate) struct Console {
    /// The least serious to include
    level: Option<Level>,
}

impl Tool for Console {
    const SPEC: Spec = Spec {
        name: "browser_console",
        description: "Read the tab's console messages and uncaught errors.",
        effect: Effect::Read,
        common_args: &[CommonArgs::Tab, CommonArgs::OwnCursor],
        positional_args: &["level"],
        returns: "`messages`, oldest first: each `level`, `text`, and a `count` if it was repeated. Pass back \
                  `cursor` later to get only newer ones. A tab keeps its last 1,000, of up to 2,000 characters.",
        example: r#"{"level": "error"}"#,
        group: ToolGroup::Developer,
        ..Spec::DEFAULT
    };

    async fn run(self, context: &ToolContext) -> Result<ToolOutput> {
        let after = context.cursor().map_or(Ok(0), |cursor| {
            cursor.parse().map_err(|_| {
                Code::InvalidArgs.because(format!("The cursor {} is not one that browser_console gave.", quote(cursor)))
            })
        })?;
        let page = context.observe(context.tabs().resolve()?, ACTION_TIMEOUT);
        let output = page.with_tab(|tab| {
            let mut wanted = tab
                .console
                .after(after)
                .filter(|message| self.level.is_none_or(|level| message.level >= level))
                .peekable();
            let mut room = context.max_chars().saturating_sub(HEADING_CHARS + tab.navigation.address().len().min(2000));
            let mut messages: Vec<&ConsoleMessage> = Vec::new();
            while let Some(message) = wanted.next_if(|message| messages.is_empty() || size(message) <= room) {
                room = room.saturating_sub(size(message));
                messages.push(message);
            }

            let mut output = ToolOutput::default().with("messages", &messages);
            output = match (messages.last(), wanted.peek()) {
                (Some(last), Some(_)) => output.with_next(last.number.to_string()),
                _ => output.with_meta("cursor", tab.console.latest().to_string()),
            };
            if let lost @ 1.. = tab.console.lost_after(after) {
                output.warn(format!("{lost} earlier messages are no longer kept."));
            }
            output
        })?;
        report(context, &page, output)
    }
}

fn size(message: &ConsoleMessage) -> usize {
    serde_json::to_string(message).map_or(0, |json| json.chars().count() + 1)
}
