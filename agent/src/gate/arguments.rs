//! Checks arguments against a tool's schema, forgiving only what has one possible meaning.

use serde_json::{Map, Value};

use crate::Result;
use crate::base::error::fail;
use crate::base::text::{nearest, quote, shorten};

pub(super) fn check(tool: &str, schema: &Value, arguments: Value) -> Result<Map<String, Value>> {
    match arguments {
        Value::Null => check_object(tool, "", schema, Map::new()),
        Value::Object(fields) => check_object(tool, "", schema, fields),
        other => fail!(
            InvalidArgs,
            "The arguments of {tool} must be a JSON object, not {}.",
            shorten(&other.to_string(), 60)
        ),
    }
}

fn check_object(tool: &str, prefix: &str, schema: &Value, fields: Map<String, Value>) -> Result<Map<String, Value>> {
    let Some(properties) = schema["properties"].as_object() else {
        return Ok(fields);
    };
    let mut checked = Map::new();
    for (name, value) in fields {
        let Some(property) = properties.get(&name) else {
            let names: Vec<_> = properties.keys().map(String::as_str).collect();
            let guess = nearest(&name, names.iter().copied()).unwrap_or_default();
            fail!(
                InvalidArgs,
                "{tool} has no argument {}. Did you mean \"{prefix}{guess}\"? It takes: {}.",
                quote(&format!("{prefix}{name}")),
                names.join(", ")
            );
        };
        // Many clients send null, and many models an empty text, for an argument that they leave out.
        let is_required =
            schema["required"].as_array().is_some_and(|required| required.iter().any(|known| *known == *name));
        let takes_empty_text = is_required || property["minLength"] == 0 || property["type"].is_null();
        if !value.is_null() && (value != "" || takes_empty_text) {
            let value = check_value(tool, &format!("{prefix}{name}"), property, value)?;
            checked.insert(name, value);
        }
    }
    let mut required = schema["required"].as_array().into_iter().flatten().filter_map(Value::as_str);
    match required.find(|name| !checked.contains_key(*name)) {
        Some(name) => fail!(InvalidArgs, "{tool} needs the argument \"{prefix}{name}\"."),
        None => Ok(checked),
    }
}

fn check_value(tool: &str, path: &str, schema: &Value, value: Value) -> Result<Value> {
    // With no single type, the tool judges the value itself.
    let Some(kind) = schema["type"].as_str() else {
        return Ok(value);
    };
    let value = match coerce(kind, value) {
        Ok(value) => value,
        Err(value) => fail!(
            InvalidArgs,
            "\"{path}\" of {tool} must be {}, not {}.",
            describe(kind),
            shorten(&value.to_string(), 60)
        ),
    };
    match value {
        Value::Object(fields) => check_object(tool, &format!("{path}."), schema, fields).map(Value::Object),
        Value::Array(items) => items
            .into_iter()
            .enumerate()
            .map(|(at, item)| check_value(tool, &format!("{path}[{at}]"), &schema["items"], item))
            .collect(),
        Value::String(text) => check_choice(tool, path, schema, text).map(Value::String),
        Value::Number(number) => {
            let given = number.as_f64().unwrap_or_default();
            match (schema["minimum"].as_f64(), schema["maximum"].as_f64()) {
                (Some(least), _) if given < least => {
                    fail!(InvalidArgs, "\"{path}\" of {tool} must be at least {least}, not {number}.")
                }
                (_, Some(most)) if given > most => {
                    fail!(InvalidArgs, "\"{path}\" of {tool} must be at most {most}, not {number}.")
                }
                _ => Ok(Value::Number(number)),
            }
        }
        other => Ok(other),
    }
}

fn check_choice(tool: &str, path: &str, schema: &Value, text: String) -> Result<String> {
    let Some(choices) = schema["enum"].as_array() else {
        return Ok(text);
    };
    let choices: Vec<_> = choices.iter().filter_map(Value::as_str).collect();
    match choices.iter().find(|choice| choice.eq_ignore_ascii_case(&text)) {
        Some(choice) => Ok((*choice).to_owned()),
        None => {
            let guess = nearest(&text, choices.iter().copied()).unwrap_or_default();
            fail!(
                InvalidArgs,
                "\"{path}\" of {tool} cannot be {}. Did you mean \"{guess}\"? It is one of: {}.",
                quote(&text),
                choices.join(", ")
            )
        }
    }
}

/// The value as a `kind`, or back unchanged if it cannot be one.
fn coerce(kind: &str, value: Value) -> Result<Value, Value> {
    let parsed = value.as_str().and_then(|text| serde_json::from_str::<Value>(text).ok());
    match (kind, parsed.as_ref().unwrap_or(&value)) {
        ("string", _) if value.is_string() => Ok(value),
        ("integer", Value::Number(number)) => match number.as_f64() {
            Some(whole) if whole.fract() == 0.0 => Ok(Value::from(whole as i64)),
            _ => Err(value),
        },
        ("number", Value::Number(_))
        | ("boolean", Value::Bool(_))
        | ("array", Value::Array(_))
        | ("object", Value::Object(_)) => Ok(parsed.unwrap_or(value)),
        ("array", _) if value.is_string() => Ok(Value::Array(vec![value])),
        _ => Err(value),
    }
}

fn describe(kind: &str) -> &'static str {
    match kind {
        "string" => "a string",
        "integer" => "a whole number",
        "number" => "a number",
        "boolean" => "true or false",
        "array" => "a list",
        _ => "an object",
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn checked(arguments: Value) -> Result<Value, String> {
        let schema = json!({"required": ["url"], "properties": {
            "url": {"type": "string"},
            "count": {"type": "integer", "minimum": 1},
            "full": {"type": "boolean"},
            "way": {"type": "string", "enum": ["up", "down"]},
            "fields": {"type": "array", "items": {"type": "object", "properties": {"selector": {"type": "string"}}}},
        }});
        check("tool", &schema, arguments).map(Value::Object).map_err(|error| error.message)
    }

    #[test]
    fn quoted_values_and_nulls_are_understood() {
        let given = json!({"url": "5", "count": "5", "full": "true", "way": "Down", "fields": null});
        assert_eq!(checked(given), Ok(json!({"url": "5", "count": 5, "full": true, "way": "down"})));
    }

    #[test]
    fn a_mistake_is_named_with_the_nearest_valid_value() {
        for (given, expected) in [
            (json!({}), r#"needs the argument "url""#),
            (json!({"url": 5}), r#""url" of tool must be a string"#),
            (json!({"url": "", "count": 1.5}), "a whole number"),
            (json!({"url": "", "count": 0}), "at least 1"),
            (json!({"url": "", "way": "dwn"}), r#"Did you mean "down""#),
            (json!({"url": "", "fields": [{"selecter": "p"}]}), r#"Did you mean "fields[0].selector""#),
        ] {
            let message = checked(given).unwrap_err();
            assert!(message.contains(expected), "{message}");
        }
    }
}
