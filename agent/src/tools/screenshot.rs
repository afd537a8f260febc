use base64::prelude::{BASE64_STANDARD, Engine};
use schemars::JsonSchema;
use serde::Deserialize;

use super::{ACTION_TIMEOUT, Handler, Shared, Spec};
use crate::error::fail;
use crate::gate::Call;
use crate::limits::Effect;
use crate::output::Output;
use crate::page::{Area, Target, encode_png};
use crate::text::quote;
use crate::{Code, Result};

const DEFAULT_MAX_SIDE: u32 = 2000;

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub(super) struct Screenshot {
    /// The whole page
    #[serde(default)]
    full: bool,
    /// x,y,width,height
    clip: Option<String>,
    #[serde(flatten)]
    target: Target,
    /// Draw the refs
    #[serde(default)]
    annotate: bool,
    #[schemars(range(min = 16, max = 16384))]
    max_side: Option<u32>,
}

impl Handler for Screenshot {
    const SPEC: Spec = Spec {
        name: "browser_screenshot",
        description: "Take a picture of the viewport, the whole page, an area or a target.",
        effect: Effect::Read,
        shared: &[Shared::Tab, Shared::OutputPath],
        words: &["target"],
        returns: "An image over MCP; else `data` (base64 PNG) or `path`. Also `width`, `height`, and `scale` when a pixel of it is not one of the page's. A larger picture is scaled down to `maxSide` (2,000). `clip` counts from the viewport's corner, or with `full` from the page's. `annotate` lists the refs drawn in `content`.",
    };

    async fn run(self, call: &Call) -> Result<Output> {
        let locator = self.target.optional()?;
        let clip = match self.clip.as_deref().map(|clip| (clip, clip.parse::<Area>())) {
            Some((_, Ok(area))) if area.width >= 1.0 && area.height >= 1.0 => Some(area),
            Some((clip, _)) => fail!(
                InvalidArgs,
                "\"clip\" is x,y,width,height in pixels, such as \"0,0,400,300\", not {}.",
                quote(clip)
            ),
            None => None,
        };
        if locator.is_some() && (clip.is_some() || self.full) {
            fail!(InvalidArgs, "A target cannot go with \"clip\" or \"full\". Give one of them.");
        }

        let page = call.page(ACTION_TIMEOUT).await?;
        let in_viewport = match &locator {
            Some(locator) => Some(
                page.patiently(locator, || async { page.reveal(&page.locate_now(locator).await?.element).await })
                    .await?,
            ),
            None => clip.filter(|_| !self.full),
        };
        let metrics = page.metrics().await?;
        let viewport = metrics.viewport;
        let whole = if self.full { metrics.page() } else { viewport };
        let area = in_viewport.map(|area| area.moved(viewport.x, viewport.y)).or(clip).unwrap_or(whole);
        let mut picture = page.capture(metrics, area, self.max_side.unwrap_or(DEFAULT_MAX_SIDE)).await?;

        let mut output = Output::default().with("width", picture.image.width()).with("height", picture.image.height());
        if picture.scale != 1.0 {
            output.set("scale", (f64::from(picture.scale) * 1000.0).round() / 1000.0);
        }
        if self.annotate {
            output.set("content", page.annotate(&mut picture, viewport).await?);
        }
        let png = tokio::task::spawn_blocking(|| encode_png(picture.image)).await;
        let png =
            png.map_err(|_| Code::TooLarge.because("The picture could not be encoded. Try a smaller maxSide."))??;
        page.report(output.with("data", BASE64_STANDARD.encode(png)))
    }
}
