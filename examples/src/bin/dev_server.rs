//! Starts a web server, hears from a watch that it is up, fetches a page and stops it.

use std::io::{Read, Write};
use std::net::TcpStream;
use std::time::Duration;

use okami_core::{EventCursor, EventKind, Process, Start, Workspace};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    okami_core::init();
    let agent = Workspace::open(".")?.agent("builder")?;
    let events = agent.subscribe(EventCursor::NOW)?;
    let serve = Start::new("python3 -u -m http.server 0 --bind 127.0.0.1");
    let server = agent.start(serve.watch(r"port \d+").notify(true).ephemeral(true))?;

    let event = events.receiver().recv_timeout(Duration::from_secs(60))??;
    let EventKind::Watch { line, .. } = event.kind else {
        return Err(format!("the server ended early; see okami process log {}", server.id()).into());
    };
    let port = line.split(' ').find_map(|word| word.parse::<u16>().ok()).ok_or("no port")?;

    let mut connection = TcpStream::connect(("127.0.0.1", port))?;
    connection.write_all(b"HEAD / HTTP/1.0\r\n\r\n")?;
    let mut answer = String::new();
    connection.read_to_string(&mut answer)?;
    println!("{}", answer.lines().next().unwrap_or_default());
    println!("{}", server.kill(Process::GRACE)?.state);
    Ok(())
}
