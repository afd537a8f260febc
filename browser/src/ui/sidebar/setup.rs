//! The card on which a model is chosen and tried out.

use eframe::egui::{self, RichText, ScrollArea, Ui};
use hermes_agent::assistant::{ModelChoice, Pending};
use hermes_agent::base::secret::Secret;
use hermes_agent::storage::Provider;

use crate::ui::context::FrameContext;
use crate::ui::language::{tr, tr_with};
use crate::ui::theme::palette;
use crate::ui::widgets::{self, Row};

#[derive(Default)]
pub struct Setup {
    choice: ModelChoice,
    key: String,
    /// What is being tried, which is what is kept if it answers.
    trying: Option<(ModelChoice, Pending<()>)>,
    listing: Option<Pending<Vec<String>>>,
    /// The names that the server has listed.
    models: Vec<String>,
    problem: String,
}

impl Setup {
    pub fn new(choice: ModelChoice) -> Self {
        Self { choice, ..Self::default() }
    }

    /// Gives whether the user is done with it.
    pub fn show(&mut self, ui: &mut Ui, context: &mut FrameContext, can_cancel: bool) -> bool {
        if let Some(listed) = self.listing.as_ref().and_then(Pending::take) {
            self.listing = None;
            (self.models, self.problem) =
                listed.map_or_else(|problem| (Vec::new(), problem), |names| (names, String::new()));
        }
        let outcome = self.trying.as_ref().and_then(|(_, test)| test.take());
        match outcome.and_then(|outcome| Some((outcome, self.trying.take()?.0))) {
            Some((Ok(()), choice)) => {
                keep(context, choice);
                ui.request_repaint();
                return true;
            }
            Some((Err(problem), _)) => self.problem = problem,
            None => {}
        }
        widgets::card(ui).show(ui, |ui| self.form(ui, context, can_cancel)).inner
    }

    fn typed_key(&self) -> Option<Secret> {
        Some(self.key.trim()).filter(|key| !key.is_empty()).map(Into::into)
    }

    /// The listed names that hold what has been typed.
    fn model_list(&mut self, ui: &mut Ui) {
        if self.models.is_empty() {
            return;
        }
        let typed = self.choice.name.trim().to_lowercase();
        let is_chosen = self.models.contains(&self.choice.name);
        let names = self.models.iter().filter(|name| is_chosen || name.to_lowercase().contains(&typed));
        let list = ScrollArea::vertical().id_salt("models").max_height(180.0).auto_shrink([false, true]);
        list.show(ui, |ui| {
            ui.spacing_mut().item_spacing.y = 0.0;
            for name in names {
                if Row::new(None, name).selected(*name == self.choice.name).show(ui).clicked() {
                    self.choice.name.clone_from(name);
                }
            }
        });
    }

    fn form(&mut self, ui: &mut Ui, context: &FrameContext, can_cancel: bool) -> bool {
        widgets::title(ui, tr("Choose a model"));
        ui.weak(tr(
            "The agent sends it your requests and the pages that it reads. The rest of the browser needs none.",
        ));
        ui.horizontal_wrapped(|ui| {
            ui.spacing_mut().item_spacing = egui::vec2(6.0, 6.0);
            for provider in Provider::ALL {
                if ui
                    .add(
                        egui::Button::new(provider.label())
                            .selected(self.choice.provider == provider)
                            .wrap_mode(egui::TextWrapMode::Extend),
                    )
                    .clicked()
                {
                    *self = Self::new(ModelChoice { provider, ..ModelChoice::default() });
                }
            }
        });
        let provider = self.choice.provider;
        let mut fields = vec![widgets::field(ui, &mut self.choice.name, tr("Model name"), false)];
        self.model_list(ui);
        if !provider.needs_key() || !self.choice.base_url.is_empty() {
            let name = tr_with!(
                "Address, such as {usual_url}",
                usual_url = provider.usual_url().unwrap_or("http://localhost:8080/v1")
            );
            fields.push(widgets::field(ui, &mut self.choice.base_url, &name, false));
        }
        if provider != Provider::Ollama {
            fields.push(widgets::field(
                ui,
                &mut self.key,
                if provider.needs_key() { tr("API key") } else { tr("API key, if it needs one") },
                true,
            ));
            ui.label(
                RichText::new(tr("The key is kept in the vault. Leave it empty to use the one there.")).small().weak(),
            );
        }
        if !self.problem.is_empty() {
            ui.colored_label(palette(ui).danger, &self.problem);
        }
        widgets::from_right(ui, |ui| {
            let (is_idle, setup) = (self.trying.is_none(), context.services.sidebar.setup());
            let test = ui
                .add_enabled_ui(is_idle, |ui| {
                    widgets::primary_button(ui, if is_idle { tr("Test and save") } else { tr("Testing…") })
                })
                .inner;
            if is_idle && (test.clicked() || fields.iter().any(widgets::entered)) {
                let test = setup.try_model(self.choice.clone(), self.typed_key(), context.services.settings.clone());
                self.trying = Some((self.choice.clone(), test));
                self.problem = String::new();
            }
            if ui.add_enabled(self.listing.is_none(), egui::Button::new(tr("List models"))).clicked() {
                self.listing = Some(setup.list_models(self.choice.clone(), self.typed_key()));
            }
            can_cancel && ui.button(tr("Cancel")).clicked()
        })
    }
}

fn keep(context: &mut FrameContext, ModelChoice { provider, name, base_url }: ModelChoice) {
    context.services.settings.model_provider = context.store("model_provider", Some(provider));
    context.services.settings.model = context.store("model", Some(name.trim().to_owned()));
    context.services.settings.model_base_url =
        context.store("model_base_url", Some(base_url.trim().to_owned()).filter(|url| !url.is_empty()));
}
