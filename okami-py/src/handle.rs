//! Calls that block, and the replies of all calls.

use std::collections::HashMap;
use std::sync::{Arc, OnceLock};

use okami_core::operations::{self, Arguments, Effect, Reply, catching, find};
use okami_core::{Cell, Color, interruptible_by_signals};
use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyDict};
use pyo3::{IntoPyObjectExt, intern};

use crate::arguments::to_json;
use crate::failure::exception;

/// Fewer bytes are worked on in less time than it can take to get the GIL back.
const MANY_BYTES: usize = 256 << 10;

/// One of the library's objects. A new one is the library itself, which makes the others.
#[pyclass(frozen, module = "okami._native")]
pub(crate) struct Handle(pub(crate) operations::Handle);

#[pymethods]
impl Handle {
    #[new]
    fn new() -> Handle {
        Handle(operations::Handle::library())
    }

    /// Runs an operation, with the GIL released unless it is sure to be short.
    fn call(
        &self,
        py: Python<'_>,
        operation: &str,
        arguments: &Bound<'_, PyDict>,
        data: &[u8],
        main_thread: bool,
    ) -> PyResult<Py<PyAny>> {
        let operation = find(&self.0, operation).map_err(exception)?;
        let arguments = Arguments::new(to_json(arguments)?).with_bytes(data);
        let work = || catching(|| operation.begin(&self.0, arguments).wait());
        let reply = if operation.effect == Effect::Computes && data.len() < MANY_BYTES {
            work()
        } else if main_thread {
            answering_signals(py, work)?
        } else {
            // It runs no signal handlers. So it stays out of the interpreter while it waits, costs
            // no other thread the GIL, and can outlive the interpreter.
            py.detach(work)
        };
        to_python(py, reply.map_err(exception)?)
    }
}

/// Runs signal handlers while `work` waits, and fails with what one of them raises.
fn answering_signals<T: Send>(py: Python<'_>, work: impl FnOnce() -> T + Send) -> PyResult<T> {
    let raised = Arc::new(OnceLock::new());
    let slot = Arc::clone(&raised);
    let stop = move || match Python::try_attach(|py| py.check_signals()) {
        Some(Err(error)) => slot.set(error).is_ok(),
        _ => false,
    };
    let outcome = py.detach(|| interruptible_by_signals(stop, work));
    raised.get().map_or(Ok(outcome), |error| Err(error.clone_ref(py)))
}

/// JSON stays text, which Python's own parser reads fastest.
pub(crate) fn to_python(py: Python<'_>, reply: Reply) -> PyResult<Py<PyAny>> {
    match reply {
        Reply::Json(text) if text == "null" => Ok(py.None()),
        Reply::Json(text) => text.into_py_any(py),
        Reply::Bytes(bytes) => PyBytes::new(py, &bytes).into_py_any(py),
        // The text has the key "".
        Reply::JsonWithBytes(text, fields) => {
            let all = PyDict::new(py);
            for (name, bytes) in fields {
                all.set_item(name, PyBytes::new(py, &bytes))?;
            }
            all.set_item("", text)?;
            all.into_py_any(py)
        }
        Reply::Handle(handle) => Handle(handle).into_py_any(py),
        // The fields of each cell that differs, and for every cell which of those it is.
        Reply::Cells(cells) => {
            let (mut distinct, mut seen) = (Vec::new(), HashMap::new());
            let which = Vec::from_iter(cells.iter().map(|cell| {
                *seen.entry((cell.text(), cell.width(), cell.style())).or_insert_with(|| {
                    distinct.push(fields(py, cell));
                    distinct.len() - 1
                })
            }));
            (distinct.into_iter().collect::<PyResult<Vec<_>>>()?, which).into_py_any(py)
        }
    }
}

/// Those that are set.
fn fields<'py>(py: Python<'py>, cell: &Cell) -> PyResult<Bound<'py, PyDict>> {
    let (fields, style) = (PyDict::new(py), cell.style());
    fields.set_item(intern!(py, "text"), cell.text())?;
    fields.set_item(intern!(py, "width"), cell.width())?;
    let (foreground, background) = (intern!(py, "foreground"), intern!(py, "background"));
    for (name, color) in [(foreground, style.foreground()), (background, style.background())] {
        match color {
            Color::Indexed(index) => fields.set_item(name, index)?,
            Color::Rgb(red, green, blue) => fields.set_item(name, (red, green, blue))?,
            _ => {}
        }
    }
    if let Some(shape) = style.underline() {
        fields.set_item("underline", serde_json::json!(shape).as_str())?;
    }
    let attributes = [
        ("bold", style.bold()),
        ("dim", style.dim()),
        ("italic", style.italic()),
        ("blink", style.blink()),
        ("inverse", style.inverse()),
        ("hidden", style.hidden()),
        ("strikethrough", style.strikethrough()),
        ("overline", style.overline()),
    ];
    for (name, _) in attributes.into_iter().filter(|&(_, is_set)| is_set) {
        fields.set_item(name, true)?;
    }
    Ok(fields)
}
