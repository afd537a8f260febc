//! The built-in agent: a model in a loop with the tools. It is a client of the gate like any other.

mod archive;
mod context;
mod model_setup;
mod provider;
mod reply_text;
mod sidebar;
mod task;
mod transcript;

pub use archive::ChatSummary;
pub use model_setup::{ModelSetup, Pending};
pub use provider::{Model, ModelChoice, NetworkOptions, Server};
pub use sidebar::Sidebar;
pub use task::{Task, TaskProgress, ToolRunner};
pub use transcript::{Chat, ChatEntry, Outcome, PlanItem, PlanStatus, Step};
