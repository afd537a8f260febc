//! The ways in which a caller can name an element.

use euclid::point2;
use schemars::JsonSchema;
use serde::Deserialize;

use crate::base::error::fail;
use crate::base::geometry::{FramePoint, ViewportPoint};
use crate::base::text::quote;
use crate::page::Result;
use crate::rpc::Query;
use crate::tabs::{Element, parse_ref};

// The fields carry no descriptions: they appear in many tools, and the instructions explain them once.
// These fields appear in many tools. To keep the tool list short, a model is told of them once, in the
// instructions, and they have a `title` for the reference in place of a description.
#[derive(Clone, Default, Deserialize, JsonSchema)]
pub(crate) struct Target {
    #[serde(rename = "ref")]
    #[schemars(title = "The target's ref from a snapshot, such as e5")]
    pub reference: Option<String>,
    #[schemars(title = "The target's CSS selector")]
    pub selector: Option<String>,
    #[schemars(title = "The target's name or visible text")]
    pub text: Option<String>,
    #[schemars(title = "Match only elements with this role, such as button")]
    pub role: Option<String>,
    #[schemars(title = "Which of several matches to take, from 0")]
    pub index: Option<usize>,
    #[schemars(title = "The target's distance from the viewport's left edge, in CSS pixels")]
    pub x: Option<f32>,
    #[schemars(title = "The target's distance from the viewport's top edge, in CSS pixels")]
    pub y: Option<f32>,
}

#[derive(Clone)]
pub(crate) enum Locator {
    Ref(u32),
    /// With the index of the match to take.
    Query(Query, Option<usize>),
    Point(ViewportPoint),
    /// Already found.
    Known(Located),
}

#[derive(Clone)]
pub(crate) struct Located {
    pub element: Element,
    /// The element in a few words.
    pub label: String,
    /// The point that the caller gave, in the element's own frame.
    pub exactly: Option<FramePoint>,
}

impl Target {
    pub fn optional(&self) -> Result<Option<Locator>> {
        // A model that must fill in every argument gives 0 for the numbers that it does not use.
        let is_named = self.reference.is_some() || self.selector.is_some() || self.text.is_some();
        if is_named && self.x == Some(0.0) && self.y == Some(0.0) {
            return Self { x: None, y: None, ..self.clone() }.optional();
        }
        let ways = [
            self.reference.is_some(),
            self.selector.is_some(),
            self.text.is_some(),
            self.x.is_some() || self.y.is_some(),
        ];
        if ways.iter().filter(|given| **given).count() > 1 {
            fail!(
                InvalidArgs,
                "A target is one of \"ref\", \"selector\", \"text\", or \"x\" and \"y\". Give only one."
            );
        }
        if [&self.selector, &self.text].into_iter().flatten().any(|words| words.trim().is_empty()) {
            fail!(InvalidArgs, "The target's \"selector\" or \"text\" is empty.");
        }
        Ok(Some(match (&self.reference, self.x, self.y) {
            (Some(reference), ..) => match parse_ref(reference) {
                Some(number) => Locator::Ref(number),
                None => fail!(
                    InvalidArgs,
                    "\"ref\" is a ref from a snapshot, such as \"e5\", not {}. Use \"text\" or \"selector\" for that.",
                    quote(reference)
                ),
            },
            (None, Some(x), Some(y)) => Locator::Point(point2(x, y)),
            (None, None, None) if ways.contains(&true) || self.role.is_some() => {
                let role = match self.role.as_ref().map(|role| role.trim().to_lowercase()).as_deref() {
                    Some("image") => Some("img".to_owned()),
                    // A snapshot uses this word for a plain element that can be clicked. It is no role.
                    Some("clickable") if ways.contains(&true) => None,
                    role => role.map(str::to_owned),
                };
                let query =
                    Query { selector: self.selector.clone(), text: self.text.clone(), role, prefers_field: false };
                Locator::Query(query, self.index)
            }
            (None, None, None) if self.index.is_some_and(|index| index > 0) => fail!(
                InvalidArgs,
                "\"index\" picks among the matches of a \"selector\", \"text\" or \"role\". Give one of those."
            ),
            (None, None, None) => return Ok(None),
            _ => fail!(InvalidArgs, "A point needs both \"x\" and \"y\"."),
        }))
    }

    pub fn required(&self) -> Result<Locator> {
        match self.optional()? {
            Some(locator) => Ok(locator),
            None => fail!(
                InvalidArgs,
                "A target is needed: \"ref\" (from browser_read), \"selector\", \"text\", or \"x\" and \"y\"."
            ),
        }
    }
}

impl Locator {
    pub fn known(element: &Element, label: &str) -> Self {
        Self::Known(Located { element: element.clone(), label: label.to_owned(), exactly: None })
    }

    /// Whether it may come to name an element that is not there yet.
    pub fn is_query(&self) -> bool {
        matches!(self, Self::Query(..))
    }

    pub fn preferring_fields(self) -> Self {
        match self {
            Self::Query(query, index) => Self::Query(Query { prefers_field: true, ..query }, index),
            other => other,
        }
    }
}

impl std::fmt::Display for Locator {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Ref(number) => write!(formatter, "e{number}"),
            Self::Point(point) => write!(formatter, "({}, {})", point.x, point.y),
            Self::Known(located) => formatter.write_str(&located.label),
            Self::Query(query, index) => {
                let parts = [("selector", &query.selector), ("text", &query.text), ("role", &query.role)];
                let parts =
                    parts.into_iter().filter_map(|(name, value)| Some(format!("{name} {}", quote(value.as_ref()?))));
                formatter.write_str(
                    &parts.chain(index.map(|index| format!("index {index}"))).collect::<Vec<_>>().join(" with "),
                )
            }
        }
    }
}
