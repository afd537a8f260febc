//! The Page domain's navigations. On the port each is answered as in Chromium, and the client follows its events.
//! `browser_cdp` hears of none, so it waits for the load as the tools do.

use serde_json::{Value, json};
use tokio::sync::mpsc;
use url::{Position, Url};

use super::call::Call;
use super::document;
use crate::engine::{
    Command, DocumentEvent, DocumentId, Event, FrameKey, InspectCommand, InspectedEvent, LoadFailure, NetworkEvent,
    Response,
};
use crate::rpc::ops;
use crate::tabs::{Frame, Navigation};
use crate::tools::navigation::history::History;
use crate::tools::navigation::navigate::{Navigate, permitted_url};
use crate::{Code, Result};

pub(super) const METHODS: &[&str] =
    &["Page.navigate", "Page.reload", "Page.stopLoading", "Page.getNavigationHistory", "Page.navigateToHistoryEntry"];
pub(super) const PORT_METHODS: &[&str] = &[];

/// What `Page.navigate` learns its outcome from.
#[derive(Clone)]
pub(super) enum NavigationSignal {
    /// The client has sent another `Page.navigate`.
    Asked(FrameKey),
    Started(FrameKey, DocumentId, Url),
    Shown(DocumentId),
    Failed(String, LoadFailure),
    /// The engine has refused the top frame's navigation, with no fetch.
    Refused(Url),
    Removed(FrameKey),
    Crashed,
}

impl NavigationSignal {
    pub fn of(event: &Event) -> Option<Self> {
        Some(match event {
            Event::Inspected(InspectedEvent::Document { frame, document, event }) => match event {
                DocumentEvent::NavigationStarted(url) => Self::Started(frame.clone(), document.clone(), url.clone()),
                DocumentEvent::Shown(_) => Self::Shown(document.clone()),
                DocumentEvent::ChildRemoved(child) => Self::Removed(child.clone()),
                _ => return None,
            },
            Event::Inspected(InspectedEvent::Network { id, event: NetworkEvent::Failed(failure) }) => {
                Self::Failed(id.clone(), failure.clone())
            }
            Event::NavigationAnswered(Response::Failed(failure)) => Self::Refused(failure.url.clone()),
            Event::Crashed { .. } => Self::Crashed,
            _ => return None,
        })
    }
}

pub(super) async fn answer(call: &Call<'_>) -> Result<Value> {
    let (browser, tab, page) = (call.context.browser(), call.tab()?, call.observe()?);
    match call.method {
        "Page.navigate" if call.port.is_some() => navigate(call).await,
        "Page.navigate" => navigate_and_wait(call).await,
        "Page.reload" => {
            if call.or_default("ignoreCache")? {
                super::cookies::clear_cache(call).await?;
            }
            if call.port.is_none() {
                return call.done_by::<History>(json!({"action": "reload"})).await;
            }
            browser.tabs.update(|tabs| tabs.reload(tab)).await.map_err(|error| page.explain(error))?;
            Ok(json!({}))
        }
        "Page.stopLoading" => {
            browser.engine.call(tab, Command::Stop).await.ok();
            page.call(&Frame::TOP, ops::StopLoading {}).await?;
            Ok(json!({}))
        }
        "Page.getNavigationHistory" => Ok(page.with_tab(|tab| navigation_history(&tab.navigation))?),
        _ => {
            let id = call.required::<usize>("entryId")?;
            let (current, count) =
                page.with_tab(|tab| (tab.navigation.current() + 1, tab.navigation.history().len()))?;
            if !(1..=count).contains(&id) {
                return Err(call.invalid("entryId", "is no entry of Page.getNavigationHistory"));
            }
            if call.port.is_none() {
                for _ in 0..id.abs_diff(current) {
                    call.tool::<History>(json!({"action": if id < current { "back" } else { "forward" }})).await?;
                }
            } else if id != current {
                drop(
                    browser
                        .tabs
                        .update(|tabs| tabs.navigate(tab, Command::Traverse { steps: id as i32 - current as i32 })),
                );
            }
            Ok(json!({}))
        }
    }
}

async fn navigate_and_wait(call: &Call<'_>) -> Result<Value> {
    let outcome = call.tool::<Navigate>(json!({"url": call.required::<String>("url")?})).await;
    let (loader, is_download) = call.observe()?.with_tab(|tab| {
        let loader = tab.debugging.frames.top().map_or(tab.navigation.loads().to_string(), |top| top.id.0.clone());
        (loader, tab.network.last_download().is_some())
    })?;
    let mut reply = json!({"frameId": call.tab()?.to_string(), "loaderId": loader, "isDownload": is_download});
    match outcome {
        Err(error) if error.code == Code::NavigationFailed => {
            reply["errorText"] = format!("net::ERR_FAILED ({})", error.message).into()
        }
        outcome => drop(outcome?),
    }
    Ok(reply)
}

async fn navigate(call: &Call<'_>) -> Result<Value> {
    let (tab, connection) = (call.tab()?, call.connection()?);
    let url = call.required::<String>("url")?;
    if Url::parse(&url).is_err() {
        return Err(Code::NavigationFailed.because("Cannot navigate to invalid URL"));
    }
    let (url, referrer) = (permitted_url(call.context, &url)?, call.or_default::<String>("referrer")?);
    let key = call.optional("frameId")?.unwrap_or(FrameKey(tab.to_string()));
    let is_top = key.0 == tab.to_string();
    let frame = call.with_frames(|frames| frames.get(&key).cloned())?;
    call.mark_in_use()?;

    let (sender, signals) = mpsc::unbounded_channel();
    {
        let navigations = &mut connection.targets.lock().navigations;
        navigations.retain(|(_, sender)| sender.send(NavigationSignal::Asked(key.clone())).is_ok());
        navigations.push((tab, sender));
    }
    let is_within =
        |here: &Url| url.fragment().is_some() && here[..Position::AfterQuery] == url[..Position::AfterQuery];
    match frame {
        Some(frame) if !is_top || is_within(frame.url()) => {
            let asked = document::ask(call, &frame, "navigate", &json!({"url": url, "referrer": referrer})).await;
            if is_within(frame.url()) {
                return asked.map(|_| json!({"frameId": key}));
            }
        }
        None if !is_top => return Err(Code::NotFound.because("No frame with given id found")),
        _ => {
            if let Ok(referrer) = referrer.parse() {
                call.inspect(InspectCommand::SetReferrer(referrer))?;
            }
            drop(
                call.context
                    .browser()
                    .tabs
                    .update(|tabs| tabs.load(tab, url.clone(), call.context.files().scope().clone())),
            );
        }
    }

    let (loader, failure) = outcome(signals, &key, &url).await;
    let mut reply = json!({"frameId": key, "isDownload": failure.as_ref().is_some_and(|failure| failure.is_download)});
    if let Some(loader) = loader {
        reply["loaderId"] = json!(loader);
    }
    if let Some(failure) = failure {
        reply["errorText"] = failure.error.into();
    }
    Ok(reply)
}

async fn outcome(
    mut signals: mpsc::UnboundedReceiver<NavigationSignal>,
    key: &FrameKey,
    url: &Url,
) -> (Option<DocumentId>, Option<LoadFailure>) {
    let mut loader: Option<DocumentId> = None;
    while let Some(signal) = signals.recv().await {
        match signal {
            NavigationSignal::Started(frame, document, started) if frame == *key && loader.is_none() => {
                loader = (started == *url).then_some(document);
            }
            NavigationSignal::Started(frame, ..)
            | NavigationSignal::Asked(frame)
            | NavigationSignal::Removed(frame)
                if frame == *key =>
            {
                break;
            }
            NavigationSignal::Shown(document) if loader.as_ref() == Some(&document) => return (loader, None),
            NavigationSignal::Failed(id, failure) if loader.as_ref().is_some_and(|loader| loader.0 == id) => {
                return (loader, Some(failure));
            }
            NavigationSignal::Refused(refused) if refused == *url && loader.is_none() => {
                return (None, Some(LoadFailure::new("net::ERR_UNSAFE_PORT", "")));
            }
            NavigationSignal::Crashed => break,
            _ => {}
        }
    }
    (loader, Some(LoadFailure::aborted()))
}

fn navigation_history(navigation: &Navigation) -> Value {
    let entries = navigation.history().iter().enumerate().map(|(at, url)| {
        let title = if at == navigation.current() { navigation.title() } else { "" };
        json!({"id": at + 1, "url": url, "userTypedURL": url, "title": title, "transitionType": "typed"})
    });
    json!({"currentIndex": navigation.current(), "entries": entries.collect::<Vec<_>>()})
}
