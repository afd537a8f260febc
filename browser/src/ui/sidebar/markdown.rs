//! Draws a model's Markdown. It fetches nothing: an image's address could carry data off, so only its words show.

use std::sync::LazyLock;

use eframe::egui::{self, FontId, Frame, Grid, RichText, ScrollArea, Ui};
use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd, TextMergeStream};
use regex::Regex;
use url::Url;

use crate::ui::fonts;
use crate::ui::theme::{RADIUS, palette};

const SIZE: f32 = 13.5;
const INDENT: f32 = 20.0;
/// CommonMark takes no `**` between punctuation and a letter, as in `**"값"**은`. This stands in for a letter there.
const FILLER: char = '\u{e000}';
/// The joiner, the selector and the skin tones that make one emoji of several. Not every font can join them.
const EMOJI_MODIFIERS: [char; 7] = ['\u{200d}', '\u{fe0f}', '🏻', '🏼', '🏽', '🏾', '🏿'];

static BOLD: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"\*\*([^*\s][^*\n]*)\*\*").expect("a constant"));
/// It ends before closing punctuation, and before a particle that follows with no space.
static BARE_LINK: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"https?://(\([!-'*-~]*\)|[!-~&&[^()<>"]])*(\([!-'*-~]*\)|[[:alnum:]/=_#-])"#).expect("a constant")
});

#[derive(Clone, Debug, Default, PartialEq)]
struct Span {
    text: String,
    strong: bool,
    italic: bool,
    struck: bool,
    code: bool,
    link: Option<Url>,
}

#[derive(Debug, PartialEq)]
enum Block {
    /// With its depth in lists and quotes, and the marker of the item that it begins.
    Words {
        depth: usize,
        marker: String,
        spans: Vec<Span>,
    },
    Code(String),
    Table(Vec<Vec<Vec<Span>>>),
    Rule,
}

/// Gives the link that was clicked, if one was.
pub fn show(ui: &mut Ui, markdown: &str) -> Option<Url> {
    let mut clicked = None;
    for (at, block) in parse(markdown).into_iter().enumerate() {
        match block {
            Block::Words { depth, marker, spans } => {
                ui.horizontal_top(|ui| {
                    ui.spacing_mut().item_spacing.x = 0.0;
                    let (_, gutter) = ui.allocate_space(egui::vec2(INDENT * depth as f32, SIZE));
                    ui.painter().text(
                        gutter.right_top() - egui::vec2(6.0, -1.0),
                        egui::Align2::RIGHT_TOP,
                        marker,
                        FontId::proportional(SIZE),
                        palette(ui).weak,
                    );
                    ui.vertical(|ui| words(ui, &spans, true, &mut clicked));
                });
            }
            Block::Code(code) => {
                drop(Frame::new().fill(palette(ui).field).corner_radius(RADIUS).inner_margin(10).show(ui, |ui| {
                    ScrollArea::horizontal().id_salt(at).auto_shrink([false, true]).show(ui, |ui| {
                        ui.add(
                            egui::Label::new(RichText::new(code.trim_end()).monospace().size(12.0))
                                .selectable(true)
                                .extend(),
                        )
                    })
                }))
            }
            Block::Table(rows) => {
                ScrollArea::horizontal().id_salt(at).show(ui, |ui| {
                    Grid::new(at).striped(true).min_row_height(22.0).spacing([16.0, 2.0]).show(ui, |ui| {
                        for row in rows {
                            for cell in &row {
                                words(ui, cell, false, &mut clicked);
                            }
                            ui.end_row();
                        }
                    })
                });
            }
            Block::Rule => {
                ui.separator();
            }
        }
    }
    clicked
}

fn words(ui: &mut Ui, spans: &[Span], wraps: bool, clicked: &mut Option<Url>) {
    let palette = palette(ui);
    ui.spacing_mut().interact_size.y = 18.0;
    let contents = |ui: &mut Ui| {
        ui.spacing_mut().item_spacing = egui::vec2(0.0, 1.0);
        for span in spans {
            let mut text = RichText::new(&span.text).font(if span.strong {
                fonts::strong(SIZE)
            } else {
                FontId::proportional(SIZE)
            });
            for (holds, style) in
                [(span.italic, RichText::italics as fn(_) -> _), (span.struck, RichText::strikethrough)]
            {
                text = if holds { style(text) } else { text };
            }
            if span.code {
                text = text.font(FontId::monospace(12.0)).background_color(palette.field);
            }
            match &span.link {
                Some(url) if ui.link(text.clone().color(palette.accent)).on_hover_text(url.as_str()).clicked() => {
                    *clicked = Some(url.clone())
                }
                Some(_) => {}
                None => {
                    ui.add(egui::Label::new(text).selectable(true));
                }
            }
        }
    };
    if wraps {
        ui.horizontal_wrapped(contents)
    } else {
        ui.horizontal(contents)
    };
}

fn parse(markdown: &str) -> Vec<Block> {
    let (mut blocks, mut spans, mut style) = (Vec::new(), Vec::<Span>::new(), Span::default());
    // The next number of each open list, or `None` for bullets and quotes.
    let (mut lists, mut marker, mut rows) = (Vec::<Option<u64>>::new(), String::new(), Vec::<Vec<_>>::new());
    let markdown = BOLD.replace_all(markdown, format!("**{FILLER}${{1}}{FILLER}**"));
    let options = Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH | Options::ENABLE_TASKLISTS;
    let mut is_in_code = false;
    for event in TextMergeStream::new(Parser::new_ext(&markdown, options)) {
        let ends_words = matches!(
            event,
            Event::Start(Tag::List(_) | Tag::CodeBlock(_) | Tag::BlockQuote(_))
                | Event::End(TagEnd::Paragraph | TagEnd::Heading(_) | TagEnd::Item | TagEnd::HtmlBlock)
        );
        if ends_words && !spans.is_empty() {
            blocks.push(Block::Words {
                depth: lists.len().min(6),
                marker: std::mem::take(&mut marker),
                spans: std::mem::take(&mut spans),
            });
        }
        let begins = matches!(event, Event::Start(_));
        match event {
            Event::Text(text) if style.link.is_none() && !is_in_code => spans.extend(with_links(&drawn(&text), &style)),
            Event::Text(text) | Event::Html(text) | Event::InlineHtml(text) => {
                spans.push(Span { text: drawn(&text), ..style.clone() })
            }
            Event::Start(Tag::CodeBlock(_)) => is_in_code = true,
            Event::Code(text) => spans.push(Span { text: drawn(&text), code: true, ..style.clone() }),
            Event::SoftBreak | Event::HardBreak => spans.push(Span { text: "\n".to_owned(), ..Span::default() }),
            Event::TaskListMarker(is_done) => marker = if is_done { "✓" } else { "○" }.to_owned(),
            Event::Rule => blocks.push(Block::Rule),
            Event::Start(Tag::Strong | Tag::Heading { .. })
            | Event::End(TagEnd::Strong | TagEnd::Heading(_) | TagEnd::TableHead) => style.strong = begins,
            Event::Start(Tag::Emphasis | Tag::Image { .. }) | Event::End(TagEnd::Emphasis | TagEnd::Image) => {
                style.italic = begins
            }
            Event::Start(Tag::Strikethrough) | Event::End(TagEnd::Strikethrough) => style.struck = begins,
            Event::Start(Tag::Link { dest_url, .. }) => {
                style.link = Url::parse(&dest_url).ok().filter(|url| ["http", "https"].contains(&url.scheme()))
            }
            Event::End(TagEnd::Link) => style.link = None,
            Event::Start(Tag::List(first)) => lists.push(first),
            Event::Start(Tag::BlockQuote(_)) => lists.push(None),
            Event::End(TagEnd::List(_) | TagEnd::BlockQuote(_)) => {
                lists.pop();
            }
            Event::Start(Tag::Item) => {
                marker = lists
                    .last_mut()
                    .and_then(Option::as_mut)
                    .map_or("•".to_owned(), |next| format!("{}.", std::mem::replace(next, next.saturating_add(1))))
            }
            Event::End(TagEnd::CodeBlock) => {
                is_in_code = false;
                blocks.push(Block::Code(spans.drain(..).map(|span| span.text).collect()));
            }
            Event::Start(Tag::TableHead | Tag::TableRow) => {
                style.strong = rows.is_empty();
                rows.push(Vec::new());
            }
            Event::End(TagEnd::TableCell) => {
                rows.last_mut().into_iter().for_each(|row| row.push(std::mem::take(&mut spans)))
            }
            Event::End(TagEnd::Table) => blocks.push(Block::Table(std::mem::take(&mut rows))),
            _ => {}
        }
    }
    blocks
}

fn drawn(text: &str) -> String {
    text.replace(|letter| letter == FILLER || EMOJI_MODIFIERS.contains(&letter), "")
}

fn with_links(text: &str, style: &Span) -> Vec<Span> {
    let span = |text: &str, link| Span { text: text.to_owned(), link, ..style.clone() };
    let (mut spans, mut done) = (Vec::new(), 0);
    for found in BARE_LINK.find_iter(text) {
        spans.push(span(&text[done..found.start()], None));
        spans.push(span(found.as_str(), Url::parse(found.as_str()).ok()));
        done = found.end();
    }
    spans.push(span(&text[done..], None));
    spans.retain(|span| !span.text.is_empty());
    spans
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn bold_and_bare_links_end_before_a_particle() {
        let blocks = parse("**\"값\"**은 https://a.test/a_(b)에서 ✔\u{fe0f} (https://b.test/?q=1).");
        let [Block::Words { spans, .. }] = &blocks[..] else { panic!("{blocks:?}") };
        let spans: Vec<_> = spans.iter().map(|span| (&*span.text, span.strong, span.link.is_some())).collect();
        let plain = |text| (text, false, false);
        let link = |text| (text, false, true);
        assert_eq!(
            spans,
            [
                ("\"값\"", true, false),
                plain("은 "),
                link("https://a.test/a_(b)"),
                plain("에서 ✔ ("),
                link("https://b.test/?q=1"),
                plain(").")
            ]
        );
    }

    #[test]
    fn an_image_is_only_its_words_and_only_web_links_are_links() {
        let blocks = parse("3. ![chart](https://a.test/?leak=1)[run](javascript:x)[**go**](https://a.test/)");
        let [Block::Words { depth: 1, marker, spans }] = &blocks[..] else { panic!("{blocks:?}") };
        let spans: Vec<_> =
            spans.iter().map(|span| (&*span.text, span.strong, span.link.as_ref().map(Url::as_str))).collect();
        assert_eq!(
            (&**marker, spans),
            ("3.", vec![("chart", false, None), ("run", false, None), ("go", true, Some("https://a.test/"))])
        );
    }
}
