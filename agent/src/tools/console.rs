use schemars::JsonSchema;
use serde::Deserialize;

use super::{ACTION_TIMEOUT, Handler, Shared, Spec};
use crate::browser::Message;
use crate::engine::Level;
use crate::gate::Call;
use crate::limits::Effect;
use crate::output::Output;
use crate::page::Page;
use crate::text::quote;
use crate::{Code, Result};

/// What the rest of the result may take.
const HEADING_CHARS: usize = 1000;

#[derive(Deserialize, JsonSchema)]
pub(super) struct Console {
    /// The least serious to include
    level: Option<Level>,
}

impl Handler for Console {
    const SPEC: Spec = Spec {
        name: "browser_console",
        description: "Read the tab's console messages and uncaught errors.",
        effect: Effect::Read,
        shared: &[Shared::Tab, Shared::OwnCursor],
        words: &["level"],
        returns: "`messages`, oldest first: each `level`, `text`, and a `count` if it was repeated. Pass back `cursor` later to get only newer ones. A tab keeps its last 1,000, of up to 2,000 characters.",
    };

    async fn run(self, call: &Call) -> Result<Output> {
        let after = call.cursor().map_or(Ok(0), |cursor| {
            cursor.parse().map_err(|_| {
                Code::InvalidArgs.because(format!("The cursor {} is not one that browser_console gave.", quote(cursor)))
            })
        })?;
        let page = Page::watch(call, call.tab()?, ACTION_TIMEOUT);
        let output = page.look(|tab| {
            let mut wanted = tab
                .console
                .after(after)
                .filter(|message| self.level.is_none_or(|level| message.level >= level))
                .peekable();
            let mut room = call.max_chars().saturating_sub(HEADING_CHARS + tab.address().len().min(2000));
            let mut messages: Vec<&Message> = Vec::new();
            while let Some(message) = wanted.next_if(|message| messages.is_empty() || size(message) <= room) {
                room = room.saturating_sub(size(message));
                messages.push(message);
            }

            let mut output = Output::default().with("messages", &messages);
            match messages.last().filter(|_| wanted.peek().is_some()) {
                Some(last) => output = output.with("truncated", true).with("next", last.number.to_string()),
                None => output.set("cursor", tab.console.latest().to_string()),
            }
            if let lost @ 1.. = tab.console.lost_after(after) {
                output.warn(format!("{lost} earlier messages are no longer kept."));
            }
            output
        })?;
        page.report(output)
    }
}

fn size(message: &Message) -> usize {
    serde_json::to_string(message).map_or(0, |json| json.chars().count() + 1)
}
