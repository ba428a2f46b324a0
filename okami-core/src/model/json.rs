//! How values that JSON has no type for are written in requests and results.

use std::str::FromStr;
use std::time::Duration;

use base64::prelude::{BASE64_STANDARD, Engine};
use schemars::JsonSchema;
use serde::de::Error as _;
use serde::{Deserialize, Deserializer, Serializer};

use crate::Error;

/// The schema of a timestamp.
#[derive(JsonSchema)]
#[schemars(inline, with = "String", extend("format" = "date-time"))]
pub(crate) struct DateTime;

/// For `#[serde(with)]`: a duration as seconds, with fractions.
#[derive(JsonSchema)]
#[schemars(inline, with = "f64")]
pub(crate) struct Seconds;

impl Seconds {
    pub(crate) fn serialize<S: Serializer>(time: &Duration, out: S) -> Result<S::Ok, S::Error> {
        out.serialize_f64(time.as_secs_f64())
    }

    pub(crate) fn deserialize<'de, D: Deserializer<'de>>(from: D) -> Result<Duration, D::Error> {
        Ok(Duration::try_from_secs_f64(f64::deserialize(from)?).unwrap_or(Duration::MAX))
    }
}

/// The same for an `Option`.
#[derive(JsonSchema)]
#[schemars(inline, with = "Option<f64>")]
pub(crate) struct OptionalSeconds;

impl OptionalSeconds {
    pub(crate) fn serialize<S: Serializer>(
        time: &Option<Duration>,
        out: S,
    ) -> Result<S::Ok, S::Error> {
        serde::Serialize::serialize(&time.map(|time| time.as_secs_f64()), out)
    }

    pub(crate) fn deserialize<'de, D: Deserializer<'de>>(
        from: D,
    ) -> Result<Option<Duration>, D::Error> {
        let seconds = Option::<f64>::deserialize(from)?;
        Ok(seconds.map(|it| Duration::try_from_secs_f64(it).unwrap_or(Duration::MAX)))
    }
}

/// For `#[serde(with)]`: bytes as base64.
#[derive(JsonSchema)]
#[schemars(inline, with = "String", extend("contentEncoding" = "base64"))]
pub(crate) struct Base64;

impl Base64 {
    pub(crate) fn serialize<S: Serializer>(bytes: &[u8], out: S) -> Result<S::Ok, S::Error> {
        out.serialize_str(&BASE64_STANDARD.encode(bytes))
    }

    pub(crate) fn deserialize<'de, D: Deserializer<'de>>(from: D) -> Result<Vec<u8>, D::Error> {
        BASE64_STANDARD.decode(String::deserialize(from)?).map_err(D::Error::custom)
    }
}

/// Reads a `T` as it parses from text, so in any letter case and with its own error.
pub(crate) fn from_name<'de, D: Deserializer<'de>, T: FromStr<Err = Error>>(
    from: D,
) -> Result<T, D::Error> {
    String::deserialize(from)?.parse().map_err(D::Error::custom)
}

/// The same for an `Option`.
pub(crate) fn from_optional_name<'de, D: Deserializer<'de>, T: FromStr<Err = Error>>(
    from: D,
) -> Result<Option<T>, D::Error> {
    let name = Option::<String>::deserialize(from)?;
    name.map(|name| name.parse()).transpose().map_err(D::Error::custom)
}
