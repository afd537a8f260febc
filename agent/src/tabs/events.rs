//! How each of the engine's events changes what is known about a tab.

use std::sync::Arc;

use url::Url;

use super::debugging::TabNotice;
use super::navigation::DocumentChange;
use super::presentation::PageRequest;
use super::set::TabSet;
use super::tab::Tab;
use crate::base::ids::TabId;
use crate::base::text::shorten;
use crate::engine::{Answer, DialogKind, Download, DownloadState, Event, Level, Prompt, PromptId, missing_feature};

const MAX_DIALOG_CHARS: usize = 2000;

impl TabSet {
    pub(super) fn apply(&mut self, id: TabId, event: Event) {
        if matches!(event, Event::Crashed { .. } | Event::Title(_) | Event::Download(_) | Event::NavigationAnswered(_))
        {
            self.tell_followers(id, |_| Some(TabNotice::Engine(event.clone())));
        }
        match event {
            Event::Opened { opener, is_paused } => self.add_popup(id, opener, is_paused),
            Event::Inspected(event) => self.apply_inspected(id, event),
            Event::Closed => self.close(id),
            Event::Prompt { id: prompt_id, prompt } => self.open_prompt(id, prompt_id, prompt),
            Event::Download(download) => self.track_download(id, download),
            Event::Mocked { is_document } => self.taint_by_mock(id, is_document),
            Event::RequestHeld { id: number, request } => self.request_held(id, number, request),
            Event::Cookies(cookies) => self.unsaved_cookies = Some(cookies),
            Event::History { entries, current } => {
                if let Ok(tab) = self.get_mut(id) {
                    tab.set_history(entries, current);
                }
                self.sync_isolation(id);
                self.sync_views();
            }
            event => {
                if let Ok(tab) = self.get_mut(id) {
                    tab.apply(event);
                }
            }
        }
    }

    fn add_popup(&mut self, id: TabId, opener: TabId, is_paused: bool) {
        let mut is_users = false;
        if let Ok(opener) = self.get_mut(opener) {
            opener.pending.tab_opened(id);
            is_users = !opener.ownership.has_active_call() && opener.ownership.user_acted_last();
        }
        self.open_popup(opener, id, is_paused);
        if self.headed && is_users && self.is_in_front(opener) {
            self.activate(id);
            self.sync_views();
        }
        self.join_opener_group(id, opener);
    }

    /// Keeps a prompt for whoever can answer it, or answers it now if nobody would.
    fn open_prompt(&mut self, id: TabId, prompt_id: PromptId, mut prompt: Prompt) {
        let headed = self.headed;
        self.answer(id, Answer::Dismiss);
        let origin = self.get(id).ok().and_then(|tab| tab.navigation.origin());
        let origin_text = origin.as_ref().map(ToString::to_string).or(Some("null".to_owned()));
        let grants = match self.get(id).ok().and_then(|tab| tab.debugging.context) {
            Some(context) => self.debuggers.grants.get(&context),
            None => Some(&self.overrides.permissions),
        };
        let is_granted = matches!((&prompt, grants), (Prompt::Permission { feature }, Some(grants))
            if [None, origin].into_iter().any(|origin| grants.contains(&(feature.clone(), origin))));
        let whole_prompt = prompt.clone();
        let Ok(tab) = self.get_mut(id) else { return };
        if let Prompt::Dialog(dialog) = &mut prompt {
            dialog.message = shorten(&dialog.message, MAX_DIALOG_CHARS);
            dialog.origin.take_if(|asking| origin_text.as_ref() == Some(asking));
        }
        let is_unattended = !headed
            || tab.ownership.has_active_call()
            || (tab.debugging.opened_by.is_some() && !tab.ownership.user_acted_last());
        let is_clients = tab.ownership.owner().is_some() && !tab.ownership.user_acted_last();
        let is_for_session = tab.debugging.settings().handles_dialogs;
        let answer = match &prompt {
            // The protocol asks for a sign-in through `Fetch`, and a client that has not would wait for ever.
            Prompt::Dialog(dialog) if dialog.kind == DialogKind::Auth && tab.debugging.opened_by.is_some() => {
                Some(Answer::Dismiss)
            }
            Prompt::Dialog(_) | Prompt::Leave if is_for_session => None,
            Prompt::Dialog(dialog) if dialog.kind == DialogKind::Alert && (is_unattended || is_clients) => {
                tab.pending.alert_closed(dialog.clone());
                Some(Answer::Accept)
            }
            Prompt::Dialog(_) => None,
            Prompt::Leave if tab.presentation.surface().is_being_unloaded => Some(Answer::Dismiss),
            Prompt::Leave if is_unattended || is_clients => Some(Answer::Accept),
            Prompt::Leave => None,
            _ if is_granted => Some(Answer::Accept),
            prompt if is_unattended => Some(tab.answer_picker(prompt)),
            _ => None,
        };
        let needs_attention = prompt == Prompt::Leave && answer.is_none();
        tab.prompts.show(prompt_id, prompt);
        if answer.is_none() {
            self.tell_followers(id, |_| Some(TabNotice::Engine(Event::Prompt { id: prompt_id, prompt: whole_prompt })));
        }
        if needs_attention {
            self.activate(id);
            self.sync_views();
        }
        if let Some(answer) = answer {
            self.answer(id, answer);
        }
    }

    fn track_download(&mut self, mut id: TabId, download: Download) {
        // A tab that was opened only to fetch a file has nothing to show. The file is its opener's.
        if download.state != DownloadState::Running
            && let Some(opener) = self.get(id).ok().filter(|tab| tab.awaits_first_document()).and_then(Tab::opener)
            && let Ok(tab) = self.get_mut(opener)
        {
            tab.pending.forget_tab(id);
            self.close(std::mem::replace(&mut id, opener));
        }
        if download.state != DownloadState::Running
            && let Ok(tab) = self.get_mut(id)
        {
            tab.pending.push_download(download.clone());
            tab.network.download_ended(download.clone());
        }
        self.update_download(download);
    }
}

impl Tab {
    /// Whether it is a popup that has been sent to an address and has no page from there yet.
    pub fn awaits_first_document(&self) -> bool {
        self.opener().is_some() && self.navigation.url().is_none_or(|url| url.scheme() == "about")
    }

    fn apply(&mut self, event: Event) {
        let surface = self.presentation.surface_mut();
        match event {
            Event::PopupRefused => {
                surface.has_blocked_popup = true;
                self.pending.warn("The page tried to open more tabs than one action may; the rest were refused.")
            }
            Event::Crashed { reason } => {
                self.navigation.crashed(&reason);
                self.debugging.frames.clear();
                self.prompts.close();
            }
            Event::NavigationStarted { url } => self.begin_navigation(url),
            Event::NavigationAnswered(response) => self.navigation.answered(response),
            Event::Posted => self.navigation.posted(),
            Event::Edited | Event::MediaPlayed => surface.must_stay_loaded = true,
            Event::Loaded => self.navigation.loaded(),
            Event::Title(title) => self.navigation.set_title(&title),
            Event::ClosedRootsDeclared => self.navigation.closed_roots_declared(),
            Event::Favicon(bitmap) => self.presentation.set_favicon(Some(bitmap)),
            Event::Animating(is_animating) => self.presentation.set_animating(is_animating),
            Event::Frame(bitmap) => surface.frame = Some(Arc::new(bitmap)),
            Event::Cursor(name) => surface.cursor = name,
            Event::HoveredLink(url) => surface.hovered_link = url,
            Event::Tooltip(text) => surface.tooltip = text.map(|text| shorten(&text, MAX_DIALOG_CHARS)),
            Event::TextField(field) => (surface.text_field, surface.caret) = (field, None),
            Event::Caret(area) => surface.caret = Some(area),
            Event::InvalidField { anchor, message } => {
                surface.invalid_field = Some((anchor, shorten(&message, MAX_DIALOG_CHARS)))
            }
            Event::ImageCopied(image) => surface.request = Some(PageRequest::CopyImage(Arc::new(image))),
            Event::PrintRequested if self.ownership.has_active_call() => self.pending.warn(
                "The page asked to be printed. browser_screenshot prints it, given a \"path\" that ends in .pdf.",
            ),
            Event::PrintRequested => surface.request = Some(PageRequest::Print),
            Event::PdfShown(url) => self.navigation.pdf_shown(url),
            Event::EmptyError { status } => self.navigation.set_empty_error(status),
            Event::Fullscreen(is_fullscreen) => {
                surface.is_fullscreen = is_fullscreen && self.ownership.user_acted_last()
            }
            Event::Console { level, text } => self.log(level, &text),
            Event::PromptWithdrawn { id } => self.prompts.withdraw(id),
            Event::SubresourceRequested => self.network.subresource_requested(),
            Event::RequestStarted { id, url, is_blocking } => self.network.request_started(id, url, is_blocking),
            Event::RequestEnded { id } => {
                self.network.request_ended(id);
                self.requests.request_ended(id);
            }
            Event::Blocked { url } if url.scheme() == "mailto" && self.ownership.take_recent_press() => {
                surface.request = Some(PageRequest::WriteMail(url))
            }
            Event::Blocked { url } => self.pending.request_blocked(&url),
            Event::Opened { .. }
            | Event::Closed
            | Event::Prompt { .. }
            | Event::Download(_)
            | Event::Mocked { .. }
            | Event::Cookies(_)
            | Event::RequestHeld { .. }
            | Event::Notice(_)
            | Event::Inspected(_)
            | Event::History { .. } => {}
        }
    }

    fn log(&mut self, level: Level, text: &str) {
        // A script with no file name is one that a tool sent, and that tool reports its errors.
        if self.ownership.may_log_for_call() && text.starts_with("Error at :") {
            return;
        }
        if level == Level::Error
            && let Some(feature) = missing_feature(text)
        {
            self.pending.warn(format!(
                "The page's script failed on {feature}, which this browser's engine lacks. Parts of the page may not \
                 work."
            ));
        }
        self.console.push(level, text);
    }

    fn set_history(&mut self, entries: Vec<Url>, current: usize) {
        let origin_before = self.navigation.url().map(Url::origin);
        match self.navigation.set_history(entries, current) {
            DocumentChange::None => {}
            DocumentChange::Restored => {
                self.isolation.document_restored();
                // The user may have used it before they left it.
                self.presentation.surface_mut().was_used = true;
            }
            DocumentChange::Loaded => {
                self.isolation.document_loaded();
                self.network.forget_requests();
                self.presentation.reset_for_new_document();
            }
        }
        if self.navigation.url().map(Url::origin) != origin_before {
            self.presentation.set_favicon(None);
        }
    }

    /// A picker that a tool opened has nobody to use it.
    fn answer_picker(&mut self, prompt: &Prompt) -> Answer {
        if let Prompt::Files { multiple, .. } = prompt
            && let Some(answer) = self.prompts.answer_file_picker(*multiple)
        {
            return answer;
        }
        match prompt {
            Prompt::Files { .. } => self.pending.warn(
                "A file picker opened and was closed. To upload, call browser_fill on the same control with a list of \
                 paths.",
            ),
            Prompt::Select { .. } | Prompt::Color { .. } => {
                self.pending.warn("A picker opened and was closed. Set this control with browser_fill.")
            }
            Prompt::Permission { feature } => self.pending.warn(format!(
                "The page asked for the {feature} permission, which was refused. browser_policy can grant it."
            )),
            Prompt::Menu { .. } | Prompt::Dialog(_) | Prompt::Leave => {
                self.pending.warn("The page has no context menu of its own there.")
            }
        }
        Answer::Dismiss
    }
}
