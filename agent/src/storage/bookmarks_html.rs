//! Reads the bookmarks file that Firefox, Chrome, Safari and Edge export.

use dom_query::{Document, NodeRef};
use encoding_rs::{Encoding, UTF_8};
use regex::bytes::Regex;
use url::Url;

use super::history::HistoryEntry;
use crate::base::text::{encoding_of, encoding_remark};

pub struct BookmarksFile {
    /// Those of web pages and files.
    pub bookmarks: Vec<HistoryEntry>,
    /// How many others there were, such as scripts.
    pub skipped: usize,
    /// What to tell the user if it was not UTF-8.
    pub encoding: Option<String>,
}

pub fn read_bookmarks_html(bytes: &[u8]) -> BookmarksFile {
    let found = encoding_of(bytes);
    // Saving a file anew changes its encoding and leaves its declaration, so only an older encoding is believed.
    let is_unicode = found.output_encoding() == UTF_8;
    let encoding = declared_encoding(bytes).filter(|declared| !is_unicode && *declared != UTF_8).unwrap_or(found);
    let document = Document::from(&*encoding.decode(bytes).0);
    let links = document.select("a[href]");
    let bookmarks: Vec<_> = links.nodes().iter().filter_map(bookmark).collect();
    let skipped = links.length() - bookmarks.len();
    BookmarksFile { bookmarks, skipped, encoding: encoding_remark(encoding) }
}

fn declared_encoding(bytes: &[u8]) -> Option<&'static Encoding> {
    let declaration = Regex::new(r#"(?i-u)<meta[^>]*charset=["']?([\w-]+)"#).expect("a constant");
    Encoding::for_label(&declaration.captures(&bytes[..bytes.len().min(1024)])?[1])
}

fn bookmark(link: &NodeRef) -> Option<HistoryEntry> {
    let url = Url::parse(&link.attr("href")?).ok().filter(crate::base::address::is_page)?;
    let mut folders: Vec<_> =
        link.ancestors_it(None).filter(|above| above.has_name("dl")).filter_map(|list| folder_name(&list)).collect();
    folders.reverse();
    // Some write milliseconds or microseconds.
    let mut time = link
        .attr("add_date")
        .and_then(|time| time.trim().parse().ok())
        .unwrap_or_else(|| chrono::Utc::now().timestamp());
    while time > 100_000_000_000 {
        time /= 1000;
    }
    Some(HistoryEntry {
        url: url.into(),
        title: link.text().trim().to_owned(),
        folder: folders.join(" / "),
        time,
        is_bookmark: true,
    })
}

/// A folder is a heading and then a list, or with a description between them, a list inside that.
fn folder_name(list: &NodeRef) -> Option<String> {
    let after_description =
        || list.parent().filter(|parent| parent.has_name("dd"))?.prev_element_sibling()?.first_element_child();
    let heading = list.prev_element_sibling().filter(|before| before.has_name("h3")).or_else(after_description)?;
    Some(heading.text().trim().to_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    const EXPORT: &str = "<!DOCTYPE NETSCAPE-Bookmark-file-1>\r\n\
        <TITLE>Bookmarks</TITLE><H1>Bookmarks</H1>\r\n<DL><p>\r\n\
        <DT><H3>Bar</H3><DL><p><DT><H3>요리</H3><DD>A description<DL><p>\
        <DT><A HREF=\"https://a.test/?x=1&amp;y=2\" ADD_DATE=\"1700000000000\">Tea &amp; 떡</A></DL><p>\
        <DT><A HREF=\"javascript:alert(1)\">Script</A><DT><A HREF=\"place:sort=8\">Recent</A></DL><p>\
        <DT><A HREF=\"http://b.test\" ADD_DATE=\"5\"></A></DL>";

    #[test]
    fn a_declared_charset_decides_what_the_bytes_cannot() {
        let text = "<META CONTENT=\"text/html; charset=EUC-KR\"><A HREF=\"http://a.test\">집</A>";
        for bytes in [&encoding_rs::EUC_KR.encode(text).0, text.as_bytes()] {
            let file = read_bookmarks_html(bytes);
            assert_eq!(file.bookmarks[0].title, "집");
            assert_eq!(file.encoding.is_some_and(|remark| remark.contains("EUC-KR")), bytes != text.as_bytes());
        }
    }

    #[test]
    fn folders_dates_and_titles_come_through_in_any_encoding() {
        let utf16: Vec<u8> = format!("\u{feff}{EXPORT}").encode_utf16().flat_map(u16::to_le_bytes).collect();
        for bytes in [EXPORT.as_bytes(), &utf16] {
            let BookmarksFile { bookmarks, skipped, .. } = read_bookmarks_html(bytes);
            let read: Vec<_> = bookmarks
                .iter()
                .map(|place| (place.url.as_str(), place.title.as_str(), place.folder.as_str(), place.time))
                .collect();
            assert_eq!(
                read,
                [("https://a.test/?x=1&y=2", "Tea & 떡", "Bar / 요리", 1_700_000_000), ("http://b.test/", "", "", 5)]
            );
            assert_eq!(skipped, 2);
        }
    }
}
