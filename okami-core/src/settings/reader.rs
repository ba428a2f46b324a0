//! Laying one file over the settings so far, and checking each value in it.

use std::fmt::Display;
use std::fs::OpenOptions;
use std::io::{self, Read};
use std::os::unix::fs::{FileTypeExt, OpenOptionsExt};
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde_json::Value;
use serde_saphyr::{DuplicateKeyPolicy, NonFiniteFloatPolicy, UserMessageFormatter};

use super::document::{MISSING, Sections, YamlNode};
use crate::isolation::check_image;
use crate::policy::SandboxPolicy;
use crate::{Error, ErrorCode, Result};

const MAX_BYTES: u64 = 16 << 20;
/// A smaller log could hardly hold a line at each end.
const MIN_LOG_MB: f64 = 0.01;
/// Docker takes no lower limit.
const MIN_MEMORY_MB: f64 = 6.0;

/// What one file says under `retention`.
#[derive(Default)]
pub(super) struct Retention {
    pub ttl: Option<Duration>,
    pub max_log_bytes: Option<u64>,
}

/// Lays the file's section `sandbox` over `policy`, and adds to `warnings`.
pub(super) fn read(
    path: &Path,
    policy: &mut SandboxPolicy,
    warnings: &mut Vec<String>,
) -> Result<Retention> {
    let mut reader = SettingsReader { path, policy, warnings, retention: Retention::default() };
    reader.read().map(|()| reader.retention)
}

/// The file can come with a cloned repository, and be a link to a FIFO or to `/dev/zero`.
fn contents(path: &Path) -> io::Result<Vec<u8>> {
    let file = OpenOptions::new().read(true).custom_flags(libc::O_NONBLOCK).open(path)?;
    if file.metadata()?.file_type().is_fifo() {
        return Err(io::Error::other("it is a FIFO; put the settings in a file"));
    }
    let mut bytes = Vec::new();
    if file.take(MAX_BYTES + 1).read_to_end(&mut bytes)? as u64 > MAX_BYTES {
        return Err(io::Error::other("it is over 16 MiB; keep only settings in it"));
    }
    Ok(bytes)
}

struct SettingsReader<'a> {
    path: &'a Path,
    policy: &'a mut SandboxPolicy,
    warnings: &'a mut Vec<String>,
    retention: Retention,
}

impl SettingsReader<'_> {
    fn read(&mut self) -> Result<()> {
        let bytes = contents(self.path).map_err(|error| self.error(error))?;
        let text = encoding_rs::UTF_8.decode(&bytes).0;
        let options = serde_saphyr::options! {
            duplicate_keys: DuplicateKeyPolicy::PassThrough,
            non_finite_float_policy: NonFiniteFloatPolicy::AsString,
        };
        for document in serde_saphyr::read_with_options(&mut text.as_bytes(), options) {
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
        let is_empty = matches!(sections.sandbox[..], [YamlNode::Other(Value::Null)]);
        for key in sections.strays.iter().filter(|key| is_empty || key.contains('.')) {
            self.warn(format_args!(
                "{key} is at the top level and ignored; indent it under `sandbox:`"
            ));
        }
        self.apply_sandbox(self.only("sandbox", &sections.sandbox)?)?;
        let retention = self.only("retention", &sections.retention)?;
        let [processes] = self.section("retention", retention, ["processes"])?;
        let [ttl, log] =
            self.section("retention.processes", processes, ["ttl_hours", "max_log_mb"])?;
        if let Some(hours) = self.number("retention.processes.ttl_hours", ttl, 0.0)? {
            self.retention.ttl =
                Duration::try_from_secs_f64(hours * 3600.0).ok().or(Some(Duration::MAX));
        }
        if let Some(megabytes) = self.number("retention.processes.max_log_mb", log, MIN_LOG_MB)? {
            self.retention.max_log_bytes = Some((megabytes * 1e6) as u64);
        }
        Ok(())
    }

    fn apply_sandbox(&mut self, section: &YamlNode) -> Result<()> {
        let keys =
            ["mode", "backend", "image", "network", "memory_mb", "protect", "allow", "writable"];
        let [mode, backend, image, network, memory, protect, allow, writable] =
            self.section("sandbox", section, keys)?;
        let mut policy = self.policy.clone();
        policy.mode = self.text("mode", mode, str::parse)?.unwrap_or(policy.mode);
        policy.backend = self.text("backend", backend, str::parse)?.or(policy.backend);
        let checked = |image: &str| check_image(image).map(|()| image.to_owned());
        policy.image = self.text("image", image, checked)?.or(policy.image);
        policy.network = self.text("network", network, boolean)?.or(policy.network);
        let memory = self.number("sandbox.memory_mb", memory, MIN_MEMORY_MB)?;
        policy.memory_mb = memory.map(|megabytes| megabytes as u64).or(policy.memory_mb);
        policy.protect.extend(self.patterns("protect", protect)?);
        policy.allow.extend(self.patterns("allow", allow)?);
        policy.writable.extend(self.list("writable", writable, |path| self.folder(path))?);
        *self.policy = policy;
        Ok(())
    }

    fn only<'v>(&self, name: &str, given: &'v [YamlNode]) -> Result<&'v YamlNode> {
        match given {
            [] => Ok(&MISSING),
            [one] => Ok(one),
            _ => Err(self.error(format_args!("{name} is given twice; keep one"))),
        }
    }

    /// A single value of the section `sandbox`, as `parse` reads it.
    fn text<T>(
        &self,
        key: &str,
        node: &YamlNode,
        parse: impl Fn(&str) -> Result<T>,
    ) -> Result<Option<T>> {
        let parsed = match node {
            YamlNode::Other(Value::Null) => return Ok(None),
            YamlNode::Other(Value::String(text)) => parse(text.trim()),
            YamlNode::Other(value @ (Value::Bool(_) | Value::Number(_))) => {
                parse(&value.to_string())
            }
            _ => Err(Error::invalid("it should be one word, and not a list or a section")),
        };
        parsed.map(Some).map_err(|error| self.error(format_args!("sandbox.{key}: {error}")))
    }

    /// One pattern or a list. As in `.gitignore`, one with a slash before its end starts at the file.
    fn patterns(&self, key: &str, node: &YamlNode) -> Result<Vec<String>> {
        let folder = self.path.parent().unwrap_or(self.path).to_string_lossy();
        let anchored = |pattern: &str| {
            let is_relative = pattern.trim_end_matches('/').contains('/')
                && !["/", "~/", "**/"].iter().any(|start| pattern.starts_with(start));
            let pattern = match is_relative {
                true => format!(
                    "{}/{}",
                    globset::escape(folder.trim_end_matches('/')),
                    pattern.trim_start_matches("./")
                ),
                false => pattern.to_owned(),
            };
            SandboxPolicy::default().protect(&pattern).protection(None).map(|_| pattern)
        };
        self.list(key, node, anchored)
    }

    /// A path that begins with `/` or `~`, or starts at the file.
    fn folder(&self, path: &str) -> Result<String> {
        if path.is_empty() || path.contains(['*', '$']) {
            return Err(Error::invalid(format!(
                "{path:?} should be a folder's path, with no * or $"
            )));
        }
        let whole = match Path::new(path) {
            path if path.starts_with("~") => path.to_owned(),
            path => self.path.with_file_name(path),
        };
        Ok(PathBuf::from_iter(&whole).to_string_lossy().into_owned())
    }

    /// One value or a list.
    fn list(
        &self,
        key: &str,
        node: &YamlNode,
        parse: impl Fn(&str) -> Result<String>,
    ) -> Result<Vec<String>> {
        match node {
            YamlNode::Other(Value::Array(items)) => {
                let each =
                    items.iter().map(|item| self.text(key, &YamlNode::Other(item.clone()), &parse));
                each.filter_map(Result::transpose).collect()
            }
            one => Ok(Vec::from_iter(self.text(key, one, parse)?)),
        }
    }

    /// The value of each of `keys`, in any letter case, and null for one that is missing.
    fn section<'v, const N: usize>(
        &mut self,
        name: &str,
        section: &'v YamlNode,
        keys: [&str; N],
    ) -> Result<[&'v YamlNode; N]> {
        let mut values = [None; N];
        let entries = match section {
            YamlNode::Other(Value::Null) => &[][..],
            YamlNode::Entries(entries) => entries,
            YamlNode::Other(other) => {
                return Err(
                    self.error(format_args!("{name} is {other}; it should hold {}", listed(&keys)))
                );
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
                    listed(&keys)
                )),
            }
        }
        Ok(values.map(|value| value.unwrap_or(&MISSING)))
    }

    fn number(&self, key: &str, node: &YamlNode, least: f64) -> Result<Option<f64>> {
        let YamlNode::Other(value) = node else {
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
        self.warnings.push(format!("{}: {text}", self.path.display()));
    }

    fn error(&self, cause: impl Display) -> Error {
        Error::new(ErrorCode::InvalidConfig, format!("{}: {cause}", self.path.display()))
    }
}

fn boolean(text: &str) -> Result<bool> {
    match text.to_ascii_lowercase().as_str() {
        "true" | "yes" | "on" => Ok(true),
        "false" | "no" | "off" => Ok(false),
        _ => Err(Error::invalid(format!("{text:?} should be true or false"))),
    }
}

/// Such as `a, b and c`.
fn listed(words: &[&str]) -> String {
    match words {
        [most @ .., last] if !most.is_empty() => format!("{} and {last}", most.join(", ")),
        one => one.concat(),
    }
}
