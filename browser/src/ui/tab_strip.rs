//! The row of tabs.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use eframe::egui::{
    self, Color32, ColorImage, CornerRadius, Id, Popup, PopupCloseBehavior, Pos2, Rect, Response, Role, ScrollArea,
    Sense, Shape, Stroke, TextureHandle, TextureOptions, Ui, Vec2, WidgetInfo, pos2, vec2,
};
use hermes_agent::base::ids::TabId;
use hermes_agent::engine::Bitmap;
use hermes_agent::user::TabView;
use lucide_icons::Icon;

use super::action::Action;
use super::context::FrameContext;
use super::language::{tr, tr_with};
use super::theme::{RADIUS, palette};
use super::widgets::{self, CONTROL, Row, paint_icon};

const HEIGHT: f32 = 34.0;
const MAX_WIDTH: f32 = 220.0;
/// Still shows a few letters. More tabs than fit at this width scroll.
const MIN_WIDTH: f32 = 84.0;
const MIN_ACTIVE_WIDTH: f32 = 150.0;
const PINNED_WIDTH: f32 = 36.0;

#[derive(Default)]
pub struct TabStrip {
    favicons: HashMap<TabId, (Arc<Bitmap>, TextureHandle)>,
    scrolled_to: Option<(TabId, usize)>,
    filter: String,
}

impl TabStrip {
    pub fn show(&mut self, ui: &mut Ui, context: &mut FrameContext) {
        let tabs = &context.view.tabs;
        self.favicons.retain(|id, _| tabs.iter().any(|tab| tab.id == *id));
        ui.horizontal(|ui| {
            ui.spacing_mut().item_spacing.x = 0.0;
            ui.style_mut().always_scroll_the_only_direction = true;
            let room = ui.available_width() - 2.0 * CONTROL - 8.0;
            let pinned = tabs.iter().filter(|tab| tab.is_pinned).count();
            let (rest, others) = (room - PINNED_WIDTH * pinned as f32, (tabs.len() - pinned).max(1));
            let front_width = (rest / others as f32).clamp(MIN_ACTIVE_WIDTH, MAX_WIDTH).floor();
            let width = match context.tab.is_pinned {
                true => rest / others as f32,
                false => (rest - front_width) / (others - 1).max(1) as f32,
            };
            let (front, width) = (context.tab.id, width.clamp(MIN_WIDTH, MAX_WIDTH).floor());
            let width_of = |tab: &TabView| match tab.is_pinned {
                true => PINNED_WIDTH,
                false if tab.id == front => front_width,
                false => width,
            };
            let strip = ScrollArea::horizontal()
                .max_width(room)
                .scroll_bar_visibility(egui::scroll_area::ScrollBarVisibility::AlwaysHidden)
                .animated(false);
            strip.show(ui, |ui| {
                let responses: Vec<_> = tabs.iter().map(|tab| self.tab(ui, context, tab, width_of(tab))).collect();
                reorder(context, &responses);
            });
            ui.add_space(4.0);
            context.emit_if(widgets::icon_button(ui, Icon::Plus, tr("Open a new tab")).clicked(), Action::NewTab);
            ui.add_space(ui.available_width() - CONTROL);
            let all = widgets::icon_button(ui, Icon::ChevronDown, tr("List all tabs"));
            Popup::menu(&all)
                .close_behavior(PopupCloseBehavior::CloseOnClickOutside)
                .show(|ui| self.list(ui, context, all.clicked()));
        });
    }

    fn tab(&mut self, ui: &mut Ui, context: &mut FrameContext, tab: &TabView, width: f32) -> Response {
        let (palette, is_front, label) = (palette(ui), tab.id == context.tab.id, widgets::tab_label(tab));
        let (_, rect) = ui.allocate_space(vec2(width, HEIGHT));
        let response = ui.interact(rect, Id::unique(("tab", tab.id)), Sense::click_and_drag());
        let full_label = tab.owner_name.as_ref().map_or(label.clone(), |owner_name| {
            tr_with!("{label}, driven by {owner_name}", label = label, owner_name = owner_name)
        });
        response.widget_info(|| WidgetInfo::selected(Role::Tab, true, is_front, &full_label));
        if is_front && self.scrolled_to.replace((tab.id, context.view.tabs.len())) != self.scrolled_to {
            ui.scroll_to_rect(rect.expand2(vec2(MIN_WIDTH / 2.0, 0.0)), None);
        }

        let top_corners = CornerRadius { nw: RADIUS, ne: RADIUS, sw: 0, se: 0 };
        if is_front {
            ui.painter().rect_filled(rect, top_corners, palette.surface);
        } else if response.contains_pointer() || response.has_focus() {
            ui.painter().rect_filled(
                rect.shrink2(vec2(2.0, 0.0)).with_max_y(rect.bottom() - 4.0),
                RADIUS,
                palette.hover,
            );
        } else {
            ui.painter().vline(
                rect.right() - 0.5,
                rect.shrink(9.0).y_range(),
                Stroke::new(1.0, palette.weak.gamma_multiply(0.25)),
            );
        }
        if tab.owner_name.is_some() {
            ui.painter().rect_filled(rect.shrink2(vec2(8.0, 0.0)).with_max_y(rect.top() + 2.0), 1, palette.agent);
        }

        let mut inner = rect.shrink2(vec2(10.0, 0.0)).translate(vec2(0.0, -1.0));
        self.badge(ui, tab, inner.left_center() + vec2(8.0, 0.0));
        inner.min.x += 24.0;
        if (is_front && !tab.is_pinned) || (response.contains_pointer() && width > MIN_ACTIVE_WIDTH * 0.75) {
            let close = ui.interact(
                Rect::from_center_size(inner.right_center() - vec2(6.0, 0.0), Vec2::splat(20.0)),
                response.id.with("close"),
                Sense::click(),
            );
            widgets::style_button(ui, &close, &tr_with!("Close {label}", label = label), 5);
            paint_icon(ui, close.rect.center(), Icon::X, 13.0, palette.weak);
            context.emit_if(close.clicked() || close.middle_clicked(), Action::Close(Some(tab.id)));
            inner.max.x -= 20.0;
        }
        if tab.owner_name.is_some() && width > MIN_WIDTH {
            paint_icon(ui, inner.right_center() - vec2(7.0, 0.0), Icon::Bot, 14.0, palette.agent);
            inner.max.x -= 18.0;
        }
        widgets::paint_line(
            ui,
            inner,
            if tab.is_pinned { "" } else { &label },
            egui::FontId::proportional(12.5),
            if is_front { palette.text } else { palette.weak },
        );

        context.emit_if(
            response.clicked() || response.drag_started_by(egui::PointerButton::Primary),
            Action::Activate(tab.id),
        );
        context.emit_if(response.middle_clicked(), Action::Close(Some(tab.id)));
        response.context_menu(|ui| tab_menu(ui, context, tab));
        response.on_hover_text(
            format!("{full_label}\n{}", tab.url.as_ref().map_or("", |url| url.host_str().unwrap_or_default()))
                .trim_end(),
        )
    }

    /// The favicon, or what matters more than it.
    fn badge(&mut self, ui: &Ui, tab: &TabView, center: Pos2) {
        let palette = palette(ui);
        let (icon, color) = match &tab.favicon {
            _ if tab.handover.is_some() => (Icon::Hand, palette.agent),
            _ if tab.prompt.as_ref().is_some_and(|(_, prompt)| !super::pickers::is_picker(prompt)) => {
                (Icon::MessageSquare, palette.accent)
            }
            _ if tab.crashed.is_some() || tab.failure.is_some() => (Icon::TriangleAlert, palette.warning),
            _ if tab.loading => return spinner(ui, center),
            Some(favicon) => {
                if !self.favicons.get(&tab.id).is_some_and(|(known, _)| Arc::ptr_eq(known, favicon)) {
                    let image = ColorImage::from_rgba_premultiplied(
                        [favicon.width as usize, favicon.height as usize],
                        &favicon.rgba,
                    );
                    let options = TextureOptions::LINEAR.with_mipmap_mode(Some(egui::TextureFilter::Linear));
                    self.favicons.insert(tab.id, (favicon.clone(), ui.load_texture("favicon", image, options)));
                }
                let whole = Rect::from_min_max(Pos2::ZERO, pos2(1.0, 1.0));
                ui.painter().image(
                    self.favicons[&tab.id].1.id(),
                    Rect::from_center_size(center, Vec2::splat(16.0)),
                    whole,
                    Color32::WHITE,
                );
                return;
            }
            None => (Icon::Globe, palette.weak),
        };
        paint_icon(ui, center, icon, 15.0, color);
    }

    fn list(&mut self, ui: &mut Ui, context: &mut FrameContext, just_opened: bool) {
        widgets::menu(ui, 420.0);
        let field = widgets::field(ui, &mut self.filter, tr("Search tabs"), false);
        if just_opened {
            self.filter.clear();
        }
        let entered = widgets::entered(&field);
        field.request_focus();
        ui.add_space(6.0);
        let (filter, view) = (self.filter.to_lowercase(), context.view);
        let height = widgets::menu_height(ui, 500.0) - 40.0;
        ScrollArea::vertical().max_height(height).min_scrolled_height(height).show(ui, |ui| {
            let rows = view.tabs.iter().map(|tab| {
                (tab, widgets::tab_label(tab), tab.url.as_ref().and_then(url::Url::host_str).unwrap_or_default())
            });
            for (place, (tab, label, host)) in
                rows.filter(|(_, label, host)| format!("{label} {host}").to_lowercase().contains(&filter)).enumerate()
            {
                let row = Row::new(if tab.owner_name.is_some() { Icon::Bot } else { Icon::Globe }, &label)
                    .detail(host)
                    .selected(tab.id == context.tab.id);
                if row.show(ui).clicked() || (entered && place == 0) {
                    context.emit(Action::Activate(tab.id));
                    ui.close();
                }
            }
        });
    }
}

/// Moves a dragged tab once the pointer is where the tab would then be, so that it does not jump back.
fn reorder(context: &mut FrameContext, tabs: &[Response]) {
    let Some((from, dragged)) = tabs.iter().enumerate().find(|(_, tab)| tab.dragged_by(egui::PointerButton::Primary))
    else {
        return;
    };
    let Some(pointer) = dragged.interact_pointer_pos() else { return };
    let to = tabs.iter().position(|tab| pointer.x < tab.rect.right()).unwrap_or(tabs.len() - 1);
    let stays_in_its_group = context.view.tabs[to].is_pinned == context.view.tabs[from].is_pinned;
    context.emit_if(to != from && stays_in_its_group, Action::Move(context.view.tabs[from].id, to));
}

fn tab_menu(ui: &mut Ui, context: &mut FrameContext, tab: &TabView) {
    widgets::menu(ui, 220.0);
    if let Some(url) = &tab.url {
        context
            .emit_if(Row::new(Icon::Copy, tr("Duplicate tab")).show(ui).clicked(), Action::OpenInNewTab(url.clone()));
    }
    let (icon, label) = if tab.is_pinned { (Icon::PinOff, tr("Unpin tab")) } else { (Icon::Pin, tr("Pin tab")) };
    if Row::new(icon, label).show(ui).clicked() {
        context.services.user.set_pinned(tab.id, !tab.is_pinned);
    }
    if context.view.tabs.len() > 1 && Row::new(Icon::AppWindow, tr("Move to a new window")).show(ui).clicked() {
        context.services.user.move_to_new_window(tab.id);
    }
    context.emit_if(Row::new(Icon::X, tr("Close tab")).show(ui).clicked(), Action::Close(Some(tab.id)));
    if Row::new(Icon::CopyX, tr("Close other tabs")).show(ui).clicked() {
        context
            .view
            .tabs
            .iter()
            .filter(|other| other.id != tab.id && !other.is_pinned)
            .for_each(|other| context.emit(Action::Close(Some(other.id))));
    }
    let reopen =
        ui.add_enabled_ui(context.view.can_reopen, |ui| Row::new(Icon::Undo2, tr("Reopen closed tab")).show(ui)).inner;
    context.emit_if(reopen.clicked(), Action::Reopen);
}

/// At ten frames a second, since a page can stay loading all day.
fn spinner(ui: &Ui, center: Pos2) {
    let start = ui.input(|input| input.time) as f32 * 5.0;
    let arc = (0..=14).map(|step| center + Vec2::angled(start + step as f32 * 0.32) * 6.0).collect();
    ui.painter().add(Shape::line(arc, Stroke::new(2.0, palette(ui).accent)));
    if ui.clip_rect().contains(center) {
        ui.request_repaint_after(Duration::from_millis(100));
    }
}
