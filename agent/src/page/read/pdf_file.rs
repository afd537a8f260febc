//! Writes a PDF whose sheets are pictures, each with its text laid over it unseen, so that it can be searched and copied.

use std::collections::HashMap;
use std::io::Write;

use flate2::write::ZlibEncoder;
use pdf_writer::types::{SystemInfo, UnicodeCmap};
use pdf_writer::{Content, Filter, Finish, Name, Pdf, Rect, Ref, Str, TextStr};

use super::screenshot::Picture;
use crate::base::geometry::PageRect;

const POINTS_PER_PIXEL: f32 = 0.75;
/// The text is in fonts whose glyphs are empty, and all this wide in thousandths of their size.
const GLYPH_WIDTH: f32 = 500.0;
const CODES_IN_A_FONT: usize = 256;

const CATALOG: Ref = Ref::new(1);
const PAGE_TREE: Ref = Ref::new(2);
const FONTS: Ref = Ref::new(3);

pub(super) struct PdfFile {
    paper: Paper,
    pdf: Pdf,
    next: Ref,
    sheets: Vec<Ref>,
    /// Numbered as they are first used. The number says which font has the character, and its code there.
    characters: HashMap<char, usize>,
}

/// Its lengths are in points.
#[derive(Clone, Copy)]
pub(crate) struct Paper {
    pub width: f32,
    pub height: f32,
    /// Top, right, bottom and left.
    pub margins: [f32; 4],
    /// How much larger than usual the page is drawn.
    pub scale: f32,
}

impl Paper {
    pub const A4: Self = Self { width: 595.0, height: 842.0, margins: [35.0, 35.0, 36.0, 35.0], scale: 1.0 };

    fn printed_size(self) -> (f32, f32) {
        let [top, right, bottom, left] = self.margins;
        (self.width - left - right, self.height - top - bottom)
    }

    /// The size inside the margins, in the page's pixels.
    pub fn sheet(self) -> (f32, f32) {
        let ((width, height), points) = (self.printed_size(), POINTS_PER_PIXEL * self.scale);
        ((width / points).round(), (height / points).round())
    }
}

impl PdfFile {
    pub fn new(title: &str, paper: Paper) -> Self {
        let mut file =
            Self { paper, pdf: Pdf::new(), next: FONTS.next(), sheets: Vec::new(), characters: HashMap::new() };
        file.pdf.document_info(file.next.bump()).title(TextStr(title)).producer(TextStr("Hermes Browser"));
        file
    }

    pub fn add_sheet<'t>(&mut self, picture: Picture, texts: impl Iterator<Item = &'t (String, PageRect)>) {
        let [sheet, image, contents] = [(); 3].map(|()| self.next.bump());
        let (area, scale) = (picture.area, self.paper.printed_size().0 / picture.area.width());
        // A PDF counts from the bottom.
        let Paper { width, height, margins: [top, _, _, left], .. } = self.paper;
        let place = |x: f32, y: f32| (left + (x - area.min_x()) * scale, height - top - (y - area.min_y()) * scale);

        let mut content = Content::new();
        let (left, bottom) = place(area.min_x(), area.max_y());
        content.save_state().transform([area.width() * scale, 0.0, 0.0, area.height() * scale, left, bottom]);
        content.x_object(Name(b"Picture")).restore_state().begin_text();
        for (text, rect) in texts.filter(|(text, rect)| !text.is_empty() && !rect.is_empty()) {
            let (x, baseline) = place(rect.min_x(), rect.min_y() + rect.height() * 0.8);
            let stretch = rect.width() * scale * 1000.0 / (GLYPH_WIDTH * text.chars().count() as f32);
            content.set_text_matrix([stretch, 0.0, 0.0, rect.height() * scale * 0.85, x, baseline]);
            self.write_text(&mut content, text);
        }
        content.end_text();
        self.pdf.stream(contents, &deflated(&content.finish())).filter(Filter::FlateDecode);

        let pixels = image::DynamicImage::from(picture.image).into_rgb8();
        let samples = deflated(&pixels);
        let mut object = self.pdf.image_xobject(image, &samples);
        object.width(pixels.width() as i32).height(pixels.height() as i32).bits_per_component(8);
        object.filter(Filter::FlateDecode);
        object.color_space().device_rgb();
        object.finish();

        let mut page = self.pdf.page(sheet);
        page.parent(PAGE_TREE).media_box(Rect::new(0.0, 0.0, width, height)).contents(contents);
        let mut resources = page.resources();
        resources.pair(Name(b"Font"), FONTS);
        resources.x_objects().pair(Name(b"Picture"), image);
        self.sheets.push(sheet);
    }

    fn write_text(&mut self, content: &mut Content, text: &str) {
        let mut number_of = |character| {
            let next = self.characters.len();
            *self.characters.entry(character).or_insert(next)
        };
        let numbers: Vec<_> = text.chars().map(&mut number_of).collect();
        for run in numbers.chunk_by(|a, b| a / CODES_IN_A_FONT == b / CODES_IN_A_FONT) {
            let codes: Vec<_> = run.iter().map(|number| (number % CODES_IN_A_FONT) as u8).collect();
            content.set_font(Name(format!("F{}", run[0] / CODES_IN_A_FONT).as_bytes()), 1.0).show(Str(&codes));
        }
    }

    pub fn finish(mut self) -> Vec<u8> {
        let mut characters: Vec<_> = self.characters.drain().map(|(character, number)| (number, character)).collect();
        characters.sort_unstable();
        let fonts: Vec<_> = characters.chunks(CODES_IN_A_FONT).map(|characters| self.write_font(characters)).collect();
        let names: Vec<_> = (0..fonts.len()).map(|number| format!("F{number}")).collect();
        self.pdf.indirect(FONTS).dict().pairs(names.iter().map(|name| Name(name.as_bytes())).zip(fonts));
        self.pdf.pages(PAGE_TREE).count(self.sheets.len() as i32).kids(self.sheets);
        self.pdf.catalog(CATALOG).pages(PAGE_TREE);
        self.pdf.finish()
    }

    fn write_font(&mut self, characters: &[(usize, char)]) -> Ref {
        let [font, glyph, to_unicode] = [(); 3].map(|()| self.next.bump());
        self.pdf.stream(glyph, format!("{GLYPH_WIDTH} 0 d0").as_bytes());
        let system = SystemInfo { registry: Str(b"Adobe"), ordering: Str(b"UCS"), supplement: 0 };
        let mut map = UnicodeCmap::<u8>::new(Name(b"Unicode"), system);
        for (number, character) in characters {
            map.pair((number % CODES_IN_A_FONT) as u8, *character);
        }
        self.pdf.cmap(to_unicode, &map.finish());

        let name = Name(b"blank");
        let mut object = self.pdf.type3_font(font);
        object.bbox(Rect::new(0.0, -200.0, GLYPH_WIDTH, 800.0)).matrix([0.001, 0.0, 0.0, 0.001, 0.0, 0.0]);
        object.first_char(0).last_char((characters.len() - 1) as u8).widths(characters.iter().map(|_| GLYPH_WIDTH));
        object.to_unicode(to_unicode);
        object.char_procs().pair(name, glyph);
        object.encoding_custom().differences().consecutive(0, characters.iter().map(|_| name));
        font
    }
}

fn deflated(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = ZlibEncoder::new(Vec::new(), flate2::Compression::new(3));
    encoder.write_all(bytes).and_then(|()| encoder.finish()).expect("a vector takes any write")
}
