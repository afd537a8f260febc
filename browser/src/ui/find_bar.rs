//! Find in page.

use eframe::egui::text::{CCursor, CCursorRange};
use eframe::egui::{self, Align2, Area, Frame, Id, Key, Modifiers, Order, Rect, TextEdit, Ui, vec2};
use hermes_agent::base::ids::TabId;
use hermes_agent::rpc::FindInPageResult;
use lucide_icons::Icon;

use super::context::FrameContext;
use super::language::{tr, tr_with};
use super::theme::palette;
use super::widgets::{self, icon_button};

const NAME: &str = "Find in page";

#[derive(Default)]
pub struct FindBar {
    is_open: bool,
    wants_focus: bool,
    text: String,
    /// The matches to move on by, as a key outside the bar has asked.
    step: i32,
    /// The tab whose matches are marked.
    marked: Option<TabId>,
}

fn id() -> Id {
    Id::unique("find")
}

impl FindBar {
    pub fn open(&mut self, ctx: &egui::Context) {
        self.is_open = true;
        self.wants_focus = true;
        let mut state = TextEdit::load_state(ctx, id()).unwrap_or_default();
        state.cursor.set_char_range(Some(CCursorRange::two(CCursor::new(0), CCursor::new(self.text.chars().count()))));
        state.store(ctx, id());
        ctx.memory_mut(|memory| memory.request_focus(id()));
    }

    pub fn find_again(&mut self, ctx: &egui::Context, step: i32) {
        self.step += step;
        if !self.is_open {
            self.open(ctx);
        }
    }

    pub fn close(&mut self, context: &FrameContext) {
        self.is_open = false;
        if let Some(tab) = self.marked.take() {
            context.services.user.end_find(tab);
        }
    }

    pub fn show(&mut self, ui: &Ui, context: &FrameContext, page: Rect) {
        if !self.is_open {
            return;
        }
        let bar = Area::new(id().with("bar"))
            .order(Order::Middle)
            .pivot(Align2::RIGHT_TOP)
            .fixed_pos(page.right_top() + vec2(-12.0, 10.0))
            .fade_in(false);
        bar.show(ui.ctx(), |ui| Frame::menu(ui.style()).show(ui, |ui| ui.horizontal(|ui| self.controls(ui, context))));
    }

    fn controls(&mut self, ui: &mut Ui, context: &FrameContext) {
        ui.spacing_mut().item_spacing.x = 2.0;
        let has_focus = ui.memory(|memory| memory.has_focus(id()));
        let pressed = |modifiers, key| has_focus && ui.input_mut(|input| input.consume_key(modifiers, key));
        let (back, on, escape) = (
            pressed(Modifiers::SHIFT, Key::Enter),
            pressed(Modifiers::NONE, Key::Enter),
            pressed(Modifiers::NONE, Key::Escape),
        );
        let keeps_escape =
            egui::EventFilter { horizontal_arrows: true, vertical_arrows: true, escape: true, ..Default::default() };
        let field = ui
            .add(widgets::text_field(&mut self.text, tr(NAME)).id(id()).desired_width(220.0).event_filter(keeps_escape))
            .accessible_name(tr(NAME));
        // An area is not interactive in its first frame, which would cost the field its focus.
        let just_opened = self.wants_focus && !ui.is_sizing_pass() && std::mem::take(&mut self.wants_focus);
        if just_opened {
            field.request_focus();
        }

        let (count, color) = match context.tab.surface.found {
            _ if self.text.is_empty() => (String::new(), palette(ui).weak),
            Some(FindInPageResult { total: 0, .. }) => (tr("No match").to_owned(), palette(ui).danger),
            Some(FindInPageResult { current, total }) => {
                (tr_with!("{current} of {total}", current = current, total = total), palette(ui).weak)
            }
            None => (String::new(), palette(ui).weak),
        };
        ui.add_sized([76.0, widgets::CONTROL], egui::Label::new(egui::RichText::new(count).small().color(color)));
        let step = std::mem::take(&mut self.step) + i32::from(on)
            - i32::from(back)
            - i32::from(icon_button(ui, Icon::ChevronUp, tr("Previous match")).clicked())
            + i32::from(icon_button(ui, Icon::ChevronDown, tr("Next match")).clicked());
        if field.changed() || step != 0 || (just_opened && !self.text.is_empty()) {
            self.marked = Some(context.tab.id);
            context.services.user.find(context.tab.id, &self.text, step);
        }
        if icon_button(ui, Icon::X, tr("Close find")).clicked() || escape {
            self.close(context);
        }
    }
}
