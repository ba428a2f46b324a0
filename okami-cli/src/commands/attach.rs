//! `okami attach`.

use std::io::{self, Read, Write};
use std::os::fd::AsFd;
use std::sync::Arc;
use std::thread;

use nix::poll::{PollFd, PollFlags, poll};
use nix::sys::signal::{SigSet, Signal};
use nix::sys::termios::{self, SetArg, Termios};
use okami_core::{Attach, ErrorCode, Terminal, Viewer, Workspace};

use crate::failure::{Failure, Result};
use crate::output;

/// Ctrl-\ as a terminal sends it, plainly and under `modifyOtherKeys`.
const DETACH: [&[u8]; 3] = [b"\x1c", b"\x1b[27;5;92~", b"\x1b[92;5u"];
/// Ctrl-].
const SHARE: &[u8] = b"\x1d";

pub(super) fn size() -> (u16, u16) {
    let size = terminal_size::terminal_size_of(io::stdin());
    size.map_or((80, 24), |(cols, rows)| (cols.0.clamp(1, 1000), rows.0.clamp(1, 1000)))
}

/// The settings of the person's terminal, which attaching needs.
pub(super) fn settings() -> Result<Termios> {
    termios::tcgetattr(io::stdin()).map_err(|_| {
        let message = "attaching needs a terminal on standard input; without one, use terminal open -d and terminal read";
        Failure::new(ErrorCode::InvalidArgument, message)
    })
}

pub(super) fn run(workspace: &Workspace, reference: &str, read_only: bool) -> Result<()> {
    let (process, terminal) = (workspace.process(reference)?, workspace.terminal(reference).ok());
    let settings = settings()?;
    // Blocked before the size is read and before any thread starts, so that none is missed.
    use Signal::{SIGCONT, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGTSTP, SIGWINCH};
    let signals = SigSet::from_iter([SIGWINCH, SIGCONT, SIGTERM, SIGHUP, SIGINT, SIGQUIT, SIGTSTP]);
    signals.thread_block().map_err(failed)?;
    let (cols, rows) = size();
    let viewer = Arc::new(process.attach(Attach::new(cols, rows).read_only(read_only))?);

    let raw = RawMode::enter(settings, Arc::clone(&viewer))?;
    let (for_signals, for_keys) = (Arc::clone(&viewer), Arc::clone(&viewer));
    let hint = format!(
        " {}{}: Ctrl-\\ detaches ",
        output::one_line(reference),
        if read_only { " (read-only)" } else { "" }
    );
    // What the terminal showed goes to its scrollback, since the repaint would erase it.
    draw(format!("\x1b[22;0t{}", "\n".repeat(rows.into())).as_bytes());
    let hint = overlay(&hint, cols);
    if let Some(repaint) = viewer.read() {
        draw(&[&repaint, hint.as_bytes()].concat());
    }
    thread::Builder::new().spawn(move || follow_signals(&for_signals, signals)).map_err(failed)?;
    thread::Builder::new()
        .spawn(move || {
            show_hint(&for_keys, &hint);
            pass_keys(&for_keys, terminal.filter(|_| !read_only).as_ref());
        })
        .map_err(failed)?;
    while viewer.read().is_some_and(|bytes| draw(&bytes)) {}
    drop(raw);

    let info = process.info()?;
    let back = format!("detached; okami attach {reference} goes back");
    output::note(&if info.state.has_ended() { super::process::summary(&info) } else { back });
    Ok(())
}

fn failed(cause: impl std::fmt::Display) -> Failure {
    Failure::new(ErrorCode::Io, format_args!("cannot attach: {cause}"))
}

fn draw(bytes: &[u8]) -> bool {
    let mut out = io::stdout().lock();
    out.write_all(bytes).and_then(|()| out.flush()).is_ok()
}

/// `hint` in the top right corner, until the next repaint.
fn overlay(hint: &str, cols: u16) -> String {
    let column = usize::from(cols).checked_sub(unicode_width::UnicodeWidthStr::width(hint));
    column
        .map(|column| format!("\x1b7\x1b[1;{}H\x1b[0;7m{hint}\x1b8", column.max(1)))
        .unwrap_or_default()
}

fn repaint(viewer: &Viewer) {
    let (cols, rows) = size();
    let _ = viewer.resize(cols, rows);
}

fn follow_signals(viewer: &Viewer, signals: SigSet) {
    while let Ok(Signal::SIGWINCH | Signal::SIGCONT) = signals.wait() {
        repaint(viewer);
    }
    viewer.detach();
}

/// Returns at the first key, or when the hint has had its time.
fn show_hint(viewer: &Viewer, hint: &str) {
    let key_comes = |milliseconds: u16| {
        poll(&mut [PollFd::new(io::stdin().as_fd(), PollFlags::POLLIN)], milliseconds) != Ok(0)
    };
    // A program that has just been resized draws over the first one.
    if !key_comes(300) {
        draw(hint.as_bytes());
        key_comes(4000);
    }
    repaint(viewer);
}

fn pass_keys(viewer: &Viewer, terminal: Option<&Terminal>) {
    let mut input = io::stdin().lock();
    // Larger than the buffer of standard input, so that nothing is left behind in that.
    let mut buffer = vec![0; 16 << 10];
    while let Ok(count @ 1..) = input.read(&mut buffer) {
        let keys = &buffer[..count];
        let detach_at = DETACH
            .iter()
            .filter_map(|key| keys.windows(key.len()).position(|part| part == *key))
            .min();
        // Where there is nothing to share, and in a full-screen program, the key is the program's.
        let shared = keys == SHARE
            && !viewer.modes().alternate_screen
            && terminal.is_some_and(|one| {
                one.info().is_ok_and(|info| info.shows_a_shell()) && one.share().is_ok()
            });
        if !shared {
            // A read-only viewer's keys are refused, and the end of the process is for the reader to see.
            let _ = viewer.send_keys(&keys[..detach_at.unwrap_or(count)]);
        }
        if detach_at.is_some() {
            break;
        }
    }
    viewer.detach();
}

/// The person's terminal in raw mode. Dropping it puts everything back.
struct RawMode {
    before: Termios,
    viewer: Arc<Viewer>,
}

impl RawMode {
    fn enter(before: Termios, viewer: Arc<Viewer>) -> Result<RawMode> {
        let mut raw = before.clone();
        termios::cfmakeraw(&mut raw);
        termios::tcsetattr(io::stdin(), SetArg::TCSANOW, &raw).map_err(failed)?;
        Ok(RawMode { before, viewer })
    }
}

impl Drop for RawMode {
    fn drop(&mut self) {
        draw(&[&self.viewer.restore()[..], b"\x1b[23;0t"].concat());
        let _ = termios::tcsetattr(io::stdin(), SetArg::TCSADRAIN, &self.before);
    }
}
