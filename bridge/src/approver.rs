//! Carries the gate's questions to whichever task can put them.

use std::sync::Arc;

use hermes_agent::policy::{Approver, Consent, Question};
use tokio::sync::{mpsc, oneshot};

/// Dropping the sender says that the question could not be put.
pub(crate) type PendingQuestion<Tag> = (Tag, Question, oneshot::Sender<Consent>);

/// An approver that sends each question on, under `tag`.
pub(crate) fn forwarding<Tag: Copy + Send + Sync + 'static>(
    tag: Tag,
    questions: mpsc::UnboundedSender<PendingQuestion<Tag>>,
) -> Approver {
    Arc::new(move |question| {
        let (answer, consent) = oneshot::channel();
        // With nobody receiving, the answer is dropped along with the question.
        let _ = questions.send((tag, question, answer));
        Box::pin(async { consent.await.ok() })
    })
}
