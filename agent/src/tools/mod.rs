//! The one list of tools. MCP, HTTP, the command line and the reference are all made from it.

mod assets;
mod batch;
mod cdp;
mod check_injection;
mod click;
mod console;
mod cookies;
mod credentials;
mod declare;
mod devices;
mod dialog;
mod drag;
mod eval;
mod fill;
mod history;
mod inject;
mod instance;
mod memory;
mod modes;
mod navigate;
mod network;
mod older_names;
mod policy;
mod press;
mod read;
mod screenshot;
mod scroll;
mod search;
mod skill;
mod status;
mod tabs;
mod type_text;
mod viewport;
mod wait;
mod workspace;

use std::sync::LazyLock;
use std::time::Duration;

use declare::Handler;
pub use declare::{Shared, Spec, Tool};
use serde_json::{Map, Value};

use crate::Result;
use crate::error::fail;
use crate::profile::ToolSet;
use crate::text::{nearest, quote};

static TOOLS: &[Tool] = &[
    Tool::of::<status::Status>(),
    Tool::of::<navigate::Navigate>(),
    Tool::of::<search::Search>(),
    Tool::of::<history::History>(),
    Tool::of::<tabs::Tabs>(),
    Tool::of::<read::Read>(),
    Tool::of::<click::Click>(),
    Tool::of::<type_text::Type>(),
    Tool::of::<fill::Fill>(),
    Tool::of::<press::Press>(),
    Tool::of::<scroll::Scroll>(),
    Tool::of::<drag::Drag>(),
    Tool::of::<wait::Wait>(),
    Tool::of::<dialog::AnswerDialog>(),
    Tool::of::<batch::Batch>(),
    Tool::of::<screenshot::Screenshot>(),
    Tool::of::<eval::Eval>(),
    Tool::of::<console::Console>(),
    Tool::of::<network::Network>(),
    Tool::of::<assets::Assets>(),
    Tool::of::<policy::SetPolicy>(),
    Tool::of::<cookies::Cookies>(),
    Tool::of::<inject::Inject>(),
    Tool::of::<viewport::SetViewport>(),
    Tool::of::<instance::Instance>(),
    Tool::of::<cdp::Cdp>(),
    Tool::of::<skill::Skill>(),
    Tool::of::<workspace::Workspace>(),
    Tool::of::<memory::Memory>(),
    Tool::of::<check_injection::CheckInjection>(),
    Tool::of::<modes::GetMode>(),
    Tool::of::<modes::SetMode>(),
    Tool::of::<credentials::Save>(),
    Tool::of::<credentials::List>(),
    Tool::of::<credentials::Remove>(),
    Tool::of::<credentials::Fill>(),
];

const ACTION_TIMEOUT: Duration = Duration::from_secs(5);
/// Reading a very large page takes seconds.
const READ_TIMEOUT: Duration = Duration::from_secs(15);
const LOAD_TIMEOUT: Duration = Duration::from_secs(30);

/// A name under which a tool can be called.
pub struct Entry {
    pub name: &'static str,
    pub description: String,
    /// The arguments as they are listed.
    pub schema: Value,
    pub tool: &'static Tool,
    pub is_older_name: bool,
    /// The arguments that an older name stands for.
    pub(crate) fixed: Map<String, Value>,
    /// `schema`, and the arguments that every tool takes unlisted.
    pub accepts: Value,
}

impl Entry {
    fn new(name: &'static str, description: String, tool: &'static Tool, fixed: Map<String, Value>) -> Self {
        let mut schema = tool.schema();
        if let Some(properties) = schema["properties"].as_object_mut() {
            properties.retain(|name, _| !fixed.contains_key(name));
        }
        let mut accepts = schema.clone();
        Shared::Paging.add_to(&mut accepts);
        Self { name, description, schema, tool, is_older_name: name != tool.spec.name, fixed, accepts }
    }

    /// The description's first sentence.
    pub fn summary(&self) -> &str {
        self.description.split_once(". ").map_or(&self.description[..], |(first, _)| first).trim_end_matches('.')
    }
}

static ENTRIES: LazyLock<Vec<Entry>> = LazyLock::new(|| {
    let current =
        TOOLS.iter().map(|tool| Entry::new(tool.spec.name, tool.spec.description.to_owned(), tool, Map::new()));
    current.chain(older_names::entries()).collect()
});

pub fn listed(set: ToolSet) -> impl Iterator<Item = &'static Entry> {
    // The notes are the built-in agent's, and would only take room in another's context.
    current()
        .filter(move |entry| set == ToolSet::All || entry.name != "browser_memory")
        .chain(ENTRIES.iter().filter(move |entry| set == ToolSet::All && entry.is_older_name))
}

/// Every tool, under its present name.
pub fn current() -> impl Iterator<Item = &'static Entry> {
    ENTRIES.iter().filter(|entry| !entry.is_older_name)
}

pub(crate) fn status() -> &'static Tool {
    &TOOLS[0]
}

pub fn find(name: &str) -> Result<&'static Entry> {
    match ENTRIES.iter().find(|entry| entry.name == name) {
        Some(entry) => Ok(entry),
        None => {
            let guess = nearest(name, ENTRIES.iter().map(|entry| entry.name)).unwrap_or_default();
            fail!(UnknownTool, "There is no tool {}. Did you mean {guess}?", quote(name))
        }
    }
}

/// What a model should know before its first call.
pub fn instructions() -> String {
    let index: Vec<_> =
        listed(ToolSet::Default).map(|entry| format!("- {}: {}", entry.name, entry.summary())).collect();
    format!("{}\nTools:\n{}\n", include_str!("../../../assets/instructions.md"), index.join("\n"))
}
