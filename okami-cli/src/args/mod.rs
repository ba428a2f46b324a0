//! The command line's grammar and help.

mod exec;
mod graph;
mod process;
mod schedule;
mod steps;
mod terminal;
mod values;

use std::path::PathBuf;

use clap::{Args, Parser, Subcommand, ValueEnum, ValueHint};
use clap_complete::Shell;
use okami_core::{SandboxMode, ToolFormat, ToolSet};

pub(crate) use exec::{Exec, FileCommand};
pub(crate) use graph::{GraphCommand, GraphFormat, NewNode};
pub(crate) use process::{ProcessCommand, Ps, Start, Write};
pub(crate) use schedule::ScheduleCommand;
pub(crate) use terminal::{TerminalCommand, TerminalView};
pub(crate) use values::{absolute, command_line};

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
    /// Use this folder as the workspace, or an address such as ssh://HOST/PATH
    #[arg(short, long, global = true, value_name = "DIR", value_hint = ValueHint::DirPath)]
    pub workspace: Option<PathBuf>,
    /// Use the workspace agents/NAME
    #[arg(short, long, global = true, value_name = "NAME", conflicts_with = "workspace")]
    pub agent_workspace: Option<String>,
    /// Act as this agent
    #[arg(long = "as", global = true, value_name = "NAME")]
    pub actor: Option<String>,
    /// Use this mode, whatever okami.yaml says: read-only, normal or yolo
    #[arg(long, global = true, value_name = "MODE")]
    pub sandbox: Option<SandboxMode>,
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
    /// Watch processes and terminals live; attach, signal and kill
    #[command(after_help = "\
Keys:
  ↑ ↓, k j   select; also PgUp, PgDn, Home and End
  enter      attach, until Ctrl-\\; without a terminal, as tab
  r          attach read-only
  tab        give the preview the whole window, or take it back
  s          pick a signal and send it
  x          kill it and all its descendants, after a y
  a          see a call that waits for your approval, and decide
  /          list only what has some text; esc lists all again
  q          quit

Examples:
  okami top
  okami top -w ~/project --as builder")]
    Top,
    /// Open the workspace as a canvas in your browser
    #[command(after_help = "\
It prints a link that works once, and serves it until Ctrl-C. Enter prints
another. Jobs and terminals go on when it ends.

Examples:
  okami web
  okami web --port 7420 --no-open")]
    Web {
        /// The port on 127.0.0.1; any free one by default
        #[arg(long, value_name = "N", default_value_t = 0, hide_default_value = true)]
        port: u16,
        /// Only print the link, and start no browser
        #[arg(long)]
        no_open: bool,
    },
    /// Show what has run, who ran it, and what was refused
    #[command(after_help = "\
Examples:
  okami history
  okami history --since 12h --failed
  okami history --owner human --json")]
    History(History),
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
    /// Run a command to its end, with its exact stdout, stderr and exit code
    #[command(after_help = "\
It exits with 124 on a timeout, and with 125 if the command is refused or lost.
Ctrl-C kills the command and all its descendants.

Examples:
  okami exec --as builder -- git diff --binary > change.patch
  okami exec --stdin names.txt -t 60 -- sort -u")]
    Exec(Exec),
    /// Read or write a file, as far as the sandbox lets a command
    #[command(after_help = "\
Examples:
  okami file read config.toml --redacted
  okami file write config.toml --as builder < new.toml")]
    File {
        #[command(subcommand)]
        command: FileCommand,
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
    /// Draw a terminal or an interactive process as PNG or SVG, with secrets hidden
    #[command(after_help = "\
Examples:
  okami screenshot main -o main.png
  okami screenshot htop -o htop.svg")]
    Screenshot(Screenshot),
    /// Draw or change who reaches a terminal, and which files it is given
    #[command(after_help = "\
With no command, it draws the graph.

Examples:
  okami graph add agent maintainer
  okami graph connect maintainer main
  okami graph --format mermaid")]
    Graph {
        #[command(subcommand)]
        command: Option<GraphCommand>,
        /// How to draw it
        #[arg(long, value_enum, default_value_t = GraphFormat::Text)]
        format: GraphFormat,
    },
    /// Run a command in a terminal, or prompt an agent, at set times
    #[command(after_help = "\
With no command, it lists the schedules.

Examples:
  okami schedule add tests --terminal main --every 10m -- make test
  okami schedule resume tests
  okami schedule history tests")]
    Schedule {
        #[command(subcommand)]
        command: Option<ScheduleCommand>,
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
    /// Serve the tools to an MCP client, over standard input and output
    #[command(after_help = "\
It acts as the agent \"agent\" unless --as names another.

Examples:
  okami mcp
  okami mcp --tools shell
  okami mcp --as builder -w ~/project --sandbox normal")]
    Mcp(Mcp),
    /// Print the tools' definitions, as a JSON list for a model
    #[command(
        after_help = "Examples:\n  okami tools\n  okami tools --format anthropic --tools shell"
    )]
    Tools {
        /// mcp, openai, openai-strict, openai-responses, anthropic or gemini
        #[arg(long, default_value = "mcp")]
        format: ToolFormat,
        /// shell, processes, terminals or all
        #[arg(long, value_name = "SET", default_value = "all")]
        tools: ToolSet,
    },
    /// Print a skill file that teaches an agent the tools
    #[command(
        after_help = "Examples:\n  okami skill\n  mkdir -p .agents/skills/okami && okami skill > .agents/skills/okami/SKILL.md"
    )]
    Skill,
    /// Print every operation as JSON, to generate a binding from
    #[command(hide = true)]
    Operations,
    /// Show the sandbox policy, ask for its verdict, or trust new settings
    #[command(after_help = "\
With no command, it shows the policy.

Examples:
  okami policy
  okami policy check -- cat .env
  okami policy trust")]
    Policy {
        #[command(subcommand)]
        command: Option<PolicyCommand>,
    },
    /// List the agents' calls that wait for your approval
    #[command(after_help = "Examples:\n  okami approvals\n  okami approvals --json")]
    Approvals,
    /// Let an agent repeat a call that waits, once
    #[command(after_help = "Examples:\n  okami approve c41d07be")]
    Approve {
        /// Its id, as okami approvals lists it
        id: String,
    },
    /// Refuse a call that waits
    #[command(after_help = "Examples:\n  okami deny c41d07be")]
    Deny {
        /// Its id, as okami approvals lists it
        id: String,
    },
    /// Print what a terminal would show for some bytes
    #[command(after_help = "\
Examples:
  okami render --view buffer typescript
  printf '10%%\\r100%%' | okami render --rows 1")]
    Render(Render),
    /// Check that everything works here, and say how to mend what does not
    #[command(after_help = "\
It tries the keeper, each shell and each backend in a scratch folder, and
changes nothing in the workspace. It exits with 1 if something is broken.

Examples:
  okami doctor
  okami doctor --json")]
    Doctor,
    /// Copy this program to a machine or a container, for -w ADDRESS
    #[command(after_help = "\
It goes by your own ssh, docker or kubectl, and prints the program's path there.

Examples:
  okami install ssh://build.example.org
  okami install docker://sandbox
  okami install kubernetes://evals/worker-0
  okami -w docker://sandbox/work ps")]
    Install {
        /// ssh://HOST, docker://CONTAINER or kubernetes://NAMESPACE/POD
        address: String,
        /// Copy this okami instead, such as one for another processor
        #[arg(long, value_name = "FILE")]
        program: Option<PathBuf>,
    },
    /// Be the far side of a remote workspace, on stdin and stdout
    #[command(after_help = "\
Okami runs it for you, through ssh, docker or kubectl.

Examples:
  okami -w ssh://build.example.org/srv/app ps")]
    Serve,
    /// Print the script that completes okami's commands in a shell
    #[command(after_help = "\
Examples:
  okami completions bash > ~/.local/share/bash-completion/completions/okami
  okami completions zsh > ~/.zfunc/_okami    # a folder in your fpath
  okami completions fish > ~/.config/fish/completions/okami.fish")]
    Completions {
        /// The shell
        shell: Shell,
    },
}

#[derive(Debug, Subcommand)]
pub(crate) enum PolicyCommand {
    /// Say whether a command would be allowed here, and run nothing
    #[command(after_help = "\
It exits with 0 if the command is allowed, and with 1 if not.

Examples:
  okami policy check -- 'cd ~/.ssh && cat id_rsa'
  okami policy check --sandbox read-only -- make")]
    Check {
        /// One word is a shell line; several are a program and its arguments
        #[arg(required = true, value_name = "CMD")]
        cmd: Vec<String>,
    },
    /// Accept settings that are looser than those that hold, and show what that changes
    #[command(after_help = "Examples:\n  okami policy\n  okami policy trust")]
    Trust,
}

#[derive(Debug, Args)]
pub(crate) struct History {
    /// Only what has run within this time, such as 30m, 12h or 2d
    #[arg(long, value_name = "TIME", value_parser = values::interval)]
    pub since: Option<std::time::Duration>,
    /// Only that of this agent, or of human
    #[arg(long, value_name = "NAME")]
    pub owner: Option<String>,
    /// Only what has failed, or was interrupted, refused or missed
    #[arg(long)]
    pub failed: bool,
    /// How many of the newest to show
    #[arg(short = 'n', long, value_name = "COUNT", default_value_t = 100)]
    pub limit: usize,
}

#[derive(Debug, Args)]
pub(crate) struct Screenshot {
    /// Its name or id
    pub name: String,
    /// The file to write, or - for standard output
    #[arg(short, long, value_name = "FILE")]
    pub output: PathBuf,
    /// The kind of image [default: by the file's name, or else png]
    #[arg(long, value_enum)]
    pub format: Option<ImageFormat>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, ValueEnum)]
pub(crate) enum ImageFormat {
    Png,
    Svg,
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

#[derive(Debug, Args)]
pub(crate) struct Mcp {
    /// shell, processes, terminals or all
    #[arg(long, value_name = "SET", default_value = "all")]
    pub tools: ToolSet,
    /// Give each result as a whole JSON object, for a program
    #[arg(long)]
    pub full: bool,
    /// End each wait after this long, since many clients give up on a call at 60 s
    #[arg(long, value_name = "SECONDS", default_value = "50", value_parser = values::seconds)]
    pub max_wait: std::time::Duration,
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
