//! A tool's arguments as JSON Schema.
//!
//! Every model pays for the whole tool list in each request, so only an argument whose name is not
//! enough has a `description`. The others have a `title`, which only the reference and `--help` show.

use schemars::JsonSchema;
use serde_json::{Map, Value, json};

use super::spec::CommonArgs;

pub(super) fn schema_of<T: JsonSchema>() -> Value {
    let settings = schemars::generate::SchemaSettings::draft07().with(|settings| settings.inline_subschemas = true);
    let mut schema = settings.into_generator().into_root_schema_for::<T>().to_value();
    if let Value::Object(root) = &mut schema {
        root.shift_remove("description");
        root.shift_remove("title");
        root.entry("properties").or_insert_with(|| json!({}));
        simplify(root);
    }
    schema
}

/// Leaves the plain subset of JSON Schema that every model provider accepts, in few characters.
fn simplify(schema: &mut Map<String, Value>) {
    schema.retain(|keyword, value| match keyword.as_str() {
        "$schema" | "format" | "additionalProperties" => false,
        "default" => !matches!(value, Value::Null | Value::Bool(false)) && *value != json!([]),
        _ => true,
    });
    if let Some(Value::Array(kinds)) = schema.get_mut("type") {
        kinds.retain(|kind| kind != "null");
        if let [kind] = kinds.as_slice() {
            schema["type"] = kind.clone();
        }
    }
    if let Some(Value::Array(choices)) = schema.get_mut("enum") {
        choices.retain(|choice| !choice.is_null());
    }
    if let Some(Value::Object(items)) = schema.get_mut("items") {
        simplify(items);
    }
    if let Some(Value::Object(properties)) = schema.get_mut("properties") {
        properties.values_mut().filter_map(Value::as_object_mut).for_each(simplify);
    }
}

pub(super) fn add_common_args(schema: &mut Value, arguments: CommonArgs) {
    let properties = &mut schema["properties"];
    match arguments {
        CommonArgs::Tab => {
            properties["tabId"] = json!({"type": "integer", "title": "The tab to use instead of the current one"});
            let title = "The longest to wait, in milliseconds";
            properties["timeoutMs"] = json!({"type": "integer", "minimum": 0, "maximum": 600_000, "title": title});
        }
        CommonArgs::Paging | CommonArgs::OwnCursor => {
            let title = "The most characters that the result may have";
            properties["maxChars"] = json!({"type": "integer", "minimum": 1, "title": title});
            properties["cursor"] = json!({"type": "string", "description": "An earlier result's `next`"});
        }
        CommonArgs::OutputPath => {
            properties["path"] = json!({"type": "string", "description": "Write the result to this file instead"})
        }
    }
}

pub(super) fn remove_titles(schema: &mut Value) {
    let Value::Object(schema) = schema else { return };
    schema.shift_remove("title");
    if let Some(items) = schema.get_mut("items") {
        remove_titles(items);
    }
    if let Some(Value::Object(properties)) = schema.get_mut("properties") {
        properties.values_mut().for_each(remove_titles);
    }
}
