//! Okami's benchmarks, each beside its peers in the same run.

mod measure;
mod screen;

use std::path::Path;
use std::process::ExitCode;

const USAGE: &str = "usage: okami-benches [screen [FOLDER]]

With no arguments, runs every benchmark.

  screen [FOLDER]   throughput and memory of the screen buffer, on generated
                    streams or on each file in FOLDER";

fn main() -> ExitCode {
    let args: Vec<String> = std::env::args().skip(1).collect();
    let result = match args.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        [] | ["screen"] => screen::run(None),
        ["screen", folder] => screen::run(Some(Path::new(folder))),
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
