//! Hands input to Servo a whole gesture at a time, and answers when all of it has been handled.

use std::time::{Duration, Instant};

use hermes_agent::base::geometry::ViewportPoint;
use hermes_agent::engine::{
    Button, Composition, EngineError, Input, KeyDetails, KeyInput, KeySteps, Reply, Responder, TouchPhase,
};
use servo::{
    CompositionEvent, CompositionState, ImeEvent, InputEvent, InputEventId, InputEventResult, KeyState, KeyboardEvent,
    Location, MouseButton, MouseButtonAction, MouseButtonEvent, MouseLeftViewportEvent, MouseMoveEvent, TouchEvent,
    TouchEventType, TouchId, TouchPointerType, WebViewPoint, WheelDelta, WheelEvent, WheelMode,
};

use super::tab::ActiveView;

const POPUPS_PER_GESTURE: u8 = 5;
/// As in Firefox.
const GESTURE_LIFETIME: Duration = Duration::from_secs(5);

/// How many more tabs a page may open, and until when.
#[derive(Default)]
pub struct PopupAllowance(Option<(u8, Instant)>);

impl PopupAllowance {
    fn renew(&mut self) {
        self.0 = Some((POPUPS_PER_GESTURE, Instant::now() + GESTURE_LIFETIME));
    }

    /// A site that needs no gesture still opens no more at once than a gesture may.
    pub fn take(&mut self, needs_gesture: bool) -> bool {
        self.0.take_if(|(_, until)| *until < Instant::now());
        if self.0.is_none() && !needs_gesture {
            self.renew();
        }
        let left = self.0.as_mut().map(|(left, _)| left).filter(|left| **left > 0);
        left.map(|left| *left -= 1).is_some()
    }
}

#[derive(Default)]
pub struct Gestures(Vec<Gesture>);

struct Gesture {
    unhandled: std::collections::HashSet<InputEventId>,
    /// How many of its pointer events may yet have hit something. `None` if it has none.
    pointer_events: Option<usize>,
    /// For a key that is offered to the page: whether the page has taken it.
    is_taken: Option<bool>,
    responder: Responder,
}

impl ActiveView {
    pub fn offer_key(&mut self, key: KeyInput, responder: Responder) {
        self.popups.renew();
        let unhandled = [self.view.notify_input_event(keyboard(KeyState::Down, key))].into();
        self.gestures.0.push(Gesture { unhandled, pointer_events: None, is_taken: Some(false), responder });
    }

    pub fn send_input(&mut self, inputs: Vec<Input>, responder: Responder) {
        self.painting.record_use();
        if inputs.is_empty() || inputs.iter().any(|input| input.is_press()) {
            self.popups.renew();
        }
        let events: Vec<_> = inputs.into_iter().filter_map(to_servo).collect();
        let pointer_events =
            Some(events.iter().filter(|event| event.point().is_some()).count()).filter(|count| *count > 0);
        let unhandled: std::collections::HashSet<_> =
            events.into_iter().map(|event| self.view.notify_input_event(event)).collect();
        if unhandled.is_empty() {
            return responder.done();
        }
        self.gestures.0.push(Gesture { unhandled, pointer_events, is_taken: None, responder });
        self.gestures.0.retain(|gesture| !gesture.responder.is_abandoned());
    }
}

impl Gestures {
    pub fn acknowledge(&mut self, id: InputEventId, result: InputEventResult) {
        let Some(at) = self.0.iter_mut().position(|gesture| gesture.unhandled.remove(&id)) else { return };
        let gesture = &mut self.0[at];
        if result.contains(InputEventResult::DispatchFailed) {
            gesture.pointer_events = gesture.pointer_events.map(|count| count.saturating_sub(1));
        }
        gesture.is_taken = gesture.is_taken.map(|_| result.contains(InputEventResult::DefaultPrevented));
        if gesture.unhandled.is_empty() {
            match self.0.remove(at) {
                Gesture { pointer_events: Some(0), responder, .. } => responder.answer(Err(EngineError::Undelivered)),
                Gesture { is_taken: Some(is_taken), responder, .. } => {
                    responder.answer(Ok(Reply::Value(is_taken.into())))
                }
                Gesture { responder, .. } => responder.done(),
            }
        }
    }
}

fn to_servo(input: Input) -> Option<InputEvent> {
    let place = |point: ViewportPoint| WebViewPoint::Page(point.cast_unit());
    let press = |action, button, at| {
        let button = match button {
            Button::Left => MouseButton::Primary,
            Button::Middle => MouseButton::Auxiliary,
            Button::Right => MouseButton::Secondary,
        };
        MouseButtonEvent::new(action, button, place(at))
    };
    Some(match input {
        Input::MouseMove(at) => InputEvent::MouseMove(MouseMoveEvent::new(place(at))),
        Input::MouseDown(button, at) => InputEvent::MouseButton(press(MouseButtonAction::Down, button, at)),
        Input::MouseUp(button, at) => InputEvent::MouseButton(press(MouseButtonAction::Up, button, at)),
        Input::CountedButton { is_down, button, at, count } => {
            let action = if is_down { MouseButtonAction::Down } else { MouseButtonAction::Up };
            InputEvent::MouseButton(with_count(press(action, button, at), count))
        }
        Input::DetailedKey(key, details) => {
            let mut event = key_event(if details.is_down { KeyState::Down } else { KeyState::Up }, key);
            event.event.location = details.location;
            InputEvent::Keyboard(with_details(event, details)?)
        }
        Input::Touch { phase, id, at } => {
            let phase = match phase {
                TouchPhase::Start => TouchEventType::Down,
                TouchPhase::Move => TouchEventType::Move,
                TouchPhase::End => TouchEventType::Up,
                TouchPhase::Cancel => TouchEventType::Cancel,
            };
            InputEvent::Touch(TouchEvent::new(phase, TouchId(id), place(at), TouchPointerType::Touch))
        }
        Input::MouseLeave => InputEvent::MouseLeftViewport(MouseLeftViewportEvent::default()),
        Input::Wheel { at, dx, dy } => InputEvent::Wheel(WheelEvent::new(
            WheelDelta { x: (-dx).into(), y: (-dy).into(), z: 0.0, mode: WheelMode::DeltaPixel },
            place(at),
        )),
        Input::KeyDown(key) => keyboard(KeyState::Down, key),
        Input::KeyUp(key) => keyboard(KeyState::Up, key),
        Input::Composition(step) => {
            let (state, data) = match step {
                Composition::Start => (CompositionState::Start, String::new()),
                Composition::Update(text) => (CompositionState::Update, text),
                Composition::End(text) => (CompositionState::End, text),
            };
            InputEvent::Ime(ImeEvent::Composition(CompositionEvent { state, data }))
        }
    })
}

fn keyboard(state: KeyState, key: KeyInput) -> InputEvent {
    InputEvent::Keyboard(key_event(state, key))
}

fn key_event(state: KeyState, KeyInput { key, code, modifiers, repeat }: KeyInput) -> KeyboardEvent {
    KeyboardEvent::new_without_event(state, key, code, Location::Standard, modifiers, repeat, false)
}

#[cfg(servo_patched)]
fn with_count(event: MouseButtonEvent, count: usize) -> MouseButtonEvent {
    MouseButtonEvent { click_count: Some(count), ..event }
}

#[cfg(servo_patched)]
fn with_details(event: KeyboardEvent, details: KeyDetails) -> Option<KeyboardEvent> {
    let steps = match details.steps {
        KeySteps::All => servo::KeySteps::All,
        KeySteps::WithoutText => servo::KeySteps::WithoutText,
        KeySteps::OnlyText => servo::KeySteps::OnlyText,
    };
    Some(KeyboardEvent { steps, legacy_key_code: details.legacy_code, ..event })
}

#[cfg(not(servo_patched))]
fn with_count(event: MouseButtonEvent, _: usize) -> MouseButtonEvent {
    event
}

/// The published Servo types on every press, so a press whose text comes apart is left out.
#[cfg(not(servo_patched))]
fn with_details(event: KeyboardEvent, details: KeyDetails) -> Option<KeyboardEvent> {
    let (key, modifiers) = (&event.event.key, event.event.modifiers);
    let types = matches!(key, servo::Key::Character(_) | servo::Key::Named(servo::NamedKey::Enter));
    (details.steps != KeySteps::WithoutText || !types || modifiers.ctrl() || modifiers.meta()).then_some(event)
}
