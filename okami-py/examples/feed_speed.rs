//! The Rust side of `benches/python`: prints the CPU seconds that feeding a file to a screen takes.

use std::error::Error;
use std::hint::black_box;
use std::time::Duration;

use nix::time::ClockId;
use okami_core::Screen;

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [path, chunk] = &arguments[..] else { return Err("usage: feed_speed FILE CHUNK".into()) };
    let (bytes, chunk) = (std::fs::read(path)?, chunk.parse()?);
    let mut screen = Screen::new(120, 40)?;
    let now = || ClockId::CLOCK_THREAD_CPUTIME_ID.now().map(Duration::from);
    let start = now()?;
    bytes.chunks(chunk).for_each(|chunk| screen.feed(chunk));
    black_box(&screen);
    println!("{}", (now()? - start).as_secs_f64());
    Ok(())
}
