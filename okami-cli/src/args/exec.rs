//! The grammar of `okami exec` and `okami file`.

use std::path::PathBuf;
use std::time::Duration;

use clap::{Args, Subcommand};

use super::values::{Escalation, seconds};

#[derive(Debug, Args)]
pub(crate) struct Exec {
    /// Give it this file as its input, or with - all of standard input
    #[arg(long, value_name = "FILE")]
    pub stdin: Option<PathBuf>,
    /// Kill it and all its descendants after this many seconds
    #[arg(short, long, value_name = "SECONDS", value_parser = seconds)]
    pub timeout: Option<Duration>,
    /// A name to use in place of its id
    #[arg(long)]
    pub name: Option<String>,
    /// Run it here instead of in the current folder
    #[arg(long, value_name = "DIR")]
    pub cwd: Option<PathBuf>,
    #[command(flatten)]
    pub escalation: Escalation,
    /// One word is a shell line; several are a program and its arguments
    #[arg(required = true)]
    pub cmd: Vec<String>,
}

#[derive(Debug, Subcommand)]
pub(crate) enum FileCommand {
    /// Print a file, byte for byte
    #[command(after_help = "Examples:\n  okami file read config.toml --redacted")]
    Read {
        /// The file
        path: PathBuf,
        /// Hide its secrets
        #[arg(long)]
        redacted: bool,
    },
    /// Replace or make a file, from standard input
    #[command(
        after_help = "Examples:\n  echo hello | okami file write notes/today.txt --as builder"
    )]
    Write {
        /// The file
        path: PathBuf,
        /// Give unchanged lines their secrets back, and write [redacted] over no other
        #[arg(long)]
        redacted: bool,
    },
}
