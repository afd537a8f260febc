//! Brings the pointer to an element that is there, visible, enabled, still and uncovered, and presses it.

use super::action::Action;
use super::keys::{Modifier, with_modifiers};
use crate::base::error::fail;
use crate::base::geometry::{FramePoint, ViewportPoint};
use crate::engine::{Button, Input};
use crate::page::Result;
use crate::page::handle::Page;
use crate::page::locate::target::{Located, Locator};
use crate::policy::Activation;
use crate::rpc::{Actionability, PressVerdict, ops};
use crate::tabs::Frame;

/// A press that keeps missing is given up, though the page was never touched by it.
const MAX_MISSES: usize = 5;

/// An element that can be acted on now.
pub(crate) struct HitTarget {
    pub located: Located,
    pub point: ViewportPoint,
    point_in_frame: FramePoint,
    pub activates: Option<Activation>,
    /// The engine routes a press by its last frame, which may not show the latest scrolling.
    needs_check: bool,
}

#[derive(Clone, Default)]
pub(crate) struct MousePress {
    pub button: Button,
    /// 0 only hovers.
    pub count: usize,
    pub modifiers: Vec<Modifier>,
}

impl MousePress {
    pub fn click() -> Self {
        Self { count: 1, ..Self::default() }
    }

    fn gesture(&self, point: ViewportPoint) -> Vec<Input> {
        let clicks =
            (0..self.count).flat_map(|_| [Input::MouseDown(self.button, point), Input::MouseUp(self.button, point)]);
        with_modifiers(&self.modifiers, |_| std::iter::once(Input::MouseMove(point)).chain(clicks).collect())
    }
}

impl Page<'_> {
    /// Waits until the element can be acted on, and scrolls to it.
    #[tracing::instrument(level = "debug", skip_all)]
    pub async fn wait_actionable(&self, locator: &Locator, needs: Actionability) -> Result<HitTarget> {
        self.retry_until_timeout(locator, || self.check_actionable(locator, needs)).await
    }

    async fn check_actionable(&self, locator: &Locator, needs: Actionability) -> Result<HitTarget> {
        let located = self.locate_now(locator).await?;
        let element = &located.element;
        let avoid = self.with_tab(|tab| tab.memory.last_press())?;
        let op = ops::HitTest { needs, exactly: located.exactly.map(Into::into), avoid: avoid.map(Into::into) };
        let mut hit = self.call_on(element, op.clone()).await?;
        let needs_check = hit.scene_is_stale || !element.frame.is_top();
        // Watching for motion costs two frames, so it is done only where something can be moving.
        let may_be_moving = hit.may_be_moving || self.with_tab(|tab| tab.presentation.is_animating())?;
        if may_be_moving && !needs.for_keys && located.exactly.is_none() {
            if !self.call_on(element, ops::IsStill {}).await? {
                fail!(NotActionable, "{} is moving", located.label);
            }
            hit = self.call_on(element, op).await?;
        }
        let point_in_frame = hit.point.into();
        let point = self.point_in_viewport(&element.frame, point_in_frame).await?;
        self.show_pointer(point);
        Ok(HitTarget { located, point, point_in_frame, activates: hit.activates, needs_check })
    }
}

impl Action<'_> {
    /// Clicks or hovers, and waits for what that caused.
    pub async fn press(&mut self, locator: &Locator, press: &MousePress) -> Result<Located> {
        let needs = Actionability {
            enabled: press.count > 0,
            starts_tracking: true,
            guards_press: true,
            is_judged: self.is_judged(),
            ..Actionability::default()
        };
        let mut misses = 0;
        loop {
            let target = self.page.wait_actionable(locator, needs).await?;
            let can_activate = press.count > 0 && press.button != Button::Right;
            let activates = if can_activate { target.activates.as_ref() } else { None };
            match self.authorize(Some(&target.located.element), activates).await {
                Ok(false) => self.checkpoint(&target.located.element.frame)?,
                asked => {
                    self.page.notify(&target.located.element.frame, ops::EndPressGuard {});
                    asked?;
                    continue;
                }
            }
            let landed = self.try_press(&target, press).await;
            if !matches!(landed, Ok(true)) {
                self.page.notify(&target.located.element.frame, ops::EndPressGuard {});
            }
            if landed? {
                self.settle(&target.located.element.frame, false).await?;
                return Ok(target.located);
            }
            misses += 1;
            if misses >= MAX_MISSES && self.page.time_left().is_zero() {
                fail!(
                    NotActionable,
                    "{} could not be pressed: each time, something else came under the pointer, and the press was \
                     withheld. Take a screenshot to see what.",
                    target.located.label
                );
            }
            self.page.next_change().await?;
        }
    }

    /// A click that prepares the call's own input, such as one that focuses a field.
    pub(super) async fn click_on_the_way(&mut self, locator: &Locator, frame: &Frame) -> Result<()> {
        self.remaining += 1;
        self.press(locator, &MousePress::click()).await?;
        self.remaining -= 1;
        self.watch(Activation::default());
        self.start_tracking(frame).await
    }

    /// Rests the pointer on the element. Leaving where it was can close a menu and shift the page, so the point is
    /// chosen again.
    pub async fn hover_over(&self, locator: &Locator) -> Result<HitTarget> {
        let needs = Actionability { enabled: true, is_judged: self.is_judged(), ..Actionability::default() };
        let mut target = self.page.wait_actionable(locator, needs).await?;
        for _ in 0..MAX_MISSES {
            let (point, delivered) = (target.point, self.send(vec![Input::MouseMove(target.point)]).await?);
            target = self.page.wait_actionable(locator, needs).await?;
            if delivered && target.point == point {
                return Ok(target);
            }
            self.page.next_change().await?;
        }
        fail!(NotActionable, "{} moves away whenever the pointer reaches it.", target.located.label)
    }

    /// `false` means that the page saw no press, so it is safe to try again.
    async fn try_press(&mut self, target: &HitTarget, press: &MousePress) -> Result<bool> {
        let element = &target.located.element;
        if target.needs_check && press.count > 0 {
            self.send(vec![Input::MouseMove(target.point)]).await?;
            if !self.page.call_on(element, ops::IsHovered {}).await? {
                return Ok(false);
            }
        }
        if !self.commit(press.gesture(target.point)).await? {
            return Ok(false);
        }
        if press.count > 0 {
            self.page.with_tab_mut(|tab| tab.memory.set_last_press(target.point_in_frame))?;
        }
        match self.page.call_on(element, ops::EndPressGuard {}).await {
            Ok(Some(PressVerdict::Missed)) => Ok(false),
            Ok(Some(PressVerdict::Unseen)) if press.count > 0 => fail!(
                NotActionable,
                "The press did not reach {}; it may be disabled, or a frame may lie over it. Take a screenshot to see.",
                target.located.label
            ),
            Err(error) if !error.is_stale() => Err(error),
            _ => Ok(true),
        }
    }
}
