//! Mouse and keyboard input, as a person's hardware would deliver it.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Deserialize, Serialize)]
pub enum Input {
    MouseMove(Point),
    MouseDown(Button, Point),
    MouseUp(Button, Point),
    MouseLeave,
    /// Positive deltas scroll right and down, in device pixels.
    Wheel {
        at: Point,
        dx: f32,
        dy: f32,
    },
    KeyDown(Key),
    KeyUp(Key),
    Composition(Composition),
}

/// CSS pixels from the top left of a viewport.
#[derive(Clone, Copy, Debug, Default, Deserialize, PartialEq, Serialize)]
pub struct Point {
    pub x: f32,
    pub y: f32,
}

#[derive(Clone, Copy, Debug, Default, Deserialize, Eq, PartialEq, Serialize, schemars::JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Button {
    #[default]
    Left,
    Middle,
    Right,
}

/// A key by its UI Events names: `key` is `"a"` or `"Enter"`, `code` is `"KeyA"` or empty.
#[derive(Clone, Debug, Deserialize, PartialEq, Serialize)]
pub struct Key {
    pub key: String,
    pub code: String,
    pub modifiers: Modifiers,
    pub repeat: bool,
}

#[derive(Clone, Copy, Debug, Default, Deserialize, Eq, PartialEq, Serialize)]
pub struct Modifiers {
    pub alt: bool,
    pub control: bool,
    pub meta: bool,
    pub shift: bool,
}

/// The steps of an input method, as used for Korean and Chinese.
#[derive(Clone, Debug, Deserialize, Serialize)]
pub enum Composition {
    Start,
    Update(String),
    End(String),
}
