//! Draws each ref on a screenshot. The page is never touched, so it can neither see nor fake them.

use image::{Rgba, RgbaImage};

use super::screenshot::Picture;
use super::snapshot::ReadOptions;
use crate::base::geometry::{FrameRect, PageRect, overlap};
use crate::page::Result;
use crate::page::handle::Page;
use crate::rpc::{Metrics, ops};

const MARK_COLOR: Rgba<u8> = Rgba([214, 31, 105, 255]);
const LABEL_TEXT_COLOR: Rgba<u8> = Rgba([255, 255, 255, 255]);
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
    /// Marks every control in the picture, and gives their snapshot lines. `metrics` says how far the page is scrolled.
    pub async fn annotate(&self, picture: &mut Picture, metrics: Metrics) -> Result<String> {
        let snapshot = self.read(ReadOptions { interactive: true, ..ReadOptions::default() }, None).await?;
        let controls: Vec<_> = snapshot.lines.iter().filter_map(|line| Some((line, line.element.as_ref()?))).collect();
        let mut marked = Vec::new();
        for run in controls.chunk_by(|(_, a), (_, b)| a.document == b.document) {
            let (frame, ids) = (&run[0].1.frame, run.iter().map(|(_, element)| element.id).collect::<Vec<_>>());
            let boxes = self.call_on(run[0].1, ops::Boxes { ids }).await?;
            let size = self.call(frame, ops::PageMetrics {}).await?.value.viewport().size;
            let frame_rect = self.rect_in_viewport(frame, FrameRect::from_size(size.cast_unit())).await?;
            for ((line, element), rect) in run.iter().zip(boxes) {
                let Some(rect) = rect.map(FrameRect::from) else { continue };
                let rect = euclid::Translation2D::new(frame_rect.min_x(), frame_rect.min_y()).transform_rect(&rect);
                let shown = if frame.is_top() { Some(rect) } else { overlap(rect, frame_rect) };
                if let Some(rect) = shown
                    && mark(picture, metrics.to_page(rect), self.ref_of(element)?)
                {
                    marked.push(*line);
                }
            }
        }
        self.render(marked)
    }
}

/// Outlines `area` of the page and labels it with its ref. `false` if the picture does not show it.
fn mark(picture: &mut Picture, area: PageRect, reference: u32) -> bool {
    let Some(shown) = overlap(area, picture.area) else { return false };
    let pixels = picture.pixels_of(shown);
    let (x, y, width, height) = (pixels.min_x(), pixels.min_y(), pixels.width(), pixels.height());
    let image = &mut picture.image;
    for edge in [[x, y, width, 1], [x, y + height - 1, width, 1], [x, y, 1, height], [x + width - 1, y, 1, height]] {
        fill(image, edge, MARK_COLOR);
    }

    let label = format!("e{reference}");
    let (label_width, label_height) = ((label.len() as u32 * 6 + 1) * DOT, 9 * DOT);
    let left = x.min(image.width().saturating_sub(label_width));
    let top = y.checked_sub(label_height).unwrap_or(y + height).min(image.height().saturating_sub(label_height));
    fill(image, [left, top, label_width, label_height], MARK_COLOR);
    for (character, start) in label.chars().zip((1..).step_by(6)) {
        for (dots, row) in GLYPHS[character.to_digit(10).unwrap_or(10) as usize].into_iter().zip(1..) {
            for column in (0..5).filter(|column| dots & (16 >> column) != 0) {
                fill(image, [left + (start + column) * DOT, top + row * DOT, DOT, DOT], LABEL_TEXT_COLOR);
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
