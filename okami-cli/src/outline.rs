//! The limits on a JSON request, which are checked before it is parsed.

use serde_json::Value;

/// Room for a command of 1 MiB in which every character is escaped.
pub(crate) const MOST_BYTES: usize = 8 << 20;
/// A parsed value takes a hundred times the two bytes that can spell it.
const MOST_VALUES: usize = 100_000;
const LONGEST_ID: usize = 1024;

/// The size and the id of a message, which may be too large to parse, or cut short.
#[derive(Default)]
pub(crate) struct Outline {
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
    pub(crate) fn feed(&mut self, bytes: &[u8]) {
        bytes.iter().for_each(|&byte| self.push(byte));
    }

    /// Whether the id has been seen to its end.
    pub(crate) fn has_id(&self) -> bool {
        self.id.is_some()
    }

    pub(crate) fn id(&self) -> Option<Value> {
        self.id.clone().or_else(|| self.member_as_id())
    }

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

    /// The limit that it is over, if any.
    pub(crate) fn excess(&self) -> Option<String> {
        if self.bytes > MOST_BYTES {
            Some(format!("it is over the limit of {} MiB", MOST_BYTES >> 20))
        } else {
            (self.values > MOST_VALUES)
                .then(|| format!("it is over the limit of {MOST_VALUES} JSON values"))
        }
    }
}
