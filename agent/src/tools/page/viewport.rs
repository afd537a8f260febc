use std::time::Duration;

use schemars::JsonSchema;
use serde::Deserialize;

use super::devices;
use super::devices::{DEVICES, Device};
use crate::Result;
use crate::base::error::fail;
use crate::base::text::quote;
use crate::engine::Viewport;
use crate::gate::{CommonArgs, Replay, Spec, Tool, ToolContext, ToolGroup, ToolOutput};
use crate::page::Action;
use crate::policy::{ApprovalRequest, Authorizer, Effect};
use crate::tabs::{Frame, Overrides};
use crate::tools::ACTION_TIMEOUT;
use crate::tools::report::{finish, report};

/// What the renderer can draw, in device pixels.
pub(crate) const MAX_SIDE: f32 = 8192.0;

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub(crate) struct SetViewport {
    #[schemars(range(min = 100, max = 8192))]
    #[schemars(title = "In CSS pixels")]
    width: Option<u32>,
    #[schemars(range(min = 100, max = 8192))]
    #[schemars(title = "In CSS pixels")]
    height: Option<u32>,
    /// 1 is normal
    #[schemars(range(min = 0.25, max = 5))]
    zoom: Option<f32>,
    /// Device pixels to one CSS pixel
    #[schemars(range(min = 0.5, max = 4))]
    scale: Option<f32>,
    #[schemars(schema_with = "devices::schema")]
    #[serde(default)]
    #[schemars(title = "Take this device's size, pixel ratio and user agent")]
    device: Option<String>,
    #[schemars(title = "Make the width the longer side, or with false the shorter")]
    landscape: Option<bool>,
    #[schemars(title = "What pages are told that the user prefers")]
    color_scheme: Option<Scheme>,
    /// Added to every page
    css: Option<String>,
    #[serde(default)]
    #[schemars(title = "Undo everything that this tool has set")]
    reset: bool,
}

#[derive(Clone, Copy, Deserialize, JsonSchema, PartialEq)]
#[serde(rename_all = "lowercase")]
enum Scheme {
    Light,
    Dark,
    Auto,
}

impl Tool for SetViewport {
    const SPEC: Spec = Spec {
        name: "browser_viewport",
        description: "Set the viewport's size or zoom, or emulate a device, a colour scheme or extra CSS.",
        effect: Effect::Browse,
        common_args: &[CommonArgs::Tab],
        positional_args: &["width", "height"],
        returns: "`width`, `height`, `scale`, `zoom`, `device`, `colorScheme` and `changes`. The zoom is one tab's; \
                  the rest holds for the instance, and starts at 1280×720. A device sets the size, the pixel ratio \
                  and the user agent, which a site sees from its next load; input stays a mouse's, and `<meta \
                  name=viewport>` is not applied. An empty `css` removes it. With no arguments it only reports.",
        example: r#"{"device": "iphone", "colorScheme": "dark"}"#,
        group: ToolGroup::Developer,
        site_grant: true,
        replay: Replay::Action,
        empty_text_args: &["css"],
        ..Spec::DEFAULT
    };

    fn effect(&self) -> Effect {
        if self.reset || self.is_resizing() || self.zoom.is_some() || self.color_scheme.is_some() || self.css.is_some()
        {
            Effect::Browse
        } else {
            Effect::Read
        }
    }

    async fn run(self, context: &ToolContext) -> Result<ToolOutput> {
        if let Some(css) = self.css.as_deref().filter(|css| !css.trim().is_empty()) {
            // It can hide a warning, or read attributes out by selector, in the user's own tabs too.
            context
                .approvals()
                .authorize(ApprovalRequest::once(format!("add CSS to every page: {}", quote(css))))
                .await?;
        }
        let page = context.page(ACTION_TIMEOUT).await?;
        let has_document = page.with_tab(|tab| tab.navigation.url().is_some())?;
        let mut action = if has_document { Action::begin(page).await? } else { Action::resume(page)? };
        if has_document {
            action.start_tracking(&Frame::TOP).await?;
        }
        let device = DEVICES.iter().find(|device| self.device.as_deref() == Some(device.name));
        let base = match device {
            Some(device) => device.viewport,
            None if self.reset => context.browser().tabs.lock().page_area(),
            None => context.browser().tabs.lock().viewport(),
        };
        let size = self.size_from(base)?;
        let device_name = context.browser().change_overrides(|overrides| Ok(self.emulate(device, overrides))).await?;
        let (viewport, zoom, is_dark) = context.browser().tabs.update(|tabs| {
            if self.reset || self.is_resizing() {
                tabs.emulate(self.is_resizing().then_some(size));
            }
            let presentation = &mut tabs.get_mut(action.page.tab)?.presentation;
            presentation.emulated_zoom = self.zoom.or(presentation.emulated_zoom.filter(|_| !self.reset));
            tabs.sync_views();
            let zoom = tabs.get(action.page.tab)?.presentation.zoom();
            Ok::<_, crate::Error>((tabs.viewport(), zoom, tabs.is_dark()))
        })?;

        let output = ToolOutput::default()
            .with_meta("width", viewport.width)
            .with_meta("height", viewport.height)
            .with_meta("scale", viewport.scale)
            .with_meta("zoom", (f64::from(zoom) * 1000.0).round() / 1000.0)
            .with_meta("device", device_name)
            .with_meta("colorScheme", if is_dark { "dark" } else { "light" });
        if !has_document {
            return report(context, &action.page, output);
        }
        action.mark_dispatched();
        let outcome = async {
            loop {
                let seen = action.page.metrics().await?.viewport().size;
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
        finish(context, action, outcome.map(|()| output)).await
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
                "{width}×{height} at a scale of {scale} is over {MAX_SIDE} device pixels a side. Give a smaller size \
                 or \"scale\"."
            );
        }
        let turns = self.landscape.is_some_and(|landscape| landscape != (width > height));
        Ok(if turns { Viewport { width: height, height: width, scale } } else { Viewport { width, height, scale } })
    }

    /// Gives the name of the device that is then emulated.
    fn emulate(&self, device: Option<&'static Device>, overrides: &mut Overrides) -> Option<&'static str> {
        if self.reset {
            overrides.css.clear();
            overrides.dark = None;
        }
        if self.reset || device.is_some() {
            overrides.device = device.map(|device| device.name);
            overrides.policy.user_agent = device.and_then(|device| device.user_agent).map(str::to_owned);
            overrides.has_touch = overrides.policy.user_agent.is_some();
        }
        if let Some(scheme) = self.color_scheme {
            overrides.dark = (scheme != Scheme::Auto).then_some(scheme == Scheme::Dark);
        }
        if let Some(css) = &self.css {
            css.trim().clone_into(&mut overrides.css);
        }
        overrides.device
    }
}
