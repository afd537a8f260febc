use std::time::Duration;

use schemars::JsonSchema;
use serde::Deserialize;
use url::Url;

use crate::base::address;
use crate::base::error::fail;
use crate::base::ids::TabId;
use crate::base::text::quote;
use crate::engine::Answer;
use crate::engine::Command;
use crate::gate::{Alias, CommonArgs, Replay, Shorthand, SkillInput, Spec, Tool, ToolContext, ToolGroup, ToolOutput};
use crate::page::{Action, LOAD_TIMEOUT, Page, unless_dialog};
use crate::policy::{ApprovalRequest, Authorizer, Effect, may_run};
use crate::rpc::ops;
use crate::tabs::Frame;
use crate::tools::report::report;
use crate::{Code, Result};

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Navigate {
    #[schemars(title = "The address to open")]
    url: String,
    #[serde(default)]
    #[schemars(title = "Open it in a new tab, which becomes the current one")]
    new_tab: bool,
}

impl Tool for Navigate {
    const SPEC: Spec = Spec {
        name: "browser_navigate",
        description: "Open a URL and return the page's snapshot.",
        effect: Effect::Browse,
        common_args: &[CommonArgs::Tab],
        positional_args: &["url"],
        returns: "`status` (HTTP) and `content` (the snapshot). A missing scheme is https, or http for this machine. \
                  An HTTP error page is a result; no answer at all is `navigation_failed`, and leaves the tab as it \
                  was. A readable page that is still loading after 3 s is returned with a warning.",
        example: r#"{"url": "example.com"}"#,
        group: ToolGroup::Navigation,
        destination_arg: Some("url"),
        needs_earlier_tabs: false,
        site_grant: true,
        replay: Replay::Action,
        skill_inputs: &[SkillInput::Url("url")],
        aliases: &[Alias { name: "browser_open", fixed: None }],
        shorthands: &[Shorthand { verb: "open", fixed: "{}", about: "Open a URL and print the page's snapshot" }],
        is_core: true,
        ..Spec::DEFAULT
    };

    async fn run(self, context: &ToolContext) -> Result<ToolOutput> {
        let url = permitted_url(context, &self.url)?;
        if self.new_tab && context.tabs().named().is_some() {
            fail!(InvalidArgs, "Give \"newTab\" or \"tabId\", not both.");
        }
        let tab = if self.new_tab { context.tabs().open()? } else { context.tabs().resolve_or_open()? };
        navigate_tab(context, tab, url).await
    }
}

/// The URL that `text` means, if a tool may open it.
pub(crate) fn permitted_url(context: &ToolContext, text: &str) -> Result<Url> {
    let Some(url) = address::parse(text) else {
        fail!(
            InvalidArgs,
            "\"url\" is not an address: {}. Write one such as https://example.com, or file:///… for a file.",
            quote(text)
        );
    };
    let origins = &context.browser().config.origins;
    match url.scheme() {
        "http" | "https" if !origins.allows(&url) => fail!(Blocked, "{}.", origins.refusal(&url)),
        "http" | "https" => {}
        "about" if url.path() == "blank" => {}
        "file" => context.files().scope().check_url(&url)?,
        "data" => {}
        "javascript" => fail!(Blocked, "A javascript: URL cannot be opened. To run code, use browser_eval."),
        scheme => fail!(Blocked, "A {scheme}: URL cannot be opened. Use http, https, file or data."),
    }
    Ok(url)
}

pub(super) async fn navigate_tab(context: &ToolContext, tab: TabId, url: Url) -> Result<ToolOutput> {
    let page = Page::lock(context.env(), tab, LOAD_TIMEOUT).await?;
    // No is the only answer left to a dialog that may not be accepted.
    if page.with_tab(|tab| tab.prompts.is_refused())? {
        context.browser().tabs.update(|tabs| tabs.answer(tab, Answer::Dismiss));
    }
    page.check_no_dialog()?;
    if url.scheme() == "data" {
        // It carries a page, and so a script, of the caller's own making.
        context.approvals().authorize(ApprovalRequest::once(format!("open {}", quote(url.as_str())))).await?;
    }
    if url.scheme() == "file" {
        let Some(file) = url.to_file_path().ok().and_then(|path| dunce::canonicalize(path).ok()) else {
            fail!(NavigationFailed, "There is no file at {url}. Check the path.");
        };
        if may_run(&file) && context.services().written_files.contains(&file)? {
            let what = format!("open {}, which a tool wrote", file.display());
            context.approvals().authorize(ApprovalRequest::once(what)).await?;
        }
    }
    let without_fragment = |url: &Url| url[..url::Position::AfterQuery].to_owned();
    let is_here = page.with_tab(|tab| {
        tab.navigation.url().map(without_fragment) == Some(without_fragment(&url)) && !tab.navigation.is_navigating()
    })?;
    if is_here && url.fragment().is_some() && page.check_usable().is_ok() {
        return go_to_fragment(context, page, &url).await;
    }

    let begun = context.browser().tabs.update(|tabs| tabs.load(tab, url, context.files().scope().clone()));
    begun.await.map_err(|error| page.explain(error))?;
    report_navigation(context, &page).await
}

/// Within the document, as a link would go: the page keeps its state.
async fn go_to_fragment(context: &ToolContext, page: Page<'_>, url: &Url) -> Result<ToolOutput> {
    let mut action = Action::resume(page)?;
    let changes = action.page.with_tab(|tab| tab.navigation.history_changes())?;
    action.page.call(&Frame::TOP, ops::GoToFragment { url: url.to_string() }).await?;
    action.settle(&Frame::TOP, true).await?;
    let page = action.page;
    page.until(page.time_left().min(Duration::from_secs(1)), |tab| {
        (tab.navigation.url() == Some(url) || tab.navigation.history_changes() != changes).then_some(())
    })
    .await?;
    report_document(context, &page, page.with_tab(|tab| tab.navigation.status())?).await
}

/// Waits for the navigation under way, and gives its result.
pub(super) async fn report_navigation(context: &ToolContext, page: &Page<'_>) -> Result<ToolOutput> {
    match unless_dialog(page.wait_for_navigation(page.time_left()).await) {
        Ok(Some(status)) => report_document(context, page, status).await,
        Ok(None) => report(context, page, ToolOutput::default()),
        Err(error) => {
            if error.code() == Code::Timeout && page.with_tab(|tab| tab.navigation.is_navigating())? {
                context.browser().engine.call(page.tab, Command::Stop).await.ok();
            }
            Err(error.into())
        }
    }
}

/// The result for the document that the tab now shows.
pub(super) async fn report_document(context: &ToolContext, page: &Page<'_>, status: Option<u16>) -> Result<ToolOutput> {
    let mut output = ToolOutput::default();
    if let Some(status) = status {
        output = output.with_meta("status", status);
    }
    let has_document = page.with_tab(|tab| tab.navigation.url().is_some())?;
    if has_document
        && !context.is_nested()
        && let Some(snapshot) = unless_dialog(page.usable_snapshot().await)?
    {
        output = output.with_content(snapshot);
    }
    report(context, page, output)
}
