//! Time zones, by the text that a schedule stores: an IANA name or a POSIX `TZ` rule.

use jiff::tz::TimeZone;

use crate::{Error, Result};

pub(super) fn find(zone: &str) -> Result<TimeZone> {
    let named = TimeZone::get(zone).ok().filter(|zone| zone.iana_name().is_some());
    named.or_else(|| TimeZone::posix(zone).ok()).ok_or_else(|| {
        Error::invalid(format!(
            "there is no time zone {zone:?}; use an IANA name, such as Europe/Berlin"
        ))
    })
}

/// The text to store for a zone that someone has asked for.
pub(super) fn given(zone: &str) -> Result<String> {
    let zone = zone.trim();
    let found = find(zone)?;
    let upper = zone.to_ascii_uppercase();
    if found.iana_name().is_none()
        && ["UTC+", "UTC-", "GMT+", "GMT-"].iter().any(|start| upper.starts_with(start))
    {
        return Err(Error::invalid(format!(
            "there is no time zone {zone:?}, and as a POSIX rule its sign would count westward; use an IANA name, such as Europe/Berlin"
        )));
    }
    Ok(found.iana_name().unwrap_or(zone).to_owned())
}

/// The text to store for the zone of `TZ`, or else of `/etc/localtime`.
pub(super) fn of_this_machine() -> Result<String> {
    if let Some(name) = TimeZone::try_system().ok().as_ref().and_then(TimeZone::iana_name) {
        return Ok(name.to_owned());
    }
    let variable = std::env::var("TZ").ok();
    let source = variable.as_deref().map_or("/etc/localtime", |zone| zone.trim_start_matches(':'));
    if TimeZone::posix(source).is_ok() {
        return Ok(source.to_owned());
    }
    // A zone's file does not have its name. Its last line is the rule for all times to come.
    let file = TimeZone::try_system().ok().and_then(|_| std::fs::read(source).ok());
    let file = String::from_utf8_lossy(file.as_deref().unwrap_or_default());
    match file.lines().next_back().filter(|rule| TimeZone::posix(rule).is_ok()) {
        Some(rule) => Ok(rule.to_owned()),
        None if variable.is_none() && !std::path::Path::new(source).exists() => Ok("UTC".into()),
        None => Err(Error::invalid(format!(
            "this machine's time zone, {source:?}, cannot be read; give the schedule one, such as Europe/Berlin"
        ))),
    }
}
