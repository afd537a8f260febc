//! The saved logins, and the unlocking of the vault.

use eframe::egui::{self, Id, Rect, RichText, ScrollArea, Ui};
use hermes_agent::vault;
use hermes_agent::vault::{Login, VaultError};
use lucide_icons::Icon;

use super::{Screen, empty_state, header};
use crate::ui::context::FrameContext;
use crate::ui::file_chooser::{Chosen, FileChooser};
use crate::ui::language::{tr, tr_with};
use crate::ui::theme::palette;
use crate::ui::widgets;

const ROW: f32 = 48.0;

#[derive(Default)]
pub struct Passwords {
    has_looked: bool,
    query: String,
    passphrases: [String; 2],
    revealed: Option<Login>,
    question: Option<Question>,
}

enum Question {
    Edit(Box<Draft>),
    Remove(Login),
    Import(FileChooser),
}

#[derive(Default)]
struct Draft {
    replaces: Option<Login>,
    site: String,
    username: String,
    password: String,
    totp: String,
    problem: String,
}

impl Passwords {
    pub fn is_asking(&self) -> bool {
        self.question.is_some()
    }

    pub fn show(&mut self, ui: &mut Ui, context: &mut FrameContext) {
        if !std::mem::replace(&mut self.has_looked, true) {
            context.services.user.use_vault(|_| Ok(()));
        }
        let vault = &context.view.vault;
        header(ui, Screen::Passwords, |ui| {
            if matches!(vault.contents, Some(Ok(_))) {
                if widgets::primary_button(ui, tr("Add…")).clicked() {
                    self.question = Some(Question::Edit(Box::default()));
                }
                if ui.button(tr("Import…")).clicked() {
                    self.question = Some(Question::Import(FileChooser::default()));
                }
            }
        });
        match &vault.contents {
            None => empty_state(ui, Icon::Lock, tr("Opening the vault…")),
            Some(Err(error)) => {
                widgets::card(ui).show(ui, |ui| self.unlock(ui, context, error));
            }
            Some(Ok(contents)) => self.list(ui, &contents.logins),
        }
    }

    fn unlock(&mut self, ui: &mut Ui, context: &FrameContext, error: &VaultError) {
        ui.set_width(ui.available_width());
        let is_new = matches!(error, VaultError::NoKeychain);
        widgets::title(ui, if is_new { tr("Choose a passphrase") } else { tr("The vault is locked") });
        match error {
            VaultError::NoKeychain => ui.weak(tr(
                "This machine has no keychain, so a passphrase will protect your logins. It cannot be recovered.",
            )),
            VaultError::NeedsPassphrase => ui.weak(tr("Enter its passphrase.")),
            VaultError::WrongPassphrase => {
                ui.colored_label(palette(ui).danger, tr("That passphrase does not open it."))
            }
            error => ui.weak(error.to_string()),
        };
        let names = [tr("Passphrase"), tr("The same once more")]
            .into_iter()
            .take(usize::from(error.wants_passphrase()) + usize::from(is_new));
        let fields: Vec<_> =
            names.zip(&mut self.passphrases).map(|(name, text)| widgets::field(ui, text, name, true)).collect();
        let entered = fields.iter().any(widgets::entered);
        fields.iter().take(1).for_each(widgets::focus_if_free);
        let [first, second] = &self.passphrases;
        let is_ready = fields.is_empty() || (!first.is_empty() && (!is_new || first == second));
        let button = widgets::from_right(ui, |ui| {
            ui.add_enabled_ui(is_ready, |ui| {
                widgets::primary_button(ui, if is_new { tr("Make the vault") } else { tr("Unlock") })
            })
            .inner
        });
        if is_ready && (button.clicked() || entered) {
            let [passphrase, _] = std::mem::take(&mut self.passphrases);
            context.services.user.use_vault(|vault| vault.unlock(Some(passphrase.into())));
        }
    }

    fn list(&mut self, ui: &mut Ui, logins: &[Login]) {
        let field = widgets::field(ui, &mut self.query, tr("Search passwords"), false);
        if self.is_asking() {
            field.surrender_focus()
        } else {
            widgets::focus_if_free(&field)
        }
        let query = self.query.to_lowercase();
        let shown: Vec<_> = logins
            .iter()
            .filter(|login| login.site.as_str().contains(&query) || login.username.to_lowercase().contains(&query))
            .collect();
        if shown.is_empty() {
            empty_state(
                ui,
                Icon::KeyRound,
                if logins.is_empty() {
                    tr("Sign in to a site and save its login, or import another manager's.")
                } else {
                    tr("Nothing matches.")
                },
            );
        }
        ui.spacing_mut().item_spacing = egui::vec2(4.0, 0.0);
        ui.add_space(4.0);
        ScrollArea::vertical().auto_shrink(false).show_rows(ui, ROW, shown.len(), |ui, rows| {
            for login in &shown[rows] {
                ui.allocate_ui_with_layout(
                    egui::vec2(ui.available_width(), ROW),
                    egui::Layout::right_to_left(egui::Align::Center),
                    |ui| self.row(ui, login),
                );
            }
        });
    }

    fn row(&mut self, ui: &mut Ui, login: &Login) {
        ui.set_min_height(ROW);
        let (palette, is_revealed) = (palette(ui), self.revealed.as_ref() == Some(login));
        let mut button = |icon, verb: &str| {
            widgets::tinted_icon_button(
                ui,
                icon,
                &tr_with!("{verb} {username} on {site}", verb = verb, username = login.username, site = login.site),
                28.0,
                palette.weak,
            )
            .clicked()
        };
        if button(Icon::Trash2, tr("Remove")) {
            self.question = Some(Question::Remove(login.clone()));
        }
        if button(Icon::Pencil, tr("Edit")) {
            let totp = login.totp.as_ref().map(|seed| seed.as_secret().expose().to_owned()).unwrap_or_default();
            let draft = Draft {
                replaces: Some(login.clone()),
                site: login.site.to_string(),
                username: login.username.clone(),
                password: login.password.expose().to_owned(),
                totp,
                problem: String::new(),
            };
            self.question = Some(Question::Edit(Box::new(draft)));
        }
        if if is_revealed {
            button(Icon::EyeOff, tr("Hide the password of"))
        } else {
            button(Icon::Eye, tr("Show the password of"))
        } {
            self.revealed = (!is_revealed).then(|| login.clone());
        }
        ui.add(
            egui::Label::new(RichText::new(if is_revealed { login.password.expose() } else { "••••••••" }).monospace())
                .selectable(is_revealed),
        );
        widgets::rest(ui, |ui| {
            ui.add_space(10.0);
            widgets::icon(ui, Icon::KeyRound, 16.0, palette.weak);
            let area = ui.available_rect_before_wrap().shrink2(egui::vec2(10.0, 7.0));
            let (above, below) = area.split_top_bottom_at_fraction(0.5);
            let codes = if login.totp.is_some() { tr(" · one-time codes") } else { "" };
            widgets::paint_line(ui, above, login.site.as_str(), widgets::body(), palette.text);
            widgets::paint_line(
                ui,
                below,
                &format!("{}{codes}", login.username),
                egui::FontId::proportional(12.0),
                palette.weak,
            );
        });
    }

    pub fn ask(&mut self, ui: &Ui, context: &mut FrameContext, area: Rect) {
        let (Some(question), user) = (&mut self.question, &context.services.user) else { return };
        let is_answered = widgets::sheet(ui, Id::unique("passwords question"), area, |ui| match question {
            Question::Edit(draft) => draft.show(ui, context),
            Question::Remove(login) => {
                widgets::title(ui, tr("Remove this login?"));
                ui.label(tr_with!(
                    "{username} on {site}. This cannot be undone.",
                    username = login.username,
                    site = login.site
                ));
                let (remove, cancel) = widgets::from_right(ui, |ui| {
                    (widgets::primary_button(ui, tr("Remove")).clicked(), ui.button(tr("Cancel")).clicked())
                });
                if let Some(login) = remove.then(|| login.clone()) {
                    user.use_vault(move |vault| {
                        vault.change(|contents| contents.logins.retain(|saved| *saved != login))
                    });
                }
                remove || cancel
            }
            Question::Import(chooser) => {
                widgets::title(ui, tr("Import passwords"));
                ui.label(tr(
                    "Choose the CSV file that Chrome, Firefox, Safari, Bitwarden, 1Password or KeePassXC exports.",
                ));
                let chosen = chooser.show(ui, false, &["csv".to_owned()]);
                if let Some(Chosen::Files(files)) = &chosen {
                    for file in files {
                        import(context, file);
                    }
                }
                chosen.is_some()
            }
        });
        if is_answered {
            self.question = None;
            ui.request_repaint();
        }
    }
}

impl Draft {
    /// Gives whether it is done with.
    fn show(&mut self, ui: &mut Ui, context: &FrameContext) -> bool {
        widgets::title(ui, if self.replaces.is_some() { tr("Edit the login") } else { tr("Add a login") });
        let fields = [
            (&mut self.site, tr("Site, such as example.com"), false),
            (&mut self.username, tr("User name"), false),
            (&mut self.password, tr("Password"), true),
            (&mut self.totp, tr("One-time-code key, if it has one"), true),
        ];
        let fields = fields.map(|(text, name, is_secret)| widgets::field(ui, text, name, is_secret));
        let entered = fields.iter().any(widgets::entered);
        widgets::focus_if_free(&fields[0]);
        if !self.problem.is_empty() {
            ui.colored_label(palette(ui).danger, &self.problem);
        }
        let (save, cancel) = widgets::from_right(ui, |ui| {
            (widgets::primary_button(ui, tr("Save")).clicked(), ui.button(tr("Cancel")).clicked())
        });
        match (save || entered).then(|| self.login(context.view.vault.logins())) {
            Some(Ok(login)) => {
                let replaced = self.replaces.take();
                context.services.user.use_vault(move |vault| {
                    vault.change(|contents| {
                        contents.logins.retain(|saved| Some(saved) != replaced.as_ref());
                        contents.save(login);
                    })
                });
                return true;
            }
            Some(Err(problem)) => self.problem = problem,
            None => {}
        }
        cancel
    }

    fn login(&self, saved: &[Login]) -> Result<Login, String> {
        let site = self.site.parse().map_err(|problem: String| tr_with!("The site {problem}.", problem = problem))?;
        let totp = Some(self.totp.trim())
            .filter(|seed| !seed.is_empty())
            .map(str::parse)
            .transpose()
            .map_err(|problem: &str| tr_with!("The key {problem}.", problem = problem))?;
        if saved
            .iter()
            .any(|saved| saved.is_account(&site, self.username.trim()) && Some(saved) != self.replaces.as_ref())
        {
            return Err(tr("That account is saved already. Edit it in the list.").to_owned());
        }
        let password =
            Some(self.password.as_str()).filter(|password| !password.is_empty()).ok_or(tr("The password is empty."))?;
        Ok(Login { site, username: self.username.trim().to_owned(), password: password.into(), totp })
    }
}

fn import(context: &FrameContext, file: &std::path::Path) {
    const MAX_REASONS: usize = 6;
    let user = context.services.user.clone();
    match std::fs::read(file).map_err(|error| error.to_string()).and_then(|bytes| vault::read_export(&bytes)) {
        Ok(import) => context.services.user.use_vault(move |vault| {
            let done = vault.change(|contents| import.apply(contents, false))?;
            let reasons: String =
                done.skipped.iter().take(MAX_REASONS).map(|line| tr_with!("\nSkipped {line}.", line = line)).collect();
            let more = if done.skipped.len() > MAX_REASONS {
                tr("\n`hermes-browser vault import` lists the other rows that were skipped.")
            } else {
                ""
            };
            user.announce(tr_with!(
                "Logins imported: {logins}. The file is not encrypted, so delete it. {encoding}{reasons}{more}",
                logins = done.logins.len(),
                encoding = done.encoding.unwrap_or_default(),
                reasons = reasons,
                more = more
            ));
            Ok(())
        }),
        Err(problem) => user.announce(tr_with!(
            "Nothing was imported from {file}: {problem}.",
            file = file.display(),
            problem = problem
        )),
    }
}
