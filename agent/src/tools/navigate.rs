use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;
use url::Url;

use super::{Handler, LOAD_TIMEOUT, Shared, Spec};
use crate::engine::{Command, TabId};
use crate::error::fail;
use crate::gate::{Call, Deed};
use crate::limits::Effect;
use crate::output::Output;
use crate::page::{Action, Frame, Page, address};
use crate::text::quote;
use crate::{Code, Result};

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub(super) struct Navigate {
    url: String,
    #[serde(default)]
    new_tab: bool,
}

impl Handler for Navigate {
    const SPEC: Spec = Spec {
        name: "browser_navigate",
        description: "Open a URL and return the page's snapshot.",
        effect: Effect::Browse,
        shared: &[Shared::Tab],
        words: &["url"],
        returns: "`status` (HTTP) and `content` (the snapshot). A missing scheme is https, or http for this machine. An HTTP error page is a result; no answer at all is `navigation_failed`, and leaves the tab as it was. A readable page that is still loading after 3 s is returned with a warning.",
    };

    async fn run(self, call: &Call) -> Result<Output> {
        let url = permitted_url(call, &self.url)?;
        if self.new_tab && call.named_tab().is_some() {
            fail!(InvalidArgs, "Give \"newTab\" or \"tabId\", not both.");
        }
        let tab = if self.new_tab { call.open_tab()? } else { call.tab_to_replace()? };
        go(call, tab, url).await
    }
}

/// The URL that `text` means, if a tool may open it.
pub(super) fn permitted_url(call: &Call, text: &str) -> Result<Url> {
    let Some(url) = address::parse(text) else {
        fail!(
            InvalidArgs,
            "\"url\" is not an address: {}. Write one such as https://example.com, or file:///… for a file.",
            quote(text)
        );
    };
    let origins = &call.browser.config.origins;
    match url.scheme() {
        "http" | "https" if !origins.allows(&url) => fail!(Blocked, "{}.", origins.refusal(&url)),
        "http" | "https" => {}
        "about" if url.path() == "blank" => {}
        "file" => call.client.files().check_url(&url)?,
        "data" => {}
        "javascript" => fail!(Blocked, "A javascript: URL cannot be opened. To run code, use browser_eval."),
        scheme => fail!(Blocked, "A {scheme}: URL cannot be opened. Use http, https, file or data."),
    }
    Ok(url)
}

pub(super) async fn go(call: &Call, tab: TabId, url: Url) -> Result<Output> {
    let page = Page::take_as_is(call, tab, LOAD_TIMEOUT).await?;
    page.check_no_dialog()?;
    if url.scheme() == "data" {
        // It carries a page, and so a script, of the caller's own making.
        call.authorize(Deed {
            effect: Effect::HighRisk,
            what: format!("open {}", quote(url.as_str())),
            origin: None,
            kind: None,
        })
        .await?;
    }
    if url.scheme() == "file" && !url.to_file_path().is_ok_and(|path| path.exists()) {
        fail!(NavigationFailed, "There is no file at {url}. Check the path.");
    }
    let without_fragment = |url: &Url| url[..url::Position::AfterQuery].to_owned();
    let is_here =
        page.look(|tab| tab.url().map(without_fragment) == Some(without_fragment(&url)) && !tab.is_navigating())?;
    if is_here && url.fragment().is_some() && page.check_usable().is_ok() {
        return go_to_fragment(page, &url).await;
    }

    let begun = call.browser.update(|state| state.load(tab, url, call.client.files()));
    begun.await.map_err(|fault| page.explain(fault))?;
    arrived(&page).await
}

/// Within the document, as a link would go: the page keeps its state.
async fn go_to_fragment(page: Page<'_>, url: &Url) -> Result<Output> {
    let mut action = Action::resume(page)?;
    let changes = action.page.look(|tab| tab.history_changes)?;
    action.page.ask::<()>(&Frame::TOP, "goToFragment", json!({"url": url})).await?;
    action.settle(&Frame::TOP, true).await?;
    let page = action.page;
    page.until(page.time_left().min(std::time::Duration::from_secs(1)), |tab| {
        (tab.url() == Some(url) || tab.history_changes != changes).then_some(())
    })
    .await?;
    shown(&page, page.look(|tab| tab.status)?).await
}

/// The result of the navigation under way.
pub(super) async fn arrived(page: &Page<'_>) -> Result<Output> {
    match page.arrive(page.time_left()).await {
        Ok(status) => shown(page, status).await,
        Err(error) if error.code == Code::DialogOpen => page.report(Output::default()),
        Err(error) => {
            if error.code == Code::Timeout && page.look(|tab| tab.is_navigating())? {
                page.call.browser.engine.ask(page.tab, Command::Stop).await.ok();
            }
            Err(error)
        }
    }
}

pub(super) async fn shown(page: &Page<'_>, status: Option<u16>) -> Result<Output> {
    let mut output = Output::default();
    if let Some(status) = status {
        output.set("status", status);
    }
    let has_document = page.look(|tab| tab.url().is_some())?;
    if has_document && !page.call.is_step {
        match page.check_usable() {
            Ok(()) => page.snapshot().await.map(|content| output.set("content", content)),
            Err(error) => Err(error),
        }
        .or_else(|error| if error.code == Code::DialogOpen { Ok(()) } else { Err(error) })?;
    }
    page.report(output)
}
