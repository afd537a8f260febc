//! Asks for the vault's passphrase when the window opens, since the cookies and the model's key are behind it.

use eframe::egui::{Id, Ui};
use hermes_agent::vault::VaultError;
use lucide_icons::Icon;

use super::banners::banner;
use super::context::FrameContext;
use super::language::tr;
use super::theme::palette;
use super::widgets;

#[derive(Default)]
pub struct UnlockBar {
    passphrase: String,
    has_taken_focus: bool,
    is_dismissed: bool,
}

impl UnlockBar {
    pub fn show(&mut self, ui: &mut Ui, context: &FrameContext) {
        let text = match context.view.vault.contents.as_ref().and_then(|contents| contents.as_ref().err()) {
            _ if self.is_dismissed => return,
            Some(error) if matches!(**error, VaultError::NeedsPassphrase) => tr("Unlock the vault to stay signed in."),
            Some(error) if matches!(**error, VaultError::WrongPassphrase) => {
                tr("That passphrase does not open the vault.")
            }
            _ => return,
        };
        let (user, color) = (&context.services.user, palette(ui).accent);
        banner(ui, Id::unique("unlock"), Icon::Lock, color, text, |ui| {
            if ui.button(tr("Not now")).clicked() {
                self.is_dismissed = true;
                user.stay_locked();
            }
            let unlock = widgets::primary_button(ui, tr("Unlock"));
            let edit = widgets::text_field(&mut self.passphrase, tr("Passphrase")).password(true).desired_width(240.0);
            let field = ui.add(edit).accessible_name(tr("Vault passphrase"));
            if (unlock.clicked() || widgets::entered(&field)) && !self.passphrase.is_empty() {
                let passphrase = std::mem::take(&mut self.passphrase);
                user.use_vault(|vault| vault.unlock(Some(passphrase.into())));
                self.has_taken_focus = false;
            }
            if !ui.is_sizing_pass() && !std::mem::replace(&mut self.has_taken_focus, true) {
                field.request_focus();
            }
        });
    }
}
