use std::time::Duration;

use schemars::JsonSchema;
use serde::Deserialize;

use crate::base::error::fail;
use crate::base::text::{glob_matches, quote, shorten};
use crate::engine::DownloadState;
use crate::gate::{CommonArgs, Replay, SkillInput, Spec, Tool, ToolContext, ToolGroup, ToolOutput};
use crate::page::{LOAD_TIMEOUT, Page, ReadOptions};
use crate::policy::Effect;
use crate::rpc::RowMode;
use crate::tabs::Tab;
use crate::tools::ACTION_TIMEOUT;
use crate::tools::report::report_changes;
use crate::{Code, Result};

const HANDOVER_TIMEOUT: Duration = Duration::from_secs(10 * 60);
/// The network is idle when it has been quiet for this long.
const QUIET: Duration = Duration::from_millis(250);

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Wait {
    #[schemars(title = "Until the page shows this text")]
    text: Option<String>,
    #[schemars(title = "Until the page no longer shows this text")]
    text_gone: Option<String>,
    #[schemars(title = "Until something visible matches this CSS selector")]
    selector: Option<String>,
    /// A part of the URL, or a glob
    url: Option<String>,
    /// Until the network is quiet
    #[serde(default)]
    idle: bool,
    #[serde(default)]
    #[schemars(title = "Until a download has finished")]
    download: bool,
    /// Hand the tab to the person with this message, for a CAPTCHA or a second factor
    person: Option<String>,
}

impl Tool for Wait {
    const SPEC: Spec = Spec {
        name: "browser_wait",
        description: "Wait for text to show or go, a selector, a URL, a quiet network, a download or the person. \
                      Actions already wait for their own effects.",
        effect: Effect::Read,
        common_args: &[CommonArgs::Tab],
        positional_args: &["text"],
        returns: "`changes`, and `downloads`. Conditions given together must all be met. Text is matched without \
                  regard to case, in any frame. `person` needs the window, and waits up to ten minutes for them to \
                  press Done.",
        example: r#"{"textGone": "Loading"}"#,
        group: ToolGroup::Reading,
        site_grant: true,
        replay: Replay::Wait,
        skill_inputs: &[SkillInput::Text("text"), SkillInput::Text("textGone"), SkillInput::Url("url")],
        is_core: true,
        ..Spec::DEFAULT
    };

    async fn run(self, context: &ToolContext) -> Result<ToolOutput> {
        let is_about_loading = self.url.is_some() || self.idle || self.download;
        if !is_about_loading
            && [&self.text, &self.text_gone, &self.selector, &self.person]
                .iter()
                .all(|given| given.as_deref().is_none_or(|text| text.trim().is_empty()))
        {
            fail!(
                InvalidArgs,
                "Say what to wait for: \"text\", \"textGone\", \"selector\", \"url\", \"idle\", \"download\" or \
                 \"person\". There is no fixed pause."
            );
        }
        if let Some(message) = &self.person {
            hand_over(context, &context.observe(context.tabs().resolve()?, HANDOVER_TIMEOUT), message).await?;
        }
        let page =
            context.observe(context.tabs().resolve()?, if is_about_loading { LOAD_TIMEOUT } else { ACTION_TIMEOUT });
        page.check_usable()?;
        if let Some(pattern) = &self.url {
            let redactor = context.secrets().output_redactor();
            let is_there = |tab: &Tab| {
                let address = redactor.text(tab.navigation.address());
                (address.contains(pattern) || glob_matches(pattern, &address)).then_some(())
            };
            if page.until(page.time_left(), is_there).await?.is_none() {
                return Err(timed_out(
                    &page,
                    &format!("the URL is still {}", quote(&page.with_tab(|tab| tab.navigation.address().to_owned())?)),
                ));
            }
            page.wait_for_pending_load().await?;
        }
        if self.download {
            await_download(&page).await?;
        }
        if self.idle {
            await_idle(&page).await?;
        }
        while let Some(unmet) = self.unmet(&page).await? {
            if page.time_left().is_zero() {
                return Err(timed_out(&page, &unmet));
            }
            page.next_change().await?;
        }

        report_changes(context, &page, ToolOutput::default()).await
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
        let normalized = |text: &str| text.split_whitespace().collect::<Vec<_>>().join(" ").to_lowercase();
        let lines = page.read(ReadOptions { mode: RowMode::Text, ..ReadOptions::default() }, None).await?.lines;
        let shown = normalized(&page.render(&lines)?);
        let absent = self
            .text
            .iter()
            .filter(|text| !shown.contains(&normalized(text)))
            .map(|text| format!("the page does not show {}", quote(text)));
        let present = self
            .text_gone
            .iter()
            .filter(|text| shown.contains(&normalized(text)))
            .map(|text| format!("the page still shows {}", quote(text)));
        Ok(absent.chain(present).next())
    }
}

/// Takes the request down again however the wait ends.
struct Handover<'p, 'c>(&'p Page<'c>);

impl Drop for Handover<'_, '_> {
    fn drop(&mut self) {
        self.0.update_tab(|tab| tab.ownership.end_handover());
    }
}

async fn hand_over(context: &ToolContext, page: &Page<'_>, message: &str) -> Result<()> {
    let browser = context.browser();
    if !browser.has_window() {
        fail!(
            Unsupported,
            "This browser has no window, so there is no person to hand the tab to. Start it with `hermes-browser mcp \
             --headed`."
        );
    }
    let _handover = Handover(page);
    page.update_tab(|tab| tab.ownership.hand_over(&context.env().client_name, shorten(message, 300)));
    let done = browser
        .tabs
        .until(|tabs| tabs.get(page.tab).map(|tab| tab.ownership.handover().is_none().then_some(())).transpose());
    tokio::time::timeout(page.time_left(), done)
        .await
        .unwrap_or_else(|_| Err(timed_out(page, "the person has not said that they are done")))
}

async fn await_download(page: &Page<'_>) -> Result<()> {
    // The last action's result may have reported it already.
    let ended = |tab: &Tab| tab.pending.last_download().or(tab.network.last_download()).cloned();
    let Some(download) = page.until(page.time_left(), ended).await? else {
        return Err(timed_out(page, "no download has finished"));
    };
    if let DownloadState::Failed(cause) = &download.state {
        page.with_tab_mut(|tab| tab.pending.pop_download())?;
        fail!(
            NavigationFailed,
            "The download of {} failed and left no file: {cause}. Try it again.",
            quote(download.url.as_str())
        );
    }
    Ok(page.with_tab_mut(|tab| {
        if tab.pending.last_download().is_none() {
            tab.pending.push_download(download);
        }
    })?)
}

async fn await_idle(page: &Page<'_>) -> Result<()> {
    let is_quiet = |tab: &Tab| tab.network.is_idle() && !tab.navigation.is_navigating();
    while let Some(latest) =
        page.until(page.time_left(), |tab| is_quiet(tab).then_some(tab.network.latest_request())).await?
    {
        if page
            .until(QUIET, |tab| (tab.network.latest_request() != latest || !is_quiet(tab)).then_some(()))
            .await?
            .is_none()
        {
            return Ok(());
        }
        if page.time_left().is_zero() {
            break;
        }
    }
    let open =
        page.with_tab(|tab| tab.network.open_urls().next().map(|url| format!(" with {}", quote(url.as_str()))))?;
    Err(timed_out(page, &format!("the network is still busy{}", open.unwrap_or_default())))
}

fn timed_out(page: &Page<'_>, unmet: &str) -> crate::Error {
    Code::Timeout.because(format!(
        "After {} ms {unmet}. Call browser_read to see how the page stands, or raise timeoutMs.",
        page.timeout().as_millis()
    ))
}
