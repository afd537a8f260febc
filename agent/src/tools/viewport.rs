use std::time::Duration;

use schemars::JsonSchema;
use serde::Deserialize;

use super::devices::{self, DEVICES, Device};
use super::{ACTION_TIMEOUT, Handler, Shared, Spec};
use crate::Result;
use crate::browser::Conditions;
use crate::engine::Viewport;
use crate::error::fail;
use crate::gate::Call;
use crate::limits::Effect;
use crate::output::Output;
use crate::page::{Action, Frame};

/// What the renderer can draw, in device pixels.
const MAX_SIDE: f32 = 8192.0;

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub(super) struct SetViewport {
    #[schemars(range(min = 100, max = 8192))]
    width: Option<u32>,
    #[schemars(range(min = 100, max = 8192))]
    height: Option<u32>,
    /// 1 is normal
    #[schemars(range(min = 0.25, max = 5))]
    zoom: Option<f32>,
    /// Device pixels to one CSS pixel
    #[schemars(range(min = 0.5, max = 4))]
    scale: Option<f32>,
    #[schemars(schema_with = "devices::schema")]
    #[serde(default)]
    device: Option<String>,
    landscape: Option<bool>,
    color_scheme: Option<Scheme>,
    /// Added to every page
    css: Option<String>,
    #[serde(default)]
    reset: bool,
}

#[derive(Clone, Copy, Deserialize, JsonSchema, PartialEq)]
#[serde(rename_all = "lowercase")]
enum Scheme {
    Light,
    Dark,
    Auto,
}

impl Handler for SetViewport {
    const SPEC: Spec = Spec {
        name: "browser_viewport",
        description: "Set the viewport's size or zoom, or emulate a device, a colour scheme or extra CSS.",
        effect: Effect::Browse,
        shared: &[Shared::Tab],
        words: &["width", "height"],
        returns: "`width`, `height`, `scale`, `zoom`, `device`, `colorScheme` and `changes`. The zoom is one tab's; the rest holds for the instance, and starts at 1280×720. A device sets the size, the pixel ratio and the user agent, which a site sees from its next load; input stays a mouse's, and `<meta name=viewport>` is not applied. An empty `css` removes it. With no arguments it only reports.",
    };

    fn effect(&self) -> Effect {
        if self.reset || self.is_resizing() || self.zoom.is_some() || self.color_scheme.is_some() || self.css.is_some()
        {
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
        let device = DEVICES.iter().find(|device| self.device.as_deref() == Some(device.name));
        let size = self.size_from(device.map_or_else(
            || {
                let state = call.browser.state();
                if self.reset { state.window } else { state.viewport() }
            },
            |device| device.viewport,
        ))?;
        let (device_name, dark) =
            call.browser.change_conditions(|conditions| Ok(self.emulate(device, conditions))).await?;
        let (viewport, zoom, is_dark) = call.browser.update(|state| {
            if self.reset || self.is_resizing() {
                state.emulated = self.is_resizing().then_some(size);
            }
            let tab = state.tab_mut(action.page.tab)?;
            tab.zoom = self.zoom.unwrap_or(if self.reset { 1.0 } else { tab.zoom });
            let zoom = tab.zoom;
            state.sync_views();
            Ok::<_, crate::Error>((state.viewport(), zoom, dark.unwrap_or(state.dark)))
        })?;

        let output = Output::default()
            .with("width", viewport.width)
            .with("height", viewport.height)
            .with("scale", viewport.scale)
            .with("zoom", (f64::from(zoom) * 1000.0).round() / 1000.0)
            .with("device", device_name)
            .with("colorScheme", if is_dark { "dark" } else { "light" });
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

impl SetViewport {
    fn is_resizing(&self) -> bool {
        self.width.or(self.height).is_some()
            || self.scale.is_some()
            || self.device.is_some()
            || self.landscape.is_some()
    }

    fn size_from(&self, base: Viewport) -> Result<Viewport> {
        let (width, height, scale) =
            (self.width.unwrap_or(base.width), self.height.unwrap_or(base.height), self.scale.unwrap_or(base.scale));
        if width.max(height) as f32 * scale > MAX_SIDE {
            fail!(
                InvalidArgs,
                "{width}×{height} at a scale of {scale} is over {MAX_SIDE} device pixels a side. Give a smaller size or \"scale\"."
            );
        }
        let turns = self.landscape.is_some_and(|landscape| landscape != (width > height));
        Ok(if turns { Viewport { width: height, height: width, scale } } else { Viewport { width, height, scale } })
    }

    /// Gives the device and the scheme that then hold.
    fn emulate(
        &self,
        device: Option<&'static Device>,
        conditions: &mut Conditions,
    ) -> (Option<&'static str>, Option<bool>) {
        if self.reset {
            (conditions.css, conditions.dark) = (String::new(), None);
        }
        if self.reset || device.is_some() {
            conditions.device = device.map(|device| device.name);
            conditions.policy.user_agent = device.and_then(|device| device.user_agent).map(str::to_owned);
            conditions.has_touch = conditions.policy.user_agent.is_some();
        }
        if let Some(scheme) = self.color_scheme {
            conditions.dark = (scheme != Scheme::Auto).then_some(scheme == Scheme::Dark);
        }
        if let Some(css) = &self.css {
            css.trim().clone_into(&mut conditions.css);
        }
        (conditions.device, conditions.dark)
    }
}
