//! Where a request is typed, with the mode and the count of tokens under it.

use eframe::egui::{
    self, Event, Frame, ImeEvent, Key, KeyboardShortcut, Modifiers, Popup, RichText, ScrollArea, TextEdit, Ui,
};
use hermes_agent::policy::Mode;
use lucide_icons::Icon;

use crate::ui::context::FrameContext;
use crate::ui::language::{tr, tr_with, translate};
use crate::ui::theme::palette;
use crate::ui::widgets::{self, Row};

const NAME: &str = "Ask the agent";

#[derive(Default)]
pub struct Composer {
    pub text: String,
    pub wants_focus: bool,
    pub is_composing: bool,
}

impl Composer {
    pub fn id() -> egui::Id {
        egui::Id::unique("request")
    }

    pub fn show(&mut self, ui: &mut Ui, context: &FrameContext) {
        let (palette, sidebar, id) = (palette(ui), &context.services.sidebar, Self::id());
        if std::mem::take(&mut self.wants_focus) {
            ui.memory_mut(|memory| memory.request_focus(id));
        }
        let has_focus = ui.memory(|memory| memory.has_focus(id));
        let stroke = egui::Stroke::new(1.0, if has_focus { palette.accent } else { palette.line });
        widgets::card(ui).inner_margin(10).stroke(stroke).show(ui, |ui| {
            let edit = TextEdit::multiline(&mut self.text)
                .id(id)
                .hint_text(if sidebar.is_working() { tr("Tell it more, or press Escape to stop it") } else { tr(NAME) })
                .frame(Frame::NONE)
                .desired_rows(2)
                .desired_width(f32::INFINITY)
                .return_key(KeyboardShortcut::new(Modifiers::SHIFT, Key::Enter));
            ScrollArea::vertical()
                .max_height(160.0)
                .min_scrolled_height(160.0)
                .show(ui, |ui| ui.add(edit).accessible_name(tr(NAME)));
            self.is_composing &= has_focus;
            let entered = has_focus && self.is_entered(ui);
            widgets::from_right(ui, |ui| {
                let has_text = !self.text.trim().is_empty();
                let send = ui.add_enabled_ui(has_text, |ui| {
                    widgets::tinted_icon_button(ui, Icon::SendHorizontal, tr("Send"), 30.0, palette.accent)
                });
                if has_text && (send.inner.clicked() || entered) {
                    sidebar.send(std::mem::take(&mut self.text).trim().to_owned(), context.services.settings.clone());
                    ui.request_repaint();
                }
                if sidebar.is_working()
                    && widgets::chip(ui, Icon::CircleStop, tr("Stop"), tr("Stop this task"), palette.danger).clicked()
                {
                    sidebar.stop();
                }
                tokens(ui, context);
                widgets::rest(ui, |ui| mode_picker(ui, context));
            });
        });
    }

    /// An Enter that ends a Korean or Chinese word is the input method's.
    fn is_entered(&mut self, ui: &Ui) -> bool {
        let mut entered = false;
        for event in ui.input(|input| input.events.clone()) {
            match event {
                Event::Ime(step) => {
                    self.is_composing = matches!(step, ImeEvent::Preedit { text, .. } if !text.is_empty())
                }
                Event::Key { key, pressed: true, modifiers, .. } if !self.is_composing && !modifiers.shift => {
                    entered |= key == Key::Enter;
                }
                _ => {}
            }
        }
        entered
    }
}

fn tokens(ui: &mut Ui, context: &FrameContext) {
    let chat = context.services.sidebar.chat();
    let (read, written) = {
        let chat = chat.lock();
        (chat.tokens_in, chat.tokens_out)
    };
    let text = match read + written {
        0 => return,
        few @ ..1000 => tr_with!("{count} tokens", count = few),
        many => tr_with!("{count} tokens", count = format!("{:.1}k", many as f64 / 1000.0)),
    };
    ui.label(RichText::new(text).small().weak()).on_hover_text(tr_with!(
        "{read} read and {written} written in this chat",
        read = read,
        written = written
    ));
}

fn mode_picker(ui: &mut Ui, context: &FrameContext) {
    let current = context.view.mode;
    let button = widgets::chip(
        ui,
        Icon::Shield,
        &translate(&format!("{current:?}"), &[]),
        &tr_with!("Mode: {meaning}", meaning = tr(current.meaning())),
        if current == Mode::Auto { palette(ui).warning } else { palette(ui).weak },
    );
    Popup::menu(&button).show(|ui| {
        widgets::menu(ui, 280.0);
        for (mode, detail) in [
            (Mode::Ask, tr("Only reads")),
            (Mode::Assist, tr("Asks before acting")),
            (Mode::Agent, tr("Asks before risks")),
            (Mode::Auto, tr("Never asks")),
        ] {
            if Row::new(None, &translate(&format!("{mode:?}"), &[]))
                .detail(detail)
                .selected(mode == current)
                .show(ui)
                .clicked()
            {
                context.services.user.set_mode(context.store("mode", mode));
            }
        }
    });
}
