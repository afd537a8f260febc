//! The dialog or picker that a tab has open, and the files that wait for its next picker.

use std::path::PathBuf;

use crate::engine::{Answer, Dialog, Prompt, PromptId};

#[derive(Default)]
pub(crate) struct Prompts {
    open: Option<(PromptId, Prompt)>,
    /// The dialog that a client wanted to accept, and was not allowed to.
    refused: Option<PromptId>,
    upload: Option<Upload>,
}

pub(crate) enum Upload {
    Offered(Vec<PathBuf>),
    Taken,
    /// The picker takes one file, and several were offered.
    TooMany,
}

impl Prompts {
    pub fn open(&self) -> Option<&(PromptId, Prompt)> {
        self.open.as_ref()
    }

    /// The dialog that has stopped the page, if one has.
    pub fn dialog(&self) -> Option<&Dialog> {
        match &self.open {
            Some((_, Prompt::Dialog(dialog))) => Some(dialog),
            _ => None,
        }
    }

    pub fn mark_refused(&mut self) {
        self.refused = self.open.as_ref().map(|(id, _)| *id);
    }

    pub fn is_refused(&self) -> bool {
        self.open.as_ref().is_some_and(|(id, _)| Some(*id) == self.refused)
    }

    pub fn upload(&self) -> Option<&Upload> {
        self.upload.as_ref()
    }

    /// The next file picker is answered with these.
    pub fn offer_files(&mut self, paths: Vec<PathBuf>) {
        self.upload = Some(Upload::Offered(paths));
    }

    pub(super) fn withdraw_files(&mut self) {
        self.upload = None;
    }

    pub(super) fn show(&mut self, id: PromptId, prompt: Prompt) {
        self.open = Some((id, prompt));
    }

    pub(super) fn close(&mut self) -> Option<PromptId> {
        self.open.take().map(|(id, _)| id)
    }

    pub(super) fn withdraw(&mut self, id: PromptId) {
        self.open.take_if(|(open, _)| *open == id);
    }

    /// The answer to a file picker, if files have been offered.
    pub(super) fn answer_file_picker(&mut self, multiple: bool) -> Option<Answer> {
        let Some(Upload::Offered(paths)) = &mut self.upload else { return None };
        if paths.len() > 1 && !multiple {
            self.upload = Some(Upload::TooMany);
            return Some(Answer::Dismiss);
        }
        let answer = Answer::Files(std::mem::take(paths));
        self.upload = Some(Upload::Taken);
        Some(answer)
    }
}
