//! The panel beside the page, where the user talks to the built-in agent.

mod composer;
mod markdown;
mod setup;
mod skill_form;
mod transcript;

use composer::Composer;
use eframe::egui::{self, CentralPanel, Frame, Key, Margin, Modifiers, Panel, Popup, Rect, ScrollArea, Ui};
use hermes_agent::assistant::{ChatSummary, Sidebar};
use hermes_agent::policy::Consent;
use lucide_icons::Icon;
use setup::Setup;
use skill_form::SkillForm;

use super::action::Action;
use super::consent::Consents;
use super::context::FrameContext;
use super::theme::palette;
use super::widgets::{self, Row, icon_button};
use crate::ui::language::{tr, tr_with};

#[derive(Default)]
pub struct SidebarPanel {
    is_open: bool,
    /// The user last put the keyboard here, so it comes back whenever a click on a button lets it go.
    has_keyboard: bool,
    composer: Composer,
    /// While the user chooses a model.
    setup: Option<Setup>,
    skill: Option<SkillForm>,
    chats: Vec<ChatSummary>,
}

impl SidebarPanel {
    pub fn toggle(&mut self, ctx: &egui::Context) {
        self.is_open ^= true;
        self.release_keyboard(ctx);
        self.has_keyboard = self.is_open;
        self.composer.wants_focus = true;
    }

    pub fn has_keyboard(&self) -> bool {
        self.has_keyboard
    }

    pub fn release_keyboard(&mut self, ctx: &egui::Context) {
        self.has_keyboard = false;
        ctx.memory_mut(|memory| memory.surrender_focus(Composer::id()));
    }

    /// Wherever the keyboard is, and also while the panel is closed. No page sees that key.
    pub fn stop_on_escape(&self, ctx: &egui::Context, sidebar: &Sidebar) {
        if sidebar.is_working()
            && !(self.is_open && self.composer.is_composing)
            && ctx.input_mut(|input| input.consume_key(Modifiers::NONE, Key::Escape))
        {
            sidebar.stop();
        }
    }

    /// To be called after the panel is drawn and before the page is, which takes a keyboard that nothing has.
    fn keep_keyboard(&mut self, ui: &Ui, panel: Rect) {
        let press = ui.input(|input| input.pointer.interact_pos().filter(|_| input.pointer.any_pressed()));
        // A menu or a question that floats over the page says nothing about where the user wants to type.
        if let Some(at) = press.filter(|at| ui.ctx().layer_id_at(*at).is_none_or(|layer| layer == ui.layer_id())) {
            self.has_keyboard = panel.contains(at);
            if !self.has_keyboard {
                self.release_keyboard(ui.ctx());
            }
        }
        let focused = ui.memory(|memory| memory.focused());
        if !self.has_keyboard {
            self.has_keyboard = focused == Some(Composer::id());
        } else if focused == Some(widgets::page_id()) && ui.input(|input| input.key_down(Key::Tab)) {
            self.has_keyboard = false;
        } else if self.setup.is_none() && focused.is_none_or(|focused| focused == widgets::page_id()) {
            ui.memory_mut(|memory| memory.request_focus(Composer::id()));
        }
    }

    /// Gives whether it shows the oldest open question, which then needs no card of its own.
    pub fn show(&mut self, ui: &mut Ui, context: &mut FrameContext, consents: &mut Consents) -> bool {
        if !self.is_open {
            return false;
        }
        let (sidebar, palette) = (context.services.sidebar.clone(), palette(ui));
        let model = sidebar.setup().chosen(&context.services.settings);
        if model.is_none() {
            self.setup.get_or_insert_default();
        }
        let question =
            context.view.questions.first().filter(|open| open.client == sidebar.client() && self.setup.is_none());
        // A message that waits is a no to any question, which it would otherwise wait behind.
        if let Some(open) = question.filter(|_| !sidebar.chat().lock().unread.is_empty()) {
            context.services.user.consent(open.number, Consent::No);
        }
        let padded = |top, bottom| Frame::new().inner_margin(Margin { left: 14, right: 14, top, bottom });
        let widest = (ui.available_width() * 0.6).max(300.0);
        let panel = Panel::right("sidebar")
            .default_size(380.0)
            .size_range(300.0..=widest)
            .frame(Frame::new().fill(palette.canvas))
            .show(ui, |ui| {
                Panel::top("sidebar header")
                    .resizable(false)
                    .show_separator_line(false)
                    .frame(padded(8, 4))
                    .show(ui, |ui| self.header(ui, context));
                if let Some(setup) = &mut self.setup {
                    let is_done = CentralPanel::no_frame()
                        .frame(padded(4, 14))
                        .show(ui, |ui| {
                            ScrollArea::vertical().show(ui, |ui| setup.show(ui, context, model.is_some())).inner
                        })
                        .inner;
                    self.composer.wants_focus |= self.setup.take_if(|_| is_done).is_some();
                    return;
                }
                Panel::bottom("composer").resizable(false).show_separator_line(false).frame(padded(6, 10)).show(
                    ui,
                    |ui| {
                        transcript::plan(ui, &sidebar.chat().lock().plan);
                        if let Some(open) = question {
                            widgets::card(ui)
                                .inner_margin(12)
                                .stroke(egui::Stroke::new(1.0, palette.agent))
                                .show(ui, |ui| consents.ask(ui, context, open.number, &open.question));
                        }
                        self.composer.show(ui, context);
                    },
                );
                CentralPanel::no_frame().show(ui, |ui| {
                    ScrollArea::vertical().id_salt(sidebar.chat_id()).auto_shrink(false).stick_to_bottom(true).show(
                        ui,
                        |ui| {
                            padded(4, 8).show(ui, |ui| {
                                transcript::show(ui, context, &mut self.composer);
                                SkillForm::offer(&mut self.skill, ui, &sidebar);
                            })
                        },
                    )
                });
            });
        self.keep_keyboard(ui, panel.response.rect);
        question.is_some()
    }

    fn header(&mut self, ui: &mut Ui, context: &mut FrameContext) {
        let sidebar = context.services.sidebar.clone();
        widgets::from_right(ui, |ui| {
            ui.spacing_mut().item_spacing.x = 0.0;
            context.emit_if(icon_button(ui, Icon::X, tr("Close the agent")).clicked(), Action::ToggleSidebar);
            if icon_button(ui, Icon::Settings2, tr("Choose a model")).clicked() {
                self.setup = self
                    .setup
                    .is_none()
                    .then(|| Setup::new(sidebar.setup().chosen(&context.services.settings).unwrap_or_default()));
            }
            let earlier = icon_button(ui, Icon::History, tr("Earlier chats"));
            if earlier.clicked() {
                self.chats = sidebar.chats();
            }
            Popup::menu(&earlier).show(|ui| self.earlier_chats(ui, context));
            if icon_button(ui, Icon::SquarePen, tr("New chat")).clicked() {
                sidebar.open(None);
                self.composer.wants_focus = true;
            }
            widgets::rest(ui, |ui| {
                widgets::icon(ui, Icon::Sparkles, 16.0, palette(ui).agent);
                ui.add_space(8.0);
                widgets::title(ui, tr("Agent"));
            });
        });
    }

    fn earlier_chats(&mut self, ui: &mut Ui, context: &FrameContext) {
        let sidebar = &context.services.sidebar;
        widgets::menu(ui, 320.0);
        if self.chats.is_empty() {
            ui.add_enabled_ui(false, |ui| Row::new(None, tr("No chat has been kept yet")).show(ui));
        }
        ScrollArea::vertical().max_height(400.0).show(ui, |ui| {
            for ChatSummary { id, title } in &self.chats {
                let is_open = *id == sidebar.chat_id();
                widgets::from_right(ui, |ui| {
                    let delete = ui.add_enabled_ui(!(is_open && sidebar.is_working()), |ui| {
                        widgets::tinted_icon_button(
                            ui,
                            Icon::Trash2,
                            &tr_with!("Delete {title}", title = title),
                            28.0,
                            palette(ui).weak,
                        )
                    });
                    if delete.inner.clicked() {
                        sidebar.delete(id);
                    }
                    if Row::new(Icon::MessageSquare, title).selected(is_open).show(ui).clicked() && !is_open {
                        sidebar.open(Some(id));
                    }
                });
            }
        });
    }
}
