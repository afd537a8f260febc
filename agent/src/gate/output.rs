//! A tool's result. Each field says what kind it is, and that decides how it is fenced, redacted and written out.

use base64::prelude::{BASE64_STANDARD, Engine};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use crate::base::ids::TabId;
use crate::redact::Redactor;

#[derive(Clone, Debug, Default, Deserialize, Serialize)]
pub struct ToolOutput {
    pub(super) tab: Option<TabInfo>,
    pub(super) fields: Vec<Field>,
    /// A base64 PNG. Secrets in it are covered as it is taken.
    image: Option<String>,
    /// The cursor for the rest, if the result was cut short.
    pub(super) next: Option<String>,
}

/// The tab that a result is about.
#[derive(Clone, Debug, Deserialize, Serialize)]
pub(crate) struct TabInfo {
    pub id: TabId,
    pub url: String,
    pub title: String,
}

#[derive(Clone, Debug, Deserialize, Serialize)]
pub(super) struct Field {
    pub name: String,
    pub value: Value,
    pub kind: Kind,
}

/// Every kind but `Meta` is fenced.
#[derive(Clone, Copy, Debug, Deserialize, Eq, PartialEq, Serialize)]
pub(super) enum Kind {
    /// The browser's own words.
    Meta,
    PageData,
    /// Page data that `path` writes to a file, as it does the next two.
    Body,
    /// JSON that a page made, whose keys and numbers can be secrets too.
    Value,
    Content,
    Changes,
}

impl ToolOutput {
    /// Adds a field that a page may have had a say in.
    pub(crate) fn with(self, name: &str, value: impl Serialize) -> Self {
        self.with_field(name, json!(value), Kind::PageData)
    }

    /// Adds a field that no page can put words into. Only such a field stands outside the fence.
    pub fn with_meta(self, name: &str, value: impl Serialize) -> Self {
        self.with_field(name, json!(value), Kind::Meta)
    }

    /// Adds the main part of the result.
    pub(crate) fn with_body(self, name: &str, value: impl Serialize) -> Self {
        self.with_field(name, json!(value), Kind::Body)
    }

    /// Adds `value`: JSON from the page.
    pub(crate) fn with_value(self, value: Value) -> Self {
        self.with_field("value", value, Kind::Value)
    }

    /// Adds `content`: the page, or a part of it, as text.
    pub(crate) fn with_content(self, text: String) -> Self {
        self.with_field("content", text.into(), Kind::Content)
    }

    /// Adds `changes`, if they are known.
    pub(crate) fn with_changes(self, changes: Option<String>) -> Self {
        match changes {
            Some(text) => self.with_field("changes", text.into(), Kind::Changes),
            None => self,
        }
    }

    pub(crate) fn with_image(self, base64_png: Option<String>) -> Self {
        Self { image: base64_png, ..self }
    }

    pub(crate) fn with_tab(self, tab: TabInfo) -> Self {
        Self { tab: Some(tab), ..self }
    }

    /// Says that the result was cut short, and how to get the rest.
    pub(crate) fn with_next(self, cursor: String) -> Self {
        Self { next: Some(cursor), ..self }
    }

    pub(super) fn with_field(mut self, name: &str, value: Value, kind: Kind) -> Self {
        self.fields.retain(|field| field.name != name);
        self.fields.push(Field { name: name.to_owned(), value, kind });
        self
    }

    /// A page's words must be quoted in it, since a warning stands outside the fence.
    pub(crate) fn warn(&mut self, warning: impl Into<String>) {
        let warning = Value::String(warning.into());
        match self.fields.iter_mut().find(|field| field.name == "warnings") {
            Some(Field { value: Value::Array(warnings), .. }) => warnings.push(warning),
            _ => self.fields.push(Field { name: "warnings".to_owned(), value: json!([warning]), kind: Kind::Meta }),
        }
    }

    pub(crate) fn get(&self, name: &str) -> Option<&Value> {
        self.fields.iter().find(|field| field.name == name).map(|field| &field.value)
    }

    pub(crate) fn tab(&self) -> Option<TabId> {
        self.tab.as_ref().map(|tab| tab.id)
    }

    /// A screenshot, as base64 PNG.
    pub fn image(&self) -> Option<&str> {
        self.image.as_deref()
    }

    pub(crate) fn redact(&mut self, redactor: &Redactor) {
        if redactor.is_empty() {
            return;
        }
        if let Some(tab) = &mut self.tab {
            redactor.string(&mut tab.url);
            redactor.string(&mut tab.title);
        }
        for field in &mut self.fields {
            match field.kind {
                Kind::Value => redactor.foreign_value(&mut field.value),
                _ => redactor.value(&mut field.value),
            }
        }
    }

    /// Takes out the picture, or else the main part, as the bytes of a file.
    pub fn take_body(&mut self) -> Option<Vec<u8>> {
        if let Some(png) = self.image.take() {
            return BASE64_STANDARD.decode(png).ok();
        }
        let position =
            self.fields.iter().position(|field| matches!(field.kind, Kind::Body | Kind::Value | Kind::Content))?;
        Some(match self.fields.remove(position).value {
            Value::String(text) => text.into_bytes(),
            value => value.to_string().into_bytes(),
        })
    }

    /// The fields alone, with no tab and no picture.
    pub(crate) fn into_fields(self) -> Map<String, Value> {
        let mut fields: Map<_, _> = self.fields.into_iter().map(|field| (field.name, field.value)).collect();
        if let Some(cursor) = self.next {
            fields.insert("truncated".to_owned(), true.into());
            fields.insert("next".to_owned(), cursor.into());
        }
        fields
    }

    /// As HTTP and `--json` give it.
    pub fn into_result_object(mut self) -> Value {
        let mut object = match self.tab.take() {
            Some(TabInfo { id, url, title }) => json!({"ok": true, "tabId": id, "url": url, "title": title}),
            None => json!({"ok": true}),
        };
        let image = self.image.take().map(|png| ("data".to_owned(), png.into()));
        for (name, value) in self.into_fields().into_iter().chain(image) {
            object[name] = value;
        }
        object
    }
}
