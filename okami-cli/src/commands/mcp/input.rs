//! The client's lines as messages. One that cannot be read gets an error, and never silence.

use std::io::{self, BufRead};

use rmcp::model::{ClientJsonRpcMessage, ErrorCode};
use serde::Deserialize;
use serde_json::{Value, json};

/// Room for a command of 1 MiB in which every character is escaped.
const MOST_BYTES: usize = 8 << 20;
/// A parsed value takes a hundred times the two bytes that can spell it.
const MOST_VALUES: usize = 100_000;
const LONGEST_ID: usize = 1024;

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
            part.iter().for_each(|&byte| outline.push(byte));
        }
        let excess = outline.excess();
        if excess.is_none() {
            line.extend_from_slice(part);
        }
        input.consume(length);

        // Some clients put the id last, and then the refusal has to wait for it.
        let incoming = match excess {
            _ if is_answered => None,
            Some(cause) if is_whole || outline.id.is_some() => {
                Some(Err(outline.error(ErrorCode::INVALID_REQUEST, &cause)))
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
        Err(cause) => return Some(Err(outline.error(ErrorCode::PARSE_ERROR, &cause.to_string()))),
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
            Some(Err(outline.error(ErrorCode::INVALID_REQUEST, cause)))
        }
    }
}

/// The size and the id of a message, which may be too large to parse, or cut short.
#[derive(Default)]
struct Outline {
    bytes: usize,
    values: usize,
    depth: usize,
    in_string: bool,
    is_escaped: bool,
    /// The start of the outermost object's present member.
    member: Vec<u8>,
    id: Option<Value>,
}

impl Outline {
    fn push(&mut self, byte: u8) {
        self.bytes += 1;
        match byte {
            _ if self.is_escaped => self.is_escaped = false,
            b'\\' if self.in_string => self.is_escaped = true,
            b'"' => self.in_string = !self.in_string,
            _ if self.in_string => {}
            b'{' | b'[' => {
                (self.depth, self.values) = (self.depth + 1, self.values + 1);
                if self.depth == 1 {
                    return self.member.clear();
                }
            }
            b',' | b'}' | b']' => {
                let ends_member = self.depth == 1;
                if byte == b',' {
                    self.values += 1;
                } else {
                    self.depth = self.depth.saturating_sub(1);
                }
                if ends_member {
                    self.id = self.id.take().or_else(|| self.member_as_id());
                    return self.member.clear();
                }
            }
            _ => {}
        }
        if self.member.len() < LONGEST_ID {
            self.member.push(byte);
        }
    }

    fn member_as_id(&self) -> Option<Value> {
        let value = self.member.trim_ascii().strip_prefix(b"\"id\"")?;
        let id: Value = serde_json::from_slice(value.trim_ascii().strip_prefix(b":")?).ok()?;
        (id.is_string() || id.is_number()).then_some(id)
    }

    fn excess(&self) -> Option<String> {
        if self.bytes > MOST_BYTES {
            Some(format!("it is over the limit of {} MiB", MOST_BYTES >> 20))
        } else {
            (self.values > MOST_VALUES)
                .then(|| format!("it is over the limit of {MOST_VALUES} JSON values"))
        }
    }

    fn error(&self, code: ErrorCode, cause: &str) -> Value {
        let id = self.id.clone().or_else(|| self.member_as_id());
        let message = format!("the request cannot be read: {cause}");
        json!({"jsonrpc": "2.0", "id": id, "error": {"code": code.0, "message": message}})
    }
}
