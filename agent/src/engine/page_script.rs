//! The script in `assets`, as the engine injects it into every document.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::base::text::random_hex;

const BUNDLE: &str = include_str!(concat!(env!("OUT_DIR"), "/page.js"));

/// Held in the bundle's scope, since a page may replace the globals.
const GLOBALS: &str = "Array, Boolean, Error, JSON, Map, Math, Number, Object, Promise, Proxy, RegExp, Set, String, \
                       Symbol, WeakMap, WeakSet, CSS, HTMLElement, Node";

/// The script that every document runs first, and the key to its entry point.
#[derive(Clone, Deserialize, Serialize)]
#[serde(from = "String", into = "String")]
pub struct PageScript {
    key: String,
    source: Arc<str>,
}

impl Default for PageScript {
    fn default() -> Self {
        Self::from(random_hex(16))
    }
}

impl From<PageScript> for String {
    fn from(script: PageScript) -> Self {
        script.key
    }
}

impl From<String> for PageScript {
    fn from(key: String) -> Self {
        // The engine runs it again for every parsed `<head>`, so it checks for itself first.
        let source = format!(
            "if (typeof __hermes !== \"function\") (function (ENTRY_KEY) {{ \"use strict\";\nconst {{ {GLOBALS} }} = \
             window;\n{BUNDLE}}})(\"{key}\");\n"
        );
        Self { key, source: source.into() }
    }
}

impl PageScript {
    pub fn source(&self) -> &str {
        &self.source
    }

    /// What the script has told the engine, if this console message is that and not the page's.
    pub fn signal_in<'m>(&self, message: &'m str) -> Option<&'m str> {
        message.trim_start().strip_prefix(&self.key)
    }

    /// JSON is a JavaScript literal, so `arguments` stay data. `code` is passed as it is.
    pub(crate) fn call(&self, operation: &str, arguments: &Value, code: &str) -> String {
        format!("__hermes(\"{}\", \"{operation}\", {arguments}, {code})", self.key)
    }
}
