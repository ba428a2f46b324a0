//! One YAML document of a settings file, as far as it is ours.

use std::fmt;

use serde::de::{IgnoredAny, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer};
use serde_json::Value;

/// Our sections of one document of a file. Other programs' are not looked into.
#[derive(Default)]
pub(super) struct Sections {
    pub retention: Vec<YamlNode>,
    pub sandbox: Vec<YamlNode>,
    /// Top-level keys that may have been meant for the section `sandbox`.
    pub strays: Vec<String>,
}

impl<'de> Deserialize<'de> for Sections {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Sections, D::Error> {
        from.deserialize_any(Sections::default())
    }
}

impl<'de> Visitor<'de> for Sections {
    type Value = Sections;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("sections such as retention")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut map: A) -> Result<Sections, A::Error> {
        while let Some(key) = map.next_key::<Value>()? {
            let is = |name| key.as_str().is_some_and(|key| key.eq_ignore_ascii_case(name));
            if is("retention") {
                self.retention.push(map.next_value()?);
            } else if is("sandbox") {
                self.sandbox.push(map.next_value()?);
            } else {
                let is_stray = |key: &&str| {
                    is("mode") || is("backend") || key.to_lowercase().starts_with("sandbox.")
                };
                self.strays.extend(key.as_str().filter(is_stray).map(str::to_owned));
                map.next_value::<IgnoredAny>()?;
            }
        }
        Ok(self)
    }

    /// A document that is a list is another program's.
    fn visit_seq<A: SeqAccess<'de>>(self, list: A) -> Result<Sections, A::Error> {
        IgnoredAny.visit_seq(list).map(|_| self)
    }

    /// The usual message would quote the text.
    fn visit_str<E: serde::de::Error>(self, _: &str) -> Result<Sections, E> {
        Err(E::custom("there is plain text in place of sections such as `retention:`"))
    }
}

/// A value in one of our sections. Unlike a [`Value`], it keeps a key that is given twice.
#[derive(Deserialize)]
#[serde(untagged, expecting = "our sections should hold only names, numbers and lists")]
pub(super) enum YamlNode {
    Entries(#[serde(deserialize_with = "entries")] Vec<(Value, YamlNode)>),
    Other(Value),
}

pub(super) static MISSING: YamlNode = YamlNode::Other(Value::Null);

fn entries<'de, D: Deserializer<'de>>(from: D) -> Result<Vec<(Value, YamlNode)>, D::Error> {
    struct Entries;
    impl<'de> Visitor<'de> for Entries {
        type Value = Vec<(Value, YamlNode)>;

        fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
            f.write_str("keys with values")
        }

        fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Self::Value, A::Error> {
            std::iter::from_fn(|| map.next_entry().transpose()).collect()
        }
    }
    from.deserialize_map(Entries)
}
