//! Finds where a page shows a secret, so that a picture can leave it out.

use image::{Rgba, RgbaImage};
use serde::Deserialize;
use serde_json::json;

use super::{Area, Page};
use crate::Result;

const COVER: Rgba<u8> = Rgba([40, 40, 40, 255]);
/// Glyphs reach a little beyond their box.
const MARGIN: f32 = 2.0;

/// A block of text, and the elements in it that each hold some.
#[derive(Deserialize)]
struct Block {
    area: Area,
    parts: Vec<(String, Area)>,
    /// A password field that has been made to show its value.
    secret: bool,
}

impl Page<'_> {
    /// The areas of the viewport that show a secret now.
    pub(super) async fn secret_areas(&self) -> Result<Vec<Area>> {
        let redactor = self.call.commons().secrets.for_results();
        if redactor.is_empty() && !self.call.browser.config.headed {
            return Ok(Vec::new());
        }
        let mut areas = Vec::new();
        for (frame, blocks) in self.ask_every_frame::<Vec<Block>>("shownText", json!({})).await? {
            for Block { area, parts, secret } in blocks.value {
                let (telling, rest): (Vec<_>, Vec<_>) = parts.into_iter().partition(|(text, _)| redactor.finds(text));
                let is_spread_out =
                    rest.len() > 1 && redactor.finds(&rest.into_iter().map(|(text, _)| text).collect::<String>());
                for area in telling.into_iter().map(|(_, area)| area).chain((secret || is_spread_out).then_some(area)) {
                    areas.push(self.lift_area(&frame, area).await?);
                }
            }
        }
        Ok(areas)
    }
}

pub(super) fn cover(image: &mut RgbaImage, area: Area, pixel_ratio: f32) {
    let whole =
        Area { x: 0.0, y: 0.0, width: image.width() as f32 / pixel_ratio, height: image.height() as f32 / pixel_ratio };
    let widened =
        Area { width: area.width + 2.0 * MARGIN, height: area.height + 2.0 * MARGIN, ..area.moved(-MARGIN, -MARGIN) };
    if let Some([x, y, width, height]) = widened.within(whole).map(|area| area.pixels(pixel_ratio)) {
        image::imageops::replace(image, &RgbaImage::from_pixel(width, height, COVER), x.into(), y.into());
    }
}
