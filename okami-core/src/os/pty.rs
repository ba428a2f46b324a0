//! A pseudo-terminal: its two ends, its input queue, and who runs on it.

use std::fs::{File, OpenOptions};
use std::io;
use std::os::fd::{AsFd, AsRawFd, BorrowedFd};
use std::os::unix::fs::{MetadataExt, OpenOptionsExt};
use std::path::{Path, PathBuf};
use std::time::Instant;

use nix::errno::Errno;
use nix::sys::termios::{self, InputFlags, LocalFlags, SetArg, SpecialCharacterIndices};
use nix::unistd;

pub(crate) use super::activity::Activity;
use super::entry::ProcessEntry;
use super::native::{table, waiting};
use super::process::{Identity, environment};
use super::system::log_failure;
pub(crate) use super::termios::Termios;
use super::{native, poll};

/// The longest line that the kernel keeps whole in canonical mode, less its newline.
pub(crate) const CANONICAL_LINE: usize = native::CANONICAL_LINE;

/// The width and the height that a program is told a cell has. A screenshot has the same.
pub(crate) const CELL_PIXELS: (u16, u16) = (10, 20);

/// Both ends of a pseudo-terminal.
#[derive(Debug)]
pub(crate) struct Pty {
    /// Our end, which never blocks.
    pub master: File,
    /// The programs' end. We hold it to see their input queue, and so that the kernel never hangs
    /// the terminal up between two programs.
    slave: File,
    slave_path: PathBuf,
    /// All that runs on it is a relay to another terminal, of which the kernel tells us nothing.
    pub relayed: bool,
}

fn open_slave(path: &Path) -> io::Result<File> {
    OpenOptions::new().read(true).write(true).custom_flags(libc::O_NOCTTY).open(path)
}

/// How the kernel treats input at present.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Discipline {
    /// The kernel collects and edits whole lines.
    pub canonical: bool,
    pub echo: bool,
    /// A read gives up by itself.
    pub timed: bool,
    /// The byte for end of file.
    pub eof: u8,
}

impl Discipline {
    /// The mode that takes the most care to type in.
    pub(crate) const LINES: Discipline =
        Discipline { canonical: true, echo: true, timed: false, eof: 0x04 };
}

/// A process on a terminal.
#[derive(Debug)]
pub(crate) struct Program {
    pub pid: i32,
    /// What it calls itself, its file's name and, for busybox, the program that it stands for.
    pub names: Vec<String>,
    pub in_foreground: bool,
    /// The process is in the foreground, and watches the terminal.
    pub reads: bool,
}

fn pixels(cols: u16, rows: u16) -> (u16, u16) {
    (cols.saturating_mul(CELL_PIXELS.0), rows.saturating_mul(CELL_PIXELS.1))
}

impl Pty {
    pub(crate) fn open(cols: u16, rows: u16) -> io::Result<Pty> {
        // portable-pty only opens the pair. Its writer types into the child when it is dropped,
        // and its spawn allocates after `fork`.
        let (pixel_width, pixel_height) = pixels(cols, rows);
        let size = portable_pty::PtySize { rows, cols, pixel_width, pixel_height };
        let pair = portable_pty::native_pty_system().openpty(size).map_err(io::Error::other)?;
        let (Some(fd), Some(path)) = (pair.master.as_raw_fd(), pair.master.tty_name()) else {
            return Err(io::Error::other("the terminal has no device"));
        };
        // SAFETY: `pair` owns the descriptor and outlives this borrow.
        let master = File::from(unsafe { BorrowedFd::borrow_raw(fd) }.try_clone_to_owned()?);
        let slave = open_slave(&path)?;
        poll::set_nonblocking(master.as_fd())?;
        poll::set_nonblocking(slave.as_fd())?;
        let mut settings = termios::tcgetattr(&slave)?;
        settings.input_flags |= InputFlags::IUTF8;
        termios::tcsetattr(&slave, SetArg::TCSANOW, &settings)?;
        Ok(Pty { master, slave, slave_path: path, relayed: false })
    }

    /// The programs' end, opened anew for a child.
    pub(crate) fn open_slave(&self) -> io::Result<File> {
        open_slave(&self.slave_path)
    }

    pub(crate) fn resize(&self, cols: u16, rows: u16) -> io::Result<()> {
        let (ws_xpixel, ws_ypixel) = pixels(cols, rows);
        let size = libc::winsize { ws_row: rows, ws_col: cols, ws_xpixel, ws_ypixel };
        // SAFETY: this request reads one `winsize`.
        Errno::result(unsafe { libc::ioctl(self.master.as_raw_fd(), libc::TIOCSWINSZ, &size) })?;
        Ok(())
    }

    pub(crate) fn discipline(&self) -> io::Result<Discipline> {
        let settings = termios::tcgetattr(&self.master)?;
        let special = |index: SpecialCharacterIndices| settings.control_chars[index as usize];
        // Behind a relay, assume the mode that takes the most care to type in.
        let canonical = self.relayed || settings.local_flags.contains(LocalFlags::ICANON);
        Ok(Discipline {
            canonical,
            echo: self.relayed || settings.local_flags.contains(LocalFlags::ECHO),
            timed: !canonical && special(SpecialCharacterIndices::VMIN) == 0,
            eof: special(SpecialCharacterIndices::VEOF),
        })
    }

    /// Whether input is queued that a read would return.
    pub(crate) fn has_unread_input(&self) -> io::Result<bool> {
        // Unlike FIONREAD, a poll first lets the kernel finish with bytes still on their way.
        Ok(poll::readable(&[self.slave.as_fd()], Some(Instant::now()))?.is_some())
    }

    /// Empties the input queue, an unfinished line included.
    pub(crate) fn discard_input(&self) {
        log_failure("discard input", termios::tcflush(&self.slave, termios::FlushArg::TCIFLUSH));
    }

    pub(crate) fn settings(&self) -> Option<Termios> {
        termios::tcgetattr(&self.slave).ok().map(|settings| Termios(settings.into()))
    }

    pub(crate) fn restore(&self, settings: Termios) {
        let restored = termios::tcsetattr(&self.slave, SetArg::TCSANOW, &settings.0.into());
        log_failure("restore the terminal's settings", restored);
    }

    /// Lets output flow again, if Ctrl-S or a program has stopped it.
    pub(crate) fn resume_output(&self) {
        // Linux undoes a Ctrl-S only along with a stop of this kind.
        for action in [termios::FlowArg::TCOOFF, termios::FlowArg::TCOON] {
            log_failure("resume output", termios::tcflow(&self.slave, action));
        }
    }

    /// The number of the programs' end.
    fn device(&self) -> io::Result<u64> {
        Ok(self.slave.metadata()?.rdev())
    }

    /// The foreground group, if anyone is in it. The kernel goes on naming a group that has
    /// emptied, and its number can by then be a stranger's.
    pub(crate) fn foreground_group(&self) -> Option<i32> {
        let group = unistd::tcgetpgrp(&self.master).ok().filter(|group| group.as_raw() > 1)?;
        let session = termios::tcgetsid(&self.master).ok()?;
        let is_member = |e: &ProcessEntry| e.session == session.as_raw();
        let led =
            unistd::getsid(Some(group)) == Ok(session) && unistd::getpgid(Some(group)) == Ok(group);
        (led || table::group(group.as_raw()).ok()?.iter().any(is_member)).then_some(group.as_raw())
    }

    /// Whether `shell` has a job that was started with none of `assignments`.
    pub(crate) fn has_job_without(&self, shell: i32, assignments: &[String]) -> bool {
        let Ok(members) = self.session() else { return true };
        let mut jobs =
            members.iter().filter(|entry| ![entry.session, shell].contains(&entry.group));
        let is_sought = |(name, value)| assignments.contains(&format!("{name}={value}"));
        jobs.any(|job| !environment(job.pid).into_iter().any(is_sought))
    }

    /// The processes of its session, oldest first.
    pub(crate) fn programs(&self) -> Vec<Program> {
        let (mut table, group) = (self.session().unwrap_or_default(), self.foreground_group());
        table.sort_by_key(|entry| (entry.start, entry.pid));
        let program = |entry: ProcessEntry| {
            let (process, in_foreground) = (Identity::from(&entry), Some(entry.group) == group);
            // The `sh` of `busybox sh`.
            let applet = (entry.name == "busybox").then(|| process.arguments().into_iter().next());
            Program {
                pid: entry.pid,
                names: process
                    .program()
                    .into_iter()
                    .chain(applet.flatten())
                    .chain([entry.name])
                    .collect(),
                in_foreground,
                reads: in_foreground && self.activity_of(entry.pid).watches(),
            }
        };
        table.into_iter().map(program).collect()
    }

    /// The living members of its session.
    fn session(&self) -> io::Result<Vec<ProcessEntry>> {
        let members = table::session(termios::tcgetsid(&self.master)?.as_raw())?;
        Ok(members.into_iter().filter(|entry| !entry.zombie).collect())
    }

    fn activity_of(&self, pid: i32) -> Activity {
        self.device().map_or(Activity::Unknown, |device| waiting::activity(pid, device))
    }

    /// Whether the shell `pid`, which leads the foreground group, is blocked on the terminal.
    ///
    /// Where the kernel says only that it is blocked, it must have no child in its group. That is
    /// what else a shell waits for at its prompt: a substitution in it, or a widget's program.
    pub(crate) fn shell_is_reading(&self, pid: i32) -> bool {
        let is_helper = |e: &ProcessEntry| e.parent == pid && !e.zombie;
        match self.activity_of(pid) {
            Activity::Asleep => {
                table::group(pid).is_ok_and(|all| !all.iter().any(is_helper))
                    // A helper may have ended since the first look, and woken it.
                    && self.activity_of(pid) == Activity::Asleep
            }
            known => known.watches(),
        }
    }

    /// What the foreground group is doing.
    pub(crate) fn activity(&self) -> Activity {
        let look = || self.inspect().unwrap_or(Activity::Unknown);
        match look() {
            // Processes are seen one by one, so a reader may have woken another that we had passed.
            Activity::Reading => look(),
            other => other,
        }
    }

    fn inspect(&self) -> io::Result<Activity> {
        if self.relayed {
            return Ok(Activity::Unknown);
        }
        // First, because a reader that has input on its way still looks blocked.
        if self.has_unread_input()? {
            return Ok(Activity::Running);
        }
        let Some(group) = self.foreground_group() else { return Ok(Activity::Unknown) };
        let device = self.device()?;
        let members = table::group(group)?.into_iter().filter(|e| !e.zombie);
        let look = |e: ProcessEntry| match e.stopped {
            true => Activity::Elsewhere,
            false => waiting::activity(e.pid, device),
        };
        let all: Vec<Activity> = members.map(look).collect();
        Ok(Activity::of_group(&all, self.discipline()?.timed))
    }
}
