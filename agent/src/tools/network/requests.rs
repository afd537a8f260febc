use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::har::to_har;
use super::log::{body_text, network_log};
use crate::Result;
use crate::base::error::fail;
use crate::base::text::{glob_matches, shorten};
use crate::engine::{Bodies, HttpMessage, NetworkEntry, RequestId};
use crate::gate::{CommonArgs, FileArg, Spec, Tool, ToolContext, ToolGroup, ToolOutput};
use crate::policy::Effect;
use crate::redact::Redactor;
use crate::tools::ACTION_TIMEOUT;
use crate::tools::report::report;

const MAX_DOMAINS: usize = 20;

#[derive(Deserialize, JsonSchema)]
pub(crate) struct Network {
    /// Part of a URL, a glob, a method or a status
    filter: Option<String>,
    /// One request, with headers and bodies
    id: Option<u64>,
    /// Write a HAR file here
    har: Option<String>,
}

impl Tool for Network {
    const SPEC: Spec = Spec {
        name: "browser_network",
        description: "List the tab's requests.",
        effect: Effect::Read,
        common_args: &[CommonArgs::Tab, CommonArgs::Paging, CommonArgs::OutputPath],
        positional_args: &["filter"],
        returns: "`requests`, oldest first: each `id`, `method`, `url`, `status`, `type`, `size` (bytes on the wire), \
                  `ms`, and where they apply `pending`, `mocked` and `error`; and `domains`: the totals of the twenty \
                  largest. With `id`: `request` (with `waitMs`, `requestHeaders` and `responseHeaders`), \
                  `requestBody` and `responseBody`. With `har`: that path and its count of `entries`. Cookie values \
                  and `Authorization` are masked.",
        example: r#"{"filter": "*/api/*"}"#,
        group: ToolGroup::Developer,
        file_args: &[FileArg::Writes("har")],
        ..Spec::DEFAULT
    };

    async fn run(self, context: &ToolContext) -> Result<ToolOutput> {
        let page = context.observe(context.tabs().resolve()?, ACTION_TIMEOUT);
        let destination = context.destination(self.har.as_deref()).await?;
        let bodies = self
            .id
            .map_or(if destination.is_some() { Bodies::All } else { Bodies::None }, |id| Bodies::Of(RequestId(id)));
        let mut log = network_log(context, page.tab, bodies).await?;
        let redactor = context.secrets().storage_redactor();
        log.retain(|entry| {
            self.id.is_none_or(|id| entry.id.0 == id)
                && self.filter.as_ref().is_none_or(|filter| {
                    let url = redactor.text(entry.url.as_str());
                    url.contains(filter)
                        || glob_matches(filter, &url)
                        || entry.method == *filter
                        || entry.status.is_some_and(|status| status.to_string() == *filter)
                })
        });

        let mut output = match (self.id, log.first(), destination) {
            (Some(id), None, _) => fail!(
                NotFound,
                "Tab {} has no request {id}; its log keeps the last 500. Call browser_network without \"id\" to list \
                 them.",
                page.tab
            ),
            (.., Some(path)) => {
                let mut har = to_har(&log);
                redactor.value(&mut har);
                path.write(format!("{har:#}").as_bytes())?;
                ToolOutput::default().with_meta("har", path).with("entries", log.len())
            }
            (Some(_), Some(entry), None) => detail(entry, context.max_chars(), &redactor),
            (None, ..) => ToolOutput::default()
                .with_body("requests", log.iter().map(|entry| row(entry, 500, &redactor)).collect::<Vec<_>>())
                .with("domains", totals(&log)),
        };
        output.redact(&redactor);
        report(context, &page, output)
    }
}

#[derive(Serialize)]
struct RequestRow<'e> {
    id: RequestId,
    method: &'e str,
    url: String,
    status: Option<u16>,
    #[serde(rename = "type")]
    media_type: Option<String>,
    size: u64,
    ms: Option<u64>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pending: bool,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    mocked: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    error: Option<&'e str>,
}

/// Each text is redacted before it is cut, since the caller chooses where the cut falls.
fn row<'e>(entry: &'e NetworkEntry, max_url_chars: usize, redactor: &Redactor) -> RequestRow<'e> {
    let media_type = entry.response.header("content-type").and_then(|given| given.split(';').next());
    RequestRow {
        id: entry.id,
        method: &entry.method,
        url: shorten(&redactor.text(entry.url.as_str()), max_url_chars),
        status: entry.status,
        media_type: media_type.map(|given| shorten(given, 60)),
        size: entry.response.bytes,
        ms: entry.took.map(|took| took.round() as u64),
        pending: entry.took.is_none(),
        mocked: entry.is_mocked,
        error: entry.failure.as_deref(),
    }
}

/// Only the response's body can be paged, so the rest is kept to a part of `max_chars`.
fn detail(entry: &NetworkEntry, max_chars: usize, redactor: &Redactor) -> ToolOutput {
    let headers = |message: &HttpMessage| {
        let mut joined = BTreeMap::<_, Vec<_>>::new();
        message.headers.iter().for_each(|(name, value)| {
            joined.entry(name.clone()).or_default().push(shorten(&redactor.text(value), max_chars / 40))
        });
        joined.into_iter().map(|(name, values)| (name, values.join("\n"))).collect::<BTreeMap<_, _>>()
    };
    let mut request = json!(row(entry, max_chars / 10, redactor));
    request["waitMs"] = json!(entry.waited.map(|waited| waited.round() as u64));
    request["requestHeaders"] = json!(headers(&entry.request));
    request["responseHeaders"] = json!(headers(&entry.response));
    let mut output = ToolOutput::default().with("request", request);
    if let Some(text) = shown_body("requestBody", &entry.request, max_chars / 4, redactor, &mut output) {
        output = output.with("requestBody", text);
    }
    if let Some(text) = shown_body("responseBody", &entry.response, usize::MAX, redactor, &mut output) {
        output = output.with_body("responseBody", text);
    }
    output
}

/// The body as text of at most `limit` characters. A warning says what is left out, and why.
fn shown_body(
    field: &str,
    message: &HttpMessage,
    limit: usize,
    redactor: &Redactor,
    output: &mut ToolOutput,
) -> Option<String> {
    if message.bytes == 0 {
        return None;
    }
    let Some(text) = body_text(message) else {
        output.warn(format!("{field} is not text. A HAR file has it."));
        return None;
    };
    let text = redactor.text(&text);
    if text.is_empty() {
        output.warn(format!(
            "{field} is not kept: it is an image, a font or a medium, or newer bodies have taken its room."
        ));
        return None;
    }
    if message.is_cut || text.chars().count() > limit {
        output.warn(format!("{field} is only the start of {} bytes.", message.bytes));
    }
    Some(shorten(&text, limit))
}

#[derive(Default, Serialize)]
struct DomainTotals<'e> {
    domain: &'e str,
    requests: usize,
    size: u64,
    failed: usize,
}

fn totals(log: &[NetworkEntry]) -> Vec<DomainTotals<'_>> {
    let mut domains = BTreeMap::new();
    for entry in log {
        let domain = entry.url.host_str().unwrap_or_default();
        let totals = domains.entry(domain).or_insert(DomainTotals { domain, ..DomainTotals::default() });
        totals.requests += 1;
        totals.size += entry.response.bytes;
        totals.failed += usize::from(entry.failure.is_some() || entry.status >= Some(400));
    }
    let mut domains: Vec<_> = domains.into_values().collect();
    domains.sort_by_key(|totals| std::cmp::Reverse(totals.size));
    domains.truncate(MAX_DOMAINS);
    domains
}
