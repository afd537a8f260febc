//! The `{{name}}` placeholders of scenarios and applications.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::LazyLock;

use anyhow::Context;
use regex::Regex;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

static PLACEHOLDER: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"\{\{(\w+)\}\}").expect("a constant pattern"));

#[derive(Clone, Default)]
pub struct Variables(pub BTreeMap<String, String>);

impl Variables {
    pub fn set(&mut self, name: &str, value: impl ToString) {
        self.0.insert(name.to_owned(), value.to_string());
    }

    pub fn set_path(&mut self, name: &str, path: &Path) {
        self.set(name, path.display());
    }

    /// One pass, so that what a page put into a variable is never expanded in turn.
    pub fn expand(&self, text: &str) -> anyhow::Result<String> {
        let (mut expanded, mut done) = (String::new(), 0);
        for found in PLACEHOLDER.captures_iter(text) {
            let (whole, name) = (found.get_match(), &found[1]);
            expanded += &text[done..whole.start()];
            expanded += self.0.get(name).with_context(|| {
                format!(
                    "{} is not set. These are: {}",
                    whole.as_str(),
                    self.0.keys().cloned().collect::<Vec<_>>().join(", ")
                )
            })?;
            done = whole.end();
        }
        Ok(expanded + &text[done..])
    }

    /// Expands each string in `item` by itself, so that no value can change the structure around it.
    pub fn expand_in<T: Serialize + DeserializeOwned>(&self, item: &T) -> anyhow::Result<T> {
        let mut value = serde_json::to_value(item)?;
        self.expand_value(&mut value)?;
        Ok(serde_json::from_value(value)?)
    }

    fn expand_value(&self, value: &mut Value) -> anyhow::Result<()> {
        match value {
            Value::String(text) => *text = self.expand(text)?,
            Value::Array(items) => items.iter_mut().try_for_each(|item| self.expand_value(item))?,
            Value::Object(fields) => fields.values_mut().try_for_each(|field| self.expand_value(field))?,
            _ => {}
        }
        Ok(())
    }
}

/// Good as a password, and safe in a URL, a file or a command line.
pub fn random_word() -> String {
    format!("Pw{}", uuid::Uuid::new_v4().simple())
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_value_stays_text() {
        let mut variables = Variables::default();
        variables.set("name", r#"", "x": "{{name}}"#);
        let expanded = variables.expand_in(&json!({"a": ["<{{name}}>", 1]})).unwrap();
        assert_eq!(expanded, json!({"a": [r#"<", "x": "{{name}}>"#, 1]}));
    }

    #[test]
    fn an_unknown_name_is_an_error() {
        assert!(Variables::default().expand("{{typo}}").unwrap_err().to_string().contains("{{typo}} is not set"));
    }
}
