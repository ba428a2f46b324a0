//! The `okami` command.

mod args;
mod commands;
mod failure;
mod output;
mod table;

use std::process::ExitCode;

use clap::Parser;

fn main() -> ExitCode {
    okami_core::init();
    ExitCode::from(commands::run(args::Cli::parse()))
}
