//! `okami completions`.

use clap::builder::PossibleValuesParser;
use clap::{Command, CommandFactory};
use clap_complete::Shell;
use okami_core::{Tool, ToolFormat, ToolSet};

use crate::args::Cli;
use crate::describe::SIGNALS;
use crate::failure::Result;
use crate::output;

pub(super) fn run(shell: Shell) -> Result<()> {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut with_offers(Cli::command()), "okami", &mut script);
    output::print(&String::from_utf8_lossy(&script))
}

/// The library reads some values in many spellings, so the grammar does not list them. This adds
/// the usual ones.
fn with_offers(command: Command) -> Command {
    let name = command.get_name().to_owned();
    command.mut_subcommands(with_offers).mut_args(|argument| {
        let offers = match (name.as_str(), argument.get_id().as_str()) {
            (_, "sandbox") => vec!["read-only", "normal", "yolo"],
            ("call", "tool") => Tool::all().iter().map(Tool::name).collect(),
            ("tools", "format") => ToolFormat::names().collect(),
            (_, "tools") => ToolSet::names().collect(),
            ("signal", "signal") => SIGNALS.map(|(name, _)| name).to_vec(),
            _ => return argument,
        };
        argument.value_parser(PossibleValuesParser::new(offers))
    })
}
