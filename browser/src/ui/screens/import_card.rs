//! Offers a new user the cookies, bookmarks and history of their other browser.

use eframe::egui::Ui;
use hermes_agent::import::{FoundProfile, ImportRequest, Part, find_profiles};
use lucide_icons::Icon;

use crate::ui::action::Action;
use crate::ui::context::FrameContext;
use crate::ui::language::{tr, tr_with};
use crate::ui::widgets::{self, Row};

const WIDTH: f32 = 520.0;

#[derive(Default)]
pub struct ImportCard {
    profiles: Option<Vec<FoundProfile>>,
}

impl ImportCard {
    pub fn show(&mut self, ui: &mut Ui, context: &mut FrameContext) {
        if context.services.settings.offer_import == Some(false) {
            return;
        }
        let profiles = self.profiles.get_or_insert_with(find_profiles);
        if profiles.is_empty() {
            return;
        }
        let is_answered =
            widgets::column(ui, WIDTH, |ui| widgets::card(ui).show(ui, |ui| offer(ui, context, profiles)));
        ui.add_space(24.0);
        if is_answered.inner {
            context.services.settings.offer_import = context.store("offer_import", Some(false));
        }
    }
}

/// Gives whether the user has answered.
fn offer(ui: &mut Ui, context: &mut FrameContext, profiles: &[FoundProfile]) -> bool {
    widgets::title(ui, tr("Bring your logins"));
    ui.weak(tr(
        "Copy cookies, bookmarks and history from another browser. Agents can then use the sites that you are signed \
         in to there.",
    ));
    for FoundProfile { browser, folder } in profiles {
        let name = folder.file_name().unwrap_or_default().to_string_lossy();
        if Row::new(Icon::Download, &tr_with!("Import from {browser}", browser = browser))
            .detail(&name)
            .show(ui)
            .clicked()
        {
            context.services.user.import(ImportRequest { folder: folder.clone(), parts: Part::ALL.to_vec() });
            context.emit(Action::Toast(tr("Importing…").to_owned()));
            return true;
        }
    }
    widgets::from_right(ui, |ui| ui.button(tr("No, thanks")).clicked())
}
