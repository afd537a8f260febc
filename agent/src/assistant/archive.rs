//! `chats/`: a file for each of the sidebar's chats, named by the time that it began.

use std::path::PathBuf;

use super::transcript::{Chat, Outcome};
use crate::base::profile::Profile;
use crate::base::stored;
use crate::base::stored::StoreError;
use crate::redact::{MASK, Redactor};

const FORMAT: i64 = 1;
const MAX_LISTED: usize = 100;

pub struct ChatSummary {
    pub id: String,
    pub title: String,
}

pub(super) struct Archive(PathBuf);

impl Archive {
    pub fn of(profile: &Profile) -> Self {
        Self(profile.file("chats"))
    }

    pub fn new_id() -> String {
        chrono::Utc::now().format("%Y%m%d-%H%M%S-%3f").to_string()
    }

    /// Newest first.
    pub fn ids(&self) -> Vec<String> {
        let names =
            self.0.read_dir().into_iter().flatten().filter_map(|entry| entry.ok()?.file_name().into_string().ok());
        let mut ids: Vec<_> = names.filter_map(|name| name.strip_suffix(".json").map(str::to_owned)).collect();
        ids.sort_unstable_by(|a, b| b.cmp(a));
        ids
    }

    pub fn list(&self) -> Vec<ChatSummary> {
        let title = |id: &str| {
            stored::read_json::<Chat>(&self.path(id), FORMAT)
                .ok()
                .flatten()
                .map_or("A chat that cannot be read".to_owned(), |chat| chat.title())
        };
        self.ids().into_iter().take(MAX_LISTED).map(|id| ChatSummary { title: title(&id), id }).collect()
    }

    /// The chat, and what to tell the user if its file was damaged.
    pub fn load(&self, id: &str) -> Result<(Chat, Option<String>), StoreError> {
        let (mut chat, notice) = stored::read_json_or_set_aside::<Chat>(&self.path(id), FORMAT)?;
        chat.end_open_steps();
        Ok((chat, notice))
    }

    pub fn save(&self, id: &str, mut chat: Chat, redactor: &Redactor) -> Result<(), StoreError> {
        for step in chat.steps_mut() {
            step.outcome.iter_mut().for_each(Outcome::truncate);
            // A call that was refused never told the gate what in it was secret.
            for (_, value) in step
                .arguments
                .as_object_mut()
                .into_iter()
                .flatten()
                .filter(|(name, _)| ["password", "totp"].contains(&name.as_str()))
            {
                *value = MASK.into();
            }
        }
        let mut json = serde_json::json!(chat);
        // A password may be a word that the format itself uses.
        for (name, value) in
            json["entries"].as_array_mut().into_iter().flatten().filter_map(|entry| entry.as_object_mut()).flatten()
        {
            if name != "kind" {
                redactor.value(value);
            }
        }
        json["plan"].as_array_mut().into_iter().flatten().for_each(|item| redactor.value(&mut item["step"]));
        stored::create_private_dir(&self.0).map_err(StoreError::io(&self.0))?;
        stored::write_json(&self.path(id), FORMAT, &json)
    }

    pub fn remove(&self, id: &str) -> Result<(), StoreError> {
        match std::fs::remove_file(self.path(id)) {
            Err(error) if error.kind() != std::io::ErrorKind::NotFound => Err(StoreError::io(&self.path(id))(error)),
            _ => Ok(()),
        }
    }

    fn path(&self, id: &str) -> PathBuf {
        self.0.join(format!("{id}.json"))
    }
}
