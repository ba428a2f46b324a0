//! The grammar of `okami terminal`.

use std::path::PathBuf;
use std::time::Duration;

use clap::{Subcommand, ValueEnum};
use okami_core::CommandId;

use super::steps::{Grep, Typing, Waiting};
use super::values::{Escalation, seconds};

#[derive(Debug, Subcommand)]
pub(crate) enum TerminalCommand {
    /// List terminals
    #[command(after_help = "Examples:\n  okami terminal list --json")]
    List,
    /// Open a terminal if it is not open, and attach to it
    #[command(
        after_help = "Examples:\n  okami terminal open main\n  okami terminal open work --shell zsh -d"
    )]
    Open {
        /// Its name
        name: String,
        /// The shell to run [default: $SHELL]
        #[arg(long, value_name = "PATH")]
        shell: Option<PathBuf>,
        /// Read none of your rc files, and save no history
        #[arg(long)]
        no_rc: bool,
        /// Do not attach
        #[arg(short, long)]
        detached: bool,
        /// Run it on this machine, whatever the sandbox's backend; agents then cannot use it
        #[arg(long)]
        unisolated: bool,
        #[command(flatten)]
        escalation: Escalation,
    },
    /// Print a terminal's screen or history
    #[command(
        after_help = "Examples:\n  okami terminal read main\n  okami terminal read main --view tail -n 20"
    )]
    Read {
        /// Its name
        name: String,
        /// What to print
        #[arg(long, value_enum, default_value_t = TerminalView::Screen)]
        view: TerminalView,
        /// How many lines [default: 50 of the tail, 200 of the buffer]
        #[arg(short = 'n', long)]
        lines: Option<u64>,
        /// The buffer's first line; a negative one counts from the end
        #[arg(long, default_value_t = 0, allow_negative_numbers = true)]
        offset: i64,
        #[command(flatten)]
        grep: Grep,
    },
    /// Run a command in a terminal, and exit with its code
    #[command(after_help = "\
It exits with 124 on a timeout, and with 125 if the command is refused or lost.

Examples:
  okami terminal run main -- make test
  okami terminal run main --wait-for-prompt 60 -- 'cd src && ls'")]
    Run {
        /// The terminal's name
        name: String,
        /// Stop waiting after this many seconds, or never with inf
        #[arg(short, long, default_value = "60", value_name = "SECONDS", value_parser = seconds)]
        timeout: Duration,
        /// Run it in this folder, and leave the shell in its own
        #[arg(long, value_name = "DIR")]
        cwd: Option<PathBuf>,
        /// Wait this long for a free prompt
        #[arg(long, default_value = "0", value_name = "SECONDS", value_parser = seconds)]
        wait_for_prompt: Duration,
        #[command(flatten)]
        escalation: Escalation,
        /// One word is a shell line; several are an argument list, kept word for word
        #[arg(required = true)]
        cmd: Vec<String>,
    },
    /// Wait for a terminal's command, and exit with its code
    #[command(after_help = "\
It exits as `okami process wait` does.

Examples:
  okami terminal wait main
  okami terminal wait main c7 --pattern 'Listening on'")]
    Wait {
        /// The terminal's name
        name: String,
        /// The command's id [default: the one that runs, or else the last]
        command: Option<CommandId>,
        #[command(flatten)]
        waiting: Waiting,
    },
    /// Type at the command that runs in a terminal
    #[command(after_help = "\
Examples:
  okami terminal write main y --wait 5
  okami terminal write main --key Down --key Enter
  okami terminal write main --scroll -3
  okami terminal write main --cols 160 --rows 50")]
    Write {
        /// The terminal's name
        name: String,
        /// The text to type, before Enter
        #[arg(required_unless_present_any = ["key", "click", "scroll", "cols", "rows"], allow_negative_numbers = true)]
        text: Option<String>,
        #[command(flatten)]
        typing: Typing,
    },
    /// Interrupt a terminal's command, and leave its shell be
    #[command(after_help = "Examples:\n  okami terminal cancel main")]
    Cancel {
        /// The terminal's name
        name: String,
        /// The command's id [default: the one that runs]
        command: Option<CommandId>,
    },
    /// Let agents use the shell that you have opened in it, such as ssh
    #[command(
        after_help = "That shell must be at an empty prompt.\n\nExamples:\n  okami terminal share main"
    )]
    Share {
        /// The terminal's name
        name: String,
    },
    /// Start a terminal's shell anew, and keep its history
    #[command(after_help = "Examples:\n  okami terminal restart main")]
    Restart {
        /// Its name
        name: String,
    },
    /// End a terminal's shell and all that runs in it
    #[command(after_help = "Examples:\n  okami terminal close main")]
    Close {
        /// Its name
        name: String,
    },
}

#[derive(Debug, Clone, Copy, ValueEnum)]
pub(crate) enum TerminalView {
    Screen,
    Tail,
    Buffer,
}
