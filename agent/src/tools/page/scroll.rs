use schemars::JsonSchema;
use serde::Deserialize;

use crate::Result;
use crate::base::error::fail;
use crate::engine::Input;
use crate::gate::{CommonArgs, Replay, SkillInput, Spec, TargetArgs, Tool, ToolContext, ToolGroup, ToolOutput};
use crate::page::{Action, Locator, MAX_FRAME_DEPTH, PageError, Target};
use crate::policy::Effect;
use crate::rpc::{Actionability, ScrollPosition, ops};
use crate::tabs::{Element, Frame};
use crate::tools::ACTION_TIMEOUT;
use crate::tools::report::finish;

/// The wheel's travel, when no amount is given and there is no box to measure a page by.
const WHEEL_PAGE: f32 = 360.0;

#[derive(Deserialize, JsonSchema)]
pub(crate) struct Scroll {
    #[schemars(title = "Which way to scroll")]
    direction: Option<Direction>,
    /// Pixels; most of a screen if left out
    #[schemars(range(min = 0))]
    amount: Option<f32>,
    #[schemars(title = "Pixels to the right, instead of a direction")]
    dx: Option<f32>,
    #[schemars(title = "Pixels down, instead of a direction")]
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
struct Distance {
    dx: f32,
    dy: f32,
    in_pages: bool,
}

impl Tool for Scroll {
    const SPEC: Spec = Spec {
        name: "browser_scroll",
        description: "Scroll the page, or the box around a target. A target alone is scrolled into view. Reading and \
                      clicking need no scrolling; use this to make a page load more.",
        effect: Effect::Browse,
        common_args: &[CommonArgs::Tab],
        positional_args: &["direction", "amount"],
        returns: "`x`, `y`, `maxX` and `maxY` of what scrolled, `atEnd` in the direction taken, and `changes`. A \
                  target with nothing to scroll, such as a map, gets a turn of the wheel.",
        example: r#"{"direction": "down"}"#,
        group: ToolGroup::Acting,
        target_args: Some(TargetArgs::PLAIN),
        site_grant: true,
        replay: Replay::Action,
        skill_inputs: &[SkillInput::Text("text")],
        ..Spec::DEFAULT
    };

    async fn run(self, context: &ToolContext) -> Result<ToolOutput> {
        let locator = self.target.optional()?;
        let distance = self.distance(locator.is_some())?;
        let mut action = Action::begin(context.page(ACTION_TIMEOUT).await?).await?;
        let outcome = scroll(&mut action, locator.as_ref(), distance).await;
        finish(context, action, outcome).await
    }
}

impl Scroll {
    fn distance(&self, has_target: bool) -> Result<Option<Distance>> {
        let length = self.amount.unwrap_or(1.0);
        let (dx, dy) = match (self.direction, self.dx.or(self.dy), self.amount) {
            (None, Some(_), None) => {
                return Ok(Some(Distance { dx: self.dx.unwrap_or(0.0), dy: self.dy.unwrap_or(0.0), in_pages: false }));
            }
            (_, Some(_), _) => fail!(InvalidArgs, "Give \"direction\" and \"amount\", or \"dx\" and \"dy\", not both."),
            (None, None, None) if has_target => return Ok(None),
            (Some(Direction::Down) | None, ..) => (0.0, length),
            (Some(Direction::Up), ..) => (0.0, -length),
            (Some(Direction::Left), ..) => (-length, 0.0),
            (Some(Direction::Right), ..) => (length, 0.0),
        };
        Ok(Some(Distance { dx, dy, in_pages: self.amount.is_none() }))
    }
}

async fn scroll(
    action: &mut Action<'_>,
    locator: Option<&Locator>,
    distance: Option<Distance>,
) -> Result<ToolOutput, PageError> {
    let mut element = match locator {
        Some(locator) => Some(action.page.locate(locator).await?.element),
        None => None,
    };
    let mut frame = element.as_ref().map_or(Frame::TOP, |element| element.frame.clone());
    if distance.is_some()
        && let Some(iframe) = &element
        && action.page.call_on(iframe, ops::Identify {}).await?.role == "iframe"
    {
        frame = action.page.enter(iframe).await?;
        element = None;
    }
    action.start_tracking(&frame).await?;
    action.mark_dispatched();

    match (distance, &element) {
        (Some(Distance { dx, dy, in_pages }), _) => {
            let op = ops::ScrollBy { dx, dy, in_pages };
            let mut reply = action.page.call_scoped(&frame, element.as_ref(), op.clone()).await?;
            let mut inner = frame.clone();
            while let Some(id) = reply.value.frame
                && inner.depth() < MAX_FRAME_DEPTH
            {
                inner = action.page.enter(&Element { frame: inner.clone(), document: reply.document, id }).await?;
                action.start_tracking(&inner).await?;
                reply = action.page.call(&inner, op.clone()).await?;
                if reply.value.scrolls {
                    frame = inner.clone();
                }
            }
            let scrolled = reply.value;
            if !scrolled.scrolls
                && let Some(locator) = locator
            {
                let at = action.page.wait_actionable(locator, Actionability::default()).await?.point;
                let unit = if in_pages { WHEEL_PAGE } else { 1.0 };
                action.commit(vec![Input::MouseMove(at), Input::Wheel { at, dx: dx * unit, dy: dy * unit }]).await?;
                action.page.warn("Nothing there scrolls that way, so the target got a turn of the wheel.");
            } else if !scrolled.moved {
                action.page.warn("Nothing moved: there is no more in that direction.");
            }
        }
        (None, Some(element)) => {
            action.page.reveal(element).await?;
        }
        (None, None) => {}
    }
    action.settle(&frame, true).await?;

    // Read last, since the page may have grown.
    let ScrollPosition { x, y, max_x, max_y } = action.page.call(&frame, ops::GetScrollPosition {}).await?.value;
    let at_end = match distance {
        Some(Distance { dx, dy, .. }) if dx.abs() > dy.abs() => {
            if dx < 0.0 {
                x <= 0
            } else {
                x >= max_x - 1
            }
        }
        Some(Distance { dy, .. }) if dy < 0.0 => y <= 0,
        _ => y >= max_y - 1,
    };
    Ok(ToolOutput::default()
        .with_meta("x", x)
        .with_meta("y", y)
        .with_meta("maxX", max_x)
        .with_meta("maxY", max_y)
        .with_meta("atEnd", at_end))
}
