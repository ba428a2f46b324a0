//! The grammar of `okami graph` and `okami schedule`.

use std::path::PathBuf;
use std::time::Duration;

use clap::{ArgGroup, Subcommand, ValueEnum};
use jiff::{Span, SpanRelativeTo};

#[derive(Debug, Clone, Copy, ValueEnum)]
pub(crate) enum GraphFormat {
    Text,
    Json,
    Mermaid,
}

#[derive(Debug, Subcommand)]
pub(crate) enum GraphCommand {
    /// Add a node
    #[command(
        subcommand,
        after_help = "Examples:\n  okami graph add agent reviewer\n  okami graph add file check sql/check.sql"
    )]
    Add(NewNode),
    /// Remove a node and its connections
    #[command(after_help = "Examples:\n  okami graph remove reviewer")]
    Remove {
        /// Its name
        name: String,
    },
    /// Connect two nodes, or change their connection
    #[command(after_help = "\
Examples:
  okami graph connect maintainer db
  okami graph connect db check --env CHECK_SQL
  okami graph connect reviewer db --guardrail terminal_read_only")]
    Connect {
        /// A node's name
        a: String,
        /// Another's
        b: String,
        /// For a terminal and a file: the variable that holds its path [default: its name in capitals]
        #[arg(long, value_name = "VAR")]
        env: Option<String>,
        /// For an agent and a terminal: terminal_read_only
        #[arg(long, value_name = "NAME")]
        guardrail: Option<String>,
    },
    /// Remove a connection, with its variable or guardrail
    #[command(after_help = "Examples:\n  okami graph disconnect reviewer db")]
    Disconnect {
        /// A node's name
        a: String,
        /// Another's
        b: String,
    },
}

#[derive(Debug, Subcommand)]
pub(crate) enum NewNode {
    /// An agent; once there is one, agents reach only what they are connected to
    #[command(after_help = "Examples:\n  okami graph add agent reviewer")]
    Agent {
        /// Its name
        name: String,
    },
    /// A terminal that is not open yet
    #[command(after_help = "Examples:\n  okami graph add terminal db")]
    Terminal {
        /// Its name
        name: String,
    },
    /// A file or a folder
    #[command(after_help = "Examples:\n  okami graph add file check sql/check.sql")]
    File {
        /// Its name in the graph
        name: String,
        /// Where it is
        path: PathBuf,
    },
    /// A specification
    #[command(after_help = "Examples:\n  okami graph add spec plan PLAN.md")]
    Spec {
        /// Its name in the graph
        name: String,
        /// Where it is
        path: PathBuf,
    },
}

#[derive(Debug, Subcommand)]
pub(crate) enum ScheduleCommand {
    /// List schedules
    #[command(after_help = "Examples:\n  okami schedule list --json")]
    List,
    /// Add a schedule, paused
    #[command(override_usage = "okami schedule add [OPTIONS] <NAME> --terminal <NAME> -- <CMD>...", group = ArgGroup::new("when").required(true), after_help = "\
Examples:
  okami schedule add health --terminal main --every 30s -- ./health.sh
  okami schedule add nightly --terminal main --cron '30 2 * * *' -- make test")]
    Add {
        /// Its name
        name: String,
        /// The terminal to run it in
        #[arg(long, value_name = "NAME")]
        terminal: String,
        /// Either at these times: minute, hour, day, month and weekday
        #[arg(long, value_name = "EXPR", group = "when")]
        cron: Option<String>,
        /// The IANA zone for --cron [default: this machine's]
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

/// A bare number is seconds, and a day is 24 hours.
fn interval(text: &str) -> Result<Duration, &'static str> {
    let with_units = || {
        let span: Span = text.trim().to_lowercase().parse().ok()?;
        span.to_duration(SpanRelativeTo::days_are_24_hours()).ok()?.try_into().ok()
    };
    super::seconds(text)
        .or_else(|_| with_units().ok_or("it should be a time such as 30s, 5m, 1h30m or 2d"))
}
