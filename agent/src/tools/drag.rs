use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;

use super::{ACTION_TIMEOUT, Handler, Shared, Spec};
use crate::Result;
use crate::engine::{Button, Command, Input, Point};
use crate::error::fail;
use crate::gate::Call;
use crate::limits::Effect;
use crate::output::Output;
use crate::page::{Action, Frame, Locator, Needs, Page, Target};

/// The engine merges the moves of one frame, so each of these waits for its own.
const STEPS: usize = 5;
/// Past the distance at which drag libraries take a press for a drag.
const LIFT: f32 = 12.0;
/// A sortable list makes room only once the pointer is beyond the middle of an item.
const PAST_MIDDLE: f32 = 2.0;

#[derive(Deserialize, JsonSchema)]
pub(super) struct Drag {
    from: Target,
    to: Target,
}

impl Handler for Drag {
    const SPEC: Spec = Spec {
        name: "browser_drag",
        description: "Drag one target onto another with the mouse. It also does HTML drag and drop.",
        effect: Effect::Browse,
        shared: &[Shared::Tab],
        words: &["from", "to"],
        returns: "`changes`. An HTML drag that the destination does not accept is `not_actionable`.",
    };

    async fn run(self, call: &Call) -> Result<Output> {
        let (from, to) = (self.from.required()?, self.to.required()?);
        let mut action = Action::begin(call.page(ACTION_TIMEOUT).await?).await?;
        let outcome = drag(&mut action, &from, &to).await;
        action.finish(outcome.map(|()| Output::default())).await
    }
}

async fn drag(action: &mut Action<'_>, from: &Locator, to: &Locator) -> Result<()> {
    // Found first, so that a destination that is not there is an error before anything is picked up.
    let destination = Locator::Known(action.page.reach(to, Needs::default()).await?.located);
    let mut source = action.hover_over(from).await?;
    // A press and a release close together are a click.
    while action.authorize(&source.located.element, source.activates.as_ref()).await? {
        source = action.hover_over(from).await?;
    }
    let (frame, start) = (source.located.element.frame.clone(), source.point);
    action.arm(&frame).await?;

    let mut held = HeldButton { page: &action.page, frame: &frame, at: start, released: false };
    action.send(vec![Input::MouseDown(Button::Left, start)]).await?;
    let reached = action.page.reach(&destination, Needs::default()).await?;
    let mut end = reached.point;
    if reached.located.exactly.is_none() {
        // A grid wants it passed along both axes, also on a straight way.
        let past = |along: f32, across: f32| PAST_MIDDLE.copysign(if along.abs() > LIFT { along } else { across });
        let (dx, dy) = (end.x - start.x, end.y - start.y);
        end = Point { x: end.x + past(dx, dy), y: end.y + past(dy, dx) };
    }
    let lift = LIFT / (end.x - start.x).hypot(end.y - start.y).max(LIFT);
    for share in
        std::iter::once(lift).chain((1..=STEPS).map(|step| step as f32 / STEPS as f32).filter(|share| *share > lift))
    {
        held.at = Point { x: start.x + (end.x - start.x) * share, y: start.y + (end.y - start.y) * share };
        action.page.show_pointer(held.at);
        action.send(vec![Input::MouseMove(held.at)]).await?;
    }
    // Many drop zones answer only to a second move over them.
    end.x += 0.1;
    action.send(vec![Input::MouseMove(end)]).await?;
    held.released = true;
    drop(held);
    action.commit(vec![Input::MouseUp(Button::Left, end)]).await?;

    let refused = action.page.ask::<String>(&frame, "dragOutcome", json!({})).await?.value == "refused";
    action.settle(&frame, false).await?;
    if refused {
        fail!(
            NotActionable,
            "{} was dragged over {destination}, which did not accept the drop. Choose a drop zone as \"to\".",
            source.located.label
        );
    }
    Ok(())
}

/// Lets go of the mouse button if the drag fails or is cancelled half way.
struct HeldButton<'p, 'c> {
    page: &'p Page<'c>,
    frame: &'p Frame,
    at: Point,
    released: bool,
}

impl Drop for HeldButton<'_, '_> {
    fn drop(&mut self) {
        if !self.released {
            self.page.tell(self.frame, "cancelDrag", &json!({}));
            self.page
                .call
                .browser
                .engine
                .tell(self.page.tab, Command::Input(vec![Input::MouseUp(Button::Left, self.at)]));
        }
    }
}
