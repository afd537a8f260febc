use std::time::Duration;

use schemars::JsonSchema;
use serde::Deserialize;

use super::{ACTION_TIMEOUT, Handler, LOAD_TIMEOUT, Shared, Spec};
use crate::browser::Tab;
use crate::engine::DownloadState;
use crate::error::fail;
use crate::gate::Call;
use crate::limits::Effect;
use crate::output::Output;
use crate::page::{Page, Reading, RowMode};
use crate::text::{glob_matches, quote, shorten};
use crate::{Code, Result};

const PERSON_TIMEOUT: Duration = Duration::from_secs(10 * 60);
/// The network is idle when it has been quiet for this long.
const QUIET: Duration = Duration::from_millis(250);

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub(super) struct Wait {
    text: Option<String>,
    text_gone: Option<String>,
    selector: Option<String>,
    /// A part of the URL, or a glob
    url: Option<String>,
    /// Until the network is quiet
    #[serde(default)]
    idle: bool,
    #[serde(default)]
    download: bool,
    /// Hand the tab to the person with this message, for a CAPTCHA or a second factor
    person: Option<String>,
}

impl Handler for Wait {
    const SPEC: Spec = Spec {
        name: "browser_wait",
        description: "Wait for text to show or go, a selector, a URL, a quiet network, a download or the person. Actions already wait for their own effects.",
        effect: Effect::Read,
        shared: &[Shared::Tab],
        words: &["text"],
        returns: "`changes`, and `downloads`. Conditions given together must all be met. Text is matched without regard to case, in any frame. `person` needs the window, and waits up to ten minutes for them to press Done.",
    };

    async fn run(self, call: &Call) -> Result<Output> {
        let is_about_loading = self.url.is_some() || self.idle || self.download;
        if !is_about_loading
            && [&self.text, &self.text_gone, &self.selector, &self.person]
                .iter()
                .all(|given| given.as_deref().is_none_or(|text| text.trim().is_empty()))
        {
            fail!(
                InvalidArgs,
                "Say what to wait for: \"text\", \"textGone\", \"selector\", \"url\", \"idle\", \"download\" or \"person\". There is no fixed pause."
            );
        }
        if let Some(message) = &self.person {
            hand_over(&Page::watch(call, call.tab()?, PERSON_TIMEOUT), message).await?;
        }
        let page = Page::watch(call, call.tab()?, if is_about_loading { LOAD_TIMEOUT } else { ACTION_TIMEOUT });
        page.check_usable()?;
        if let Some(pattern) = &self.url {
            let redactor = call.commons().secrets.for_results();
            let is_there = |tab: &Tab| {
                let address = redactor.text(tab.address());
                (address.contains(pattern) || glob_matches(pattern, &address)).then_some(())
            };
            if page.until(page.time_left(), is_there).await?.is_none() {
                return Err(gave_up(
                    &page,
                    &format!("the URL is still {}", quote(&page.look(|tab| tab.address().to_owned())?)),
                ));
            }
            page.let_arrive().await?;
        }
        if self.download {
            await_download(&page).await?;
        }
        if self.idle {
            await_idle(&page).await?;
        }
        while let Some(unmet) = self.unmet(&page).await? {
            if page.time_left().is_zero() {
                return Err(gave_up(&page, &unmet));
            }
            page.next_change().await?;
        }

        let mut output = Output::default();
        if !call.is_step {
            page.add_changes(&mut output).await?;
        }
        page.report(output)
    }
}

impl Wait {
    /// The first condition on the page's content that does not hold yet.
    async fn unmet(&self, page: &Page<'_>) -> Result<Option<String>> {
        page.check_usable()?;
        if let Some(selector) = &self.selector
            && !page.is_shown(selector).await?
        {
            return Ok(Some(format!("nothing visible matches {}", quote(selector))));
        }
        if self.text.is_none() && self.text_gone.is_none() {
            return Ok(None);
        }
        let loose = |text: &str| text.split_whitespace().collect::<Vec<_>>().join(" ").to_lowercase();
        let lines = page.read(Reading { mode: RowMode::Text, ..Reading::default() }, None).await?.lines;
        let shown = loose(&page.render(&lines)?);
        let absent = self
            .text
            .iter()
            .filter(|text| !shown.contains(&loose(text)))
            .map(|text| format!("the page does not show {}", quote(text)));
        let present = self
            .text_gone
            .iter()
            .filter(|text| shown.contains(&loose(text)))
            .map(|text| format!("the page still shows {}", quote(text)));
        Ok(absent.chain(present).next())
    }
}

/// Takes the request down again however the wait ends.
struct Handover<'p, 'c>(&'p Page<'c>);

impl Drop for Handover<'_, '_> {
    fn drop(&mut self) {
        self.0.call.browser.update(|state| state.tab_mut(self.0.tab).map(|tab| tab.handover = None).ok());
    }
}

async fn hand_over(page: &Page<'_>, message: &str) -> Result<()> {
    let browser = &page.call.browser;
    if !browser.config.headed {
        fail!(
            Unsupported,
            "This browser has no window, so there is no person to hand the tab to. Start it with `hermes-browser mcp --headed`."
        );
    }
    let _handover = Handover(page);
    browser.update(|state| {
        state
            .tab_mut(page.tab)
            .map(|tab| (tab.handover, tab.driver) = (Some(shorten(message, 300)), page.call.client.name()))
    })?;
    let done = browser.until(|state| state.tab(page.tab).map(|tab| tab.handover.is_none().then_some(())).transpose());
    tokio::time::timeout(page.time_left(), done)
        .await
        .unwrap_or_else(|_| Err(gave_up(page, "the person has not said that they are done")))
}

async fn await_download(page: &Page<'_>) -> Result<()> {
    // The last action's result may have reported it already.
    let ended = |tab: &Tab| tab.news.downloads.last().or(tab.last_download.as_ref()).cloned();
    match page.until(page.time_left(), ended).await? {
        Some(download) if download.state == DownloadState::Complete => page.note(|tab| {
            if tab.news.downloads.is_empty() {
                tab.news.note_download(download);
            }
        }),
        Some(download) => {
            page.note(|tab| tab.news.downloads.pop())?;
            let DownloadState::Failed(cause) = download.state else { return Ok(()) };
            fail!(
                NavigationFailed,
                "The download of {} failed and left no file: {cause}. Try it again.",
                quote(download.url.as_str())
            )
        }
        None => Err(gave_up(page, "no download has finished")),
    }
}

async fn await_idle(page: &Page<'_>) -> Result<()> {
    let is_quiet = |tab: &Tab| tab.requests.is_empty() && !tab.is_navigating();
    while let Some(latest) = page.until(page.time_left(), |tab| is_quiet(tab).then_some(tab.latest_request)).await? {
        if page.until(QUIET, |tab| (tab.latest_request != latest || !is_quiet(tab)).then_some(())).await?.is_none() {
            return Ok(());
        }
        if page.time_left().is_zero() {
            break;
        }
    }
    let open =
        page.look(|tab| tab.requests.values().next().map(|request| format!(" with {}", quote(request.url.as_str()))))?;
    Err(gave_up(page, &format!("the network is still busy{}", open.unwrap_or_default())))
}

fn gave_up(page: &Page<'_>, unmet: &str) -> crate::Error {
    Code::Timeout.because(format!(
        "After {} ms {unmet}. Call browser_read to see how the page stands, or raise timeoutMs.",
        page.timeout().as_millis()
    ))
}
