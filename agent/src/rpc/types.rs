//! The structures in the operations' arguments and results.

use euclid::{point2, vec2};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::base::geometry::{FramePoint, FrameRect, PageRect, ViewportRect};
use crate::base::secret::Secret;
use crate::policy::Activation;

#[derive(Clone, Copy, Deserialize, JsonSchema, Serialize)]
pub(crate) struct DomPoint {
    x: f32,
    y: f32,
}

impl From<FramePoint> for DomPoint {
    fn from(point: FramePoint) -> Self {
        Self { x: point.x, y: point.y }
    }
}

impl From<DomPoint> for FramePoint {
    fn from(point: DomPoint) -> Self {
        point2(point.x, point.y)
    }
}

#[derive(Clone, Copy, Deserialize, JsonSchema)]
pub(crate) struct DomRect {
    x: f32,
    y: f32,
    width: f32,
    height: f32,
}

impl From<DomRect> for FrameRect {
    fn from(rect: DomRect) -> Self {
        euclid::rect(rect.x, rect.y, rect.width, rect.height)
    }
}

/// Where a frame's viewport lies in its parent's.
#[derive(Clone, Copy, Deserialize, JsonSchema)]
pub(crate) struct FrameViewport {
    x: f32,
    y: f32,
    scale: f32,
}

impl FrameViewport {
    pub fn to_parent(self, rect: FrameRect) -> FrameRect {
        rect.scale(self.scale, self.scale).translate(vec2(self.x, self.y))
    }

    pub fn to_child(self, point: FramePoint) -> FramePoint {
        (point - vec2(self.x, self.y)) / self.scale
    }
}

/// The size of a document, and of its viewport, and how far that is scrolled.
#[derive(Clone, Copy, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Metrics {
    x: f32,
    y: f32,
    width: f32,
    height: f32,
    page_width: f32,
    page_height: f32,
}

impl Metrics {
    pub fn viewport(self) -> PageRect {
        euclid::rect(self.x, self.y, self.width, self.height)
    }

    pub fn page(self) -> PageRect {
        euclid::rect(0.0, 0.0, self.page_width, self.page_height)
    }

    pub fn to_page(self, rect: ViewportRect) -> PageRect {
        euclid::Translation2D::new(self.x, self.y).transform_rect(&rect)
    }

    pub fn to_viewport(self, rect: PageRect) -> ViewportRect {
        euclid::Translation2D::new(-self.x, -self.y).transform_rect(&rect)
    }
}

#[derive(Clone, Copy, Default, Eq, JsonSchema, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum RowMode {
    #[default]
    Ax,
    Text,
    Links,
    Dom,
}

#[derive(Deserialize, JsonSchema)]
pub(crate) struct PageRows {
    /// Each line's depth, its text, its element's handle or 0, and whether that element is an iframe.
    pub rows: Vec<(usize, String, u32, bool)>,
    pub title: String,
    pub origin: String,
}

#[derive(Deserialize, JsonSchema)]
pub(crate) struct ElementIdentity {
    pub role: String,
    pub name: String,
    pub visible: bool,
}

/// A block of text, and the elements in it that each hold some.
#[derive(Deserialize, JsonSchema)]
pub(crate) struct TextBlock {
    pub area: DomRect,
    pub parts: Vec<(String, DomRect)>,
    /// It is a password field that has been made to show its value.
    pub secret: bool,
}

#[derive(Deserialize, JsonSchema)]
pub(crate) struct SearchPage {
    pub results: Vec<SearchResult>,
    pub outcome: SearchOutcome,
}

#[derive(Deserialize, JsonSchema, PartialEq, Serialize)]
pub(crate) struct SearchResult {
    pub title: String,
    pub url: String,
    pub snippet: String,
    /// The site that the page names beside the result. It is kept only where the link does not show it.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub site: String,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub(crate) enum SearchOutcome {
    Known,
    Guessed,
    Challenge,
}

#[derive(Deserialize, JsonSchema, Serialize)]
pub(crate) struct Asset {
    pub url: String,
    pub kind: String,
    /// `None` where it is not known.
    pub loaded: Option<bool>,
}

#[derive(Clone, Default, JsonSchema, Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Query {
    pub selector: Option<String>,
    pub text: Option<String>,
    pub role: Option<String>,
    /// A field with this name comes before a link or a heading with the same words.
    pub prefers_field: bool,
}

/// The best matches in one document. A lower rank is a better match.
#[derive(Deserialize, JsonSchema)]
pub(crate) struct FindResult {
    pub rank: i32,
    pub total: usize,
    pub matches: Vec<FoundElement>,
    pub frames: Vec<u32>,
}

#[derive(Deserialize, JsonSchema)]
pub(crate) struct FoundElement {
    pub id: u32,
    pub label: String,
    /// Some words near it, when several elements match.
    pub around: Option<String>,
    /// Set when the element is an iframe.
    pub frame: Option<FrameViewport>,
}

/// What must hold of an element before it is acted on, and what to start once it does.
#[derive(Clone, Copy, Default, JsonSchema, Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Actionability {
    pub enabled: bool,
    /// Keys will follow, so it may be covered by its own widget's drawing.
    pub for_keys: bool,
    /// Start to follow what the next input causes.
    pub starts_tracking: bool,
    /// Check that the next press lands on the element.
    pub guards_press: bool,
    /// Describe what a press there would activate.
    pub is_judged: bool,
}

impl Actionability {
    pub const FOR_KEYS: Self =
        Self { enabled: true, for_keys: true, starts_tracking: false, guards_press: false, is_judged: false };
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Hit {
    pub point: DomPoint,
    pub activates: Option<Activation>,
    /// The page has scrolled since the engine last drew it.
    pub scene_is_stale: bool,
    pub may_be_moving: bool,
}

#[derive(Deserialize, JsonSchema, PartialEq)]
#[serde(rename_all = "lowercase")]
pub(crate) enum PressVerdict {
    Hit,
    Missed,
    Unseen,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Focus {
    pub id: Option<u32>,
    pub label: String,
    pub is_frame: bool,
    pub holds_secret: bool,
    pub activates: Option<Activation>,
    /// The document's iframes, if none of its elements has the focus.
    pub frames: Vec<u32>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub(crate) struct FieldInfo {
    pub id: u32,
    pub label: String,
    pub kind: FieldKind,
    pub multiline: bool,
    /// It belongs to an editor with a selection of its own, so only keys can select its content.
    pub selects_by_key: bool,
    pub secret: bool,
    pub checked: bool,
    pub value: String,
    /// For the hidden field of a code editor or a terminal, the text that the page draws for it.
    pub drawn_text: Option<String>,
    /// It is one of several boxes that a code is spread over.
    pub is_code_box: bool,
    /// Its value and those of the fields after it, if typing has moved the focus on through them.
    pub run_on_value: Option<String>,
    /// It is a combobox whose list is open.
    pub lists_options: bool,
    /// The parts of a date or a time that the page draws as separate fields.
    pub segments: Vec<Segment>,
}

#[derive(Deserialize, JsonSchema)]
pub(crate) struct Segment {
    pub id: u32,
    /// Its largest value, which tells a day from a month or a year in any language.
    pub max: Option<f64>,
}

/// Where typing starts.
#[derive(Clone, Copy, JsonSchema, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) enum Caret {
    /// The whole content is selected, and so replaced.
    OverAll,
    AtEnd,
    Unmoved,
}

#[derive(Clone, Copy, Deserialize, JsonSchema, PartialEq)]
#[serde(rename_all = "lowercase")]
pub(crate) enum FieldKind {
    Text,
    Rich,
    Select,
    Toggle,
    Radio,
    /// A date, a time, a colour or a native slider.
    Picker,
    /// A slider that the page draws itself.
    Slider,
    File,
    Other,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub(crate) struct SliderInfo {
    pub now: Option<f64>,
    pub min: Option<f64>,
    pub max: Option<f64>,
    /// There is an `<input>` under the drawing.
    pub is_native: bool,
}

#[derive(Deserialize, JsonSchema)]
pub(crate) struct Scrolled {
    pub scrolls: bool,
    pub moved: bool,
    /// If nothing moved, a large frame in which the page may go on.
    pub frame: Option<u32>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub(crate) struct ScrollPosition {
    pub x: i64,
    pub y: i64,
    pub max_x: i64,
    pub max_y: i64,
}

#[derive(Default, Deserialize, JsonSchema)]
pub(crate) struct Settled {
    pub leaving: bool,
    /// Why a form did not pass validation.
    pub refusal: Option<String>,
    /// The URLs of the action's requests that are still open.
    pub pending: Vec<String>,
    /// The uncaught errors that the action caused.
    pub errors: Vec<String>,
    /// The alerts and toasts that were shown and have gone again.
    pub messages: Vec<String>,
}

#[derive(Deserialize, JsonSchema)]
pub(crate) struct Readiness {
    /// It has scripts, and they have not put anything on the page.
    pub blank: bool,
    pub loaded: bool,
    pub readable: bool,
    pub leaving: bool,
    pub pending: Vec<String>,
}

#[derive(Deserialize, JsonSchema)]
pub(crate) struct LoginFields {
    pub username: Option<u32>,
    pub password: Option<u32>,
    /// One field, or one for each digit.
    pub code: Vec<u32>,
    /// The account that the form already names.
    pub named: String,
    /// The frame is sandboxed: it has its site's address, but not its site's origin.
    pub opaque: bool,
}

#[derive(Clone, JsonSchema, Serialize)]
pub(crate) struct LoginFill {
    pub id: u32,
    #[schemars(with = "String")]
    pub value: Secret,
    pub secret: bool,
}

/// What the user has typed into a sign-in form.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub(crate) struct TypedLogin {
    pub username: String,
    #[schemars(with = "String")]
    pub password: Secret,
    pub is_shown: bool,
}

/// How a search in the page stands. `current` counts from 1.
#[derive(Clone, Copy, Deserialize, JsonSchema)]
pub struct FindInPageResult {
    pub current: usize,
    pub total: usize,
}
