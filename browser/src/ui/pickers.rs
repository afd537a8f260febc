//! The lists and menus that drop from a place in the page: selects, colours and the context menu.

use eframe::egui::color_picker::{self, Alpha};
use eframe::egui::{self, Color32, Event, Id, Key, Modifiers, Popup, PopupCloseBehavior, Rect, ScrollArea, Ui};
use hermes_agent::base::geometry::DeviceRect;
use hermes_agent::engine::{Answer, Choice, Prompt};
use lucide_icons::Icon;

use super::action::Action;
use super::context::FrameContext;
use super::language;
use super::language::tr;
use super::placement::Placement;
use super::widgets::{self, Row};

/// Rows of the engine's menu.
const COPY_LINK: &str = "Copy Link";
const COPY_IMAGE_LINK: &str = "Copy Image Link";
const RELOAD: &str = "Reload";
const SWATCHES: [u32; 10] =
    [0x000000, 0xffffff, 0x808080, 0xe5484d, 0xf76b15, 0xffc53d, 0x30a46c, 0x00a2c7, 0x3e63dd, 0x8e4ec6];

/// What the user has done in a list so far.
#[derive(Clone, Default)]
struct ListState {
    /// The place of the row that the keys are on.
    highlighted: Option<usize>,
    ticked: Vec<usize>,
    typed: (String, f64),
    was_drawn: bool,
}

pub fn is_picker(prompt: &Prompt) -> bool {
    anchor_of(prompt).is_some()
}

fn anchor_of(prompt: &Prompt) -> Option<DeviceRect> {
    match prompt {
        Prompt::Select { anchor, .. } | Prompt::Color { anchor, .. } | Prompt::Menu { anchor, .. } => Some(*anchor),
        _ => None,
    }
}

pub fn show(ui: &Ui, context: &mut FrameContext, placement: Placement) {
    let Some((prompt_id, prompt)) = &context.tab.prompt else { return };
    let Some(anchor) = anchor_of(prompt) else { return };
    let (id, anchor): (_, Rect) = (Id::unique(("picker", prompt_id)), placement.rect_of(anchor));
    let extras = extra_rows(prompt);
    // The release of the press that opened it may come after it has opened, so only a new press closes it.
    let popup = Popup::new(id, ui.ctx().clone(), anchor, ui.layer_id())
        .close_behavior(PopupCloseBehavior::IgnoreClicks)
        .frame(egui::Frame::menu(ui.style()))
        .gap(2.0);
    let Some(shown) = popup.show(|ui| match prompt {
        Prompt::Select { multiple, choices, .. } => {
            list(ui, id, choices, *multiple, anchor.width().clamp(200.0, 480.0))
        }
        Prompt::Menu { choices, .. } => list(ui, id, &menu_rows(choices, &extras), false, 240.0),
        Prompt::Color { rgb, .. } => color(ui, id, *rgb),
        _ => None,
    }) else {
        return;
    };
    let pressed_outside = ui.input(|input| {
        input.pointer.any_pressed() && input.pointer.interact_pos().is_some_and(|at| !shown.response.rect.contains(at))
    });
    let is_dismissed = pressed_outside || ui.input(|input| input.key_pressed(Key::Escape));
    if let Some(answer) = shown.inner.or(is_dismissed.then_some(Answer::Dismiss)) {
        ui.data_mut(|data| data.remove::<ListState>(id));
        let chosen = if let Answer::Choices(ids) = &answer { ids.first().copied() } else { None };
        // The engine knows no row of that number, and so takes it for a dismissal.
        context.emit(Action::Answer(answer));
        if let Some((.., action)) = chosen.and_then(|id| extras.get(usize::MAX - id)) {
            context.emit(action.clone());
        }
    }
}

/// The rows that the window adds to the engine's menu, each with the row that it follows.
fn extra_rows(prompt: &Prompt) -> Vec<(&'static str, &'static str, Action)> {
    let Prompt::Menu { link, image, .. } = prompt else { return Vec::new() };
    let save = |address: &Option<String>| {
        let url: url::Url = address.as_ref()?.parse().ok()?;
        ["http", "https", "data", "blob"].contains(&url.scheme()).then_some(Action::SaveUrl(url))
    };
    let rows = [
        (COPY_LINK, tr("Save link"), save(link)),
        (COPY_IMAGE_LINK, tr("Save image"), save(image)),
        (RELOAD, tr("Print to PDF…"), Some(Action::Print)),
    ];
    rows.into_iter().filter_map(|(after, label, action)| Some((after, label, action?))).collect()
}

/// The extra rows are numbered from the other end.
fn menu_rows(choices: &[Choice], extras: &[(&str, &str, Action)]) -> Vec<Choice> {
    let mut rows = Vec::new();
    for choice in choices {
        rows.push(reworded(choice));
        for (number, (_, label, _)) in extras.iter().enumerate().filter(|(_, (after, ..))| *after == choice.label) {
            rows.push(Choice {
                id: Some(usize::MAX - number),
                label: (*label).to_owned(),
                enabled: true,
                selected: false,
            });
        }
    }
    rows
}

/// The engine's menu speaks of views, in title case.
fn reworded(choice: &Choice) -> Choice {
    let (first, rest) = choice.label.split_at(choice.label.ceil_char_boundary(1));
    let label = format!("{first}{}", rest.to_lowercase().replace("new view", "new tab"));
    Choice { label: language::translate(&label, &[]), ..choice.clone() }
}

fn list(ui: &mut Ui, id: Id, choices: &[Choice], multiple: bool, width: f32) -> Option<Answer> {
    widgets::menu(ui, width);

    let mut state = ui.data(|data| data.get_temp(id)).unwrap_or_else(|| ListState {
        highlighted: choices.iter().position(|choice| choice.selected),
        ticked: choices.iter().filter(|choice| choice.selected).filter_map(|choice| choice.id).collect(),
        ..ListState::default()
    });
    let before = state.highlighted;
    state.follow_keys(ui, choices);
    let entered = ui.input_mut(|input| input.consume_key(Modifiers::NONE, Key::Enter));
    let mut chosen = if entered { state.highlighted.and_then(|place| choices[place].id) } else { None };

    let height = widgets::menu_height(ui, 520.0) - if multiple { 40.0 } else { 0.0 };
    ScrollArea::vertical().max_height(height).min_scrolled_height(height).animated(false).show(ui, |ui| {
        for (place, choice) in choices.iter().enumerate() {
            match choice.id {
                None if choice.label.is_empty() => {
                    ui.add(egui::Separator::default().spacing(9.0));
                }
                None => {
                    egui::Frame::new()
                        .inner_margin(egui::Margin::symmetric(10, 6))
                        .show(ui, |ui| ui.label(egui::RichText::new(&choice.label).small().weak()));
                }
                Some(choice_id) => {
                    let tick = multiple
                        .then(|| if state.ticked.contains(&choice_id) { Icon::SquareCheck } else { Icon::Square });
                    let is_highlighted = state.highlighted == Some(place);
                    let row = ui
                        .add_enabled_ui(choice.enabled, |ui| {
                            Row::new(tick, &choice.label).selected(is_highlighted).show(ui)
                        })
                        .inner;
                    if is_highlighted && (!state.was_drawn || before != state.highlighted) {
                        row.scroll_to_me(None);
                    }
                    chosen = chosen.or(row.clicked().then_some(choice_id));
                }
            }
        }
    });

    let answer = if multiple {
        match chosen {
            Some(chosen) if state.ticked.contains(&chosen) => state.ticked.retain(|ticked| *ticked != chosen),
            chosen => state.ticked.extend(chosen),
        }
        ui.add_space(6.0);
        widgets::from_right(ui, |ui| widgets::primary_button(ui, tr("Choose"))).clicked().then(|| state.ticked.clone())
    } else {
        chosen.map(|chosen| vec![chosen])
    };
    // A sizing pass draws nothing, but the keys that it took still count.
    state.was_drawn |= !ui.is_sizing_pass();
    ui.data_mut(|data| data.insert_temp(id, state));
    answer.map(Answer::Choices)
}

impl ListState {
    fn follow_keys(&mut self, ui: &Ui, choices: &[Choice]) {
        let usable = || choices.iter().enumerate().filter(|(_, choice)| choice.enabled);
        let (events, now) = ui.input(|input| (input.events.clone(), input.time));
        for event in events {
            let next = match event {
                Event::Key { key: Key::ArrowDown, pressed: true, .. } => {
                    usable().find(|(place, _)| Some(*place) > self.highlighted)
                }
                Event::Key { key: Key::ArrowUp, pressed: true, .. } => {
                    usable().rfind(|(place, _)| self.highlighted.is_none_or(|highlighted| *place < highlighted))
                }
                Event::Text(text) => {
                    // Letters typed in one go spell the start of a row.
                    let start = if now - self.typed.1 < 1.0 { self.typed.0.as_str() } else { "" };
                    self.typed = (format!("{start}{}", text.to_lowercase()), now);
                    usable().find(|(_, choice)| choice.label.to_lowercase().starts_with(&self.typed.0))
                }
                _ => None,
            };
            self.highlighted = next.map(|(place, _)| place).or(self.highlighted);
        }
    }
}

fn color(ui: &mut Ui, id: Id, [red, green, blue]: [u8; 3]) -> Option<Answer> {
    let mut color = ui.data(|data| data.get_temp(id)).unwrap_or(Color32::from_rgb(red, green, blue));
    ui.set_width(274.0);
    ui.spacing_mut().slider_width = 274.0;
    ui.spacing_mut().interact_size.y = 20.0;
    ui.spacing_mut().button_padding = egui::vec2(6.0, 4.0);
    color_picker::color_picker_color32(ui, &mut color, Alpha::Opaque);
    ui.horizontal(|ui| {
        for [_, red, green, blue] in SWATCHES.map(u32::to_be_bytes) {
            let (swatch, button) = (
                Color32::from_rgb(red, green, blue),
                ui.allocate_response(egui::Vec2::splat(20.0), egui::Sense::click()),
            );
            ui.painter().circle(button.rect.center(), 9.5, swatch, ui.visuals().window_stroke);
            widgets::style_button(ui, &button, &swatch.to_hex()[..7], 10);
            color = if button.clicked() { swatch } else { color };
        }
    });
    ui.data_mut(|data| data.insert_temp(id, color));
    widgets::from_right(ui, |ui| widgets::primary_button(ui, tr("Choose"))).clicked().then_some(Answer::Color([
        color.r(),
        color.g(),
        color.b(),
    ]))
}
