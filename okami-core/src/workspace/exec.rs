//! Running a command for a program, which gets its stdout and stderr apart and exact.

use std::collections::{BTreeMap, VecDeque};
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use derive_setters::Setters;
use parking_lot::Mutex;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use smart_default::SmartDefault;

use super::context::Context;
use super::hint::without_escalation;
use super::info::ProcessInfo;
use super::process;
use super::start::{self, Spawn, Start};
use super::wait::{self, Wait};
use crate::client::{End, StreamReader};
use crate::job::Program;
use crate::model::{Base64, KilledBy, OutputStream, ProcessId, State};
use crate::pending::Pending;
use crate::{Error, Result, limits};

/// A command for [`Workspace::exec`](crate::Workspace::exec).
///
/// ```
/// # use std::time::Duration;
/// let sort = okami_core::Exec::args(["sort", "-n"]).stdin("3\n1\n").timeout(Duration::from_secs(5));
/// ```
#[derive(Debug, Clone, SmartDefault, Setters, Deserialize, JsonSchema, Serialize)]
#[serde(default)]
#[setters(strip_option)]
#[must_use]
pub struct Exec {
    /// A bash command line, or a list of arguments that no shell reads.
    #[schemars(extend("required" = true))]
    #[serde(skip_serializing_if = "Program::is_blank")]
    #[setters(skip)]
    command: Program,
    /// Its input, after which it reads end of file; none by default.
    #[serde(skip)]
    #[setters(into)]
    pub(crate) stdin: Vec<u8>,
    /// The folder to run in; the workspace by default. A relative path starts there.
    #[setters(into)]
    cwd: Option<PathBuf>,
    /// Variables to add to its environment.
    #[setters(skip)]
    env: BTreeMap<String, String>,
    /// Kill it and all its descendants after this many seconds; never by default.
    timeout: Option<Duration>,
    /// The most bytes to return of each stream; 256 MiB by default. Of more, the start and the end
    /// are kept.
    #[default(limits::RETURNED_BYTES)]
    max_bytes: usize,
    /// A name for its process, which only one that runs can have.
    #[setters(into)]
    name: Option<String>,
    /// Ask the person to let it run unconfined, or against a refusal.
    escalate: bool,
    /// Why it must escalate.
    #[setters(into)]
    reason: Option<String>,
}

impl Exec {
    /// A line for `bash`, or `sh` where there is none.
    pub fn new(line: impl Into<String>) -> Exec {
        Exec { command: Program::Line(line.into()), ..Exec::default() }
    }

    /// A program and its arguments, which no shell reads.
    pub fn args(words: impl IntoIterator<Item = impl Into<String>>) -> Exec {
        Exec { command: Program::of_words(words), ..Exec::default() }
    }

    /// Sets an environment variable, over this process's environment.
    pub fn env(mut self, name: impl Into<String>, value: impl Into<String>) -> Exec {
        self.env.insert(name.into(), value.into());
        self
    }
}

/// A command that has been run to its end.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Executed {
    /// Its process, and how that ended.
    #[serde(flatten)]
    pub process: ProcessInfo,
    /// Its stdout, byte for byte but for secrets. It is empty at the end of a stream.
    #[serde(with = "Base64")]
    pub stdout: Vec<u8>,
    /// The same for its stderr.
    #[serde(with = "Base64")]
    pub stderr: Vec<u8>,
    /// Whether it was killed at its timeout. Its exit code then tells nothing of success.
    pub timed_out: bool,
    /// Whether a stream was over `max_bytes`, and so lacks its middle.
    pub truncated: bool,
    /// How many bytes stdout lacks, after the first half of what is there.
    pub stdout_omitted: u64,
    /// The same for stderr.
    pub stderr_omitted: u64,
    /// How many secrets have been hidden in the two.
    pub redactions: u64,
    /// After a failure that confinement may have caused, the ways out.
    pub hint: Option<String>,
}

impl Executed {
    /// Its exit code, unless nobody saw its end. After a signal it is 128 plus the number.
    pub fn exit_code(&self) -> Option<i32> {
        self.process.state.exit_code()
    }
}

/// Bytes that a command has written.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Chunk {
    /// Where it wrote them.
    pub stream: OutputStream,
    /// They may end in the middle of a line or a character.
    #[serde(with = "Base64")]
    pub data: Vec<u8>,
}

/// An item of an [`ExecStream`](crate::ExecStream).
#[derive(Debug, Clone)]
pub enum Streamed {
    /// More output.
    Chunk(Chunk),
    /// The last item.
    Ended(Box<Executed>),
}

/// The state behind an [`ExecStream`](crate::ExecStream). Dropping it kills the command.
#[derive(Debug)]
pub(crate) struct Streaming {
    context: Arc<Context>,
    pub id: ProcessId,
    progress: Arc<Mutex<Progress>>,
}

#[derive(Debug)]
struct Progress {
    reader: StreamReader,
    items: VecDeque<Streamed>,
    /// The last item has been queued.
    is_over: bool,
}

fn start(context: &Context, exec: Exec, stdin: &[u8]) -> Result<(ProcessId, StreamReader)> {
    let Exec { command, cwd, env, timeout, name, escalate, reason, .. } = exec;
    let mut start = Start::default();
    (start.cwd, start.env, start.name) = (cwd, env, name);
    (start.escalate, start.reason, start.one_shot) = (escalate, reason, true);
    start.max_runtime =
        timeout.filter(|&it| it < Duration::MAX).map(|it| it.max(Duration::from_nanos(1)));
    let spawn = Spawn { program: command, stdin, is_exact: true };
    let (id, socket) = context.redacting(|| start::spawn(context, spawn, start, None))?;
    let reader = StreamReader::new(socket);
    reader.map_err(|error| Error::io(format_args!("read process {id}"), error)).map(|it| (id, it))
}

/// The result, with no output yet.
fn conclude(context: &Arc<Context>, id: ProcessId, end: End) -> Pending<Executed> {
    let context = Arc::clone(context);
    wait::wait(&context, &id, Wait::new().timeout(Duration::MAX)).then(move |waited| {
        let (process, hint) = (waited.polled.process, waited.polled.hint.map(without_escalation));
        let redactions = match end {
            End::Whole(secrets) => secrets,
            End::Broken if process.state == State::Lost => 0,
            End::Broken => {
                let cause = "its keeper died, or memory ran out; see its log";
                return Err(Error::io(format_args!("read all the output of process {id}"), cause));
            }
        };
        // The record can lag behind the end of a kill.
        let process = match process.killed_by.is_some() && process.survivors > 0 {
            true => process::kill(&context, &id, Duration::ZERO),
            false => Pending::ready(Ok(process)),
        };
        Ok(process.map(move |process| {
            Ok(Executed {
                timed_out: process.killed_by == Some(KilledBy::MaxRuntime),
                process,
                stdout: Vec::new(),
                stderr: Vec::new(),
                truncated: false,
                stdout_omitted: 0,
                stderr_omitted: 0,
                redactions,
                hint,
            })
        }))
    })
}

/// The start and the end of a stream.
#[derive(Default)]
struct Kept {
    bytes: Vec<u8>,
    omitted: u64,
}

impl Kept {
    /// Cuts it to `most` bytes, if it has more than `slack` beyond those.
    fn trim(&mut self, most: usize, slack: usize) {
        let (over, head) = (self.bytes.len().saturating_sub(most), most / 2);
        if over > slack {
            self.omitted += self.bytes.drain(head..head + over).len() as u64;
        }
    }
}

pub(crate) fn exec(context: &Arc<Context>, exec: Exec, stdin: &[u8]) -> Pending<Executed> {
    let (context, most) = (Arc::clone(context), exec.max_bytes);
    Pending::begin(|| {
        let (id, reader) = start(&context, exec, stdin)?;
        Ok(collect(reader, Default::default(), most).then(move |(end, [stdout, stderr])| {
            Ok(conclude(&context, id, end).map(move |executed| {
                Ok(Executed {
                    truncated: stdout.omitted + stderr.omitted > 0,
                    stdout: stdout.bytes,
                    stderr: stderr.bytes,
                    stdout_omitted: stdout.omitted,
                    stderr_omitted: stderr.omitted,
                    ..executed
                })
            }))
        }))
    })
}

fn collect(
    mut reader: StreamReader,
    mut kept: [Kept; 2],
    most: usize,
) -> Pending<(End, [Kept; 2])> {
    reader.read(&mut kept, |kept, stream| &mut kept[stream as usize].bytes);
    let slack = if reader.end.is_some() { 0 } else { most / 4 };
    kept.iter_mut().for_each(|one| one.trim(most, slack));
    match reader.end {
        Some(end) => Pending::ready(Ok((end, kept))),
        None => reader.readable().then(move |()| Ok(collect(reader, kept, most))),
    }
}

pub(crate) fn stream(context: &Arc<Context>, exec: Exec, stdin: &[u8]) -> Result<Streaming> {
    let (id, reader) = start(context, exec, stdin)?;
    let progress = Progress { reader, items: VecDeque::new(), is_over: false };
    Ok(Streaming { context: Arc::clone(context), id, progress: Arc::new(Mutex::new(progress)) })
}

impl Streaming {
    /// Waits a while for more. What it gets is queued in the same step, so a cancel loses none.
    pub(crate) fn fetch(&self) -> Pending<()> {
        let (shared, mut progress) = (Arc::clone(&self.progress), self.progress.lock());
        let mut chunks: Vec<Chunk> = Vec::new();
        progress.reader.read(&mut chunks, |chunks, stream| {
            let chunk = chunks.pop_if(|last| last.stream == stream);
            chunks.push(chunk.unwrap_or(Chunk { stream, data: Vec::new() }));
            let last = chunks.len() - 1;
            &mut chunks[last].data
        });
        let chunks = chunks.into_iter().filter(|chunk| !chunk.data.is_empty());
        progress.items.extend(chunks.map(Streamed::Chunk));
        if progress.is_over || !progress.items.is_empty() {
            return Pending::ready(Ok(()));
        }
        let Some(end) = progress.reader.end else { return progress.reader.readable() };
        drop(progress);
        conclude(&self.context, self.id.clone(), end).map(move |executed| {
            let mut progress = shared.lock();
            if !std::mem::replace(&mut progress.is_over, true) {
                progress.items.push_back(Streamed::Ended(Box::new(executed)));
            }
            Ok(())
        })
    }

    /// The items that have been fetched, and whether they are the last.
    pub(crate) fn take_items(&self) -> (VecDeque<Streamed>, bool) {
        let mut progress = self.progress.lock();
        (std::mem::take(&mut progress.items), progress.is_over)
    }

    /// Blocks for the next item.
    pub(crate) fn next(&self) -> Result<Option<Streamed>> {
        loop {
            let mut progress = self.progress.lock();
            if progress.is_over || !progress.items.is_empty() {
                return Ok(progress.items.pop_front());
            }
            drop(progress);
            self.fetch().wait()?;
        }
    }
}
