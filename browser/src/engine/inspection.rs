//! What the engine does for the debugging sessions of a tab.

use std::rc::Rc;
use std::time::{Duration, Instant};

use hermes_agent::engine::{InspectCommand, Inspection};
use servo::{CreateNewWebViewRequest, UserScript};
use url::Url;

use super::tab::Tab;
use super::worker::EngineContext;

/// Servo starts no navigation in any tab while a popup waits, so a client gets only this long.
const POPUP_PAUSE: Duration = Duration::from_secs(2);

#[derive(Default)]
pub struct Inspector {
    pub settings: Option<Box<Inspection>>,
    pub script: Option<Rc<UserScript>>,
    pub referrer: Option<Url>,
    paused_popup: Option<(CreateNewWebViewRequest, Instant)>,
}

impl Inspector {
    pub fn records(&self) -> bool {
        self.settings.as_ref().is_some_and(|settings| settings.records)
    }

    pub fn pause_popup(&mut self, request: CreateNewWebViewRequest) {
        self.paused_popup = Some((request, Instant::now() + POPUP_PAUSE));
    }

    pub fn pause_deadline(&self) -> Option<Instant> {
        self.paused_popup.as_ref().map(|(_, deadline)| *deadline)
    }
}

impl Tab {
    pub fn inspect(&mut self, context: &EngineContext, command: InspectCommand) {
        match command {
            InspectCommand::Configure(settings) => self.set_inspection(context, settings),
            InspectCommand::Run { document, source } => {
                self.active.iter_mut().for_each(|active| active.painting.record_use());
                super::document_events::run_in(context, &document, source);
            }
            InspectCommand::Resume => self.resume_popup(context),
            InspectCommand::SetReferrer(url) => self.inspector.referrer = Some(url),
            InspectCommand::Decide { pause, decision } => context.proxy.observer.decide(pause, decision),
        }
    }

    pub fn resume_popup(&mut self, context: &EngineContext) {
        if let Some((request, _)) = self.inspector.paused_popup.take() {
            self.create_view(context, |canvas| request.builder(canvas)).is_fresh_popup = true;
        }
    }

    fn set_inspection(&mut self, context: &EngineContext, settings: Option<Box<Inspection>>) {
        context.proxy.observer.configure(self.id, settings.as_ref().map(|settings| settings.network.clone()));
        let before = std::mem::replace(&mut self.inspector.settings, settings);
        let [old, new] = [&before, &self.inspector.settings].map(|settings| settings.as_ref().map(|each| &each.script));
        if old != new {
            let script = new.map(|source| Rc::new(UserScript::new(source.clone(), Some("hermes-browser".into()))));
            let old = std::mem::replace(&mut self.inspector.script, script.clone());
            if let Some(active) = &self.active {
                // A document that starts in between then gets both, and runs only the first one's scripts.
                script.into_iter().for_each(|script| active.scripts.add_script(script));
                old.into_iter().for_each(|script| active.scripts.remove_script(script));
            }
        }
        if let Some(active) = self.active.as_mut().filter(|_| self.inspector.records()) {
            active.canvas.enable_rendering(&active.view);
            active.painting.record_frame();
        }
    }
}
