//! Passes the user's mouse, keys and input method on to the page.

use eframe::egui::{self, Event, EventFilter, ImeEvent, PointerButton, Pos2, Rect, Response, Stroke, Ui, vec2};
use hermes_agent::engine::{Button, Composition, Input, KeyInput};
use keyboard_types::{Code, Key, Modifiers, NamedKey};

use super::action::{self, Action};
use super::context::FrameContext;
use super::placement::Placement;
use super::theme::palette;

/// How far a pinch, or the wheel with Ctrl, goes for one step of zoom.
const ZOOM_STEP: f32 = 1.25;

/// A hand moves a little between the presses of a double click, and the engine allows for only one pixel.
const DOUBLE_CLICK_DISTANCE: f32 = 4.0;
const DOUBLE_CLICK_TIME: f64 = 0.5;

#[derive(Default)]
pub struct PageInput {
    is_inside: bool,
    /// The buttons that were pressed on the page, which it is owed the release of.
    held: Vec<Button>,
    /// The keys that the page has seen go down, each with the name it was given.
    down: Vec<(egui::Key, KeyInput)>,
    modifiers: Modifiers,
    /// Where and when.
    last_press: Option<(Pos2, f64)>,
    /// The text that an input method is still composing.
    preedit: Option<String>,
    pinch: f32,
}

impl PageInput {
    pub fn forward(&mut self, ui: &Ui, context: &mut FrameContext, page: &Response, placement: Placement) {
        if ui.memory(|memory| memory.focused().is_none()) {
            page.request_focus();
        }
        let has_keys = ui.memory(|memory| memory.has_focus(page.id));
        let mut inputs = Vec::new();
        let mut events = ui.input(|input| input.events.clone()).into_iter().peekable();
        while let Some(event) = events.next() {
            match event {
                Event::PointerMoved(_) | Event::PointerButton { .. } | Event::PointerGone => {
                    self.pointer(&event, context, page, placement, &mut inputs)
                }
                Event::ModifiersChanged(now) => self.change_modifiers(now, &mut inputs),
                Event::Key { key, physical_key, pressed: true, repeat, modifiers } if has_keys => {
                    // What a key types follows it, and knows the keyboard's layout.
                    let typed = events
                        .next_if(|next| matches!(next, Event::Text(_)))
                        .and_then(|text| if let Event::Text(text) = text { Some(text) } else { None });
                    context.emit_if(key == egui::Key::Escape && context.tab.loading, Action::StopLoading);
                    let described = KeyInput { repeat, ..describe(key, physical_key, typed, modifiers) };
                    self.press(key, described.clone(), &mut inputs);
                    if let Some(shortcut) = action::offered_to_page(modifiers, key, context.tab) {
                        inputs.pop();
                        context.services.user.send_input(context.tab.id, std::mem::take(&mut inputs));
                        context.services.user.offer_key(context.tab.id, described, shortcut);
                    }
                }
                Event::Key { key, pressed: false, .. } => inputs.extend(
                    self.down
                        .extract_if(.., |(held, _)| *held == key)
                        .map(|(_, key)| Input::KeyUp(KeyInput { modifiers: self.modifiers, repeat: false, ..key })),
                ),
                Event::Text(text) if has_keys => inputs.extend(self.stroke(text, Code::Unidentified)),
                // egui has taken these keys for itself. The engine reads and writes the clipboard on its own.
                Event::Copy if has_keys => inputs.extend(self.command("c", Code::KeyC)),
                Event::Cut if has_keys => inputs.extend(self.command("x", Code::KeyX)),
                Event::Paste(_) if has_keys => inputs.extend(self.command("v", Code::KeyV)),
                // An input method empties the text that it is composing just before it commits it.
                Event::Ime(ImeEvent::Preedit { text, .. })
                    if text.is_empty() && matches!(events.peek(), Some(Event::Ime(ImeEvent::Commit(_)))) => {}
                Event::Ime(step) if has_keys => {
                    self.compose(step, context.tab.surface.text_field.is_some(), &mut inputs)
                }
                _ => {}
            }
        }
        if let Some(position) = page.hover_pos() {
            self.wheel(ui, context, placement, position, &mut inputs);
        }
        if has_keys {
            ui.memory_mut(|memory| {
                memory.set_focus_lock_filter(
                    page.id,
                    EventFilter { tab: true, horizontal_arrows: true, vertical_arrows: true, escape: true },
                )
            });
            self.place_input_method(ui, context, placement);
        }
        if !inputs.is_empty() {
            context.services.user.send_input(context.tab.id, inputs);
        }
    }

    fn pointer(
        &mut self,
        event: &Event,
        context: &mut FrameContext,
        page: &Response,
        placement: Placement,
        inputs: &mut Vec<Input>,
    ) {
        let is_on_page = |position: Pos2| {
            placement.area.contains(position)
                && page.ctx.layer_id_at(position).is_none_or(|layer| layer == page.layer_id)
        };
        match *event {
            Event::PointerMoved(position) if is_on_page(position) || !self.held.is_empty() => {
                self.is_inside = true;
                inputs.push(Input::MouseMove(placement.to_page(placement.area.shrink(1.0).clamp(position))));
            }
            Event::PointerButton { pos, button, pressed, modifiers } => {
                let button = match button {
                    PointerButton::Primary => Button::Left,
                    PointerButton::Middle => Button::Middle,
                    PointerButton::Secondary => Button::Right,
                    PointerButton::Extra1 | PointerButton::Extra2 => return,
                };
                let now = page.ctx.input(|input| input.time);
                let repeated = self.last_press.filter(|(last, time)| {
                    last.distance(pos) <= DOUBLE_CLICK_DISTANCE && now - time < DOUBLE_CLICK_TIME
                });
                let pos = repeated.map_or(pos, |(last, _)| last);
                let at = placement.to_page(placement.area.shrink(1.0).clamp(pos));
                let link = context
                    .tab
                    .surface
                    .hovered_link
                    .as_ref()
                    .and_then(|link| link.parse::<url::Url>().ok())
                    .filter(|url| url.scheme().starts_with("http"));
                let opens_tab = button == Button::Middle || (button == Button::Left && modifiers.command);
                match link {
                    _ if !pressed => inputs.extend(
                        self.held.extract_if(.., |held| *held == button).map(|button| Input::MouseUp(button, at)),
                    ),
                    _ if !is_on_page(pos) => {}
                    Some(url) if opens_tab => context.emit(Action::OpenInNewTab(url)),
                    // The menu that it opens would keep the release from the page.
                    _ if button == Button::Right => {
                        inputs.extend([Input::MouseDown(button, at), Input::MouseUp(button, at)])
                    }
                    _ => {
                        page.request_focus();
                        self.held.push(button);
                        self.last_press = Some((pos, now));
                        inputs.push(Input::MouseDown(button, at));
                    }
                }
            }
            _ => inputs.extend(std::mem::take(&mut self.is_inside).then_some(Input::MouseLeave)),
        }
    }

    fn wheel(
        &mut self,
        ui: &Ui,
        context: &mut FrameContext,
        placement: Placement,
        position: Pos2,
        inputs: &mut Vec<Input>,
    ) {
        let (scroll, zoom) =
            ui.input(|input| (input.smooth_scroll_delta() * -input.pixels_per_point, input.zoom_delta()));
        if scroll != egui::Vec2::ZERO {
            inputs.push(Input::Wheel { at: placement.to_page(position), dx: scroll.x, dy: scroll.y });
        }
        self.pinch += zoom.ln();
        if self.pinch.abs() >= ZOOM_STEP.ln() {
            context.emit(Action::Zoom(std::mem::take(&mut self.pinch).signum() as isize));
        }
    }

    fn press(&mut self, which: egui::Key, key: KeyInput, inputs: &mut Vec<Input>) {
        // Modifiers have their own events.
        if !["Shift", "Control", "Alt", "Super"].iter().any(|modifier| which.name().starts_with(modifier)) {
            self.down.retain(|(held, _)| *held != which);
            self.down.push((which, key.clone()));
            inputs.push(Input::KeyDown(key));
        }
    }

    fn change_modifiers(&mut self, now: egui::Modifiers, inputs: &mut Vec<Input>) {
        let now = convert(now);
        let before = std::mem::replace(&mut self.modifiers, now);
        for (flag, name, code) in [
            (Modifiers::ALT, NamedKey::Alt, Code::AltLeft),
            (Modifiers::CONTROL, NamedKey::Control, Code::ControlLeft),
            (Modifiers::META, NamedKey::Meta, Code::MetaLeft),
            (Modifiers::SHIFT, NamedKey::Shift, Code::ShiftLeft),
        ] {
            let key = KeyInput { key: Key::Named(name), code, modifiers: now, repeat: false };
            match (before.contains(flag), now.contains(flag)) {
                (false, true) => inputs.push(Input::KeyDown(key)),
                (true, false) => inputs.push(Input::KeyUp(key)),
                _ => {}
            }
        }
    }

    fn stroke(&self, text: String, code: Code) -> [Input; 2] {
        let key = KeyInput { key: Key::Character(text), code, modifiers: Modifiers::default(), repeat: false };
        [Input::KeyDown(key.clone()), Input::KeyUp(KeyInput { modifiers: self.modifiers, ..key })]
    }

    fn command(&self, letter: &str, code: Code) -> [Input; 2] {
        let mut stroke = self.stroke(letter.to_owned(), code);
        if let Input::KeyDown(key) = &mut stroke[0] {
            key.modifiers = if cfg!(target_os = "macos") { Modifiers::META } else { Modifiers::CONTROL };
        }
        stroke
    }
    pub fn replacing_text_with(&self, text: String) -> Vec<Input> {
        self.command("a", Code::KeyA).into_iter().chain([Input::Composition(Composition::End(text))]).collect()
    }

    /// The engine composes in a field. For rich text the window does, and the editor gets the result as a key.
    fn compose(&mut self, step: ImeEvent, is_in_field: bool, inputs: &mut Vec<Input>) {
        let was_composing = self.preedit.take().is_some();
        let start = (!was_composing).then_some(Composition::Start);
        let steps = match step {
            ImeEvent::Preedit { text, .. } if !text.is_empty() => {
                self.preedit = Some(text.clone());
                [start, Some(Composition::Update(text))]
            }
            ImeEvent::Commit(text) if !is_in_field => return inputs.extend(self.stroke(text, Code::Unidentified)),
            ImeEvent::Commit(text) => [None, Some(Composition::End(text))],
            _ => [None, was_composing.then(|| Composition::End(String::new()))],
        };
        inputs.extend(steps.into_iter().flatten().filter(|_| is_in_field).map(Input::Composition));
    }

    /// Tells the system where to show candidates, and draws the text being composed in rich text.
    fn place_input_method(&self, ui: &Ui, context: &FrameContext, placement: Placement) {
        let surface = &context.tab.surface;
        let press = self.last_press.map_or(placement.area.center(), |(at, _)| at);
        let area = surface.caret.or(surface.text_field.as_ref().map(|field| field.area));
        let mut rect = area.map_or(Rect::from_center_size(press, vec2(1.0, 20.0)), |area| placement.rect_of(area));
        rect.max.y = rect.max.y.min(rect.min.y + 48.0);
        if let Some(preedit) = self.preedit.as_ref().filter(|_| surface.text_field.is_none()) {
            let (palette, font) = (palette(ui), egui::FontId::proportional((rect.height() * 0.85).max(13.0)));
            let text = ui.painter().layout_no_wrap(preedit.clone(), font, palette.text);
            rect = egui::Align2::LEFT_CENTER.anchor_size(rect.left_center(), text.size());
            let painter = ui.painter().with_clip_rect(placement.area);
            painter.rect_filled(rect, 0, palette.surface);
            painter.galley(rect.min, text, palette.text);
            painter.hline(rect.x_range(), rect.bottom(), Stroke::new(1.5, palette.accent));
        }
        let output = egui::output::IMEOutput {
            purpose: egui::IMEPurpose::Normal,
            rect,
            cursor_rect: rect,
            should_interrupt_composition: false,
        };
        ui.output_mut(|all| all.ime = Some(output));
    }
}

fn convert(modifiers: egui::Modifiers) -> Modifiers {
    let flags = [
        (modifiers.alt, Modifiers::ALT),
        (modifiers.ctrl, Modifiers::CONTROL),
        (modifiers.mac_cmd, Modifiers::META),
        (modifiers.shift, Modifiers::SHIFT),
    ];
    flags.into_iter().filter_map(|(is_held, flag)| is_held.then_some(flag)).collect()
}

/// A key by its UI Events names.
fn describe(
    key: egui::Key,
    physical: Option<egui::Key>,
    typed: Option<String>,
    modifiers: egui::Modifiers,
) -> KeyInput {
    let code_of = |key: egui::Key| match format!("{key:?}").as_str() {
        letter if letter.len() == 1 => format!("Key{letter}"),
        "Equals" => "Equal".to_owned(),
        "Backtick" => "Backquote".to_owned(),
        "OpenBracket" => "BracketLeft".to_owned(),
        "CloseBracket" => "BracketRight".to_owned(),
        name => name.replace("Num", "Digit"),
    };
    let untyped = || match (key, key.symbol_or_name()) {
        (egui::Key::Space, _) => " ".to_owned(),
        (egui::Key::Minus, _) => "-".to_owned(),
        (_, symbol) if symbol.len() == 1 && !modifiers.shift => symbol.to_lowercase(),
        (_, symbol) if symbol.len() == 1 => symbol.to_owned(),
        _ => code_of(key),
    };
    KeyInput {
        key: typed.map_or_else(|| untyped().parse().unwrap_or_default(), Key::Character),
        code: code_of(physical.unwrap_or(key)).parse().unwrap_or_default(),
        modifiers: convert(modifiers),
        repeat: false,
    }
}
