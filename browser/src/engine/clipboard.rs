//! The clipboard of a browser with no window: its own, so that an agent's paste never reads the desktop's.

use std::cell::RefCell;

use servo::{ClipboardDelegate, StringRequest, WebView};

#[derive(Default)]
pub struct PrivateClipboard(RefCell<String>);

impl ClipboardDelegate for PrivateClipboard {
    fn clear(&self, _: WebView) {
        self.0.take();
    }

    fn get_text(&self, _: WebView, request: StringRequest) {
        request.success(self.0.borrow().clone());
    }

    fn set_text(&self, _: WebView, text: String) {
        self.0.replace(text);
    }
}
