//! The one list of tools. MCP, HTTP, the command line and the reference are all made from it.

pub mod cdp;
mod credentials;
mod navigation;
mod network;
mod page;
mod report;
mod session;
mod skills;

use std::sync::LazyLock;
use std::time::Duration;

pub(crate) use network::rules::checked_glob;
pub use page::screenshot::ScreenshotFormat;
pub(crate) use skills::recording::Recording;

use crate::gate::{Registry, ToolDef};
use crate::storage::ToolSet;

static TOOLS: &[ToolDef] = &[
    ToolDef::of::<session::status::Status>(),
    ToolDef::of::<navigation::navigate::Navigate>(),
    ToolDef::of::<navigation::search::Search>(),
    ToolDef::of::<navigation::history::History>(),
    ToolDef::of::<navigation::tabs::Tabs>(),
    ToolDef::of::<page::read::Read>(),
    ToolDef::of::<page::click::Click>(),
    ToolDef::of::<page::type_text::Type>(),
    ToolDef::of::<page::fill::Fill>(),
    ToolDef::of::<page::press::Press>(),
    ToolDef::of::<page::scroll::Scroll>(),
    ToolDef::of::<page::drag::Drag>(),
    ToolDef::of::<page::wait::Wait>(),
    ToolDef::of::<page::dialog::AnswerDialog>(),
    ToolDef::of::<session::batch::Batch>(),
    ToolDef::of::<page::screenshot::Screenshot>(),
    ToolDef::of::<page::eval::Eval>(),
    ToolDef::of::<page::console::Console>(),
    ToolDef::of::<network::requests::Network>(),
    ToolDef::of::<page::assets::Assets>(),
    ToolDef::of::<network::policy::SetPolicy>(),
    ToolDef::of::<network::cookies::Cookies>(),
    ToolDef::of::<page::inject::Inject>(),
    ToolDef::of::<page::viewport::SetViewport>(),
    ToolDef::of::<session::instance::Instance>(),
    ToolDef::of::<cdp::tool::Cdp>(),
    ToolDef::of::<skills::tool::Skills>(),
    ToolDef::of::<navigation::workspace::Workspace>(),
    ToolDef::of::<session::memory::Memory>(),
    ToolDef::of::<page::check_injection::CheckInjection>(),
    ToolDef::of::<session::modes::GetMode>(),
    ToolDef::of::<session::modes::SetMode>(),
    ToolDef::of::<credentials::save::SaveLogin>(),
    ToolDef::of::<credentials::list::ListLogins>(),
    ToolDef::of::<credentials::remove::RemoveLogin>(),
    ToolDef::of::<credentials::fill::FillLogin>(),
];

const ACTION_TIMEOUT: Duration = Duration::from_secs(5);
/// Reading a very large page takes seconds.
const READ_TIMEOUT: Duration = Duration::from_secs(15);

pub fn registry() -> &'static Registry {
    static REGISTRY: LazyLock<Registry> = LazyLock::new(|| Registry::new(TOOLS));
    &REGISTRY
}

/// What a model should know before its first call.
pub fn instructions(set: ToolSet) -> String {
    let set = if set == ToolSet::All { ToolSet::Default } else { set };
    let index: Vec<_> = registry().listed(set).map(|entry| format!("- {}: {}", entry.name, entry.summary())).collect();
    format!("{}\nTools:\n{}\n", include_str!("../../../assets/instructions.md"), index.join("\n"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_argument_is_described() {
        for entry in registry().current() {
            for (name, schema) in entry.accepts["properties"].as_object().unwrap() {
                assert!(schema["title"].is_string() || schema["description"].is_string(), "{name} of {}", entry.name);
            }
        }
    }

    #[test]
    fn every_example_fits_its_tool() {
        for entry in registry().current() {
            entry.check(serde_json::from_str(entry.spec().example).unwrap()).unwrap();
        }
    }

    #[test]
    fn a_spec_names_only_arguments_that_its_tool_has() {
        use crate::gate::FileArg;
        for entry in registry().current() {
            let spec = entry.spec();
            let files = spec.file_args.iter().map(|(FileArg::Reads(name) | FileArg::Writes(name))| name);
            let nested = spec.target_args.iter().flat_map(|targets| targets.nested);
            for name in
                files.chain(nested).chain(&spec.destination_arg).chain(&spec.tab_index_arg).chain(spec.typed_args)
            {
                assert!(entry.accepts["properties"][name].is_object(), "{name} of {}", entry.name);
            }
        }
    }
}
