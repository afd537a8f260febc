//! Brings the pointer to an element that is there, visible, enabled, still and uncovered, and presses it.

use serde::{Deserialize, Serialize};
use serde_json::json;

use super::action::Activation;
use super::keys::{Modifier, holding};
use super::target::Located;
use super::{Action, Locator, Page};
use crate::engine::{Button, Input, Point};
use crate::error::fail;
use crate::{Code, Result};

/// A press that keeps missing is given up, though the page was never touched by it.
const MAX_MISSES: usize = 5;

#[derive(Clone, Copy, Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Needs {
    pub enabled: bool,
    /// Keys will follow, so a field under its own widget's drawing will do.
    pub for_keys: bool,
    /// Start following what the next input causes.
    pub arms: bool,
    /// Check that the next press lands on the element.
    pub guard: bool,
}

/// An element that can be acted on now.
pub(crate) struct Reached {
    pub located: Located,
    /// In the top frame's viewport.
    pub point: Point,
    /// In the element's own frame.
    inner: Point,
    pub activates: Option<Activation>,
    /// The engine routes a press by its last frame, which may not show the latest scrolling.
    needs_check: bool,
}

#[derive(Clone, Default)]
pub(crate) struct Press {
    pub button: Button,
    /// 0 only hovers.
    pub count: usize,
    pub modifiers: Vec<Modifier>,
}

impl Press {
    pub fn click() -> Self {
        Self { count: 1, ..Self::default() }
    }

    fn gesture(&self, point: Point) -> Vec<Input> {
        let clicks =
            (0..self.count).flat_map(|_| [Input::MouseDown(self.button, point), Input::MouseUp(self.button, point)]);
        holding(&self.modifiers, |_| std::iter::once(Input::MouseMove(point)).chain(clicks).collect())
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Aim {
    point: Point,
    activates: Option<Activation>,
    scene_is_stale: bool,
    may_be_moving: bool,
}

#[derive(Deserialize, PartialEq)]
#[serde(rename_all = "lowercase")]
enum Verdict {
    Hit,
    Missed,
    Unseen,
}

impl Page<'_> {
    /// Waits until the element can be acted on, and scrolls to it.
    pub async fn reach(&self, locator: &Locator, needs: Needs) -> Result<Reached> {
        self.patiently(locator, || self.reach_now(locator, needs)).await
    }

    async fn reach_now(&self, locator: &Locator, needs: Needs) -> Result<Reached> {
        let located = self.locate_now(locator).await?;
        let element = &located.element;
        let mut arguments = json!(needs);
        arguments["exactly"] = json!(located.exactly);
        arguments["avoid"] = json!(self.look(|tab| tab.memory.last_press)?);
        let mut aim: Aim = self.ask_element(element, "aim", arguments.clone()).await?;
        // Watching for motion costs two frames, so it is done only where something can be moving.
        if !needs.for_keys && located.exactly.is_none() && (aim.may_be_moving || self.look(|tab| tab.animating)?) {
            if !self.ask_element::<bool>(element, "isStill", json!({})).await? {
                fail!(NotActionable, "{} is moving", located.label);
            }
            aim = Aim { scene_is_stale: aim.scene_is_stale, ..self.ask_element(element, "aim", arguments).await? };
        }
        let mut point = aim.point;
        let mut owner = element.frame.owner();
        while let Some(iframe) = owner {
            point = self.ask_element(iframe, "liftPoint", json!({"point": point})).await?;
            owner = iframe.frame.owner();
        }
        self.show_pointer(point);
        let needs_check = aim.scene_is_stale || element.frame.owner().is_some();
        Ok(Reached { located, point, inner: aim.point, activates: aim.activates, needs_check })
    }
}

impl Action<'_> {
    /// Clicks or hovers, and waits for what that caused.
    pub async fn press(&mut self, locator: &Locator, press: &Press) -> Result<Located> {
        let needs = Needs { enabled: press.count > 0, arms: true, guard: true, ..Needs::default() };
        let mut misses = 0;
        loop {
            let reached = self.page.reach(locator, needs).await?;
            let activates = reached.activates.as_ref().filter(|_| press.count > 0 && press.button != Button::Right);
            match self.authorize(&reached.located.element, activates).await {
                Ok(false) => self.mark(&reached.located.element.frame)?,
                asked => {
                    self.page.tell(&reached.located.element.frame, "liftGuard", &json!({}));
                    asked?;
                    continue;
                }
            }
            let landed = self.try_press(&reached, press).await;
            if !matches!(landed, Ok(true)) {
                self.page.tell(&reached.located.element.frame, "liftGuard", &json!({}));
            }
            if landed? {
                self.settle(&reached.located.element.frame, false).await?;
                return Ok(reached.located);
            }
            misses += 1;
            if misses >= MAX_MISSES && self.page.time_left().is_zero() {
                fail!(
                    NotActionable,
                    "{} could not be pressed: each time, something else came under the pointer, and the press was withheld. Take a screenshot to see what.",
                    reached.located.label
                );
            }
            self.page.next_change().await?;
        }
    }

    /// Rests the pointer on the element. Leaving where it was can close a menu and shift the page, so it aims again.
    pub async fn hover_over(&self, locator: &Locator) -> Result<Reached> {
        let needs = Needs { enabled: true, ..Needs::default() };
        let mut reached = self.page.reach(locator, needs).await?;
        for _ in 0..MAX_MISSES {
            let (point, delivered) = (reached.point, self.send(vec![Input::MouseMove(reached.point)]).await?);
            reached = self.page.reach(locator, needs).await?;
            if delivered && reached.point == point {
                return Ok(reached);
            }
            self.page.next_change().await?;
        }
        fail!(NotActionable, "{} moves away whenever the pointer reaches it.", reached.located.label)
    }

    /// `false` means that the page saw no press, so it is safe to try again.
    async fn try_press(&mut self, reached: &Reached, press: &Press) -> Result<bool> {
        let element = &reached.located.element;
        if reached.needs_check && press.count > 0 {
            self.send(vec![Input::MouseMove(reached.point)]).await?;
            if !self.page.ask_element::<bool>(element, "isHovered", json!({})).await? {
                return Ok(false);
            }
        }
        if !self.commit(press.gesture(reached.point)).await? {
            return Ok(false);
        }
        if press.count > 0 {
            self.page.note(|tab| tab.memory.last_press = Some(reached.inner))?;
        }
        match self.page.ask_element(element, "liftGuard", json!({})).await {
            Ok(Some(Verdict::Missed)) => Ok(false),
            Ok(Some(Verdict::Unseen)) if press.count > 0 => fail!(
                NotActionable,
                "The press did not reach {}; it may be disabled, or a frame may lie over it. Take a screenshot to see.",
                reached.located.label
            ),
            Err(error) if error.code != Code::StaleRef => Err(error),
            _ => Ok(true),
        }
    }
}
