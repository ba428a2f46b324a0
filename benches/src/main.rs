//! Okami's benchmarks, each beside its peers in the same run.

mod measure;
mod redaction;
mod screen;
mod terminal;

use std::path::Path;
use std::process::ExitCode;

const USAGE: &str = "usage: okami-benches [screen [FOLDER] | terminal | redaction]

With no arguments, runs every benchmark.

  screen [FOLDER]   throughput and memory of the screen buffer, on generated
                    streams or on each file in FOLDER
  terminal          the round trip of a command in a shared terminal
  redaction         the share of a job's time that hiding secrets takes";

fn main() -> ExitCode {
    okami_core::init();
    let args: Vec<String> = std::env::args().skip(1).collect();
    let screen = |folder| screen::run(folder).map_err(Into::into);
    let result = match args.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        [] => screen(None).and_then(|()| terminal::run()).and_then(|()| redaction::run()),
        ["redaction"] => redaction::run(),
        ["screen"] => screen(None),
        ["terminal"] => terminal::run(),
        ["screen", folder] => screen(Some(Path::new(folder))),
        _ => {
            eprintln!("{USAGE}");
            return ExitCode::from(2);
        }
    };
    if let Err(error) = result {
        eprintln!("okami-benches: {error}");
        return ExitCode::FAILURE;
    }
    ExitCode::SUCCESS
}
