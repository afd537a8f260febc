//! Puts the glyphs that a page draws together into lines of text.

use hayro::hayro_interpret::font::{Glyph, GlyphRun};
use hayro::hayro_interpret::hayro_cmap::BfString;
use hayro::hayro_interpret::{
    BlendMode, ClipPath, Context, Device, DrawMode, DrawProps, Image, ImageDrawProps, InterpreterCache,
    InterpreterSettings, SoftMask, TransformExt, interpret_page,
};
use hayro::hayro_syntax::Pdf;
use hayro::kurbo::{Affine, BezPath, Point, Rect, Vec2};
use serde::{Deserialize, Serialize};

const PIXELS_PER_POINT: f64 = 96.0 / 72.0;
const UNITS_PER_EM: f64 = 1000.0;
/// Gaps, in ems: one that stands for a space, and one that parts two columns.
const WORD_GAP: f64 = 0.16;
const COLUMN_GAP: f64 = 1.2;

/// Every length is in CSS pixels.
#[derive(Deserialize, Serialize)]
pub struct Page {
    pub width: f64,
    pub height: f64,
    pub lines: Vec<Line>,
}

#[derive(Deserialize, Serialize)]
pub struct Line {
    /// Where its baseline starts.
    pub x: f64,
    pub y: f64,
    pub radians: f64,
    pub font_size: f64,
    /// Several if it crosses the columns of a table.
    pub pieces: Vec<Piece>,
}

/// `start` and `end` count along the baseline.
#[derive(Deserialize, Serialize)]
pub struct Piece {
    pub text: String,
    pub start: f64,
    pub end: f64,
}

pub fn pages_of(pdf: &Pdf) -> Vec<Page> {
    let cache = InterpreterCache::new();
    let pages = pdf.pages().iter().map(|source| {
        let (width, height) = source.render_dimensions();
        let [width, height] = [width, height].map(|side| f64::from(side) * PIXELS_PER_POINT);
        let to_pixels = Affine::scale(PIXELS_PER_POINT) * source.initial_transform(true).to_kurbo();
        let bounds = Rect::new(0.0, 0.0, width, height);
        let mut page = Page { width, height, lines: Vec::new() };
        let mut context = Context::new(to_pixels, bounds, &cache, pdf.xref(), InterpreterSettings::default());
        interpret_page(source, &mut context, &mut page);
        page
    });
    pages.collect()
}

impl Page {
    fn add(&mut self, text: &str, origin: Point, advance: Vec2, font_size: f64) {
        let (radians, length) = (advance.atan2(), advance.length());
        if let Some(line) = self.lines.last_mut()
            && let Some(piece) = line.pieces.last_mut()
        {
            let (direction, offset) = (Vec2::from_angle(line.radians), origin - Point::new(line.x, line.y));
            let (start, em) = (offset.dot(direction), line.font_size.max(font_size));
            let gap = (start - piece.end) / em;
            if offset.cross(direction).abs() < em * 0.6 && gap > -1.0 {
                if gap > WORD_GAP && !piece.text.ends_with(' ') && text != " " {
                    piece.text.push(' ');
                }
                if gap > COLUMN_GAP {
                    return line.pieces.push(Piece { text: text.to_owned(), start, end: start + length });
                }
                piece.end = piece.end.max(start + length);
                return piece.text.push_str(text);
            }
        }
        if !text.trim().is_empty() {
            let pieces = vec![Piece { text: text.to_owned(), start: 0.0, end: length }];
            self.lines.push(Line { x: origin.x, y: origin.y, radians, font_size, pieces });
        }
    }
}

impl<'a> Device<'a> for Page {
    fn draw_glyph_run(&mut self, run: &GlyphRun<'_, 'a>, props: DrawProps<'a>, _: &DrawMode) {
        for glyph in run.glyphs() {
            let text = match glyph.as_unicode() {
                Some(BfString::Char(character)) => character.to_string(),
                Some(BfString::String(text)) => text,
                None => continue,
            };
            let transform = props.transform * glyph.transform();
            let origin = transform * Point::ZERO;
            let width = advance_of(glyph).map_or(UNITS_PER_EM / 2.0, f64::from);
            let font_size = (transform * Point::new(0.0, UNITS_PER_EM) - origin).length();
            if origin.is_finite() && font_size.is_normal() {
                self.add(&without_ligatures(&text), origin, transform * Point::new(width, 0.0) - origin, font_size);
            }
        }
    }

    fn draw_path(&mut self, _: &BezPath, _: DrawProps<'a>, _: &DrawMode) {}
    fn draw_image(&mut self, _: Image<'a, '_>, _: ImageDrawProps<'a>) {}
    fn push_clip_path(&mut self, _: &ClipPath) {}
    fn pop_clip(&mut self) {}
    fn push_transparency_group(&mut self, _: f32, _: Option<SoftMask<'a>>, _: BlendMode) {}
    fn pop_transparency_group(&mut self) {}
}

fn advance_of(glyph: &Glyph) -> Option<f32> {
    match glyph {
        Glyph::Outline(glyph) => glyph.advance_width(),
        Glyph::Type3(glyph) => glyph.advance_width(),
    }
}

/// Or "ﬁnd" would not be found.
fn without_ligatures(text: &str) -> String {
    let spelled = |character| match character {
        'ﬀ' => "ff".to_owned(),
        'ﬁ' => "fi".to_owned(),
        'ﬂ' => "fl".to_owned(),
        'ﬃ' => "ffi".to_owned(),
        'ﬄ' => "ffl".to_owned(),
        control if control.is_control() => " ".to_owned(),
        other => other.to_string(),
    };
    text.chars().map(spelled).collect()
}
