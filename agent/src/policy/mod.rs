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
pub(crate) use files::{FileAccess, WritablePath, may_run};
pub(crate) use injection::findings;
pub use mode::{Effect, Mode, Verdict};
pub use origins::AllowedOrigins;
pub use risk::OutgoingRequest;
pub(crate) use risk::{Activation, Risk, Trigger, is_plainly_consequential, judge};
