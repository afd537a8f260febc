//! The network log as a caller may see it.

use crate::base::ids::TabId;
use crate::engine::{Bodies, Command, GlobalCommand, Headers, HttpMessage, NetworkEntry, Reply};
use crate::gate::ToolContext;
use crate::redact::{MASK, Redactor};
use crate::{Code, Result};

/// A cookie's value that is shorter than this is a preference, and is not looked for in bodies.
const MIN_TOKEN_BYTES: usize = 8;

/// The tab's log, oldest first, with cookie values and credentials masked.
pub(crate) async fn network_log(context: &ToolContext, tab: TabId, bodies: Bodies) -> Result<Vec<NetworkEntry>> {
    let Ok(Reply::NetworkLog(mut entries)) =
        context.browser().engine.call(tab, Command::Global(GlobalCommand::NetworkLog(bodies))).await
    else {
        return Err(Code::TabCrashed.because("The engine has ended, and its network log with it. Call browser_status."));
    };
    let passwords = context.secrets().storage_redactor();
    let with_bodies = if bodies == Bodies::None { &[] } else { &entries[..] };
    let mut tokens: Vec<_> =
        with_bodies.iter().flat_map(|entry| [&entry.request, &entry.response]).flat_map(tokens_in).collect();
    tokens.sort_unstable();
    tokens.dedup();
    let tokens = Redactor::new(tokens);
    for message in entries.iter_mut().flat_map(|entry| [&mut entry.request, &mut entry.response]) {
        message.headers = masked_headers(&message.headers);
        // An ellipsis is how the redactor knows that a secret may have been cut in two.
        let (encoding, mark) = (charset_of(message), if message.is_cut { "…" } else { "" });
        let text = format!("{}{mark}", encoding.decode(&message.body).0);
        if passwords.finds(&text) || tokens.finds(&text) {
            // The byte order mark outranks the header's charset, which no longer holds.
            let bom = if encoding == encoding_rs::UTF_8 { "" } else { "\u{feff}" };
            message.body = format!("{bom}{}", tokens.text(&passwords.text(&text))).into_bytes();
        }
    }
    Ok(entries)
}

fn tokens_in(message: &HttpMessage) -> impl Iterator<Item = &str> {
    let tokens = message.headers.iter().flat_map(|(name, value)| match name.as_str() {
        "cookie" | "set-cookie" => value
            .split(';')
            .take(if name == "cookie" { usize::MAX } else { 1 })
            .filter_map(|pair| Some(pair.split_once('=')?.1))
            .collect(),
        "authorization" => value.split_whitespace().skip(1).collect(),
        _ => Vec::new(),
    });
    tokens.map(str::trim).filter(|token| token.len() >= MIN_TOKEN_BYTES)
}

pub(crate) fn masked_headers(headers: &Headers) -> Headers {
    let pair = |pair: &str| pair.split_once('=').map_or(MASK.to_owned(), |(name, _)| format!("{name}={MASK}"));
    let mask = |name: &str, value: &str| match name {
        "cookie" => value.split(';').map(pair).collect::<Vec<_>>().join(";"),
        "set-cookie" => value
            .split_once(';')
            .map_or_else(|| pair(value), |(cookie, attributes)| format!("{};{attributes}", pair(cookie))),
        "authorization" | "proxy-authorization" | "x-api-key" => MASK.to_owned(),
        _ => value.to_owned(),
    };
    headers.iter().map(|(name, value)| (name.clone(), mask(name, value))).collect()
}

fn charset_of(message: &HttpMessage) -> &'static encoding_rs::Encoding {
    let media_type = message.header("content-type").and_then(|given| given.parse::<mime::Mime>().ok());
    let label = media_type.as_ref().and_then(|media_type| media_type.get_param(mime::CHARSET));
    label.and_then(|label| encoding_rs::Encoding::for_label(label.as_str().as_bytes())).unwrap_or(encoding_rs::UTF_8)
}

/// The body, if it is text in the charset that it declares. One that was cut may end in part of a character.
pub(crate) fn body_text(message: &HttpMessage) -> Option<String> {
    let mut decoder = charset_of(message).new_decoder();
    let mut text = String::with_capacity(decoder.max_utf8_buffer_length_without_replacement(message.body.len())?);
    let (result, _) = decoder.decode_to_string_without_replacement(&message.body, &mut text, !message.is_cut);
    (result == encoding_rs::DecoderResult::InputEmpty).then_some(text)
}
