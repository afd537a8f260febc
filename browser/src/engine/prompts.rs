//! Keeps Servo's requests for a dialog or a picker until the answer comes over the seam.

use hermes_agent::engine::{Anchor, Answer, Choice, Dialog, DialogKind, Event, Prompt, PromptId};
use servo::{
    AuthenticationRequest, ContextMenuItem, DeviceIntRect, EmbedderControl, EmbedderControlId, PermissionRequest,
    RgbColor, SelectElement, SelectElementOption, SelectElementOptionOrOptgroup, SimpleDialog,
};

use super::tab::Tab;
use super::worker::Shared;
use crate::relay::{Purpose, Ticket};

/// Dropping one gives Servo its default answer, which is no.
pub struct OpenPrompt {
    id: PromptId,
    request: Asked,
}

enum Asked {
    Control(EmbedderControl),
    SignIn(AuthenticationRequest),
    Permission(PermissionRequest),
}

impl Tab {
    pub fn show_control(&mut self, shared: &Shared, control: EmbedderControl) {
        let prompt = match &control {
            EmbedderControl::SimpleDialog(dialog) => {
                let (kind, suggestion) = match dialog {
                    SimpleDialog::Alert(_) => (DialogKind::Alert, ""),
                    SimpleDialog::Confirm(_) => (DialogKind::Confirm, ""),
                    SimpleDialog::Prompt(prompt) => (DialogKind::Prompt, prompt.current_value()),
                };
                Prompt::Dialog(Dialog { kind, message: dialog.message().to_owned(), suggestion: suggestion.to_owned() })
            }
            EmbedderControl::FilePicker(picker) => Prompt::Files {
                multiple: picker.allow_select_multiple(),
                extensions: picker.filter_patterns().iter().map(|pattern| pattern.0.clone()).collect(),
            },
            EmbedderControl::SelectElement(select) => Prompt::Select {
                anchor: anchor(select.position()),
                multiple: select.allow_select_multiple(),
                choices: options(select),
            },
            EmbedderControl::ColorPicker(picker) => Prompt::Color {
                anchor: anchor(picker.position()),
                rgb: picker.current_color().map_or([0; 3], |color| [color.red, color.green, color.blue]),
            },
            EmbedderControl::ContextMenu(menu) => {
                let info = menu.element_info();
                let choices = menu.items().iter().enumerate().map(|(at, item)| match item {
                    ContextMenuItem::Item { label, enabled, .. } => {
                        Choice { id: Some(at), label: label.clone(), enabled: *enabled, selected: false }
                    }
                    ContextMenuItem::Separator => {
                        Choice { id: None, label: String::new(), enabled: false, selected: false }
                    }
                });
                Prompt::Menu {
                    anchor: anchor(menu.position()),
                    link: info.link_url.as_ref().map(ToString::to_string),
                    image: info.image_url.as_ref().map(ToString::to_string),
                    choices: choices.collect(),
                }
            }
            EmbedderControl::InputMethod(field) => {
                self.live.iter_mut().for_each(|live| live.text_field = Some(field.id()));
                return shared.events.emit(self.id, Event::TextField(Some(anchor(field.position()))));
            }
        };
        self.open_prompt(shared, Asked::Control(control), prompt);
    }

    pub fn hide_control(&mut self, shared: &Shared, control: EmbedderControlId) {
        if self.live.as_mut().is_some_and(|live| live.text_field.take_if(|field| *field == control).is_some()) {
            shared.events.emit(self.id, Event::TextField(None));
        }
        let is_it = |open: &mut OpenPrompt| matches!(&open.request, Asked::Control(shown) if shown.id() == control);
        if let Some(open) = self.live.as_mut().and_then(|live| live.prompt.take_if(is_it)) {
            shared.events.emit(self.id, Event::PromptWithdrawn { id: open.id });
        }
    }

    pub fn ask_to_sign_in(&mut self, shared: &Shared, request: AuthenticationRequest) {
        let message = format!("Sign in to {}", request.url().origin().ascii_serialization());
        self.open_prompt(
            shared,
            Asked::SignIn(request),
            Prompt::Dialog(Dialog { kind: DialogKind::Auth, message, suggestion: String::new() }),
        );
    }

    pub fn ask_permission(&mut self, shared: &Shared, request: PermissionRequest) {
        // The name that the Permissions API has for it, such as "persistent-storage".
        let name = format!("{:?}", request.feature());
        let words = name.split('(').next().unwrap_or_default().char_indices();
        let feature = words
            .flat_map(|(at, letter)| {
                (at > 0 && letter.is_uppercase()).then_some('-').into_iter().chain(letter.to_lowercase())
            })
            .collect();
        self.open_prompt(shared, Asked::Permission(request), Prompt::Permission { feature });
    }

    fn open_prompt(&mut self, shared: &Shared, request: Asked, prompt: Prompt) {
        let Some(live) = &mut self.live else { return };
        let id = PromptId(shared.next_number());
        live.prompt = Some(OpenPrompt { id, request });
        shared.events.emit(self.id, Event::Prompt { id, prompt });
    }

    pub fn answer(&mut self, shared: &Shared, id: PromptId, answer: Answer) {
        let Some(open) = self.live.as_mut().and_then(|live| live.prompt.take_if(|open| open.id == id)) else { return };
        match (open.request, answer) {
            (Asked::Control(control), answer) => answer_control(control, answer),
            (Asked::Permission(request), Answer::Accept) => request.allow(),
            (Asked::SignIn(request), Answer::SignIn { username, password }) => {
                // Servo asks again without announcing it.
                shared.relay.expect(request.url(), Ticket::new(self.id, Purpose::Document, &self.navigation));
                shared.relay.sign_ins.note(request.url(), &username, &password);
                request.authenticate(username, password);
            }
            _ => {}
        }
    }
}

fn answer_control(control: EmbedderControl, answer: Answer) {
    match (control, answer) {
        (EmbedderControl::SimpleDialog(SimpleDialog::Prompt(mut prompt)), Answer::Text(text)) => {
            prompt.set_current_value(&text);
            prompt.confirm();
        }
        (EmbedderControl::SimpleDialog(dialog), Answer::Accept) => dialog.confirm(),
        (EmbedderControl::FilePicker(mut picker), Answer::Files(paths)) => {
            picker.select(&paths);
            picker.submit();
        }
        (EmbedderControl::SelectElement(mut select), Answer::Choices(ids)) => {
            select.select(ids);
            select.submit();
        }
        (EmbedderControl::ColorPicker(mut picker), Answer::Color([red, green, blue])) => {
            picker.select(Some(RgbColor { red, green, blue }));
            picker.submit();
        }
        (EmbedderControl::ContextMenu(menu), Answer::Choices(ids)) => {
            if let Some(&ContextMenuItem::Item { action, .. }) = ids.first().and_then(|id| menu.items().get(*id)) {
                menu.select(action);
            }
        }
        _ => {}
    }
}

fn anchor(area: DeviceIntRect) -> Anchor {
    Anchor { x: area.min.x, y: area.min.y, width: area.width(), height: area.height() }
}

fn options(select: &SelectElement) -> Vec<Choice> {
    let selected = select.selected_options();
    let choice = |option: &SelectElementOption| Choice {
        id: Some(option.id),
        label: option.label.clone(),
        enabled: !option.is_disabled,
        selected: selected.contains(&option.id),
    };
    let rows = select.options().iter().flat_map(|entry| match entry {
        SelectElementOptionOrOptgroup::Option(option) => vec![choice(option)],
        SelectElementOptionOrOptgroup::Optgroup { label, options } => {
            let heading = Choice { id: None, label: label.clone(), enabled: false, selected: false };
            std::iter::once(heading).chain(options.iter().map(choice)).collect()
        }
    });
    rows.collect()
}
