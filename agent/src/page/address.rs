//! Reads an address as a person or a model writes it.

use url::{Host, Url};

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

#[cfg(test)]
mod tests {
    use super::*;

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
