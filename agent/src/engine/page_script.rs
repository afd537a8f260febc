//! The scripts in `assets`, put together as the engine runs them.

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::base::text::random_hex;

macro_rules! bundle {
    ($name:literal) => {
        include_str!(concat!(env!("OUT_DIR"), "/", $name, ".js"))
    };
}

/// Held in the hooks' scope, since a page may replace the globals.
const PAGE_GLOBALS: &str = "Array, Boolean, Error, JSON, Map, Math, Number, Object, Promise, Proxy, RegExp, Set, \
                            String, Symbol, WeakMap, WeakSet, CSS, HTMLElement, HTMLAnchorElement, Node";
/// The views that the page script uses by their bare names.
const VIEWS: &str = "document, navigator, performance, CSS, CSSStyleDeclaration, Document, DocumentFragment, \
                     DocumentType, DOMMatrix, DOMRect, Element, Event, EventTarget, HTMLAnchorElement, HTMLElement, \
                     HTMLImageElement, HTMLLinkElement, MutationObserver, Node, ShadowRoot, SVGElement, \
                     SVGGraphicsElement, XMLSerializer";

/// The key to the page script's entry point, which no page learns.
#[derive(Clone, Deserialize, Serialize)]
pub struct PageScript {
    key: String,
}

impl Default for PageScript {
    fn default() -> Self {
        Self::with_key(random_hex(16))
    }
}

impl PageScript {
    pub fn with_key(key: String) -> Self {
        Self { key }
    }

    pub fn key(&self) -> &str {
        &self.key
    }

    /// What a content process runs once, in its private realm.
    pub fn realm_source(&self) -> String {
        let (realm, page) = (bundle!("realm"), bundle!("page"));
        let natives = json!(format!("(function () {{ \"use strict\";\n{}}})()", bundle!("natives")));
        let hooks = json!(format!(
            "(function (HOST) {{ \"use strict\";\nconst {{ {PAGE_GLOBALS} }} = globalThis;\n{}}})",
            bundle!("hooks")
        ));
        // A function in brackets is parsed once. Any other is parsed again at its first call.
        format!(
            "(function (ENTRY_KEY, NATIVES_SOURCE, HOOKS_SOURCE, startPageScript) {{ \"use strict\";\n{realm}}})({key}, \
             {natives}, {hooks}, (function (window, HOST) {{ \"use strict\";\nconst {{ {VIEWS} }} = window;\n{page}}}));",
            key = json!(self.key)
        )
    }

    /// What every document runs before its own scripts.
    pub fn start_source(&self) -> String {
        self.call("start", &Value::Null, "null")
    }

    /// What the script has told the engine, if this console message is that and not the page's.
    pub fn signal_in<'m>(&self, message: &'m str) -> Option<&'m str> {
        message.trim_start().strip_prefix(&self.key)
    }

    /// `arguments` go as a string, so that no object of the page's realm holds them. `code` is passed as it is.
    pub(crate) fn call(&self, operation: &str, arguments: &Value, code: &str) -> String {
        format!("__hermes(\"{}\", \"{operation}\", {}, {code})", self.key, json!(arguments.to_string()))
    }
}
