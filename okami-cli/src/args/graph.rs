//! The grammar of `okami graph`.

use std::path::PathBuf;

use clap::{Subcommand, ValueEnum};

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
    /// Show the terminals that an agent reaches, and where it can write
    #[command(after_help = "Examples:\n  okami graph permissions reviewer")]
    Permissions {
        /// The agent's name
        agent: String,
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
