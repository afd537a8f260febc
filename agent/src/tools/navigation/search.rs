use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;
use url::Url;

use super::navigate::Navigate;
use crate::Result;
use crate::base::error::fail;
use crate::gate::{CommonArgs, Replay, SkillInput, Spec, Tool, ToolContext, ToolGroup, ToolOutput};
use crate::page::Page;
use crate::policy::Effect;
use crate::rpc::{SearchOutcome, SearchResult, ops};
use crate::storage::{SearchEngine, Settings, search_engine_named, search_engines_with, unwrap_result_link};
use crate::tabs::Frame;
use crate::tools::READ_TIMEOUT;
use crate::tools::report::report;

#[derive(Deserialize, JsonSchema)]
pub(crate) struct Search {
    #[schemars(title = "What to search for")]
    query: String,
    /// duckduckgo, google, bing, naver, baidu, or one from the settings
    engine: Option<String>,
}

impl Tool for Search {
    const SPEC: Spec = Spec {
        name: "browser_search",
        description: "Search the web, and return the results without ads.",
        effect: Effect::Browse,
        common_args: &[CommonArgs::Tab],
        positional_args: &["query"],
        returns: "`engine`, and `results`: each `title`, `url` and `snippet`, and `site` where the link is the engine's own and hides it. The tab is left on the results page. A \
                  challenge page is `blocked`. See [Search](search.md).",
        example: r#"{"query": "tide tables", "engine": "bing"}"#,
        group: ToolGroup::Navigation,
        site_grant: true,
        replay: Replay::Action,
        skill_inputs: &[SkillInput::Text("query")],
        ..Spec::DEFAULT
    };

    async fn run(self, context: &ToolContext) -> Result<ToolOutput> {
        if self.query.trim().is_empty() {
            fail!(InvalidArgs, "\"query\" is empty.");
        }
        // Read now, so that a change needs no restart.
        let settings = Settings::peek(&context.services().profile).unwrap_or_default();
        let mut engines = search_engines_with(&settings.engines);
        let engine = self
            .engine
            .map_or_else(|| Ok(settings.chosen_engine()), |name| search_engine_named(&engines, &name).cloned())?;
        let opened = context.run_preapproved::<Navigate>(json!({"url": engine.url_for(&self.query)})).await?;
        engines.sort_by_key(|each| *each != engine);

        let page = context.page(READ_TIMEOUT).await?;
        let output = ToolOutput::default().with_body("results", read_results(&page, engines).await?);
        match opened.get("status").and_then(|status| status.as_u64()) {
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
            _ => report(context, &page, output.with_meta("engine", engine.name)),
        }
    }
}

fn site_of(url: &Url) -> &str {
    url.domain().and_then(psl::domain_str).or(url.host_str()).unwrap_or_default()
}

pub(crate) async fn read_results(page: &Page<'_>, engines: Vec<SearchEngine>) -> Result<Vec<SearchResult>> {
    let found = page.call(&Frame::TOP, ops::SearchResults { engines }).await?.value;
    let engine_url = page.with_tab(|tab| Url::parse(tab.navigation.address()).ok())?;
    let mut results = Vec::new();
    for result in found.results {
        let Some(url) = unwrap_result_link(&result.url) else { continue };
        let is_opaque = engine_url.as_ref().is_some_and(|engine| site_of(engine) == site_of(&url));
        let result =
            SearchResult { url: url.into(), site: if is_opaque { result.site } else { String::new() }, ..result };
        if !results.contains(&result) {
            results.push(result);
        }
    }
    match found.outcome {
        SearchOutcome::Challenge => fail!(
            Blocked,
            "The site shows a challenge instead of results. Try another engine, or hand the tab over with \
             browser_wait and \"person\"."
        ),
        SearchOutcome::Guessed if results.is_empty() => page.warn(
            "Nothing on this page looks like a list of results, which does not prove that there are none. Call \
             browser_read.",
        ),
        SearchOutcome::Guessed | SearchOutcome::Known => {}
    }
    Ok(results)
}
