//! Reading `okami.yaml`.

use std::fmt::Display;
use std::path::Path;
use std::time::Duration;

use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::Value;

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

/// Our sections of a file. Other programs' are not looked into.
#[derive(Deserialize)]
#[serde(expecting = "sections such as retention")]
struct Sections {
    #[serde(default, alias = "Retention", alias = "RETENTION")]
    retention: Value,
    #[serde(alias = "Sandbox", alias = "SANDBOX")]
    sandbox: Option<IgnoredAny>,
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
        let file = std::fs::File::open(self.path).map_err(|error| self.error(error))?;
        // Without the snippet, which would quote other programs' lines and perhaps their secrets.
        let sections: Option<Sections> =
            serde_saphyr::from_reader(file).map_err(|error| self.error(error.without_snippet()))?;
        let Some(Sections { retention, sandbox }) = sections else { return Ok(()) };
        if sandbox.is_some() {
            self.warn("this release has no sandbox, so the section `sandbox` restricts nothing");
        }
        let [processes] = self.section("retention", &retention, ["processes"])?;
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
        section: &'v Value,
        keys: [&str; N],
    ) -> Result<[&'v Value; N]> {
        let mut values = [&Value::Null; N];
        let entries = match section {
            Value::Null => return Ok(values),
            Value::Object(entries) => entries,
            other => {
                return Err(self.error(format_args!(
                    "{name} is {other}; it should hold {}",
                    keys.join(" and ")
                )));
            }
        };
        for (key, value) in entries {
            match keys.iter().position(|known| known.eq_ignore_ascii_case(key)) {
                Some(index) => values[index] = value,
                None => self.warn(format_args!(
                    "{name}.{key} is unknown and ignored; {name} holds {}",
                    keys.join(" and ")
                )),
            }
        }
        Ok(values)
    }

    fn number(&self, key: &str, value: &Value, least: f64) -> Result<Option<f64>> {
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
