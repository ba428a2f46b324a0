//! The operations that give a program exact bytes: running a command, and reading or writing a file.

use std::mem::take;
use std::sync::Arc;

use schemars::SchemaGenerator;
use serde_json::{Value, json};

use super::handle::{Bytes, IntoReply, Reply};
use super::operation::operations;
use super::stream::StreamOf;
use crate::Result;
use crate::pending::blocking;
use crate::workspace::context::Context;
use crate::workspace::exec::{self, Chunk, Exec, Executed, Streamed};
use crate::workspace::files::{self, ReadFile, WriteFile};

operations! {
    OPERATIONS on context: Context;

    /// Run a command to its end, and get its stdout and stderr apart, byte for byte but for secrets.
    ///
    /// A timeout, Ctrl-C or a cancel kills it and all its descendants. What it leaves in the
    /// background does not hold it up, and goes on.
    Runs fn exec() with(asked: Exec) bytes(stdin) -> Whole {
        exec::exec(&context, asked, stdin).map(|executed| Ok(Whole(executed)))
    }

    /// Run a command as exec does, and get its output as it comes, and last its end.
    ///
    /// Closing or dropping the stream before that kills it and all its descendants.
    Runs fn exec_stream() with(asked: Exec) without(max_bytes) bytes(stdin) -> StreamOf<Streamed> {
        let stream = Arc::new(exec::stream(&context, asked, stdin)?);
        Ok(StreamOf::of_process(Some(stream.id.clone()), move |queue, _| {
            let fetched = stream.fetch();
            // A wait must not keep the command alive once the stream has been closed.
            let stream = Arc::downgrade(&stream);
            fetched.map(move |()| {
                let mut queue = queue.lock();
                let Some((items, is_over)) = stream.upgrade().map(|it| it.take_items()) else { return Ok(()) };
                queue.has_ended |= is_over;
                items.into_iter().try_for_each(|item| queue.push(Some(item)))
            })
        }))
    }

    /// Get the bytes of a file that this actor's commands could read.
    Reads fn read_file() with(file: ReadFile) -> Bytes {
        blocking(move || files::read(&context, file).map(Bytes))
    }

    /// Replace or make a file that this actor's commands could write, with any folders above it.
    Runs fn write_file() with(file: WriteFile) bytes(data) -> () {
        let data = data.to_vec();
        blocking(move || files::write(&context, file, &data))
    }
}

/// Its streams are too large to go through JSON.
struct Whole(Executed);

fn with_bytes(object: impl IntoReply, fields: Vec<(&'static str, Vec<u8>)>) -> Result<Reply> {
    Ok(match object.into_reply()? {
        Reply::Json(text) => Reply::JsonWithBytes(text, fields),
        other => other,
    })
}

impl IntoReply for Whole {
    fn into_reply(self) -> Result<Reply> {
        let Whole(mut it) = self;
        let fields = vec![("stdout", take(&mut it.stdout)), ("stderr", take(&mut it.stderr))];
        with_bytes(it, fields)
    }

    fn describe(types: &mut SchemaGenerator) -> Value {
        Executed::describe(types)
    }
}

impl IntoReply for Streamed {
    fn into_reply(self) -> Result<Reply> {
        match self {
            Streamed::Ended(executed) => Whole(*executed).into_reply(),
            Streamed::Chunk(mut chunk) => {
                let fields = vec![("data", take(&mut chunk.data))];
                with_bytes(chunk, fields)
            }
        }
    }

    fn describe(types: &mut SchemaGenerator) -> Value {
        json!({"json": {"anyOf": [types.subschema_for::<Chunk>(), types.subschema_for::<Executed>()]}})
    }
}
