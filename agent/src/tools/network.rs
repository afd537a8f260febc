use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;

use super::{ACTION_TIMEOUT, Handler, Shared, Spec};
use crate::Result;
use crate::engine::{Bodies, Message, RequestId, Transfer};
use crate::error::fail;
use crate::gate::{Call, write_file};
use crate::limits::Effect;
use crate::network::{har, text_of, transfers};
use crate::output::Output;
use crate::page::Page;
use crate::text::{glob_matches, shorten};

const MAX_DOMAINS: usize = 20;

#[derive(Deserialize, JsonSchema)]
pub(super) struct Network {
    /// Part of a URL, a glob, a method or a status
    filter: Option<String>,
    /// One request, with headers and bodies
    id: Option<u64>,
    /// Write a HAR file here
    har: Option<String>,
}

impl Handler for Network {
    const SPEC: Spec = Spec {
        name: "browser_network",
        description: "List the tab's requests.",
        effect: Effect::Read,
        shared: &[Shared::Tab, Shared::Paging, Shared::OutputPath],
        words: &["filter"],
        returns: "`requests`, oldest first: each `id`, `method`, `url`, `status`, `type`, `size` (bytes on the wire), `ms`, and where they apply `pending`, `mocked` and `error`; and `domains`: the totals of the twenty largest. With `id`: `request` (with `waitMs`, `requestHeaders` and `responseHeaders`), `requestBody` and `responseBody`. With `har`: that path and its count of `entries`. Cookie values and `Authorization` are masked.",
    };

    async fn run(self, call: &Call) -> Result<Output> {
        let page = Page::watch(call, call.tab()?, ACTION_TIMEOUT);
        let destination = self.har.as_deref().map(|path| call.writable(path)).transpose()?;
        let bodies = self
            .id
            .map_or(if destination.is_some() { Bodies::All } else { Bodies::None }, |id| Bodies::Of(RequestId(id)));
        let mut log = transfers(call, page.tab, bodies).await?;
        let redactor = call.commons().secrets.for_records();
        log.retain(|transfer| {
            self.id.is_none_or(|id| transfer.id.0 == id)
                && self.filter.as_ref().is_none_or(|filter| {
                    let url = redactor.text(transfer.url.as_str());
                    url.contains(filter)
                        || glob_matches(filter, &url)
                        || transfer.method == *filter
                        || transfer.status.is_some_and(|status| status.to_string() == *filter)
                })
        });

        let mut output = match (self.id, log.first(), destination) {
            (Some(id), None, _) => fail!(
                NotFound,
                "Tab {} has no request {id}; its log keeps the last 500. Call browser_network without \"id\" to list them.",
                page.tab
            ),
            (.., Some(path)) => {
                let mut har = har(&log);
                redactor.value(&mut har);
                write_file(&path, format!("{har:#}").as_bytes())?;
                Output::default().with("har", path).with("entries", log.len())
            }
            (Some(_), Some(transfer), None) => detail(transfer, call.max_chars()),
            (None, ..) => Output::default()
                .with("requests", log.iter().map(|transfer| row(transfer, 500)).collect::<Vec<_>>())
                .with("domains", totals(&log)),
        };
        output.redact(&redactor);
        page.report(output)
    }
}

fn row(transfer: &Transfer, max_url_chars: usize) -> Output {
    let media_type = transfer.response.header("content-type").and_then(|given| given.split(';').next());
    let row = Output::default()
        .with("id", transfer.id)
        .with("method", &transfer.method)
        .with("url", shorten(transfer.url.as_str(), max_url_chars))
        .with("status", transfer.status);
    let mut row = row
        .with("type", media_type.map(|given| shorten(given, 60)))
        .with("size", transfer.response.bytes)
        .with("ms", transfer.took.map(|took| took.round() as u64));
    for flag in [("pending", transfer.took.is_none()), ("mocked", transfer.is_mocked)]
        .into_iter()
        .filter_map(|(flag, holds)| holds.then_some(flag))
    {
        row.set(flag, true);
    }
    transfer.failure.iter().fold(row, |row, failure| row.with("error", failure))
}

/// Only the response's body can be paged, so the rest is kept to a part of `max_chars`.
fn detail(transfer: &Transfer, max_chars: usize) -> Output {
    let headers = |message: &Message| {
        let mut joined = BTreeMap::<_, Vec<_>>::new();
        message
            .headers
            .iter()
            .for_each(|(name, value)| joined.entry(name.clone()).or_default().push(shorten(value, max_chars / 40)));
        joined.into_iter().map(|(name, values)| (name, values.join("\n"))).collect::<BTreeMap<_, _>>()
    };
    let request = row(transfer, max_chars / 10)
        .with("waitMs", transfer.waited.map(|waited| waited.round() as u64))
        .with("requestHeaders", headers(&transfer.request))
        .with("responseHeaders", headers(&transfer.response));
    let mut output = Output::default().with("request", request);
    for (field, message, limit) in
        [("requestBody", &transfer.request, max_chars / 4), ("responseBody", &transfer.response, usize::MAX)]
    {
        match text_of(message) {
            _ if message.bytes == 0 => {}
            Some("") => output.warn(format!(
                "{field} is not kept: it is an image, a font or a medium, or newer bodies have taken its room."
            )),
            Some(text) => {
                if message.is_cut || text.chars().count() > limit {
                    output.warn(format!("{field} is only the start of {} bytes.", message.bytes));
                }
                output.set(field, shorten(text, limit));
            }
            None => output.warn(format!("{field} is not UTF-8 text. A HAR file has it.")),
        }
    }
    output
}

fn totals(log: &[Transfer]) -> Vec<serde_json::Value> {
    let mut domains = BTreeMap::<_, (usize, u64, usize)>::new();
    for transfer in log {
        let (requests, bytes, failed) = domains.entry(transfer.url.host_str().unwrap_or_default()).or_default();
        *requests += 1;
        *bytes += transfer.response.bytes;
        *failed += usize::from(transfer.failure.is_some() || transfer.status >= Some(400));
    }
    let mut domains: Vec<_> = domains.into_iter().collect();
    domains.sort_by_key(|(_, (_, bytes, _))| std::cmp::Reverse(*bytes));
    domains.into_iter().take(MAX_DOMAINS).map(|(domain, (requests, size, failed))| json!({"domain": domain, "requests": requests, "size": size, "failed": failed})).collect()
}
