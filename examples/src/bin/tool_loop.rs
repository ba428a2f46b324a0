//! The loop of an agent framework, with standard input in place of the model.
//!
//! Each line is a call, `{"tool": "run_shell", "arguments": {"cmd": "ls"}}`, and gets a line back.

use okami_core::Workspace;
use serde_json::{Value, json};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    okami_core::init();
    let agent = Workspace::open(".")?.agent("assistant")?;
    for line in std::io::stdin().lines() {
        let call: Value = serde_json::from_str(&line?)?;
        let result =
            agent.call(call["tool"].as_str().unwrap_or_default(), call["arguments"].clone());
        // A refusal goes back to the model too: its message says what to do instead.
        println!("{}", result.unwrap_or_else(|error| json!({"error": error})));
    }
    Ok(())
}
