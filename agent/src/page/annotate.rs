//! Draws each ref on a screenshot. The page is never touched, so it can neither see nor fake them.

use image::{Rgba, RgbaImage};

use serde_json::json;

use super::capture::Picture;
use super::{Area, Page, Reading};
use crate::Result;

const INK: Rgba<u8> = Rgba([214, 31, 105, 255]);
const PAPER: Rgba<u8> = Rgba([255, 255, 255, 255]);
/// Pixels to one dot of a glyph.
const DOT: u32 = 2;

/// The digits and `e`, five dots wide and seven high; each number is a row.
const GLYPHS: [[u8; 7]; 11] = [
    [14, 17, 17, 17, 17, 17, 14],
    [4, 12, 4, 4, 4, 4, 14],
    [14, 17, 1, 2, 4, 8, 31],
    [30, 1, 1, 14, 1, 1, 30],
    [2, 6, 10, 18, 31, 2, 2],
    [31, 16, 30, 1, 1, 17, 14],
    [6, 8, 16, 30, 17, 17, 14],
    [31, 1, 2, 4, 8, 8, 8],
    [14, 17, 17, 14, 17, 17, 14],
    [14, 17, 17, 15, 1, 2, 12],
    [0, 0, 14, 17, 31, 16, 14],
];

impl Page<'_> {
    /// Marks every control in the picture, and gives their snapshot lines. `viewport` is where the page is scrolled to.
    pub async fn annotate(&self, picture: &mut Picture, viewport: Area) -> Result<String> {
        let snapshot = self.read(Reading { interactive: true, ..Reading::default() }, None).await?;
        let controls: Vec<_> = snapshot.lines.iter().filter_map(|line| Some((line, line.element.as_ref()?))).collect();
        let mut marked = Vec::new();
        for run in controls.chunk_by(|(_, a), (_, b)| a.document == b.document) {
            let (frame, ids) = (&run[0].1.frame, run.iter().map(|(_, element)| element.id).collect::<Vec<_>>());
            let boxes: Vec<Option<Area>> = self.ask_element(run[0].1, "boxes", json!({"ids": ids})).await?;
            let frame_view = self
                .lift_area(
                    frame,
                    self.ask::<super::capture::Metrics>(frame, "pageMetrics", json!({}))
                        .await?
                        .value
                        .viewport
                        .at_origin(),
                )
                .await?;
            for ((line, element), area) in run.iter().zip(boxes) {
                let area = area.map(|area| area.moved(frame_view.x, frame_view.y));
                let shown = if frame.owner().is_some() { area.and_then(|area| area.within(frame_view)) } else { area };
                if let Some(area) = shown
                    && mark(picture, area.moved(viewport.x, viewport.y), self.ref_of(element)?)
                {
                    marked.push(*line);
                }
            }
        }
        self.render(marked)
    }
}

/// Outlines `area` of the page and labels it with its ref. `false` if the picture does not show it.
fn mark(picture: &mut Picture, area: Area, reference: u32) -> bool {
    let Some(shown) = area.within(picture.area) else { return false };
    let [x, y, width, height] = shown.moved(-picture.area.x, -picture.area.y).pixels(picture.scale);
    let image = &mut picture.image;
    for edge in [[x, y, width, 1], [x, y + height - 1, width, 1], [x, y, 1, height], [x + width - 1, y, 1, height]] {
        fill(image, edge, INK);
    }

    let label = format!("e{reference}");
    let (label_width, label_height) = ((label.len() as u32 * 6 + 1) * DOT, 9 * DOT);
    let left = x.min(image.width().saturating_sub(label_width));
    let top = y.checked_sub(label_height).unwrap_or(y + height).min(image.height().saturating_sub(label_height));
    fill(image, [left, top, label_width, label_height], INK);
    for (character, start) in label.chars().zip((1..).step_by(6)) {
        for (dots, row) in GLYPHS[character.to_digit(10).unwrap_or(10) as usize].into_iter().zip(1..) {
            for column in (0..5).filter(|column| dots & (16 >> column) != 0) {
                fill(image, [left + (start + column) * DOT, top + row * DOT, DOT, DOT], PAPER);
            }
        }
    }
    true
}

fn fill(image: &mut RgbaImage, [x, y, width, height]: [u32; 4], color: Rgba<u8>) {
    for row in y..(y + height).min(image.height()) {
        for column in x..(x + width).min(image.width()) {
            image.put_pixel(column, row, color);
        }
    }
}
