//! Results: JSON that C can read without a parser.

use std::collections::HashMap;
use std::ffi::{CString, c_char, c_int};
use std::ptr;
use std::sync::{Mutex, OnceLock, PoisonError};

use serde_json::Value;

use crate::args::Text;
use crate::bytes::{Bytes, c_string};

/// A JSON value, with the fields that the tools give. A `path` into it is a JSON Pointer, such as
/// "/reason" or "/events/0/line". Its getters take NULL for any argument.
pub struct Json {
    value: Value,
    /// The fields that hold bytes.
    bytes: Vec<(&'static str, Bytes)>,
    text: OnceLock<CString>,
    /// The strings that C has been lent, by path. None is ever removed.
    lent: Mutex<HashMap<String, CString>>,
}

impl Json {
    pub(crate) fn new(value: Value) -> Json {
        Json::with_bytes(value, Vec::new())
    }

    pub(crate) fn with_bytes(mut value: Value, fields: Vec<(&'static str, Vec<u8>)>) -> Json {
        if let Some(object) = value.as_object_mut() {
            fields.iter().for_each(|(name, _)| _ = object.remove(*name));
        }
        let bytes = fields.into_iter().map(|(name, bytes)| (name, Bytes::new(bytes))).collect();
        Json { value, bytes, text: OnceLock::new(), lent: Mutex::default() }
    }

    fn lend(&self, path: &str) -> Option<*const c_char> {
        let text = self.value.pointer(path)?.as_str()?;
        let mut lent = self.lent.lock().unwrap_or_else(PoisonError::into_inner);
        Some(lent.entry(path.to_owned()).or_insert_with(|| c_string(text)).as_ptr())
    }
}

fn at<'a>(result: Option<&'a Json>, path: &Text) -> Option<&'a Value> {
    result?.value.pointer(path.required("path").ok()?)
}

fn store<T>(found: Option<T>, out: Option<&mut T>) -> bool {
    let Some(found) = found else { return false };
    if let Some(out) = out {
        *out = found;
    }
    true
}

/// All of it as JSON text.
#[unsafe(no_mangle)]
pub extern "C" fn okami_result_json(result: Option<&Json>) -> *const c_char {
    result.map_or(ptr::null(), |json| {
        json.text.get_or_init(|| c_string(&json.value.to_string())).as_ptr()
    })
}

/// The string at `path`, or NULL if there is none.
#[unsafe(no_mangle)]
pub extern "C" fn okami_result_string(result: Option<&Json>, path: Text) -> *const c_char {
    result.and_then(|json| json.lend(path.required("path").ok()?)).unwrap_or(ptr::null())
}

/// The bytes at `path`, such as "/stdout", or NULL if there are none. They belong to the result, and
/// are not in its JSON.
#[unsafe(no_mangle)]
pub extern "C" fn okami_result_bytes(result: Option<&Json>, path: Text) -> Option<&Bytes> {
    let name = path.required("path").ok()?.strip_prefix('/')?;
    result?.bytes.iter().find(|(known, _)| *known == name).map(|(_, bytes)| bytes)
}

/// Whether there is an integer at `path`. If so, it is stored in `value`.
#[unsafe(no_mangle)]
pub extern "C" fn okami_result_int(
    result: Option<&Json>,
    path: Text,
    value: Option<&mut i64>,
) -> bool {
    store(at(result, &path).and_then(Value::as_i64), value)
}

/// Whether there is a boolean at `path`. If so, it is stored in `value`.
#[unsafe(no_mangle)]
pub extern "C" fn okami_result_bool(
    result: Option<&Json>,
    path: Text,
    value: Option<&mut bool>,
) -> bool {
    store(at(result, &path).and_then(Value::as_bool), value)
}

/// The length of the array at `path`, or 0 if there is none. The path "" is the result itself.
#[unsafe(no_mangle)]
pub extern "C" fn okami_result_count(result: Option<&Json>, path: Text) -> usize {
    at(result, &path).and_then(Value::as_array).map_or(0, Vec::len)
}

/// The output of a process or a command, or NULL if the result has none.
#[unsafe(no_mangle)]
pub extern "C" fn okami_result_output(result: Option<&Json>) -> *const c_char {
    result.and_then(|json| json.lend("/output")).unwrap_or(ptr::null())
}

/// The exit code of a process or a command, or -1 if it still runs or nobody saw its end.
#[unsafe(no_mangle)]
pub extern "C" fn okami_result_exit_code(result: Option<&Json>) -> c_int {
    result.and_then(|json| json.value["exit_code"].as_i64()?.try_into().ok()).unwrap_or(-1)
}

/// Frees a result, and the strings that came from it.
#[unsafe(no_mangle)]
pub extern "C" fn okami_result_free(result: Option<Box<Json>>) {
    drop(result);
}
