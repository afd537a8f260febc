//! A page's main content, as Markdown.
//!
//! `dom_query` has a writer of its own, which is not used: it runs the terms of a `<dl>` together, and joins what
//! follows a table to the table's last row.

use dom_query::{Document, NodeRef};
use dom_smoothie::{Config, Readability};

use crate::base::text::collapse_whitespace;

/// Less than this is no article, and the whole page is given instead.
const MIN_ARTICLE_CHARS: usize = 200;
/// Below this depth an element gives only its text, which bounds the recursion.
const MAX_DEPTH: usize = 200;

const BLOCKS: &[&str] = &[
    "address",
    "article",
    "aside",
    "body",
    "center",
    "dd",
    "details",
    "dialog",
    "div",
    "dl",
    "dt",
    "fieldset",
    "figcaption",
    "figure",
    "footer",
    "form",
    "header",
    "legend",
    "li",
    "main",
    "nav",
    "p",
    "section",
    "summary",
    "caption",
    "tr",
    "td",
    "th",
];

pub(crate) fn article_markdown(html: &str, url: &str) -> String {
    let config = Config { max_elements_to_parse: 100_000, ..Config::default() };
    let url = url.starts_with("http").then_some(url);
    let article = Readability::new(html, url, Some(config)).and_then(|mut page| page.parse());
    let Some(article) = article.ok().filter(|article| article.text_content.trim().chars().count() >= MIN_ARTICLE_CHARS)
    else {
        return whole_markdown(html);
    };
    let body = whole_markdown(&article.content);
    // The search for the main content drops a heading that repeats the title.
    let heading = Document::from(html)
        .select("h1")
        .nodes()
        .iter()
        .map(|h1| collapse_whitespace(&h1.text()))
        .find(|heading| !heading.is_empty());
    match heading.unwrap_or(article.title) {
        title if title.is_empty() => body,
        title => {
            let repeated = format!("## {title}\n\n");
            format!("# {title}\n\n{}", body.strip_prefix(&repeated).unwrap_or(&body))
        }
    }
}

pub(crate) fn whole_markdown(html: &str) -> String {
    let document = Document::from(html);
    document.select("body").nodes().first().map(|body| blocks_of(body, 0).join("\n\n")).unwrap_or_default()
}

#[derive(Default)]
struct Writer {
    blocks: Vec<String>,
    line: String,
}

fn blocks_of(parent: &NodeRef, depth: usize) -> Vec<String> {
    let mut writer = Writer::default();
    writer.children(parent, depth);
    writer.end_paragraph();
    writer.blocks
}

fn inline_of(parent: &NodeRef, depth: usize) -> String {
    collapse_whitespace(&blocks_of(parent, depth).join(" "))
}

impl Writer {
    fn end_paragraph(&mut self) {
        let lines: Vec<_> = self.line.split('\n').map(collapse_whitespace).filter(|line| !line.is_empty()).collect();
        self.line.clear();
        if !lines.is_empty() {
            self.blocks.push(lines.join("\n"));
        }
    }

    fn block(&mut self, text: String) {
        self.end_paragraph();
        if !text.is_empty() {
            self.blocks.push(text);
        }
    }

    fn children(&mut self, parent: &NodeRef, depth: usize) {
        for child in parent.children_it(false) {
            if child.is_element() && depth < MAX_DEPTH {
                self.element(&child, depth + 1);
            } else if child.is_text() || child.is_element() {
                self.line += &child.text().replace('\n', " ");
            }
        }
    }

    fn element(&mut self, element: &NodeRef, depth: usize) {
        let tag = element.node_name().unwrap_or_default();
        match &*tag {
            "h1" | "h2" | "h3" | "h4" | "h5" | "h6" => {
                let (level, text) = (tag[1..].parse().unwrap_or(1), inline_of(element, depth));
                self.block(if text.is_empty() { text } else { format!("{} {text}", "#".repeat(level)) });
            }
            "br" => self.line.push('\n'),
            "hr" => self.block("---".to_owned()),
            "pre" => {
                let code = element.text();
                let fence = if code.contains("```") { "~~~~" } else { "```" };
                self.block(format!("{fence}\n{}\n{fence}", code.trim_matches('\n')));
            }
            "blockquote" => self.block(
                blocks_of(element, depth)
                    .join("\n\n")
                    .lines()
                    .map(|line| format!("> {line}"))
                    .collect::<Vec<_>>()
                    .join("\n"),
            ),
            "ul" | "ol" | "menu" => self.block(list(element, &*tag == "ol", depth)),
            "table" if is_data_table(element) => {
                element
                    .children_it(false)
                    .filter(|child| child.has_name("caption"))
                    .for_each(|caption| self.block(inline_of(&caption, depth)));
                self.block(table(element, depth));
            }
            "img" => {
                if let (Some(alt), Some(source)) =
                    (element.attr("alt").filter(|alt| !alt.trim().is_empty()), element.attr("src"))
                {
                    self.line += &format!("![{}]({})", collapse_whitespace(&alt), destination(&source));
                }
            }
            "a" => match element.attr("href").filter(|href| !href.starts_with("javascript:")) {
                Some(href) => self.marked(element, "[", &format!("]({})", destination(&href)), depth),
                None => self.children(element, depth),
            },
            "b" | "strong" => self.marked(element, "**", "**", depth),
            "i" | "em" => self.marked(element, "*", "*", depth),
            "code" | "kbd" | "samp" => self.marked(element, "`", "`", depth),
            "del" | "s" => self.marked(element, "~~", "~~", depth),
            tag if BLOCKS.contains(&tag) => {
                self.end_paragraph();
                self.children(element, depth);
                self.end_paragraph();
            }
            _ => self.children(element, depth),
        }
    }

    /// Marks hug their words, so the white space at the element's edges goes outside them.
    fn marked(&mut self, element: &NodeRef, open: &str, close: &str, depth: usize) {
        let (raw, blocks) = (element.text(), blocks_of(element, depth));
        if blocks.len() > 1 && open != "[" {
            for block in blocks {
                self.block(block);
            }
            return;
        }
        let space = |at_edge: bool| if at_edge { " " } else { "" };
        let text = collapse_whitespace(&blocks.join(" "));
        let marked = if text.is_empty() { text } else { format!("{open}{text}{close}") };
        self.line += &format!(
            "{}{marked}{}",
            space(raw.starts_with(char::is_whitespace)),
            space(raw.ends_with(char::is_whitespace))
        );
    }
}

fn destination(url: &str) -> String {
    url.replace('(', "%28").replace(')', "%29").replace(' ', "%20")
}

fn list(element: &NodeRef, numbered: bool, depth: usize) -> String {
    let start: i64 = element.attr("start").and_then(|start| start.parse::<i32>().ok()).map_or(1, i64::from);
    let items = element
        .element_children()
        .into_iter()
        .map(|item| blocks_of(&item, depth).join("\n"))
        .filter(|text| !text.is_empty());
    let lines = items.zip(start..).map(|(text, number)| {
        let bullet = if numbered { format!("{number}. ") } else { "- ".to_owned() };
        format!("{bullet}{}", text.replace('\n', &format!("\n{}", " ".repeat(bullet.len()))))
    });
    lines.collect::<Vec<_>>().join("\n")
}

fn rows_of<'a>(table: &NodeRef<'a>) -> Vec<NodeRef<'a>> {
    let children = table.element_children().into_iter();
    children
        .flat_map(|child| if child.has_name("tr") { vec![child] } else { child.element_children() })
        .filter(|row| row.has_name("tr"))
        .collect()
}

/// A table that holds tables or headings, or has one column, is there for layout.
fn is_data_table(table: &NodeRef) -> bool {
    let holds_structure =
        table.descendants_it().any(|node| ["table", "h1", "h2", "h3", "pre"].iter().any(|tag| node.has_name(tag)));
    !holds_structure && rows_of(table).iter().any(|row| row.element_children().len() > 1)
}

fn table(element: &NodeRef, depth: usize) -> String {
    let cells_of = |row: &NodeRef| -> Vec<String> {
        let cells = row.element_children().into_iter().flat_map(|cell| {
            let span = cell.attr("colspan").and_then(|span| span.parse().ok()).unwrap_or(1usize).clamp(1, 50);
            std::iter::once(inline_of(&cell, depth).replace('|', "\\|"))
                .chain(std::iter::repeat_n(String::new(), span - 1))
        });
        cells.collect()
    };
    let mut rows: Vec<_> =
        rows_of(element).iter().map(cells_of).filter(|cells| cells.iter().any(|cell| !cell.is_empty())).collect();
    let Some(columns) = rows.iter().map(Vec::len).max() else { return String::new() };
    rows[0].resize(columns, String::new());
    rows.insert(1, vec!["---".to_owned(); columns]);
    rows.iter().map(|cells| format!("| {} |", cells.join(" | "))).collect::<Vec<_>>().join("\n")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn structure_survives() {
        let html = "<h2>Ports</h2><p>See <a href='http://a/(b)'>the <b>list </b></a>now<br>or later<ol \
                    start=3><li>One<ul><li>Inner</ul></ol><table><tr><th>Port<th>Height<tr><td \
                    colspan=2>a|b</table><pre>x\n  y</pre>";
        let expected = "## Ports\n\nSee [the **list**](http://a/%28b%29) now\nor later\n\n3. One\n   - Inner\n\n| \
                        Port | Height |\n| --- | --- |\n| a\\|b |  |\n\n```\nx\n  y\n```";
        assert_eq!(whole_markdown(html), expected);
    }

    #[test]
    fn a_short_page_is_given_whole() {
        assert_eq!(
            article_markdown("<title>T</title><nav>Home</nav><p>Plain prose.", "about:blank"),
            "Home\n\nPlain prose."
        );
    }
}
