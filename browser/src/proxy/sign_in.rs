//! Corrects HTTP sign-in. Servo stores the answer in the request's URL and sends it on still
//! percent-encoded, so any password with punctuation in it would be refused.

use std::collections::VecDeque;

use base64::prelude::{BASE64_STANDARD, Engine};
use http::{HeaderMap, HeaderValue, header};
use parking_lot::Mutex;
use url::Url;

const MAX_SIGN_INS: usize = 100;

/// Pairs of the header that Servo will send and the one that was meant.
#[derive(Default)]
pub struct SignIns(Mutex<VecDeque<(HeaderValue, HeaderValue)>>);

impl SignIns {
    pub fn record(&self, url: &Url, username: &str, password: &str) {
        let mut url = url.clone();
        if url.set_username(username).and(url.set_password(Some(password))).is_ok()
            && let Some(pair) = basic(url.username(), url.password().unwrap_or_default()).zip(basic(username, password))
        {
            let mut pairs = self.0.lock();
            pairs.push_front(pair);
            pairs.truncate(MAX_SIGN_INS);
        }
    }

    pub fn correct(&self, headers: &mut HeaderMap) {
        if let Some(sent) = headers.get_mut(header::AUTHORIZATION)
            && let Some((_, meant)) = self.0.lock().iter().find(|(mangled, _)| *mangled == *sent)
        {
            *sent = meant.clone();
        }
    }
}

pub(super) fn basic(username: &str, password: &str) -> Option<HeaderValue> {
    format!("Basic {}", BASE64_STANDARD.encode(format!("{username}:{password}"))).parse().ok()
}
