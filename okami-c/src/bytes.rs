//! Bytes and text on their way to C.

use std::ffi::{CString, c_char};
use std::ptr;

/// Text, or bytes for a terminal.
pub struct Bytes(Vec<u8>);

impl Bytes {
    pub(crate) fn new(content: impl Into<Vec<u8>>) -> Bytes {
        let mut bytes = content.into();
        bytes.push(0);
        Bytes(bytes)
    }
}

/// A NUL within would cut the text short without a word, so it becomes U+FFFD.
pub(crate) fn c_string(text: &str) -> CString {
    CString::new(text.replace('\0', "\u{fffd}")).unwrap_or_default()
}

/// The bytes, with a NUL after them so that text is a C string. NULL for NULL.
#[unsafe(no_mangle)]
pub extern "C" fn okami_bytes_data(bytes: Option<&Bytes>) -> *const c_char {
    bytes.map_or(ptr::null(), |bytes| bytes.0.as_ptr().cast())
}

/// How many there are, without that NUL. 0 for NULL.
#[unsafe(no_mangle)]
pub extern "C" fn okami_bytes_len(bytes: Option<&Bytes>) -> usize {
    bytes.map_or(0, |bytes| bytes.0.len() - 1)
}

/// Frees bytes.
#[unsafe(no_mangle)]
pub extern "C" fn okami_bytes_free(bytes: Option<Box<Bytes>>) {
    drop(bytes);
}
