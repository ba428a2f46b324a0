//! A pseudo-terminal, and what the kernel knows about the programs on it.

use std::fs::{File, OpenOptions};
use std::io;
use std::os::fd::{AsFd, AsRawFd, BorrowedFd};
use std::os::unix::fs::{MetadataExt, OpenOptionsExt};
use std::path::{Path, PathBuf};
use std::time::Instant;

use nix::errno::Errno;
use nix::sys::termios::{self, InputFlags, LocalFlags, SetArg, SpecialCharacterIndices};
use nix::unistd;

use super::native::{procfs, waiting};
use super::poll;

/// The longest line that the kernel keeps whole in canonical mode, less its newline.
pub(crate) const CANONICAL_LINE: usize = 4095;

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

/// A process on a terminal.
#[derive(Debug)]
pub(crate) struct Program {
    pub pid: i32,
    /// What it calls itself, its file's name and, for busybox, the program that it stands for.
    pub names: Vec<String>,
    pub in_foreground: bool,
    /// It is in the foreground, and watches the terminal.
    pub reads: bool,
}

fn open_slave(path: &Path) -> io::Result<File> {
    OpenOptions::new().read(true).write(true).custom_flags(libc::O_NOCTTY).open(path)
}

/// All of a terminal's settings, to put back later.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Settings(libc::termios);

impl Settings {
    pub(crate) fn is_cooked(&self) -> bool {
        self.0.c_lflag & libc::ICANON != 0
    }
}

/// How the kernel treats input at present.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Discipline {
    /// It collects and edits whole lines.
    pub canonical: bool,
    pub echo: bool,
    /// A read gives up by itself.
    timed: bool,
    /// The byte for end of file.
    pub eof: u8,
}

/// What a process, or the whole foreground group, is doing about its terminal.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Activity {
    /// It is blocked on the terminal and on nothing else.
    Reading,
    /// It watches the terminal among other things: descriptors, the clock, work of its own.
    Multiplexing,
    Running,
    /// It is blocked on something else.
    Elsewhere,
    /// We may not look.
    Unknown,
}

impl Activity {
    /// Whether this is waiting for input, if it is evidence either way.
    pub(crate) fn is_waiting(self) -> Option<bool> {
        match self {
            Activity::Reading => Some(true),
            Activity::Running | Activity::Elsewhere => Some(false),
            Activity::Multiplexing | Activity::Unknown => None,
        }
    }
}

impl Pty {
    pub(crate) fn open(cols: u16, rows: u16) -> io::Result<Pty> {
        // portable-pty only opens the pair. Its writer types into the child when it is dropped,
        // and its spawn allocates after `fork`.
        let size = portable_pty::PtySize { rows, cols, ..Default::default() };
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
        let size = libc::winsize { ws_row: rows, ws_col: cols, ws_xpixel: 0, ws_ypixel: 0 };
        // SAFETY: this request reads one `winsize`.
        Errno::result(unsafe { libc::ioctl(self.master.as_raw_fd(), libc::TIOCSWINSZ, &size) })?;
        Ok(())
    }

    /// The foreground group, if anyone is in it. The kernel goes on naming a group that has
    /// emptied, and its number can by then be a stranger's.
    pub(crate) fn foreground_group(&self) -> Option<i32> {
        let group = unistd::tcgetpgrp(&self.master).ok().filter(|group| group.as_raw() > 1)?;
        let session = termios::tcgetsid(&self.master).ok()?;
        let is_member =
            |e: &procfs::Entry| e.group == group.as_raw() && e.session == session.as_raw();
        let led =
            unistd::getsid(Some(group)) == Ok(session) && unistd::getpgid(Some(group)) == Ok(group);
        (led || procfs::table().ok()?.iter().any(is_member)).then_some(group.as_raw())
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
        let _ = termios::tcflush(&self.slave, termios::FlushArg::TCIFLUSH);
    }

    pub(crate) fn settings(&self) -> Option<Settings> {
        termios::tcgetattr(&self.slave).ok().map(|settings| Settings(settings.into()))
    }

    pub(crate) fn restore(&self, settings: Settings) {
        let _ = termios::tcsetattr(&self.slave, SetArg::TCSANOW, &settings.0.into());
    }

    /// Whether the shell on this terminal has a job that was started with none of `assignments`.
    pub(crate) fn has_job_without(&self, assignments: &[String]) -> bool {
        let (Ok(session), Ok(table)) = (termios::tcgetsid(&self.master), procfs::table()) else {
            return true;
        };
        let mut jobs = table
            .iter()
            .filter(|e| e.session == session.as_raw() && e.group != e.session && !e.zombie);
        jobs.any(|job| !assignments.iter().any(|assignment| job.started_with(assignment)))
    }

    /// The processes of its session, oldest first.
    pub(crate) fn programs(&self) -> Vec<Program> {
        let (session, group) = (termios::tcgetsid(&self.master), self.foreground_group());
        let mut table = procfs::table().unwrap_or_default();
        table.retain(|entry| {
            session.is_ok_and(|session| session.as_raw() == entry.session) && !entry.zombie
        });
        table.sort_by_key(|entry| (entry.start, entry.pid));
        let program = |entry: procfs::Entry| Program {
            pid: entry.pid,
            in_foreground: Some(entry.group) == group,
            reads: Some(entry.group) == group
                && matches!(
                    self.activity_of(entry.pid),
                    Activity::Reading | Activity::Multiplexing
                ),
            names: entry
                .identity()
                .program()
                .into_iter()
                .chain(entry.applet())
                .chain([entry.name])
                .collect(),
        };
        table.into_iter().map(program).collect()
    }

    /// What one process is doing.
    pub(crate) fn activity_of(&self, pid: i32) -> Activity {
        self.slave
            .metadata()
            .map_or(Activity::Unknown, |device| waiting::activity(pid, device.rdev()))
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
        let device = self.slave.metadata()?.rdev();
        let members = procfs::table()?.into_iter().filter(|e| e.group == group && !e.zombie);
        let look = |e: procfs::Entry| match e.stopped {
            true => Activity::Elsewhere,
            false => waiting::activity(e.pid, device),
        };
        let all: Vec<Activity> = members.map(look).collect();
        if all.contains(&Activity::Reading) {
            let alone = !all.contains(&Activity::Running) && !self.discipline()?.timed;
            return Ok(if alone { Activity::Reading } else { Activity::Multiplexing });
        }
        let ranked = [Activity::Multiplexing, Activity::Unknown, Activity::Running];
        Ok(ranked.into_iter().find(|one| all.contains(one)).unwrap_or(Activity::Elsewhere))
    }
}
