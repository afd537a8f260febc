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
