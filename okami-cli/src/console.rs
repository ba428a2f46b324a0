//! The person's terminal in raw mode, and the keys and signals that come from it.

use std::io::{self, Read, Write};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};
use std::thread;

use nix::sys::signal::{SigSet, Signal, raise};
use nix::sys::termios::{self, SetArg, Termios};

/// What happens at the terminal.
#[derive(Debug, Clone, Copy)]
pub(crate) enum Input<'a> {
    Keys(&'a [u8]),
    /// It has another size, or someone else has drawn on it.
    Repaint,
    Suspend,
    /// See [`Console::ending`].
    End,
}

type Listener = Arc<dyn Fn(Input) + Send + Sync>;

/// One reader of keys and one of signals serve the whole run, so that no key is lost to a reader
/// that a view has left behind. Views take turns to listen.
pub(crate) struct Console {
    cooked: Mutex<Termios>,
    listener: Mutex<Option<Listener>>,
    ending: OnceLock<Signal>,
}

impl Console {
    /// Call it before any thread starts and before the size is read, so that no signal is missed.
    pub(crate) fn new() -> io::Result<Arc<Console>> {
        let cooked = Mutex::new(termios::tcgetattr(io::stdin())?);
        // macOS drops a signal that is ignored by default, even while it is blocked and waited for.
        signal_hook::flag::register(Signal::SIGWINCH as i32, Arc::default())?;
        handled_signals().thread_block()?;
        Ok(Arc::new(Console { cooked, listener: Mutex::default(), ending: OnceLock::new() }))
    }

    /// Gives `listener` all input from now on, on other threads.
    pub(crate) fn listen(
        self: &Arc<Console>,
        listener: impl Fn(Input) + Send + Sync + 'static,
    ) -> io::Result<()> {
        let is_first = lock(&self.listener).replace(Arc::new(listener)).is_none();
        if is_first {
            for read in [Console::read_keys, Console::read_signals] {
                let console = Arc::clone(self);
                thread::Builder::new().spawn(move || read(&console))?;
            }
        }
        if self.ending().is_some() {
            self.tell(Input::End);
        }
        Ok(())
    }

    /// The signal that has told us to end. The end of input counts as a hang-up.
    pub(crate) fn ending(&self) -> Option<Signal> {
        self.ending.get().copied()
    }

    pub(crate) fn make_raw(&self) -> io::Result<()> {
        let mut raw = lock(&self.cooked).clone();
        termios::cfmakeraw(&mut raw);
        Ok(termios::tcsetattr(io::stdin(), SetArg::TCSANOW, &raw)?)
    }

    /// Puts its settings back as they were found.
    pub(crate) fn restore(&self) {
        if let Err(error) = termios::tcsetattr(io::stdin(), SetArg::TCSADRAIN, &lock(&self.cooked))
        {
            log::warn!("cannot restore the terminal's settings: {error}");
        }
    }

    fn tell(&self, input: Input) {
        // Not under the lock: keys can wait long for a program that does not read them.
        let listener = lock(&self.listener).clone();
        listener.inspect(|listener| listener(input));
    }

    fn end(&self, signal: Signal) {
        let _ = self.ending.set(signal);
        self.tell(Input::End);
    }

    fn read_keys(&self) {
        let mut buffer = vec![0; 16 << 10];
        while let Ok(count @ 1..) = io::stdin().read(&mut buffer) {
            self.tell(Input::Keys(&buffer[..count]));
        }
        self.end(Signal::SIGHUP);
    }

    fn read_signals(&self) {
        while let Ok(signal) = handled_signals().wait() {
            match signal {
                Signal::SIGWINCH | Signal::SIGCONT => self.tell(Input::Repaint),
                Signal::SIGTSTP => self.tell(Input::Suspend),
                other => self.end(other),
            }
        }
    }
}

fn handled_signals() -> SigSet {
    use Signal::{SIGCONT, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGTSTP, SIGWINCH};
    SigSet::from_iter([SIGWINCH, SIGCONT, SIGTSTP, SIGTERM, SIGHUP, SIGINT, SIGQUIT])
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Stops this process as Ctrl-Z would, and returns once it has been continued.
pub(crate) fn suspend() -> io::Result<()> {
    // Not STOP: the kernel drops this one where there is no shell to continue us.
    let stop = SigSet::from(Signal::SIGTSTP);
    stop.thread_unblock()?;
    raise(Signal::SIGTSTP)?;
    Ok(stop.thread_block()?)
}

/// Columns and rows, within what a screen can have.
pub(crate) fn size() -> (u16, u16) {
    let size = terminal_size::terminal_size_of(io::stdin());
    size.map_or((80, 24), |(cols, rows)| (cols.0.clamp(1, 1000), rows.0.clamp(1, 1000)))
}

/// Writes `bytes` as they are, escapes and all.
pub(crate) fn draw(bytes: &[u8]) -> io::Result<()> {
    let mut out = io::stdout().lock();
    out.write_all(bytes).and_then(|()| out.flush())
}
