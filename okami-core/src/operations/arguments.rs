//! Checking a call's arguments against its parameters.

use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value, json};

use super::parameter::{Parameter, Type};
use crate::job::shell_line;
use crate::{Error, Result};

/// The arguments of one call.
#[derive(Debug, Clone, Default)]
#[must_use]
pub struct Arguments<'a> {
    named: Value,
    pub(super) bytes: &'a [u8],
    lenient: bool,
}

/// Arguments that have their parameters' types.
#[derive(Clone, Serialize)]
pub(super) struct Checked(Map<String, Value>);

impl<'a> Arguments<'a> {
    /// From a JSON object, in which `null` is "not given". One string is a list of one, and `cmd`
    /// can be a list of words.
    pub fn new(named: Value) -> Arguments<'a> {
        Arguments { named, ..Arguments::default() }
    }

    /// Adds the bytes that some operations take.
    pub fn with_bytes(self, bytes: &'a [u8]) -> Arguments<'a> {
        Arguments { bytes, ..self }
    }

    /// Takes them as models send them: `"30"` is a number, `"true"` a boolean, and `""` not given.
    pub fn lenient(self) -> Arguments<'a> {
        Arguments { lenient: true, ..self }
    }

    /// `caller` is the name to use in an error. Only one that will be redacted `may_quote` text.
    pub(super) fn check(
        self,
        caller: &str,
        parameters: &[Parameter],
        may_quote: bool,
    ) -> Result<Checked> {
        let lenient = self.lenient;
        let given = match self.named {
            Value::Object(given) => given,
            Value::Null => Map::new(),
            other => {
                let other = brief(&other, may_quote);
                return Err(Error::invalid(format!("{caller} takes a JSON object, not {other}")));
            }
        };
        let mut checked = Map::new();
        for (name, value) in given {
            let Some(parameter) = parameters.iter().find(|known| known.name == name) else {
                let known = Vec::from_iter(parameters.iter().map(|known| &*known.name)).join(", ");
                let name = brief(&name.into(), true);
                return Err(Error::invalid(format!(
                    "{caller} has no argument {name}; it takes {known}"
                )));
            };
            // Models leave an argument blank to skip it. Empty `data` is a bare Enter.
            if value.is_null() || (lenient && value == "" && name != "data" && !parameter.required)
            {
                continue;
            }
            let words = value
                .as_array()
                .filter(|_| name == "cmd" && !lenient && parameter.takes != Type::Any);
            let converted = match words
                .and_then(|all| all.iter().map(Value::as_str).collect::<Option<Vec<_>>>())
            {
                Some(words) => Some(shell_line(words)?.into()),
                // A wait's `since` is "now" or a number.
                None if name == "since"
                    && value.is_number()
                    && matches!(parameter.takes, Type::Text { .. }) =>
                {
                    Some(value.clone())
                }
                None => convert(&parameter.takes, &value, lenient),
            };
            let converted = converted.ok_or_else(|| {
                let (value, needed) = (brief(&value, may_quote), expectation(&parameter.takes));
                Error::invalid(format!("{name} is {value}; {caller} needs {needed}"))
            })?;
            checked.insert(name, converted);
        }
        if lenient {
            settle_blank_data(&mut checked);
        }
        match parameters.iter().find(|one| one.required && !checked.contains_key(&one.name)) {
            Some(one) => Err(Error::invalid(format!("{caller} needs the argument {:?}", one.name))),
            None => Ok(Checked(checked)),
        }
    }
}

impl Checked {
    /// Those that the host of a remote workspace has sent.
    pub(super) fn from_host(arguments: Value) -> Checked {
        Checked(if let Value::Object(named) = arguments { named } else { Map::new() })
    }

    /// One argument.
    pub(super) fn one<T: DeserializeOwned>(&mut self, name: &str, default: Option<T>) -> Result<T> {
        match (self.0.remove(name), default) {
            (None, Some(default)) => Ok(default),
            (given, _) => serde_json::from_value(given.unwrap_or_default()).map_err(invalid),
        }
    }

    /// One that was given and is a `T`. It stays among them.
    pub(super) fn get<T: DeserializeOwned>(&self, name: &str) -> Option<T> {
        T::deserialize(self.0.get(name)?).ok()
    }

    /// `value` is as serde writes the parameter's type.
    pub(super) fn with(mut self, name: &str, value: Value) -> Checked {
        self.0.insert(name.to_owned(), value);
        self
    }

    /// Those that are fields of `T`.
    pub(super) fn fields<T: DeserializeOwned>(&self) -> Result<T> {
        T::deserialize(&self.0).map_err(invalid)
    }
}

fn invalid(error: serde_json::Error) -> Error {
    Error::invalid(error.to_string())
}

/// Beside keys, the mouse or a size, a model's empty `data` is only left blank. `submit` alone asks for Enter.
fn settle_blank_data(arguments: &mut Map<String, Value>) {
    let is = |name: &str, value: Value| arguments.get(name) == Some(&value);
    let has_keys = arguments.get("keys").is_some_and(|keys| keys.get(0).is_some());
    let acts = |name| arguments.get(name).is_some_and(|value| *value != 0);
    if has_keys || ["click", "scroll", "cols"].into_iter().any(acts) || is("eof", true.into()) {
        arguments.retain(|name, value| name != "data" || value != "");
    } else if is("submit", true.into()) {
        arguments.entry("data").or_insert("".into());
    }
}

/// `value` as serde reads that type, if it is one.
fn convert(to: &Type, value: &Value, lenient: bool) -> Option<Value> {
    let text = |value: &Value| convert(&Type::Text { choices: Vec::new() }, value, lenient);
    match (to, value) {
        (Type::Text { .. }, Value::String(_))
        | (Type::Boolean, Value::Bool(_))
        | (Type::Any, _) => Some(value.clone()),
        (Type::Text { .. }, Value::Number(_) | Value::Bool(_)) if lenient => {
            Some(value.to_string().into())
        }
        (Type::Boolean, Value::String(text)) if lenient => {
            text.trim().to_ascii_lowercase().parse::<bool>().ok().map(Value::from)
        }
        (Type::Seconds, Value::String(text))
            if lenient && let Ok(span) = text.parse::<jiff::Span>() =>
        {
            let time = span.to_duration(jiff::SpanRelativeTo::days_are_24_hours()).ok()?;
            convert(to, &time.as_secs_f64().into(), lenient)
        }
        (
            Type::Seconds | Type::Integer { .. } | Type::Map | Type::Position,
            Value::String(text),
        ) if lenient => {
            let inner =
                serde_json::from_str(text).ok().filter(|inner: &Value| !inner.is_string())?;
            convert(to, &inner, lenient)
        }
        (Type::Seconds, Value::Number(number)) => {
            let seconds = number.as_f64().filter(|&seconds| seconds >= 0.0)?;
            let time = std::time::Duration::try_from_secs_f64(seconds);
            Some(json!(time.unwrap_or(std::time::Duration::MAX)))
        }
        (&Type::Integer { minimum, maximum }, Value::Number(number)) => {
            let whole = number.as_f64().filter(|it| it.fract() == 0.0).map(|it| it as i128);
            let whole = number.as_i128().or(whole)?;
            // A program may have a use for 0, such as no text at all.
            let least =
                minimum.map_or(i64::MIN, |least| if lenient { least } else { least.min(0) });
            let most = maximum.unwrap_or(i64::MAX.cast_unsigned());
            (whole >= least.into()).then(|| Value::from(whole.min(most.into()) as i64))
        }
        (Type::List, Value::Array(items)) => items.iter().map(text).collect(),
        (Type::List, Value::String(one)) if lenient => {
            Some(serde_json::from_str(one).unwrap_or_else(|_| vec![one.clone()]).into())
        }
        (Type::List, one) => text(one).map(|one| vec![one].into()),
        (Type::Map, Value::Object(entries)) => {
            let given = entries.iter().filter(|(_, value)| !(lenient && value.is_null()));
            given.map(|(name, value)| Some((name.clone(), text(value)?))).collect()
        }
        (Type::Position, Value::Array(pair)) if let [row, col] = &pair[..] => {
            convert(to, &json!({"row": row, "col": col}), lenient)
        }
        // A highlight will do, and so any other field is passed over.
        (Type::Position, Value::Object(cell)) => {
            let index = Type::Integer { minimum: Some(0), maximum: Some(u16::MAX.into()) };
            let field = |name: &str| convert(&index, cell.get(name)?, lenient);
            Some(json!({"row": field("row")?, "col": field("col")?}))
        }
        // The form for an API that takes no object with free keys.
        (Type::Map, Value::Array(items)) if lenient => {
            let entries = items.iter().map(|item| item.as_str()?.split_once('='));
            entries.map(|entry| entry.map(|(name, value)| (name, Value::from(value)))).collect()
        }
        _ => None,
    }
}

fn expectation(needed: &Type) -> String {
    match needed {
        Type::Boolean => "true or false".into(),
        Type::Seconds => "a number of seconds, 0 or more".into(),
        Type::Integer { minimum: None, .. } => "a whole number".into(),
        Type::Integer { minimum: Some(least), .. } => format!("a whole number, {least} or more"),
        Type::List => "a list of strings".into(),
        Type::Map => "an object of strings, or for a tool a list of NAME=value".into(),
        Type::Position => "an object with row and col, each 0 or more".into(),
        Type::Text { .. } | Type::Any => "a string".into(),
    }
}

/// A value as it was given, but short. Text may be a secret.
fn brief(value: &Value, may_quote: bool) -> String {
    match value {
        // These may hold an environment, which no message should repeat.
        Value::Array(_) => "a list".to_owned(),
        Value::Object(_) => "an object that holds something else".to_owned(),
        Value::String(_) if !may_quote => "text".to_owned(),
        // Whole or not at all, since part of a secret could not be told for one.
        other if other.to_string().len() > 200 => "a long text".to_owned(),
        other => other.to_string(),
    }
}
