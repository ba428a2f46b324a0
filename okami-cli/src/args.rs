//! The command line's grammar and help.

use std::path::PathBuf;
use std::time::Duration;

use clap::{Args, Parser, Subcommand, ValueEnum};

/// Start jobs that outlive their host; list, follow and end them from any shell.
#[derive(Debug, Parser)]
#[command(
    name = "okami",
    version,
    max_term_width = 80,
    after_help = "\
Examples:
  okami process start --name web -- python3 -u -m http.server
  okami ps
  okami process log web -f
  okami process kill web"
)]
pub(crate) struct Cli {
    #[command(subcommand)]
    pub command: Command,
    #[command(flatten)]
    pub global: Global,
}

#[derive(Debug, Args)]
#[command(next_help_heading = "Options for every command")]
pub(crate) struct Global {
    /// Use this folder as the workspace
    #[arg(short, long, global = true, value_name = "DIR")]
    pub workspace: Option<PathBuf>,
    /// Use the workspace agents/NAME
    #[arg(short, long, global = true, value_name = "NAME", conflicts_with = "workspace")]
    pub agent_workspace: Option<String>,
    /// Act as this agent
    #[arg(long = "as", global = true, value_name = "NAME")]
    pub actor: Option<String>,
    /// Print results and errors as JSON
    #[arg(long, global = true)]
    pub json: bool,
}

#[derive(Debug, Subcommand)]
pub(crate) enum Command {
    /// List processes
    #[command(after_help = "\
Examples:
  okami ps
  okami ps --all
  okami ps --json")]
    Ps(Ps),
    /// Start, read, wait for and end processes
    #[command(after_help = "\
With no command, it lists them. An ID can be a name, or the start of an id.

Examples:
  okami process start --name build -- cargo build
  okami process wait build -t 600
  okami process log build -n 50")]
    Process {
        #[command(subcommand)]
        command: Option<ProcessCommand>,
        #[command(flatten)]
        list: Ps,
    },
    /// Open, read and use shells that you share with agents
    #[command(after_help = "\
With no command, it lists them.

Examples:
  okami terminal open main
  okami terminal run main --as builder -- make test
  okami terminal read main --view tail")]
    Terminal {
        #[command(subcommand)]
        command: Option<TerminalCommand>,
    },
    /// Use a terminal or an interactive process; Ctrl-\ detaches
    #[command(after_help = "\
In a terminal, Ctrl-] shares the shell that you have opened in it, such as ssh.

Examples:
  okami attach main
  okami attach py --read-only")]
    Attach {
        /// Its name or id
        name: String,
        /// Only watch
        #[arg(long)]
        read_only: bool,
    },
    /// Remove dead sockets and half-made records
    #[command(after_help = "\
Examples:
  okami clean
  okami clean --deep --dry-run")]
    Clean {
        /// Also remove finished processes past their time to live
        #[arg(long)]
        deep: bool,
        /// Only list what would go
        #[arg(long)]
        dry_run: bool,
    },
    /// Run one of the agents' tools, and print its JSON result
    #[command(after_help = call_help())]
    Call {
        /// The tool's name
        tool: String,
        /// Its arguments as a JSON object, or - to read them from standard input
        #[arg(value_name = "JSON")]
        arguments: Option<String>,
    },
    /// Print what a terminal would show for some bytes
    #[command(after_help = "\
Examples:
  okami render --view buffer typescript
  printf '10%%\\r100%%' | okami render --rows 1")]
    Render(Render),
}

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
  okami process log web -f")]
    Log {
        /// The process's id or name
        id: String,
        /// Start this many lines from the end
        #[arg(short = 'n', long, default_value_t = 200)]
        lines: u64,
        /// Go on printing new lines until it ends
        #[arg(short, long)]
        follow: bool,
    },
    /// Wait for a process to end, and exit with its code
    #[command(after_help = "\
It exits with 124 on a timeout, and with 125 if the process is lost or the wait
fails. With --pattern, 0 means a match and nothing else.

Examples:
  okami process wait build -t 600 && echo built
  okami process wait web --pattern 'Listening on'")]
    Wait {
        /// The process's id or name
        id: String,
        /// Give up after this many seconds, or never with inf
        #[arg(short, long, default_value = "60", value_name = "SECONDS", value_parser = seconds)]
        timeout: Duration,
        /// Also stop at a line that matches this regular expression
        #[arg(long, value_name = "RE", allow_hyphen_values = true)]
        pattern: Option<String>,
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
  okami process write py '6*7'
  okami process write py --key C-c
  okami process write py --eof")]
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
    /// One word is a shell line; several are an argument list, kept word for word
    #[arg(required = true)]
    pub cmd: Vec<String>,
}

#[derive(Debug, Args)]
pub(crate) struct Write {
    /// The process's id or name
    pub id: String,
    /// The text to type, before Enter
    #[arg(required_unless_present_any = ["key", "eof"], allow_negative_numbers = true)]
    pub text: Option<String>,
    /// Do not press Enter after the text
    #[arg(long)]
    pub no_submit: bool,
    /// Then press this key, such as C-c, Up or Escape; may be repeated
    #[arg(long)]
    pub key: Vec<String>,
    /// Send end of file last
    #[arg(long)]
    pub eof: bool,
}

#[derive(Debug, Args)]
pub(crate) struct Render {
    /// The screen's width
    #[arg(long, default_value_t = 120)]
    pub cols: u16,
    /// The screen's height
    #[arg(long, default_value_t = 40)]
    pub rows: u16,
    /// What to print
    #[arg(long, value_enum, default_value_t = View::Screen)]
    pub view: View,
    /// The bytes; standard input if it is missing or -
    pub file: Option<PathBuf>,
}

#[derive(Debug, Clone, Copy, ValueEnum)]
pub(crate) enum View {
    Screen,
    Buffer,
}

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
        /// Do not attach
        #[arg(short, long)]
        detached: bool,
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
        /// Wait this long for a free prompt
        #[arg(long, default_value = "0", value_name = "SECONDS", value_parser = seconds)]
        wait_for_prompt: Duration,
        /// One word is a shell line; several are an argument list, kept word for word
        #[arg(required = true)]
        cmd: Vec<String>,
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

fn call_help() -> String {
    let names: Vec<&str> = okami_core::Tool::all().iter().map(okami_core::Tool::name).collect();
    format!(
        "It acts as the agent \"agent\" unless --as names another. The tools are {}.

Examples:
  okami call run_shell '{{\"cmd\": \"make test\", \"timeout\": 300}}'
  okami call events_wait '{{\"cursor\": \"now\"}}' --as builder",
        names.join(", ")
    )
}

fn seconds(text: &str) -> Result<Duration, &'static str> {
    duration(text, 1.0)
}

fn hours(text: &str) -> Result<Duration, &'static str> {
    duration(text, 3600.0)
}

fn duration(text: &str, unit: f64) -> Result<Duration, &'static str> {
    let number = text
        .parse::<f64>()
        .ok()
        .filter(|&number| number >= 0.0)
        .ok_or("it should be a number, 0 or more")?;
    Ok(Duration::try_from_secs_f64(number * unit).unwrap_or(Duration::MAX))
}
