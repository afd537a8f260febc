//! The control that an input sets off, as the page describes it.

use schemars::JsonSchema;
use serde::Deserialize;

use super::request::list_fields;

#[derive(Clone, Default, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Activation {
    pub label: String,
    pub trigger: Trigger,
    /// Its name, its text and its tooltip.
    pub words: Vec<String>,
    /// What its icon is called, if it has no words.
    pub icon: String,
    /// The text of its dialog, or else of its part of the page and the heading over that.
    pub surroundings: String,
    pub is_in_dialog: bool,
    /// The form that it submits.
    pub form: Option<FormSummary>,
}

#[derive(Clone, Copy, Default, Deserialize, JsonSchema, PartialEq)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Trigger {
    Button,
    /// The OK of a `confirm` or a `prompt`.
    Confirmation,
    /// Enter in a field that has no form.
    Entry,
    /// An option, a checkbox, a drop or a shortcut.
    Choice,
    /// A link, a tab or a control that opens something.
    Link,
    /// Typing, scrolling and hovering.
    #[default]
    Editing,
}

#[derive(Clone, Default, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub(crate) struct FormSummary {
    pub method: String,
    pub action: String,
    /// The names and values of the fields that can be seen.
    pub fields: Vec<(String, String)>,
    pub takes_payment: bool,
    pub signs_in: bool,
    pub has_message: bool,
}

impl Activation {
    /// For an input that is aimed at no control of the page's, or whose control is known only by its label.
    pub fn new(trigger: Trigger, label: String, words: Vec<String>) -> Self {
        Self { label, trigger, words, is_in_dialog: trigger == Trigger::Confirmation, ..Self::default() }
    }

    /// In the imperative, with what its form would send.
    pub fn describe(&self) -> String {
        let label = &self.label;
        match &self.form {
            _ if self.trigger == Trigger::Confirmation => format!("accept {label}"),
            Some(form) if form.method == "POST" => {
                format!("activate {label}, which sends POST {}{}", form.action, list_fields(&form.fields))
            }
            _ => format!("activate {label}"),
        }
    }
}
