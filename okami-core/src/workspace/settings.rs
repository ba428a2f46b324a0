//! Reading `okami.yaml`.

use std::fmt::{self, Display};
use std::path::Path;
use std::time::Duration;

use serde::de::{IgnoredAny, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer};
use serde_json::Value;
use serde_saphyr::{DuplicateKeyPolicy, NonFiniteFloatPolicy, UserMessageFormatter};

use super::Workspace;
use crate::{Error, ErrorCode, Result};

const SHARED: &str = "okami.yaml";
const LOCAL: &str = "okami.local.yaml";
/// A smaller log could hardly hold a line at each end.
const LEAST_LOG_MB: f64 = 0.01;

/// A workspace's settings: `okami.yaml` from it or the nearest folder above, with
/// `okami.local.yaml` laid over it.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Settings {
    /// How long a finished process is kept: `retention.processes.ttl_hours`.
    pub ttl: Duration,
    /// The cap on each process's log: `retention.processes.max_log_mb`, in millions of bytes.
    pub max_log_bytes: u64,
    /// What the files say that has no effect. Show these to the person.
    pub warnings: Vec<String>,
}

/// Our sections of one document of a file. Other programs' are not looked into.
#[derive(Default)]
struct Sections {
    retention: Vec<Node>,
    sandbox: bool,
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
            } else {
                self.sandbox |= map.next_value::<Option<IgnoredAny>>()?.is_some() && is("sandbox");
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
#[serde(untagged, expecting = "retention should hold only names and numbers")]
enum Node {
    Entries(#[serde(deserialize_with = "entries")] Vec<(Value, Node)>),
    Other(Value),
}

static MISSING: Node = Node::Other(Value::Null);

fn entries<'de, D: Deserializer<'de>>(from: D) -> Result<Vec<(Value, Node)>, D::Error> {
    struct Entries;
    impl<'de> Visitor<'de> for Entries {
        type Value = Vec<(Value, Node)>;

        fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
            f.write_str("keys with values")
        }

        fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Self::Value, A::Error> {
            std::iter::from_fn(|| map.next_entry().transpose()).collect()
        }
    }
    from.deserialize_map(Entries)
}

impl Workspace {
    /// The settings as the files have them now. Starting and cleaning read them anew each time.
    ///
    /// # Errors
    ///
    /// `invalid_config`, naming the file and the key.
    pub fn settings(&self) -> Result<Settings> {
        let mut settings = Settings {
            ttl: Duration::from_secs(24 * 3600),
            max_log_bytes: 256_000_000,
            warnings: Vec::new(),
        };
        let nearest =
            |name| self.root.ancestors().map(|folder| folder.join(name)).find(|path| path.exists());
        let shared = nearest(SHARED);
        let top = shared.as_deref().and_then(Path::parent).unwrap_or(Path::new("/"));
        let local = nearest(LOCAL).filter(|path| path.starts_with(top));
        for path in shared.iter().chain(&local) {
            Reader { path, settings: &mut settings }.read()?;
        }
        Ok(settings)
    }
}

struct Reader<'a> {
    path: &'a Path,
    settings: &'a mut Settings,
}

impl Reader<'_> {
    fn read(&mut self) -> Result<()> {
        let mut file = std::fs::File::open(self.path).map_err(|error| self.error(error))?;
        let options = serde_saphyr::options! {
            duplicate_keys: DuplicateKeyPolicy::PassThrough,
            non_finite_float_policy: NonFiniteFloatPolicy::AsString,
        };
        for document in serde_saphyr::read_with_options(&mut file, options) {
            // Without the snippet, which would quote other programs' lines and perhaps their secrets.
            let sections = document.map_err(|error| {
                let cause = error.without_snippet().render_with_formatter(&UserMessageFormatter);
                self.error(format_args!("cannot be read as YAML settings: {cause}"))
            })?;
            self.apply(&sections)?;
        }
        Ok(())
    }

    fn apply(&mut self, sections: &Sections) -> Result<()> {
        let retention = match &sections.retention[..] {
            [] => &MISSING,
            [one] => one,
            _ => return Err(self.error("retention is given twice; keep one")),
        };
        if sections.sandbox {
            self.warn("this release has no sandbox, so the section `sandbox` restricts nothing");
        }
        let [processes] = self.section("retention", retention, ["processes"])?;
        let [ttl, log] =
            self.section("retention.processes", processes, ["ttl_hours", "max_log_mb"])?;
        if let Some(hours) = self.number("retention.processes.ttl_hours", ttl, 0.0)? {
            self.settings.ttl =
                Duration::try_from_secs_f64(hours * 3600.0).unwrap_or(Duration::MAX);
        }
        if let Some(megabytes) = self.number("retention.processes.max_log_mb", log, LEAST_LOG_MB)? {
            self.settings.max_log_bytes = (megabytes * 1e6) as u64;
        }
        Ok(())
    }

    /// The value of each of `keys`, in any letter case, and null for one that is missing.
    fn section<'v, const N: usize>(
        &mut self,
        name: &str,
        section: &'v Node,
        keys: [&str; N],
    ) -> Result<[&'v Node; N]> {
        let mut values = [None; N];
        let entries = match section {
            Node::Other(Value::Null) => &[][..],
            Node::Entries(entries) => entries,
            Node::Other(other) => {
                return Err(self.error(format_args!(
                    "{name} is {other}; it should hold {}",
                    keys.join(" and ")
                )));
            }
        };
        for (key, value) in entries {
            let key = key.as_str().map_or_else(|| key.to_string(), str::to_owned);
            match keys.iter().position(|known| known.eq_ignore_ascii_case(&key)) {
                Some(index) if values[index].is_some() => {
                    return Err(self.error(format_args!("{name}.{key} is given twice; keep one")));
                }
                Some(index) => values[index] = Some(value),
                None => self.warn(format_args!(
                    "{name}.{key} is unknown and ignored; {name} holds {}",
                    keys.join(" and ")
                )),
            }
        }
        Ok(values.map(|value| value.unwrap_or(&MISSING)))
    }

    fn number(&self, key: &str, node: &Node, least: f64) -> Result<Option<f64>> {
        let Node::Other(value) = node else {
            return Err(self.error(format_args!("{key} is a section; it should be a number")));
        };
        let number = match value {
            Value::Null => return Ok(None),
            Value::String(text) => text.trim().parse().ok(),
            other => other.as_f64(),
        };
        match number.filter(|number| number.is_finite() && *number >= least) {
            None => Err(self
                .error(format_args!("{key} is {value}; it should be a number, {least} or more"))),
            number => Ok(number),
        }
    }

    fn warn(&mut self, text: impl Display) {
        self.settings.warnings.push(format!("{}: {text}", self.path.display()));
    }

    fn error(&self, cause: impl Display) -> Error {
        Error::new(ErrorCode::InvalidConfig, format!("{}: {cause}", self.path.display()))
    }
}
