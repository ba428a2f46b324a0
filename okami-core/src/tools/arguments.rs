//! A tool's schema, and bringing arguments as models send them into line with it.

use std::time::Duration;

use schemars::JsonSchema;
use schemars::generate::SchemaSettings;
use serde::Deserialize;
use serde_json::{Map, Value};

use crate::{Error, Result};

/// A time in seconds, with fractions.
#[derive(Debug, Clone, Copy, Deserialize, JsonSchema)]
pub(super) struct Seconds(#[schemars(range(min = 0))] f64);

impl From<Seconds> for Duration {
    fn from(Seconds(seconds): Seconds) -> Duration {
        Duration::try_from_secs_f64(seconds).unwrap_or(Duration::MAX)
    }
}

/// Calls a builder's method only for an argument that was given, so that defaults live in one place.
pub(super) trait Given: Sized {
    fn given<T>(self, value: Option<impl Into<T>>, set: fn(Self, T) -> Self) -> Self {
        match value {
            Some(value) => set(self, value.into()),
            None => self,
        }
    }
}

impl<Builder> Given for Builder {}

/// The description and the schema of the tool whose arguments are `T`.
pub(super) fn describe<T: JsonSchema>() -> (String, Value) {
    let settings = SchemaSettings::draft2020_12().with(|settings| {
        (settings.inline_subschemas, settings.meta_schema) = (true, None);
    });
    let mut schema = settings.into_generator().into_root_schema_for::<T>();
    schema.remove("title");
    schema.insert("additionalProperties".into(), false.into());
    let unwrapped =
        |text: Option<&Value>| text.and_then(Value::as_str).unwrap_or_default().replace('\n', " ");
    let description = unwrapped(schema.remove("description").as_ref());
    let properties = schema.get_mut("properties").and_then(Value::as_object_mut);
    for property in
        properties.into_iter().flat_map(Map::values_mut).filter_map(Value::as_object_mut)
    {
        // That an argument is optional is said once, by its absence from `required`.
        if let Some(first) = property.get("type").and_then(|types| types.get(0)).cloned() {
            property.insert("type".into(), first);
        }
        property.insert("description".into(), unwrapped(property.get("description")).into());
        property.remove("format");
    }
    (description, schema.to_value())
}

pub(super) fn conform(tool: &str, schema: &Value, arguments: Value) -> Result<Value> {
    let given = match arguments {
        Value::Object(given) => given,
        Value::Null => Map::new(),
        other => {
            return Err(Error::invalid(format!(
                "{tool} takes a JSON object, not {}",
                brief(&other)
            )));
        }
    };
    let required = || schema["required"].as_array().into_iter().flatten().filter_map(Value::as_str);
    let mut conformed = Map::new();
    for (name, value) in given {
        let Some(property) = schema["properties"].get(&name) else {
            let known: Vec<&str> = schema["properties"]
                .as_object()
                .into_iter()
                .flat_map(Map::keys)
                .map(String::as_str)
                .collect();
            let name = brief(&name.into());
            return Err(Error::invalid(format!(
                "{tool} has no argument {name}; it takes {}",
                known.join(", ")
            )));
        };
        // Models leave an argument blank to skip it. Empty `data` is a bare Enter.
        let blank = value == "" && name != "data" && !required().any(|needed| needed == name);
        if !value.is_null() && !blank {
            let coerced = coerce(property, &value).ok_or_else(|| {
                Error::invalid(format!(
                    "{name} is {}; {tool} needs {}",
                    brief(&value),
                    expectation(property)
                ))
            })?;
            conformed.insert(name, coerced);
        }
    }
    match required().find(|name| !conformed.contains_key(*name)) {
        Some(name) => Err(Error::invalid(format!("{tool} needs the argument {name:?}"))),
        None => Ok(conformed.into()),
    }
}

fn coerce(schema: &Value, value: &Value) -> Option<Value> {
    match (schema["type"].as_str()?, value) {
        ("string", Value::String(_)) | ("boolean", Value::Bool(_)) => Some(value.clone()),
        ("string", Value::Number(_) | Value::Bool(_)) => Some(value.to_string().into()),
        ("boolean", Value::String(text)) => {
            text.trim().to_ascii_lowercase().parse::<bool>().ok().map(Value::from)
        }
        ("number" | "integer" | "object", Value::String(text)) => coerce(
            schema,
            &serde_json::from_str(text).ok().filter(|inner: &Value| !inner.is_string())?,
        ),
        (kind @ ("number" | "integer"), Value::Number(number)) => {
            let number = number
                .as_f64()
                .filter(|&number| schema["minimum"].as_f64().is_none_or(|least| number >= least))?;
            if kind == "number" {
                Some(number.into())
            } else {
                (number.fract() == 0.0).then(|| (number as i64).into())
            }
        }
        ("array", Value::Array(items)) => {
            items.iter().map(|item| coerce(&schema["items"], item)).collect()
        }
        ("array", Value::String(text)) => {
            Some(serde_json::from_str(text).unwrap_or_else(|_| vec![text.clone()]).into())
        }
        ("array", one) => coerce(&schema["items"], one).map(|one| vec![one].into()),
        ("object", Value::Object(entries)) => {
            let given = entries.iter().filter(|(_, value)| !value.is_null());
            given
                .map(|(name, value)| {
                    Some((name.clone(), coerce(&schema["additionalProperties"], value)?))
                })
                .collect()
        }
        _ => None,
    }
}

fn expectation(schema: &Value) -> String {
    let kind = match schema["type"].as_str() {
        Some("boolean") => "true or false",
        Some("number") => "a number",
        Some("integer") => "a whole number",
        Some("array") => "a list of strings",
        Some("object") => "an object of strings",
        _ => "a string",
    };
    schema.get("minimum").map_or(kind.to_owned(), |least| format!("{kind}, {least} or more"))
}

/// A value as it was given, but short.
fn brief(value: &Value) -> String {
    match value {
        // These may hold an environment, which no message should repeat.
        Value::Array(_) => "a list".to_owned(),
        Value::Object(_) => "an object that holds something else".to_owned(),
        // Whole or not at all, since part of a secret could not be told for one.
        other if other.to_string().len() > 200 => "a long text".to_owned(),
        other => other.to_string(),
    }
}
