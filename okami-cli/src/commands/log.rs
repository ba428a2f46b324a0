//! `okami process log`.

use std::io;
use std::os::fd::AsFd;

use nix::poll::{PollFd, PollFlags, PollTimeout, poll};
use okami_core::{Followed, Log, LogPage, Process};
use serde::Serialize;
use unicode_width::UnicodeWidthStr;

use crate::describe;
use crate::failure::Result;
use crate::output::{self, inert};
use crate::short::count;

pub(super) fn run(process: &Process, lines: u64, follow: bool, json: bool) -> Result<()> {
    if json && !follow {
        let offset = -i64::try_from(lines).unwrap_or(i64::MAX);
        return output::print_json(
            &process.log(Log::new().offset(offset).limit(lines as usize).max_chars(usize::MAX))?,
        );
    }
    let steps = process.follow(lines)?;
    let steps = if follow { steps } else { steps.so_far() };
    if follow {
        exit_when_output_closes();
    }
    let mut printer = Printer::default();
    for step in steps {
        if json { output::print_json(&step?)? } else { printer.show(step?)? }
    }
    printer.leave_line()?;
    if follow
        && !json
        && let Ok(info) = process.info()
    {
        output::note(&describe::summary(&info));
    }
    Ok(())
}

/// Prints the result as `json`, or else each line of a search's `page` after its number.
pub(super) fn print_matches(json: Option<&impl Serialize>, page: &LogPage) -> Result<()> {
    if let Some(result) = json {
        return output::print_json(result);
    }
    let mut lines = page.line_numbers.iter().flatten().zip(page.text.split('\n'));
    lines.try_for_each(|(number, line)| output::print_lines(&format!("{number}: {line}")))
}

/// Without this, `log -f | head` would hang until the job printed again.
fn exit_when_output_closes() {
    let _ = std::thread::Builder::new().spawn(|| {
        let out = io::stdout();
        // macOS reports a hang-up only if asked, and calls a device that it cannot watch invalid.
        let mut polled = [PollFd::new(out.as_fd(), PollFlags::POLLHUP)];
        let closed = PollFlags::POLLHUP | PollFlags::POLLERR;
        if poll(&mut polled, PollTimeout::NONE).is_ok()
            && polled[0].revents().is_some_and(|events| events.intersects(closed))
        {
            std::process::exit(0);
        }
    });
}

#[derive(Default)]
struct Printer {
    /// What has been printed of an unfinished line.
    shown: String,
}

impl Printer {
    fn show(&mut self, step: Followed) -> Result<()> {
        match step {
            Followed::Lines { text, .. } => {
                self.print_over(&inert(&text))?;
                self.shown.clear();
            }
            // Where it cannot be drawn over, a line that is being redrawn waits for its end.
            Followed::Unfinished { text, .. }
                if inert(&text).starts_with(&self.shown) || self.eraser().is_some() =>
            {
                self.print_over(&inert(&text))?;
                self.shown = inert(&text).into_owned();
            }
            Followed::Dropped { count: lines, .. } => {
                self.leave_line()?;
                output::note(&format!("the log has dropped {} here", count(lines, "line")));
            }
            _ => {}
        }
        Ok(())
    }

    /// The bytes that erase what is shown, if that can be done.
    fn eraser(&self) -> Option<String> {
        let rows_up = self.shown.width().saturating_sub(1) / output::terminal_width()?.max(1);
        (rows_up < 4 && !self.shown.contains('\t'))
            .then(|| format!("\r{}\x1b[J", "\x1b[A".repeat(rows_up)))
    }

    fn print_over(&self, text: &str) -> Result<()> {
        match text.strip_prefix(&self.shown) {
            Some(rest) => output::print(rest),
            None => output::print(&(self.eraser().unwrap_or_else(|| "\n".into()) + text)),
        }
    }

    fn leave_line(&mut self) -> Result<()> {
        output::print(if std::mem::take(&mut self.shown).is_empty() { "" } else { "\n" })
    }
}
