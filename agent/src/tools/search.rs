use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::{Handler, READ_TIMEOUT, Shared, Spec};
use crate::Result;
use crate::error::fail;
use crate::gate::Call;
use crate::limits::Effect;
use crate::output::Output;
use crate::page::{Frame, Page};
use crate::profile::Settings;
use crate::search::{self, SearchEngine};

#[derive(Deserialize, JsonSchema)]
pub(super) struct Search {
    query: String,
    /// duckduckgo, google, bing, naver, baidu, or one from the settings
    engine: Option<String>,
}

#[derive(Deserialize, PartialEq, Serialize)]
struct Hit {
    title: String,
    url: String,
    snippet: String,
}

#[derive(Deserialize)]
struct Reading {
    results: Vec<Hit>,
    outcome: String,
}

impl Handler for Search {
    const SPEC: Spec = Spec {
        name: "browser_search",
        description: "Search the web, and return the results without ads.",
        effect: Effect::Browse,
        shared: &[Shared::Tab],
        words: &["query"],
        returns: "`engine`, and `results`: each `title`, `url` and `snippet`. The tab is left on the results page. A challenge page is `blocked`. See [Search](search.md).",
    };

    async fn run(self, call: &Call) -> Result<Output> {
        if self.query.trim().is_empty() {
            fail!(InvalidArgs, "\"query\" is empty.");
        }
        // Read now, so that a change needs no restart.
        let settings = Settings::peek(&call.commons().profile).unwrap_or_default();
        let mut engines = search::engines(&settings.engines);
        let engine =
            self.engine.map_or_else(|| Ok(settings.chosen_engine()), |name| search::named(&engines, &name).cloned())?;
        let opened = call.part("browser_navigate", json!({"url": engine.url_for(&self.query)})).await?;
        engines.sort_by_key(|each| *each != engine);

        let page = call.page(READ_TIMEOUT).await?;
        let output = read_results(&page, &engines).await?;
        match opened.0.get("status").and_then(|status| status.as_u64()) {
            Some(status @ (403 | 429)) => fail!(
                Blocked,
                "{} refused the search with HTTP status {status}. Try another \"engine\".",
                engine.label()
            ),
            Some(status @ 400..) => fail!(
                NavigationFailed,
                "{} answered with HTTP status {status}. Try another \"engine\".",
                engine.label()
            ),
            _ => page.report(output.with("engine", engine.name)),
        }
    }
}

pub(super) async fn read_results(page: &Page<'_>, engines: &[SearchEngine]) -> Result<Output> {
    let Reading { results, outcome } = page.ask(&Frame::TOP, "searchResults", json!({"engines": engines})).await?.value;
    let mut hits = Vec::new();
    for hit in results.into_iter().filter_map(|hit| Some(Hit { url: search::unwrapped(&hit.url)?.into(), ..hit })) {
        if !hits.contains(&hit) {
            hits.push(hit);
        }
    }
    match outcome.as_str() {
        "challenge" => fail!(Blocked, "The site shows a challenge instead of results. Try another engine, or hand the tab over with browser_wait and \"person\"."),
        "guessed" if hits.is_empty() => page.warn("Nothing on this page looks like a list of results, which does not prove that there are none. Call browser_read."),
        _ => {}
    }
    Ok(Output::default().with("results", hits))
}
