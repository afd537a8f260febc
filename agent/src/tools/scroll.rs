use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;

use super::{ACTION_TIMEOUT, Handler, Shared, Spec};
use crate::Result;
use crate::engine::Input;
use crate::error::fail;
use crate::gate::Call;
use crate::limits::Effect;
use crate::output::Output;
use crate::page::{Action, Frame, Locator, Needs, Target};

/// The wheel's travel, when no amount is given and there is no box to measure a page by.
const WHEEL_PAGE: f32 = 360.0;

#[derive(Deserialize, JsonSchema)]
pub(super) struct Scroll {
    direction: Option<Direction>,
    /// Pixels; most of a screen if left out
    #[schemars(range(min = 0))]
    amount: Option<f32>,
    dx: Option<f32>,
    dy: Option<f32>,
    #[serde(flatten)]
    target: Target,
}

#[derive(Clone, Copy, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Direction {
    Up,
    Down,
    Left,
    Right,
}

#[derive(Clone, Copy)]
struct Travel {
    dx: f32,
    dy: f32,
    in_pages: bool,
}

#[derive(Deserialize)]
struct Scrolled {
    scrolls: bool,
    moved: bool,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Position {
    x: i64,
    y: i64,
    max_x: i64,
    max_y: i64,
}

impl Handler for Scroll {
    const SPEC: Spec = Spec {
        name: "browser_scroll",
        description: "Scroll the page, or the box around a target. A target alone is scrolled into view. Reading and clicking need no scrolling; use this to make a page load more.",
        effect: Effect::Browse,
        shared: &[Shared::Tab],
        words: &["direction", "amount"],
        returns: "`x`, `y`, `maxX` and `maxY` of what scrolled, `atEnd` in the direction taken, and `changes`. A target with nothing to scroll, such as a map, gets a turn of the wheel.",
    };

    async fn run(self, call: &Call) -> Result<Output> {
        let locator = self.target.optional()?;
        let travel = self.travel(locator.is_some())?;
        let mut action = Action::begin(call.page(ACTION_TIMEOUT).await?).await?;
        let outcome = scroll(&mut action, locator.as_ref(), travel).await;
        action.finish(outcome).await
    }
}

impl Scroll {
    fn travel(&self, has_target: bool) -> Result<Option<Travel>> {
        let length = self.amount.unwrap_or(1.0);
        let (dx, dy) = match (self.direction, self.dx.or(self.dy), self.amount) {
            (None, Some(_), None) => {
                return Ok(Some(Travel { dx: self.dx.unwrap_or(0.0), dy: self.dy.unwrap_or(0.0), in_pages: false }));
            }
            (_, Some(_), _) => fail!(InvalidArgs, "Give \"direction\" and \"amount\", or \"dx\" and \"dy\", not both."),
            (None, None, None) if has_target => return Ok(None),
            (Some(Direction::Down) | None, ..) => (0.0, length),
            (Some(Direction::Up), ..) => (0.0, -length),
            (Some(Direction::Left), ..) => (-length, 0.0),
            (Some(Direction::Right), ..) => (length, 0.0),
        };
        Ok(Some(Travel { dx, dy, in_pages: self.amount.is_none() }))
    }
}

async fn scroll(action: &mut Action<'_>, locator: Option<&Locator>, travel: Option<Travel>) -> Result<Output> {
    let mut element = match locator {
        Some(locator) => Some(action.page.locate(locator).await?.element),
        None => None,
    };
    let mut frame = element.as_ref().map_or(Frame::TOP, |element| element.frame.clone());
    if let Some(iframe) = element.as_ref().filter(|_| travel.is_some())
        && action.page.ask_element::<serde_json::Value>(iframe, "identify", json!({})).await?["role"] == "iframe"
    {
        frame = action.page.enter(iframe).await?;
        element = None;
    }
    action.arm(&frame).await?;
    action.note_carried_out();

    match (travel, &element) {
        (Some(Travel { dx, dy, in_pages }), _) => {
            let by = json!({"dx": dx, "dy": dy, "inPages": in_pages});
            let by = element.as_ref().map_or(by.clone(), |element| element.bind(by));
            let scrolled = action.page.ask::<Scrolled>(&frame, "scroll", by).await?.value;
            if let Some(locator) = locator.filter(|_| !scrolled.scrolls) {
                let at = action.page.reach(locator, Needs::default()).await?.point;
                let unit = if in_pages { WHEEL_PAGE } else { 1.0 };
                action.commit(vec![Input::MouseMove(at), Input::Wheel { at, dx: dx * unit, dy: dy * unit }]).await?;
                action.page.warn("Nothing there scrolls that way, so the target got a turn of the wheel.");
            } else if !scrolled.moved {
                action.page.warn("Nothing moved: there is no more in that direction.");
            }
        }
        (None, Some(element)) => drop(action.page.reveal(element).await?),
        (None, None) => {}
    }
    action.settle(&frame, true).await?;

    // Read last, since the page may have grown.
    let Position { x, y, max_x, max_y } = action.page.ask(&frame, "scrollPosition", json!({})).await?.value;
    let at_end = match travel {
        Some(Travel { dx, dy, .. }) if dx.abs() > dy.abs() => {
            if dx < 0.0 {
                x <= 0
            } else {
                x >= max_x - 1
            }
        }
        Some(Travel { dy, .. }) if dy < 0.0 => y <= 0,
        _ => y >= max_y - 1,
    };
    Ok(Output::default().with("x", x).with("y", y).with("maxX", max_x).with("maxY", max_y).with("atEnd", at_end))
}
