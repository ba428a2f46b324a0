//! A pseudo-terminal: its two ends, its settings and its input queue.

use std::fs::{File, OpenOptions};
use std::io;
use std::os::fd::{AsFd, AsRawFd, BorrowedFd};
use std::os::unix::fs::{MetadataExt, OpenOptionsExt};
use std::path::{Path, PathBuf};
use std::time::Instant;

use nix::errno::Errno;
use nix::sys::termios::{self, InputFlags, LocalFlags, SetArg, SpecialCharacterIndices};

pub(crate) use super::activity::Activity;
pub(crate) use super::foreground::Program;
use super::{native, poll};

/// The longest line that the kernel keeps whole in canonical mode, less its newline.
pub(crate) const CANONICAL_LINE: usize = native::CANONICAL_LINE;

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

/// All of a terminal's settings, to put back later.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Termios(libc::termios);

impl Termios {
    /// Whether output reaches the screen as it was written, with each line at the left edge.
    pub(crate) fn keeps_output(&self) -> bool {
        let needed = libc::OPOST | libc::ONLCR;
        let harmful = libc::OCRNL | libc::ONOCR | libc::ONLRET | libc::TAB3 | native::UPPER_CASE;
        self.0.c_oflag & (needed | harmful) == needed
    }

    /// Whether they are such as a shell gives to its commands.
    pub(crate) fn is_usable(&self) -> bool {
        use libc::{VEOF, VERASE, VINTR, VKILL, VLNEXT, VQUIT, VSTART, VSTOP, VSUSP, VWERASE};
        const KEYS: [usize; 10] =
            [VINTR, VQUIT, VSUSP, VEOF, VERASE, VWERASE, VKILL, VLNEXT, VSTART, VSTOP];
        let libc::termios { c_iflag, c_lflag, c_cc, .. } = self.0;
        let (local, input) = (libc::ICANON | libc::ECHO | libc::ISIG, libc::ICRNL);
        self.keeps_output()
            && c_lflag & (local | libc::EXTPROC | libc::FLUSHO) == local
            && c_iflag & (input | libc::INLCR | libc::IGNCR | libc::ISTRIP) == input
            && [VINTR, VEOF].iter().all(|&key| c_cc[key] != libc::_POSIX_VDISABLE)
            && KEYS.iter().all(|&key| !matches!(c_cc[key], b' '..=b'~' | b'\r' | b'\n' | 0x1b))
    }

    /// Whether readline has set them. The builtin `read -n` leaves Enter translated.
    pub(crate) fn are_readlines(&self) -> bool {
        self.0.c_lflag & libc::ICANON == 0 && self.0.c_iflag & libc::ICRNL == 0
    }

    /// Whether zsh's editor has set them. It alone swaps carriage return and newline.
    pub(crate) fn are_zles(&self) -> bool {
        self.0.c_lflag & libc::ICANON == 0 && self.0.c_iflag & libc::INLCR != 0
    }
}

/// How the kernel treats input at present.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Discipline {
    /// It collects and edits whole lines.
    pub canonical: bool,
    pub echo: bool,
    /// A read gives up by itself.
    pub(super) timed: bool,
    /// The byte for end of file.
    pub eof: u8,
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

    pub(crate) fn settings(&self) -> Option<Termios> {
        termios::tcgetattr(&self.slave).ok().map(|settings| Termios(settings.into()))
    }

    pub(crate) fn restore(&self, settings: Termios) {
        let _ = termios::tcsetattr(&self.slave, SetArg::TCSANOW, &settings.0.into());
    }

    /// Lets output flow again, if Ctrl-S or a program has stopped it.
    pub(crate) fn resume_output(&self) {
        // Linux undoes a Ctrl-S only along with a stop of this kind.
        for action in [termios::FlowArg::TCOOFF, termios::FlowArg::TCOON] {
            let _ = termios::tcflow(&self.slave, action);
        }
    }

    /// The number of the programs' end.
    pub(super) fn device(&self) -> io::Result<u64> {
        Ok(self.slave.metadata()?.rdev())
    }
}
