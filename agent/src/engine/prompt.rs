//! The questions that a page puts to whoever uses it.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::base::geometry::DeviceRect;

#[derive(Clone, Copy, Debug, Deserialize, Eq, Hash, PartialEq, Serialize)]
pub struct PromptId(pub u64);

#[derive(Clone, Debug, Deserialize, PartialEq, Serialize)]
pub enum Prompt {
    Dialog(Dialog),
    Files {
        multiple: bool,
        extensions: Vec<String>,
    },
    Select {
        anchor: DeviceRect,
        multiple: bool,
        choices: Vec<Choice>,
    },
    Color {
        anchor: DeviceRect,
        rgb: [u8; 3],
    },
    Menu {
        anchor: DeviceRect,
        link: Option<String>,
        image: Option<String>,
        choices: Vec<Choice>,
    },
    Permission {
        feature: String,
    },
    /// The page asks whether it is really to be left.
    Leave,
}

/// A question that stops the page until it is answered.
#[derive(Clone, Debug, Deserialize, PartialEq, Serialize)]
pub struct Dialog {
    #[serde(rename = "type")]
    pub kind: DialogKind,
    pub message: String,
    #[serde(default, rename = "default", skip_serializing_if = "String::is_empty")]
    pub suggestion: String,
    /// That of the frame that asks, if it is not the top page's.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub origin: Option<String>,
}

#[derive(Clone, Copy, Debug, Deserialize, Eq, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum DialogKind {
    Alert,
    Confirm,
    Prompt,
    /// HTTP sign-in.
    Auth,
}

/// A row of a list or menu. One with no `id` is a heading, or with no label either, a separator.
#[derive(Clone, Debug, Deserialize, PartialEq, Serialize)]
pub struct Choice {
    pub id: Option<usize>,
    pub label: String,
    pub enabled: bool,
    pub selected: bool,
}

/// An answer that does not fit its prompt counts as `Dismiss`.
#[derive(Clone, Debug, Deserialize, Serialize)]
pub enum Answer {
    Dismiss,
    Accept,
    Text(String),
    SignIn { username: String, password: String },
    Files(Vec<PathBuf>),
    Choices(Vec<usize>),
    Color([u8; 3]),
}
