use std::time::Duration;

use schemars::JsonSchema;
use serde::Deserialize;

use super::{ACTION_TIMEOUT, Handler, Shared, Spec};
use crate::Result;
use crate::engine::Viewport;
use crate::error::fail;
use crate::gate::Call;
use crate::limits::Effect;
use crate::output::Output;
use crate::page::{Action, Frame};

#[derive(Deserialize, JsonSchema)]
pub(super) struct SetViewport {
    #[schemars(range(min = 100, max = 8192))]
    width: Option<u32>,
    #[schemars(range(min = 100, max = 8192))]
    height: Option<u32>,
    /// 1 is normal
    #[schemars(range(min = 0.25, max = 5))]
    zoom: Option<f32>,
    #[serde(default)]
    reset: bool,
}

impl Handler for SetViewport {
    const SPEC: Spec = Spec {
        name: "browser_viewport",
        description: "Set the size of the viewport, or the tab's zoom.",
        effect: Effect::Browse,
        shared: &[Shared::Tab],
        words: &["width", "height"],
        returns: "`width`, `height`, `zoom` and `changes`. The size holds for every tab and starts at 1280×720; the zoom is one tab's. With no arguments it only reports.",
    };

    fn effect(&self) -> Effect {
        if self.reset || self.width.or(self.height).is_some() || self.zoom.is_some() {
            Effect::Browse
        } else {
            Effect::Read
        }
    }

    async fn run(self, call: &Call) -> Result<Output> {
        let page = call.page(ACTION_TIMEOUT).await?;
        let has_document = page.look(|tab| tab.url().is_some())?;
        let mut action = if has_document { Action::begin(page).await? } else { Action::resume(page)? };
        if has_document {
            action.arm(&Frame::TOP).await?;
        }
        let (viewport, zoom) = call.browser.update(|state| {
            if self.reset {
                state.emulated = None;
            }
            let now = state.viewport();
            if self.width.or(self.height).is_some() {
                state.emulated = Some(Viewport {
                    width: self.width.unwrap_or(now.width),
                    height: self.height.unwrap_or(now.height),
                    ..now
                });
            }
            let tab = state.tab_mut(action.page.tab)?;
            tab.zoom = self.zoom.unwrap_or(if self.reset { 1.0 } else { tab.zoom });
            let zoom = tab.zoom;
            state.sync_views();
            Ok::<_, crate::Error>((state.viewport(), zoom))
        })?;

        let output = Output::default()
            .with("width", viewport.width)
            .with("height", viewport.height)
            .with("zoom", (f64::from(zoom) * 1000.0).round() / 1000.0);
        if !has_document {
            return action.page.report(output);
        }
        action.note_carried_out();
        let outcome = async {
            loop {
                let seen = action.page.metrics().await?.viewport;
                if (seen.width - viewport.width as f32 / zoom).abs() <= 1.0
                    && (seen.height - viewport.height as f32 / zoom).abs() <= 1.0
                {
                    break;
                }
                if action.page.time_left() == Duration::ZERO {
                    fail!(Timeout, "The page still lays itself out at {}×{}. Try again.", seen.width, seen.height);
                }
                action.page.next_change().await?;
            }
            action.settle(&Frame::TOP, true).await
        };
        let outcome = outcome.await;
        action.finish(outcome.map(|()| output)).await
    }
}
