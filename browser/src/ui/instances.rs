//! The small floating views of instances that a client has asked to be seen.

use std::collections::HashMap;

use eframe::egui::{self, Align2, Area, Id, Order, Rect, Ui, vec2};
use hermes_agent::user::TabView;
use lucide_icons::Icon;

use super::context::FrameContext;
use super::language::{tr, tr_with};
use super::page_view::Picture;
use super::theme::palette;
use super::widgets;

const SIZE: egui::Vec2 = vec2(320.0, 180.0);

#[derive(Default)]
pub struct InstanceViews(HashMap<String, Picture>);

impl InstanceViews {
    pub fn show(&mut self, ui: &Ui, context: &FrameContext, page: Rect) {
        self.0.retain(|id, _| context.view.instances.iter().any(|(shown, _)| shown == id));
        for (place, (id, tab)) in context.view.instances.iter().enumerate() {
            let corner = page.right_bottom() - vec2(16.0, 16.0) - vec2(36.0, 36.0) * place as f32;
            let frame = widgets::card(ui).inner_margin(6).shadow(ui.visuals().window_shadow);
            Area::new(Id::unique(("instance", id)))
                .order(Order::Middle)
                .pivot(Align2::RIGHT_BOTTOM)
                .default_pos(corner)
                .constrain_to(page)
                .show(ui.ctx(), |ui| frame.show(ui, |ui| self.one(ui, context, id, tab.as_ref())));
        }
    }

    fn one(&mut self, ui: &mut Ui, context: &FrameContext, id: &str, tab: Option<&TabView>) {
        let palette = palette(ui);
        ui.set_width(SIZE.x);
        ui.spacing_mut().item_spacing.y = 2.0;
        widgets::from_right(ui, |ui| {
            if widgets::tinted_icon_button(
                ui,
                Icon::X,
                &tr_with!("Close the instance {id}", id = id),
                26.0,
                palette.weak,
            )
            .clicked()
            {
                context.services.user.close_instance(id);
            }
            widgets::rest(ui, |ui| {
                ui.add_space(4.0);
                widgets::icon(ui, Icon::Bot, 15.0, palette.agent);
                let title = tab.map_or(tr("No page").to_owned(), |tab| {
                    tab.crashed.as_ref().map_or_else(|| tab.label(), |_| tr("Ended").to_owned())
                });
                ui.add(egui::Label::new(format!("{id} · {title}")).truncate());
            });
        });
        let (_, area) = ui.allocate_space(SIZE);
        ui.painter().rect_filled(area, 6, palette.field);
        if let Some(frame) = tab.and_then(|tab| tab.surface.frame.as_ref()) {
            let size = vec2(frame.width as f32, frame.height as f32);
            let texture = self.0.entry(id.to_owned()).or_default().texture(ui, frame, egui::TextureOptions::LINEAR);
            egui::Image::new((texture, size))
                .corner_radius(6)
                .paint_at(ui, Rect::from_center_size(area.center(), size * (SIZE / size).min_elem()));
        }
    }
}
