//! The terminal or the pipes between a job and whoever supervises it.

use std::fs::File;
use std::io;
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::process::{Command, Stdio};

use super::description::Job;
use crate::os::poll::set_nonblocking;
use crate::os::pty::Pty;

/// Where a child's output is read, and its input written.
pub(crate) enum Channel {
    Pipe(File),
    Terminal(Pty),
}

/// Our ends of the pipes that only some jobs have.
#[derive(Default)]
pub(crate) struct Pipes {
    pub stdin: Option<File>,
    pub streams: Option<Streams>,
}

/// The output of a job that is exact. Its channel has only what is written to `log`.
pub(crate) struct Streams {
    pub stdout: File,
    pub stderr: File,
    pub log: File,
}

/// The child's ends.
pub(super) struct ChildEnds {
    stdin: Option<OwnedFd>,
    stdout: OwnedFd,
    stderr: OwnedFd,
}

/// One whose reader never blocks.
fn output_pipe() -> io::Result<(File, OwnedFd)> {
    let (reader, writer) = io::pipe()?;
    set_nonblocking(reader.as_fd())?;
    Ok((OwnedFd::from(reader).into(), writer.into()))
}

impl Channel {
    pub(crate) fn file(&self) -> &File {
        match self {
            Channel::Pipe(reader) => reader,
            Channel::Terminal(pty) => &pty.master,
        }
    }

    pub(crate) fn pty(&self) -> Option<&Pty> {
        match self {
            Channel::Terminal(pty) => Some(pty),
            Channel::Pipe(_) => None,
        }
    }

    pub(super) fn open(job: &Job) -> io::Result<(Channel, Pipes, ChildEnds)> {
        if let Some((cols, rows)) = job.size {
            let pty = Pty::open(cols, rows)?;
            return ChildEnds::of(&pty)
                .map(|ends| (Channel::Terminal(pty), Pipes::default(), ends));
        }
        let (reader, writer) = output_pipe()?;
        let (theirs, ours) = job.has_stdin.then(io::pipe).transpose()?.unzip();
        let mut pipes = Pipes { stdin: ours.map(|it| OwnedFd::from(it).into()), streams: None };
        let (stdout, stderr) = if job.is_exact {
            let ((stdout, their_stdout), (stderr, their_stderr)) = (output_pipe()?, output_pipe()?);
            pipes.streams = Some(Streams { stdout, stderr, log: writer.into() });
            (their_stdout, their_stderr)
        } else {
            (writer.try_clone()?, writer)
        };
        Ok((
            Channel::Pipe(reader),
            pipes,
            ChildEnds { stdin: theirs.map(Into::into), stdout, stderr },
        ))
    }
}

impl AsFd for Channel {
    fn as_fd(&self) -> BorrowedFd<'_> {
        self.file().as_fd()
    }
}

impl ChildEnds {
    pub(super) fn of(pty: &Pty) -> io::Result<ChildEnds> {
        let slave = OwnedFd::from(pty.open_slave()?);
        Ok(ChildEnds { stdin: Some(slave.try_clone()?), stdout: slave.try_clone()?, stderr: slave })
    }

    pub(super) fn try_clone(&self) -> io::Result<ChildEnds> {
        let stdin = self.stdin.as_ref().map(OwnedFd::try_clone).transpose()?;
        Ok(ChildEnds { stdin, stdout: self.stdout.try_clone()?, stderr: self.stderr.try_clone()? })
    }

    pub(super) fn give_to(self, command: &mut Command) {
        command.stdin(self.stdin.map_or_else(Stdio::null, Stdio::from));
        command.stdout(self.stdout).stderr(self.stderr);
    }
}
