//! From the way a caller names an element to the element.

use futures_util::future::{BoxFuture, join_all};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::snapshot::MAX_FRAME_DEPTH;
use super::{Element, Frame, Page, refs};
use crate::engine::Point;
use crate::error::fail;
use crate::text::quote;
use crate::{Code, Result};

const MAX_CANDIDATES: usize = 10;

// The fields carry no descriptions: they appear in many tools, and the instructions explain them once.
#[derive(Clone, Default, Deserialize, JsonSchema)]
pub(crate) struct Target {
    #[serde(rename = "ref")]
    pub reference: Option<String>,
    pub selector: Option<String>,
    pub text: Option<String>,
    pub role: Option<String>,
    pub index: Option<usize>,
    pub x: Option<f32>,
    pub y: Option<f32>,
}

#[derive(Clone)]
pub(crate) enum Locator {
    Ref(u32),
    Query(Query),
    Point(Point),
    /// Already found.
    Known(Located),
}

#[derive(Clone, Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Query {
    #[serde(skip_serializing_if = "Option::is_none")]
    selector: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    text: Option<String>,
    role: Option<String>,
    index: Option<usize>,
    /// A field named so outranks a link or a heading of the same words.
    wants_field: bool,
}

#[derive(Clone)]
pub(crate) struct Located {
    pub element: Element,
    /// The element in a few words.
    pub label: String,
    /// The point that the caller gave, in the element's own frame.
    pub exactly: Option<Point>,
}

impl Target {
    /// The target among a tool's arguments, and the names of the arguments that it is made of.
    pub fn among(tool: &str, arguments: &serde_json::Value) -> Option<(Locator, [&'static str; 7])> {
        // For browser_type, `text` is what to type.
        let words = if tool == "browser_type" { "label" } else { "text" };
        let target = Self { text: arguments[words].as_str().map(str::to_owned), ..Self::deserialize(arguments).ok()? };
        let locator = target.optional().ok()??;
        let locator =
            if ["browser_type", "browser_fill"].contains(&tool) { locator.preferring_fields() } else { locator };
        Some((locator, ["ref", "selector", words, "role", "index", "x", "y"]))
    }

    pub fn optional(&self) -> Result<Option<Locator>> {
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
            (Some(reference), ..) => match refs::parse(reference) {
                Some(number) => Locator::Ref(number),
                None => fail!(
                    InvalidArgs,
                    "\"ref\" is a ref from a snapshot, such as \"e5\", not {}. Use \"text\" or \"selector\" for that.",
                    quote(reference)
                ),
            },
            (None, Some(x), Some(y)) => Locator::Point(Point { x, y }),
            (None, None, None) if ways.contains(&true) || self.role.is_some() => {
                let role = self
                    .role
                    .as_ref()
                    .map(|role| role.trim().to_lowercase())
                    .map(|role| if role == "image" { "img".to_owned() } else { role });
                let role = role.filter(|role| role != "clickable" || !ways.contains(&true));
                Locator::Query(Query {
                    selector: self.selector.clone(),
                    text: self.text.clone(),
                    role,
                    index: self.index,
                    wants_field: false,
                })
            }
            (None, None, None) if self.index.is_some() => fail!(
                InvalidArgs,
                "\"index\" picks among the matches of a \"selector\", \"text\" or \"role\". Give one of those."
            ),
            (None, None, None) => return Ok(None),
            _ => fail!(InvalidArgs, "A point needs both \"x\" and \"y\"."),
        }))
    }

    pub fn required(&self) -> Result<Locator> {
        self.optional()?.ok_or_else(|| {
            Code::InvalidArgs
                .because("A target is needed: \"ref\" (from browser_read), \"selector\", \"text\", or \"x\" and \"y\".")
        })
    }
}

impl Locator {
    /// Whether it may come to name an element that is not there yet.
    pub fn is_query(&self) -> bool {
        matches!(self, Self::Query(_))
    }

    pub fn preferring_fields(self) -> Self {
        match self {
            Self::Query(query) => Self::Query(Query { wants_field: true, ..query }),
            other => other,
        }
    }
}

impl std::fmt::Display for Locator {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Ref(number) => write!(formatter, "e{number}"),
            Self::Point(Point { x, y }) => write!(formatter, "({x}, {y})"),
            Self::Known(located) => formatter.write_str(&located.label),
            Self::Query(query) => {
                let parts = [("selector", &query.selector), ("text", &query.text), ("role", &query.role)];
                let parts =
                    parts.into_iter().filter_map(|(name, value)| Some(format!("{name} {}", quote(value.as_ref()?))));
                formatter.write_str(
                    &parts.chain(query.index.map(|index| format!("index {index}"))).collect::<Vec<_>>().join(" with "),
                )
            }
        }
    }
}

#[derive(Deserialize)]
struct Found {
    id: u32,
    label: String,
    #[serde(default)]
    around: String,
    /// Set when the element is an `<iframe>`.
    frame: Option<FrameViewport>,
}

/// Where a frame's viewport lies in its parent's.
#[derive(Clone, Copy, Deserialize)]
pub(super) struct FrameViewport {
    pub x: f32,
    pub y: f32,
    pub scale: f32,
}

#[derive(Deserialize)]
struct Search {
    rank: i32,
    total: usize,
    matches: Vec<Found>,
    frames: Vec<u32>,
}

/// The best matches in a frame and the frames under it.
struct Matches {
    rank: i32,
    total: usize,
    first: Vec<(Element, Found)>,
}

impl Page<'_> {
    /// The element, once it is there.
    pub async fn locate(&self, locator: &Locator) -> Result<Located> {
        self.patiently(locator, || self.locate_now(locator)).await
    }

    pub async fn locate_now(&self, locator: &Locator) -> Result<Located> {
        let located = match locator {
            Locator::Ref(number) => self.recall(*number).await?,
            Locator::Query(query) => self.choose(locator, query).await?,
            Locator::Point(point) => self.element_at(*point).await?,
            Locator::Known(located) => return Ok(located.clone()),
        };
        if self.call.is_recorded() {
            self.call.note_portrait(locator, self.portray(&located.element).await?);
        }
        Ok(located)
    }

    /// Whether anything that a person could see matches.
    pub async fn is_shown(&self, selector: &str) -> Result<bool> {
        const UNSEEN_RANK: i32 = 50;
        let query =
            Query { selector: Some(selector.to_owned()), text: None, role: None, index: None, wants_field: false };
        Ok(self.search(Frame::TOP, &query).await?.rank < UNSEEN_RANK)
    }

    /// Many pages copy a field's value into an attribute, where it could be matched letter by letter.
    fn check_selector(&self, selector: &str) -> Result<()> {
        if ["^=", "$=", "*=", "~=", "|="].iter().any(|operator| selector.contains(operator))
            && self.look(|tab| tab.trust.holds_login())?
        {
            fail!(
                Denied,
                "This page holds a saved login, so a selector may not match part of an attribute. Use a ref or a text."
            );
        }
        Ok(())
    }

    async fn recall(&self, number: u32) -> Result<Located> {
        let stale =
            |why: &str| Code::StaleRef.because(format!("e{number} is stale: {why}. Call browser_read for fresh refs."));
        let Some(element) = self.look(|tab| tab.memory.refs.element(number).cloned())? else {
            let state = self.call.browser.state();
            if let Some(other) = state.tabs.iter().find(|tab| tab.memory.refs.element(number).is_some()) {
                fail!(
                    NotFound,
                    "e{number} is in tab {}, not tab {}. Pass that tabId, or call browser_read here.",
                    other.id,
                    self.tab
                );
            }
            if number == 0 || number > state.refs_issued {
                fail!(NotFound, "No element has the ref e{number}. Call browser_read to see the page's refs.");
            }
            return Err(stale("its page has been replaced"));
        };
        match self.ask_element::<Found>(&element, "recall", json!({})).await {
            Ok(found) => Ok(Located { element, label: found.label, exactly: None }),
            Err(error) if error.code == Code::StaleRef => Err(stale(&error.message)),
            Err(error) => Err(error),
        }
    }

    async fn element_at(&self, mut point: Point) -> Result<Located> {
        let mut frame = Frame::TOP;
        loop {
            let answered = self.ask::<Found>(&frame, "elementAt", json!(point)).await?;
            let element = Element { frame, document: answered.document, id: answered.value.id };
            match answered.value.frame {
                Some(inside) if element.frame.depth() < MAX_FRAME_DEPTH => {
                    point = Point { x: (point.x - inside.x) / inside.scale, y: (point.y - inside.y) / inside.scale };
                    frame = self.enter(&element).await?;
                }
                _ => return Ok(Located { element, label: answered.value.label, exactly: Some(point) }),
            }
        }
    }

    async fn choose(&self, locator: &Locator, query: &Query) -> Result<Located> {
        let Matches { total, first, .. } = self.search(Frame::TOP, query).await?;
        if total > 1 && query.index.is_none() {
            let mut list = String::new();
            for (index, (element, found)) in first.iter().take(MAX_CANDIDATES).enumerate() {
                list += &format!("\n{index}: {} [e{}]{}", found.label, self.ref_of(element)?, found.around);
            }
            fail!(Ambiguous, "{total} elements match {locator}. Pass one's ref, or its index:{list}");
        }
        match first.into_iter().nth(query.index.unwrap_or(0)) {
            Some((element, found)) => Ok(Located { element, label: found.label, exactly: None }),
            None => fail!(NotFound, "Nothing matches {locator}."),
        }
    }

    fn search<'a>(&'a self, frame: Frame, query: &'a Query) -> BoxFuture<'a, Result<Matches>> {
        Box::pin(async move {
            self.check_selector(query.selector.as_deref().unwrap_or_default())?;
            self.find_declared_roots(&frame).await?;
            let mut arguments = json!(query);
            arguments["take"] = query.index.map_or(MAX_CANDIDATES, |index| index.saturating_add(1)).into();
            let answered = match frame.owner() {
                None => self.ask::<Search>(&frame, "find", arguments).await?,
                Some(_) => self.run_within(&frame, "find", arguments, super::LEAST_PATIENCE).await?,
            };
            let Search { rank, total, matches, frames } = answered.value;
            let element = |id| Element { frame: frame.clone(), document: answered.document, id };
            let mut best =
                Matches { rank, total, first: matches.into_iter().map(|found| (element(found.id), found)).collect() };

            let iframes = frames.into_iter().filter(|_| frame.depth() < MAX_FRAME_DEPTH).map(element);
            let searches: Vec<_> =
                iframes.map(|iframe| async move { self.search(self.enter(&iframe).await?, query).await }).collect();
            // A frame that cannot be searched has no match to offer.
            for inner in join_all(searches).await.into_iter().flatten() {
                if inner.rank < best.rank {
                    best = inner;
                } else if inner.rank == best.rank {
                    best.total += inner.total;
                    best.first.extend(inner.first);
                }
            }
            Ok(best)
        })
    }
}
