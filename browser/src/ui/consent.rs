//! The questions that the browser itself asks: whether an agent may act, and whether to save a login.

use std::time::{Duration, Instant};

use eframe::egui::{self, Align2, Area, Id, Order, Rect, RichText, ScrollArea, Ui, vec2};
use hermes_agent::policy::{Consent, Question};
use lucide_icons::Icon;

use super::action::{Action, Screen};
use super::context::FrameContext;
use super::language::{tr, tr_with};
use super::theme::palette;
use super::widgets;

/// A question that appears under a click meant for something else must not be answered by it.
const ANSWER_DELAY: Duration = Duration::from_millis(500);

#[derive(Default)]
pub struct Consents {
    /// The question shown, and since when.
    shown: Option<(u64, Instant)>,
}

impl Consents {
    pub fn show(&mut self, ui: &Ui, context: &mut FrameContext, page: Rect) {
        if let Some(open) = context.view.questions.first() {
            anchored_card(ui, page, |ui| self.ask(ui, context, open.number, &open.question));
        } else if context.view.vault.offer.is_some() && !context.services.is_private {
            anchored_card(ui, page, |ui| offer(ui, context));
        }
    }

    pub fn ask(&mut self, ui: &mut Ui, context: &FrameContext, number: u64, question: &Question) {
        self.shown.take_if(|(shown, _)| *shown != number);
        let wait = ANSWER_DELAY.saturating_sub(self.shown.get_or_insert((number, Instant::now())).1.elapsed());
        if !wait.is_zero() {
            ui.request_repaint_after(wait);
        }
        heading(
            ui,
            Icon::ShieldQuestionMark,
            palette(ui).agent,
            &tr_with!("{client} asks to", client = question.client),
        );
        ScrollArea::vertical()
            .id_salt("request")
            .max_height(200.0)
            .min_scrolled_height(200.0)
            .show(ui, |ui| ui.label(&question.what));
        if let Some(origin) = &question.origin {
            ui.label(RichText::new(tr_with!("on {origin}", origin = origin)).font(super::fonts::strong(13.5)));
        }
        let consent = ui.add_enabled_ui(wait.is_zero(), |ui| {
            let (once, no) = widgets::from_right(ui, |ui| {
                (widgets::primary_button(ui, tr("Allow once")).clicked(), ui.button(tr("Deny")).clicked())
            });
            let for_site = question.kind.as_ref().is_some_and(|kind| {
                ui.link(
                    RichText::new(tr_with!("Allow {kind} on this site until the browser closes", kind = kind))
                        .small()
                        .color(palette(ui).accent),
                )
                .clicked()
            });
            [(once, Consent::Once), (no, Consent::No), (for_site, Consent::ForSite)]
                .into_iter()
                .find(|(clicked, _)| *clicked)
        });
        if let Some((_, consent)) = consent.inner {
            context.services.user.consent(number, consent);
        }
    }
}

fn offer(ui: &mut Ui, context: &mut FrameContext) {
    let Some((login, replaces)) = &context.view.vault.offer else { return };
    heading(
        ui,
        Icon::KeyRound,
        palette(ui).accent,
        if *replaces { tr("Update the saved password?") } else { tr("Save this login?") },
    );
    ui.label(tr_with!(
        "{username} on {site}",
        username = if login.username.is_empty() { tr("A password") } else { &login.username },
        site = login.site
    ));
    ui.weak(tr("Agents can then sign in with it, and never see it."));
    let is_open = matches!(context.view.vault.contents, Some(Ok(_)));
    let (yes, no) = widgets::from_right(ui, |ui| {
        (
            widgets::primary_button(ui, if is_open { tr("Save") } else { tr("Unlock the vault") }).clicked(),
            ui.button(tr("Not now")).clicked(),
        )
    });
    if yes && !is_open {
        context.emit(Action::Show(Screen::Passwords));
    } else if yes || no {
        context.services.user.answer_offer(yes);
    }
}

fn heading(ui: &mut Ui, icon: Icon, color: egui::Color32, text: &str) {
    ui.horizontal(|ui| {
        widgets::icon(ui, icon, 18.0, color);
        widgets::title(ui, text);
    });
}

/// It reaches up into the toolbar, where no page can draw a copy of it.
fn anchored_card(ui: &Ui, page: Rect, contents: impl FnOnce(&mut Ui)) {
    let frame = widgets::card(ui).shadow(ui.visuals().window_shadow);
    Area::new(Id::unique("consent"))
        .order(Order::Foreground)
        .pivot(Align2::RIGHT_TOP)
        .fixed_pos(page.right_top() + vec2(-12.0, -5.0))
        .fade_in(false)
        .show(ui.ctx(), |ui| {
            frame.show(ui, |ui| {
                ui.set_width(360.0);
                contents(ui);
            })
        });
}
