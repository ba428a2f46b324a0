//! An operation's parameters, read from the types of its request.

use schemars::JsonSchema;
use schemars::generate::SchemaSettings;
use serde::Serialize;
use serde_json::Value;

/// One argument that an operation takes.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct Parameter {
    /// Its key among the arguments.
    pub name: String,
    /// Its docs.
    pub description: String,
    /// What it takes.
    #[serde(flatten)]
    pub takes: Type,
    /// Whether it must be given.
    pub required: bool,
    /// What holds if it is not given, or `null`.
    pub default: Value,
}

/// What a [`Parameter`] takes.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[serde(tag = "type", rename_all = "snake_case")]
#[non_exhaustive]
pub enum Type {
    /// A string.
    Text {
        /// The strings that it knows, if it does not take just any.
        choices: Vec<Value>,
    },
    /// `true` or `false`.
    Boolean,
    /// A whole number.
    Integer {
        /// The least that a model may give.
        minimum: Option<i64>,
        /// A larger one is taken as this.
        maximum: Option<u64>,
    },
    /// A number of seconds, with fractions.
    Seconds,
    /// A list of strings.
    List,
    /// An object of strings.
    Map,
    /// A cell of the screen: an object with `row` and `col`, or a list of the two.
    Position,
    /// Any JSON.
    Any,
}

fn schema_of<T: JsonSchema>() -> Value {
    let settings = SchemaSettings::draft2020_12().with(|it| it.inline_subschemas = true);
    settings.into_generator().into_root_schema_for::<T>().to_value()
}

impl Parameter {
    /// One that is required unless it has a default, or is an `Option`.
    pub(super) fn of<T: JsonSchema>(name: &str, docs: &str, default: Option<Value>) -> Parameter {
        let mut schema = schema_of::<T>();
        let is_option = schema["type"].is_array()
            || schema["anyOf"][1]["type"] == "null"
            || schema == schema_of::<Value>();
        let required = default.is_none() && !is_option;
        (schema["description"], schema["default"]) = (docs.into(), default.into());
        Parameter::new(name, &schema, required)
    }

    /// One for each field of `T`.
    pub(super) fn fields_of<T: JsonSchema>() -> Vec<Parameter> {
        let schema = schema_of::<T>();
        let listed = |name: &str| {
            schema["required"].as_array().is_some_and(|all| all.contains(&name.into()))
        };
        let fields = schema["properties"].as_object().into_iter().flatten();
        // A struct with defaults marks the fields that must be given all the same.
        let each = fields
            .map(|(name, it)| Parameter::new(name, it, listed(name) || it["required"] == true));
        each.collect()
    }

    fn new(name: &str, schema: &Value, required: bool) -> Parameter {
        let seconds = |time: &Value| Some(time["secs"].as_f64()? + time["nanos"].as_f64()? / 1e9);
        let default = &schema["default"];
        Parameter {
            name: name.to_owned(),
            description: unwrap_lines(schema["description"].as_str().unwrap_or_default()),
            takes: type_of(schema),
            required,
            default: seconds(default).map_or_else(|| default.clone(), Value::from),
        }
    }
}

fn type_of(schema: &Value) -> Type {
    // A command is a line or a list.
    if schema["anyOf"][1]["type"] == "array" {
        return Type::Any;
    }
    // An `Option` has what it holds first, and then null.
    let schema = schema["anyOf"].get(0).unwrap_or(schema);
    let variants = schema["oneOf"].as_array().into_iter().flatten().map(|one| &one["const"]);
    let choices = variants.chain(schema["enum"].as_array().into_iter().flatten());
    let choices = Vec::from_iter(choices.filter(|choice| choice.is_string()).cloned());
    match schema["type"].get(0).unwrap_or(&schema["type"]).as_str() {
        kind if kind == Some("string") || !choices.is_empty() => Type::Text { choices },
        Some("boolean") => Type::Boolean,
        Some("integer") => Type::Integer {
            minimum: schema["minimum"].as_i64(),
            maximum: schema["maximum"].as_u64(),
        },
        Some("object") if schema["properties"].get("secs").is_some() => Type::Seconds,
        Some("object") if schema["properties"].get("col").is_some() => Type::Position,
        Some("object") if schema["additionalProperties"]["type"] == "string" => Type::Map,
        Some("array") if schema["items"]["type"] == "string" => Type::List,
        _ => Type::Any,
    }
}

/// A doc comment with each paragraph on one line.
pub(super) fn unwrap_lines(docs: &str) -> String {
    let unwrap = |paragraph: &str| Vec::from_iter(paragraph.split_whitespace()).join(" ");
    Vec::from_iter(docs.split("\n\n").map(unwrap)).join("\n")
}
