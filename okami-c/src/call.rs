//! A call of one of the core's operations, from the parameters of a C function.

use okami_core::operations::{Arguments, Effect, Handle, Reply, find};
use serde_json::{Map, Value};

use crate::args::{Text, need};
use crate::boundary::{compute, give_optional, run};
use crate::bytes::Bytes;
use crate::cancel::Cancel;
use crate::error::{Error, Fallible};
use crate::result::Json;

/// One of C's types of handle.
pub(crate) trait Object: Sized {
    /// The name of the parameter that holds one.
    const NAME: &str;

    fn handle(&self) -> &Handle;
}

/// What C can be given for an operation's reply.
pub(crate) trait FromReply: Sized {
    fn from_reply(reply: Reply) -> Fallible<Self>;
}

/// Makes a struct that holds only a [`Handle`] one of C's types of handle.
macro_rules! object {
    ($type:ident, $name:literal) => {
        impl $crate::call::Object for $type {
            const NAME: &str = $name;

            fn handle(&self) -> &Handle {
                &self.0
            }
        }

        impl $crate::call::FromReply for $type {
            fn from_reply(reply: okami_core::operations::Reply) -> $crate::error::Fallible<$type> {
                <Handle as $crate::call::FromReply>::from_reply(reply).map($type)
            }
        }
    };
}

pub(crate) use object;

/// It keeps the first bad argument, to fail with when it is made.
#[must_use]
pub(crate) struct Call<'a> {
    on: Fallible<Handle>,
    operation: &'a str,
    arguments: Fallible<Map<String, Value>>,
    bytes: &'a [u8],
    lenient: bool,
    cancel: Option<&'a Cancel>,
}

pub(crate) fn call<'a, T: Object>(on: Option<&T>, operation: &'a str) -> Call<'a> {
    Call::new(need(on, T::NAME).map(|on| on.handle().clone()), operation)
}

/// A call that needs no handle.
pub(crate) fn library(operation: &str) -> Call<'_> {
    Call::new(Ok(library_handle()), operation)
}

/// Every other handle comes from this one.
pub(crate) fn library_handle() -> Handle {
    okami_core::operations::set_renderer(okami_image::png, okami_image::svg);
    Handle::library()
}

/// `object`, with the result of each of these operations under its name.
pub(crate) fn fields(
    on: Option<&impl Object>,
    mut object: Value,
    operations: &[&str],
) -> Fallible<Option<Value>> {
    for &name in operations {
        object[name] = call(on, name).get_optional()?.unwrap_or_default();
    }
    Ok(Some(object))
}

impl<'a> Call<'a> {
    pub(crate) fn new(on: Fallible<Handle>, operation: &'a str) -> Call<'a> {
        Call { on, operation, arguments: Ok(Map::new()), bytes: &[], lenient: false, cancel: None }
    }

    /// Starts its arguments from a JSON object, so it comes before the others.
    pub(crate) fn object(self, name: &str, object: &Text) -> Call<'a> {
        Call { arguments: object.object(name), ..self }
    }

    pub(crate) fn options(self, options: &Text) -> Call<'a> {
        self.object("options", options)
    }

    /// For options that the header gives as those of a tool, which takes `"30"` for a number.
    pub(crate) fn tool_options(self, options: &Text) -> Call<'a> {
        Call { lenient: true, ..self.options(options) }
    }

    pub(crate) fn checked(mut self, name: &str, value: Fallible<impl Into<Value>>) -> Call<'a> {
        self.arguments =
            self.arguments.and_then(|mut all| match all.insert(name.to_owned(), value?.into()) {
                Some(_) => {
                    Err(Error::invalid(format!("{name} is a parameter; take it out of options")))
                }
                None => Ok(all),
            });
        self
    }

    pub(crate) fn value(self, name: &str, value: impl Into<Value>) -> Call<'a> {
        self.checked(name, Ok(value))
    }

    pub(crate) fn text(self, name: &str, text: &Text) -> Call<'a> {
        self.checked(name, text.required(name))
    }

    pub(crate) fn optional(self, name: &str, text: &Text) -> Call<'a> {
        self.checked(name, text.optional(name))
    }

    /// JSON has no NaN and no infinity.
    pub(crate) fn seconds(self, name: &str, seconds: f64) -> Call<'a> {
        let bad = || Error::invalid(format!("{name} is {seconds}; give 0 or more seconds"));
        self.checked(name, (seconds >= 0.0).then_some(seconds.min(f64::MAX)).ok_or_else(bad))
    }

    pub(crate) fn size(self, cols: u32, rows: u32) -> Call<'a> {
        self.value("cols", cols).value("rows", rows)
    }

    pub(crate) fn bytes(self, bytes: Fallible<&'a [u8]>) -> Call<'a> {
        match bytes {
            Ok(bytes) => Call { bytes, ..self },
            Err(error) => Call { arguments: Err(error), ..self },
        }
    }

    pub(crate) fn under(self, cancel: Option<&'a Cancel>) -> Call<'a> {
        Call { cancel, ..self }
    }

    /// Makes the call, for a function that is inside the boundary already. `None` is JSON's null.
    pub(crate) fn get_optional<T: FromReply>(self) -> Fallible<Option<T>> {
        let (on, arguments) = (self.on?, Arguments::new(self.arguments?.into()));
        let arguments = if self.lenient { arguments.lenient() } else { arguments };
        let work =
            || find(&on, self.operation)?.begin(&on, arguments.with_bytes(self.bytes)).wait();
        let reply = match self.cancel {
            Some(cancel) => cancel.0.run(work),
            None => work(),
        };
        match reply? {
            Reply::Json(text) if text == "null" => Ok(None),
            reply => T::from_reply(reply).map(Some),
        }
    }

    pub(crate) fn get<T: FromReply>(self) -> Fallible<T> {
        self.get_optional()?.ok_or_else(unexpected)
    }

    /// Makes the call, and hands over what it gives. With no `out`, it is not made.
    pub(crate) fn give<T: FromReply>(self, out: Option<&mut *mut T>) -> Option<Box<Error>> {
        give_optional(out, || self.get_optional())
    }

    /// Makes the call, and hands over its result if that is wanted.
    pub(crate) fn answer(self, out: Option<&mut *mut Json>) -> Option<Box<Error>> {
        match out {
            Some(_) => self.give(out),
            None => run(|| self.get_optional::<Json>().map(drop)),
        }
    }

    /// Makes a call that has no result.
    pub(crate) fn run(self) -> Option<Box<Error>> {
        let found = self.on.as_ref().ok().and_then(|on| find(on, self.operation).ok());
        let work = || self.get_optional::<Value>().map(drop);
        if found.is_some_and(|it| it.effect == Effect::Computes) {
            compute(work)
        } else {
            run(work)
        }
    }
}

fn unexpected() -> Error {
    Error::new("internal", "this is a bug in Okami: a result has the wrong type")
}

impl FromReply for Handle {
    fn from_reply(reply: Reply) -> Fallible<Handle> {
        let Reply::Handle(handle) = reply else { return Err(unexpected()) };
        Ok(handle)
    }
}

impl FromReply for Value {
    fn from_reply(reply: Reply) -> Fallible<Value> {
        match reply {
            Reply::Json(text) => serde_json::from_str(&text).map_err(|_| unexpected()),
            Reply::Cells(cells) => {
                let mut cells = serde_json::to_value(cells).map_err(|_| unexpected())?;
                // Each has only the attributes that are set.
                let each = cells.as_array_mut().into_iter().flatten();
                for cell in each.filter_map(Value::as_object_mut) {
                    cell.retain(|_, value| !matches!(value, Value::Null | Value::Bool(false)));
                }
                Ok(cells)
            }
            _ => Err(unexpected()),
        }
    }
}

impl FromReply for Json {
    fn from_reply(reply: Reply) -> Fallible<Json> {
        match reply {
            Reply::JsonWithBytes(text, fields) => {
                Ok(Json::with_bytes(Value::from_reply(Reply::Json(text))?, fields))
            }
            other => Value::from_reply(other).map(Json::new),
        }
    }
}

impl FromReply for String {
    fn from_reply(reply: Reply) -> Fallible<String> {
        let Value::String(text) = Value::from_reply(reply)? else { return Err(unexpected()) };
        Ok(text)
    }
}

impl FromReply for Bytes {
    fn from_reply(reply: Reply) -> Fallible<Bytes> {
        match reply {
            Reply::Bytes(bytes) => Ok(Bytes::new(bytes)),
            text => String::from_reply(text).map(Bytes::new),
        }
    }
}
