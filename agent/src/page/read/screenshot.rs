//! Pictures of the viewport, or of any area of the page, put together from several if need be.

use std::time::Duration;

use image::codecs::jpeg::JpegEncoder;
use image::codecs::png::{CompressionType, FilterType, PngEncoder};
use image::{DynamicImage, RgbaImage, imageops};

use super::masking;
use crate::Code;
use crate::base::error::fail;
use crate::base::geometry::{
    DeviceSpace, ImageRect, ImageSpace, PageRect, PageSpace, ViewportRect, ViewportSpace, overlap, whole_pixels,
};
use crate::engine::{Command, EngineError, Reply};
use crate::page::Result;
use crate::page::handle::Page;
use crate::rpc::{Metrics, ops};
use crate::tabs::{Element, Frame};

/// How long a picture waits for images and fonts. A page that is still loading may never be done.
const PAINT_TIMEOUT_LOADED: Duration = Duration::from_secs(3);
const PAINT_TIMEOUT_LOADING: Duration = Duration::from_millis(300);
const MAX_TILES: f32 = 60.0;
pub(crate) const JPEG_QUALITY: u8 = 85;

/// A picture, and the area of the page that it shows.
pub(crate) struct Picture {
    pub image: RgbaImage,
    pub area: PageRect,
    pub scale: euclid::Scale<f32, PageSpace, ImageSpace>,
}

type PixelRatio = euclid::Scale<f32, ViewportSpace, DeviceSpace>;

impl Page<'_> {
    pub async fn metrics(&self) -> Result<Metrics> {
        Ok(self.call(&Frame::TOP, ops::PageMetrics {}).await?.value)
    }

    /// Scrolls the element into view, and gives its box in the top frame's viewport.
    pub async fn reveal(&self, element: &Element) -> Result<ViewportRect> {
        let rect = self.call_on(element, ops::Reveal {}).await?;
        let mut owner = element.frame.owner();
        while let Some(iframe) = owner {
            self.call_on(iframe, ops::Reveal {}).await?;
            owner = iframe.frame.owner();
        }
        self.rect_in_viewport(&element.frame, rect.into()).await
    }

    /// Many applications fill the viewport and scroll in a pane. This makes the page as tall as that pane's content,
    /// until the result is dropped.
    pub async fn unfold_pane(&self) -> Result<UnfoldedPane<'_>> {
        let unfolded = UnfoldedPane(self);
        let height = self.metrics().await?.page().height();
        if self.call(&Frame::TOP, ops::UnfoldPane {}).await?.value && self.metrics().await?.page().height() <= height {
            self.warn(
                "The page goes on in a pane or a frame, and the picture lacks the rest. browser_scroll shows it.",
            );
        }
        Ok(unfolded)
    }

    /// A picture of `area`, with no side longer than `max_side`.
    #[tracing::instrument(level = "debug", skip_all)]
    pub async fn capture(&self, metrics: Metrics, area: PageRect, max_side: u32) -> Result<Picture> {
        let (view, page) = (metrics.viewport(), metrics.page());
        let Some(mut area) = overlap(area, page).or(overlap(area, view)) else {
            fail!(InvalidArgs, "That area lies outside the page, which is {}×{} pixels.", page.width(), page.height());
        };
        let rows = (MAX_TILES / (area.width() / view.width()).ceil()).floor().max(1.0);
        if area.height() > rows * view.height() {
            area.size.height = rows * view.height();
            self.warn(format!(
                "The page is {} pixels tall; the picture shows {} of them. Use clip with full for another part.",
                page.height(),
                area.height()
            ));
        }
        let pixel_ratio = self.with_tab(|tab| tab.presentation.pixel_ratio())?;
        let scale = euclid::Scale::new(pixel_ratio.get().min(max_side as f32 / area.width().max(area.height())));
        let size = whole_pixels(PageRect::from_size(area.size) * scale).size;
        let mut picture =
            Picture { image: RgbaImage::new(size.width.min(max_side), size.height.min(max_side)), area, scale };
        if overlap(area, view)
            .is_some_and(|shown| shown.width() > area.width() - 1.0 && shown.height() > area.height() - 1.0)
        {
            picture.add(&self.paint(pixel_ratio).await?, metrics, area, pixel_ratio);
            return Ok(picture);
        }

        let _restore = RestoreScroll { page: self, to: view.origin };
        let mut corner = area.origin;
        while corner.y < area.max_y() {
            corner.x = area.min_x();
            while corner.x < area.max_x() {
                let shows_fixed = corner.x < 1.0 && corner.y < 1.0;
                let metrics = self.call(&Frame::TOP, scroll_to(corner.floor(), shows_fixed)).await?.value;
                let tile = PageRect::new(corner, metrics.viewport().size);
                picture.add(&self.paint(pixel_ratio).await?, metrics, tile, pixel_ratio);
                corner.x = corner.x.floor() + tile.width();
            }
            corner.y = corner.y.floor() + view.height();
        }
        Ok(picture)
    }

    /// The viewport as it is drawn now, with any secret covered.
    async fn paint(&self, pixel_ratio: PixelRatio) -> Result<RgbaImage> {
        // Looked for on both sides, since the page runs on while it is painted.
        let mut secrets = self.secret_areas().await?;
        let mut image = self.paint_unmasked().await?;
        secrets.extend(self.secret_areas().await?);
        for area in secrets {
            masking::cover(&mut image, area * pixel_ratio, pixel_ratio.get());
            self.warn("A secret that the page shows is covered in the picture.");
        }
        Ok(image)
    }

    /// Covers the secrets in a picture of the viewport that the engine has just painted.
    pub async fn cover_secrets(&self, image: &mut RgbaImage) -> Result<()> {
        let pixel_ratio = self.with_tab(|tab| tab.presentation.pixel_ratio())?;
        self.secret_areas()
            .await?
            .into_iter()
            .for_each(|area| masking::cover(image, area * pixel_ratio, pixel_ratio.get()));
        Ok(())
    }

    async fn paint_unmasked(&self) -> Result<RgbaImage> {
        let timeout = if self.with_tab(|tab| tab.navigation.is_loading())? {
            PAINT_TIMEOUT_LOADING
        } else {
            PAINT_TIMEOUT_LOADED
        };
        match self.command(Command::Capture { timeout }, timeout + self.reply_timeout()).await? {
            Ok(Reply::Image(bitmap)) => RgbaImage::from_raw(bitmap.width, bitmap.height, bitmap.rgba)
                .ok_or_else(|| Code::Unsupported.because("The engine drew a broken picture.").into()),
            Ok(_) | Err(EngineError::Gone) => {
                fail!(Timeout, "The page was replaced while its picture was being taken. Try again.")
            }
            Err(error) => Err(self.explain(error)),
        }
    }
}

pub(crate) struct UnfoldedPane<'p>(&'p Page<'p>);

impl Drop for UnfoldedPane<'_> {
    fn drop(&mut self) {
        self.0.notify(&Frame::TOP, ops::FoldPane {});
    }
}

/// Puts the page back as it was, also when the call is cancelled half way.
struct RestoreScroll<'p, 'c> {
    page: &'p Page<'c>,
    to: euclid::Point2D<f32, PageSpace>,
}

impl Drop for RestoreScroll<'_, '_> {
    fn drop(&mut self) {
        self.page.notify(&Frame::TOP, scroll_to(self.to, true));
    }
}

fn scroll_to(point: euclid::Point2D<f32, PageSpace>, shows_fixed: bool) -> ops::ScrollPageTo {
    ops::ScrollPageTo { x: point.x, y: point.y, shows_fixed }
}

impl Picture {
    /// Where a part of the page is in the image.
    pub(super) fn pixels_of(&self, part: PageRect) -> ImageRect {
        whole_pixels(part.translate(-self.area.origin.to_vector()) * self.scale)
    }

    /// Copies in the `wanted` part of a frame that was painted when the page had these `metrics`.
    fn add(&mut self, frame: &RgbaImage, metrics: Metrics, wanted: PageRect, pixel_ratio: PixelRatio) {
        let Some(part) = overlap(wanted, metrics.viewport()).and_then(|part| overlap(part, self.area)) else { return };
        let from = whole_pixels(metrics.to_viewport(part) * pixel_ratio);
        let source = imageops::crop_imm(frame, from.min_x(), from.min_y(), from.width(), from.height()).to_image();
        let to = self.pixels_of(part);
        let fitted = if source.dimensions() == to.size.to_tuple() || source.is_empty() {
            source
        } else {
            DynamicImage::from(source).thumbnail_exact(to.width(), to.height()).into_rgba8()
        };
        imageops::replace(&mut self.image, &fitted, to.min_x().into(), to.min_y().into());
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

pub(crate) fn encode_jpeg(image: RgbaImage, quality: u8) -> Result<Vec<u8>> {
    let mut jpeg = Vec::new();
    JpegEncoder::new_with_quality(&mut jpeg, quality)
        .encode_image(&DynamicImage::from(image).into_rgb8())
        .map_err(|error| Code::TooLarge.because(format!("The picture could not be encoded: {error}.")))?;
    Ok(jpeg)
}
