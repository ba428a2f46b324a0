//! What Okami is measured beside: a program on a bare PTY, and a tmux server of our own.

use std::io::{Read, Write};
use std::path::{Path, PathBuf};
use std::process::Command;

use portable_pty::{Child, CommandBuilder, PtySize, native_pty_system};

use crate::Result;

/// A program on a terminal of 120 by 40, with nothing between it and us. Dropping it ends it.
pub(crate) struct Bare {
    pub(crate) output: Box<dyn Read + Send>,
    pub(crate) keys: Box<dyn Write + Send>,
    child: Box<dyn Child + Send + Sync>,
}

impl Bare {
    /// `folder` is its home too.
    pub(crate) fn spawn(words: &[&str], folder: &Path) -> Result<Bare> {
        let size = PtySize { cols: 120, rows: 40, ..PtySize::default() };
        let pty = native_pty_system().openpty(size)?;
        let mut command = CommandBuilder::from_argv(words.iter().map(Into::into).collect());
        command.cwd(folder);
        command.env("HOME", folder);
        command.env("TERM", "xterm-256color");
        command.env_remove("TMUX");
        let child = pty.slave.spawn_command(command)?;
        Ok(Bare { output: pty.master.try_clone_reader()?, keys: pty.master.take_writer()?, child })
    }

    /// Reads until all that it has read is `enough`, and returns that.
    pub(crate) fn read_until(&mut self, enough: impl Fn(&[u8]) -> bool) -> Result<Vec<u8>> {
        let (mut seen, mut buffer) = (Vec::new(), [0; 4096]);
        while !enough(&seen) {
            match self.output.read(&mut buffer)? {
                0 => return Err(format!("it ended: {}", String::from_utf8_lossy(&seen)).into()),
                count => seen.extend_from_slice(&buffer[..count]),
            }
        }
        Ok(seen)
    }
}

impl Drop for Bare {
    fn drop(&mut self) {
        if let Ok(None) = self.child.try_wait() {
            let _ = self.child.kill().and_then(|()| self.child.wait());
        }
    }
}

/// A server with no settings but that it has no status line, and one pane of 120 by 40.
pub(crate) struct Tmux {
    pub(crate) socket: PathBuf,
}

impl Tmux {
    pub(crate) fn start(cmd: &str, folder: &Path) -> Result<Tmux> {
        let tmux = Tmux { socket: folder.join("tmux.sock") };
        let folder = folder.to_string_lossy();
        tmux.ask(&["new-session", "-d", "-x120", "-y40", "-c", &folder, cmd])?;
        tmux.ask(&["set", "-g", "status", "off"])?;
        Ok(tmux)
    }

    pub(crate) fn ask(&self, words: &[&str]) -> Result<String> {
        let mut tmux = Command::new("tmux");
        let done = tmux.args(["-f", "/dev/null", "-S"]).arg(&self.socket).args(words).output();
        let done = done.map_err(|error| format!("cannot run tmux: {error}"))?;
        if !done.status.success() {
            return Err(format!("tmux: {}", String::from_utf8_lossy(&done.stderr)).into());
        }
        Ok(String::from_utf8(done.stdout)?.trim().to_owned())
    }
}

impl Drop for Tmux {
    fn drop(&mut self) {
        let _ = self.ask(&["kill-server"]);
    }
}
