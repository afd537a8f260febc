//! Mouse and keyboard input, as a user's hardware would deliver it.

use serde::{Deserialize, Serialize};

use crate::base::geometry::ViewportPoint;

#[derive(Clone, Debug, Deserialize, Serialize)]
pub enum Input {
    MouseMove(ViewportPoint),
    MouseDown(Button, ViewportPoint),
    MouseUp(Button, ViewportPoint),
    MouseLeave,
    /// Positive deltas scroll right and down, in device pixels.
    Wheel {
        at: ViewportPoint,
        dx: f32,
        dy: f32,
    },
    KeyDown(KeyInput),
    KeyUp(KeyInput),
    Composition(Composition),
    /// A press or a release whose sender counts the clicks of a series itself.
    CountedButton {
        is_down: bool,
        button: Button,
        at: ViewportPoint,
        count: usize,
    },
    DetailedKey(KeyInput, KeyDetails),
    Touch {
        phase: TouchPhase,
        id: i32,
        at: ViewportPoint,
    },
}

impl Input {
    /// Whether it lets a page open a popup.
    pub fn is_press(&self) -> bool {
        match self {
            Self::CountedButton { is_down, .. } | Self::DetailedKey(_, KeyDetails { is_down, .. }) => *is_down,
            other => matches!(other, Self::MouseDown(..) | Self::KeyDown(_) | Self::Touch { .. }),
        }
    }
}

#[derive(Clone, Copy, Debug, Deserialize, Serialize)]
pub struct KeyDetails {
    pub is_down: bool,
    pub steps: KeySteps,
    pub location: keyboard_types::Location,
    pub legacy_code: Option<u32>,
}

/// The DevTools protocol can send a key's `keydown` and its text apart.
#[derive(Clone, Copy, Debug, Deserialize, PartialEq, Serialize)]
pub enum KeySteps {
    All,
    WithoutText,
    OnlyText,
}

#[derive(Clone, Copy, Debug, Deserialize, PartialEq, Serialize)]
pub enum TouchPhase {
    Start,
    Move,
    End,
    Cancel,
}

#[derive(Clone, Copy, Debug, Default, Deserialize, Eq, PartialEq, Serialize, schemars::JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Button {
    #[default]
    Left,
    Middle,
    Right,
}

#[derive(Clone, Debug, Deserialize, PartialEq, Serialize)]
pub struct KeyInput {
    pub key: keyboard_types::Key,
    pub code: keyboard_types::Code,
    pub modifiers: keyboard_types::Modifiers,
    pub repeat: bool,
}

/// The steps of an input method, as used for Korean and Chinese.
#[derive(Clone, Debug, Deserialize, Serialize)]
pub enum Composition {
    Start,
    Update(String),
    End(String),
}
