//! The built-in agent: a model in a loop with the tools. It is a client of the gate like any other.

mod archive;
mod context;
mod model;
mod sidebar;
mod task;
mod transcript;
mod turn;

pub use archive::ChatSummary;
pub use model::{Model, ModelChoice};
pub use sidebar::Sidebar;
pub use task::{Task, TaskProgress, ToolRunner};
pub use transcript::{Chat, ChatEntry, Outcome, PlanItem, PlanStatus, Step};
