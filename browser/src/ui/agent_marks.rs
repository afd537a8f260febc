//! Shows an agent at work. It is drawn by the window, so the page can neither see nor fake it, and
//! it is in no screenshot.

use eframe::egui::{Color32, FontId, Id, Rect, Shape, Stroke, StrokeKind, Ui, pos2, vec2};
use hermes_agent::user::TabView;

use super::placement::Placement;
use super::theme::palette;

/// In seconds after an action: when the pointer has moved, when its halo has grown, and when both are hidden.
const MOVE_TIME: f32 = 0.12;
const PULSE_TIME: f32 = 0.6;
const LINGER_TIME: f32 = 2.5;

pub fn show(ui: &Ui, tab: &TabView, placement: Placement) {
    let (palette, painter) = (palette(ui), ui.painter().with_clip_rect(placement.area));
    if tab.owner_name.is_some() {
        painter.rect_stroke(placement.area, 0, Stroke::new(2.0, palette.agent.gamma_multiply(0.8)), StrokeKind::Inside);
    }
    let Some(pointer) = tab.surface.pointer else { return };
    let age = pointer.when.elapsed().as_secs_f32();
    if age >= LINGER_TIME {
        return;
    }
    let target = placement.to_window(pointer.at);
    let glide =
        |axis: &str, to: f32| ui.animate_value_with_time(Id::unique(("agent pointer", tab.id, axis)), to, MOVE_TIME);
    let tip = pos2(glide("x", target.x), glide("y", target.y));

    let swell = (age / PULSE_TIME).min(1.0);
    painter.circle_filled(target, 16.0, palette.agent.gamma_multiply(0.22));
    painter.circle_stroke(target, 16.0 + 16.0 * swell, Stroke::new(2.0, palette.agent.gamma_multiply(1.0 - swell)));
    let arrow = [vec2(0.0, 0.0), vec2(15.0, 8.0), vec2(9.5, 11.5), vec2(5.0, 16.5)].map(|corner| tip + corner);
    painter.add(Shape::convex_polygon(arrow.into(), palette.agent, Stroke::new(1.5, Color32::WHITE)));
    if let Some(owner_name) = &tab.owner_name {
        let name = painter.layout_no_wrap(owner_name.clone(), FontId::proportional(11.5), palette.on_accent);
        let tag = Rect::from_min_size(tip + vec2(14.0, 16.0), name.size() + vec2(14.0, 6.0));
        painter.rect_filled(tag, 9, palette.agent);
        painter.galley(tag.min + vec2(7.0, 3.0), name, palette.on_accent);
    }
    ui.request_repaint_after_secs(if age < PULSE_TIME { 0.03 } else { LINGER_TIME - age });
}
