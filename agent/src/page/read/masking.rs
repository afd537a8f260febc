//! Finds where a page shows a secret, so that a picture can leave it out.

use image::{Rgba, RgbaImage};

use crate::base::geometry::{DeviceSpace, ViewportRect, overlap, whole_pixels};
use crate::page::Result;
use crate::page::handle::Page;
use crate::rpc::{TextBlock, ops};

const COVER: Rgba<u8> = Rgba([40, 40, 40, 255]);
/// Glyphs reach a little beyond their box.
const MARGIN: f32 = 2.0;

impl Page<'_> {
    /// The areas of the viewport that show a secret now.
    pub(super) async fn secret_areas(&self) -> Result<Vec<ViewportRect>> {
        let redactor = self.env.secrets.output_redactor();
        if redactor.is_empty() && !self.env.browser.has_window() {
            return Ok(Vec::new());
        }
        let mut areas = Vec::new();
        for (frame, blocks) in self.call_in_every_frame(ops::ShownText {}).await? {
            for TextBlock { area, parts, secret } in blocks.value {
                let (with_secret, rest): (Vec<_>, Vec<_>) =
                    parts.into_iter().partition(|(text, _)| redactor.finds(text));
                let is_spread_out =
                    rest.len() > 1 && redactor.finds(&rest.into_iter().map(|(text, _)| text).collect::<String>());
                for area in
                    with_secret.into_iter().map(|(_, area)| area).chain((secret || is_spread_out).then_some(area))
                {
                    areas.push(self.rect_in_viewport(&frame, area.into()).await?);
                }
            }
        }
        Ok(areas)
    }
}

pub(super) fn cover(image: &mut RgbaImage, area: euclid::Rect<f32, DeviceSpace>, pixel_ratio: f32) {
    let whole = euclid::rect(0.0, 0.0, image.width() as f32, image.height() as f32);
    let margin = MARGIN * pixel_ratio;
    if let Some(area) = overlap(area.inflate(margin, margin), whole).map(whole_pixels) {
        let patch = RgbaImage::from_pixel(area.width(), area.height(), COVER);
        image::imageops::replace(image, &patch, area.min_x().into(), area.min_y().into());
    }
}
