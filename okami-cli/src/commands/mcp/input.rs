//! The client's lines as messages. One that cannot be read gets an error, and never silence.

use std::io::{self, BufRead};

use rmcp::model::{ClientJsonRpcMessage, ErrorCode};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::outline::Outline;

/// A message, or the error that answers a line which is none.
pub(super) type Incoming = Result<ClientJsonRpcMessage, Value>;

/// Gives each line to `deliver`, until the input ends or that returns `false`.
pub(super) fn read(
    mut input: impl BufRead,
    mut deliver: impl FnMut(Incoming) -> bool,
) -> io::Result<()> {
    let (mut line, mut outline, mut is_answered) = (Vec::new(), Outline::default(), false);
    loop {
        let buffer = match input.fill_buf() {
            Err(error) if error.kind() == io::ErrorKind::Interrupted => continue,
            buffer => buffer?,
        };
        let part = buffer.split_inclusive(|&byte| byte == b'\n').next().unwrap_or_default();
        let (length, is_whole) = (part.len(), part.last().is_none_or(|&byte| byte == b'\n'));
        if !is_answered {
            outline.feed(part);
        }
        let excess = outline.excess();
        if excess.is_none() {
            line.extend_from_slice(part);
        }
        input.consume(length);

        // Some clients put the id last, and then the refusal has to wait for it.
        let incoming = match excess {
            _ if is_answered => None,
            Some(cause) if is_whole || outline.has_id() => {
                Some(Err(error(&outline, ErrorCode::INVALID_REQUEST, &cause)))
            }
            None if is_whole => parse(&line, &outline),
            _ => None,
        };
        is_answered |= incoming.is_some();
        if incoming.is_some_and(|incoming| !deliver(incoming)) || length == 0 {
            return Ok(());
        }
        if is_whole {
            (line, outline, is_answered) = Default::default();
        }
    }
}

/// `None` for a line that needs no answer.
fn parse(line: &[u8], outline: &Outline) -> Option<Incoming> {
    let line = line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(line).trim_ascii();
    if line.is_empty() {
        return None;
    }
    let mut message: Value = match serde_json::from_slice(line) {
        Ok(message) => message,
        Err(cause) => return Some(Err(error(outline, ErrorCode::PARSE_ERROR, &cause.to_string()))),
    };
    if let Some(params) = message.get_mut("params").and_then(Value::as_object_mut) {
        params.retain(|name, value| name != "arguments" || !value.is_null());
    }
    let has = |name| message.get(name).is_some();
    let needs_no_answer = if has("method") { !has("id") } else { has("result") || has("error") };
    match ClientJsonRpcMessage::deserialize(&message) {
        Ok(request @ ClientJsonRpcMessage::Request(_)) => Some(Ok(request)),
        read if needs_no_answer => read.ok().map(Ok),
        _ => {
            let cause = "it should be one object, with jsonrpc \"2.0\", a method, a string or a \
                         whole number as its id, and an object as its params";
            Some(Err(error(outline, ErrorCode::INVALID_REQUEST, cause)))
        }
    }
}

fn error(outline: &Outline, code: ErrorCode, cause: &str) -> Value {
    let message = format!("the request cannot be read: {cause}");
    json!({"jsonrpc": "2.0", "id": outline.id(), "error": {"code": code.0, "message": message}})
}
