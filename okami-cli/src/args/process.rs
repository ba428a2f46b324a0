//! The grammar of `okami process`.

use std::path::PathBuf;
use std::time::Duration;

use clap::{Args, Subcommand};

use super::steps::{Grep, Typing, Waiting};
use super::values::{Escalation, hours, seconds};

#[derive(Debug, Args)]
pub(crate) struct Ps {
    /// List every finished process, not only the newest
    #[arg(long)]
    pub all: bool,
}

#[derive(Debug, Subcommand)]
pub(crate) enum ProcessCommand {
    /// List processes, as ps does
    #[command(after_help = "Examples:\n  okami process list --all")]
    List(Ps),
    /// Start a command in the background, and print its id
    #[command(after_help = "\
Examples:
  okami process start --name web --watch Listening -- npm run dev
  okami process start -- 'make && make test'
  okami process start -i --name py -- python3")]
    Start(Start),
    /// Print a process's output
    #[command(after_help = "\
Examples:
  okami process log web -n 20
  okami process log web -f
  okami process log build --grep error -C 3")]
    Log {
        /// The process's id or name
        id: String,
        /// Start this many lines from the end; with --grep, print at most so many
        #[arg(short = 'n', long, default_value_t = 200)]
        lines: u64,
        /// Go on printing new lines until it ends
        #[arg(short, long, conflicts_with = "grep")]
        follow: bool,
        #[command(flatten)]
        grep: Grep,
    },
    /// Wait for a process to end, and exit with its code
    #[command(after_help = "\
It exits with 124 on a timeout or --quiet, and with 125 if the process is lost or
the wait fails. With --pattern, 0 means a match and nothing else.

Examples:
  okami process wait build -t 600 && echo built
  okami process wait web --pattern 'Listening on'")]
    Wait {
        /// The process's id or name
        id: String,
        #[command(flatten)]
        waiting: Waiting,
    },
    /// Send a signal to a process
    #[command(after_help = "\
Examples:
  okami process signal web HUP
  okami process signal build stop")]
    Signal {
        /// The process's id or name
        id: String,
        /// TERM, INT, HUP, KILL, USR1, USR2, CONT, STOP or QUIT
        #[arg(default_value = "TERM")]
        signal: String,
    },
    /// End a process and all its descendants
    #[command(after_help = "\
Examples:
  okami process kill web
  okami process kill web --grace 30")]
    Kill {
        /// The process's id or name
        id: String,
        /// The time between TERM and KILL [default: 5]
        #[arg(long, value_name = "SECONDS", value_parser = seconds)]
        grace: Option<Duration>,
    },
    /// Type at an interactive process
    #[command(after_help = "\
Examples:
  okami process write py '6*7' --wait 5
  okami process write py --key C-c
  okami process write py --eof
  okami process write htop --click 4,10 --quiet 0.5")]
    Write(Write),
    /// Remove finished processes past their time to live
    #[command(after_help = "\
Examples:
  okami process clean --dry-run
  okami process clean --ttl-hours 0")]
    Clean {
        /// The time to live [default: 24, or as okami.yaml says]
        #[arg(long, value_name = "HOURS", value_parser = hours)]
        ttl_hours: Option<Duration>,
        /// Only list what would go
        #[arg(long)]
        dry_run: bool,
    },
}

#[derive(Debug, Args)]
pub(crate) struct Start {
    /// Run it on a terminal, so that it can be written to
    #[arg(short, long)]
    pub interactive: bool,
    /// The width of that terminal; 120 by default
    #[arg(long, requires_all = ["interactive", "rows"])]
    pub cols: Option<u16>,
    /// And its height; 40 by default
    #[arg(long, requires_all = ["interactive", "cols"])]
    pub rows: Option<u16>,
    /// Give it this file as its input, or with - all of standard input
    #[arg(long, value_name = "FILE", conflicts_with_all = ["interactive", "cols", "rows"])]
    pub stdin: Option<PathBuf>,
    /// Store an event when it ends
    #[arg(long)]
    pub notify: bool,
    /// Store an event for each line that matches; may be repeated
    #[arg(long, value_name = "RE")]
    pub watch: Vec<String>,
    /// A name to use in place of its id
    #[arg(long)]
    pub name: Option<String>,
    /// Run it here instead of in the current folder
    #[arg(long, value_name = "DIR")]
    pub cwd: Option<PathBuf>,
    /// End it after this long
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    pub max_runtime: Option<Duration>,
    #[command(flatten)]
    pub escalation: Escalation,
    /// One word is a shell line; several are an argument list, kept word for word
    #[arg(required = true)]
    pub cmd: Vec<String>,
}

#[derive(Debug, Args)]
pub(crate) struct Write {
    /// The process's id or name
    pub id: String,
    /// The text to type, before Enter
    #[arg(required_unless_present_any = ["key", "eof", "click", "scroll", "cols", "rows"], allow_negative_numbers = true)]
    pub text: Option<String>,
    #[command(flatten)]
    pub typing: Typing,
    /// Send end of file last
    #[arg(long)]
    pub eof: bool,
}
