use euclid::vec2;
use schemars::JsonSchema;
use serde::Deserialize;

use crate::Result;
use crate::base::error::fail;
use crate::base::geometry::ViewportPoint;
use crate::engine::{Button, Command, Input};
use crate::gate::{CommonArgs, Replay, SkillInput, Spec, TargetArgs, Tool, ToolContext, ToolGroup, ToolOutput};
use crate::page::{Action, Locator, Page, PageError, Target};
use crate::policy::{Activation, Effect, Trigger};
use crate::rpc::{Actionability, ops};
use crate::tabs::Frame;
use crate::tools::ACTION_TIMEOUT;
use crate::tools::report::finish;

/// The engine merges the moves of one frame, so each of these waits for its own.
const STEPS: usize = 5;
/// Past the distance at which drag libraries take a press for a drag.
const DRAG_THRESHOLD: f32 = 12.0;
/// A sortable list makes room only once the pointer is beyond the middle of an item.
const PAST_MIDDLE: f32 = 2.0;

#[derive(Deserialize, JsonSchema)]
pub(crate) struct Drag {
    #[schemars(title = "The target to pick up")]
    from: Target,
    #[schemars(title = "The target to drop it on")]
    to: Target,
}

impl Tool for Drag {
    const SPEC: Spec = Spec {
        name: "browser_drag",
        description: "Drag one target onto another with the mouse. It also does HTML drag and drop.",
        effect: Effect::Browse,
        common_args: &[CommonArgs::Tab],
        positional_args: &["from", "to"],
        returns: "`changes`. An HTML drag that the destination does not accept is `not_actionable`.",
        example: r#"{"from": {"ref": "e4"}, "to": {"text": "Done"}}"#,
        group: ToolGroup::Acting,
        target_args: Some(TargetArgs { nested: &["from", "to"], ..TargetArgs::PLAIN }),
        site_grant: true,
        replay: Replay::Action,
        skill_inputs: &[SkillInput::Text("text")],
        ..Spec::DEFAULT
    };

    async fn run(self, context: &ToolContext) -> Result<ToolOutput> {
        let (from, to) = (self.from.required()?, self.to.required()?);
        let mut action = Action::begin(context.page(ACTION_TIMEOUT).await?).await?;
        let outcome = drag(&mut action, &from, &to).await;
        finish(context, action, outcome.map(|()| ToolOutput::default())).await
    }
}

async fn drag(action: &mut Action<'_>, from: &Locator, to: &Locator) -> Result<(), PageError> {
    // Found first, so that a destination that is not there is an error before anything is picked up.
    let destination = Locator::Known(action.page.wait_actionable(to, Actionability::default()).await?.located);
    let mut source = action.hover_over(from).await?;
    // A press and a release close together are a click.
    while action.authorize(Some(&source.located.element), source.activates.as_ref()).await? {
        source = action.hover_over(from).await?;
    }
    let (frame, start) = (source.located.element.frame.clone(), source.point);
    action.start_tracking(&frame).await?;

    let mut held = HeldButton { page: &action.page, frame: &frame, at: start, released: false };
    if !action.send(vec![Input::MouseDown(Button::Left, start)]).await? {
        fail!(NotActionable, "{} took no press, so nothing was dragged. Try again.", source.located.label);
    }
    let target = action.page.wait_actionable(&destination, Actionability::default()).await?;
    let zone = &target.located.label;
    action.watch(Activation::new(Trigger::Choice, format!("a drop on {zone}"), vec![zone.clone()]));
    let mut end = target.point;
    if target.located.exactly.is_none() {
        // A grid wants it passed along both axes, also on a straight way.
        let past =
            |along: f32, across: f32| PAST_MIDDLE.copysign(if along.abs() > DRAG_THRESHOLD { along } else { across });
        let way = end - start;
        end += vec2(past(way.x, way.y), past(way.y, way.x));
    }
    let first_share = DRAG_THRESHOLD / (end - start).length().max(DRAG_THRESHOLD);
    for share in std::iter::once(first_share)
        .chain((1..=STEPS).map(|step| step as f32 / STEPS as f32).filter(|share| *share > first_share))
    {
        held.at = start.lerp(end, share);
        action.page.show_pointer(held.at);
        action.send(vec![Input::MouseMove(held.at)]).await?;
    }
    // Many drop zones answer only to a second move over them, and sortable lists not straight after the last.
    action.page.call(&frame, ops::AfterShortTimers {}).await?;
    end.x += 0.1;
    action.send(vec![Input::MouseMove(end)]).await?;
    held.released = true;
    drop(held);
    action.commit(vec![Input::MouseUp(Button::Left, end)]).await?;

    let refused = action.page.call(&frame, ops::DragOutcome {}).await?.value == "refused";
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
    at: ViewportPoint,
    released: bool,
}

impl Drop for HeldButton<'_, '_> {
    fn drop(&mut self) {
        if !self.released {
            self.page.notify(self.frame, ops::CancelDrag {});
            self.page.notify_engine(Command::Input(vec![Input::MouseUp(Button::Left, self.at)]));
        }
    }
}
