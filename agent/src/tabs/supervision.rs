//! What the user has decided, and what waits for their attention. It holds for every instance.

use tokio::sync::oneshot;

use super::pending::push_distinct;
use crate::base::ids::ClientId;
use crate::policy::{Consent, Mode, Question};

pub(crate) struct Supervision {
    mode: Mode,
    agents_stopped: bool,
    /// Oldest first.
    questions: Vec<(OpenQuestion, oneshot::Sender<Consent>)>,
    questions_asked: u64,
    notices: Vec<String>,
    collection_changes: u64,
}

/// A question that the window shows.
#[derive(Clone)]
pub struct OpenQuestion {
    pub number: u64,
    pub client: ClientId,
    pub question: Question,
}

impl Supervision {
    pub fn new(mode: Mode) -> Self {
        Self {
            mode,
            agents_stopped: false,
            questions: Vec::new(),
            questions_asked: 0,
            notices: Vec::new(),
            collection_changes: 0,
        }
    }

    /// The mode that the user chose, which no client can go above by itself.
    pub fn mode(&self) -> Mode {
        self.mode
    }

    pub fn set_mode(&mut self, mode: Mode) {
        self.mode = mode;
    }

    pub fn agents_stopped(&self) -> bool {
        self.agents_stopped
    }

    pub fn set_agents_stopped(&mut self, stopped: bool) {
        self.agents_stopped = stopped;
    }

    pub fn questions(&self) -> impl Iterator<Item = &OpenQuestion> {
        self.questions.iter().map(|(open, _)| open)
    }

    /// Gives the question's number, and where its answer will come.
    pub fn ask(&mut self, client: ClientId, question: Question) -> (u64, oneshot::Receiver<Consent>) {
        let (sender, receiver) = oneshot::channel();
        self.questions_asked += 1;
        self.questions.push((OpenQuestion { number: self.questions_asked, client, question }, sender));
        (self.questions_asked, receiver)
    }

    pub fn answer(&mut self, number: u64, consent: Consent) {
        for (_, sender) in self.questions.extract_if(.., |(open, _)| open.number == number) {
            // Its call may have been cancelled this moment.
            let _ = sender.send(consent);
        }
    }

    pub fn withdraw(&mut self, number: u64) {
        self.questions.retain(|(open, _)| open.number != number);
    }

    /// Nobody is left to answer.
    pub fn withdraw_all(&mut self) {
        self.questions.clear();
    }
    /// What the user should know, such as that a damaged file was set aside.
    pub fn notices(&self) -> &[String] {
        &self.notices
    }

    pub(super) fn add_notice(&mut self, notice: String) {
        push_distinct(&mut self.notices, notice);
    }

    pub fn dismiss_notice(&mut self, notice: &str) {
        self.notices.retain(|kept| kept != notice);
    }

    /// Counts the changes to skills, workspaces and notes, so that the window knows when to read them again.
    pub fn collection_changes(&self) -> u64 {
        self.collection_changes
    }

    pub fn collection_changed(&mut self) {
        self.collection_changes += 1;
    }
}
