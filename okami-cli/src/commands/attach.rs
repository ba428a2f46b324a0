//! `okami attach`.

use std::io::{self, IsTerminal};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use okami_core::{
    Attach, ErrorCode, Process, Terminal, Viewer, Workspace, interruptible, shell_line,
};
use unicode_width::UnicodeWidthStr;

use crate::console::{self, Console, Input, draw};
use crate::failure::{Failure, Result};
use crate::{describe, output};

/// Ctrl-\ as a terminal sends it, plainly and under `modifyOtherKeys`.
const DETACH: [&[u8]; 3] = [b"\x1c", b"\x1b[27;5;92~", b"\x1b[92;5u"];
/// Ctrl-].
const SHARE: &[u8] = b"\x1d";
/// A program that has just been resized draws over the hint, which is drawn again after this.
const HINT_AGAIN: Duration = Duration::from_millis(300);
const HINT_STAYS: Duration = Duration::from_secs(4);

pub(super) fn check_terminal() -> Result<()> {
    if io::stdin().is_terminal() {
        return Ok(());
    }
    let message = "attaching needs a terminal on standard input; without one, use terminal open -d and terminal read";
    Err(Failure::new(ErrorCode::InvalidArgument, message))
}

pub(super) fn run(workspace: &Workspace, reference: &str, read_only: bool) -> Result<()> {
    let process = workspace.process(reference)?;
    check_terminal()?;
    let console = Console::new().map_err(failed)?;
    let attachment = Attachment::new(workspace, &process, reference, read_only)?;
    attachment.listen(&console).and_then(|one| one.show(&console)).map_err(failed)?;

    let elsewhere = workspace.address().map(|address| shell_line(["-w", address])).transpose()?;
    let elsewhere = elsewhere.map_or(String::new(), |flag| format!(" {flag}"));
    let back = format!("detached; okami attach {reference}{elsewhere} goes back");
    // The person may have left because the connection has stalled.
    let until = Instant::now() + Duration::from_secs(3);
    let info = interruptible(move || Instant::now() >= until, || process.info());
    output::note(&match info {
        Ok(info) if info.state.has_ended() => describe::summary(&info),
        Err(error) if error.code() != ErrorCode::Interrupted => return Err(error.into()),
        _ => back,
    });
    Ok(())
}

fn failed(cause: io::Error) -> Failure {
    Failure::new(ErrorCode::Io, format_args!("cannot attach: {cause}"))
}

/// A connection to a process's terminal, ready to be shown.
pub(super) struct Attachment {
    viewer: Viewer,
    /// The terminal, if it is one and the person can share a shell in it.
    terminal: Option<Terminal>,
    hint: String,
    /// Until the first key, or until the hint has had its time.
    hint_shows: AtomicBool,
}

impl Attachment {
    /// `label` is what the person knows the process as.
    pub(super) fn new(
        workspace: &Workspace,
        process: &Process,
        label: &str,
        read_only: bool,
    ) -> okami_core::Result<Attachment> {
        let terminal = workspace.terminal(process.id()).ok().filter(|_| !read_only);
        let (cols, rows) = console::size();
        let viewer = process.attach(Attach::new(cols, rows).read_only(read_only))?;
        let mode = if read_only { " (read-only)" } else { "" };
        let hint = format!(" {}{mode}: Ctrl-\\ detaches ", output::one_line(label));
        Ok(Attachment { viewer, terminal, hint, hint_shows: AtomicBool::new(true) })
    }

    /// Gives it the keys. That comes before any change on the screen, which invites them.
    pub(super) fn listen(self, console: &Arc<Console>) -> io::Result<Arc<Attachment>> {
        console.make_raw()?;
        let attachment = Arc::new(self);
        let listener = Arc::downgrade(&attachment);
        console
            .listen(move |input| drop(listener.upgrade().inspect(|one| one.handle(input))))
            .inspect_err(|_| console.restore())?;
        Ok(attachment)
    }

    /// Gives it the screen until the person detaches or the process ends.
    pub(super) fn show(self: Arc<Attachment>, console: &Console) -> io::Result<()> {
        let shown = self.relay();
        let _ = draw(&[&self.viewer.restore()[..], b"\x1b[23;0t"].concat());
        console.restore();
        shown
    }

    fn relay(&self) -> io::Result<()> {
        // What the terminal showed goes to its scrollback, since the repaint would erase it.
        draw(format!("\x1b[22;0t{}", "\n".repeat(console::size().1.into())).as_bytes())?;

        let relay_for = |time: Duration| {
            let started = Instant::now();
            while let Some(left) = time.checked_sub(started.elapsed()) {
                if self.viewer.read_timeout(left).is_none_or(|bytes| draw(&bytes).is_err()) {
                    return false;
                }
            }
            true
        };
        let Some(first_paint) = self.viewer.read() else { return Ok(()) };
        draw(&first_paint)?;
        if [HINT_AGAIN, HINT_STAYS].into_iter().all(|time| self.draw_hint() && relay_for(time)) {
            self.remove_hint();
            relay_for(Duration::MAX);
        }
        Ok(())
    }

    fn handle(&self, input: Input) {
        match input {
            Input::Keys(keys) => {
                self.remove_hint();
                self.pass(keys);
            }
            Input::Repaint => self.repaint(),
            Input::Suspend | Input::End => self.viewer.detach(),
        }
    }

    fn pass(&self, keys: &[u8]) {
        let detach_at = DETACH
            .iter()
            .filter_map(|key| keys.windows(key.len()).position(|part| part == *key))
            .min();
        if keys != SHARE || !self.share() {
            // A read-only viewer's keys are refused, and the end of the process is for the reader to see.
            let _ = self.viewer.send_keys(&keys[..detach_at.unwrap_or(keys.len())]);
        }
        if detach_at.is_some() {
            self.viewer.detach();
        }
    }

    /// `false` where there is nothing to share, and in a full-screen program.
    fn share(&self) -> bool {
        !self.viewer.modes().alternate_screen
            && self.terminal.as_ref().is_some_and(|one| {
                one.info().is_ok_and(|info| info.shows_a_shell()) && one.share().is_ok()
            })
    }

    /// In the top right corner, until the next repaint. `false` if the terminal has gone.
    fn draw_hint(&self) -> bool {
        let column = usize::from(console::size().0).checked_sub(self.hint.width());
        column.filter(|_| self.hint_shows.load(Ordering::Relaxed)).is_none_or(|column| {
            draw(format!("\x1b7\x1b[1;{}H\x1b[0;7m{}\x1b8", column.max(1), self.hint).as_bytes())
                .is_ok()
        })
    }

    fn remove_hint(&self) {
        if self.hint_shows.swap(false, Ordering::Relaxed) {
            self.repaint();
        }
    }

    fn repaint(&self) {
        let (cols, rows) = console::size();
        let _ = self.viewer.resize(cols, rows);
    }
}
