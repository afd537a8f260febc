//! Keeps Servo's requests for a dialog or a picker until the answer comes from the agent crate.

use heck::ToKebabCase;
use hermes_agent::base::geometry::DeviceRect;
use hermes_agent::engine::{Answer, Choice, Dialog, DialogKind, Event, Prompt, PromptId, TextField, TimeKind};
use servo::{
    AllowOrDenyRequest, AuthenticationRequest, ContextMenuItem, DeviceIntRect, EmbedderControl, EmbedderControlId,
    InputMethodType, PermissionRequest, RgbColor, SelectElement, SelectElementOption, SelectElementOptionOrOptgroup,
    SimpleDialog,
};

use super::tab::Tab;
use super::worker::EngineContext;
use crate::proxy::Purpose;

/// Dropping one gives Servo its default answer, which is no.
pub struct OpenPrompt {
    id: PromptId,
    request: ServoRequest,
}

enum ServoRequest {
    Control(EmbedderControl),
    SignIn(AuthenticationRequest),
    Permission(PermissionRequest),
    /// Unlike the others, it is a yes if it is dropped.
    Unload(AllowOrDenyRequest),
}

impl Tab {
    pub fn show_control(&mut self, context: &EngineContext, control: EmbedderControl) {
        let prompt = match &control {
            EmbedderControl::SimpleDialog(dialog) => {
                let (kind, suggestion) = match dialog {
                    SimpleDialog::Alert(_) => (DialogKind::Alert, ""),
                    SimpleDialog::Confirm(_) => (DialogKind::Confirm, ""),
                    SimpleDialog::Prompt(prompt) => (DialogKind::Prompt, prompt.current_value()),
                };
                // A dialog that came with no word of its frame is not taken for the top page's.
                let signalled = self.active.as_mut().and_then(|active| active.dialog_origin.take());
                let origin = Some(signalled.unwrap_or_else(|| "null".to_owned()));
                let (message, suggestion) = (dialog.message().to_owned(), suggestion.to_owned());
                Prompt::Dialog(Dialog { kind, message, suggestion, origin })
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
                if let Some(active) = &mut self.active {
                    active.text_field = Some(field.id());
                }
                let time = time_kind(field.input_method_type()).map(|kind| (kind, field.text()));
                let field = TextField { area: anchor(field.position()), time };
                return context.events.emit(self.id, Event::TextField(Some(field)));
            }
        };
        self.open_prompt(context, ServoRequest::Control(control), prompt);
    }

    pub fn hide_control(&mut self, context: &EngineContext, control: EmbedderControlId) {
        if self.active.as_mut().is_some_and(|active| active.text_field.take_if(|field| *field == control).is_some()) {
            context.events.emit(self.id, Event::TextField(None));
        }
        let is_it =
            |open: &mut OpenPrompt| matches!(&open.request, ServoRequest::Control(shown) if shown.id() == control);
        if let Some(open) = self.active.as_mut().and_then(|active| active.prompt.take_if(is_it)) {
            context.events.emit(self.id, Event::PromptWithdrawn { id: open.id });
        }
    }

    pub fn ask_to_sign_in(&mut self, context: &EngineContext, request: AuthenticationRequest) {
        let message = format!("Sign in to {}", request.url().origin().ascii_serialization());
        self.open_prompt(
            context,
            ServoRequest::SignIn(request),
            Prompt::Dialog(Dialog { kind: DialogKind::Auth, message, suggestion: String::new(), origin: None }),
        );
    }

    pub fn ask_permission(&mut self, context: &EngineContext, request: PermissionRequest) {
        // The name that the Permissions API has for it, such as "persistent-storage".
        let name = format!("{:?}", request.feature());
        let feature = name.split('(').next().unwrap_or_default().to_kebab_case();
        self.open_prompt(context, ServoRequest::Permission(request), Prompt::Permission { feature });
    }

    pub fn ask_to_leave(&mut self, context: &EngineContext, request: AllowOrDenyRequest) {
        self.open_prompt(context, ServoRequest::Unload(request), Prompt::Leave);
    }

    fn open_prompt(&mut self, context: &EngineContext, request: ServoRequest, prompt: Prompt) {
        let Some(active) = &mut self.active else { return };
        let id = PromptId(context.next_number());
        active.prompt = Some(OpenPrompt { id, request });
        context.events.emit(self.id, Event::Prompt { id, prompt });
    }

    pub fn answer(&mut self, context: &EngineContext, id: PromptId, answer: Answer) {
        let Some(open) = self.active.as_mut().and_then(|active| active.prompt.take_if(|open| open.id == id)) else {
            return;
        };
        match (open.request, answer) {
            (ServoRequest::Control(control), answer) => answer_control(control, answer),
            (ServoRequest::Permission(request), Answer::Accept) => request.allow(),
            (ServoRequest::Unload(request), Answer::Accept) => request.allow(),
            (ServoRequest::Unload(request), _) => request.deny(),
            (ServoRequest::SignIn(request), Answer::SignIn { username, password }) => {
                // Servo asks again without announcing it.
                context.proxy.expect(request.url(), self.request_info(Purpose::Document));
                context.proxy.sign_ins.record(request.url(), &username, &password);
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

fn time_kind(field: InputMethodType) -> Option<TimeKind> {
    match field {
        InputMethodType::Date => Some(TimeKind::Date),
        InputMethodType::DatetimeLocal => Some(TimeKind::DateAndTime),
        InputMethodType::Month => Some(TimeKind::Month),
        InputMethodType::Week => Some(TimeKind::Week),
        InputMethodType::Time => Some(TimeKind::Time),
        _ => None,
    }
}

fn anchor(area: DeviceIntRect) -> DeviceRect {
    area.to_rect().cast_unit()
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
