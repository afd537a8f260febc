//! Pictures of the viewport, or of any area of the page, put together from several if need be.

use std::time::Duration;

use image::codecs::png::{CompressionType, FilterType, PngEncoder};
use image::{DynamicImage, RgbaImage, imageops};
use serde::Deserialize;
use serde_json::json;

use super::target::FrameViewport;
use super::{Element, Frame, Page, masking};
use crate::engine::{Command, Fault, Reply};
use crate::error::fail;
use crate::{Code, Result};

/// How long a picture waits for images and fonts. A page that is still loading may never be done.
const PATIENCE_LOADED: Duration = Duration::from_secs(3);
const PATIENCE_LOADING: Duration = Duration::from_millis(300);
const MAX_TILES: f32 = 60.0;

/// A rectangle in CSS pixels.
#[derive(Clone, Copy, Debug, Deserialize, PartialEq)]
pub(crate) struct Area {
    pub x: f32,
    pub y: f32,
    pub width: f32,
    pub height: f32,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Metrics {
    /// The viewport, on the page.
    #[serde(flatten)]
    pub viewport: Area,
    page_width: f32,
    page_height: f32,
}

impl Metrics {
    pub fn page(&self) -> Area {
        Area { x: 0.0, y: 0.0, width: self.page_width, height: self.page_height }
    }
}

impl Area {
    pub fn moved(self, x: f32, y: f32) -> Self {
        Self { x: self.x + x, y: self.y + y, ..self }
    }

    pub fn at_origin(self) -> Self {
        Self { x: 0.0, y: 0.0, ..self }
    }

    pub fn within(self, other: Self) -> Option<Self> {
        let (x, y) = (self.x.max(other.x), self.y.max(other.y));
        let width = (self.x + self.width).min(other.x + other.width) - x;
        let height = (self.y + self.height).min(other.y + other.height) - y;
        (width >= 0.5 && height >= 0.5).then_some(Self { x, y, width, height })
    }

    /// The whole pixels that it covers at `scale`: x, y, width and height.
    pub(super) fn pixels(self, scale: f32) -> [u32; 4] {
        let [left, top, right, bottom] =
            [self.x, self.y, self.x + self.width, self.y + self.height].map(|edge| (edge * scale).round() as u32);
        [left, top, (right - left).max(1), (bottom - top).max(1)]
    }
}

impl std::str::FromStr for Area {
    type Err = ();

    fn from_str(text: &str) -> Result<Self, ()> {
        let numbers: Vec<f32> = text
            .split(',')
            .map(|number| number.trim().parse().ok().filter(|number: &f32| number.is_finite()))
            .collect::<Option<_>>()
            .ok_or(())?;
        match numbers[..] {
            [x, y, width, height] => Ok(Self { x, y, width, height }),
            _ => Err(()),
        }
    }
}

/// A picture, the area of the page that it shows, and its pixels to one CSS pixel.
pub(crate) struct Picture {
    pub image: RgbaImage,
    pub area: Area,
    pub scale: f32,
}

impl Page<'_> {
    pub async fn metrics(&self) -> Result<Metrics> {
        Ok(self.ask(&Frame::TOP, "pageMetrics", json!({})).await?.value)
    }

    /// Scrolls the element into view, and gives its box in the top frame's viewport.
    pub async fn reveal(&self, element: &Element) -> Result<Area> {
        let area = self.ask_element(element, "reveal", json!({})).await?;
        let mut owner = element.frame.owner();
        while let Some(iframe) = owner {
            self.ask_element::<Area>(iframe, "reveal", json!({})).await?;
            owner = iframe.frame.owner();
        }
        self.lift_area(&element.frame, area).await
    }

    /// Carries a box in a frame's viewport out into the top frame's.
    pub async fn lift_area(&self, frame: &Frame, mut area: Area) -> Result<Area> {
        let mut owner = frame.owner();
        while let Some(iframe) = owner {
            let FrameViewport { x, y, scale } = self.ask_element(iframe, "frameViewport", json!({})).await?;
            area = Area {
                x: x + area.x * scale,
                y: y + area.y * scale,
                width: area.width * scale,
                height: area.height * scale,
            };
            owner = iframe.frame.owner();
        }
        Ok(area)
    }

    /// A picture of `area`, in page coordinates, with no side longer than `max_side`.
    pub async fn capture(&self, metrics: Metrics, area: Area, max_side: u32) -> Result<Picture> {
        let (view, page) = (metrics.viewport, metrics.page());
        let Some(mut area) = area.within(page).or(area.within(view)) else {
            fail!(InvalidArgs, "That area lies outside the page, which is {}×{} pixels.", page.width, page.height);
        };
        let rows = (MAX_TILES / (area.width / view.width).ceil()).floor().max(1.0);
        if area.height > rows * view.height {
            area.height = rows * view.height;
            self.warn(format!(
                "The page is {} pixels tall; the picture shows {} of them. Use clip with full for another part.",
                page.height, area.height
            ));
        }
        let pixel_ratio = self.look(|tab| tab.zoom * tab.view.map_or(1.0, |view| view.viewport.scale))?;
        let scale = pixel_ratio.min(max_side as f32 / area.width.max(area.height));
        let [_, _, width, height] = area.at_origin().pixels(scale);
        let mut picture = Picture { image: RgbaImage::new(width.min(max_side), height.min(max_side)), area, scale };

        if area.within(view).is_some_and(|shown| shown.width > area.width - 1.0 && shown.height > area.height - 1.0) {
            picture.add(&self.paint(pixel_ratio).await?, view, area, pixel_ratio);
            return Ok(picture);
        }
        let restore = RestoreScroll { page: self, to: view };
        let mut y = area.y;
        while y < area.y + area.height {
            let mut x = area.x;
            while x < area.x + area.width {
                let place = json!({"x": x.floor(), "y": y.floor(), "pinned": x < 1.0 && y < 1.0});
                let view = self.ask::<Metrics>(&Frame::TOP, "scrollPageTo", place).await?.value.viewport;
                picture.add(&self.paint(pixel_ratio).await?, view, Area { x, y, ..view }, pixel_ratio);
                x = x.floor() + view.width;
            }
            y = y.floor() + view.height;
        }
        drop(restore);
        Ok(picture)
    }

    /// The viewport as it is drawn now, with any secret covered.
    async fn paint(&self, pixel_ratio: f32) -> Result<RgbaImage> {
        // Looked for on both sides, since the page runs on while it is painted.
        let mut secrets = self.secret_areas().await?;
        let mut image = self.paint_bare().await?;
        secrets.extend(self.secret_areas().await?);
        for area in secrets {
            masking::cover(&mut image, area, pixel_ratio);
            self.warn("A secret that the page shows is covered in the picture.");
        }
        Ok(image)
    }

    async fn paint_bare(&self) -> Result<RgbaImage> {
        let patience = if self.look(|tab| tab.loading)? { PATIENCE_LOADING } else { PATIENCE_LOADED };
        match self.command(Command::Capture { patience }, patience + self.patience()).await? {
            Ok(Reply::Image(bitmap)) => RgbaImage::from_raw(bitmap.width, bitmap.height, bitmap.rgba)
                .ok_or_else(|| Code::Unsupported.because("The engine drew a broken picture.")),
            Ok(_) | Err(Fault::Gone) => {
                fail!(Timeout, "The page was replaced while its picture was being taken. Try again.")
            }
            Err(fault) => Err(self.explain(fault)),
        }
    }
}

/// Puts the page back as it was, also when the call is cancelled half way.
struct RestoreScroll<'p, 'c> {
    page: &'p Page<'c>,
    to: Area,
}

impl Drop for RestoreScroll<'_, '_> {
    fn drop(&mut self) {
        self.page.tell(&Frame::TOP, "scrollPageTo", &json!({"x": self.to.x, "y": self.to.y, "pinned": true}));
    }
}

impl Picture {
    /// Copies in the `wanted` part of a frame that shows `view` of the page.
    fn add(&mut self, frame: &RgbaImage, view: Area, wanted: Area, pixel_ratio: f32) {
        let Some(part) = wanted.within(view).and_then(|part| part.within(self.area)) else { return };
        let [x, y, width, height] = part.moved(-view.x, -view.y).pixels(pixel_ratio);
        let source = imageops::crop_imm(frame, x, y, width, height).to_image();
        let [x, y, width, height] = part.moved(-self.area.x, -self.area.y).pixels(self.scale);
        let fitted = if source.dimensions() == (width, height) || source.is_empty() {
            source
        } else {
            DynamicImage::from(source).thumbnail_exact(width, height).into_rgba8()
        };
        imageops::replace(&mut self.image, &fitted, x.into(), y.into());
    }
}

pub(crate) fn encode_png(image: RgbaImage) -> Result<Vec<u8>> {
    let mut png = Vec::new();
    let encoder = PngEncoder::new_with_quality(&mut png, CompressionType::Level(3), FilterType::Up);
    let opaque = DynamicImage::from(DynamicImage::from(image).into_rgb8());
    opaque
        .write_with_encoder(encoder)
        .map_err(|error| Code::TooLarge.because(format!("The picture could not be encoded: {error}.")))?;
    Ok(png)
}
