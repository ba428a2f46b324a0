//! The id of a process.

use std::fmt;
use std::ops::Deref;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Error, Result};

/// Eight hex digits, unique in a workspace. It dereferences to `&str`.
#[derive(
    Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema,
)]
pub struct ProcessId(String);

impl ProcessId {
    pub(crate) fn random() -> Result<ProcessId> {
        // It starts with a letter, so that nothing on its way takes it for a number.
        Ok(ProcessId::of_number(0xa000_0000 + (random()? % 0x6000_0000) as u32))
    }

    pub(crate) fn of_number(number: u32) -> ProcessId {
        ProcessId(format!("{number:08x}"))
    }

    pub(crate) fn parse(text: &str) -> Option<ProcessId> {
        let is_digit = |byte| matches!(byte, b'0'..=b'9' | b'a'..=b'f');
        (text.len() == 8 && text.bytes().all(is_digit)).then(|| ProcessId(text.to_owned()))
    }
}

/// Sixteen hex digits that nothing else on the machine has.
pub(crate) fn random_token() -> Result<String> {
    Ok(format!("{:016x}", random()?))
}

fn random() -> Result<u64> {
    getrandom::u64().map_err(|error| Error::io("get random bytes", error))
}

impl Deref for ProcessId {
    type Target = str;

    fn deref(&self) -> &str {
        &self.0
    }
}

impl fmt::Display for ProcessId {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.pad(self)
    }
}
