//! What the gate keeps for one client from call to call.

use std::any::Any;
use std::sync::Arc;

use parking_lot::Mutex;

use super::current_tab::TabTrail;
use super::observer::{CallObserver, FinishedCall};
use super::paging::CursorCache;
use super::services::SharedServices;
use crate::Result;
use crate::base::ids::ClientId;
use crate::base::text::shorten;
use crate::policy::Mode;
use crate::tabs::{Browser, MAIN};

const MAX_NAME_CHARS: usize = 60;

pub(crate) struct Session {
    pub(super) id: ClientId,
    pub(super) services: Arc<SharedServices>,
    name: Mutex<String>,
    /// The instance that its calls go to.
    instance: Mutex<String>,
    observer: Mutex<Option<Box<dyn CallObserver>>>,
    pub(super) chosen_mode: Mutex<Option<ChosenMode>>,
    pub(super) tab_trail: Mutex<TabTrail>,
    pub(super) cursors: Mutex<CursorCache>,
}

/// The mode that a client has moved to, and the most that the user allowed at the time.
#[derive(Clone, Copy)]
pub(super) struct ChosenMode {
    pub mode: Mode,
    pub ceiling: Mode,
}

impl Session {
    pub(super) fn new(services: Arc<SharedServices>, name: &str) -> Arc<Self> {
        Arc::new(Self {
            id: ClientId::unique(),
            services,
            name: Mutex::new(name.to_owned()),
            instance: Mutex::new(MAIN.to_owned()),
            observer: Mutex::default(),
            chosen_mode: Mutex::default(),
            tab_trail: Mutex::default(),
            cursors: Mutex::default(),
        })
    }

    pub fn name(&self) -> String {
        self.name.lock().clone()
    }

    pub(super) fn rename(&self, name: &str) {
        *self.name.lock() = shorten(name, MAX_NAME_CHARS);
    }

    pub fn instance(&self) -> String {
        self.instance.lock().clone()
    }

    pub fn select_instance(&self, id: &str) {
        id.clone_into(&mut self.instance.lock());
    }

    pub(super) fn browser(&self) -> Result<Arc<Browser>> {
        match self.instance().as_str() {
            MAIN => Ok(self.services.main.clone()),
            id => self.services.instances.browser(id),
        }
    }

    /// Releases its tab and its instance, so that its next call takes the tab that the user looks at.
    pub fn leave_tabs(&self) {
        self.select_instance(MAIN);
        let trail = std::mem::take(&mut *self.tab_trail.lock());
        trail.release(self.id);
    }

    pub fn set_observer(&self, observer: Option<Box<dyn CallObserver>>) {
        *self.observer.lock() = observer;
    }

    /// Uses the observer, if there is one and it is a `T`.
    pub fn with_observer<T: CallObserver, R>(&self, read: impl FnOnce(&T) -> R) -> Option<R> {
        let observer = self.observer.lock();
        (observer.as_deref()? as &dyn Any).downcast_ref().map(read)
    }

    pub(super) fn is_observed(&self) -> bool {
        self.observer.lock().is_some()
    }

    pub(super) fn notify_observer(&self, call: FinishedCall) {
        if let Some(observer) = &mut *self.observer.lock() {
            observer.call_succeeded(call);
        }
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        self.leave_tabs();
    }
}
