//! The client's lines, on their way to the protocol's library, which drops any that it cannot read.

use std::io;

use serde::Deserialize;
use serde_json::{Value, json};
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader, DuplexStream};

/// The method of the request that stands in for one which cannot be read, with the cause.
pub(super) const UNREADABLE: &str = "okami/unreadable";

/// Returns at the end of standard input.
pub(super) async fn relay(mut to: DuplexStream) -> io::Result<()> {
    let mut lines = BufReader::new(tokio::io::stdin()).split(b'\n');
    while let Some(line) = lines.next_segment().await? {
        if let Some(message) = readable(line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&line)) {
            to.write_all(format!("{message}\n").as_bytes()).await?;
        }
    }
    Ok(())
}

/// `None` for a line that has nobody to answer.
fn readable(line: &[u8]) -> Option<Value> {
    #[derive(Deserialize)]
    struct Request {
        id: Value,
        params: Option<Params>,
    }
    #[derive(Deserialize)]
    struct Params {
        #[serde(rename = "_meta")]
        meta: Option<Value>,
    }
    match serde_json::from_slice::<Value>(line) {
        Ok(mut message) => {
            if let Some(params) = message.get_mut("params").and_then(Value::as_object_mut) {
                params.retain(|name, value| name != "arguments" || !value.is_null());
            }
            Some(message)
        }
        // Half of an emoji, say. What is only skipped over need not be valid.
        Err(cause) => {
            let Request { id, params } =
                serde_json::from_str(&String::from_utf8_lossy(line)).ok()?;
            let meta = params.and_then(|params| params.meta).unwrap_or(json!({}));
            let params = json!({"cause": cause.to_string(), "_meta": meta});
            Some(json!({"jsonrpc": "2.0", "id": id, "method": UNREADABLE, "params": params}))
        }
    }
}
