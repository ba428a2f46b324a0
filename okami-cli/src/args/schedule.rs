//! The grammar of `okami schedule`.

use std::time::Duration;

use clap::{ArgGroup, Subcommand};

use super::values::interval;

#[derive(Debug, Subcommand)]
pub(crate) enum ScheduleCommand {
    /// List schedules
    #[command(after_help = "Examples:\n  okami schedule list --json")]
    List,
    /// Add a schedule, paused
    #[command(group = ArgGroup::new("when").required(true))]
    #[command(group = ArgGroup::new("target").required(true))]
    #[command(override_usage = "okami schedule add [OPTIONS] <NAME> --terminal <NAME> -- <CMD>...
       okami schedule add [OPTIONS] <NAME> --agent <NAME> -- <TEXT>...")]
    #[command(after_help = "\
Examples:
  okami schedule add health --terminal main --every 1m --timeout 20s -- ./check
  okami schedule add nightly --terminal main --cron '30 2 * * *' -- make test
  okami schedule add triage --agent builder --every 1h -- Look at new failures")]
    Add {
        /// Its name
        name: String,
        /// The terminal to run it in
        #[arg(long, value_name = "NAME", group = "target")]
        terminal: Option<String>,
        /// Or the agent to prompt, which gets the text as an event
        #[arg(long, value_name = "NAME", group = "target")]
        agent: Option<String>,
        /// Cancel a run that takes longer, such as 10m
        #[arg(long, value_name = "TIME", value_parser = interval, conflicts_with = "agent")]
        timeout: Option<Duration>,
        /// Either at these times: minute, hour, day, month and weekday
        #[arg(long, value_name = "EXPR", group = "when")]
        cron: Option<String>,
        /// The IANA zone or POSIX TZ rule for --cron [default: this machine's]
        #[arg(long, value_name = "ZONE", conflicts_with = "every")]
        tz: Option<String>,
        /// Or at this interval, such as 30s, 5m or 1h30m
        #[arg(long, value_name = "TIME", group = "when", value_parser = interval)]
        every: Option<Duration>,
        /// One word is a shell line; several are a program and its arguments
        #[arg(required = true, last = true, value_name = "CMD")]
        cmd: Vec<String>,
    },
    /// Let it fall due from now on
    #[command(after_help = "Examples:\n  okami schedule resume nightly")]
    Resume {
        /// Its name
        name: String,
    },
    /// Stop it from falling due
    #[command(after_help = "Examples:\n  okami schedule pause nightly")]
    Pause {
        /// Its name
        name: String,
    },
    /// Fire it once now, paused or not
    #[command(after_help = "Examples:\n  okami schedule run nightly")]
    Run {
        /// Its name
        name: String,
    },
    /// Show what became of its last runs
    #[command(after_help = "Examples:\n  okami schedule history nightly")]
    History {
        /// Its name
        name: String,
    },
    /// Remove it and its history
    #[command(after_help = "Examples:\n  okami schedule remove nightly")]
    Remove {
        /// Its name
        name: String,
    },
}
