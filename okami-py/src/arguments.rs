//! An operation's arguments, read as the library's types.

use std::collections::BTreeMap;
use std::str::FromStr;
use std::time::Duration;

use okami_core::{Attach, Input, Log, SandboxPolicy, Start, Wait, shell_line};
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::failure::{Failure, Result};

pub(crate) struct Arguments(Value);

impl Arguments {
    pub(crate) fn from_json(json: &str) -> Result<Arguments> {
        let bad = |error| Failure::invalid(format!("an argument is not valid JSON text: {error}"));
        serde_json::from_str(json).map(Arguments).map_err(bad)
    }

    pub(crate) fn get<T: DeserializeOwned>(&self, name: &str) -> Result<T> {
        T::deserialize(&self.0[name]).map_err(|error| {
            // Text that the message would quote may be a secret.
            let cause = error.to_string();
            match cause.rsplit_once("\", expected ") {
                Some((_, wanted)) => {
                    Failure::invalid(format!("{name}: it is text; expected {wanted}"))
                }
                None => Failure::invalid(format!("{name}: {cause}")),
            }
        })
    }

    pub(crate) fn text(&self, name: &str) -> Result<String> {
        self.get(name)
    }

    pub(crate) fn parse<T: FromStr<Err = okami_core::Error>>(&self, name: &str) -> Result<T> {
        Ok(self.text(name)?.parse()?)
    }

    /// Reads an argument that may be `None`.
    pub(crate) fn given<T>(
        &self,
        name: &str,
        read: fn(&Self, &str) -> Result<T>,
    ) -> Result<Option<T>> {
        (!self.0[name].is_null()).then(|| read(self, name)).transpose()
    }

    pub(crate) fn seconds(&self, name: &str) -> Result<Duration> {
        let value = &self.0[name];
        match value.as_f64() {
            Some(seconds) if seconds >= 0.0 => {
                Ok(Duration::try_from_secs_f64(seconds).unwrap_or(Duration::MAX))
            }
            // JSON has no number for it.
            None if value == "inf" => Ok(Duration::MAX),
            _ => Err(Failure::invalid(format!("{name} is {value}; give seconds, 0 or more"))),
        }
    }

    pub(crate) fn timeout(&self) -> Result<Duration> {
        Ok(self.given("timeout", Self::seconds)?.unwrap_or(Duration::MAX))
    }

    /// One string stands for a list of one, as it would else be a list of its letters.
    pub(crate) fn strings(&self, name: &str) -> Result<Vec<String>> {
        self.0[name].as_str().map_or_else(|| self.get(name), |one| Ok(vec![one.to_owned()]))
    }

    pub(crate) fn cmd(&self) -> Result<String> {
        if !self.0["cmd"].is_array() {
            return self.text("cmd");
        }
        Ok(shell_line(self.strings("cmd")?.iter().map(String::as_str))?)
    }

    pub(crate) fn env(&self) -> Result<impl Iterator<Item = (String, String)>> {
        Ok(self.get::<Option<BTreeMap<String, String>>>("env")?.into_iter().flatten())
    }

    pub(crate) fn start(&self) -> Result<Start> {
        let start = Start::new(self.cmd()?)
            .with(self.given("name", Self::text)?, Start::name)
            .with(self.given("cwd", Self::text)?, Start::cwd)
            .with(self.get::<Option<(u16, u16)>>("size")?, |start, size| start.size(size.0, size.1))
            .with(self.get("interactive")?, Start::interactive)
            .with(self.get("notify")?, Start::notify)
            .with(self.get("ephemeral")?, Start::ephemeral)
            .with(self.given("max_runtime", Self::seconds)?, Start::max_runtime)
            .with(self.given("watch", Self::strings)?, |start, all| {
                all.into_iter().fold(start, Start::watch)
            });
        Ok(self.env()?.fold(start, |start, (name, value)| start.env(name, value)))
    }

    pub(crate) fn wait(&self) -> Result<Wait> {
        Ok(Wait::new()
            .timeout(self.timeout()?)
            .with(self.given("pattern", Self::text)?, Wait::pattern)
            .with(self.get("since")?, Wait::since)
            .with(self.get("ends_on_input")?, Wait::ends_on_input)
            .with(self.get("max_chars")?, Wait::max_chars))
    }

    pub(crate) fn log(&self) -> Result<Log> {
        Ok(Log::new()
            .offset(self.get("offset")?)
            .limit(self.get("limit")?)
            .column(self.get("column")?)
            .with(self.given("grep", Self::text)?, Log::grep)
            .with(self.get("max_chars")?, Log::max_chars))
    }

    pub(crate) fn input(&self) -> Result<Input> {
        let (keys, eof) = (self.strings("keys")?, self.get::<Option<bool>>("eof")? == Some(true));
        let input = match self.given("data", Self::text)? {
            Some(data) if self.get("submit")? => Input::line(data).then_keys(keys),
            Some(data) => Input::text(data).then_keys(keys),
            None if keys.is_empty() && !eof => {
                return Err(Failure::invalid("there is nothing to write; give data or keys"));
            }
            None => Input::keys(keys),
        };
        Ok(if eof { input.then_eof() } else { input })
    }

    pub(crate) fn attach(&self) -> Result<Attach> {
        Ok(Attach::new(self.get("cols")?, self.get("rows")?).read_only(self.get("read_only")?))
    }

    pub(crate) fn policy(&self) -> Result<SandboxPolicy> {
        let policy = SandboxPolicy::new(self.parse("mode")?)
            .with_backend(self.parse("backend")?)
            .with_network(self.get("network")?)
            .with(self.given("image", Self::text)?, SandboxPolicy::with_image)
            .with(self.get("memory_mb")?, SandboxPolicy::with_memory_mb);
        let policy = self.strings("protect")?.into_iter().fold(policy, SandboxPolicy::protect);
        Ok(self.strings("allow")?.into_iter().fold(policy, SandboxPolicy::allow))
    }
}

/// Calls a builder's method only for an argument that was given.
pub(crate) trait With: Sized {
    fn with<T>(self, value: Option<T>, set: impl FnOnce(Self, T) -> Self) -> Self {
        match value {
            Some(value) => set(self, value),
            None => self,
        }
    }
}

impl<Builder> With for Builder {}
