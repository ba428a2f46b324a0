//! The one door from Python into the library.

use std::borrow::Cow;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use okami_core::{Follow, Process, Screen, Session, Terminal, Viewer, Workspace, interruptible};
use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;
use pyo3::types::PyBytes;
use serde::Serialize;

use crate::arguments::Arguments;
use crate::failure::{Failure, Result, catching};
use crate::stop::{Flag, Stop};
use crate::{library, process, screen, session, terminal, viewer, workspace};

/// A smaller chunk is fed in less time than it can take to get the GIL back.
const LONG_FEED: usize = 256 << 10;

pub(crate) enum Object {
    Library,
    Workspace(Workspace),
    Process(Process),
    Follow(Box<Mutex<Follow>>),
    Terminal(Terminal),
    Viewer(Arc<Viewer>),
    Session(Arc<Session>),
    Screen(Box<Mutex<Screen>>),
}

pub(crate) enum Reply {
    Json(String),
    Bytes(Vec<u8>),
    Object(Box<Object>),
}

pub(crate) fn json(value: impl Serialize) -> Result<Reply> {
    serde_json::to_string(&value)
        .map(Reply::Json)
        .map_err(|error| Failure::new("io", format!("cannot give the result to Python: {error}")))
}

pub(crate) fn object(object: Object) -> Result<Reply> {
    Ok(Reply::Object(Box::new(object)))
}

pub(crate) fn unknown(operation: &str) -> Result<Reply> {
    Err(Failure::bug(&format!("this handle has no operation {operation:?}")))
}

/// One of the library's objects. A new one is the library itself, which makes the others.
#[pyclass(frozen, module = "okami._native")]
pub(crate) struct Handle(Object);

#[pymethods]
impl Handle {
    #[new]
    fn new() -> Handle {
        Handle(Object::Library)
    }

    /// Runs an operation with the GIL released.
    fn call(
        &self,
        py: Python<'_>,
        operation: &str,
        arguments: &str,
        cancel: Option<PyRef<'_, Flag>>,
        main_thread: bool,
    ) -> PyResult<Py<PyAny>> {
        let stop = Stop::new(cancel.as_deref(), main_thread);
        let reply = py.detach(|| {
            let asked = stop.clone();
            let work = || self.0.call(operation, &Arguments::from_json(arguments)?, &stop);
            catching(|| interruptible(move || asked.is_due(), work))
        });
        if let Some(raised) = stop.raised(py) {
            return Err(raised);
        }
        match reply.map_err(|failure| failure.into_exception(py))? {
            Reply::Json(text) => text.into_py_any(py),
            Reply::Bytes(bytes) => PyBytes::new(py, &bytes).into_py_any(py),
            Reply::Object(object) => Handle(*object).into_py_any(py),
        }
    }

    /// Feeds a screen, from the memory of the `bytes` object itself.
    fn feed(&self, py: Python<'_>, data: Cow<'_, [u8]>) -> PyResult<()> {
        let feed = || {
            catching(|| {
                let Object::Screen(screen) = &self.0 else { return unknown("feed").map(drop) };
                lock(screen).feed(&data);
                Ok(())
            })
        };
        let fed = if data.len() < LONG_FEED { feed() } else { py.detach(feed) };
        fed.map_err(|failure| failure.into_exception(py))
    }
}

impl Object {
    fn call(&self, operation: &str, given: &Arguments, stop: &Stop) -> Result<Reply> {
        match self {
            Object::Library => library::call(operation, given),
            Object::Workspace(it) => workspace::call(it, operation, given),
            Object::Process(it) => process::call(it, operation, given),
            Object::Follow(it) => json(lock(it).next().transpose()?),
            Object::Terminal(it) => terminal::call(it, operation, given),
            Object::Viewer(it) => viewer::call(it, operation, given, stop),
            Object::Session(it) => session::call(it, operation, given, stop),
            Object::Screen(it) => screen::call(&mut lock(it), operation, given),
        }
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
