//! Hands input to Servo a whole gesture at a time, and answers when all of it has been handled.

use hermes_agent::base::geometry::ViewportPoint;
use hermes_agent::engine::{Button, Composition, EngineError, Input, KeyInput, Responder};
use servo::{
    CompositionEvent, CompositionState, ImeEvent, InputEvent, InputEventId, InputEventResult, KeyState, KeyboardEvent,
    Location, MouseButton, MouseButtonAction, MouseButtonEvent, MouseLeftViewportEvent, MouseMoveEvent, WebViewPoint,
    WheelDelta, WheelEvent, WheelMode,
};

use super::tab::ActiveView;

const POPUPS_PER_GESTURE: u8 = 5;

#[derive(Default)]
pub struct Gestures(Vec<Gesture>);

struct Gesture {
    unhandled: std::collections::HashSet<InputEventId>,
    /// How many of its pointer events may yet have hit something. `None` if it has none.
    pointer_events: Option<usize>,
    responder: Responder,
}

impl ActiveView {
    pub fn send_input(&mut self, inputs: Vec<Input>, responder: Responder) {
        self.painting.record_use();
        if inputs.is_empty() || inputs.iter().any(|input| matches!(input, Input::MouseDown(..) | Input::KeyDown(_))) {
            self.popups_left = POPUPS_PER_GESTURE;
        }
        let events: Vec<_> = inputs.into_iter().map(to_servo).collect();
        let pointer_events =
            Some(events.iter().filter(|event| event.point().is_some()).count()).filter(|count| *count > 0);
        let unhandled: std::collections::HashSet<_> =
            events.into_iter().map(|event| self.view.notify_input_event(event)).collect();
        if unhandled.is_empty() {
            return responder.done();
        }
        self.gestures.0.push(Gesture { unhandled, pointer_events, responder });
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
        if gesture.unhandled.is_empty() {
            match self.0.remove(at) {
                Gesture { pointer_events: Some(0), responder, .. } => responder.answer(Err(EngineError::Undelivered)),
                Gesture { responder, .. } => responder.done(),
            }
        }
    }
}

fn to_servo(input: Input) -> InputEvent {
    let place = |point: ViewportPoint| WebViewPoint::Page(point.cast_unit());
    let press = |action, button, at| {
        let button = match button {
            Button::Left => MouseButton::Primary,
            Button::Middle => MouseButton::Auxiliary,
            Button::Right => MouseButton::Secondary,
        };
        InputEvent::MouseButton(MouseButtonEvent::new(action, button, place(at)))
    };
    match input {
        Input::MouseMove(at) => InputEvent::MouseMove(MouseMoveEvent::new(place(at))),
        Input::MouseDown(button, at) => press(MouseButtonAction::Down, button, at),
        Input::MouseUp(button, at) => press(MouseButtonAction::Up, button, at),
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
    }
}

fn keyboard(state: KeyState, KeyInput { key, code, modifiers, repeat }: KeyInput) -> InputEvent {
    InputEvent::Keyboard(KeyboardEvent::new_without_event(
        state,
        key,
        code,
        Location::Standard,
        modifiers,
        repeat,
        false,
    ))
}
