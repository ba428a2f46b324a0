//! The calls of an event loop, which polls one file descriptor for them all.

use std::io::{self, Read, Write};
use std::os::fd::{AsRawFd, RawFd};
use std::os::unix::net::UnixStream;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use okami_core::operations::{Arguments, Reply, find};
use okami_core::{CallId, Error, Result};
use pyo3::prelude::*;
use pyo3::types::PyDict;

use crate::arguments::to_json;
use crate::failure::exception;
use crate::handle::{Handle, to_python};

/// Calls under way. Dropping it cancels them.
#[pyclass(frozen, module = "okami._native")]
pub(crate) struct Calls {
    calls: okami_core::Calls<Reply>,
    finished: Arc<Finished>,
}

/// `reader` holds one byte while there are `results`.
struct Finished {
    results: Mutex<Vec<(CallId, Result<Reply>)>>,
    reader: UnixStream,
    writer: UnixStream,
}

impl Finished {
    fn new() -> io::Result<Finished> {
        let (reader, writer) = UnixStream::pair()?;
        Ok(Finished { results: Mutex::default(), reader, writer })
    }

    fn results(&self) -> MutexGuard<'_, Vec<(CallId, Result<Reply>)>> {
        self.results.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn push(&self, id: CallId, result: Result<Reply>) {
        let mut results = self.results();
        results.push((id, result));
        if results.len() == 1
            && let Err(error) = (&self.writer).write_all(&[0])
        {
            log::warn!("cannot wake the event loop: {error}");
        }
    }

    fn take(&self) -> io::Result<Vec<(CallId, Result<Reply>)>> {
        let mut results = self.results();
        if !results.is_empty() {
            (&self.reader).read_exact(&mut [0])?;
        }
        Ok(std::mem::take(&mut *results))
    }
}

#[pymethods]
impl Calls {
    #[new]
    fn new() -> PyResult<Calls> {
        let finished = Finished::new().map_err(|error| Error::io("make a socket", error));
        let finished = Arc::new(finished.map_err(exception)?);
        let sender = Arc::clone(&finished);
        let calls = okami_core::Calls::new(move |id, result| sender.push(id, result));
        Ok(Calls { calls: calls.map_err(exception)?, finished })
    }

    /// It is readable while a call has finished and has not been taken.
    fn fileno(&self) -> RawFd {
        self.finished.reader.as_raw_fd()
    }

    /// Begins a call, and returns its id at once.
    fn submit(
        &self,
        on: &Handle,
        operation: &str,
        arguments: &Bound<'_, PyDict>,
        data: &[u8],
    ) -> PyResult<u64> {
        let operation = find(&on.0, operation).map_err(exception)?;
        let (on, arguments, data) = (on.0.clone(), to_json(arguments)?, data.to_vec());
        let begin = move || operation.begin(&on, Arguments::new(arguments).with_bytes(&data));
        Ok(self.calls.submit(begin).0)
    }

    /// Ends a call's waiting.
    fn cancel(&self, id: u64) {
        self.calls.cancel(CallId(id));
    }

    /// The id of each call that has finished, with its reply or its exception.
    fn take(&self, py: Python<'_>) -> PyResult<Vec<(u64, Py<PyAny>)>> {
        let convert = |(CallId(id), result): (CallId, Result<Reply>)| {
            let reply = result.map_err(exception).and_then(|reply| to_python(py, reply));
            (id, reply.unwrap_or_else(|error| error.into_value(py).into_any()))
        };
        Ok(self.finished.take()?.into_iter().map(convert).collect())
    }
}
