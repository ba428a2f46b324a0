//! A program on a real terminal, whose questions a `Screen` answers.

use std::io::{Read, Write};
use std::path::Path;
use std::sync::mpsc::{Receiver, channel};
use std::time::{Duration, Instant};

use okami_screen::Screen;
use portable_pty::{Child, CommandBuilder, PtySize, native_pty_system};
use tempfile::TempDir;

pub(crate) const COLS: u16 = 100;
pub(crate) const ROWS: u16 = 30;
pub(crate) const DEADLINE: Duration = Duration::from_secs(60);

pub(crate) struct Recording {
    pub(crate) screen: Screen,
    bytes: Vec<u8>,
    output: Receiver<Vec<u8>>,
    keys: Box<dyn Write + Send>,
    child: Box<dyn Child + Send + Sync>,
    _home: TempDir,
}

impl Recording {
    pub(crate) fn start(programs: &Path, line: &str, screen: Screen) -> Recording {
        let size = PtySize { cols: COLS, rows: ROWS, ..PtySize::default() };
        let (pty, home) = (native_pty_system().openpty(size).unwrap(), TempDir::new().unwrap());
        let mut command = CommandBuilder::from_argv(["/bin/sh", "-c", line].map(Into::into).into());
        command.env_clear();
        command.env("PATH", format!("{}/bin:/usr/bin:/bin", programs.display()));
        command.env("HOME", home.path());
        command.env("TERM", "xterm-256color");
        command.env("LC_ALL", "C.UTF-8");
        command.cwd(home.path());
        let child = pty.slave.spawn_command(command).unwrap();
        let (mut reader, (sender, output)) = (pty.master.try_clone_reader().unwrap(), channel());
        std::thread::spawn(move || {
            let mut buffer = [0; 4096];
            while let Ok(len @ 1..) = reader.read(&mut buffer) {
                let _ = sender.send(buffer[..len].to_vec());
            }
        });
        let keys = pty.master.take_writer().unwrap();
        Recording { screen, bytes: Vec::new(), output, keys, child, _home: home }
    }

    pub(crate) fn press(&mut self, keys: &str) {
        self.keys.write_all(keys.as_bytes()).unwrap();
    }

    /// Records until the screen shows `text`.
    pub(crate) fn until(&mut self, text: &str) {
        let deadline = Instant::now() + DEADLINE;
        while !self.screen.text().contains(text) {
            let more = self.output.recv_timeout(deadline.saturating_duration_since(Instant::now()));
            let more = more.unwrap_or_else(|_| panic!("no {text:?} in\n{}", self.screen.text()));
            self.screen.feed(&more);
            self.bytes.extend(more);
            self.keys.write_all(&self.screen.take_replies()).unwrap();
        }
    }

    pub(crate) fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    pub(crate) fn has_sent(&self, sequence: &str) -> bool {
        memchr::memmem::find(&self.bytes, sequence.as_bytes()).is_some()
    }
}

impl Drop for Recording {
    /// The end of the session's leader hangs up on the rest of it.
    fn drop(&mut self) {
        let _ = self.child.kill().and_then(|()| self.child.wait());
    }
}
