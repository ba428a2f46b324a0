//! Giving the person a link: on stdout, in their browser, and anew at each Enter.

use std::env;
use std::io::{self, IsTerminal};
use std::net::SocketAddrV4;
use std::os::unix::process::CommandExt;
use std::process::{Command, Stdio};
use std::sync::Arc;
use std::time::Duration;

use nix::sys::signal::{SigSet, Signal};
use okami_core::{Door, Exposure};
use serde_json::json;

use crate::failure::Result;
use crate::output;

pub(super) fn offer(door: Arc<Door>, address: SocketAddrV4, opens: bool, json: bool) -> Result<()> {
    let print = move |is_passed_on: bool| -> Result<String> {
        let is_private = !is_passed_on && io::stdout().is_terminal();
        let code =
            door.new_code(if is_private { Exposure::Private } else { Exposure::Readable })?;
        // A browser sends no fragment to any server, and puts none in a referrer.
        let link = format!("http://{address}/#{code}");
        output::report(json, &json!({"link": link}), &link).map(|()| link)
    };
    let browser = opens.then(browser).flatten();
    let link = print(browser.is_some())?;
    if let Some(browser) = browser {
        in_background(move || open(&browser, &link));
    }
    if io::stdin().is_terminal() {
        output::note("the link works once; Enter prints another, and Ctrl-C stops the server");
        in_background(move || at_each_enter(|| print(false).is_ok()));
    }
    Ok(())
}

fn in_background(work: impl FnOnce() + Send + 'static) {
    if let Err(error) = std::thread::Builder::new().spawn(work) {
        output::warn(format_args!("cannot start a thread: {error}"));
    }
}

/// With no display, `xdg-open` would give the one-time link to a browser that has no scripts.
fn browser() -> Option<String> {
    let variable = |name| env::var(name).ok().filter(|value| !value.is_empty());
    variable("BROWSER").or_else(|| match env::consts::OS {
        "macos" => Some("open".into()),
        _ => variable("DISPLAY").or(variable("WAYLAND_DISPLAY")).map(|_| "xdg-open".into()),
    })
}

fn open(browser: &str, link: &str) {
    let mut command = Command::new(browser);
    // In a group of its own, so that the Ctrl-C which ends the server leaves it be.
    command.arg(link).process_group(0);
    let cause =
        match command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null()).status() {
            Ok(status) if status.success() => return,
            Ok(status) => status.to_string(),
            Err(error) => error.to_string(),
        };
    output::warn(format_args!("cannot open the link with {browser} ({cause}); open it yourself"));
}

fn at_each_enter(act: impl Fn() -> bool) {
    // In the background, a read then fails where it would have stopped the whole server.
    if SigSet::from(Signal::SIGTTIN).thread_block().is_err() {
        return;
    }
    loop {
        match io::stdin().read_line(&mut String::new()) {
            Ok(1..) if act() => {}
            Ok(_) => return,
            Err(_) => std::thread::sleep(Duration::from_secs(1)),
        }
    }
}
