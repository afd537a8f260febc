//! Reads an address as a user or a model writes it.

use url::{Host, Url};

/// The page that a user means by what they typed, or `None` if it is something to search for.
pub fn typed(text: &str) -> Option<Url> {
    let text = text.trim();
    if std::path::Path::new(text).is_absolute() && !text.starts_with("//") {
        return Url::from_file_path(text).ok();
    }
    let url = parse(text)
        .filter(|url| ["http", "https", "file", "data"].contains(&url.scheme()) || url.as_str() == "about:blank")?;
    let has_scheme = text
        .get(..url.scheme().len() + 1)
        .is_some_and(|start| start.eq_ignore_ascii_case(&format!("{}:", url.scheme())));
    let looks_like_host = match url.host() {
        // "3.14" is an address too, by the URL standard.
        Some(Host::Ipv4(address)) => text.starts_with(&address.to_string()),
        Some(Host::Domain(name)) => {
            is_loopback(&url)
                || url.port().is_some()
                || text.contains('/') && name.contains('.')
                || psl::domain(name.as_bytes()).is_some_and(|domain| domain.suffix().is_known())
        }
        _ => true,
    };
    (has_scheme || (looks_like_host && url.username().is_empty() && !text.contains(char::is_whitespace))).then_some(url)
}

/// The URL meant by `text`. A missing scheme is https, or http for this machine.
pub fn parse(text: &str) -> Option<Url> {
    let text = text.trim();
    // In "localhost:3000" and "example.com:8443/x" what looks like a scheme is a host.
    let is_host_and_port = text
        .split_once(':')
        .is_some_and(|(_, rest)| rest.split(['/', '?', '#']).next().is_some_and(|port| port.parse::<u16>().is_ok()));
    match Url::parse(text) {
        Ok(url) if !is_host_and_port || ["javascript", "data", "tel"].contains(&url.scheme()) => return Some(url),
        _ if text.contains("://") && !text.starts_with("//") && !text.split("://").next()?.contains(['/', '?']) => {
            return None;
        }
        _ if text.starts_with(['/', '.']) && !text.starts_with("//") => return None,
        _ => {}
    }
    let rest = text.trim_start_matches("//");
    let secure = Url::parse(&format!("https://{rest}")).ok()?;
    if is_loopback(&secure) { Url::parse(&format!("http://{rest}")).ok() } else { Some(secure) }
}

pub fn is_loopback(url: &Url) -> bool {
    match url.host() {
        Some(Host::Domain(name)) => name.trim_end_matches('.').rsplit('.').next() == Some("localhost"),
        Some(Host::Ipv4(address)) => address.is_loopback() || address.is_unspecified(),
        Some(Host::Ipv6(address)) => address.to_canonical().is_loopback() || address.to_canonical().is_unspecified(),
        None => false,
    }
}

/// Whether a page may send a frame there, which then shows a document.
pub fn has_document_scheme(url: &Url) -> bool {
    ["http", "https", "about", "data", "blob", "file"].contains(&url.scheme())
}

/// Whether it is worth keeping in the history or as a bookmark.
pub fn is_page(url: &Url) -> bool {
    ["http", "https", "file"].contains(&url.scheme())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_is_typed_is_a_page_or_a_search() {
        for text in
            ["example.com", "localhost", "nas:5000", "192.168.0.1", "한글.kr", "wiki.corp/page", "http://intranet/a b"]
        {
            assert!(typed(text).is_some(), "{text}");
        }
        for text in [
            "cats",
            "what is example.com",
            "3.14",
            "node.js",
            "kim@example.com",
            "고양이",
            "javascript:alert(1)",
            "define:word",
            "",
        ] {
            assert_eq!(typed(text), None, "{text}");
        }
    }

    #[test]
    fn a_missing_scheme_is_supplied() {
        for (text, url) in [
            ("example.com", "https://example.com/"),
            (" example.com:8443/a?b=http://c ", "https://example.com:8443/a?b=http://c"),
            ("example.com/?to=http://c", "https://example.com/?to=http://c"),
            ("localhost:3000", "http://localhost:3000/"),
            ("127.0.0.1:8000/x", "http://127.0.0.1:8000/x"),
            ("[::1]:80", "http://[::1]/"),
            ("//example.com", "https://example.com/"),
            ("http://example.com", "http://example.com/"),
            ("about:blank", "about:blank"),
            ("javascript:1", "javascript:1"),
        ] {
            assert_eq!(parse(text).unwrap().as_str(), url);
        }
        for text in ["", "two words", "http://", "/etc/passwd", "./page.html"] {
            assert_eq!(parse(text), None, "{text}");
        }
    }
}
