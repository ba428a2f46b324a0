//! What a process or a command writes, as iterators.

use std::time::Duration;

use crate::model::ProcessId;
use crate::os::poll::deadline;
use crate::remote::message::{Item, not_understood};
use crate::remote::{Items, Remote};
use crate::workspace::exec::{Chunk, Executed, Streamed, Streaming};
use crate::workspace::follow::{Followed, LogReader, Position};
use crate::{ErrorCode, Result};

/// A process's output as it comes, from [`Process::follow`](crate::Process::follow).
///
/// `next` blocks until there is more. It ends when the process and its survivors have, or after
/// any error but `interrupted`.
#[derive(Debug, Clone)]
#[must_use]
pub struct Follow {
    log: Log,
    failed: bool,
}

#[derive(Debug, Clone)]
enum Log {
    Local(Box<LogReader>),
    Remote(Remote, Position),
}

impl Follow {
    pub(super) fn local(reader: LogReader) -> Follow {
        Follow { log: Log::Local(reader.into()), failed: false }
    }

    pub(super) fn remote(process: &Remote, lines: u64) -> Result<Follow> {
        let position = process.ask_with("follow_from", "lines", lines)?;
        Ok(Follow { log: Log::Remote(process.clone(), position), failed: false })
    }

    /// Ends at what the process had written when following began, instead of waiting for more.
    pub fn so_far(mut self) -> Follow {
        match &mut self.log {
            Log::Local(reader) => reader.position.waits = false,
            Log::Remote(_, position) => position.waits = false,
        }
        self
    }

    fn advance(&mut self) -> Result<Option<Followed>> {
        let item;
        match &mut self.log {
            Log::Local(reader) => (**reader, item) = reader.clone().advance().wait()?,
            Log::Remote(process, position) => {
                (*position, item) = process.ask("follow_on", &position)?
            }
        }
        Ok(item)
    }
}

impl Iterator for Follow {
    type Item = Result<Followed>;

    fn next(&mut self) -> Option<Result<Followed>> {
        let step = (!self.failed).then(|| self.advance())?.transpose()?;
        self.failed = is_last(&step);
        Some(step)
    }
}

/// A command's output as it comes, and last its end. While it is not read, the command waits.
///
/// Dropping it before that end kills the command and its descendants.
#[derive(Debug)]
pub struct ExecStream {
    id: ProcessId,
    output: Output,
    failed: bool,
}

#[derive(Debug)]
enum Output {
    Local(Streaming),
    Remote(Items),
}

impl ExecStream {
    pub(super) fn local(stream: Streaming) -> ExecStream {
        ExecStream { id: stream.id.clone(), output: Output::Local(stream), failed: false }
    }

    pub(super) fn remote((item, stream): (Item, Remote)) -> Result<ExecStream> {
        let Item::Stream(Some(id)) = item else { return Err(not_understood()) };
        Ok(ExecStream { id, output: Output::Remote(Items::new(stream)), failed: false })
    }

    /// The id of its process.
    pub fn id(&self) -> &ProcessId {
        &self.id
    }

    fn advance(&self) -> Result<Option<Streamed>> {
        let items = match &self.output {
            Output::Local(stream) => return stream.next(),
            Output::Remote(items) => items,
        };
        items.arrival(deadline(Duration::MAX)).wait()?;
        let Some(mut item) = items.take()?.filter(|item| !matches!(item, Item::End)) else {
            return Ok(None);
        };
        Ok(Some(match item.take("data") {
            Some(data) => Streamed::Chunk(Chunk { data, ..item.parse()? }),
            None => Streamed::Ended(Box::new(item.parse::<Executed>()?)),
        }))
    }
}

/// After `interrupted` it goes on where it was. Any other error is its last item.
impl Iterator for ExecStream {
    type Item = Result<Streamed>;

    fn next(&mut self) -> Option<Result<Streamed>> {
        let step = (!self.failed).then(|| self.advance())?.transpose()?;
        self.failed = is_last(&step);
        Some(step)
    }
}

fn is_last<T>(step: &Result<T>) -> bool {
    step.as_ref().is_err_and(|error| error.code() != ErrorCode::Interrupted)
}
