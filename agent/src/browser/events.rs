//! How each of the engine's events changes what is known about a tab.

use std::sync::Arc;

use url::Url;

use super::tab::{Navigation, OpenRequest};
use super::{News, Phase, State, Tab, Upload};
use crate::engine::{Answer, DialogKind, Download, DownloadState, Event, Level, Prompt, PromptId, Response, TabId};
use crate::limits::Origin;
use crate::page::missing_feature;
use crate::person::Surface;
use crate::text::shorten;

const MAX_DOWNLOADS: usize = 200;
const MAX_TITLE_CHARS: usize = 300;
const MAX_DIALOG_CHARS: usize = 2000;

impl State {
    pub(super) fn apply(&mut self, id: TabId, event: Event) {
        match event {
            Event::Opened { opener } => self.adopt_popup(id, opener),
            Event::Closed => self.close_tab(id),
            Event::Prompt { id: prompt_id, prompt } => self.take_prompt(id, prompt_id, prompt),
            Event::Download(download) => self.track_download(id, download),
            Event::Mocked { is_document } => self.note_mock(id, is_document),
            Event::Cookies(cookies) => self.unsaved_cookies = Some(cookies),
            event => {
                let moves = matches!(event, Event::History { .. });
                if let Ok(tab) = self.tab_mut(id) {
                    tab.apply(event);
                }
                if moves {
                    self.sync_trust(id);
                }
            }
        }
    }

    fn adopt_popup(&mut self, id: TabId, opener: TabId) {
        let mut by_a_person = false;
        if let Ok(opener) = self.tab_mut(opener) {
            News::note(&mut opener.news.opened, id);
            by_a_person = opener.acting == 0 && opener.person_acted_last;
        }
        if self.headed && by_a_person && self.active == Some(opener) {
            self.active = Some(id);
        }
        self.open_beside(opener, Some(id));
        self.join_family(id, opener);
    }

    /// Keeps a prompt for whoever can answer it, or answers it now if nobody would.
    fn take_prompt(&mut self, id: TabId, prompt_id: PromptId, mut prompt: Prompt) {
        let headed = self.headed;
        self.answer(id, Answer::Dismiss);
        let origin = self.tab(id).ok().and_then(|tab| Origin::of(tab.url()?));
        let is_granted = matches!(&prompt, Prompt::Permission { feature } if self.conditions.grants(feature, origin));
        let Ok(tab) = self.tab_mut(id) else { return };
        if let Prompt::Dialog(dialog) = &mut prompt {
            dialog.message = shorten(&dialog.message, MAX_DIALOG_CHARS);
        }
        let unattended = !headed || tab.acting > 0;
        let answer = match &prompt {
            Prompt::Dialog(dialog)
                if dialog.kind == DialogKind::Alert
                    && (unattended || tab.holder.is_some() && !tab.person_acted_last) =>
            {
                tab.news.alert = Some(dialog.clone());
                tab.news.alerts += 1;
                Some(Answer::Accept)
            }
            Prompt::Dialog(_) => None,
            _ if is_granted => Some(Answer::Accept),
            prompt if unattended => Some(tab.answer_picker(prompt)),
            _ => None,
        };
        tab.prompt = Some((prompt_id, prompt));
        if let Some(answer) = answer {
            self.answer(id, answer);
        }
    }

    fn track_download(&mut self, id: TabId, download: Download) {
        if download.state != DownloadState::Running
            && let Ok(tab) = self.tab_mut(id)
        {
            tab.news.note_download(download.clone());
            tab.last_download = Some(download.clone());
        }
        match self.downloads.iter_mut().find(|known| known.id == download.id) {
            Some(known) => *known = download,
            None => self.downloads.push_back(download),
        }
        if self.downloads.len() > MAX_DOWNLOADS {
            self.downloads.pop_front();
        }
    }
}

impl Tab {
    fn apply(&mut self, event: Event) {
        match event {
            Event::PopupRefused => {
                self.news.warn("The page tried to open more tabs than one action may; the rest were refused.")
            }
            Event::Crashed { reason } => {
                self.crashed = Some(shorten(&reason, 200));
                self.prompt = None;
                self.loading = false;
                self.navigation = self
                    .navigation
                    .take()
                    .map(|navigation| Navigation { phase: Phase::Answered(Response::Stopped), ..navigation });
            }
            Event::NavigationStarted { url } => self.begin_navigation(url),
            Event::NavigationAnswered(response) => {
                if let Response::Failed(failure) = &response {
                    self.failure = Some(failure.clone());
                }
                self.loading = matches!(response, Response::Document { .. });
                if let Some(navigation) = &mut self.navigation {
                    navigation.phase = Phase::Answered(response);
                }
            }
            Event::History { entries, current } => self.move_in_history(entries, current),
            Event::Loaded => self.loading = self.is_navigating(),
            Event::Title(title) => self.title = shorten(&title, MAX_TITLE_CHARS),
            Event::Favicon(bitmap) => self.favicon = Some(Arc::new(bitmap)),
            Event::Frame(bitmap) => self.surface.frame = Some(Arc::new(bitmap)),
            Event::Cursor(name) => self.surface.cursor = name,
            Event::HoveredLink(url) => self.surface.hovered_link = url,
            Event::TextField(area) => self.surface.text_field = area,
            Event::Fullscreen(is_fullscreen) => self.surface.is_fullscreen = is_fullscreen && self.person_acted_last,
            Event::Animating(animating) => self.animating = animating,
            Event::ClosedRootsDeclared => self.declares_closed_roots = true,
            // A script with no file name is one that a tool sent, and that tool reports its errors.
            Event::Console { text, .. } if self.acting > 0 && text.starts_with("Error at :") => {}
            Event::Console { level, text } => {
                if let Some(feature) = (level == Level::Error).then(|| missing_feature(&text)).flatten() {
                    self.news.warn(format!("The page's script failed on {feature}, which this browser's engine lacks. Parts of the page may not work."));
                }
                self.console.push(level, &text);
            }
            Event::PromptWithdrawn { id } => drop(self.prompt.take_if(|(open, _)| *open == id)),
            Event::PartAsked => self.parts.note_asked(),
            Event::RequestStarted { id, url, builds_page } => {
                if builds_page {
                    self.parts.note_at_relay();
                }
                self.latest_request = self.latest_request.max(id);
                self.requests.insert(id, OpenRequest { url, builds_page });
            }
            Event::RequestEnded { id } => {
                if let Some(part) = self.requests.remove(&id).filter(|request| request.builds_page) {
                    self.parts.last_fetched = Some((id, part.url));
                }
            }
            Event::Blocked { url } => News::note(&mut self.news.blocked, shorten(url.as_str(), 200)),
            Event::Opened { .. }
            | Event::Closed
            | Event::Prompt { .. }
            | Event::Download(_)
            | Event::Mocked { .. }
            | Event::Cookies(_) => {}
        }
    }

    pub(super) fn begin_navigation(&mut self, url: Url) {
        self.navigation = Some(Navigation { number: self.navigations() + 1, url, phase: Phase::Fetching });
        self.loading = true;
        self.declares_closed_roots = false;
        self.last_download = None;
        self.failure = None;
    }

    fn move_in_history(&mut self, entries: Vec<Url>, current: usize) {
        let origin_before = self.url().map(Url::origin);
        // A document kept from earlier comes back with no fetch. Counting one too many does no harm.
        if current != self.current && entries == self.history && !self.is_navigating() {
            self.documents += 1;
            self.status = None;
            self.trust.note_return();
        }
        (self.history, self.current) = (entries, current);
        self.history_changes += 1;
        if self.url().map(Url::origin) != origin_before {
            self.favicon = None;
        }
        let Some(navigation) = &mut self.navigation else { return };
        self.status = match navigation.phase {
            Phase::Answered(Response::Document { status }) => Some(status),
            // What does not pass the relay, such as a file, is never answered.
            Phase::Fetching if self.history.get(current) == Some(&navigation.url) => None,
            _ => return,
        };
        navigation.phase = Phase::Committed;
        self.trust.note_fresh_document();
        self.documents += 1;
        self.crashed = None;
        // Whatever the last document left hanging is no concern of this one.
        self.requests.clear();
        self.surface = Surface { frame: self.surface.frame.take(), ..Surface::default() };
    }

    /// A picker that a tool opened has nobody to use it.
    fn answer_picker(&mut self, prompt: &Prompt) -> Answer {
        match (prompt, self.upload.take()) {
            (Prompt::Files { multiple: false, .. }, Some(Upload::Offered(paths))) if paths.len() > 1 => {
                self.upload = Some(Upload::TooMany)
            }
            (Prompt::Files { .. }, Some(Upload::Offered(paths))) => {
                self.upload = Some(Upload::Taken);
                return Answer::Files(paths);
            }
            (prompt, upload) => {
                self.upload = upload;
                self.news.warn(match prompt {
                    Prompt::Files { .. } => "A file picker opened and was closed. To upload, call browser_fill on the same control with a list of paths.".to_owned(),
                    Prompt::Select { .. } | Prompt::Color { .. } => "A picker opened and was closed. Set this control with browser_fill.".to_owned(),
                    Prompt::Permission { feature } => format!("The page asked for the {feature} permission, which was refused. browser_policy can grant it."),
                    Prompt::Menu { .. } | Prompt::Dialog(_) => "The page has no context menu of its own there.".to_owned(),
                });
            }
        }
        Answer::Dismiss
    }
}
