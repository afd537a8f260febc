use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;

use super::search::read_results;
use super::{ACTION_TIMEOUT, Handler, READ_TIMEOUT, Shared, Spec};
use crate::engine::{Command, Reply};
use crate::error::fail;
use crate::gate::Call;
use crate::limits::Effect;
use crate::output::Output;
use crate::page::{Element, Frame, Page, Reading, RowMode, Target, article_markdown, whole_markdown};
use crate::profile::Settings;
use crate::search;
use crate::text::quote;
use crate::{Code, Result};

/// A page with less Markdown than this may be only the holder of a frame.
const LITTLE_MARKDOWN: usize = 300;

#[derive(Deserialize, JsonSchema)]
pub(super) struct Read {
    #[serde(default)]
    mode: Mode,
    #[serde(flatten)]
    target: Target,
    /// Keep only the lines that hold this text
    find: Option<String>,
    /// ax: only what can be acted on
    #[serde(default)]
    interactive: bool,
    /// ax: add each box
    #[serde(default)]
    geometry: bool,
}

#[derive(Clone, Copy, Default, Deserialize, JsonSchema, PartialEq)]
#[serde(rename_all = "lowercase")]
enum Mode {
    #[default]
    Ax,
    Text,
    Markdown,
    Html,
    Links,
    Dom,
    Tree,
    Results,
}

#[derive(Deserialize)]
struct Identity {
    role: String,
    name: String,
    seen: bool,
}

impl Handler for Read {
    const SPEC: Spec = Spec {
        name: "browser_read",
        description: "Read the page, or the target in it. Modes: ax (the snapshot, with refs; the default), text, markdown (the main content), html, links, dom (an outline of tags), tree (the engine's own, which no script can touch), results (of a search page).",
        effect: Effect::Read,
        shared: &[Shared::Tab, Shared::Paging, Shared::OutputPath],
        words: &["mode", "target"],
        returns: "`content`, or `results` in that mode. With a target, `ax` also gives that element's computed `role` and `name`, shown or not. A box is `x,y,width,height` in its frame's viewport.",
    };

    async fn run(self, call: &Call) -> Result<Output> {
        let locator = self.target.optional()?;
        if matches!(self.mode, Mode::Tree | Mode::Results) && locator.is_some() {
            fail!(InvalidArgs, "The modes \"tree\" and \"results\" take no target. Use \"find\" to narrow them.");
        }
        let mut page = call.page(if locator.is_some() { ACTION_TIMEOUT } else { READ_TIMEOUT }).await?;
        let scope = match &locator {
            Some(locator) => Some(page.locate(locator).await?.element),
            None => None,
        };
        page.renew(READ_TIMEOUT);
        let scope = scope.as_ref();

        let mut output = Output::default();
        if let (Mode::Ax, Some(element)) = (self.mode, scope) {
            let Identity { role, name, seen } = page.ask_element(element, "identify", json!({})).await?;
            output = output.with("role", role).with("name", name).with("visible", seen);
        }
        let content = match self.mode {
            Mode::Results => return self.results(&page).await,
            Mode::Ax => self.rows(&page, RowMode::Ax, scope).await?,
            Mode::Text => self.rows(&page, RowMode::Text, scope).await?,
            Mode::Links => self.rows(&page, RowMode::Links, scope).await?,
            Mode::Dom => self.rows(&page, RowMode::Dom, scope).await?,
            Mode::Markdown => self.narrow(call, markdown(&page, scope).await?),
            Mode::Html => self.narrow(call, markup(&page, "html", scope).await?),
            Mode::Tree => self.narrow(call, tree(&page).await?),
        };
        if let Some(wanted) = self.find.filter(|_| content.is_empty()) {
            output.warn(format!("No line holds {}.", quote(&wanted)));
        }
        page.report(output.with("content", content))
    }
}

impl Read {
    async fn results(&self, page: &Page<'_>) -> Result<Output> {
        let commons = page.call.commons();
        let mut output =
            read_results(page, &search::engines(&Settings::peek(&commons.profile).unwrap_or_default().engines)).await?;
        output.redact(&commons.secrets.for_results());
        if let Some((wanted, results)) = self.find.as_ref().zip(output.0["results"].as_array_mut()) {
            results.retain(|result| result.to_string().to_lowercase().contains(&wanted.to_lowercase()));
        }
        page.report(output)
    }

    async fn rows(&self, page: &Page<'_>, mode: RowMode, scope: Option<&Element>) -> Result<String> {
        let reading = Reading { mode, interactive: self.interactive, geometry: self.geometry };
        if reading == Reading::default() && scope.is_none() && self.find.is_none() {
            return page.snapshot().await;
        }
        let snapshot = page.read(reading, scope).await?;
        match &self.find {
            Some(wanted) => page.render(snapshot.matching(wanted)),
            None => page.render(&snapshot.lines),
        }
    }

    fn narrow(&self, call: &Call, text: String) -> String {
        let Some(wanted) = self.find.as_deref().map(str::to_lowercase) else { return text };
        call.commons()
            .secrets
            .for_results()
            .text(&text)
            .split_inclusive('\n')
            .filter(|line| line.to_lowercase().contains(&wanted))
            .collect()
    }
}

async fn markup(page: &Page<'_>, operation: &str, scope: Option<&Element>) -> Result<String> {
    match scope {
        Some(element) => page.ask_element(element, operation, json!({})).await,
        None => Ok(page.ask(&Frame::TOP, operation, json!({})).await?.value),
    }
}

async fn markdown(page: &Page<'_>, scope: Option<&Element>) -> Result<String> {
    let html = markup(page, "seenHtml", scope).await?;
    let (url, is_whole_page) = (page.look(|tab| tab.address().to_owned())?, scope.is_none());
    let converted =
        tokio::task::spawn_blocking(
            move || if is_whole_page { article_markdown(&html, &url) } else { whole_markdown(&html) },
        );
    let markdown = converted
        .await
        .map_err(|_| Code::TooLarge.because("The page could not be turned into Markdown. Use the mode \"text\"."))?;
    if is_whole_page
        && markdown.len() < LITTLE_MARKDOWN
        && !page.ask::<Vec<u32>>(&Frame::TOP, "frames", json!({})).await?.value.is_empty()
    {
        page.warn("The page has frames, which this mode leaves out. The modes \"text\" and \"ax\" read them.");
    }
    Ok(markdown)
}

async fn tree(page: &Page<'_>) -> Result<String> {
    let nodes =
        match page.command(Command::AccessibilityTree, page.time_left()).await?.map_err(|fault| page.explain(fault))? {
            Reply::Tree(nodes) => nodes,
            _ => Vec::new(),
        };
    let lines = nodes.into_iter().map(|node| {
        let text = if node.text.is_empty() { String::new() } else { json!(node.text).to_string() };
        format!("{}{}\n", "  ".repeat(node.depth.min(40)), format!("{} {text}", node.role).trim())
    });
    Ok(lines.collect())
}
