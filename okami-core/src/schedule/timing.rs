//! The times at which a schedule falls due.

use std::fmt;
use std::time::Duration;

use croner::Cron;
use croner::parser::{CronParser, FixedTimeRule, Year};
use jiff::tz::TimeZone;
use jiff::{SignedDuration, Timestamp};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::zone;
use crate::{Error, Result, limits};

const SHORTEST: Duration = Duration::from_secs(1);
const LONGEST: Duration = Duration::from_secs(366 * 86_400);
const CRON_BYTES: usize = 1000;
/// A cron expression's times are counted one by one, and no further than this.
const MOST_COUNTED: usize = 10_000;

/// When a schedule falls due.
///
/// In JSON it is `cron` and `tz`, or `every` in seconds.
///
/// ```
/// use std::time::Duration;
/// use okami_core::Timing;
///
/// let nightly = Timing::cron("30 2 * * *", Some("Europe/Berlin"))?;
/// assert_eq!(nightly.to_string(), "30 2 * * * in Europe/Berlin");
/// assert_eq!(Timing::every(Duration::from_secs(90))?.to_string(), "every 1m 30s");
/// # Ok::<(), okami_core::Error>(())
/// ```
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(from = "TimingJson", into = "TimingJson")]
#[non_exhaustive]
pub enum Timing {
    /// See [`Timing::cron`].
    #[non_exhaustive]
    Cron {
        /// The expression.
        expression: String,
        /// The zone whose clock it goes by: an IANA name, or a POSIX `TZ` rule.
        zone: String,
    },
    /// See [`Timing::every`].
    #[non_exhaustive]
    Every {
        /// The time from one to the next.
        interval: Duration,
    },
}

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(untagged)]
enum TimingJson {
    Cron { cron: String, tz: String },
    Every { every: f64 },
}

impl From<Timing> for TimingJson {
    fn from(timing: Timing) -> TimingJson {
        match timing {
            Timing::Cron { expression, zone } => TimingJson::Cron { cron: expression, tz: zone },
            Timing::Every { interval } => TimingJson::Every { every: interval.as_secs_f64() },
        }
    }
}

impl From<TimingJson> for Timing {
    fn from(fields: TimingJson) -> Timing {
        match fields {
            TimingJson::Cron { cron, tz } => Timing::Cron { expression: cron, zone: tz },
            TimingJson::Every { every } => {
                let interval = Duration::try_from_secs_f64(every).unwrap_or(LONGEST);
                Timing::Every { interval: interval.clamp(SHORTEST, LONGEST) }
            }
        }
    }
}

fn parse(expression: &str, zone: &str) -> Result<(Cron, TimeZone)> {
    limits::check("the cron expression", expression.len(), CRON_BYTES, "bytes")?;
    // As in Vixie cron, `30 2,14 * * *` is a time of day, and `5/10` a step.
    let parser = CronParser::builder().year(Year::Disallowed).sloppy_ranges(true);
    // There too, a day must match both the day and the weekday if either begins with `*`.
    let mut days = expression.split_whitespace().rev().step_by(2).take(2);
    let parser = parser.dom_and_dow(days.any(|field| field.starts_with(['*', '?'])));
    let cron = parser.fixed_time_rule(FixedTimeRule::NoWildcard).build().parse(expression);
    let cron = cron.map_err(|error| {
        Error::invalid(format!(
            "{expression:?} is no cron expression ({error}); one has minute, hour, day, month and weekday, as \"30 2 * * MON\" does"
        ))
    })?;
    Ok((cron, zone::find(zone)?))
}

impl Timing {
    /// At the times of a cron expression, in `zone` or else in this machine's. A zone is an IANA
    /// name, or a POSIX rule such as `CET-1CEST,M3.5.0,M10.5.0/3`.
    ///
    /// It has five fields, or six with seconds first, or is a name such as `@daily`. A time of day
    /// falls due once on a night when the clocks skip it or show it twice.
    ///
    /// # Errors
    ///
    /// `invalid_argument` for a bad expression or zone, or a date that never comes.
    pub fn cron(expression: &str, zone: Option<&str>) -> Result<Timing> {
        let zone = zone.map_or_else(zone::of_this_machine, zone::given)?;
        let expression = expression.split_whitespace().collect::<Vec<_>>().join(" ");
        parse(&expression, &zone)?;
        let timing = Timing::Cron { expression, zone };
        let any_time = Timestamp::UNIX_EPOCH;
        if timing.due_after(any_time, any_time).next().is_none() {
            return Err(Error::invalid(format!(
                "{timing} would never fall due; give a date that comes"
            )));
        }
        Ok(timing)
    }

    /// Each `interval`, counted from when the schedule is resumed.
    ///
    /// # Errors
    ///
    /// `invalid_argument` for under a second, and `limit_exceeded` for over 366 days.
    pub fn every(interval: Duration) -> Result<Timing> {
        if interval < SHORTEST {
            return Err(Error::invalid(format!(
                "the interval is {interval:?}; it should be 1 s or more"
            )));
        }
        if interval > LONGEST {
            return Err(Error::limit("the interval is over 366 days; use a cron expression"));
        }
        Ok(Timing::Every { interval: Duration::from_millis(interval.as_millis() as u64) })
    }

    /// The times later than `after`, for a schedule that was resumed at `since`.
    pub(crate) fn due_after(
        &self,
        since: Timestamp,
        after: Timestamp,
    ) -> Box<dyn Iterator<Item = Timestamp>> {
        let after = after.max(since);
        match self {
            &Timing::Every { interval } => {
                let passed = steps(since, after, interval);
                Box::new((passed + 1..).map_while(move |step| {
                    let nanoseconds = i128::from(step) * interval.as_nanos().cast_signed();
                    since.checked_add(SignedDuration::try_from_nanos_i128(nanoseconds)?).ok()
                }))
            }
            Timing::Cron { expression, zone } => {
                let Ok((cron, zone)) = parse(expression, zone) else {
                    return Box::new(std::iter::empty());
                };
                let next = move |after: &Timestamp| {
                    let whole = Timestamp::from_second(after.as_second())
                        .ok()?
                        .to_zoned_datetime(zone.clone());
                    Some(cron.find_next_occurrence(&whole, false).ok()?.timestamp())
                        .filter(|next| next > after)
                };
                Box::new(std::iter::successors(next(&after), next))
            }
        }
    }

    /// How many times are later than `after` and not later than `until`.
    pub(super) fn count(&self, since: Timestamp, after: Timestamp, until: Timestamp) -> u64 {
        match *self {
            Timing::Every { interval } => {
                steps(since, until, interval).saturating_sub(steps(since, after, interval))
            }
            Timing::Cron { .. } => self
                .due_after(since, after)
                .take_while(|&due| due <= until)
                .take(MOST_COUNTED)
                .count() as u64,
        }
    }
}

fn steps(since: Timestamp, until: Timestamp, interval: Duration) -> u64 {
    (until.duration_since(since).as_nanos().max(0).cast_unsigned()
        / interval.max(SHORTEST).as_nanos()) as u64
}

impl fmt::Display for Timing {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Timing::Cron { expression, zone } => write!(out, "{expression} in {zone}"),
            Timing::Every { interval } => {
                write!(
                    out,
                    "every {:#}",
                    SignedDuration::try_from(*interval).unwrap_or(SignedDuration::MAX)
                )
            }
        }
    }
}
