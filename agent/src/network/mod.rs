//! The network log and the policy, as callers see and write them.

mod har;
mod rules;

pub(crate) use har::har;
pub(crate) use rules::{GivenRule, checked_glob, checked_headers};

use crate::engine::{Bodies, Command, Headers, Message, Order, Reply, TabId, Transfer};
use crate::gate::Call;
use crate::secrets::{MASK, Redactor};
use crate::{Code, Result};

/// A cookie's value that is shorter than this is a preference, and is not looked for in bodies.
const LEAST_TOKEN_BYTES: usize = 8;

/// The tab's log, oldest first, with cookie values and credentials masked.
pub(crate) async fn transfers(call: &Call, tab: TabId, bodies: Bodies) -> Result<Vec<Transfer>> {
    let Ok(Reply::Transfers(mut transfers)) =
        call.browser.engine.ask(tab, Command::Order(Order::Transfers(bodies))).await
    else {
        return Err(Code::TabCrashed.because("The engine has ended, and its network log with it. Call browser_status."));
    };
    let passwords = call.commons().secrets.for_records();
    let mut tokens: Vec<_> = transfers
        .iter()
        .filter(|_| bodies != Bodies::None)
        .flat_map(|transfer| [&transfer.request, &transfer.response])
        .flat_map(tokens_in)
        .collect();
    tokens.sort_unstable();
    tokens.dedup();
    let tokens = Redactor::new(tokens);
    for message in transfers.iter_mut().flat_map(|transfer| [&mut transfer.request, &mut transfer.response]) {
        message.headers = masked(&message.headers);
        // An ellipsis is how the redactor knows that a secret may have been cut in two.
        let text = format!("{}{}", String::from_utf8_lossy(&message.body), if message.is_cut { "…" } else { "" });
        if passwords.finds(&text) || tokens.finds(&text) {
            message.body = tokens.text(&passwords.text(&text)).as_bytes().to_vec();
        }
    }
    Ok(transfers)
}

fn tokens_in(message: &Message) -> impl Iterator<Item = &str> {
    let tokens = message.headers.iter().flat_map(|(name, value)| match name.as_str() {
        "cookie" | "set-cookie" => value
            .split(';')
            .take(if name == "cookie" { usize::MAX } else { 1 })
            .filter_map(|pair| Some(pair.split_once('=')?.1))
            .collect(),
        "authorization" => value.split_whitespace().skip(1).collect(),
        _ => Vec::new(),
    });
    tokens.map(str::trim).filter(|token| token.len() >= LEAST_TOKEN_BYTES)
}

pub(crate) fn masked(headers: &Headers) -> Headers {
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

/// The body, if it is text. One that was cut may end in part of a character.
pub(crate) fn text_of(message: &Message) -> Option<&str> {
    match str::from_utf8(&message.body) {
        Err(error) if message.is_cut && error.error_len().is_none() => {
            str::from_utf8(&message.body[..error.valid_up_to()]).ok()
        }
        text => text.ok(),
    }
}
