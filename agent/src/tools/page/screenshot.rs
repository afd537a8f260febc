use std::path::Path;

use base64::prelude::{BASE64_STANDARD, Engine};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::base::error::fail;
use crate::base::geometry::ViewportRect;
use crate::base::text::quote;
use crate::gate::{Alias, CommonArgs, Spec, TargetArgs, Tool, ToolContext, ToolGroup, ToolOutput};
use crate::page::LOAD_TIMEOUT;
use crate::page::{Target, encode_jpeg, encode_png};
use crate::policy::Effect;
use crate::tools::ACTION_TIMEOUT;
use crate::tools::report::report;
use crate::{Code, Result};

const DEFAULT_MAX_SIDE: u32 = 2000;

/// What a screenshot is saved as.
#[derive(Clone, Copy, PartialEq)]
pub enum ScreenshotFormat {
    Png,
    Jpeg,
    Pdf,
}

impl ScreenshotFormat {
    pub fn of(path: &Path) -> Self {
        match path.extension().unwrap_or_default().to_ascii_lowercase().to_str() {
            Some("pdf") => Self::Pdf,
            Some("jpg" | "jpeg") => Self::Jpeg,
            _ => Self::Png,
        }
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Screenshot {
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
    #[schemars(title = "The most pixels on the longer side")]
    max_side: Option<u32>,
}

impl Tool for Screenshot {
    const SPEC: Spec = Spec {
        name: "browser_screenshot",
        description: "Take a picture of the viewport, the whole page, an area or a target.",
        effect: Effect::Read,
        common_args: &[CommonArgs::Tab, CommonArgs::OutputPath],
        positional_args: &["target"],
        returns: "An image over MCP; else `data` (base64 PNG) or `path`. Also `width`, `height`, and `scale` when a \
                  pixel of it is not one of the page's. A larger picture is scaled down to `maxSide` (2,000). `clip` \
                  counts from the viewport's corner, or with `full` from the page's. `annotate` lists the refs drawn \
                  in `content`. A `path` that ends in .jpg gets a JPEG. One that ends in .pdf gets the whole page as it \
                  prints, with text that can be searched, and `pages`.",
        example: r#"{"full": true, "path": "page.png"}"#,
        group: ToolGroup::Reading,
        target_args: Some(TargetArgs::PLAIN),
        site_grant: true,
        needs_vision: true,
        aliases: &[Alias { name: "browser_take_screenshot", fixed: None }],
        is_core: true,
        ..Spec::DEFAULT
    };

    async fn run(self, context: &ToolContext) -> Result<ToolOutput> {
        let locator = self.target.optional()?;
        let clip = self.clip.as_deref().map(parse_clip).transpose()?;
        if locator.is_some() && (clip.is_some() || self.full) {
            fail!(InvalidArgs, "A target cannot go with \"clip\" or \"full\". Give one of them.");
        }

        let format = ScreenshotFormat::of(context.output_path());
        if format == ScreenshotFormat::Pdf {
            if locator.is_some() || clip.is_some() || self.annotate {
                fail!(InvalidArgs, "A PDF is of the whole page. Leave out the target, \"clip\" and \"annotate\".");
            }
            let page = context.page(LOAD_TIMEOUT).await?;
            let printed = page.print(crate::page::Paper::A4).await?;
            let output = ToolOutput::default().with_meta("pages", printed.sheets);
            return report(context, &page, output.with_image(Some(BASE64_STANDARD.encode(printed.bytes))));
        }
        let page = context.page(ACTION_TIMEOUT).await?;
        let target = match &locator {
            Some(locator) => {
                let reveal = || async { page.reveal(&page.locate_now(locator).await?.element).await };
                Some(page.retry_until_timeout(locator, reveal).await?)
            }
            None => None,
        };
        let _unfolded = if self.full { Some(page.unfold_pane().await?) } else { None };
        let metrics = page.metrics().await?;
        let area = match (target.or(clip), self.full) {
            (Some(rect), false) => metrics.to_page(rect),
            // With `full`, a clip counts from the page's corner.
            (Some(rect), true) => rect.cast_unit(),
            (None, false) => metrics.viewport(),
            (None, true) => metrics.page(),
        };
        let mut picture = page.capture(metrics, area, self.max_side.unwrap_or(DEFAULT_MAX_SIDE)).await?;

        let mut output =
            ToolOutput::default().with_meta("width", picture.image.width()).with_meta("height", picture.image.height());
        if picture.scale.get() != 1.0 {
            output = output.with_meta("scale", (f64::from(picture.scale.get()) * 1000.0).round() / 1000.0);
        }
        if self.annotate {
            output = output.with_content(page.annotate(&mut picture, metrics).await?);
        }
        let encode = if format == ScreenshotFormat::Jpeg {
            |image| encode_jpeg(image, crate::page::JPEG_QUALITY)
        } else {
            encode_png
        };
        let png = tokio::task::spawn_blocking(move || encode(picture.image)).await;
        let png =
            png.map_err(|_| Code::TooLarge.because("The picture could not be encoded. Try a smaller maxSide."))??;
        report(context, &page, output.with_image(Some(BASE64_STANDARD.encode(png))))
    }
}

fn parse_clip(clip: &str) -> Result<ViewportRect> {
    let numbers: Option<Vec<f32>> =
        clip.split(',').map(|number| number.trim().parse().ok().filter(|number: &f32| number.is_finite())).collect();
    match numbers.as_deref() {
        Some(&[x, y, width, height]) if width >= 1.0 && height >= 1.0 => Ok(euclid::rect(x, y, width, height)),
        _ => {
            fail!(InvalidArgs, "\"clip\" is x,y,width,height in pixels, such as \"0,0,400,300\", not {}.", quote(clip))
        }
    }
}
