//! The HTML that shows a PDF file.

use super::text::{Line, Page};

const STYLE: &str = include_str!("../../../assets/pdf/viewer.css");
const SCRIPT: &str = include_str!("../../../assets/pdf/viewer.js");

/// `pictures` is the address under which the pages' pictures are.
pub fn page(name: &str, pictures: &str, pages: &[Page]) -> String {
    let sections = pages.iter().zip(1..).map(|(page, number)| {
        let (width, height, total) = (page.width.round(), page.height.round(), pages.len());
        // The load waits for the first picture. The script asks for the others as they come near.
        let source = if number == 1 { format!(r#" src="{pictures}/1/{width}""#) } else { String::new() };
        let lines: String = page.lines.iter().map(line).collect();
        let picture = format!(r#"<img alt="" data-source="{pictures}/{number}/"{source}>"#);
        let sheet = format!(r#"<div class=sheet style="height:{height}px">{picture}{lines}</div>"#);
        format!(
            r#"<section id="page={number}" style="width:{width}px"><h2>Page {number} of {total}</h2>{sheet}</section>"#
        )
    });
    document(name, &format!("<main>{}</main><script>{SCRIPT}</script>", sections.collect::<String>()))
}

pub fn refusal(name: &str, cause: &str) -> String {
    let (name_text, cause) = (escaped(name), escaped(cause));
    document(name, &format!("<p role=alert>{name_text} cannot be shown: {cause}. Save it to open it elsewhere.</p>"))
}

fn document(name: &str, body: &str) -> String {
    format!("<!doctype html><title>{}</title><style>{STYLE}</style><body>{body}", escaped(name))
}

fn line(Line { x, y, radians, font_size, pieces }: &Line) -> String {
    let mut end = 0.0;
    let pieces = pieces.iter().map(|piece| {
        let (gap, width) = (piece.start - std::mem::replace(&mut end, piece.end), piece.end - piece.start);
        format!(r#"<span style="margin-left:{gap:.1}px;width:{width:.1}px">{}</span>"#, escaped(&piece.text))
    });
    let rotation = if radians.abs() > 0.01 { format!(";rotate:{radians:.3}rad") } else { String::new() };
    let (top, pieces) = (y - font_size * 0.85, pieces.collect::<String>());
    format!(r#"<div style="left:{x:.1}px;top:{top:.1}px;font-size:{font_size:.1}px{rotation}">{pieces}</div>"#)
}

fn escaped(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;")
}
