//! The `okami` command.

mod args;
mod calls;
mod commands;
mod console;
mod describe;
mod failure;
mod input;
mod logging;
mod open;
mod outline;
mod output;
mod short;
mod table;
mod title;

use std::process::ExitCode;

use clap::Parser;

fn main() -> ExitCode {
    okami_core::init();
    commands::complete();
    logging::init();
    ExitCode::from(commands::run(args::Cli::parse()))
}
