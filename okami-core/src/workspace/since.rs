//! Where a wait begins.

use std::borrow::Cow;
use std::str::FromStr;

use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::Value;

use crate::{Error, Result};

/// Where a [`Wait`](crate::Wait) begins to search and to return output. It parses from a number or
/// `now`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Since {
    /// At this line, such as an earlier `next_offset`.
    Line(u64),
    /// After all that there is when the wait begins.
    Now,
}

impl From<u64> for Since {
    fn from(line: u64) -> Since {
        Since::Line(line)
    }
}

impl FromStr for Since {
    type Err = Error;

    fn from_str(text: &str) -> Result<Since> {
        let text = text.trim();
        if text.eq_ignore_ascii_case("now") {
            return Ok(Since::Now);
        }
        // Models send whole numbers as `3.0` too.
        let whole = || text.parse::<f64>().ok().filter(|it| *it >= 0.0 && it.fract() == 0.0);
        let line = text.parse().ok().or_else(|| whole().map(|line| line as u64));
        line.map(Since::Line)
            .ok_or_else(|| Error::invalid("since must be a line's number, 0 or more, or \"now\""))
    }
}

impl Serialize for Since {
    fn serialize<S: Serializer>(&self, out: S) -> std::result::Result<S::Ok, S::Error> {
        match self {
            Since::Line(line) => line.serialize(out),
            Since::Now => "now".serialize(out),
        }
    }
}

impl<'de> Deserialize<'de> for Since {
    fn deserialize<D: Deserializer<'de>>(from: D) -> std::result::Result<Since, D::Error> {
        let given = Value::deserialize(from)?;
        let text = given.as_str().map_or_else(|| given.to_string(), str::to_owned);
        text.parse().map_err(serde::de::Error::custom)
    }
}

/// It is text to a model, since not every model's API takes an argument of two types.
impl JsonSchema for Since {
    fn schema_name() -> Cow<'static, str> {
        "Since".into()
    }

    fn json_schema(types: &mut SchemaGenerator) -> Schema {
        String::json_schema(types)
    }
}
