//! A terminal's settings, and what they tell.

use super::native;

/// All of a terminal's settings, to put back later.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Termios(pub(super) libc::termios);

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
