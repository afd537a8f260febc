//! The tool names of the earlier Hermes Browser, each a current tool with some arguments fixed.

use super::{Entry, TOOLS};

struct OlderName {
    name: &'static str,
    tool: &'static str,
    fixed: &'static [(&'static str, &'static str)],
}

const OLDER_NAMES: &[OlderName] = &[
    OlderName { name: "browser_open", tool: "browser_navigate", fixed: &[] },
    OlderName { name: "browser_open_tab", tool: "browser_tabs", fixed: &[("action", "open")] },
    OlderName { name: "browser_switch_tab", tool: "browser_tabs", fixed: &[("action", "activate")] },
    OlderName { name: "browser_close_tab", tool: "browser_tabs", fixed: &[("action", "close")] },
    OlderName { name: "browser_get_tabs", tool: "browser_tabs", fixed: &[("action", "list")] },
    OlderName { name: "browser_get_visible_text", tool: "browser_read", fixed: &[("mode", "text")] },
    OlderName { name: "browser_inspect_page", tool: "browser_read", fixed: &[("mode", "ax")] },
    OlderName { name: "browser_read_page", tool: "browser_read", fixed: &[("mode", "markdown")] },
    OlderName { name: "browser_extract_search_results", tool: "browser_read", fixed: &[("mode", "results")] },
    OlderName { name: "browser_take_screenshot", tool: "browser_screenshot", fixed: &[] },
];

pub(super) fn entries() -> impl Iterator<Item = Entry> {
    OLDER_NAMES.iter().map(|older| {
        let tool =
            TOOLS.iter().find(|tool| tool.spec.name == older.tool).expect("an older name stands for a listed tool");
        let settings: String =
            older.fixed.iter().map(|(argument, value)| format!(" with {argument} \"{value}\"")).collect();
        let fixed = older.fixed.iter().map(|(argument, value)| ((*argument).to_owned(), (*value).into())).collect();
        Entry::new(older.name, format!("An older name for {}{settings}.", older.tool), tool, fixed)
    })
}
