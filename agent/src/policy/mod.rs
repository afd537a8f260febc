//! What tools may do: the mode, the allowed files and origins, and which actions need approval.

mod approval;
mod files;
mod injection;
mod mode;
mod origins;
mod risk;

pub(crate) use approval::{AllowAll, ApprovalRequest, Authorizer};
pub use approval::{Approver, Consent, Question};
pub use files::FileScope;
pub(crate) use files::{FileAccess, WritablePath};
pub(crate) use injection::findings;
pub use mode::{Effect, Mode, Verdict};
pub use origins::AllowedOrigins;
pub(crate) use risk::is_high_risk;
