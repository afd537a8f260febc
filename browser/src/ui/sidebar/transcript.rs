//! The chat: requests, replies, each step as a card, and the plan.

use eframe::egui::{self, Align, FontId, Frame, Layout, Margin, RichText, ScrollArea, Sense, Ui, vec2};
use hermes_agent::assistant::{ChatEntry, PlanItem, PlanStatus, Step};
use lucide_icons::Icon;

use super::composer::Composer;
use super::markdown;
use crate::ui::action::Action;
use crate::ui::context::FrameContext;
use crate::ui::language::tr;
use crate::ui::theme::{RADIUS, palette};
use crate::ui::widgets::{self, Row};

const EXAMPLES: [&str; 3] = ["Summarise this page", "Compare the prices on this page", "Search Naver for cat photos"];

pub fn show(ui: &mut Ui, context: &mut FrameContext, composer: &mut Composer) {
    let (palette, sidebar) = (palette(ui), context.services.sidebar.clone());
    let (is_working, shared) = (sidebar.is_working(), sidebar.chat());
    let chat = shared.lock();
    ui.set_width(ui.available_width());
    if chat.entries.is_empty() {
        return welcome(ui, composer);
    }
    let (mut is_first_open, mut retries) = (true, false);
    for (at, entry) in chat.entries.iter().enumerate() {
        match entry {
            ChatEntry::Request { text, .. } => request(ui, text),
            ChatEntry::Reply { text, steps, .. } => {
                if !text.trim().is_empty()
                    && let Some(link) = ui.push_id(at, |ui| markdown::show(ui, text)).inner
                {
                    context.emit(Action::OpenInNewTab(link));
                }
                let is_last = at + 1 == chat.entries.len();
                if steps.is_empty() && !(is_working && is_last) {
                    retries |= ui.push_id(("buttons", at), |ui| answer_buttons(ui, context, text, is_last)).inner;
                }
                for (place, step) in steps.iter().enumerate().filter(|(_, step)| step.tool != "update_plan") {
                    let is_running = step.outcome.is_none() && std::mem::take(&mut is_first_open);
                    ui.push_id((at, place), |ui| card(ui, step, is_running));
                }
            }
            ChatEntry::Notice { text, is_failure } => {
                drop(ui.label(RichText::new(text).size(12.5).color(if *is_failure {
                    palette.danger
                } else {
                    palette.weak
                })))
            }
        }
    }
    chat.unread.iter().for_each(|text| request(ui, text));
    if is_working && is_first_open {
        ui.label(RichText::new(tr("Thinking…")).size(12.5).color(palette.agent));
    }
    if !is_working && matches!(chat.entries.last(), Some(ChatEntry::Notice { is_failure: true, .. })) {
        retries |= widgets::chip(ui, Icon::RotateCcw, tr("Retry"), tr("Retry"), palette.accent).clicked();
    }
    drop(chat);
    if retries {
        sidebar.retry(context.services.settings.clone());
    }
}

fn request(ui: &mut Ui, text: &str) {
    let palette = palette(ui);
    ui.add_space(4.0);
    let bubble =
        Frame::new().fill(palette.accent.gamma_multiply(0.14)).corner_radius(12).inner_margin(Margin::symmetric(12, 8));
    let words = ui.painter().layout(text.to_owned(), widgets::body(), palette.text, ui.available_width() - 64.0);
    ui.with_layout(Layout::top_down(Align::Max), |ui| {
        bubble.show(ui, |ui| ui.add(egui::Label::new(words).selectable(true)))
    });
}

/// Gives whether Retry was clicked.
fn answer_buttons(ui: &mut Ui, context: &mut FrameContext, text: &str, can_retry: bool) -> bool {
    if text.trim().is_empty() {
        return false;
    }
    let color = palette(ui).weak;
    let buttons = ui.horizontal(|ui| {
        ui.spacing_mut().item_spacing.x = 0.0;
        let mut button = |icon, label| widgets::tinted_icon_button(ui, icon, label, 26.0, color).clicked();
        (button(Icon::Copy, tr("Copy")), can_retry && button(Icon::RotateCcw, tr("Retry")))
    });
    let (copies, retries) = buttons.inner;
    if copies {
        ui.ctx().copy_text(text.to_owned());
        context.emit(Action::Toast(tr("Copied").to_owned()));
    }
    retries
}

fn welcome(ui: &mut Ui, composer: &mut Composer) {
    ui.add_space(24.0);
    widgets::title(ui, tr("What should it do?"));
    ui.weak(tr("It works in your tabs while you watch, and asks before it pays, deletes or sends."));
    ui.add_space(4.0);
    ui.spacing_mut().item_spacing.y = 2.0;
    for example in EXAMPLES.map(tr) {
        if Row::new(Icon::CornerDownRight, example).show(ui).clicked() {
            composer.text = example.to_owned();
            composer.wants_focus = true;
        }
    }
}

fn card(ui: &mut Ui, step: &Step, is_running: bool) {
    let (palette, id) = (palette(ui), ui.scope_id().with("open"));
    let mut is_open = ui.data(|data| data.get_temp(id).unwrap_or(false));
    let (icon, color) = match &step.outcome {
        Some(outcome) if outcome.is_error => (Icon::CircleAlert, palette.danger),
        Some(_) => (Icon::Check, palette.weak),
        None if is_running => (Icon::CircleDot, palette.agent),
        None => (Icon::Circle, palette.line),
    };
    widgets::card(ui).inner_margin(0).corner_radius(RADIUS).show(ui, |ui| {
        ui.spacing_mut().item_spacing.y = 0.0;
        let head = ui.allocate_response(vec2(ui.available_width(), 30.0), Sense::click());
        widgets::style_button(ui, &head, &format!("{} {}", step.verb(), step.subject()), RADIUS);
        is_open ^= head.clicked();
        let line = head.rect.shrink2(vec2(32.0, 0.0));
        widgets::paint_icon(ui, head.rect.left_center() + vec2(16.0, 0.0), icon, 14.0, color);
        let taken = widgets::paint_line(ui, line, &step.verb(), FontId::proportional(12.5), palette.text);
        widgets::paint_line(
            ui,
            line.with_min_x(line.left() + taken + 8.0),
            &step.subject(),
            FontId::proportional(12.5),
            palette.weak,
        );
        widgets::paint_icon(
            ui,
            head.rect.right_center() - vec2(16.0, 0.0),
            if is_open { Icon::ChevronDown } else { Icon::ChevronRight },
            14.0,
            palette.weak,
        );
        if is_open {
            // The fence is for the model.
            let lines = step
                .outcome
                .as_ref()
                .map_or(tr("It has not ended yet."), |outcome| &outcome.text)
                .lines()
                .filter(|line| !line.starts_with("<page-") && !line.starts_with("</page-"));
            let result = egui::Label::new(RichText::new(lines.collect::<Vec<_>>().join("\n")).monospace().size(11.5))
                .selectable(true);
            Frame::new().inner_margin(10).show(ui, |ui| {
                ScrollArea::vertical()
                    .max_height(240.0)
                    .min_scrolled_height(240.0)
                    .auto_shrink([false, true])
                    .show(ui, |ui| ui.add(result))
            });
        }
    });
    ui.data_mut(|data| data.insert_temp(id, is_open));
}

pub fn plan(ui: &mut Ui, plan: &[PlanItem]) {
    if plan.is_empty() {
        return;
    }
    let palette = palette(ui);
    widgets::card(ui).inner_margin(10).show(ui, |ui| {
        ui.spacing_mut().item_spacing.y = 5.0;
        ui.spacing_mut().interact_size.y = 16.0;
        ScrollArea::vertical()
            .id_salt("plan")
            .max_height(140.0)
            .min_scrolled_height(140.0)
            .auto_shrink([false, true])
            .show(ui, |ui| {
                for item in plan {
                    let (icon, mark, words, state) = match item.status {
                        PlanStatus::Done => (Icon::CircleCheck, palette.weak, palette.weak, tr("Done")),
                        PlanStatus::Active => (Icon::CircleDot, palette.agent, palette.text, tr("Now")),
                        PlanStatus::Pending => (Icon::Circle, palette.weak, palette.text, tr("To do")),
                    };
                    ui.horizontal_top(|ui| {
                        widgets::icon(ui, icon, 15.0, mark);
                        ui.add(egui::Label::new(RichText::new(&item.step).size(12.5).color(words)).wrap())
                            .accessible_name(format!("{state}: {}", item.step));
                    });
                }
            });
    });
}
