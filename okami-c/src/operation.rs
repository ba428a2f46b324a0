//! Any operation by name, for a binding that is generated from `okami operations`.

use std::path::Path;
use std::ptr;

use okami_core::operations::{self, Reply, find};

use crate::args::{Data, Text};
use crate::boundary::{free, run};
use crate::bytes::Bytes;
use crate::call::{Call, FromReply, library_handle};
use crate::cancel::Cancel;
use crate::error::{Error, Fallible};
use crate::keeper;
use crate::result::Json;

/// A handle of any kind, which only `okami_operation` makes and takes.
pub struct AnyHandle(operations::Handle);

/// Calls the operation `name` of `on`, or of the library if `on` is NULL. `okami operations` lists
/// them, and they may change between releases. `arguments` is the text of a JSON object, and is
/// optional. `data` is for an operation that takes bytes.
///
/// It gives at most one of `result`, `bytes` and `handle`, and sets the others to NULL. Each is
/// optional, and what has nowhere to go is freed.
///
/// # Safety
///
/// `data` has `len` bytes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn okami_operation(
    on: Option<&AnyHandle>,
    name: Text,
    arguments: Text,
    data: Data,
    len: usize,
    cancel: Option<&Cancel>,
    result: Option<&mut *mut Json>,
    bytes: Option<&mut *mut Bytes>,
    handle: Option<&mut *mut AnyHandle>,
) -> Option<Box<Error>> {
    let (result, bytes, handle) = (cleared(result), cleared(bytes), cleared(handle));
    run(|| {
        let on = on.map_or_else(library_handle, |on| on.0.clone());
        // SAFETY: the caller's promise.
        let (name, data) = (name.required("name")?, unsafe { data.slice(len) }?);
        let operation = find(&on, name)?;
        if operation.bytes.is_none() && !data.is_empty() {
            return Err(Error::invalid(format!("{name} takes no data")));
        }
        let mut arguments = arguments.object("arguments")?;
        if matches!((operation.on, name), ("library", "open" | "discover")) {
            let installed = || keeper::installed().as_deref().and_then(Path::to_str).into();
            arguments.entry("keeper").or_insert_with(installed);
        }
        let call = Call::new(Ok(on), name).bytes(Ok(data)).under(cancel);
        let call = arguments.into_iter().fold(call, |call, (name, value)| call.value(&name, value));
        match call.get_optional()? {
            None => {}
            Some(Reply::Handle(made)) => store(AnyHandle(made), handle),
            Some(Reply::Bytes(made)) => store(Bytes::new(made), bytes),
            Some(other) => store(Json::from_reply(other)?, result),
        }
        Ok(())
    })
}

/// Frees a handle, which does what the `_free` of its kind does.
#[unsafe(no_mangle)]
pub extern "C" fn okami_handle_free(handle: Option<Box<AnyHandle>>) {
    free(handle);
}

fn cleared<T>(mut out: Option<&mut *mut T>) -> Option<&mut *mut T> {
    if let Some(out) = &mut out {
        **out = ptr::null_mut();
    }
    out
}

fn store<T>(made: T, out: Option<&mut *mut T>) {
    if let Some(out) = out {
        *out = Box::into_raw(Box::new(made));
    }
}

impl FromReply for Reply {
    fn from_reply(reply: Reply) -> Fallible<Reply> {
        Ok(reply)
    }
}
