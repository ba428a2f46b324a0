//! `okami exec` and `okami file`.

use std::io::{self, IsTerminal, Write};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use anstream::StripStream;
use anstream::stream::{AsLockedWrite, RawStream};
use okami_core::{
    ErrorCode, Exec, ExecStream, Executed, OutputStream, ReadFile, Streamed, Workspace, WriteFile,
    interruptible_by_signals,
};
use signal_hook::consts::{SIGINT, SIGTERM};

use super::wait::{FAILED, TIMED_OUT};
use crate::args::{self, FileCommand, absolute};
use crate::failure::{Failure, Result};
use crate::{input, open, output, title};

/// What a shell gives for a command that Ctrl-C has ended.
const INTERRUPTED: u8 = 130;
/// And for one whose reader has gone.
const BROKEN_PIPE: u8 = 141;

/// Returns the exit status.
pub(super) fn run(workspace: &Workspace, given: args::Exec, json: bool) -> Result<u8> {
    title::hide(&given.cmd);
    let mut exec = match &given.cmd[..] {
        [line] => Exec::new(line),
        words => Exec::args(words),
    };
    exec = exec.cwd(absolute(workspace, given.cwd.unwrap_or(".".into()))?);
    exec = given.stdin.as_deref().map(input::read).transpose()?.into_iter().fold(exec, Exec::stdin);
    exec = given.timeout.into_iter().fold(exec, Exec::timeout);
    exec = given.name.into_iter().fold(exec, Exec::name);
    exec = exec.escalate(given.escalation.escalate);
    exec = given.escalation.reason.into_iter().fold(exec, Exec::reason);
    open::warn_of_settings(workspace);

    let signalled = flag_signals()?;
    let stop = Arc::clone(&signalled);
    let stop = move || stop.load(Ordering::SeqCst);
    let executed = if json {
        interruptible_by_signals(stop, || Ok(workspace.exec(exec)?))
    } else {
        let stream = workspace.exec_stream(exec)?;
        let id = stream.id().clone();
        interruptible_by_signals(stop, || relay(stream)).inspect_err(|_| await_kill(workspace, &id))
    };
    let executed = match executed {
        Err(_) if signalled.load(Ordering::SeqCst) => return Ok(INTERRUPTED),
        Err(Failure::OutputClosed) => return Ok(BROKEN_PIPE),
        executed => executed?,
    };
    if json {
        output::unless_closed(output::print_json(&executed))?;
    } else {
        executed.hint.iter().for_each(|hint| output::note(hint));
    }
    let (code, why) = match executed.exit_code() {
        _ if executed.timed_out => (TIMED_OUT, "was killed at its timeout"),
        Some(code) => return Ok(u8::try_from(code).unwrap_or(FAILED)),
        None => (FAILED, "is lost"),
    };
    output::note(&format!("process {} {why}", executed.process.id));
    Ok(code)
}

/// A flag that Ctrl-C and TERM set from now on.
fn flag_signals() -> Result<Arc<AtomicBool>> {
    let signalled = Arc::new(AtomicBool::new(false));
    for signal in [SIGINT, SIGTERM] {
        signal_hook::flag::register(signal, Arc::clone(&signalled))
            .map_err(|error| Failure::new(ErrorCode::Io, error))?;
    }
    Ok(signalled)
}

/// Dropping its stream has begun the kill. Another Ctrl-C ends this wait for it.
fn await_kill(workspace: &Workspace, id: &str) {
    let again = flag_signals().unwrap_or_default();
    let kill = || workspace.process(id)?.kill(Duration::from_secs(1));
    if let Err(error) = interruptible_by_signals(move || again.load(Ordering::SeqCst), kill) {
        output::note(&format!("process {id} may still run: {error}"));
    }
}

fn relay(stream: ExecStream) -> Result<Executed> {
    let (mut stdout, mut stderr) = (writer(io::stdout()), writer(io::stderr()));
    for item in stream {
        match item? {
            Streamed::Chunk(chunk) if chunk.stream == OutputStream::Stdout => {
                output::write(&mut stdout, &chunk.data)?;
            }
            Streamed::Chunk(chunk) => output::write(&mut stderr, &chunk.data)?,
            Streamed::Ended(executed) => return Ok(*executed),
        }
    }
    Err(Failure::new(ErrorCode::Internal, "the stream had no end"))
}

/// The person's terminal gets no escape sequence, and anything else the exact bytes.
fn writer(out: impl RawStream + AsLockedWrite + IsTerminal + 'static) -> Box<dyn Write> {
    if IsTerminal::is_terminal(&out) { Box::new(StripStream::new(out)) } else { Box::new(out) }
}

pub(super) fn file(workspace: &Workspace, command: FileCommand) -> Result<()> {
    match command {
        FileCommand::Read { path, redacted } => {
            let bytes = workspace
                .read_file(ReadFile::new(absolute(workspace, path)?).redacted(redacted))?;
            output::write(&mut writer(io::stdout()), &bytes)
        }
        FileCommand::Write { path, redacted } => {
            let file = WriteFile::new(absolute(workspace, path)?).redacted(redacted);
            Ok(workspace.write_file(file, input::read("-".as_ref())?)?)
        }
    }
}
