//! Okami's benchmarks, each beside its peers in the same run. `benches/run` builds and runs them.

mod echo;
mod idle;
mod logging;
mod measure;
mod peers;
mod redaction;
mod report;
mod scale;
mod scratch;
mod screen;
mod slow_disk;
mod terminal;

use std::path::Path;
use std::process::ExitCode;

type Result<T = ()> = std::result::Result<T, Box<dyn std::error::Error>>;

type Benchmark = fn() -> Result;

const BENCHMARKS: [(&str, Benchmark); 11] = [
    ("screen", screen::generated),
    ("programs", screen::recorded),
    ("log", logging::run),
    ("redaction", redaction::run),
    ("terminal", terminal::run),
    ("echo", echo::run),
    ("stall", echo::stalled),
    ("idle", idle::run),
    ("job", terminal::job),
    ("pages", scale::pages),
    ("ps", scale::records),
];

fn main() -> ExitCode {
    okami_core::init();
    let args: Vec<String> = std::env::args().skip(1).collect();
    let is_asked = |name: &str| args.is_empty() || args.iter().any(|arg| arg == name);
    let names = BENCHMARKS.map(|(name, _)| name);
    let result = match &args[..] {
        [first, folder] if first == "screen" && Path::new(folder).is_dir() => {
            screen::from_files(Path::new(folder))
        }
        _ if args.iter().all(|arg| names.contains(&&**arg)) => {
            BENCHMARKS.iter().filter(|(name, _)| is_asked(name)).try_for_each(|(_, run)| run())
        }
        _ => {
            eprintln!("usage: benches/run [{}]…", names.join(" | "));
            eprintln!("       benches/run screen FOLDER");
            return ExitCode::from(2);
        }
    };
    if let Err(error) = result {
        eprintln!("okami-benches: {error}");
        return ExitCode::FAILURE;
    }
    ExitCode::SUCCESS
}
