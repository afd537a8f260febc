use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;

use crate::base::error::fail;
use crate::base::text::quote;
use crate::engine::{Command, Reply};
use crate::gate::{Alias, CommonArgs, Shorthand, Spec, TargetArgs, Tool, ToolContext, ToolGroup, ToolOutput};
use crate::page::{Page, PageError, ReadOptions, Target, article_markdown, whole_markdown};
use crate::policy::Effect;
use crate::redact::{MASK, Redactor};
use crate::rpc::{ElementIdentity, RowMode, ops};
use crate::storage::{Settings, search_engines_with};
use crate::tabs::{Element, Frame};
use crate::tools::navigation::search::read_results;
use crate::tools::report::report;
use crate::tools::{ACTION_TIMEOUT, READ_TIMEOUT};
use crate::{Code, Result};

/// A page with less Markdown than this may be only a wrapper around a frame.
const LITTLE_MARKDOWN: usize = 300;

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Read {
    #[serde(default)]
    #[schemars(title = "The form in which to give the page")]
    mode: ReadMode,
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
    #[serde(default)]
    #[schemars(title = "ax: only what is in the viewport, after the selected text")]
    on_screen: bool,
}

#[derive(Clone, Copy, Default, Deserialize, JsonSchema, PartialEq)]
#[serde(rename_all = "lowercase")]
enum ReadMode {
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

impl Tool for Read {
    const SPEC: Spec = Spec {
        name: "browser_read",
        description: "Read the page, or the target in it. Modes: ax (the snapshot, with refs; the default), text, \
                      markdown (the main content), html, links, dom (an outline of tags), tree (the engine's own, \
                      which no script can touch), results (of a search page).",
        effect: Effect::Read,
        common_args: &[CommonArgs::Tab, CommonArgs::Paging, CommonArgs::OutputPath],
        positional_args: &["mode", "target"],
        returns: "`content`, or `results` in that mode. With a target, `ax` also gives that element's computed `role` \
                  and `name`, shown or not. A box is `x,y,width,height` in its frame's viewport.",
        example: r#"{"mode": "text", "find": "Total"}"#,
        group: ToolGroup::Reading,
        target_args: Some(TargetArgs::PLAIN),
        site_grant: true,
        aliases: &[
            Alias { name: "browser_get_visible_text", fixed: Some(("mode", "text")) },
            Alias { name: "browser_inspect_page", fixed: Some(("mode", "ax")) },
            Alias { name: "browser_read_page", fixed: Some(("mode", "markdown")) },
            Alias { name: "browser_extract_search_results", fixed: Some(("mode", "results")) },
        ],
        shorthands: &[
            Shorthand { verb: "ax", fixed: r#"{"mode": "ax"}"#, about: "Print the snapshot" },
            Shorthand { verb: "text", fixed: r#"{"mode": "text"}"#, about: "Print the visible text" },
            Shorthand {
                verb: "markdown",
                fixed: r#"{"mode": "markdown"}"#,
                about: "Print the main content as Markdown",
            },
        ],
        is_core: true,
        ..Spec::DEFAULT
    };

    async fn run(self, context: &ToolContext) -> Result<ToolOutput> {
        let locator = self.target.optional()?;
        if matches!(self.mode, ReadMode::Tree | ReadMode::Results) && locator.is_some() {
            fail!(InvalidArgs, "The modes \"tree\" and \"results\" take no target. Use \"find\" to narrow them.");
        }
        let mut page = context.page(if locator.is_some() { ACTION_TIMEOUT } else { READ_TIMEOUT }).await?;
        let scope = match &locator {
            Some(locator) => Some(page.locate(locator).await?.element),
            None => None,
        };
        page.renew(READ_TIMEOUT);
        let scope = scope.as_ref();

        let mut output = ToolOutput::default();
        if let (ReadMode::Ax, Some(element)) = (self.mode, scope) {
            let ElementIdentity { role, name, visible } = page.call_on(element, ops::Identify {}).await?;
            output = output.with("role", role).with("name", name).with_meta("visible", visible);
        }
        let content = match self.mode {
            ReadMode::Results => return self.results(context, &page).await,
            ReadMode::Ax => self.rows(&page, RowMode::Ax, scope).await?,
            ReadMode::Text => self.rows(&page, RowMode::Text, scope).await?,
            ReadMode::Links => self.rows(&page, RowMode::Links, scope).await?,
            ReadMode::Dom => self.rows(&page, RowMode::Dom, scope).await?,
            ReadMode::Markdown => self.narrow(context, markdown(&page, scope).await?),
            ReadMode::Html => self.narrow(context, page.call_scoped(&Frame::TOP, scope, ops::Html {}).await?.value),
            ReadMode::Tree => self.narrow(context, tree(&page, &context.secrets().output_redactor()).await?),
        };
        if content.is_empty()
            && let Some(wanted) = self.find
        {
            output.warn(format!("No line holds {}.", quote(&wanted)));
        }
        report(context, &page, output.with_content(content))
    }
}

impl Read {
    async fn results(&self, context: &ToolContext, page: &Page<'_>) -> Result<ToolOutput> {
        let engines = search_engines_with(&Settings::peek(&context.services().profile).unwrap_or_default().engines);
        let mut results: Vec<_> = read_results(page, engines).await?.iter().map(|result| json!(result)).collect();
        if let Some(wanted) = &self.find {
            // Redacted first, or a search would tell a secret letter by letter.
            let redactor = context.secrets().output_redactor();
            for result in &mut results {
                redactor.value(result);
            }
            results.retain(|result| result.to_string().to_lowercase().contains(&wanted.to_lowercase()));
        }
        report(context, page, ToolOutput::default().with_body("results", results))
    }

    async fn rows(&self, page: &Page<'_>, mode: RowMode, scope: Option<&Element>) -> Result<String, PageError> {
        let options =
            ReadOptions { mode, interactive: self.interactive, geometry: self.geometry, on_screen: self.on_screen };
        if options == ReadOptions::default() && scope.is_none() && self.find.is_none() {
            return page.snapshot().await;
        }
        let snapshot = page.read(options, scope).await?;
        match &self.find {
            Some(wanted) => page.render(snapshot.matching(wanted)),
            None => page.render(&snapshot.lines),
        }
    }

    fn narrow(&self, context: &ToolContext, text: String) -> String {
        let Some(wanted) = self.find.as_deref().map(str::to_lowercase) else { return text };
        context
            .secrets()
            .output_redactor()
            .text(&text)
            .split_inclusive('\n')
            .filter(|line| line.to_lowercase().contains(&wanted))
            .collect()
    }
}

async fn markdown(page: &Page<'_>, scope: Option<&Element>) -> Result<String> {
    let html = page.call_scoped(&Frame::TOP, scope, ops::VisibleHtml {}).await?.value;
    let (url, is_whole_page) = (page.with_tab(|tab| tab.navigation.address().to_owned())?, scope.is_none());
    let converted =
        tokio::task::spawn_blocking(
            move || if is_whole_page { article_markdown(&html, &url) } else { whole_markdown(&html) },
        );
    let markdown = converted
        .await
        .map_err(|_| Code::TooLarge.because("The page could not be turned into Markdown. Use the mode \"text\"."))?;
    if is_whole_page
        && markdown.len() < LITTLE_MARKDOWN
        && !page.call(&Frame::TOP, ops::Frames {}).await?.value.is_empty()
    {
        page.warn("The page has frames, which this mode leaves out. The modes \"text\" and \"ax\" read them.");
    }
    Ok(markdown)
}

async fn tree(page: &Page<'_>, redactor: &Redactor) -> Result<String> {
    let nodes = match page
        .command(Command::AccessibilityTree { stays_on: false }, page.time_left())
        .await?
        .map_err(|error| page.explain(error))?
    {
        Reply::Tree(nodes) => nodes,
        _ => Vec::new(),
    };
    let lines = nodes.into_iter().map(|node| {
        let quoted = |prefix: &str, text: &str| (!text.is_empty()).then(|| format!("{prefix}{}", json!(text)));
        let value = if redactor.holds_most_of_one(&node.value) { MASK } else { &node.value };
        let words = [Some(node.role), quoted("", &node.text), Some(node.states.join(" ")), quoted("value=", value)];
        let words: Vec<_> = words.into_iter().flatten().filter(|word| !word.is_empty()).collect();
        format!("{}{}\n", "  ".repeat(node.depth.min(40)), words.join(" "))
    });
    Ok(lines.collect())
}
