//! Finding secrets in plain text, and hiding them. Only `files` does any I/O.
//!
//! A secret is a known value, a vendor's token, the body of a private key, or a value that its
//! context marks. Randomness alone makes none, or hashes and ids would go too. No secret holds a
//! newline, so hiding one never changes a line's number.

mod beside;
mod bloom;
mod edits;
mod exact;
mod files;
mod formats;
mod harmless;
mod headers;
mod key_block;
mod key_tail;
mod listing;
mod names;
mod options;
mod pairs;
mod panes;
mod random;
mod redactor;
mod restore;
mod scan;
mod scanner;
mod shapes;
mod shell_word;
mod spellings;
mod stream;
#[cfg(test)]
mod tests;
mod text;
mod tokens;
mod urls;
mod values;
mod variables;
mod window;

pub(crate) use edits::{Edit, MASK, count};
pub(crate) use exact::{ExactStream, redact_bytes};
pub(crate) use files::{SearchScope, SecretFiles};
pub(crate) use listing::listed_in;
pub(crate) use names::is_secret_name;
pub(crate) use panes::{Row, is_bar};
pub use redactor::Redactor;
pub(crate) use restore::{has_mark, restore};
pub(crate) use stream::Stream;
pub(crate) use values::{MIN_SECRET_CHARS, is_hidden_anywhere};
pub(crate) use variables::{assigned_in, held_by};
