//! Moves a slider that the page draws itself. Such a widget takes a value as final only from a drag or a key.

use keyboard_types::NamedKey;
use serde_json::Value;

use super::action::Action;
use super::keys::Chord;
use crate::base::error::fail;
use crate::base::text::quote;
use crate::page::Result;
use crate::page::locate::target::Locator;
use crate::rpc::{Actionability, SliderInfo, ops};
use crate::tabs::Element;

const MAX_PRESSES: f64 = 1000.0;
/// One to learn the step, one to go, and some for a slider whose steps are uneven.
const MAX_ROUNDS: usize = 6;

impl Action<'_> {
    pub(super) async fn slide(&mut self, element: &Element, label: &str, value: &str) -> Result<Value> {
        let SliderInfo { now, min, max, is_native } = self.page.call_on(element, ops::InspectSlider {}).await?;
        let Some(mut now) = now else {
            fail!(NotActionable, "{label} does not say where it stands. Move it with browser_press or browser_drag.")
        };
        let range = min.unwrap_or(f64::MIN)..=max.unwrap_or(f64::MAX);
        let Some(wanted) = value.trim().parse().ok().filter(|wanted| range.contains(wanted)) else {
            let limits = min.zip(max).map(|(min, max)| format!(" from {min} to {max}")).unwrap_or_default();
            fail!(ValueRejected, "{label} takes a number{limits}, not {}.", quote(value))
        };
        let locator = Locator::known(element, label);
        self.page.wait_actionable(&locator, Actionability::FOR_KEYS).await?;
        if !self.page.give_focus(element, ops::FocusElement {}).await? {
            fail!(NotActionable, "{label} does not take the focus. Move it with browser_drag.");
        }

        // What one press of the right arrow adds, once that has been seen.
        let mut step = None;
        for _ in 0..MAX_ROUNDS {
            let presses = step.map_or((wanted - now).signum(), |step: f64| ((wanted - now) / step).round());
            if is_same(now, wanted) || presses == 0.0 {
                break;
            }
            let presses = presses.clamp(-MAX_PRESSES, MAX_PRESSES);
            let key = Chord::named(if presses > 0.0 { NamedKey::ArrowRight } else { NamedKey::ArrowLeft });
            self.start_tracking(&element.frame).await?;
            self.commit(key.gesture(presses.abs() as usize)).await?;
            let before = now;
            now = self.settled_position(element).await?.unwrap_or(before);
            if is_same(now, before) {
                break;
            }
            step = Some((now - before) / presses);
        }
        // The page leaves the keys to the `<input>`, and so listens to that.
        if is_native && step.is_none() && !is_same(now, wanted) {
            self.page.call_on(element, ops::SetPicker { value: value.to_owned() }).await?;
            now = self.settled_position(element).await?.unwrap_or(now);
        }
        if !is_same(now, wanted) {
            fail!(ValueRejected, "The arrow keys brought {label} to {now}, and not to {wanted}. Try browser_drag.");
        }
        Ok(wanted.to_string().into())
    }

    async fn settled_position(&mut self, element: &Element) -> Result<Option<f64>> {
        self.settle(&element.frame, false).await?;
        Ok(self.page.call_on(element, ops::InspectSlider {}).await?.now)
    }
}

/// Steps of a tenth do not add up exactly.
fn is_same(one: f64, other: f64) -> bool {
    (one - other).abs() < 1e-9
}
