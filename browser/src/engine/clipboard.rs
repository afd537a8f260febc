//! The desktop's clipboard while there is a window. A browser with none has its own, so that an agent's paste never
//! reads the desktop's.

use std::cell::{RefCell, RefMut};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use servo::{ClipboardDelegate, StringRequest, WebView};

pub struct Clipboard {
    has_window: Arc<AtomicBool>,
    own: RefCell<String>,
    /// Kept open, since on X11 what was copied is gone once it closes.
    desktop: RefCell<Option<arboard::Clipboard>>,
}

impl Clipboard {
    pub fn new(has_window: Arc<AtomicBool>) -> Self {
        Self { has_window, own: RefCell::default(), desktop: RefCell::default() }
    }

    fn desktop(&self) -> Option<RefMut<'_, arboard::Clipboard>> {
        if !self.has_window.load(Ordering::Relaxed) {
            return None;
        }
        let mut desktop = self.desktop.borrow_mut();
        if desktop.is_none() {
            *desktop = arboard::Clipboard::new().ok();
        }
        RefMut::filter_map(desktop, Option::as_mut).ok()
    }
}

impl ClipboardDelegate for Clipboard {
    fn clear(&self, view: WebView) {
        self.set_text(view, String::new());
    }

    fn get_text(&self, _: WebView, request: StringRequest) {
        request.success(match self.desktop() {
            Some(mut desktop) => desktop.get_text().unwrap_or_default(),
            None => self.own.borrow().clone(),
        });
    }

    fn set_text(&self, _: WebView, text: String) {
        match self.desktop().map(|mut desktop| desktop.set_text(&text)) {
            Some(Err(error)) => tracing::warn!("Cannot copy: {error}"),
            Some(Ok(())) => {}
            None => *self.own.borrow_mut() = text,
        }
    }
}
